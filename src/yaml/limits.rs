//! The bounds within which reading takes linear time and bounded memory.

/// The largest file. Offsets are 31 bits wide, and decoding can triple the size.
pub const MAX_FILE_BYTES: usize = 512 << 20;
/// The deepest nesting of maps and lists. Later passes recurse once for each level.
pub const MAX_DEPTH: usize = 1000;
/// The most values in one document.
pub const MAX_NODES: usize = 5_000_000;
/// The most values that the aliases of one document may stand for.
pub const MAX_ALIAS_NODES: usize = 1_200_000;
