//! List and map types, which tell the server how to merge and compare collections.
//!
//! Upstream: k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/validation/validation.go
//! (ValidateCustomResourceDefinitionOpenAPISchema).

use foldhash::{HashMap, HashSet};

use super::invalid;
use super::keywords::{
    INT_OR_STRING, LIST_KEYS, LIST_TYPE, MAP_TYPE, PRESERVE, get, is_judgeable, is_true, subject,
    type_of,
};
use crate::apiserver::Cluster;
use crate::apiserver::rules::Rules;
use crate::finding::{Findings, Place};
use crate::object::Field;
use crate::text::{code, nearest};
use crate::tree::Node;

/// Judges one of the three keywords.
pub fn check(schema: Node, keyword: Node, cluster: Cluster, findings: &mut Findings) {
    let rules = &mut Rules::new(cluster, findings);
    let list_type = schema.str_at(&[LIST_TYPE]);
    let (needed, choices): (_, &[_]) = match keyword.key() {
        MAP_TYPE => ("object", &["granular", "atomic"]),
        LIST_TYPE => ("array", &["atomic", "set", "map"]),
        _ if matches!(list_type, None | Some("atomic" | "set")) => {
            let message = format!("`{LIST_KEYS}` needs `{LIST_TYPE}: map`");
            return rules.push(invalid(keyword, message, "make it a map list, or remove the keys"));
        }
        _ => return,
    };
    if type_of(schema) != needed {
        let message = format!("`{}` needs `type: {needed}`", keyword.key());
        return rules.push(invalid(
            Place::key(keyword),
            message,
            "set the type, or remove the keyword",
        ));
    }
    rules.one_of_if_set(keyword.into(), choices);
    let items = schema.get("items").filter(|items| items.is_map() && is_judgeable(*items));
    let (Some(items), LIST_TYPE, Some(kind @ ("set" | "map"))) = (items, keyword.key(), list_type)
    else {
        return;
    };
    if let Some(nullable) = get(items, "nullable") {
        let message = format!("the items of a {kind} list cannot be nullable");
        rules.push(
            invalid(nullable, message, "remove `nullable`").related(keyword, "the list's type"),
        );
    }
    if kind == "set" { check_set(keyword, items, rules) } else { check_map(schema, items, rules) }
}

fn check_set(list_type: Node, items: Node, rules: &mut Rules) {
    let (key, default) = match type_of(items) {
        "object" => (MAP_TYPE, "granular"),
        "array" => (LIST_TYPE, "atomic"),
        _ => return,
    };
    let written = Field::from(items).get(key);
    if written.str_or(default) != "atomic" {
        let help = format!("give the items `{key}: atomic`, or make this a map list");
        let finding = invalid(written, "the items of a set must be atomic", &help);
        rules.push(finding.related(list_type, "this makes it a set"));
    }
}

fn check_map(list: Node, items: Node, rules: &mut Rules) {
    let Some(keys) = get(list, LIST_KEYS) else {
        let message = format!("{} is a map list, but names no keys", subject(list));
        let help = format!("add `{LIST_KEYS}`, with the fields that tell its items apart");
        return rules.push(invalid(Place::missing(list, LIST_KEYS), message, &help));
    };
    if type_of(items).is_empty() && !is_true(items, PRESERVE) && !is_true(items, INT_OR_STRING) {
        // The missing type is reported where it is missing.
        return;
    }
    if type_of(items) != "object" {
        let help = "for a list of distinct values, use `x-kubernetes-list-type: set`";
        let ty = Field::from(items).get("type");
        return rules.push(invalid(ty, "the items of a map list must be objects", help));
    }
    rules.unique(Field::from(keys).items());
    let children = |key| items.get(key).into_iter().flat_map(Node::children);
    let fields: HashMap<_, _> = children("properties").map(|field| (field.key(), field)).collect();
    let required: HashSet<_> = children("required").filter_map(Node::as_str).collect();
    for key in keys.items() {
        let name = key.as_str().unwrap_or_default();
        let Some(field) = fields.get(name) else {
            let help = match nearest(name, children("properties").map(Node::key)) {
                Some(close) => format!("did you mean {}?", code(close.word)),
                None => "name a field in the items' `properties`".into(),
            };
            rules.push(invalid(key, format!("the items have no field {}", code(name)), &help));
            continue;
        };
        if let Some((place, demand, help)) = key_fault(*field, required.contains(name)) {
            let message = format!("{} is a key of the list, so it {demand}", code(name));
            rules.push(invalid(place, message, help).related(key, "named as a key here"));
        }
    }
}

fn key_fault(field: Node, is_required: bool) -> Option<(Place, &'static str, &'static str)> {
    if !is_judgeable(field) {
        None
    } else if matches!(type_of(field), "object" | "array") {
        Some((field.get("type")?.into(), "cannot be an object or an array", "choose another key"))
    } else if is_true(field, "nullable") {
        Some((field.get("nullable")?.into(), "cannot be nullable", "remove `nullable`"))
    } else if !is_required && field.get("default").is_none() {
        let help = "add it to the items' `required`, or give it a `default`";
        Some((Place::key(field), "must be required or have a default", help))
    } else {
        None
    }
}
