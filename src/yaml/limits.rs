//! The bounds within which reading takes linear time and bounded memory.

pub const MIB: usize = 1 << 20;

/// The largest document, comments included. A `List` can hold a whole cluster.
pub const MAX_DOCUMENT_BYTES: usize = 128 * MIB;
/// The deepest nesting of maps and lists. Later passes recurse once for each level.
pub const MAX_DEPTH: usize = 1000;
/// The most values in one document.
pub const MAX_NODES: usize = 4_000_000;
/// The most keys and values that the aliases of one document may stand for.
/// Kubernetes' own limit, a share of the document, never allows more.
pub const MAX_ALIAS_NODES: usize = 1_250_000;
/// The most text that the aliases of one document may stand for.
pub const MAX_ALIAS_BYTES: usize = 64 * MIB;
/// The longest key that YAML allows without a `?` before it.
pub const MAX_KEY_CHARS: usize = 1024;

/// Kubernetes' test for an alias bomb: `aliased` of `total` keys and values came through aliases.
/// The share that it allows falls from 99% to 10% as the document grows.
pub(super) fn is_excessive_aliasing(aliased: usize, total: usize) -> bool {
    let growth = ((total as f64 - 400_000.0) / 3_600_000.0).clamp(0.0, 1.0);
    total > 1000 && aliased as f64 / total as f64 > 0.99 - 0.89 * growth
}
