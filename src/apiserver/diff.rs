//! How a change to an immutable field is found and told.
//!
//! Upstream: k8s.io/apimachinery/third_party/forked/golang/reflect/deep_equal.go.

use foldhash::HashMap;

use crate::finding::{Finding, Rule};
use crate::object::Field;
use crate::schema::Schema;
use crate::text::code;
use crate::tree::{Node, Value};

const LONGEST_PATH: usize = 60;

/// When two values that are written differently are the same. Quantities always compare by value.
#[derive(Clone, Copy)]
pub struct Equality<'s> {
    /// That of the whole object.
    pub schema: Option<&'s Schema>,
    pub stored_as: StoredAs,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum StoredAs {
    /// An empty field of a struct equals an absent one.
    GoTypes,
    /// An empty value, a null and an absent one all differ.
    Json,
}

impl<'s> Equality<'s> {
    pub fn schema_at(self, node: Node) -> Option<&'s Schema> {
        self.schema?.at(node)
    }

    /// Whether two scalars that are not equal as written are so as stored.
    fn are_equivalent(self, new: Field, old: Field, written: Node) -> bool {
        let holder = written.parent().and_then(|holder| self.schema_at(holder));
        let Some(holder) = holder else { return false };
        let Some(schema) = holder.child(written) else { return false };
        if schema.is_quantity {
            return new.quantity().is_some_and(|new| Some(new) == old.quantity());
        }
        self.stored_as == StoredAs::GoTypes
            && !holder.is_free_form_map()
            && new.is_zero()
            && old.is_zero()
    }
}

/// The error for a field that went from `old` to `new`. `reason` says what forbids that, as a
/// clause: "a Deployment's selector is fixed once it exists". Callers may set another `help`.
#[track_caller]
pub fn immutable(new: Field, old: Field, reason: &str) -> Finding {
    let is_shown = |field: Field| {
        field.node().is_some_and(|node| !node.is_map() && !node.is_list() && !node.is_secret())
    };
    let name = full_name(if new.is_set() { new } else { old });
    let (message, label) = match (old.is_set(), new.is_set()) {
        (false, _) if is_shown(new) => {
            (format!("{name} is immutable, but was added as {}", new.show()), "it was not set here")
        }
        (false, _) => (format!("{name} is immutable, but was added"), "it was not set here"),
        (_, false) if is_shown(old) => (
            format!("{name} is immutable, but was removed; it was {}", old.show()),
            "the old value",
        ),
        (_, false) => (format!("{name} is immutable, but was removed"), "the old value"),
        _ if is_shown(old) && is_shown(new) => (
            format!(
                "{name} is immutable, but changed from {} to {}",
                old.show_against(new),
                new.show_against(old)
            ),
            "the old value",
        ),
        _ if new.len() != old.len() && new.node().is_some_and(Node::is_list) => {
            let (before, after) = (crate::text::counted(old.len(), "item"), new.len());
            (format!("{name} is immutable, but changed from {before} to {after}"), "the old value")
        }
        _ => (format!("{name} is immutable, but changed"), "the old value"),
    };
    Finding::error(Rule::ImmutableField, new, message)
        .related(old, label)
        .note(reason)
        .help("undo the change, give the object a new name, or delete it before you apply this")
}

/// `roleRef.name` or `selector.matchLabels[app]`, where the last key alone would mislead.
fn full_name(field: Field) -> String {
    let path = field.node().map(Node::path).unwrap_or_default();
    let path = path.strip_prefix("spec.").unwrap_or(&path);
    if (1..=LONGEST_PATH).contains(&path.len()) { code(path) } else { field.name() }
}

/// The first and deepest place where two values differ, as `(new, old)`.
///
/// What cannot be judged is taken to be unchanged. `verdict` is asked about each pair of fields
/// first: it gives `Some(true)` for "the same", `Some(false)` for "different", and `None` to leave
/// it to `equality`.
pub fn difference<'a>(
    new: Field<'a>,
    old: Field<'a>,
    equality: Equality,
    verdict: &dyn Fn(Field<'a>, Field<'a>) -> Option<bool>,
) -> Option<(Field<'a>, Field<'a>)> {
    if [new, old].iter().any(|field| field.node().is_some_and(Node::is_opaque)) {
        return None;
    }
    if let Some(is_same) = verdict(new, old) {
        return (!is_same).then_some((new, old));
    }
    if equality.stored_as == StoredAs::Json && !have_same_form(new, old) {
        return Some((new, old));
    }
    let written = new.node().or(old.node())?;
    let is_same = match written.value() {
        Value::Map => {
            let inner = paired_entries(new, old)
                .find_map(|(new, old)| difference(new, old, equality, verdict))?;
            return Some(if new.is_set() && old.is_set() { inner } else { (new, old) });
        }
        Value::List if new.len() == old.len() => {
            return new
                .items()
                .zip(old.items())
                .find_map(|(new, old)| difference(new, old, equality, verdict));
        }
        Value::List => false,
        _ => new.node() == old.node() || equality.are_equivalent(new, old, written),
    };
    (!is_same).then_some((new, old))
}

/// A `verdict` for [`difference`] under which a field that is left out equals its default.
/// Each default is a key, at any depth, and its value as text.
pub fn with_defaults<'d>(
    defaults: &'d [(&str, &str)],
) -> impl Fn(Field, Field) -> Option<bool> + 'd {
    move |new, old| {
        let written = new.node().or(old.node())?;
        let (_, default) = defaults.iter().find(|(key, _)| *key == written.key())?;
        let text = |field: Field| match field.node().map(Node::value) {
            None | Some(Value::Str("")) => Some(default.to_string()),
            Some(Value::Str(text)) => Some(text.into()),
            Some(Value::Int(number)) => Some(number.to_string()),
            Some(Value::Bool(flag)) => Some(flag.to_string()),
            _ => None,
        };
        Some(text(new)? == text(old)?)
    }
}

/// The entries of two maps by key: those of the new one, then those that only the old one has.
fn paired_entries<'a>(
    new: Field<'a>,
    old: Field<'a>,
) -> impl Iterator<Item = (Field<'a>, Field<'a>)> {
    let mut unpaired: HashMap<_, _> = old.entries().collect();
    let kept: Vec<_> = new
        .entries()
        .map(|(key, entry)| (entry, unpaired.remove(key).unwrap_or(old.lacking(key))))
        .collect();
    let removed = old.entries().filter(move |(key, _)| unpaired.contains_key(key));
    kept.into_iter().chain(removed.map(move |(key, entry)| (new.lacking(key), entry)))
}

/// Whether both are absent, null, maps, lists or scalars.
fn have_same_form(new: Field, old: Field) -> bool {
    let form = |field: Field| {
        (field.is_written(), field.node().map(|node| (node.is_map(), node.is_list())))
    };
    form(new) == form(old)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::yaml::document;

    const SCHEMA: &str = "
properties:
  c: {properties: {d: {type: string}}}
  e: {type: boolean}
  labels: {additionalProperties: {type: string}}
  requests: {additionalProperties: {format: quantity}}
";

    fn message(old: &str, new: &str) -> Option<String> {
        message_if(StoredAs::GoTypes, old, new)
    }

    fn message_if(stored_as: StoredAs, old: &str, new: &str) -> Option<String> {
        let (old, new) = (document(old), document(new));
        let schema = Schema::read(document(SCHEMA).root());
        let equality = Equality { schema: Some(&schema), stored_as };
        let defaults = with_defaults(&[("protocol", "TCP")]);
        let (new, old) = difference(new.root().into(), old.root().into(), equality, &defaults)?;
        Some(immutable(new, old, "it is fixed").message)
    }

    #[test]
    fn other_spellings_are_no_change() {
        for (old, new) in [
            ("{a: 1, b: [], c: {d: ''}}", "{a: 1, e: false}"),
            ("requests: {storage: 1Gi}", "requests: {storage: 1024Mi}"),
            ("ports: [{port: 80}]", "ports: [{port: 80, protocol: TCP}]"),
        ] {
            assert_eq!(message(old, new), None, "{new}");
        }
    }

    #[test]
    fn json_tells_empty_from_absent_and_still_reads_quantities() {
        for new in ["{e: false}", "{e: null}", "{c: {}}", "{b: []}"] {
            assert!(message_if(StoredAs::Json, "{}", new).is_some(), "{new}");
        }
        assert_eq!(message_if(StoredAs::Json, "requests: {a: 1k}", "requests: {a: 1000}"), None);
    }

    #[test]
    fn tells_the_deepest_change_with_both_values() {
        for (old, new, told) in [
            ("a: {b: x}", "a: {b: z}", "`a.b` is immutable, but changed from \"x\" to \"z\""),
            ("a: {b: 1}", "a: {}", "`a.b` is immutable, but was removed; it was `1`"),
            ("labels: {}", "labels: {b: ''}", "`labels[b]` is immutable, but was added as \"\""),
            ("a: [1]", "a: [1, 2]", "`a` is immutable, but changed from 1 item to 2"),
            (
                "{kind: Secret, data: {a: b}}",
                "{kind: Secret, data: {a: c}}",
                "`data.a` is immutable, but changed",
            ),
        ] {
            assert_eq!(message(old, new).as_deref(), Some(told));
        }
    }
}
