//! What a CRD says only in its descriptions. The server enforces none of it, so none is an error.

use super::references::{misfit_external, unguarded_conflict};
use crate::apiserver::Cluster;
use crate::apiserver::custom::{references, suggest_value};
use crate::finding::{Finding, Findings, Place, Rule, Severity};
use crate::schema::{Group, KindSchema, Marker, Schema};
use crate::text::{code, listed, quoted};
use crate::tree::{Node, Style, Value};

const QUOTED_CHARS: usize = 200;

/// Judges an admitted object. A value that has failed already is left alone.
pub fn check(object: Node, kind: &KindSchema, cluster: Cluster, findings: &mut Findings) {
    ProseChecker { kind, cluster, findings }.walk(object, &kind.root);
}

struct ProseChecker<'a> {
    kind: &'a KindSchema,
    cluster: Cluster<'a>,
    findings: &'a mut Findings,
}

impl ProseChecker<'_> {
    fn walk(&mut self, node: Node, schema: &Schema) {
        if node.is_opaque() {
            return;
        }
        if node.style() != Style::Supplied && !node.is_failed() {
            self.check_value(node, schema);
        }
        for child in node.children() {
            if let Some(schema) = schema.child(child) {
                self.walk(child, schema);
            }
        }
    }

    fn check_value(&mut self, node: Node, schema: &Schema) {
        let facts = schema.facts();
        if let Some(marker) = facts.marker.filter(|_| node.key_span().is_some()) {
            self.push_unless_excused(node, marked(node, schema, marker));
        }
        if !facts.documented_values.is_empty() {
            // A list's description speaks for its items.
            for value in node.items().chain([node]) {
                self.documented_value(value, node, schema);
            }
        }
        if node.is_map() {
            if let Some(finding) = misfit_external(node, schema) {
                self.push_unless_excused(node, finding);
            }
            let target = || references::target(node, schema, self.kind, self.cluster);
            let unguarded = unguarded_conflict(node, schema, target);
            let stated =
                || facts.exclusive_groups.iter().find_map(|group| conflict(node, schema, group));
            if let Some((speaker, finding)) =
                unguarded.map(|finding| (node, finding)).or_else(stated)
            {
                self.push_unless_excused(speaker, finding);
            }
        }
    }

    fn documented_value(&mut self, value: Node, field: Node, schema: &Schema) {
        let values = || schema.facts().documented_values.iter().map(|value| &**value);
        let Some(text) = value.as_str().filter(|text| !text.is_empty()) else { return };
        if values().any(|known| known == text)
            || self.cluster.packs.rules_for(self.kind).also_allows(field, text)
        {
            return;
        }
        let message = format!("{} is not a documented value of {}", value.show(), field.name());
        let finding = Finding::warning(Rule::UndocumentedValue, value, message)
            .constraint(schema.location.clone(), "the description lists the values");
        let mut finding =
            suggest_value(finding, value, values(), &listed(values().map(quoted), "or"));
        // The list may be stale, and the value right.
        finding.fix.iter_mut().for_each(|fix| fix.is_safe = false);
        self.push_unless_excused(field, finding);
    }

    fn push_unless_excused(&mut self, described: Node, finding: Finding) {
        if !self.cluster.packs.rules_for(self.kind).ignores_prose(described) {
            self.findings.push(finding);
        }
    }
}

fn marked(node: Node, schema: &Schema, marker: Marker) -> Finding {
    let (rule, state) = match marker {
        Marker::Deprecated => (Rule::DeprecatedField, "is deprecated"),
        Marker::OutputOnly => (Rule::SuspiciousValue, "is output only, so setting it does nothing"),
    };
    let mut text = schema.unwrapped_description();
    if let Some((end, _)) = text.char_indices().nth(QUOTED_CHARS) {
        text.replace_range(end.., "…");
    }
    Finding::new(Severity::Info, rule, Place::key(node), format!("{} {state}", node.name()))
        .help(format!("the CRD says: {text}"))
        .constraint(schema.location.clone(), "the description says so")
}

/// The finding where two of a group are set, with the field whose description states the group.
fn conflict<'a>(map: Node<'a>, schema: &Schema, group: &Group) -> Option<(Node<'a>, Finding)> {
    let mut set = group.members.iter().filter_map(|path| {
        let node = path.iter().try_fold(map, |node, key| node.get(key))?;
        is_set(node).then_some((path, node))
    });
    let (one, other) = (set.next()?, set.next()?);
    // A rule that names both fields knows better, and reports them itself.
    let names_both = |rule: &str| [one, other].iter().all(|(path, _)| rule.contains(&*path[0]));
    if schema.rules.iter().any(|validation| names_both(&validation.rule)) {
        return None;
    }
    let (first, second) = if one.1.span() <= other.1.span() { (one, other) } else { (other, one) };
    let name = |path: &[Box<str>]| code(&path.join("."));
    let message = format!("{} sets both {} and {}", map.name(), name(first.0), name(second.0));
    let finding = Finding::warning(Rule::ConflictingFields, Place::key(second.1), message)
        .related(first.1, "also set here")
        .rests_on(second.1)
        .help("keep one of the two")
        .constraint(group.location.clone(), "the description allows only one");
    Some((group.stated_by.as_ref().and_then(|key| map.get(key)).unwrap_or(map), finding))
}

/// Operators read a false or empty value as unset.
fn is_set(node: Node) -> bool {
    node.style() != Style::Supplied
        && match node.value() {
            Value::Null | Value::Bool(false) | Value::Str("") => false,
            Value::List => node.children().len() > 0,
            _ => true,
        }
}
