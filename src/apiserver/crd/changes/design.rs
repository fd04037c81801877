//! Choices in newly added fields that break nothing today, but are hard to take back.

use foldhash::HashSet;

use super::diff::Change;
use crate::apiserver::crd::Version;
use crate::apiserver::crd::schema::keywords::{LIST_KEYS, LIST_TYPE, subschemas, type_of};
use crate::finding::{Finding, Findings, Rule, Severity};
use crate::text::code;
use crate::tree::Node;

const CONDITION_FIELDS: [&str; 5] = ["type", "status", "reason", "message", "lastTransitionTime"];

/// Reviews a new field and everything in it.
pub fn review<'a>(schema: Node<'a>, changes: &mut Vec<Change<'a>>) {
    changes.extend(doubt(schema).map(|(what, help)| Change {
        severity: Severity::Info,
        help,
        old: None,
        ..Change::of("type", schema, schema, what)
    }));
    subschemas(schema).for_each(|child| review(child, changes));
}

fn doubt(schema: Node) -> Option<(&'static str, &'static str)> {
    let is_unsigned = schema.str_at(&["format"]).is_some_and(|format| format.starts_with("uint"));
    Some(match type_of(schema) {
        "boolean" => ("is a new boolean", "an `enum` of strings can gain a third choice later"),
        "number" => ("is a new float", "floats do not round-trip; use an integer or a quantity"),
        "integer" if is_unsigned => ("is a new unsigned integer", "use `int64` with `minimum: 0`"),
        "object" if schema.get("additionalProperties").is_some() => {
            ("is a new map", "a list of named items can gain fields later")
        }
        "array" if schema.key() == "conditions" && !is_standard_conditions(schema) => (
            "does not have the standard form of conditions",
            "make it a map list keyed by `type`, with `status`, `reason`, `message` and \
             `lastTransitionTime`",
        ),
        "array" if schema.get(LIST_TYPE).is_none() => (
            "is a new list without a list type",
            "set `x-kubernetes-list-type`: changing it later changes how the list is merged",
        ),
        _ => return None,
    })
}

fn is_standard_conditions(list: Node) -> bool {
    let keys = list.get(LIST_KEYS).into_iter().flat_map(Node::items).map(Node::as_str);
    keys.eq([Some("type")])
        && CONDITION_FIELDS.iter().all(|key| list.at(&["items", "properties", key]).is_some())
}

/// Reports a `status` that has just come to lack its subresource.
pub fn check_status(new: &[Version], old: &[Version], findings: &mut Findings) {
    let had_status: HashSet<_> = (old.iter())
        .filter(|version| version.schema.at(&["properties", "status"]).is_set())
        .map(|version| version.name.str())
        .collect();
    for version in new.iter().filter(|version| !had_status.contains(version.name.str())) {
        let status = version.schema.at(&["properties", "status"]);
        if status.is_set() && !version.has_status() {
            let name = code(version.name.str());
            let message = format!("version {name} has a `status`, but no `status` subresource");
            let finding = Finding::new(Severity::Info, Rule::BreakingCrdChange, status, message);
            findings.push(finding.help("add `subresources: {status: {}}`"));
        }
    }
}
