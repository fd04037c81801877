//! Objects in free-form fields, which the server stores unchecked and a controller applies later.

use crate::catalog::defined::GRAPH_KIND;
use crate::object::TypeMeta;
use crate::schema::{Additional, KindSchema, Schema};
use crate::tree::Node;

/// The outermost objects with `apiVersion` and `kind` that a decoded object's schema leaves free.
pub fn nested_objects<'a>(object: Node<'a>, kind: &KindSchema) -> Vec<Node<'a>> {
    let mut found = Vec::new();
    // Few objects hold another, and the tree alone shows that sooner than a walk of the schema.
    if object.document().most_uses_of_key("apiVersion") > 1 {
        collect(object, Some(&kind.root), &mut found);
    }
    found
}

/// Those whose place is known with no schema: the templates of a kro graph.
pub fn known_nested_objects(object: Node<'_>) -> Vec<Node<'_>> {
    let TypeMeta { group, kind, .. } = TypeMeta::of(object);
    let resources = object.at(&["spec", "resources"]);
    let resources = resources.filter(|_| (group, kind) == ("kro.run", GRAPH_KIND));
    let templates = resources.into_iter().flat_map(Node::items).filter_map(|it| it.get("template"));
    templates.filter(|template| is_object(*template)).collect()
}

fn collect<'a>(parent: Node<'a>, schema: Option<&Schema>, found: &mut Vec<Node<'a>>) {
    for node in parent.children().filter(|node| node.children().len() > 0 && !node.is_opaque()) {
        let schema = schema.and_then(|schema| schema.child(node)).map(|schema| &**schema);
        if schema.is_none_or(is_free_form) && is_object(node) {
            found.push(node);
        } else if node.key() != "metadata" {
            collect(node, schema, found);
        }
    }
}

fn is_free_form(schema: &Schema) -> bool {
    let is_common = |key| matches!(key, "apiVersion" | "kind" | "metadata");
    schema.properties.names().all(is_common) && !matches!(schema.additional, Additional::Schema(_))
}

/// A reference has `apiVersion` and `kind` too, but a `name` beside them and no content.
fn is_object(node: Node) -> bool {
    let has_map = |key| node.get(key).is_some_and(Node::is_map);
    node.str_at(&["apiVersion"]).is_some()
        && node.str_at(&["kind"]).is_some()
        && (has_map("metadata")
            || (has_map("spec") || has_map("data")) && node.get("name").is_none())
}
