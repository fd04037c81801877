//! Every built-in kind that holds no pod spec.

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
