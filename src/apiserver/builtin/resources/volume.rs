//! PersistentVolume and VolumeAttachment.
//!
//! Upstream: pkg/apis/core/validation/validation.go (ValidatePersistentVolumeSpec) and
//! pkg/apis/storage/validation/validation.go.

use super::claim::{VOLUME_MODES, check_access_modes, check_size};
use crate::apiserver::builtin::workloads;
use crate::apiserver::diff::{difference, immutable, with_defaults};
use crate::apiserver::rules::{Pair, Rules};
use crate::finding::{Finding, Rule};
use crate::object::{Field, Grammar};

const SOURCES: [&str; 22] = [
    "csi",
    "local",
    "hostPath",
    "nfs",
    "iscsi",
    "fc",
    "awsElasticBlockStore",
    "azureDisk",
    "azureFile",
    "cephfs",
    "cinder",
    "flexVolume",
    "flocker",
    "gcePersistentDisk",
    "glusterfs",
    "photonPersistentDisk",
    "portworxVolume",
    "quobyte",
    "rbd",
    "scaleIO",
    "storageos",
    "vsphereVolume",
];

pub fn check(volume: Field, rules: &mut Rules) {
    let spec = volume.get("spec");
    let [capacity, policy, affinity] =
        spec.fields(["capacity", "persistentVolumeReclaimPolicy", "nodeAffinity"]);
    check_common(spec, rules);
    check_size(capacity.get("storage"), rules);
    if capacity.get("storage").is_written() {
        for (_, entry) in capacity.entries().filter(|(key, _)| *key != "storage") {
            rules.push(Rules::refused(entry, "in `capacity`, which takes only `storage`"));
        }
    }
    rules.one_of(policy, &["Retain", "Delete", "Recycle"]);
    rules.name(spec.get("storageClassName"), Grammar::Subdomain);
    rules.one_of_if_set(spec.get("volumeMode"), &VOLUME_MODES);
    if let Some(local) = spec.get("local").present() {
        rules.required_by(affinity, local);
    }
    if affinity.is_set() && rules.required(affinity.get("required")) {
        workloads::check_node_selector(affinity.get("required"), rules);
    }
    let path = spec.at(&["hostPath", "path"]);
    if policy.str() == "Recycle"
        && path.str().starts_with('/')
        && path.str().split('/').all(|step| matches!(step, "" | "."))
    {
        let message = "\"Recycle\" would erase the host's root folder";
        rules.push(
            Finding::error(Rule::ConflictingFields, policy, message)
                .related(path, "the volume's path")
                .help("use \"Retain\""),
        );
    }
    let [initiator, portal] = spec.get("iscsi").fields(["initiatorName", "targetPortal"]);
    let name = volume.at(&["metadata", "name"]);
    if initiator.is_set() && !name.is_unknown() && name.str().len() + portal.str().len() > 63 {
        rules.invalid(
            portal,
            "must fit in 63 characters together with the volume's name when `initiatorName` is set",
        );
    }
}

/// What holds for a volume's spec, whether it stands alone or in an attachment.
fn check_common(spec: Field, rules: &mut Rules) {
    check_access_modes(spec.get("accessModes"), rules);
    // The server does not notice a `flexVolume` that follows another source.
    if spec.get("flexVolume").is_set() {
        rules.as_warnings(|rules| {
            rules.at_most_one(spec, &SOURCES);
        });
    } else if rules.at_most_one(spec, &SOURCES).is_none() {
        let message = format!("{} names no source of storage", spec.name());
        let help = "add one, such as `csi`, `nfs`, `local` or `hostPath`";
        rules.push(if spec.is_set() {
            Finding::error(Rule::MissingField, spec, message).help(help)
        } else {
            Rules::missing(spec)
        });
    }
    for (_, source) in
        spec.entries().filter(|(key, source)| source.is_set() && SOURCES.contains(key))
    {
        check_source(source, rules);
    }
    if let Some(class) = spec.get("volumeAttributesClassName").present()
        && rules.since(34)
    {
        rules.name_if_set(class, Grammar::Subdomain);
        rules.required_by(spec.get("csi"), class);
    }
}

fn check_source(source: Field, rules: &mut Rules) {
    let secret = source.get("secretRef");
    match source.key() {
        "csi" => return check_csi(source, rules),
        "local" => {
            rules.required(source.get("path"));
            return workloads::check_no_backsteps(source.get("path"), rules);
        }
        "cinder" | "storageos" if secret.is_set() => {
            rules.all_required(secret, &["name", "namespace"])
        }
        "iscsi" if secret.is_set() => rules.all_required(secret, &["name"]),
        "glusterfs" => rules.name_if_set(source.get("endpointsNamespace"), Grammar::DnsLabel),
        "azureFile" if source.get("secretNamespace").is_set() => {
            rules.all_required(source, &["secretNamespace"])
        }
        _ => {}
    }
    workloads::check_disk(source, rules);
}

fn check_csi(csi: Field, rules: &mut Rules) {
    rules.required_name(csi.get("driver"), Grammar::DriverName);
    rules.required(csi.get("volumeHandle"));
    let secrets = [
        "controllerPublishSecretRef",
        "controllerExpandSecretRef",
        "nodePublishSecretRef",
        "nodeExpandSecretRef",
    ];
    for secret in csi.fields(secrets).into_iter().filter(|secret| secret.is_set()) {
        rules.required_name(secret.get("name"), Grammar::Subdomain);
        rules.required_name(secret.get("namespace"), Grammar::DnsLabel);
    }
}

fn source_defaults(source: &str) -> &'static [(&'static str, &'static str)] {
    match source {
        "iscsi" => &[("iscsiInterface", "default")],
        "rbd" => &[("pool", "rbd"), ("user", "admin"), ("keyring", "/etc/ceph/keyring")],
        "azureDisk" => &[("cachingMode", "ReadWrite"), ("fsType", "ext4"), ("kind", "Shared")],
        "scaleIO" => &[("storageMode", "ThinProvisioned"), ("fsType", "xfs")],
        _ => &[],
    }
}

pub fn check_update(volume: Pair, rules: &mut Rules) {
    const REASON: &str = "a PersistentVolume keeps its source, mode and node affinity";
    let spec = volume.get("spec");
    let source_change = SOURCES.into_iter().find_map(|key| {
        let (source, defaults) = (spec.get(key), with_defaults(source_defaults(key)));
        let is_allowed =
            |new: Field, old: Field| new.key() == "controllerExpandSecretRef" && !old.is_set();
        difference(source.new, source.old, source.equality, &|new, old| {
            if is_allowed(new, old) { Some(true) } else { defaults(new, old) }
        })
    });
    if let Some((new, old)) = source_change {
        rules.push(immutable(new, old, REASON));
    }
    spec.get("volumeMode").fixed_with(&[("volumeMode", "Filesystem")], REASON, rules);
    let affinity = spec.get("nodeAffinity");
    let is_promotion =
        |new: Field, old: Field| (successor_of(old.str()) == Some(new.str())).then_some(true);
    if affinity.old.is_set()
        && let Some((new, old)) =
            difference(affinity.new, affinity.old, affinity.equality, &is_promotion)
    {
        rules.push(immutable(new, old, REASON));
    }
    let class = spec.get("volumeAttributesClassName");
    if rules.since(34) && class.old.is_set() && !class.new.is_set() {
        class.report("a volume's attributes class can be changed, but not removed", rules);
    }
}

/// The label that replaces a beta one, which a volume's affinity may move to.
fn successor_of(label: &str) -> Option<&'static str> {
    match label {
        "failure-domain.beta.kubernetes.io/zone" => Some("topology.kubernetes.io/zone"),
        "failure-domain.beta.kubernetes.io/region" => Some("topology.kubernetes.io/region"),
        "beta.kubernetes.io/instance-type" => Some("node.kubernetes.io/instance-type"),
        "beta.kubernetes.io/arch" => Some("kubernetes.io/arch"),
        "beta.kubernetes.io/os" => Some("kubernetes.io/os"),
        _ => None,
    }
}

pub fn check_attachment(attachment: Field, rules: &mut Rules) {
    const PLACE: &str = "in an inline volume";
    let [attacher, node, source] =
        attachment.get("spec").fields(["attacher", "nodeName", "source"]);
    rules.required_name(attacher, Grammar::DriverName);
    rules.required_name(node, Grammar::Subdomain);
    rules.exactly_one(source, &["persistentVolumeName", "inlineVolumeSpec"]);
    rules.name(source.get("persistentVolumeName"), Grammar::Subdomain);
    let Some(spec) = source.get("inlineVolumeSpec").present() else { return };
    if rules.required(spec.get("csi")) {
        check_common(spec, rules);
    }
    for field in spec.fields(["claimRef", "nodeAffinity", "storageClassName"]) {
        rules.forbidden(field, PLACE);
    }
    if spec.get("capacity").len() > 0 {
        rules.forbidden(spec.get("capacity"), PLACE);
    }
    rules.one_of(spec.get("persistentVolumeReclaimPolicy"), &["Retain"]);
    rules.one_of_if_set(spec.get("volumeMode"), &["Filesystem"]);
}
