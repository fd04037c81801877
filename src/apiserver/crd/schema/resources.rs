//! Schemas that describe a whole resource: the root, and embedded ones.
//!
//! Upstream: k8s.io/apiextensions-apiserver/pkg/apiserver/schema/validation.go
//! (validateStructuralInvariants) and
//! k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/validation/validation.go.

use super::invalid;
use super::keywords::{
    EMBEDDED, INT_OR_STRING, PRESERVE, VALIDATIONS, get, is_judgeable, is_set, is_true, stated,
    type_of,
};
use crate::finding::{Findings, Place};
use crate::schema::Type;
use crate::text::code;
use crate::tree::Node;

/// The server judges `status` apart from the rest, so nothing at the root may relate the two.
const ROOT_KEYWORDS_WITH_STATUS: [&str; 22] = [
    "description",
    "type",
    "format",
    "title",
    "maximum",
    "exclusiveMaximum",
    "minimum",
    "exclusiveMinimum",
    "maxLength",
    "minLength",
    "pattern",
    "maxItems",
    "minItems",
    "uniqueItems",
    "multipleOf",
    "required",
    "items",
    "properties",
    "externalDocs",
    "example",
    PRESERVE,
    VALIDATIONS,
];
/// These are refused anywhere, and reported as such.
const UNSUPPORTED: [&str; 6] =
    ["id", "$ref", "definitions", "patternProperties", "dependencies", "additionalItems"];

pub fn check_root(root: Node, has_status: bool, is_structural: bool, findings: &mut Findings) {
    for keyword in stated(root) {
        let key = keyword.key();
        let (reason, help) = match key {
            "type" if (is_structural || has_status) && is_other_type(root, "object") => {
                let message =
                    format!("the root's `type` must be \"object\", but is {}", keyword.show());
                findings.push(invalid(keyword, message, "a resource is always an object"));
                continue;
            }
            "nullable" => ("", "remove it"),
            "additionalProperties" if is_structural => {
                // Beside `properties`, all but `true` is reported as a mistake of its own.
                if get(root, "properties").is_some() && keyword.as_bool() != Some(true) {
                    continue;
                }
                ("", "declare `spec` and the other fields in `properties`")
            }
            "$schema" if is_structural => continue,
            _ if ROOT_KEYWORDS_WITH_STATUS.contains(&key) || UNSUPPORTED.contains(&key) => continue,
            _ if has_status => (
                " of a version with the `status` subresource",
                "move it into `spec`, or write a rule in `x-kubernetes-validations`",
            ),
            _ => continue,
        };
        let message = format!("`{key}` cannot be set at the root{reason}");
        findings.push(invalid(Place::key(keyword), message, help));
    }
}

/// Whether a schema has a valid type that is not the wanted one.
fn is_other_type(schema: Node, wanted: &str) -> bool {
    Type::from_keyword(type_of(schema)).is_some() && type_of(schema) != wanted
}

pub fn check_resource(schema: Node, is_root: bool, findings: &mut Findings) {
    if is_true(schema, EMBEDDED) {
        check_embedded(schema, findings);
    }
    for (key, wanted) in [("apiVersion", "string"), ("kind", "string"), ("metadata", "object")] {
        let Some(field) = schema.at(&["properties", key]).filter(|field| is_judgeable(*field))
        else {
            continue;
        };
        // A field that merely lacks its type is reported where it stands.
        let is_free = type_of(field).is_empty()
            && field.fields().any(|keyword| {
                keyword.as_bool() == Some(true)
                    && [PRESERVE, INT_OR_STRING].contains(&keyword.key())
            });
        if is_free || is_other_type(field, wanted) {
            let place =
                field.get("type").map_or_else(|| Place::missing(field, "type"), Place::from);
            let message = format!("a resource's `{key}` must have the type \"{wanted}\"");
            findings.push(invalid(place, message, &format!("write `type: {wanted}`")));
        } else if is_root && key == "metadata" {
            check_root_metadata(field, findings);
        }
    }
}

fn check_embedded(schema: Node, findings: &mut Findings) {
    let finding = if let Some(ty) = schema.get("type").filter(|_| is_other_type(schema, "object")) {
        invalid(ty, "an embedded resource must be an object", "write `type: object`")
    } else if let Some(others) = schema.get("additionalProperties") {
        let help = "use `x-kubernetes-preserve-unknown-fields: true` to allow any field";
        invalid(Place::key(others), "an embedded resource cannot have `additionalProperties`", help)
    } else if !is_true(schema, PRESERVE) && get(schema, "properties").is_none() {
        let help = "add `properties`, or `x-kubernetes-preserve-unknown-fields: true`";
        invalid(Place::missing(schema, "properties"), "the embedded resource has no fields", help)
    } else {
        return;
    };
    findings.push(finding);
}

fn check_root_metadata(metadata: Node, findings: &mut Findings) {
    let is_free =
        |key| matches!(key, "type" | "properties" | "default" | "example" | "externalDocs");
    let keywords = metadata.fields().filter(|keyword| is_set(*keyword) && !is_free(keyword.key()));
    let fields = metadata.get("properties").into_iter().flat_map(Node::fields);
    for extra in
        keywords.chain(fields.filter(|field| !matches!(field.key(), "name" | "generateName")))
    {
        let message = format!("the schema of `metadata` cannot have {}", code(extra.key()));
        let help = "remove it: the server owns `metadata`, and a CRD can limit only `name` and \
                    `generateName`";
        findings.push(invalid(Place::key(extra), message, help));
    }
}
