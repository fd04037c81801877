//! The server's passes over a custom resource, in its order.

pub mod wording;

use crate::context::{Context, Extent};
use crate::finding::Findings;
use crate::schema::KindSchema;
use crate::yaml::{Document, Node};

/// Makes an object what the server would store: reports unknown fields and wrong types, prunes and defaults.
pub fn decode(object: &mut Document, kind: &KindSchema, extent: Extent, findings: &mut Findings) {}

/// Judges a decoded object by everything but its metadata and CEL rules.
pub fn validate(object: Node, kind: &KindSchema, context: Context, findings: &mut Findings) {}

/// The objects with `apiVersion` and `kind` that sit in a decoded object's free-form fields.
pub fn nested_objects<'a>(object: Node<'a>, kind: &KindSchema) -> Vec<Node<'a>> {
    Vec::new()
}
