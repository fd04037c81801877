//! An object as the server holds it, which is what a policy sees. A built-in kind has been through
//! its Go type and back, so zero values are gone, defaults are there and quantities are canonical.
//!
//! Validation reads manifests as they are written, so this is done only for what a policy may match.

mod changes;
mod convert;
mod defaults;
mod go_fields;
mod pod;
mod prepare;
#[cfg(test)]
mod tests;

pub use changes::Changes;
pub use convert::convert;
pub use pod::containers;
pub use prepare::prepare;

use super::kind::Kind;
use crate::catalog::Resolution;
use crate::catalog::embedded::GoType;
use crate::object::Release;
use crate::tree::{Document, Node};

/// A decoded object with its defaults and its namespace. Each written value keeps its place in its file.
pub fn of(object: Node, kind: &Kind, release: Release) -> Document {
    let mut held = object.to_document();
    set_defaults(&mut held, kind, release);
    set_namespace(&mut held, kind);
    held
}

/// An object of a built-in kind with its defaults, where those are known.
pub fn with_defaults(object: Node, release: Release) -> Option<Document> {
    let kind = Kind::of(object, &Resolution::Missing, release);
    kind.go_type.filter(|go_type| go_type.is_known)?;
    let mut defaulted = object.to_document();
    set_defaults(&mut defaulted, &kind, release);
    Some(defaulted)
}

pub fn set_defaults(object: &mut Document, kind: &Kind, release: Release) {
    match kind.go_type {
        Some(go_type) => {
            Changes::make(object, |root, changes| defaults::set(root, kind, release, changes));
            go_fields::round_trip(object, &[], go_type, kind, release);
        }
        // Decoding has given a custom resource the defaults of its CRD.
        None => go_fields::round_trip(object, &["metadata"], GoType::object_meta(), kind, release),
    }
}

/// Gives an object the namespace that it is applied in, or takes away one that it has no use for.
fn set_namespace(object: &mut Document, kind: &Kind) {
    Changes::make(object, |root, changes| {
        if kind.is_namespaced {
            changes.default(root, &["metadata", "namespace"], "default");
        } else {
            changes.remove(root.at(&["metadata", "namespace"]));
        }
    });
}
