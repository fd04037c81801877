//! JSON merge patches, in which each value keeps its place.

use crate::tree::{Document, New, Node, NodeId};

/// Maps are merged, null deletes, and all else replaces.
pub fn merge_patch(document: &mut Document, map: NodeId, patch: Node) {
    for change in patch.fields() {
        let existing = document.node(map).get(change.key()).map(|it| (it.id(), it.is_map()));
        match existing {
            Some((id, _)) if change.is_null() => document.remove(id),
            None if change.is_null() => {}
            Some((id, true)) if change.is_map() && !change.is_opaque() => {
                merge_patch(document, id, change);
            }
            _ => put_field(document, map, change),
        }
    }
}

/// Sets a map's field to a copy of another's, with the place of its key.
pub fn put_field(document: &mut Document, map: NodeId, field: Node) {
    let id = document.set_field(map, field.key(), New::Copy(field));
    document.set_key(id, field.key(), field.key_spot());
}
