//! Findings about an API that exists, but is removed, deprecated, newer than the target or off.

use super::Written;
use super::api::{self, Api, Stage};
use super::history::{self, Move};
use crate::finding::{Finding, Rule, replace_value};
use crate::object::Release;
use crate::object::TargetRelease;
use crate::text::code;

/// What there is to say about an API of the table.
pub fn judge(api: &'static Api, written: Written, target: TargetRelease) -> Option<Finding> {
    let release = target.release;
    if release < *api.releases.start() {
        Some(too_new(api, written, release))
    } else if release > *api.releases.end() {
        Some(removed(written, history::removal(api)?, target))
    } else if let Some(since) = api.deprecation.filter(|since| release >= *since) {
        Some(deprecated(api, written, since, release))
    } else {
        (!api.is_on_by_default()).then(|| off_by_default(api, written, release))
    }
}

pub fn removed(written: Written, since: Release, target: TargetRelease) -> Finding {
    let message = format!("{written} was removed in Kubernetes {since}");
    let finding = with_way_out(
        Finding::error(Rule::RemovedApi, written.version_node, message),
        written,
        target.release,
    );
    let last = Release(since.0 - 1);
    if written.kind == "CustomResourceDefinition" {
        finding.help(format!(
            "move it to `apiextensions.k8s.io/v1`; if it is here only as a schema, pass it with --crds, \
             or pass --kubernetes-version {last} for an older cluster"
        ))
    } else if !target.is_explicit && last >= Release::OLDEST {
        finding.note(format!(
            "checked against {}; pass --kubernetes-version for an older cluster",
            target.release
        ))
    } else {
        finding
    }
}

fn deprecated(api: &Api, written: Written, since: Release, release: Release) -> Finding {
    let fate = match history::removal(api) {
        Some(removal) if removal <= Release::NEWEST => format!(", and removed in {removal}"),
        Some(removal) => format!(", and due to be removed in {removal}"),
        None => String::new(),
    };
    let message = format!("{written} is deprecated since Kubernetes {since}{fate}");
    let finding = with_way_out(
        Finding::warning(Rule::DeprecatedApi, written.version_node, message),
        written,
        release,
    );
    if api.is_on_by_default() {
        finding
    } else {
        finding.note("a cluster serves it only where it is turned on")
    }
}

fn too_new(api: &Api, written: Written, release: Release) -> Finding {
    let first = api.releases.start();
    let message = format!("Kubernetes {release} has no {written}: it exists from {first}");
    let newer = format!("pass --kubernetes-version {first} if the cluster has that release");
    let help = match replacement(written, release) {
        Some(older) => format!("use {}, or {newer}", code(older.api_version)),
        None => newer,
    };
    Finding::error(Rule::UnknownApi, written.version_node, message).help(help)
}

/// The cluster's flags decide, so this is no error even where the release is known.
fn off_by_default(api: &Api, written: Written, release: Release) -> Finding {
    let message = format!("{written} is off by default in Kubernetes {release}");
    let enable = format!(
        "make sure that the API server runs with --runtime-config={}=true and the feature's gate",
        api.api_version
    );
    let help = match replacement(written, release).filter(|other| other.is_on_by_default()) {
        Some(other) => format!("use {}, or {enable}", code(other.api_version)),
        None => enable,
    };
    Finding::warning(Rule::UnknownApi, written.version_node, message).help(help)
}

/// The version of the same kind that the release prefers, unless that is the one written.
fn replacement(written: Written, release: Release) -> Option<&'static Api> {
    let is_same_kind = |api: &&Api| api.group == written.group || written.group == "extensions";
    // autoscaling/v1 is stable, but holds far less than the betas of v2.
    let is_step_back = |api: &Api| api.api_version == "autoscaling/v1";
    let versions =
        api::named(written.kind).iter().filter(is_same_kind).filter(|api| !is_step_back(api));
    api::preferred(versions, release).filter(|api| api.api_version != written.api_version)
}

fn with_way_out(finding: Finding, written: Written, release: Release) -> Finding {
    let Some(to) = replacement(written, release) else {
        let help =
            history::successor(written.kind).unwrap_or("no other version of this kind is served");
        return finding.help(help);
    };
    let change = history::move_of(written.api_version, written.kind, to);
    let is_safe = match change {
        Move::Differs(_) if written.kind == "PodDisruptionBudget" => selects_by_label(written),
        Move::SameMeaning => to.stage != Stage::Alpha && to.is_on_by_default(),
        Move::Differs(_) | Move::Unknown => false,
    };
    let finding = finding.help(format!("use {}", code(to.api_version))).fix(replace_value(
        written.version_node,
        to.api_version.into(),
        is_safe,
    ));
    match change {
        Move::Differs(difference) if !is_safe => finding.note(difference),
        _ => finding,
    }
}

fn selects_by_label(written: Written) -> bool {
    let selector = written.object.at(&["spec", "selector"]);
    selector.is_some_and(|selector| selector.fields().any(|terms| terms.children().len() > 0))
}
