//! The embedded schemas of built-in kinds, and decoding as the server's Go types do.

use std::sync::Arc;

use crate::context::{Context, Extent};
use crate::finding::Findings;
use crate::schema::KindSchema;
use crate::yaml::{Document, Edit, Node};

/// Whether Kubernetes itself serves, or once served, this API group.
pub fn is_builtin_group(group: &str) -> bool {
    false
}

/// The schema for an object in a built-in group. Reports an API that is removed, deprecated,
/// misspelled or newer than the target.
pub fn schema_for(
    object: Node,
    context: Context,
    findings: &mut Findings,
) -> Option<Arc<KindSchema>> {
    None
}

/// Reports unknown fields and wrong types in a whole object, `metadata` included.
pub fn decode(
    object: &mut Document,
    kind: &KindSchema,
    extent: Extent,
    context: Context,
    findings: &mut Findings,
) {
}

/// Reports unknown fields and wrong types in the `metadata` of any object.
pub fn decode_metadata(metadata: Node, edits: &mut Vec<Edit>, findings: &mut Findings) {}
