//! A Flux Kustomization's settings, in a kustomization's own terms.
//!
//! Upstream: github.com/fluxcd/pkg/kustomize/kustomize_generator.go.

use std::sync::Arc;

use super::list;
use crate::deploy::Build;
use crate::tree::{Document, New, Node, Value};

/// Flux's key, and the kustomization's key whose value it replaces.
const REPLACING: [(&str, &str); 4] = [
    ("targetNamespace", "namespace"),
    ("namePrefix", "namePrefix"),
    ("nameSuffix", "nameSuffix"),
    ("buildMetadata", "buildMetadata"),
];

/// Whether the objects may differ from those that Kustomize alone builds, variables aside.
pub fn changes_objects(kustomization: Node) -> bool {
    const ADDING: [&str; 5] =
        ["patches", "patchesJson6902", "components", "images", "commonMetadata"];
    let mut keys = REPLACING.iter().map(|(key, _)| key).chain(&ADDING);
    keys.any(|key| kustomization.at(&["spec", key]).is_some())
}

pub fn apply(kustomization: &mut Document, spec: Node, components: &[Node]) {
    for (key, own_key) in REPLACING {
        let is_set = |value: &Node| {
            value.children().len() > 0 || value.as_str().is_some_and(|it| !it.is_empty())
        };
        if let Some(value) = spec.get(key).filter(is_set) {
            kustomization.set_field(kustomization.root().id(), own_key, New::Copy(value));
        }
    }
    append(kustomization, "patches", list(spec, &["patches"]).filter(|it| it.is_map()));
    append(kustomization, "components", components.iter().copied());
    add_old_patches(kustomization, spec);
    list(spec, &["images"])
        .filter(|it| it.is_map())
        .for_each(|image| set_image(kustomization, image));
}

/// Kustomize refuses an empty kustomization, so Flux gives a setting to one that lists no resource.
pub fn keep_alive(kustomization: &mut Document, cause: Node) {
    if list(kustomization.root(), &["resources"]).next().is_none() {
        let root = kustomization.root().id();
        let options = kustomization.set_field(
            root,
            "buildMetadata",
            New::Supplied(Value::List, cause.spot()),
        );
        let option =
            kustomization.add(New::Supplied(Value::Str("originAnnotations"), cause.spot()));
        kustomization.insert(options, 0, option);
    }
}

pub fn append<'n>(kustomization: &mut Document, key: &str, items: impl Iterator<Item = Node<'n>>) {
    let mut items = items.peekable();
    let Some(first) = items.peek() else { return };
    let list = match kustomization.root().get(key).filter(|list| list.is_list()) {
        Some(list) => list.id(),
        None => kustomization.set_field(
            kustomization.root().id(),
            key,
            New::Supplied(Value::List, first.spot()),
        ),
    };
    let mut children = kustomization.child_ids(list);
    children.extend(items.map(|item| kustomization.add(New::Copy(item))));
    kustomization.set_children(list, &children);
}

/// Before v1, a patch could be written as YAML where a kustomization has a string.
fn add_old_patches(kustomization: &mut Document, spec: Node) {
    for patch in list(spec, &["patchesStrategicMerge"]) {
        let mut text = patch.to_document();
        text.retype(text.root().id(), Value::Str(&patch.to_json().to_string()));
        append(kustomization, "patchesStrategicMerge", std::iter::once(text.root()));
    }
    for entry in list(spec, &["patchesJson6902"]) {
        let Some(operations) = entry.get("patch").filter(|it| it.is_list()) else { continue };
        let (mut entry, text) = (entry.to_document(), operations.to_json().to_string());
        entry.set_field(
            entry.root().id(),
            "patch",
            New::Supplied(Value::Str(&text), operations.spot()),
        );
        append(kustomization, "patchesJson6902", std::iter::once(entry.root()));
    }
}

/// An entry for the same image is updated, and its tag and digest go together.
fn set_image(kustomization: &mut Document, image: Node) {
    let known =
        list(kustomization.root(), &["images"]).find(|it| it.get("name") == image.get("name"));
    let Some(known) = known.map(Node::id) else {
        return append(kustomization, "images", std::iter::once(image));
    };
    let setting =
        |key| image.get(key).filter(|value| value.as_str().is_some_and(|it| !it.is_empty()));
    let sets_version = setting("newTag").or(setting("digest")).is_some();
    for key in ["newName", "newTag", "digest"] {
        if let Some(value) = setting(key) {
            kustomization.set_field(known, key, New::Copy(value));
        } else if sets_version
            && key != "newName"
            && let Some(old) = kustomization.node(known).get(key)
        {
            kustomization.remove(old.id());
        }
    }
}

/// `commonMetadata` comes after the build, and reaches only each object's own labels and annotations.
pub fn add_common_metadata(build: &mut Build, kustomization: Node) {
    for key in ["labels", "annotations"] {
        let pairs = kustomization.at(&["spec", "commonMetadata", key]);
        let Some(pairs) = pairs.filter(|pairs| pairs.fields().len() > 0) else { continue };
        for object in &mut build.objects {
            let document = Arc::make_mut(&mut object.document);
            let Some(metadata) = document.root().get("metadata").filter(|it| it.is_map()) else {
                continue;
            };
            let map = match metadata.get(key).filter(|map| map.is_map()) {
                Some(map) => map.id(),
                None => {
                    document.set_field(metadata.id(), key, New::Supplied(Value::Map, pairs.spot()))
                }
            };
            for pair in pairs.fields() {
                if let Some(old) = document.node(map).get(pair.key()) {
                    document.remove(old.id());
                }
                let added = document.add(New::Copy(pair));
                document.insert(map, usize::MAX, added);
            }
        }
    }
}
