//! Reads a schema as a CRD writes it.
//!
//! Upstream: k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1/types_jsonschema.go
//! (JSONSchemaProps).

use std::sync::Arc;

use super::go_types::QUANTITY;
use super::{Additional, Constraints, ListType, Schema, Type, Validation};
use crate::finding::Location;
use crate::tree::Node;

impl Schema {
    /// Reads an `openAPIV3Schema` or any schema in one. A keyword that is unknown or holds the
    /// wrong type is left out: judging the schema is the job of `crd`.
    pub fn read(node: Node) -> Self {
        Self::read_with(node, &mut |child| Arc::new(Self::read(child)))
    }

    /// Reads one node, and leaves the schemas in it to `child`, which can follow a `$ref`.
    pub fn read_with<'a>(node: Node<'a>, child: &mut dyn FnMut(Node<'a>) -> Arc<Self>) -> Self {
        let mut schema = Self { location: Some(Location::of_key(node)), ..Self::default() };
        for keyword in node.fields().filter(|keyword| !keyword.is_null()) {
            if !schema.read_structure(keyword, child) {
                schema.read_limit(keyword, child);
            }
        }
        schema.is_quantity = schema.describes_quantity();
        schema.holds_rules =
            !schema.rules.is_empty() || schema.children().any(|child| child.holds_rules);
        schema
    }

    /// The schemas of this value's fields and items.
    pub fn children(&self) -> impl Iterator<Item = &Arc<Self>> {
        self.properties
            .iter()
            .map(|(_, schema)| schema)
            .chain(self.other_fields())
            .chain(&self.items)
    }

    /// A CRD has no type for a quantity. controller-gen writes a pattern that lists the suffixes.
    fn describes_quantity(&self) -> bool {
        let pattern = self.constraints.as_ref().and_then(|limits| limits.pattern.as_deref());
        self.format.as_deref() == Some(QUANTITY)
            || pattern.is_some_and(|pattern| pattern.contains("KMGTPE"))
    }

    fn read_structure<'a>(
        &mut self,
        keyword: Node<'a>,
        child: &mut dyn FnMut(Node<'a>) -> Arc<Self>,
    ) -> bool {
        let is_true = keyword.as_bool() == Some(true);
        match keyword.key() {
            "type" => self.ty = keyword.as_str().and_then(Type::from_keyword),
            "description" => self.description = keyword.as_str().map(Box::from),
            "nullable" => self.nullable = is_true,
            "default" => self.default = Some(keyword.to_json()),
            "properties" => {
                self.properties =
                    keyword.fields().map(|field| (field.key().into(), child(field))).collect();
            }
            "additionalProperties" => {
                self.additional = match keyword.as_bool() {
                    Some(true) => Additional::Allowed,
                    Some(false) => Additional::Forbidden,
                    None => Additional::Schema(child(keyword)),
                };
            }
            "items" => self.items = keyword.is_map().then(|| child(keyword)),
            "x-kubernetes-int-or-string" => self.int_or_string = is_true,
            "x-kubernetes-preserve-unknown-fields" => self.preserves_unknown_fields = is_true,
            "x-kubernetes-map-type" => self.has_atomic_maps = keyword.as_str() == Some("atomic"),
            "x-kubernetes-embedded-resource" => self.embedded_resource = is_true,
            "x-kubernetes-validations" => {
                self.rules = keyword.items().map(Validation::read).collect();
            }
            _ => return false,
        }
        true
    }

    fn read_limit<'a>(&mut self, keyword: Node<'a>, child: &mut dyn FnMut(Node<'a>) -> Arc<Self>) {
        let Some(name) = LIMITS.iter().find(|name| **name == keyword.key()) else { return };
        self.keyword_spans.extend(keyword.key_span().map(|span| (*name, span)));
        match *name {
            "required" => self.required = distinct_strings(keyword),
            "format" => self.format = keyword.as_str().map(Box::from),
            "x-kubernetes-list-type" => self.list_type = list_type(keyword),
            _ => self.constraints.get_or_insert_default().read(keyword, child),
        }
    }
}

/// The keywords that a finding may cite.
const LIMITS: [&str; 21] = [
    "required",
    "format",
    "x-kubernetes-list-type",
    "enum",
    "pattern",
    "minimum",
    "maximum",
    "exclusiveMinimum",
    "exclusiveMaximum",
    "multipleOf",
    "minLength",
    "maxLength",
    "minItems",
    "maxItems",
    "minProperties",
    "maxProperties",
    "uniqueItems",
    "allOf",
    "anyOf",
    "oneOf",
    "not",
];

impl Constraints {
    fn read<'a>(&mut self, keyword: Node<'a>, child: &mut dyn FnMut(Node<'a>) -> Arc<Schema>) {
        let is_true = keyword.as_bool() == Some(true);
        let size = keyword.as_int().and_then(|size| size.try_into().ok());
        match keyword.key() {
            "enum" => self.allowed = keyword.items().map(Node::to_json).collect(),
            "pattern" => self.pattern = keyword.as_str().map(Box::from),
            "minimum" => self.minimum = keyword.as_number(),
            "maximum" => self.maximum = keyword.as_number(),
            "exclusiveMinimum" => self.exclusive_minimum = is_true,
            "exclusiveMaximum" => self.exclusive_maximum = is_true,
            "multipleOf" => self.multiple_of = keyword.as_number(),
            "minLength" => self.min_length = size,
            "maxLength" => self.max_length = size,
            "minItems" => self.min_items = size,
            "maxItems" => self.max_items = size,
            "minProperties" => self.min_properties = size,
            "maxProperties" => self.max_properties = size,
            "uniqueItems" => self.unique_items = is_true,
            "allOf" => self.all_of = keyword.items().map(child).collect(),
            "anyOf" => self.any_of = keyword.items().map(child).collect(),
            "oneOf" => self.one_of = keyword.items().map(child).collect(),
            "not" => self.not = Some(child(keyword)),
            _ => {}
        }
    }
}

fn list_type(keyword: Node) -> ListType {
    let keys = keyword.parent().and_then(|schema| schema.get("x-kubernetes-list-map-keys"));
    match (keyword.as_str(), keys.map(distinct_strings)) {
        (Some("set"), _) => ListType::Set,
        (Some("map"), Some(keys)) if !keys.is_empty() => ListType::Map(keys),
        _ => ListType::Atomic,
    }
}

fn distinct_strings(list: Node) -> Vec<Box<str>> {
    let mut seen = foldhash::HashSet::default();
    list.items().filter_map(Node::as_str).filter(|text| seen.insert(*text)).map(Box::from).collect()
}
