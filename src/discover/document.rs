//! What one document is, judged by its content alone.

use super::{Role, tools};
use crate::context::Extent;
use crate::finding::{Finding, Place, Rule};
use crate::fix::rename;
use crate::suggest;
use crate::yaml::{Document, Edit, Node, code, find_top_key};

pub const CRD_KIND: &str = "CustomResourceDefinition";
/// Each level copies all that it holds.
const MAX_NESTED_LISTS: usize = 8;
const TYPE_KEYS: [&str; 2] = ["apiVersion", "kind"];

/// An object's `apiVersion` and `kind`. What is absent is empty.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TypeMeta<'a> {
    pub group: &'a str,
    pub version: &'a str,
    pub kind: &'a str,
}

pub enum Shape {
    Object(Extent),
    /// It has `items` and a kind that ends in `List`, so it is a List unless a CRD defines that kind.
    List,
    /// It is meant as an object, but its kind cannot be told, or it is a List past a limit.
    Untyped(Box<Finding>),
    /// None of ours, for this reason.
    Foreign(&'static str),
}

impl<'a> TypeMeta<'a> {
    pub fn of(object: Node<'a>) -> Self {
        let api_version = object.str_at(&["apiVersion"]).unwrap_or_default();
        let (group, version) = api_version.split_once('/').unwrap_or(("", api_version));
        Self { group, version, kind: object.str_at(&["kind"]).unwrap_or_default() }
    }
}

pub fn is_crd(object: Node) -> bool {
    let meta = TypeMeta::of(object);
    meta.kind == CRD_KIND && meta.group == "apiextensions.k8s.io"
}

pub fn classify(root: Node, role: Role) -> Shape {
    let (meta, is_patch) = (TypeMeta::of(root), matches!(role, Role::Patch | Role::TargetedPatch));
    if let Role::Skipped(reason) = role {
        return Shape::Foreign(reason);
    }
    if meta.version.is_empty() && meta.group.is_empty() || meta.kind.is_empty() {
        let finding = untyped(root, if meta.kind.is_empty() { "kind" } else { "apiVersion" }, role)
            .filter(|_| !is_patch);
        return finding.map_or(Shape::Foreign("it is no Kubernetes object"), |finding| {
            Shape::Untyped(Box::new(finding))
        });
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
        return Shape::Object(Extent::Patch);
    }
    let has_items = || root.get("items").is_some_and(|items| items.is_list() || items.is_null());
    if !meta.kind.ends_with("List") || !has_items() {
        return Shape::Object(Extent::Whole);
    }
    list_below(root, MAX_NESTED_LISTS).map_or(Shape::List, |list| {
        let message = format!("Lists are nested more than {MAX_NESTED_LISTS} levels deep");
        let finding = Finding::error(Rule::LimitExceeded, list, message);
        Shape::Untyped(Box::new(finding.help("put their items in one List")))
    })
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
    let misspelled =
        |key| root.fields().find(|field| suggest::nearest(field.key(), [key]).is_some());
    if role != Role::Resource || root.fields().len() == 0 || root.holds_opaque() {
        root.at(&["metadata", "name"])?;
        TYPE_KEYS.iter().find_map(|key| root.get(key).or_else(|| misspelled(*key)))?;
    }
    if let Some(value) = root.get(key).filter(|value| !value.is_null() && value.as_str().is_none())
    {
        let message = format!("`{key}` must be a string, but it is {}", value.type_name());
        return Some(Finding::error(Rule::TypeMismatch, value, message));
    }
    Some(match misspelled(key).filter(|_| root.get(key).is_none()) {
        Some(field) => Finding::error(
            Rule::UnknownField,
            Place::key(field),
            format!("unknown field {}", code(field.key())),
        )
        .help(format!("did you mean `{key}`?"))
        .fix(rename(field, key, true)),
        None => Finding::error(
            Rule::MissingField,
            Place::missing(root, key),
            format!("the object has no `{key}`"),
        )
        .help("every object needs `apiVersion` and `kind`"),
    })
}

/// A List's items, each as a document. Those of a typed list such as RoleList may leave their type to it.
pub fn list_items(list: Node<'_>) -> impl Iterator<Item = Document> {
    let item_kind = TypeMeta::of(list).kind.strip_suffix("List").filter(|kind| !kind.is_empty());
    let inherited = item_kind.zip(list.str_at(&["apiVersion"]));
    list.get("items").into_iter().flat_map(Node::items).map(move |item| {
        let mut document = item.to_document();
        if let Some((kind, api_version)) = inherited.filter(|_| item.is_map()) {
            let root = document.root().id();
            let absent = TYPE_KEYS
                .into_iter()
                .zip([api_version, kind])
                .filter(|(key, _)| item.get(key).is_none());
            document.apply(
                absent.map(|(key, value)| Edit::Insert(root, key.into(), value.into())).collect(),
            );
        }
        document
    })
}

/// Whether a text that does not parse was meant for a cluster.
pub fn looks_like_manifest(text: &str) -> bool {
    let has_key = |key: &str| find_top_key(text, key).is_some();
    ["apiVersion", "kind", "metadata"].into_iter().filter(|key| has_key(key)).count() >= 2
}

/// Whether a text has the control lines of a Go or Jinja template.
pub fn is_template(text: &str) -> bool {
    const ACTIONS: [&str; 8] =
        ["if ", "range ", "with ", "define ", "include ", "template ", "end", "/*"];
    // Megabytes of CRDs pass through here, so it searches for the marks and does not walk the lines.
    let opens_line = |at: &usize| {
        text[..*at]
            .trim_end_matches([' ', '\t'])
            .bytes()
            .next_back()
            .is_none_or(|byte| byte == b'\n')
    };
    let mut marks =
        memchr::memchr2_iter(b'{', b'#', text.as_bytes()).filter(opens_line).map(|at| &text[at..]);
    marks.any(|rest| match rest.strip_prefix("{{") {
        Some(action) => {
            action.starts_with("- ")
                || ACTIONS.iter().any(|word| action.trim_start_matches(' ').starts_with(word))
        }
        None => rest.starts_with("{%") || rest.starts_with("#%"),
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::yaml::document;

    #[test]
    fn one_key_alone_is_no_object() {
        assert!(matches!(
            classify(document("kind: DaemonSet\nreplicas: 2").root(), Role::Unlisted),
            Shape::Foreign(_)
        ));
        assert!(matches!(
            classify(document("kind: Pod\nmetadata: {name: a}").root(), Role::Unlisted),
            Shape::Untyped(_)
        ));
    }

    #[test]
    fn items_of_a_typed_list_inherit_its_type() {
        let list = document("apiVersion: v1\nkind: ServiceList\nitems: [{metadata: {name: a}}]");
        let item = list_items(list.root()).next().unwrap();
        assert_eq!(
            TypeMeta::of(item.root()),
            TypeMeta { group: "", version: "v1", kind: "Service" }
        );
    }
}
