//! The keywords in which JSON Schema and OpenAPI differ from what a CRD writes.

use std::sync::Arc;

use super::{Dialect, unusable};
use crate::finding::Finding;
use crate::go::regex;
use crate::schema::{Additional, Schema, Type};
use crate::tree::{Node, Value};

/// Keywords that limit a value, and that the model has no place for.
const LEFT_OUT: [&str; 13] = [
    "$dynamicRef",
    "additionalItems",
    "contains",
    "dependencies",
    "dependentRequired",
    "dependentSchemas",
    "else",
    "patternProperties",
    "prefixItems",
    "propertyNames",
    "then",
    "unevaluatedItems",
    "unevaluatedProperties",
];

/// Refuses a schema whose keywords hold what no draft allows.
pub fn check(schema: Node) -> Result<(), Box<Finding>> {
    if !schema.is_map() {
        return Err(unusable(
            schema,
            &format!("{} must be a map, but is {}", schema.name(), schema.type_name()),
        ));
    }
    for keyword in schema.fields().filter(|keyword| !keyword.is_null()) {
        if let Some(expected) = unmet_expectation(keyword) {
            return Err(unusable(keyword, &format!("{} must be {expected}", keyword.name())));
        }
    }
    Ok(())
}

fn unmet_expectation(keyword: Node) -> Option<&'static str> {
    let is_type = |name: Node| {
        name.as_str().is_some_and(|name| name == "null" || Type::from_keyword(name).is_some())
    };
    let (is_met, expected) = match keyword.key() {
        "type" => (
            is_type(keyword) || keyword.is_list() && keyword.items().all(is_type),
            "object, array, string, integer, number, boolean or null",
        ),
        "properties" => (keyword.is_map(), "a map"),
        "items" => {
            (keyword.is_map() || keyword.is_list() || keyword.as_bool().is_some(), "a schema")
        }
        "required" => (
            keyword.is_list() && keyword.items().all(|name| name.as_str().is_some()),
            "a list of names",
        ),
        "enum" | "allOf" | "anyOf" | "oneOf" => (keyword.is_list(), "a list"),
        "minimum" | "maximum" | "multipleOf" => (keyword.as_number().is_some(), "a number"),
        "minLength" | "maxLength" | "minItems" | "maxItems" | "minProperties" | "maxProperties" => {
            (keyword.as_int().is_some_and(|size| size >= 0), "a whole number, 0 or more")
        }
        "pattern" => (
            keyword.as_str().is_some_and(|pattern| {
                regex::check_syntax(pattern).is_ok() || is_ecma_only(pattern)
            }),
            "a regular expression",
        ),
        _ => return None,
    };
    (!is_met).then_some(expected)
}

/// Lookaround, backreferences and `\u` are right in JSON Schema, though Go lacks them.
fn is_ecma_only(pattern: &str) -> bool {
    ["(?=", "(?!", "(?<=", "(?<!", "\\u", "\\1", "\\2", "\\k<"]
        .iter()
        .any(|syntax| pattern.contains(syntax))
}

/// Which of a schema's children take more than they should.
#[derive(Default)]
pub struct Looser {
    any: bool,
    one_of: bool,
    not: bool,
}

impl Looser {
    pub fn note(&mut self, schema: Node, child: Node) {
        let is_keyword =
            |node: &Node| node.parent().is_some_and(|parent| parent.id() == schema.id());
        let keyword = child.ancestors().find(is_keyword).map(Node::key);
        self.any = true;
        self.one_of |= keyword == Some("oneOf");
        self.not |= keyword == Some("not");
    }
}

/// Completes a schema that was read as a CRD's. Says whether it is looser than the original.
pub fn adapt(schema: &mut Schema, node: Node, dialect: Dialect, looser: Looser) -> bool {
    read_types(schema, node);
    read_later_drafts(schema, node);
    let mut is_looser =
        looser.any || node.fields().any(|keyword| LEFT_OUT.contains(&keyword.key()));
    is_looser |= node.get("items").is_some_and(|items| !items.is_map());
    if let Some(limits) = &mut schema.constraints {
        is_looser |=
            limits.pattern.take_if(|pattern| regex::check_syntax(pattern).is_err()).is_some();
        // These two would turn a branch that takes too much into a false error.
        limits.not.take_if(|_| looser.not);
        if looser.one_of {
            let branches = std::mem::take(&mut limits.one_of);
            if limits.any_of.is_empty() {
                limits.any_of = branches;
            }
        }
    }
    open_or_close(schema, node, dialect);
    match dialect {
        Dialect::Go => {
            schema.required.clear();
            // Zero values are published as defaults.
            schema.default = None;
        }
        // Rules are written for an object that has its defaults.
        Dialect::OpenApiV2 => (schema.rules, schema.holds_rules) = (Vec::new(), false),
        Dialect::OpenApiV3 | Dialect::JsonSchema => {}
    }
    is_looser
}

fn read_types(schema: &mut Schema, node: Node) {
    if let Some(list) = node.get("type").filter(|names| names.is_list()) {
        schema.nullable |= list.items().any(|name| name.as_str() == Some("null"));
        let types: Vec<_> =
            list.items().filter_map(|name| Type::from_keyword(name.as_str()?)).collect();
        match types[..] {
            [] => {}
            [only] => schema.ty = Some(only),
            [Type::Integer, Type::String] | [Type::String, Type::Integer] => {
                schema.int_or_string = true
            }
            _ => {
                let of = |ty: &Type| Arc::new(Schema { ty: Some(*ty), ..Schema::default() });
                let limits = schema.constraints.get_or_insert_default();
                if limits.any_of.is_empty() {
                    limits.any_of = types.iter().map(of).collect();
                }
            }
        }
    }
    if schema.format.take_if(|format| &**format == "int-or-string").is_some() {
        (schema.ty, schema.int_or_string) = (None, true);
    }
}

fn read_later_drafts(schema: &mut Schema, node: Node) {
    for keyword in node.fields() {
        match (keyword.key(), keyword.as_number()) {
            ("const", _) if keyword.value() != Value::Null => {
                schema.constraints.get_or_insert_default().allowed = vec![keyword.to_json()];
            }
            ("exclusiveMinimum", Some(bound)) => {
                let limits = schema.constraints.get_or_insert_default();
                (limits.minimum, limits.exclusive_minimum) = (Some(bound), true);
            }
            ("exclusiveMaximum", Some(bound)) => {
                let limits = schema.constraints.get_or_insert_default();
                (limits.maximum, limits.exclusive_maximum) = (Some(bound), true);
            }
            _ => {}
        }
    }
}

/// The model follows CRDs, where a map takes only the keys that it declares.
fn open_or_close(schema: &mut Schema, node: Node, dialect: Dialect) {
    let is_open = match schema.additional {
        _ if node.get("patternProperties").is_some() => true,
        Additional::Allowed => true,
        // Converters close every map, even one that the CRD leaves open.
        Additional::Forbidden => schema.preserves_unknown_fields,
        Additional::Schema(_) => false,
        Additional::Unstated if schema.items.is_some() || schema.int_or_string => false,
        Additional::Unstated => dialect == Dialect::JsonSchema || schema.properties.is_empty(),
    };
    if is_open && matches!(schema.ty, None | Some(Type::Object | Type::Array)) {
        (schema.additional, schema.preserves_unknown_fields) = (Additional::Unstated, true);
    }
}
