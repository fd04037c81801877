//! Built-in kinds: the rules that the server keeps in code.

mod resources;
mod workloads;

use super::Cluster;
use crate::finding::Findings;
use crate::schema::KindSchema;
use crate::tree::Node;

/// Judges a decoded object by the server's own rules, all but those of its metadata.
pub fn validate(object: Node, kind: &KindSchema, cluster: Cluster, findings: &mut Findings) {
    workloads::validate(object.into(), kind, cluster, findings);
    resources::validate(object.into(), kind, cluster, findings);
}

/// Reports what the server does not let change between two decoded objects.
pub fn validate_update(
    new: Node,
    old: Node,
    kind: &KindSchema,
    cluster: Cluster,
    findings: &mut Findings,
) {
    workloads::validate_update(new.into(), old.into(), kind, cluster, findings);
    resources::validate_update(new.into(), old.into(), kind, cluster, findings);
}
