//! The volume sources that pods share with PersistentVolumes.
//!
//! Upstream: pkg/apis/core/validation/validation.go (validateVolumeSource).

use std::sync::LazyLock;

use regex::Regex;

use super::paths;
use super::pod::demand_because;
use crate::apiserver::rules::Rules;
use crate::finding::{Finding, Rule};
use crate::object::{Field, Grammar};

const HOST_PATH_TYPES: [&str; 7] = [
    "Directory",
    "DirectoryOrCreate",
    "File",
    "FileOrCreate",
    "Socket",
    "CharDevice",
    "BlockDevice",
];

/// Judges a source by its key, such as `nfs`. Other keys pass.
pub fn check_disk(source: Field, rules: &mut Rules) {
    rules.all_required(source, required_keys(source.key()));
    match source.key() {
        "hostPath" => {
            paths::check_no_backsteps(source.get("path"), rules);
            rules.one_of(source.get("type"), &HOST_PATH_TYPES);
        }
        "nfs" => {
            let path = source.get("path");
            if path.is_filled() && !path.str().starts_with('/') {
                rules.invalid(path, "must be an absolute path");
            }
        }
        "gcePersistentDisk" | "awsElasticBlockStore" => {
            rules.range(source.get("partition"), 0..=255)
        }
        "iscsi" => check_iscsi(source, rules),
        "fc" => {
            if let Some(targets) = rules
                .exactly_one(source, &["targetWWNs", "wwids"])
                .filter(|set| set.key() == "targetWWNs")
            {
                rules.required_by(source.get("lun"), targets);
                rules.range(source.get("lun"), 0..=255);
            }
        }
        "flocker" => {
            rules.exactly_one(source, &["datasetName", "datasetUUID"]);
            if source.get("datasetName").str().contains('/') {
                rules.invalid(source.get("datasetName"), "must not contain `/`");
            }
        }
        "quobyte" => check_quobyte(source, rules),
        "flexVolume" => check_flex_options(source.get("options"), rules),
        "azureDisk" => check_azure_disk(source, rules),
        "cinder" => check_secret_ref(source, rules),
        "storageos" => {
            rules.name(source.get("volumeName"), Grammar::DnsLabel);
            rules.name(source.get("volumeNamespace"), Grammar::DnsLabel);
            check_secret_ref(source, rules);
        }
        _ => {}
    }
}

fn required_keys(source: &str) -> &'static [&'static str] {
    match source {
        "awsElasticBlockStore" | "cinder" | "portworxVolume" => &["volumeID"],
        "azureDisk" => &["diskName", "diskURI"],
        "azureFile" => &["secretName", "shareName"],
        "cephfs" => &["monitors"],
        "flexVolume" => &["driver"],
        "gcePersistentDisk" => &["pdName"],
        "glusterfs" => &["endpoints", "path"],
        "hostPath" => &["path"],
        "iscsi" => &["targetPortal", "iqn"],
        "nfs" => &["server", "path"],
        "photonPersistentDisk" => &["pdID"],
        "quobyte" => &["registry", "volume"],
        "rbd" => &["monitors", "image"],
        "scaleIO" => &["gateway", "system", "volumeName"],
        "storageos" => &["volumeName"],
        "vsphereVolume" => &["volumePath"],
        _ => &[],
    }
}

fn check_secret_ref(source: Field, rules: &mut Rules) {
    if let Some(secret) = source.get("secretRef").present() {
        rules.required(secret.get("name"));
    }
}

fn check_iscsi(source: Field, rules: &mut Rules) {
    let [target, initiator] = source.fields(["iqn", "initiatorName"]);
    for (name, is_judged) in [(target, target.is_filled()), (initiator, initiator.is_set())] {
        if is_judged && !is_iscsi_name(name.str()) {
            let demand = "must be an iSCSI name such as iqn.2001-04.com.example:disk1";
            rules.push(Rules::unmet(Rule::InvalidFormat, name, demand));
        }
    }
    rules.range(source.get("lun"), 0..=255);
    if let Some(chap) = source
        .fields(["chapAuthDiscovery", "chapAuthSession"])
        .into_iter()
        .find(|flag| flag.is_true())
    {
        rules.required_by(source.get("secretRef"), chap);
    }
}

fn is_iscsi_name(name: &str) -> bool {
    static NAME: LazyLock<Result<Regex, regex::Error>> = LazyLock::new(|| {
        let qualified = r"iqn\.[0-9]{4}-[0-9]{2}\.[[:alnum:].-]+:[^,;*&$|[:space:]]+";
        Regex::new(&format!("^((iqn.*)?{qualified}|eui.[[:alnum:]]{{16}}|naa.[[:alnum:]]{{32}})$"))
    });
    NAME.as_ref().is_ok_and(|pattern| pattern.is_match(name))
}

fn check_quobyte(source: Field, rules: &mut Rules) {
    rules.max_bytes(source.get("tenant"), 64);
    let registry = source.get("registry");
    let has_port = |address: &str| {
        address.rsplit_once(':').is_some_and(|(host, _)| {
            !host.contains(':') || host.starts_with('[') && host.ends_with(']')
        })
    };
    if registry.is_filled() && !registry.str().split(',').all(has_port) {
        rules.invalid(registry, "must be host:port pairs with commas between them");
    }
}

fn check_flex_options(options: Field, rules: &mut Rules) {
    for (key, option) in options.entries() {
        let domain = format!(".{}", key.split('/').next().unwrap_or(key).to_lowercase());
        if domain.ends_with(".kubernetes.io") || domain.ends_with(".k8s.io") {
            let message =
                format!("the option {} is in a domain that Kubernetes reserves", option.name());
            rules.push(Finding::error(Rule::InvalidName, option.key_place(), message));
        }
    }
}

fn check_azure_disk(source: Field, rules: &mut Rules) {
    let [kind, uri] = source.fields(["kind", "diskURI"]);
    rules.one_of_if_set(source.get("cachingMode"), &["None", "ReadOnly", "ReadWrite"]);
    rules.one_of_if_set(kind, &["Shared", "Dedicated", "Managed"]);
    let start = match kind.str_or("Shared") {
        "Managed" => "/subscriptions/",
        "Shared" | "Dedicated" => "https://",
        _ => return,
    };
    if uri.is_filled() && !uri.str().starts_with(start) {
        demand_because(uri, &format!("must start with {start}"), kind, rules);
    }
}
