//! What one document is, judged by its content alone.

use super::{Role, tools};
use crate::finding::{Finding, Place, Rule, rename};
use crate::object::DocumentKind;
use crate::object::{TYPE_KEYS, TypeMeta};
use crate::text::{self, code};
use crate::tree::Node;
use crate::yaml::find_top_key;

pub const NO_OBJECT: &str = "it is no Kubernetes object";
/// Each level copies all that it holds.
const MAX_NESTED_LISTS: usize = 8;

pub enum Shape {
    Object(DocumentKind),
    /// It has `items` and a kind that ends in `List`, so it is a List unless a CRD defines that kind.
    List,
    /// It is meant as an object, but its kind cannot be told, or it is a List past a limit.
    Untyped(Box<Finding>),
    /// Nothing in it speaks of an object, though it may be a piece that was cut off one.
    Fragment,
    /// None of ours, for this reason.
    Foreign(&'static str),
}

pub fn classify(root: Node, role: Role) -> Shape {
    let (meta, is_patch) = (TypeMeta::of(root), role == Role::UnappliedPatch);
    if let Role::Skipped(reason) = role {
        return Shape::Foreign(reason);
    }
    let lacks_version = meta.version.is_empty() && meta.group.is_empty();
    // kubectl reads the items of such a List all the same.
    let is_list_of_objects = meta.kind == "List" && items(root).any(is_typed);
    if meta.kind.is_empty() || lacks_version && !is_list_of_objects {
        if is_patch {
            return Shape::Foreign(NO_OBJECT);
        }
        let key = if meta.kind.is_empty() { "kind" } else { "apiVersion" };
        return match untyped(root, key, role) {
            Some(finding) => Shape::Untyped(Box::new(finding)),
            None => Shape::Fragment,
        };
    }
    if root.holds_opaque() && TYPE_KEYS.iter().filter_map(|key| root.get(key)).any(Node::is_opaque)
    {
        return Shape::Foreign("its type is a placeholder");
    }
    if let Some(reason) = tools::reason_to_skip(root, meta) {
        return Shape::Foreign(reason);
    }
    if is_patch
        || memchr::memchr(b'$', root.raw().as_bytes()).is_some() && has_patch_directive(root)
    {
        return Shape::Object(DocumentKind::Patch);
    }
    if let Some(finding) = items_not_in_a_list(root, meta) {
        return Shape::Untyped(Box::new(finding));
    }
    let has_items = || root.get("items").is_some_and(|items| items.is_list() || items.is_null());
    if !meta.kind.ends_with("List") || !has_items() {
        return Shape::Object(DocumentKind::Object);
    }
    list_below(root, MAX_NESTED_LISTS).map_or(Shape::List, |list| {
        let message = format!("Lists are nested more than {MAX_NESTED_LISTS} levels deep");
        let finding = Finding::error(Rule::LimitExceeded, list, message);
        Shape::Untyped(Box::new(finding.help("put their items in one List")))
    })
}

fn items(list: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    list.get("items").into_iter().flat_map(Node::items)
}

fn is_typed(node: Node) -> bool {
    TYPE_KEYS.iter().all(|key| node.get(key).is_some())
}

fn items_not_in_a_list(list: Node, meta: TypeMeta) -> Option<Finding> {
    if !meta.kind.ends_with("List") {
        return None;
    }
    // A custom kind may end in `List` too, and have `items` of any type, or none.
    let is_kubectl_list = meta.kind == "List" && meta.group.is_empty();
    let Some(items) = list.get("items") else {
        return if is_kubectl_list { misspelled_key(list, "items") } else { None };
    };
    let is_one_object = is_typed(items) || items.at(&["metadata", "name"]).is_some();
    if items.is_list() || items.is_null() || !is_kubectl_list && !is_one_object {
        return None;
    }
    let message = format!("`items` must be a list, but it is {}", items.type_name());
    Some(Finding::error(Rule::TypeMismatch, items, message).help("start each item with `- `"))
}

/// The `kind` of a List that lies within this many others.
fn list_below(list: Node<'_>, levels: usize) -> Option<Node<'_>> {
    let kind =
        list.get("kind").filter(|kind| kind.as_str().is_some_and(|it| it.ends_with("List")))?;
    match levels.checked_sub(1) {
        Some(left) => list.get("items")?.items().find_map(|item| list_below(item, left)),
        None => Some(kind),
    }
}

/// An object may carry a patch for another, as Flux's Kustomization does, and is still whole.
fn has_patch_directive(node: Node) -> bool {
    let is_carried = |child: &Node| {
        child.key().starts_with("patch")
            || child.key() == "items"
            || child.get("apiVersion").is_some()
    };
    node.children()
        .any(|child| child.key() == "$patch" || !is_carried(&child) && has_patch_directive(child))
}

/// Values files have a `kind` too, so a document counts as a slip only if it has a name and the
/// other key, or if a kustomization lists it as a resource.
fn untyped(root: Node, key: &str, role: Role) -> Option<Finding> {
    let misspelled = |key| root.fields().find(|field| text::nearest(field.key(), [key]).is_some());
    let is_listed = role == Role::Resource && root.fields().len() > 0 && !root.holds_opaque();
    let has_name_and_type = root.at(&["metadata", "name"]).is_some()
        && TYPE_KEYS.iter().any(|key| root.get(key).is_some() || misspelled(*key).is_some());
    let has_all_in_any_case = ["apiVersion", "kind", "metadata"]
        .iter()
        .all(|key| root.fields().any(|field| field.key().eq_ignore_ascii_case(key)));
    if !is_listed && !has_name_and_type && !has_all_in_any_case {
        return None;
    }
    if let Some(value) = root.get(key).filter(|value| !value.is_null() && value.as_str().is_none())
    {
        let message = format!("`{key}` must be a string, but it is {}", value.type_name());
        return Some(Finding::error(Rule::TypeMismatch, value, message));
    }
    misspelled_key(root, key).or_else(|| {
        let message = format!("the object has no `{key}`");
        let finding = Finding::error(Rule::MissingField, Place::missing(root, key), message);
        Some(finding.help("every object needs `apiVersion` and `kind`"))
    })
}

/// The finding for a field that was meant as `key`, which the map lacks.
fn misspelled_key(map: Node, key: &str) -> Option<Finding> {
    if map.get(key).is_some() {
        return None;
    }
    map.fields().find_map(|field| {
        let near = text::nearest(field.key(), [key])?;
        let message = format!("unknown field {}", code(field.key()));
        let finding = Finding::error(Rule::UnknownField, Place::key(field), message);
        Some(finding.help(format!("did you mean `{key}`?")).fix(rename(field, key, near.is_only)))
    })
}

/// Whether a text that does not parse was meant for a cluster.
pub fn looks_like_manifest(text: &str) -> bool {
    let has_key = |key: &str| find_top_key(text, key).is_some();
    ["apiVersion", "kind", "metadata"].into_iter().filter(|key| has_key(key)).count() >= 2
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::yaml::document;

    #[test]
    fn one_key_alone_is_no_object() {
        assert!(matches!(
            classify(document("kind: DaemonSet\nreplicas: 2").root(), Role::Unlisted),
            Shape::Fragment
        ));
        assert!(matches!(
            classify(document("kind: Pod\nmetadata: {name: a}").root(), Role::Unlisted),
            Shape::Untyped(_)
        ));
    }
}
