//! Set and map lists, whose items must differ. They are compared after defaulting.
//!
//! Upstream: k8s.io/apiextensions-apiserver/pkg/apiserver/schema/listtype/validation.go
//! (ValidateListSetsAndMaps).

use foldhash::HashMap;

use crate::finding::{Finding, Findings, Rule};
use crate::schema::{ListType, Schema};
use crate::text::{code, listed};
use crate::tree::{Node, Style};

pub fn check(node: Node, schema: &Schema, findings: &mut Findings) {
    match &schema.list_type {
        _ if node.items().len() < 2 => {}
        ListType::Atomic => {}
        ListType::Set => repeats(node, schema, &[], findings),
        ListType::Map(keys) => repeats(node, schema, keys, findings),
    }
}

/// Reports each item that equals an earlier one in `keys`, or in everything if there are none.
pub fn repeats(list: Node, schema: &Schema, keys: &[Box<str>], findings: &mut Findings) {
    let required = schema.items.as_ref().map_or(&[][..], |items| &items.required);
    let mut seen = HashMap::default();
    for item in list.items().filter(|item| !item.is_opaque()) {
        let identity: Vec<_> = match keys {
            [] => vec![Some(item)],
            _ => keys.iter().map(|key| item.get(key)).collect(),
        };
        let is_missing = |(key, part): (_, &Option<Node>)| part.is_none() && required.contains(key);
        if identity.iter().flatten().any(|part| part.holds_opaque())
            || keys.iter().zip(&identity).any(is_missing)
        {
            continue;
        }
        let first = *seen.entry(identity).or_insert(item);
        if first.id() != item.id() {
            let keyword = match schema.list_type {
                ListType::Atomic => "uniqueItems",
                _ => "x-kubernetes-list-type",
            };
            findings.push(
                duplicate(list, item, first, keys)
                    .constraint(schema.location_of(keyword), "the schema wants distinct items"),
            );
        }
    }
}

fn duplicate(list: Node, item: Node, first: Node, keys: &[Box<str>]) -> Finding {
    let (what, help): (String, String) = match keys {
        [] if item.children().len() > 0 => ("the same item twice".into(), "remove one".into()),
        [] => (format!("{} twice", item.show()), "remove one".into()),
        _ => {
            let part = |key: &str| match item.get(key) {
                Some(value) if value.style() == Style::Supplied => {
                    format!("{} {} (the default)", code(key), value.show())
                }
                Some(value) => format!("{} {}", code(key), value.show()),
                None => format!("no {}", code(key)),
            };
            let names = listed(keys.iter().map(|key| code(key)), "or");
            (
                format!("two items with {}", listed(keys.iter().map(|key| part(key)), "and")),
                format!("merge the two, or give one another {names}"),
            )
        }
    };
    Finding::error(Rule::DuplicateItem, item, format!("{} has {what}", list.name()))
        .related(first, "the first one")
        .help(help)
}
