//! Kubernetes' CEL: values, libraries and the evaluation of rules.

pub mod names;
pub mod syntax;
pub mod typing;
mod validation;

pub use validation::Validation;

use crate::finding::Findings;
use crate::release::Release;
use crate::schema::KindSchema;
use crate::yaml::Node;

/// Runs every rule of a schema on a pruned and defaulted object, as an update where `old` is given.
pub fn check_rules(
    object: Node,
    old: Option<Node>,
    kind: &KindSchema,
    release: Release,
    findings: &mut Findings,
) {
}
