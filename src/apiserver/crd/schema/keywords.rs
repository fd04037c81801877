//! Reading a schema's keywords as the server's Go types do.
//!
//! Upstream: k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1/types_jsonschema.go.

use crate::tree::{Node, Value};

pub const LIST_TYPE: &str = "x-kubernetes-list-type";
pub const LIST_KEYS: &str = "x-kubernetes-list-map-keys";
pub const MAP_TYPE: &str = "x-kubernetes-map-type";
pub const EMBEDDED: &str = "x-kubernetes-embedded-resource";
pub const INT_OR_STRING: &str = "x-kubernetes-int-or-string";
pub const PRESERVE: &str = "x-kubernetes-preserve-unknown-fields";
pub const VALIDATIONS: &str = "x-kubernetes-validations";

/// Keywords whose value is data, or whose mere presence counts.
const NEVER_EMPTY: [&str; 11] = [
    "default",
    "example",
    "not",
    "items",
    "additionalProperties",
    "additionalItems",
    "$ref",
    "dependencies",
    PRESERVE,
    LIST_TYPE,
    MAP_TYPE,
];

/// Whether a keyword says anything. For most, `false`, `""` and `[]` are as good as nothing.
pub fn is_set(keyword: Node) -> bool {
    match keyword.value() {
        Value::Null => false,
        Value::Bool(false) | Value::Str("") => NEVER_EMPTY.contains(&keyword.key()),
        Value::List | Value::Map => {
            keyword.children().len() > 0 || NEVER_EMPTY.contains(&keyword.key())
        }
        _ => true,
    }
}

/// The keywords that say something, and can be judged.
pub fn stated(schema: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    schema.fields().filter(|keyword| is_set(*keyword) && !keyword.is_opaque())
}

pub fn get<'a>(schema: Node<'a>, key: &str) -> Option<Node<'a>> {
    schema.get(key).filter(|keyword| is_set(*keyword))
}

pub fn is_true(schema: Node, key: &str) -> bool {
    schema.get(key).and_then(Node::as_bool) == Some(true)
}

pub fn type_of(schema: Node<'_>) -> &str {
    schema.str_at(&["type"]).unwrap_or_default()
}

/// Whether a keyword that others depend on holds a placeholder, or a mistake reported already.
pub fn is_unjudgeable(keyword: Node) -> bool {
    match keyword.key() {
        "description" | "title" | "example" | "externalDocs" | "pattern" | "default" => false,
        "required" | "enum" | LIST_KEYS => keyword.holds_opaque(),
        _ => keyword.is_opaque(),
    }
}

pub fn is_judgeable(schema: Node) -> bool {
    !schema.holds_opaque() || !schema.is_opaque() && !schema.fields().any(is_unjudgeable)
}

/// The schemas of a value's fields and items.
pub fn subschemas(schema: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    let single = ["items", "additionalProperties"].map(|key| schema.get(key));
    let properties = schema.get("properties").into_iter().flat_map(Node::fields);
    properties.chain(single.into_iter().flatten().filter(|child| child.is_map()))
}

/// The schemas that `allOf`, `anyOf`, `oneOf` and `not` apply to the value itself.
pub fn branches(schema: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    let lists = schema.fields().filter(|field| matches!(field.key(), "allOf" | "anyOf" | "oneOf"));
    lists.flat_map(Node::items).chain(schema.get("not"))
}

/// Whether a v1beta1 schema uses a keyword that only a structural schema may have.
pub fn uses_extensions(schema: Node) -> bool {
    let keys = [EMBEDDED, PRESERVE, INT_OR_STRING, LIST_KEYS, LIST_TYPE];
    keys.iter().any(|key| get(schema, key).is_some())
        || subschemas(schema).chain(branches(schema)).any(uses_extensions)
}

/// What a message calls the value that a schema describes.
pub fn subject(schema: Node) -> String {
    match (schema.parent(), schema.key()) {
        (Some(parent), _) if is_property(schema) || parent.is_list() => schema.name(),
        (Some(parent), "items") => format!("an item of {}", subject(parent)),
        (Some(parent), "additionalProperties") => format!("a value of {}", subject(parent)),
        (_, "openAPIV3Schema") => "the schema's root".into(),
        _ => schema.name(),
    }
}

/// Whether the node is an entry of `properties`, and not a keyword of a field with that name.
pub fn is_property(node: Node) -> bool {
    node.parent().is_some_and(|parent| parent.key() == "properties" && !is_property(parent))
}
