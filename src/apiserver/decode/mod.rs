//! Makes a manifest what the server would read, and reports unknown fields and wrong types.

mod builtin;
mod custom;
pub mod misplaced;
mod mistaken_fields;
#[cfg(test)]
mod tests;
pub mod wording;

pub use custom::unknown_fields;

use self::builtin::Decoder;
use self::wording::Outermost;
use crate::catalog::Resolution;
use crate::catalog::embedded::{self, object_meta};
use crate::finding::Findings;
use crate::object::{DocumentKind, Release};
use crate::schema::KindSchema;
use crate::tree::{Document, Edit, Node};

/// Of an object with no schema, only the metadata can be decoded.
pub fn decode(
    object: &mut Document,
    schema: &Resolution,
    kind: DocumentKind,
    release: Release,
    findings: &mut Findings,
) {
    match (schema, kind) {
        (Resolution::BuiltIn(schema), _) => decode_builtin(object, schema, kind, release, findings),
        (Resolution::Custom(schema, _), _) => custom::decode(object, schema, kind, findings),
        (_, DocumentKind::Patch) => {}
        (Resolution::Definition, _) => super::crd::decode(object, release, findings),
        _ => {
            let mut edits = Vec::new();
            if let Some(metadata) = object.root().get("metadata") {
                decode_metadata(metadata, &mut edits, findings);
            }
            object.apply(edits);
        }
    }
}

/// Reports unknown fields and wrong types in a whole object, `metadata` included.
fn decode_builtin(
    object: &mut Document,
    kind: &KindSchema,
    extent: DocumentKind,
    release: Release,
    findings: &mut Findings,
) {
    let root_type = &|| embedded::type_name(kind);
    let mut edits = Vec::new();
    let (root, release) = (object.root(), Some(release));
    let outermost = Outermost { node: root, schema: &kind.root };
    Decoder { root, outermost, root_type, release, extent, edits: &mut edits, findings }
        .run(&kind.root);
    if !edits.is_empty() {
        object.apply(edits);
    }
}

/// Reports unknown fields and wrong types in the `metadata` of any object.
pub fn decode_metadata(metadata: Node, edits: &mut Vec<Edit>, findings: &mut Findings) {
    let outermost = Outermost { node: metadata, schema: object_meta() };
    decode_metadata_within(outermost, metadata, edits, findings);
}

/// The same, where the schema around it is known and can give a home to a misplaced key.
pub fn decode_metadata_within(
    outermost: Outermost,
    metadata: Node,
    edits: &mut Vec<Edit>,
    findings: &mut Findings,
) {
    let (root_type, release, extent) =
        (&|| Some(embedded::OBJECT_META), None, DocumentKind::Object);
    Decoder { root: metadata, outermost, root_type, release, extent, edits, findings }
        .run(object_meta());
}
