//! Built-in kinds: their schemas, and the rules that the server keeps in code.

mod addresses;
mod field;
mod resources;
mod rules;
pub mod schemas;
mod spelling;
mod workloads;

pub use field::Field;
pub use rules::Rules;

use crate::context::Context;
use crate::finding::Findings;
use crate::schema::KindSchema;
use crate::yaml::Node;

/// Judges a decoded object by the server's own rules, all but those of its metadata.
pub fn validate(object: Node, kind: &KindSchema, context: Context, findings: &mut Findings) {
    workloads::validate(object.into(), kind, context, findings);
    resources::validate(object.into(), kind, context, findings);
}

/// Reports what the server does not let change between two decoded objects.
pub fn validate_update(
    new: Node,
    old: Node,
    kind: &KindSchema,
    context: Context,
    findings: &mut Findings,
) {
    workloads::validate_update(new.into(), old.into(), kind, context, findings);
    resources::validate_update(new.into(), old.into(), kind, context, findings);
}
