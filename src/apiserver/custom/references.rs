//! References: maps that name an object in the cluster by `name`, or anything else by `external`.

use crate::apiserver::Cluster;
use crate::finding::{Finding, Place, Rule};
use crate::schema::{KindSchema, Schema};
use crate::text::code;
use crate::tree::Node;

/// The kind that a reference points at: by its own `kind`, a pack, or the CRD's text.
pub fn target(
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
pub fn conflict(reference: Node, external: Node, other: Node, target: Option<String>) -> Finding {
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

fn with_article(kind: Option<String>) -> String {
    let Some(kind) = kind else { return "an object".into() };
    // An initialism is read letter by letter: an SQLInstance, a KMSKey.
    let is_initialism = kind.chars().take(2).all(char::is_uppercase);
    let vowel_sounds = if is_initialism { "AEFHILMNORSX" } else { "AEIO" };
    format!("{} {kind}", if kind.starts_with(|c| vowel_sounds.contains(c)) { "an" } else { "a" })
}
