//! References: maps that name an object in the cluster by `name`, or anything else by `external`.

use crate::apiserver::Cluster;
use crate::finding::{Finding, Place, Rule, Severity};
use crate::schema::{Constraints, KindSchema, Schema};
use crate::text::code;
use crate::tree::Node;

/// A reference by `name`, and the kind of object that it must find.
#[derive(Debug)]
pub struct NamedReference<'a> {
    pub name: Node<'a>,
    /// It comes from prose, so it may be no kind at all.
    pub kind: String,
}

/// Each reference by `name` in a decoded object whose target kind is known.
pub fn references<'a>(
    object: Node<'a>,
    kind: &KindSchema,
    cluster: Cluster,
) -> Vec<NamedReference<'a>> {
    let (mut found, mut pending) = (Vec::new(), vec![(object, &*kind.root)]);
    while let Some((node, schema)) = pending.pop() {
        if schema.facts().reference.is_none() {
            pending
                .extend(node.children().filter_map(|child| Some((child, &**schema.child(child)?))));
        } else if let Some(name) = node.get("name").filter(|name| !name.is_opaque())
            && let Some(kind) = target(node, schema, kind, cluster)
        {
            found.push(NamedReference { name, kind });
        }
    }
    found.sort_by_key(|reference| reference.name.span());
    found
}

/// The kind that a reference points at: by its own `kind`, a pack, or the CRD's text.
pub(super) fn target(
    reference: Node,
    schema: &Schema,
    kind: &KindSchema,
    cluster: Cluster,
) -> Option<String> {
    let written = reference.get("kind").filter(|kind| !kind.is_opaque()).and_then(Node::as_str);
    written
        .filter(|kind| !kind.is_empty() && kind.len() <= 63)
        .or_else(|| cluster.packs.rules_for(kind).reference_target(reference))
        .or_else(|| schema.facts().reference.as_ref()?.target.as_deref())
        .map(String::from)
}

/// `external` is set beside `other`, which belongs to the way by name.
pub(super) fn conflict(
    reference: Node,
    external: Node,
    other: Node,
    target: Option<String>,
) -> Finding {
    let (inside, key) = (format!("{} in the cluster", with_article(target)), code(other.key()));
    let message = format!("{} sets both {key} and `external`", reference.name());
    let (label, help) = match other.key() {
        "name" => {
            (inside.clone(), format!("keep `name` for {inside}, or `external` for one outside it"))
        }
        _ => (
            "goes only with `name`".into(),
            format!("remove {key}, or use `name` in place of `external` for {inside}"),
        ),
    };
    Finding::error(Rule::RefConflict, reference, message)
        .related(Place::key(other), label)
        .related(Place::key(external), "one outside the cluster")
        .help(help)
}

pub(super) fn incomplete(reference: Node, target: Option<String>) -> Finding {
    let message = format!("{} sets neither `name` nor `external`", reference.name());
    let target = with_article(target);
    Finding::error(Rule::RefIncomplete, reference, message)
        .help(format!("set `name` for {target} in the cluster, or `external` for one outside it"))
}

/// Both ways are set where the schema does not forbid it. One of them is then ignored.
pub(super) fn unguarded_conflict(
    map: Node,
    schema: &Schema,
    target: impl FnOnce() -> Option<String>,
) -> Option<Finding> {
    let has_combinator = |limits: &Constraints| {
        limits.not.is_some()
            || [&limits.one_of, &limits.any_of, &limits.all_of].iter().any(|own| !own.is_empty())
    };
    let is_guard = |rule: &str| rule.contains("external") || rule.contains("valueFrom");
    if schema.constraints.as_deref().is_some_and(has_combinator)
        || schema.rules.iter().any(|validation| is_guard(&validation.rule))
    {
        return None;
    }
    let set = |key| map.get(key).filter(|node| !node.is_opaque() && node.as_str() != Some(""));
    let mut finding = if schema.facts().reference.is_some() {
        conflict(map, set("external")?, set("name")?, target())
    } else {
        let (source, _) = (set("valueFrom")?, set("value")?);
        let message = format!("{} sets both `value` and `valueFrom`", map.name());
        Finding::error(Rule::ConflictingFields, Place::key(source), message)
            .help("keep one of the two")
    };
    finding.severity = Severity::Warning;
    Some(finding.note("the schema allows this, but the operator ignores one or refuses both"))
}

fn with_article(kind: Option<String>) -> String {
    let Some(kind) = kind else { return "an object".into() };
    // An initialism is read letter by letter: an SQLInstance, a KMSKey.
    let is_initialism = kind.chars().take(2).all(char::is_uppercase);
    let vowel_sounds = if is_initialism { "AEFHILMNORSX" } else { "AEIO" };
    format!("{} {kind}", if kind.starts_with(|c| vowel_sounds.contains(c)) { "an" } else { "a" })
}
