//! Cheap findings for when more have been found than will be shown.

use crate::finding::{Finding, Place, Rule};
use crate::yaml::{Edit, Node, code};

/// An unknown key, with no guess at what was meant.
pub fn surplus_field(field: Node, edits: &mut Vec<Edit>) -> Finding {
    edits.push(Edit::Remove(field.id()));
    let message = format!("unknown field {}", code(field.key()));
    Finding::error(Rule::UnknownField, Place::key(field), message)
}
