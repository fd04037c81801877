//! Two units that apply one object, so that each undoes the other and either may prune it.

use foldhash::HashMap;

use super::members::Member;
use crate::apply::is_never_updated;
use crate::deploy::{Tool, Unit};
use crate::finding::{Finding, Location, Resource, Rule};
use crate::object::Identity;
use crate::text::code;
use crate::tree::Node;

pub fn shared_objects<'a>(members: &[Member<'a>], units: &[Unit]) -> Vec<(Member<'a>, Finding)> {
    let (mut findings, mut first_of) = (Vec::new(), HashMap::default());
    for member in members.iter().filter(|member| may_conflict(member)) {
        let Some(identity) = Identity::of(member.object) else { continue };
        let first = *first_of.entry(identity).or_insert(member);
        if first.unit == member.unit || !are_rivals(first, member, units) {
            continue;
        }
        let (one, other) = (&units[first.unit], &units[member.unit]);
        let name = |object: Node<'_>| {
            Location::of_value(object.at(&["metadata", "name"]).unwrap_or(object))
        };
        let message = format!(
            "{} and {} both apply {}",
            code(&one.name),
            code(&other.name),
            Resource::of(member.object)
        );
        let mut finding = Finding::warning(Rule::DuplicateObject, name(member.written), message)
            .help("leave it to one of them; each takes it over from the other, and either may prune it");
        if name(first.written) != finding.location {
            finding = finding.related(name(first.written), "it is written here too");
        }
        finding.path = Some("metadata.name".into());
        findings.push((*member, finding));
    }
    findings
}

fn may_conflict(member: &Member) -> bool {
    let Some(metadata) = member.object.get("metadata") else { return false };
    let is_known = |key| {
        metadata
            .get(key)
            .is_none_or(|it| !it.is_opaque() && !it.as_str().is_some_and(|it| it.contains("${")))
    };
    let is_hook = metadata.at(&["annotations", "argocd.argoproj.io/hook"]).is_some();
    !member.is_entry_point
        && !member.is_uncertain
        && is_known("name")
        && is_known("namespace")
        && !is_hook
        && !is_never_updated(member.object)
}

fn are_rivals(one: &Member, other: &Member, units: &[Unit]) -> bool {
    // Units that need a namespace often each bring it along.
    if one.object.str_at(&["kind"]) == Some("Namespace") && one.object == other.object {
        return false;
    }
    let (first, second) = (&units[one.unit], &units[other.unit]);
    if first.tool == Tool::Flux && second.tool == Tool::Flux {
        return (&first.name, first.namespace()) != (&second.name, second.namespace());
    }
    // Two Argo CDs may call different clusters by one name, and two overlays may be alternatives.
    let entry_folder = |unit: &'_ Unit| {
        let top = std::iter::successors(Some(unit), |unit| Some(&units[unit.parent?])).last()?;
        Some(top.written.source.path.parent()?.to_owned())
    };
    first.name != second.name
        && first.home == second.home
        && entry_folder(first) == entry_folder(second)
}
