//! Fields that a release knows, but drops unread while their feature gate is off.
//!
//! Upstream: pkg/api/pod/util.go (DropDisabledPodFields).

use crate::apiserver::rules::Rules;
use crate::finding::{Finding, Rule};
use crate::object::{Field, Release};
use crate::tree::Node;

/// For gates that are off in every release so far.
const NOT_YET: u8 = u8::MAX;

/// The first minor release whose default settings keep a field.
fn first_release(field: Field, release: Release) -> u8 {
    let holder = || field.parent().map(list_or_map_name).unwrap_or_default();
    match field.key() {
        "setHostnameAsFQDN" | "fsGroupChangePolicy" => 20,
        "ephemeral" | "ttlSecondsAfterFinished" => 21,
        "completionMode" | "namespaceSelector" => 22,
        "suspend" if !is_cron_job_spec(field) => 22,
        "maxSurge" if is_in_update_strategy(field) => 22,
        "ephemeralContainers" | "hostProcess" => 23,
        "grpc" | "os" => 24,
        "timeZone" => 25,
        "terminationGracePeriodSeconds" if holder().ends_with("Probe") => 25,
        "podFailurePolicy" | "nodeAffinityPolicy" | "nodeTaintsPolicy" => 26,
        "minDomains" | "schedulingGates" | "ordinals" | "persistentVolumeClaimRetentionPolicy" => {
            27
        }
        "matchLabelKeys" if holder() == "topologySpreadConstraints" => 27,
        // In 1.34 alone, what only the next release allows is dropped instead of refused.
        "restartPolicy" if release == Release(34) => match holder() {
            "containers" => 35,
            "initContainers" if field.str() != "Always" && !field.is_unknown() => 35,
            _ => 0,
        },
        "restartPolicy" if holder() == "initContainers" => 29,
        "backoffLimitPerIndex" | "maxFailedIndexes" | "podReplacementPolicy" => 29,
        "sleep" | "appArmorProfile" => 30,
        "matchLabelKeys" | "mismatchLabelKeys" | "recursiveReadOnly" | "successPolicy" => 31,
        "managedBy" => 32,
        "hostUsers" | "resizePolicy" => 33,
        "procMount" if field.str() != "Default" => 33,
        "supplementalGroupsPolicy" | "seLinuxChangePolicy" => 33,
        "resourceClaims" | "claims" => 34,
        "resources" if field.parent().is_some_and(|spec| spec.get("containers").is_some()) => 34,
        "image" if holder() == "volumes" => 35,
        "fileKeyRef" | "hostnameOverride" | "restartPolicyRules" => 35,
        "clusterTrustBundle" | "podCertificate" => 37,
        "maxUnavailable" if is_in_stateful_set(field) => 37,
        "stopSignal" | "workloadRef" | "schedulingGroup" | "evictionResponders" => NOT_YET,
        "bindMountOptions" | "defaultUser" => NOT_YET,
        "user" if matches!(holder(), "items" | "serviceAccountToken") => NOT_YET,
        "mode" if matches!(holder(), "emptyDir" | "grpc") => NOT_YET,
        "protocol" if holder() == "httpGet" => NOT_YET,
        _ => 0,
    }
}

/// The key of a map, or of the list that it is an item of.
pub fn list_or_map_name(node: Node<'_>) -> &str {
    node.parent().filter(|parent| parent.is_list()).unwrap_or(node).key()
}

fn is_cron_job_spec(field: Field) -> bool {
    field.parent().is_some_and(|spec| spec.get("jobTemplate").is_some())
}

fn is_in_update_strategy(field: Field) -> bool {
    field.parent().and_then(Node::parent).is_some_and(|strategy| strategy.key() == "updateStrategy")
}

fn is_in_stateful_set(field: Field) -> bool {
    let object = field.parent().and_then(|node| node.ancestors().nth(3));
    object.is_some_and(|object| object.str_at(&["kind"]) == Some("StatefulSet"))
}

pub fn is_dropped(field: Field, release: Release) -> bool {
    field.is_set() && !release.since(first_release(field, release))
}

/// A map's field as the server's rules see it.
pub fn kept<'a>(map: Field<'a>, key: &'a str, release: Release) -> Field<'a> {
    let field = map.get(key);
    if is_dropped(field, release) { map.lacking(key) } else { field }
}

/// The fields of a map that are set, and that the server's rules see.
pub fn kept_entries<'a>(
    map: Field<'a>,
    release: Release,
) -> impl Iterator<Item = (&'a str, Field<'a>)> {
    map.entries().filter(move |(_, field)| field.is_set() && !is_dropped(*field, release))
}

/// Warns of a dropped field that a pod is unlikely to work without.
pub fn warn_if_dropped(field: Field, rules: &mut Rules) -> bool {
    let is_dropped = is_dropped(field, rules.release);
    if is_dropped {
        let (message, help) = drop_wording(field, rules.release);
        rules.push(Finding::warning(Rule::SuspiciousValue, field, message).help(help));
    }
    is_dropped
}

fn drop_wording(field: Field, release: Release) -> (String, String) {
    (
        format!("Kubernetes {release} drops this {} unless its feature gate is on", field.name()),
        format!("the gate is on by default from {}", Release(first_release(field, release))),
    )
}

/// The one of `keys` that a map must set. A dropped one does not count.
pub fn only_choice<'a>(map: Field<'a>, keys: &[&str], rules: &mut Rules) -> Option<Field<'a>> {
    let release = rules.release;
    let dropped =
        map.entries().find(|(key, field)| is_dropped(*field, release) && keys.contains(key));
    let Some((dropped_key, dropped)) = dropped else { return rules.exactly_one(map, keys) };
    let others: Vec<_> = keys.iter().copied().filter(|key| *key != dropped_key).collect();
    let choice = rules.at_most_one(map, &others);
    if choice.is_none() {
        let (message, help) = drop_wording(dropped, release);
        rules.push(Finding::error(Rule::ForbiddenField, dropped, message).help(help));
    }
    choice
}
