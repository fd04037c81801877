//! The differences between two schemas, field by field.

use foldhash::{HashMap, HashSet};

use super::{BEFORE, design, keywords};
use crate::apiserver::crd::schema::keywords::{
    INT_OR_STRING, PRESERVE, is_judgeable, is_property, is_true, type_of,
};
use crate::finding::{Finding, Rule, Severity};
use crate::object::Field;
use crate::text::code;
use crate::tree::Node;

const KEEP_VERSION: &str = "make this change in a new version, or first update the stored objects";

/// One difference. Its message is the field's path followed by `what`.
pub struct Change<'a> {
    pub severity: Severity,
    /// The schema, old or new, of the field that is affected.
    pub schema: Node<'a>,
    /// Which aspect of the field changes.
    pub topic: &'static str,
    pub what: String,
    pub help: &'static str,
    pub new: Field<'a>,
    pub old: Option<Field<'a>>,
}

impl<'a> Change<'a> {
    /// A change that can make a valid object invalid.
    pub fn of(topic: &'static str, new: Node<'a>, old: Node<'a>, what: impl Into<String>) -> Self {
        Self {
            severity: Severity::Warning,
            schema: new,
            topic,
            what: what.into(),
            help: KEEP_VERSION,
            new: Field::from(new).get(topic),
            old: Some(Field::from(old).get(topic)),
        }
    }

    /// For a change that leaves existing objects alone.
    pub fn harmless(self) -> Self {
        let help = "existing objects stay valid, but older clients may not expect the new values";
        Self { severity: Severity::Info, help, ..self }
    }

    pub fn identity(&self) -> (String, &'static str) {
        (field_path(self.schema), self.topic)
    }

    /// `versions` names the newer and the older, where the schemas are those of two versions.
    pub fn into_finding(self, versions: Option<(&str, &str)>) -> Finding {
        let subject = match field_path(self.schema) {
            path if path.is_empty() => "the object".into(),
            path => code(&path),
        };
        let mut finding = Finding::new(self.severity, Rule::BreakingCrdChange, self.new, "");
        let label = if let Some((newer, older)) = versions {
            finding.message =
                format!("from {} to {}, {subject} {}", code(older), code(newer), self.what);
            finding =
                finding.help("keep the served versions compatible, or add a conversion webhook");
            format!("in {}", code(older))
        } else {
            finding.message = format!("{subject} {}", self.what);
            finding = finding.help(self.help);
            BEFORE.into()
        };
        self.old.into_iter().fold(finding, |finding, old| finding.related(old, &label))
    }
}

/// The path, in an object, of what a schema describes: `spec.ports[*].name`.
fn field_path(schema: Node) -> String {
    let Some(parent) = schema.parent() else { return String::new() };
    match (parent.parent().filter(|_| is_property(schema)), schema.key()) {
        (Some(object), key) => {
            format!("{}.{key}", field_path(object)).trim_start_matches('.').into()
        }
        (None, "items" | "additionalProperties") => format!("{}[*]", field_path(parent)),
        (None, _) => String::new(),
    }
}

pub fn changes<'a>(new: Node<'a>, old: Node<'a>) -> Vec<Change<'a>> {
    let mut changes = Vec::new();
    compare(new, old, &mut changes);
    changes
}

fn compare<'a>(new: Node<'a>, old: Node<'a>, changes: &mut Vec<Change<'a>>) {
    if new == old || !is_judgeable(new) || !is_judgeable(old) {
        return;
    }
    let (to, from) = (type_name(new), type_name(old));
    // A schema that lacks its type is refused, and reported, as it is.
    if to != from && !to.is_empty() && !from.is_empty() {
        let change = Change::of("type", new, old, format!("changes its type from {from} to {to}"));
        let is_wider = matches!(
            (from, to),
            ("integer", "number") | ("integer" | "string", "int-or-string") | (_, "any")
        );
        if !is_wider {
            return changes.push(change);
        }
        changes.push(change.harmless());
    }
    keywords::compare(new, old, changes);
    compare_fields(new, old, changes);
    compare_required(new, old, changes);
    if let Some((new, old)) = new.get("items").zip(old.get("items")) {
        compare(new, old, changes);
    }
    compare_other_keys(new, old, changes);
}

fn type_name(schema: Node<'_>) -> &str {
    match type_of(schema) {
        _ if is_true(schema, INT_OR_STRING) => "int-or-string",
        "" if is_true(schema, PRESERVE) => "any",
        name => name,
    }
}

fn fields(schema: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    schema.get("properties").into_iter().flat_map(Node::fields)
}

fn by_key(schema: Node<'_>) -> HashMap<&str, Node<'_>> {
    fields(schema).map(|field| (field.key(), field)).collect()
}

fn other_values(schema: Node<'_>) -> Option<Node<'_>> {
    schema.get("additionalProperties").filter(|values| values.as_bool() != Some(false))
}

fn compare_fields<'a>(new: Node<'a>, old: Node<'a>, changes: &mut Vec<Change<'a>>) {
    let (after, before) = (by_key(new), by_key(old));
    let is_root = new.key() == "openAPIV3Schema" && !is_property(new);
    for field in fields(old) {
        let counterpart = after.get(field.key()).copied();
        if let Some(counterpart) =
            counterpart.or(other_values(new).filter(|values| values.is_map()))
        {
            compare(counterpart, field, changes);
        } else if !(is_root && matches!(field.key(), "apiVersion" | "kind" | "metadata")) {
            let removal = Change {
                schema: field,
                old: Some(field.into()),
                help: "keep it and mark it deprecated: stored objects lose its value, and \
                       manifests that set it are refused",
                ..Change::of("properties", new, old, "is removed")
            };
            let is_kept = is_true(new, PRESERVE) || other_values(new).is_some();
            changes.push(if is_kept { removal.harmless() } else { removal });
        }
    }
    for field in fields(new).filter(|field| !before.contains_key(field.key())) {
        match other_values(old).filter(|values| values.is_map()) {
            Some(values) => compare(field, values, changes),
            None => design::review(field, changes),
        }
    }
}

fn compare_required<'a>(new: Node<'a>, old: Node<'a>, changes: &mut Vec<Change<'a>>) {
    let names = |schema: Node<'a>| schema.get("required").into_iter().flat_map(Node::items);
    let before: HashSet<_> = names(old).collect();
    let mut added = names(new).filter(|name| !before.contains(name)).peekable();
    let declared = if added.peek().is_some() { by_key(new) } else { HashMap::default() };
    for name in added {
        let field = name.as_str().and_then(|name| declared.get(name));
        // Stored objects receive a default when they are read.
        if field.is_some_and(|field| field.get("default").is_some()) {
            continue;
        }
        let what = match field {
            Some(_) => "becomes required".into(),
            None => format!("now requires {}", name.show()),
        };
        changes.push(Change {
            schema: field.copied().unwrap_or(new),
            new: name.into(),
            help: "keep it optional, or give it a `default`",
            ..Change::of("required", new, old, what)
        });
    }
}

fn compare_other_keys<'a>(new: Node<'a>, old: Node<'a>, changes: &mut Vec<Change<'a>>) {
    let change = |what| Change::of("additionalProperties", new, old, what);
    match (other_values(new), other_values(old)) {
        (Some(after), Some(before)) if after.is_map() && before.is_map() => {
            compare(after, before, changes);
        }
        (Some(after), Some(_)) if after.is_map() => changes.push(change("now limits its values")),
        (None, Some(_)) if !is_true(new, PRESERVE) => {
            changes.push(change("no longer takes keys of any name"));
        }
        _ => {}
    }
}
