//! Findings about an `apiVersion` and `kind` that no release has served.

use super::api::{self, Api, Stage};
use super::{Written, history};
use crate::finding::{Finding, Rule, Severity, replace_value};
use crate::object::Release;
use crate::object::TargetRelease;
use crate::text::{Suggestion, code, nearest};

/// Files of tools, and messages of the server, that borrow a built-in group.
const NOT_OBJECTS: [(&str, &str); 9] = [
    ("", "APIGroup"),
    ("", "APIVersions"),
    ("", "Config"),
    ("", "DeleteOptions"),
    ("", "EncryptionConfig"),
    ("", "Policy"),
    ("", "Status"),
    ("", "WatchEvent"),
    ("apiextensions.k8s.io", "ConversionReview"),
];

/// What kubectl takes on its command line, and a manifest does not.
const SHORT_NAMES: [(&str, &str); 14] = [
    ("cm", "ConfigMap"),
    ("crd", "CustomResourceDefinition"),
    ("deploy", "Deployment"),
    ("ds", "DaemonSet"),
    ("hpa", "HorizontalPodAutoscaler"),
    ("ing", "Ingress"),
    ("netpol", "NetworkPolicy"),
    ("ns", "Namespace"),
    ("pdb", "PodDisruptionBudget"),
    ("pv", "PersistentVolume"),
    ("pvc", "PersistentVolumeClaim"),
    ("sa", "ServiceAccount"),
    ("sts", "StatefulSet"),
    ("svc", "Service"),
];

/// There is no finding where the object may well be a custom resource.
pub fn judge(written: Written, target: TargetRelease) -> Option<Finding> {
    let versions = api::named(written.kind);
    if !api::is_builtin_group(written.group) {
        // `app/v1` with `Deploymnet`: no CRD can have such a group, but the files of tools do.
        if versions.is_empty() && !written.group.contains('.') {
            let groups = api::all().iter().map(|api| api.group);
            return nearest(written.group, groups).map(|_| wrong_kind(written, target));
        }
        let meant = versions.iter().filter(|api| is_slip_for(written.group, api.group));
        return Some(wrong_version(
            written,
            target.release,
            best(meant, written, target.release)?,
            Severity::Error,
        ));
    }
    if written.kind.ends_with("List") || NOT_OBJECTS.contains(&(written.group, written.kind)) {
        return None;
    }
    let in_group = versions.iter().filter(|api| api.group == written.group);
    if let Some(meant) = best(in_group, written, target.release) {
        // A kind that is not stable yet will have further versions, which a newer cluster serves.
        let may_be_newer = meant.stage != Stage::Stable
            && meant.is_in(Release::NEWEST)
            && is_version(written.version);
        return Some(wrong_version(written, target.release, meant, severity(may_be_newer, target)));
    }
    match best(versions, written, target.release) {
        Some(meant) => Some(wrong_version(written, target.release, meant, Severity::Error)),
        // `apiVersion: builtin` and the like are not meant for a server.
        None if written.group.is_empty() && !written.version.eq_ignore_ascii_case("v1") => None,
        None => Some(wrong_kind(written, target)),
    }
}

/// `app`, `rbac` or `networking.k8.io`, but not a group that a CRD could plausibly have.
fn is_slip_for(written: &str, group: &str) -> bool {
    let first_label =
        |group: &str| group.split('.').next().unwrap_or_default().to_ascii_lowercase();
    let is_same_family = first_label(written) == first_label(group);
    // The server takes no CRD whose group lacks a dot.
    !written.contains('.')
        || is_same_family && written.ends_with(".k8s.io")
        || group.strip_prefix(written).is_some_and(|rest| rest.starts_with('.'))
        || written.len().abs_diff(group.len()) <= 1
            && strsim::osa_distance(&written.to_ascii_lowercase(), group) <= 1
}

/// `v2`, `v1beta3`.
fn is_version(text: &str) -> bool {
    let is_number = |text: &str| !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit());
    text.strip_prefix('v').is_some_and(|rest| {
        match rest.split_once("alpha").or(rest.split_once("beta")) {
            Some((major, minor)) => is_number(major) && is_number(minor),
            None => is_number(rest),
        }
    })
}

/// The API that was most likely meant: one that is served, and of the written version if possible.
fn best(
    apis: impl IntoIterator<Item = &'static Api, IntoIter: Clone>,
    written: Written,
    release: Release,
) -> Option<&'static Api> {
    let apis = apis.into_iter();
    let same_version = apis.clone().filter(|api| api.version.eq_ignore_ascii_case(written.version));
    api::preferred(same_version, release)
        .or_else(|| api::preferred(apis.clone(), release))
        .or_else(|| apis.max_by_key(|api| (*api.releases.end(), api.stage)))
}

fn severity(may_be_newer: bool, target: TargetRelease) -> Severity {
    if may_be_newer && !target.is_explicit { Severity::Warning } else { Severity::Error }
}

fn wrong_version(written: Written, release: Release, meant: &Api, severity: Severity) -> Finding {
    let finding =
        Finding::new(severity, Rule::UnknownApi, written.version_node, no_such_kind(written))
            .rests_on(written.kind_node);
    if let Some(removal) = history::removal(meant).filter(|removal| *removal <= release) {
        let instead =
            history::successor(meant.kind).map(|advice| format!("; {advice}")).unwrap_or_default();
        return finding.help(format!(
            "it was in {}, which {removal} removed{instead}",
            code(meant.api_version)
        ));
    }
    let is_safe = written.api_version.eq_ignore_ascii_case(meant.api_version);
    finding.help(format!("did you mean {}?", code(meant.api_version))).fix(replace_value(
        written.version_node,
        meant.api_version.into(),
        is_safe,
    ))
}

fn no_such_kind(written: Written) -> String {
    format!("{} has no kind {}", code(written.api_version), code(written.kind))
}

fn closest_kind(written: Written) -> Option<Suggestion<'static>> {
    let in_group = api::all().iter().filter(|api| api.group == written.group);
    let short = SHORT_NAMES.iter().find(|(short, _)| short.eq_ignore_ascii_case(written.kind));
    short
        .map(|(_, word)| Suggestion { word, is_only: true })
        .or_else(|| nearest(written.kind, in_group.map(|api| api.kind)))
        .or_else(|| nearest(written.kind, api::all().iter().map(|api| api.kind)))
}

fn wrong_kind(written: Written, target: TargetRelease) -> Finding {
    let close = closest_kind(written);
    // No release has added a kind to these since 1.19, and no tool borrows them for its files.
    let is_settled =
        matches!(written.group, "apps" | "autoscaling" | "batch" | "extensions" | "policy");
    let severity = severity(close.is_none() && !is_settled, target);
    let finding =
        Finding::new(severity, Rule::UnknownApi, written.kind_node, no_such_kind(written))
            .rests_on(written.version_node);
    let Some(close) = close else {
        return finding.help(format!(
            "check `apiVersion`; for a kind that Kubernetes {} lacks, pass the cluster's OpenAPI with --schemas",
            target.release
        ));
    };
    let versions = api::named(close.word);
    let has_it = versions.iter().any(|api| api.api_version == written.api_version);
    let elsewhere = best(versions, written, target.release).filter(|_| !has_it);
    let place = elsewhere.map(|api| format!(", in {}", code(api.api_version))).unwrap_or_default();
    finding.help(format!("did you mean {}{place}?", code(close.word))).fix(replace_value(
        written.kind_node,
        close.word.into(),
        close.is_only && has_it,
    ))
}
