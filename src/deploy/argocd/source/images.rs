//! `kustomize.images`, whose entries are the arguments of `kustomize edit set image`.
//!
//! Upstream: kustomize/commands/edit/set/setimage.go in Kustomize.

use std::collections::BTreeMap;

use super::kustomize::collection;
use crate::finding::{Finding, Rule};
use crate::tree::{Document, Edit, New, Node, NodeId, Value};

/// In place of a part, it keeps what the kustomization says of that part.
const KEEP: &str = "*";

pub fn set_images(kustomization: &mut Document, images: Node, findings: &mut Vec<Finding>) {
    let list = collection(kustomization, "images", Value::List, images);
    let name_of = |entry: Node| entry.str_at(&["name"]).unwrap_or_default().to_owned();
    let mut entries: BTreeMap<String, NodeId> =
        kustomization.node(list).items().map(|entry| (name_of(entry), entry.id())).collect();
    for image in images.items() {
        let Some(text) = image.as_str() else { continue };
        let is_unknown = image.is_opaque() || text.contains('$');
        let (old, new) = text.split_once('=').map_or((None, text), |(old, new)| (Some(old), new));
        let (new_name, tag, digest) = split(new);
        if old.is_none() && tag.is_empty() && digest.is_empty() {
            if !is_unknown {
                let message =
                    format!("{} sets neither a tag, a digest nor another name", image.show());
                let help = "write `name:tag`, `name@digest` or `name=other-name:tag`";
                findings.push(Finding::error(Rule::FailedBuild, image, message).help(help));
            }
            continue;
        }
        let name = old.unwrap_or(new_name);
        let parts = [
            ("name", name),
            ("newName", if old.is_some() { new_name } else { "" }),
            ("newTag", tag),
            ("digest", digest),
        ];
        let earlier = entries.get(name).map(|id| kustomization.node(*id).to_document());
        let entry = kustomization.add(New::Supplied(Value::Map, image.spot()));
        for (key, part) in parts.into_iter().filter(|(_, part)| !part.is_empty()) {
            let value = if part == KEEP {
                earlier.as_ref().and_then(|it| it.root().get(key)).map(New::Copy)
            } else {
                Some(New::Supplied(Value::Str(part), image.spot()))
            };
            let Some(value) = value else { continue };
            let id = kustomization.set_field(entry, key, value);
            if is_unknown {
                kustomization.apply(vec![Edit::MarkOpaque(id)]);
            }
        }
        entries.insert(name.to_owned(), entry);
    }
    kustomization.set_children(list, &entries.into_values().collect::<Vec<_>>());
}

/// An image's name, tag and digest. A colon before the last `/` starts a port.
fn split(image: &str) -> (&str, &str, &str) {
    let (rest, digest) = image.split_once('@').unwrap_or((image, ""));
    match rest.rsplit_once(':') {
        Some((name, tag)) if !tag.contains('/') => (name, tag, digest),
        _ => (rest, "", digest),
    }
}
