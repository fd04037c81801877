//! Slips in the `apiVersion` or `kind` of a custom resource whose CRD is at hand.

use super::lock::Lock;
use super::{Crd, CrdSet, projects};
use crate::finding::{Finding, Rule, Severity, replace_value};
use crate::object::TypeMeta;
use crate::text::{code, nearest};
use crate::tree::Node;

/// Groups such as `eks.aws.example` and `ecs.aws.example` are both real.
const LONGEST_ACRONYM: usize = 4;
/// A later release may bring a kind that is further from a known one.
const MAX_TYPO_EDITS: usize = 2;

/// A kind that is nearly one of its group's. It is sure to be no kind of its own where only its case
/// differs, or where all of the group's kinds are known.
pub fn in_kind(object: Node, sets: &[&CrdSet], lock: &Lock) -> Option<Finding> {
    let (meta, written) = (TypeMeta::of(object), object.get("kind")?);
    let mut kinds: Vec<_> = projects::kinds_in(meta.group).collect();
    let knows_all = !kinds.is_empty() || lock.has_whole_group(meta.group);
    kinds.extend(lock.kinds_in(meta.group));
    if kinds.contains(&meta.kind) {
        return None;
    }
    kinds.extend(sets.iter().flat_map(|set| set.kinds_in(meta.group)));
    let meant = nearest(meta.kind, kinds).filter(|close| close.is_only)?.word;
    let is_same_word = meant.eq_ignore_ascii_case(meta.kind);
    let is_typo = knows_all && strsim::osa_distance(meant, meta.kind) <= MAX_TYPO_EDITS;
    Some(slip(meta, written, meant, is_same_word || is_typo, is_same_word))
}

/// An `apiVersion` that is nearly that of a CRD with this very kind.
pub fn in_api_version(object: Node, sets: &[&CrdSet]) -> Option<Finding> {
    let (meta, written) = (TypeMeta::of(object), object.get("apiVersion")?);
    sets.iter().flat_map(|set| set.named(meta.kind)).find_map(|crd| {
        if written.as_str() == Some(&crd.group) {
            let version = &crd.definition()?.versions.first()?.version;
            let mut finding = slip(meta, written, &format!("{}/{version}", crd.group), true, false);
            finding.message = "`apiVersion` names a group, but no version".into();
            return Some(finding);
        }
        // The server takes no CRD whose group lacks a dot or has a capital.
        let is_sure = !meta.group.contains('.') || meta.group.eq_ignore_ascii_case(&crd.group);
        (is_slip_for(meta.group, &crd.group) || is_other_service(meta, &crd.group))
            .then(|| slip(meta, written, &api_version(crd, meta), is_sure, false))
    })
}

/// Points an object in a built-in group that lacks its kind to the CRD which has it.
pub fn redirect(objection: &mut Finding, object: Node, sets: &[&CrdSet]) {
    let meta = TypeMeta::of(object);
    let crd = sets.iter().find_map(|set| set.named(meta.kind).min_by_key(|crd| &crd.group));
    let (Some(crd), Some(written)) = (crd, object.get("apiVersion")) else { return };
    let meant = api_version(crd, meta);
    objection.help = Some(format!("did you mean the `apiVersion` {}?", code(&meant)));
    objection.fix = replace_value(written, meant, false);
}

/// The written version if the CRD has it, or else the one that it stores.
fn api_version(crd: &Crd, meta: TypeMeta) -> String {
    let versions = crd.definition().map_or(&[][..], |definition| &definition.versions);
    let best = versions.iter().find(|known| known.version == meta.version).or(versions.first());
    format!("{}/{}", crd.group, best.map_or(meta.version, |known| &known.version))
}

fn is_slip_for(written: &str, group: &str) -> bool {
    let [written_first, first] = [written, group].map(|own| own.split('.').next().unwrap_or(own));
    let [written_domain, domain] = [written, group].map(|own| Some(own.rsplit_once('.')?.0));
    let is_cut_short = group.strip_prefix(written).is_some_and(|rest| rest.starts_with('.'));
    let is_mistyped = written.len().abs_diff(group.len()) <= 1
        && strsim::osa_distance(&written.to_ascii_lowercase(), group) <= 1
        && (written_first.eq_ignore_ascii_case(first) || first.len() > LONGEST_ACRONYM);
    (is_cut_short || is_mistyped || written_domain == domain) && !projects::knows_group(written)
}

/// A ComputeImage in `storage.example.com`, where the kind's name begins with its own service.
fn is_other_service(meta: TypeMeta, group: &str) -> bool {
    let (Some((service, domain)), Some((_, written))) =
        (group.split_once('.'), meta.group.split_once('.'))
    else {
        return false;
    };
    domain == written && meta.kind.to_ascii_lowercase().starts_with(service)
}

fn slip(meta: TypeMeta, written: Node, meant: &str, is_sure: bool, is_safe: bool) -> Finding {
    let (kind, group) = (code(meta.kind), code(meta.group));
    let (severity, message) = if is_sure {
        (Severity::Error, format!("{group} has no kind {kind}"))
    } else {
        (
            Severity::Warning,
            format!("no CRD for {kind} in {group}, so only its metadata is checked"),
        )
    };
    Finding::new(severity, Rule::UnknownApi, written, message)
        .help(format!("did you mean {}?", code(meant)))
        .fix(replace_value(written, meant.into(), is_safe))
}
