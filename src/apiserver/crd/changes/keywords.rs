//! How the limits on one value have changed.

use foldhash::HashSet;

use super::diff::Change;
use crate::apiserver::crd::schema::keywords::{
    EMBEDDED, INT_OR_STRING, LIST_KEYS, LIST_TYPE, MAP_TYPE, PRESERVE, VALIDATIONS, get, is_true,
    type_of,
};
use crate::text::listed;
use crate::tree::Node;

/// Each bound, and the keyword that makes it exclusive.
const BOUNDS: [(&str, Option<&str>); 8] = [
    ("maximum", Some("exclusiveMaximum")),
    ("minimum", Some("exclusiveMinimum")),
    ("maxLength", None),
    ("minLength", None),
    ("maxItems", None),
    ("minItems", None),
    ("maxProperties", None),
    ("minProperties", None),
];
/// Of two different values of these, we cannot say which allows more.
const UNORDERED: [&str; 7] = ["pattern", "format", "multipleOf", "allOf", "anyOf", "oneOf", "not"];

pub fn compare<'a>(new: Node<'a>, old: Node<'a>, changes: &mut Vec<Change<'a>>) {
    changes
        .extend(BOUNDS.into_iter().filter_map(|(key, exclusive)| bound(key, exclusive, new, old)));
    changes.extend(UNORDERED.into_iter().filter_map(|key| unordered(key, new, old)));
    let checks = [choices, default, nullable, pruning, embedding, list_type, map_type];
    changes.extend(checks.into_iter().filter_map(|check| check(new, old)));
    rules(new, old, changes);
}

fn bound<'a>(
    key: &'static str,
    exclusive: Option<&'static str>,
    new: Node<'a>,
    old: Node<'a>,
) -> Option<Change<'a>> {
    let is_upper = key.starts_with("max");
    let written = new.get(key)?;
    let after = written.as_number()?;
    let unset = if is_upper { f64::INFINITY } else { exclusive.map_or(0.0, |_| f64::NEG_INFINITY) };
    let before = old.get(key).and_then(Node::as_number).unwrap_or(unset);
    if after == before {
        let exclusive = exclusive.filter(|flag| is_true(new, flag) && !is_true(old, flag))?;
        return Some(Change::of(exclusive, new, old, format!("can no longer equal its `{key}`")));
    }
    let what = match old.get(key) {
        _ if (after > before) == is_upper => return None,
        Some(earlier) => {
            let verb = if is_upper { "lowers" } else { "raises" };
            format!("{verb} its `{key}` from {} to {}", earlier.show(), written.show())
        }
        None => format!("gains a `{key}` of {}", written.show()),
    };
    Some(Change::of(key, new, old, what))
}

fn unordered<'a>(key: &'static str, new: Node<'a>, old: Node<'a>) -> Option<Change<'a>> {
    let (after, before) = (get(new, key), get(old, key));
    let change = |verb| Change::of(key, new, old, format!("{verb} `{key}`"));
    let is_wider = match (key, after, before) {
        _ if after == before => return None,
        // Generators spell out what the flag says already.
        ("anyOf", ..) if is_true(new, INT_OR_STRING) && after.and(before).is_none() => return None,
        ("format", Some(after), _) => {
            matches!(after.as_str(), Some("int64" | "double" | "password"))
        }
        ("multipleOf", Some(after), Some(before)) => {
            before.as_number()? % after.as_number()? == 0.0
        }
        ("anyOf", Some(after), Some(before)) => lacking(after, before).is_empty(),
        ("oneOf", Some(after), Some(before)) if is_reordered(after, before) => return None,
        ("allOf", Some(after), Some(before)) => lacking(before, after).is_empty(),
        _ => after.is_none(),
    };
    let change = change(match (after, before) {
        (None, _) => "loses its",
        (_, None) => "is now limited by",
        _ => "changes its",
    });
    Some(if is_wider { change.harmless() } else { change })
}

fn is_reordered(list: Node, other: Node) -> bool {
    list.items().len() == other.items().len()
        && lacking(list, other).is_empty()
        && lacking(other, list).is_empty()
}

/// A rule without its spacing, though with that inside its strings.
fn without_layout(rule: &str) -> String {
    let (mut quote, mut is_escaped) = (None, false);
    let matters = |c: &char| {
        match quote {
            None => quote = Some(*c).filter(|c| matches!(c, '"' | '\'')),
            Some(open) if *c == open && !is_escaped => quote = None,
            Some(_) => is_escaped = *c == '\\' && !is_escaped,
        }
        quote.is_some() || !c.is_whitespace()
    };
    rule.chars().filter(matters).collect()
}

/// The items of `wanted` that `list` lacks.
fn lacking<'a>(list: Node<'a>, wanted: Node<'a>) -> Vec<Node<'a>> {
    let present: HashSet<_> = list.items().collect();
    wanted.items().filter(|item| !present.contains(item)).collect()
}

fn choices<'a>(new: Node<'a>, old: Node<'a>) -> Option<Change<'a>> {
    let change = |what: &str, values: Vec<Node>, conjunction| {
        let values = listed(values.into_iter().map(Node::show), conjunction);
        Change::of("enum", new, old, format!("{what} {values}"))
    };
    let (after, before) = match (get(new, "enum"), get(old, "enum")) {
        (None, None) => return None,
        (None, _) => return Some(Change::of("enum", new, old, "loses its `enum`").harmless()),
        (Some(after), None) => {
            return Some(change("now takes only", after.items().collect(), "or"));
        }
        (Some(after), Some(before)) => (after, before),
    };
    let (removed, added) = (lacking(after, before), lacking(before, after));
    match removed.first() {
        Some(first) => {
            Some(Change { old: Some((*first).into()), ..change("no longer takes", removed, "or") })
        }
        None => (!added.is_empty()).then(|| change("now also takes", added, "and").harmless()),
    }
}

fn default<'a>(new: Node<'a>, old: Node<'a>) -> Option<Change<'a>> {
    let what = match (new.get("default"), old.get("default")) {
        (after, before) if after == before => return None,
        (Some(after), None) => format!("gains a default, {}", after.show()),
        (Some(after), Some(_)) if after.is_map() || after.is_list() => "changes its default".into(),
        (Some(after), Some(before)) => {
            format!("changes its default from {} to {}", before.show(), after.show())
        }
        (None, _) => "loses its default".into(),
    };
    let help = "a manifest that leaves the field out will now mean something else; check them all";
    Some(Change { help, ..Change::of("default", new, old, what) })
}

fn nullable<'a>(new: Node<'a>, old: Node<'a>) -> Option<Change<'a>> {
    match (is_true(new, "nullable"), is_true(old, "nullable")) {
        (false, true) => Some(Change::of("nullable", new, old, "can no longer be null")),
        (true, false) => Some(Change::of("nullable", new, old, "can now be null").harmless()),
        _ => None,
    }
}

fn pruning<'a>(new: Node<'a>, old: Node<'a>) -> Option<Change<'a>> {
    let is_lost = is_true(old, PRESERVE) && !is_true(new, PRESERVE);
    (is_lost && matches!(type_of(new), "object" | "array")).then(|| Change {
        help: "declare every field that stored objects use: the others are dropped when they are read",
        ..Change::of(PRESERVE, new, old, "no longer keeps unknown fields")
    })
}

fn embedding<'a>(new: Node<'a>, old: Node<'a>) -> Option<Change<'a>> {
    let change = |what| Change::of(EMBEDDED, new, old, what);
    match (is_true(new, EMBEDDED), is_true(old, EMBEDDED)) {
        (true, false) => Some(change("must now be a resource, with `apiVersion` and `kind`")),
        (false, true) if is_true(new, PRESERVE) => {
            Some(change("is no longer a resource").harmless())
        }
        (false, true) => Some(change("no longer keeps `apiVersion`, `kind` and `metadata`")),
        _ => None,
    }
}

fn merging<'a>(key: &'static str, unset: &str, new: Node<'a>, old: Node<'a>) -> Option<Change<'a>> {
    let [after, before] = [new, old].map(|schema| schema.str_at(&[key]).unwrap_or(unset));
    (after != before).then(|| Change {
        help: "this changes how server-side apply merges it, and which items count as duplicates",
        ..Change::of(key, new, old, format!("changes its `{key}` from {before} to {after}"))
    })
}

fn list_type<'a>(new: Node<'a>, old: Node<'a>) -> Option<Change<'a>> {
    merging(LIST_TYPE, "atomic", new, old).or_else(|| {
        let (after, before) = new.get(LIST_KEYS).zip(old.get(LIST_KEYS))?;
        let differs = !lacking(after, before).is_empty() || !lacking(before, after).is_empty();
        differs
            .then(|| Change::of(LIST_KEYS, new, old, "changes the keys that tell its items apart"))
    })
}

fn map_type<'a>(new: Node<'a>, old: Node<'a>) -> Option<Change<'a>> {
    merging(MAP_TYPE, "granular", new, old)
}

fn rules<'a>(new: Node<'a>, old: Node<'a>, changes: &mut Vec<Change<'a>>) {
    let entries = |schema: Node<'a>| schema.get(VALIDATIONS).into_iter().flat_map(Node::items);
    // A rule's layout and its messages decide no verdict.
    let meaning = |entry: Node| {
        (
            without_layout(entry.str_at(&["rule"]).unwrap_or_default()),
            is_true(entry, "optionalOldSelf"),
        )
    };
    let (after, before): (HashSet<_>, HashSet<_>) =
        (entries(new).map(meaning).collect(), entries(old).map(meaning).collect());
    let mut dropped = entries(old).filter(|entry| !after.contains(&meaning(*entry)));
    let text = |entry: Node<'a>| entry.get("rule").unwrap_or(entry).into();
    for entry in entries(new).filter(|entry| !before.contains(&meaning(*entry))) {
        let replaced = dropped.next();
        let what = if replaced.is_some() { "has a changed rule" } else { "has a new rule" };
        let change = Change::of(VALIDATIONS, new, old, what);
        changes.push(Change {
            new: text(entry),
            old: replaced.map(text).or(change.old),
            help: "check that existing objects and their manifests pass it",
            ..change
        });
    }
    for entry in dropped {
        let change = Change::of(VALIDATIONS, new, old, "loses a rule").harmless();
        changes.push(Change { old: Some(text(entry)), ..change });
    }
}
