//! A base that was read from a cluster, which holds much that no manifest ever said.

use std::sync::Arc;

use foldhash::{HashMap, HashSet};
use serde_json::Value as Json;

use super::Objects;
use crate::object::Identity;
use crate::tree::{Document, Edit, LAST_APPLIED, Node};

/// Maps that no server or controller adds to, so that an entry which is gone was taken out.
const WHOLLY_WRITTEN: [&str; 5] =
    ["selector", "data", "binaryData", "parameters", "volumeAttributes"];

/// Whether a server has accepted the object.
pub fn is_stored(object: Node) -> bool {
    object.str_at(&["metadata", "uid"]).is_some_and(|uid| !uid.is_empty())
}

/// The manifest `new` with the fields of `stored` that an apply leaves alone: those that neither it
/// nor the last apply sets.
pub fn as_applied(new: Node, stored: Node) -> Document {
    let last = stored.str_at(&["metadata", "annotations", LAST_APPLIED]);
    let last: Option<Json> = last.and_then(|text| serde_json::from_str(text).ok());
    let (mut applied, mut edits) = (new.to_document(), Vec::new());
    keep(applied.root(), stored, last.as_ref(), &mut edits);
    applied.apply(edits);
    applied
}

fn keep(new: Node, stored: Node, last: Option<&Json>, edits: &mut Vec<Edit>) {
    if !new.is_map() || last.is_none() && WHOLLY_WRITTEN.contains(&new.key()) {
        return;
    }
    let written: HashMap<_, _> = new.fields().map(|field| (field.key(), field)).collect();
    for field in stored.fields() {
        let last = last.map(|last| &last[field.key()]);
        match written.get(field.key()) {
            Some(written) => keep(*written, field, last, edits),
            None if last.is_some_and(|last| !last.is_null()) => {}
            None => edits.push(Edit::Insert(new.id(), field.key().into(), field.to_json())),
        }
    }
}

/// Gives stored objects the identities that their manifests have. A manifest may leave its namespace
/// to `kubectl -n`, which a dump of one namespace reveals, or set one that its kind has no use for.
pub fn match_namespaces(old: &mut [Objects<Arc<Document>>], new: &[Objects<()>]) {
    fn namespace(object: &Document) -> Option<&str> {
        object.root().str_at(&["metadata", "namespace"])
    }
    let stored = old.iter().flat_map(|file| &file.objects).filter(|(_, it)| is_stored(it.root()));
    let namespaces: HashSet<_> = stored.map(|(_, object)| namespace(object)).collect();
    if namespaces.is_empty() {
        return;
    }
    let is_of_one_namespace = namespaces.iter().flatten().count() == 1;
    let wanted: HashSet<_> = new.iter().flat_map(|file| &file.objects).map(|(it, ())| it).collect();
    let mut namesakes: HashMap<Identity, Vec<&Identity>> = HashMap::default();
    for identity in &wanted {
        namesakes.entry(identity.without_namespace()).or_default().push(identity);
    }
    for (identity, object) in old.iter_mut().flat_map(|file| &mut file.objects) {
        if wanted.contains(&*identity) || !is_stored(object.root()) {
            continue;
        }
        let bare = identity.without_namespace();
        if let Some([only]) = namesakes.get(&bare).map(Vec::as_slice)
            && (namespace(object).is_none() || is_of_one_namespace && **only == bare)
        {
            identity.clone_from(only);
        }
    }
}
