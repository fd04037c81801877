//! Makes a manifest what the server would read, and reports unknown fields and wrong types.
//!
//! Upstream: k8s.io/apiextensions-apiserver/pkg/apiserver/customresource_handler.go
//! (schemaCoercingDecoder), for custom resources.

mod crd;
mod defaults;
mod go_scalars;
pub mod misplaced;
mod mistaken_fields;
mod structural;
#[cfg(test)]
mod tests;
mod unknown_fields;
mod walk;
pub mod wording;

use self::misplaced::Outermost;
use self::structural::{Keeps, Structural};
use self::walk::{Decoder, Reading};
use crate::catalog::Resolution;
use crate::catalog::embedded::object_meta;
use crate::finding::Findings;
use crate::object::{DocumentKind, Release};
use crate::schema::{KindSchema, Schema};
use crate::tree::{Document, Node};

pub fn decode(
    object: &mut Document,
    schema: &Resolution,
    document_kind: DocumentKind,
    release: Release,
    findings: &mut Findings,
) {
    let root = object.root();
    let crd_kind;
    let (node, schema, reading) = match (schema, document_kind) {
        (Resolution::BuiltIn(kind), _) => (root, &*kind.root, Reading::BuiltIn(kind, release)),
        (Resolution::Custom(kind, _), _) => {
            let structural = Structural { kind, keeps: Keeps::Declared, is_stored: true };
            (root, &*kind.root, Reading::Structural(structural))
        }
        (_, DocumentKind::Patch) => return,
        (Resolution::Definition, _) => {
            crd_kind = crd::schema(root, release);
            (root, &*crd_kind.root, Reading::Crd(crd::Crd::new(&crd_kind, release)))
        }
        // Of an object with no schema, only the metadata can be decoded.
        _ => {
            let Some(metadata) = root.get("metadata") else { return };
            (metadata, object_meta(), Reading::Metadata)
        }
    };
    let mut decoder = Decoder::new(Outermost { node, schema }, document_kind, findings);
    match reading {
        // The server takes a custom resource for a map, whatever type its schema states.
        Reading::Structural(structural) => decoder.structural_map(node, schema, structural),
        _ => decoder.value(node, schema, reading),
    }
    let edits = decoder.edits;
    if !edits.is_empty() {
        object.apply(edits);
    }
}

/// Reports only the unknown fields of a value, which is left as it is.
pub fn unknown_fields(value: Node, schema: &Schema, kind: &KindSchema, findings: &mut Findings) {
    let structural = Structural { kind, keeps: Keeps::Declared, is_stored: false };
    let mut decoder =
        Decoder::new(Outermost { node: value, schema }, DocumentKind::Object, findings);
    decoder.value(value, schema, Reading::Structural(structural));
}
