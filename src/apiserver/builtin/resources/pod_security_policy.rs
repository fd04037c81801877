//! PodSecurityPolicy, which was served until 1.24.
//!
//! Upstream: pkg/apis/policy/validation/validation.go, as of 1.24.

use crate::apiserver::builtin::workloads;
use crate::apiserver::rules::Rules;
use crate::finding::{Finding, Rule};
use crate::object::{Field, Grammar};

const VOLUME_TYPES: [&str; 31] = [
    "configMap",
    "secret",
    "emptyDir",
    "projected",
    "downwardAPI",
    "persistentVolumeClaim",
    "hostPath",
    "csi",
    "ephemeral",
    "nfs",
    "iscsi",
    "fc",
    "awsElasticBlockStore",
    "azureDisk",
    "azureFile",
    "cephFS",
    "cinder",
    "flexVolume",
    "flocker",
    "gcePersistentDisk",
    "gitRepo",
    "glusterfs",
    "photonPersistentDisk",
    "portworxVolume",
    "quobyte",
    "rbd",
    "scaleIO",
    "storageos",
    "vsphereVolume",
    "none",
    "*",
];

pub fn check(policy: Field, rules: &mut Rules) {
    let spec = policy.get("spec");
    let [user, group, fs_group, supplemental] =
        spec.fields(["runAsUser", "runAsGroup", "fsGroup", "supplementalGroups"]);
    rules.required_one_of(spec.at(&["seLinux", "rule"]), &["MustRunAs", "RunAsAny"]);
    rules.required_one_of(user.get("rule"), &["MustRunAs", "MustRunAsNonRoot", "RunAsAny"]);
    for groups in [fs_group, supplemental].into_iter().chain(group.present()) {
        rules.required_one_of(groups.get("rule"), &["MustRunAs", "MayRunAs", "RunAsAny"]);
    }
    match group.get("rule").str() {
        "RunAsAny" => rules.forbidden_by(group.get("ranges"), group.get("rule")),
        "MustRunAs" | "MayRunAs" => rules.required_by(group.get("ranges"), group.get("rule")),
        _ => {}
    }
    for range in [user, group, fs_group, supplemental]
        .into_iter()
        .flat_map(|strategy| strategy.get("ranges").items())
    {
        let [min, max] = range.fields(["min", "max"]);
        rules.non_negative(min);
        rules.non_negative(max);
        rules.not_below(max, min);
    }
    rules.each_one_of(spec.get("volumes"), &VOLUME_TYPES);
    rules.each_one_of(spec.get("allowedProcMountTypes"), &["Default", "Unmasked"]);
    for path in spec.get("allowedHostPaths").items() {
        rules.required(path.get("pathPrefix"));
        workloads::check_no_backsteps(path.get("pathPrefix"), rules);
    }
    for volume in spec.get("allowedFlexVolumes").items() {
        rules.required(volume.get("driver"));
    }
    let [allowed, by_default] =
        spec.fields(["allowPrivilegeEscalation", "defaultAllowPrivilegeEscalation"]);
    if allowed.bool() == Some(false) && by_default.is_true() {
        rules.forbidden_by(by_default, allowed);
    }
    for driver in spec.get("allowedCSIDrivers").items() {
        rules.required_name(driver.get("name"), Grammar::DriverName);
    }
    let classes = spec.at(&["runtimeClass", "allowedRuntimeClassNames"]);
    classes
        .items()
        .filter(|class| class.str() != "*")
        .for_each(|class| rules.name_if_set(class, Grammar::Subdomain));
    rules.unique(classes.items());
    check_capabilities(spec, rules);
}

fn check_capabilities(spec: Field, rules: &mut Rules) {
    let [dropped, allowed, added] =
        spec.fields(["requiredDropCapabilities", "allowedCapabilities", "defaultAddCapabilities"]);
    if allowed.items().any(|capability| capability.str() == "*") {
        rules.forbidden(dropped, "when every capability is allowed");
    }
    let dropped: foldhash::HashMap<_, _> =
        dropped.items().map(|capability| (capability.str(), capability)).collect();
    for capability in allowed.items().chain(added.items()) {
        if let Some(&other) = dropped.get(capability.str()) {
            let message = format!("{} is both granted and dropped", capability.show());
            rules.push(
                Finding::error(Rule::ConflictingFields, capability, message)
                    .related(other, "dropped here"),
            );
        }
    }
}
