//! Reading settings as Go decodes them: keys in any case, and null as if it were not there.

use std::borrow::Cow;

use super::scalars;
use crate::tree::Node;

pub fn field<'a>(map: Node<'a>, key: &str) -> Option<Node<'a>> {
    map.fields().find(|field| field.key().eq_ignore_ascii_case(key) && !field.is_null())
}

/// A string that is set. An empty one is not.
pub fn setting<'a>(map: Node<'a>, key: &str) -> Option<Node<'a>> {
    field(map, key).filter(|field| !string(*field).is_empty())
}

pub fn items<'a>(map: Node<'a>, key: &str) -> impl Iterator<Item = Node<'a>> + use<'a> {
    field(map, key).into_iter().flat_map(Node::items)
}

pub fn string(node: Node<'_>) -> Cow<'_, str> {
    if node.is_null() { "".into() } else { scalars::text(node) }
}

pub fn string_of<'a>(map: Node<'a>, key: &str) -> Cow<'a, str> {
    field(map, key).map(string).unwrap_or_default()
}

pub fn is_set(map: Node, key: &str) -> bool {
    field(map, key).and_then(Node::as_bool) == Some(true)
}

pub fn integer(map: Node, key: &str) -> i64 {
    field(map, key).and_then(Node::as_int).unwrap_or(0)
}

/// Whether an entry that may be a path is YAML itself, as an empty one is.
pub fn is_inline(entry: Node) -> bool {
    let text = string(entry);
    text.is_empty() || text.trim().contains('\n') || text.contains(": ") || text.starts_with("{\"")
}
