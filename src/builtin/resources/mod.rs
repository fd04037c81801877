//! Every built-in kind that holds no pod spec.

mod claim;

pub use claim::check_claim_spec;

use super::Field;
use crate::context::Context;
use crate::finding::Findings;
use crate::schema::KindSchema;

pub fn validate(object: Field, kind: &KindSchema, context: Context, findings: &mut Findings) {}

pub fn validate_update(
    new: Field,
    old: Field,
    kind: &KindSchema,
    context: Context,
    findings: &mut Findings,
) {
}
