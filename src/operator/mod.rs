//! What operators enforce beyond the API server: packs, `Immutable.` markers and a CRD's prose.

mod composed_type;
mod definitions;
mod filled_in;
mod immutable;
mod nested;
mod pack_rules;
mod prose;
mod references;

pub use composed_type::misspelled_composite;
pub use definitions::check as check_defined_kinds;
pub use filled_in::fill_in;
pub use nested::{known_nested_objects, nested_objects};
pub use references::references;

use crate::apiserver::{Cluster, Verdict};
use crate::catalog::Resolution;
use crate::finding::Findings;
use crate::object::TypeMeta;
use crate::schema::KindSchema;
use crate::tree::Node;

/// Judges an admitted object in itself.
pub fn check_object(object: Node, schema: &Resolution, cluster: Cluster, findings: &mut Findings) {
    if let Resolution::Custom(kind, _) = schema {
        prose::check(object, kind, cluster, findings);
    }
}

/// Judges an admitted object as a create, or as an update of `old`.
pub fn check_operation(
    object: Node,
    old: Option<Node>,
    schema: &Resolution,
    cluster: Cluster,
    verdict: &mut Verdict,
) {
    let schemaless;
    let kind = match schema.kind() {
        Some(kind) => &**kind,
        // A pack holds for a kind whether it has a schema or not.
        None => {
            let TypeMeta { group, version, kind } = TypeMeta::of(object);
            schemaless = KindSchema {
                group: group.into(),
                version: version.into(),
                kind: kind.into(),
                ..KindSchema::default()
            };
            &schemaless
        }
    };
    if let Some(old) = old {
        immutable::check(object, old, kind, cluster, &mut verdict.of_operation);
    }
    pack_rules::check(object, old, kind, cluster, verdict);
}
