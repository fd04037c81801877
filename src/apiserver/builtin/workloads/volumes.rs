//! A pod's volumes, and the sources that only pods have.
//!
//! Upstream: pkg/apis/core/validation/validation.go (validateVolumeSource).

use super::gates::{only_choice, warn_if_dropped};
use super::pod::Pod;
use super::{container, disks, env, paths};
use crate::apiserver::builtin::resources::check_claim_spec;
use crate::apiserver::metadata;
use crate::apiserver::rules::Rules;
use crate::finding::{Finding, Fix, Rule};
use crate::object::{Field, Grammar};

const SOURCES: [&str; 30] = [
    "configMap",
    "secret",
    "emptyDir",
    "persistentVolumeClaim",
    "hostPath",
    "projected",
    "downwardAPI",
    "ephemeral",
    "csi",
    "image",
    "nfs",
    "iscsi",
    "fc",
    "gitRepo",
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
const POD_FIELDS: [&str; 5] = [
    "metadata.name",
    "metadata.namespace",
    "metadata.uid",
    "metadata.labels",
    "metadata.annotations",
];
const ALL_PERMISSIONS: i64 = 0o777;

pub fn check(volumes: Field, pod: &Pod, rules: &mut Rules) {
    // A StatefulSet's claim template takes the place of a volume with its name.
    let is_used = |volume: &Field| {
        pod.volumes
            .find(volume.get("name").str())
            .is_none_or(|found| !found.get("metadata").is_set())
    };
    for volume in volumes.items().filter(is_used) {
        // The whole volume goes, and its mounts with it.
        if warn_if_dropped(volume.get("image"), rules) {
            continue;
        }
        let name = volume.get("name");
        rules.required_name(name, Grammar::DnsLabel);
        // One with no source is an `emptyDir`.
        if volume.entries().any(|(key, source)| source.is_set() && SOURCES.contains(&key))
            && let Some(source) = only_choice(volume, &SOURCES, rules)
        {
            check_source(source, name, pod, rules);
        }
    }
    rules.unique(volumes.items().filter(is_used).map(|volume| volume.get("name")));
}

fn check_source(source: Field, name: Field, pod: &Pod, rules: &mut Rules) {
    match source.key() {
        "configMap" => check_keys_as_files(source, "name", rules),
        "secret" => check_keys_as_files(source, "secretName", rules),
        "downwardAPI" => check_fields_as_files(source, rules),
        "projected" => check_projected(source, rules),
        "emptyDir" => _ = super::compute::check_amount(source.get("sizeLimit"), rules),
        "persistentVolumeClaim" => check_claim_name(source.get("claimName"), pod, rules),
        "ephemeral" => check_ephemeral(source.get("volumeClaimTemplate"), name, pod, rules),
        "gitRepo" => {
            rules.required(source.get("repository"));
            paths::check_relative(source.get("directory"), rules);
        }
        "csi" => {
            rules.required_name(source.get("driver"), Grammar::DriverName);
            if let Some(secret) = source.get("nodePublishSecretRef").present() {
                rules.required_name(secret.get("name"), Grammar::Subdomain);
            }
        }
        "image" => {
            if !pod.is_template || rules.since(37) {
                rules.required(source.get("reference"));
            }
            container::check_pull_policy(source.get("pullPolicy"), rules);
        }
        key => {
            disks::check_disk(source, rules);
            if key == "iscsi" && source.get("initiatorName").is_set() {
                let length = name.str().len() + 1 + source.get("targetPortal").str().len();
                if length > 64 && !source.is_unknown() {
                    rules.invalid(
                        name,
                        "must have at most 63 characters together with `targetPortal`",
                    );
                }
            }
        }
    }
}

fn check_claim_name(claim_name: Field, pod: &Pod, rules: &mut Rules) {
    if !rules.required(claim_name) || pod.is_template {
        return;
    }
    let pod_name = pod.metadata.get("name").str();
    let volume_name =
        claim_name.str().strip_prefix(pod_name).and_then(|rest| rest.strip_prefix('-'));
    let volume =
        volume_name.filter(|_| !pod_name.is_empty()).and_then(|name| pod.volumes.find(name));
    if let Some(ephemeral) = volume.and_then(|volume| volume.get("ephemeral").present()) {
        let finding = Rules::unmet(
            Rule::InvalidValue,
            claim_name,
            "must not name the claim of an ephemeral volume",
        );
        rules.push(finding.related(ephemeral, "this makes a claim of that name"));
    }
}

fn check_ephemeral(template: Field, volume_name: Field, pod: &Pod, rules: &mut Rules) {
    if !rules.required(template) {
        return;
    }
    let metadata = template.get("metadata");
    metadata::check_template(metadata, rules);
    for (key, field) in metadata.entries() {
        if !matches!(key, "labels" | "annotations") && !field.is_zero() {
            rules.forbidden(
                field,
                "on the claim of an ephemeral volume, which takes only labels and annotations",
            );
        }
    }
    check_claim_spec(template.get("spec"), rules);
    let pod_name = pod.metadata.get("name");
    if !pod.is_template && pod_name.str().len() + volume_name.str().len() > 252 {
        let finding = Rules::unmet(
            Rule::InvalidName,
            volume_name,
            "must have at most 252 characters together with the pod's name",
        );
        rules.push(finding.related(pod_name, "the claim's name starts with this"));
    }
}

fn check_keys_as_files(source: Field, name_key: &'static str, rules: &mut Rules) {
    rules.required(source.get(name_key));
    check_mode(source.get("defaultMode"), rules);
    for item in source.get("items").items() {
        rules.required(item.get("key"));
        paths::check_file(item.get("path"), rules);
        check_mode(item.get("mode"), rules);
    }
}

fn check_fields_as_files(source: Field, rules: &mut Rules) {
    check_mode(source.get("defaultMode"), rules);
    for item in source.get("items").items() {
        paths::check_file(item.get("path"), rules);
        check_mode(item.get("mode"), rules);
        match rules.exactly_one(item, &["fieldRef", "resourceFieldRef"]) {
            Some(reference) if reference.key() == "fieldRef" => {
                env::check_field_ref(reference, &POD_FIELDS, rules)
            }
            Some(reference) => {
                rules.required(reference.get("containerName"));
                env::check_resource_ref(reference, rules);
            }
            None => {}
        }
    }
}

fn check_mode(mode: Field, rules: &mut Rules) {
    let Some(node) = mode.node() else { return };
    let Some(value) = node.as_int().filter(|value| !(0..=ALL_PERMISSIONS).contains(value)) else {
        return;
    };
    let finding = Rules::unmet(Rule::OutOfRange, mode, "must be a file mode from 0 to 0777");
    rules.push(match i64::from_str_radix(&value.to_string(), 8) {
        Ok(meant @ 0..=ALL_PERMISSIONS) => {
            let fix = Fix {
                source: node.source().clone(),
                span: node.span(),
                replacement: format!("0{value}"),
                is_safe: false,
            };
            finding
                .help(format!(
                    "without a leading zero it is decimal: write 0{value}, or {meant} in JSON"
                ))
                .fix(Some(fix).filter(|_| !node.is_aliased()))
        }
        _ => finding,
    });
}

fn check_projected(projected: Field, rules: &mut Rules) {
    check_mode(projected.get("defaultMode"), rules);
    let all = [
        "secret",
        "configMap",
        "downwardAPI",
        "serviceAccountToken",
        "clusterTrustBundle",
        "podCertificate",
    ];
    let kinds = if rules.since(37) { &all[..] } else { &all[..4] };
    let mut files = Vec::new();
    for item in projected.get("sources").items() {
        let Some(source) = rules.at_most_one(item, kinds) else { continue };
        files.extend(source.get("items").items().map(|item| item.get("path")));
        match source.key() {
            "secret" | "configMap" => check_keys_as_files(source, "name", rules),
            "downwardAPI" => check_fields_as_files(source, rules),
            "serviceAccountToken" => check_token(source, rules),
            "clusterTrustBundle" => files.push(check_trust_bundle(source, rules)),
            _ => files.extend(check_certificate(source, rules)),
        }
    }
    rules.unique(files.iter().copied());
}

fn check_token(token: Field, rules: &mut Rules) {
    rules.range(token.get("expirationSeconds"), 600..=1 << 32);
    if rules.required(token.get("path")) && rules.since(30) {
        paths::check_file(token.get("path"), rules);
    }
}

/// Gives the path of the bundle's file.
fn check_trust_bundle<'a>(bundle: Field<'a>, rules: &mut Rules) -> Field<'a> {
    let [selector, path] = bundle.fields(["labelSelector", "path"]);
    match rules.exactly_one(bundle, &["name", "signerName"]) {
        Some(name) if name.key() == "name" => {
            rules.forbidden_by(selector, name);
            if !Grammar::Subdomain.accepts(name.str().rsplit(':').next().unwrap_or_default()) {
                rules.push(Rules::unmet(
                    Rule::InvalidName,
                    name,
                    "must be the name of a ClusterTrustBundle",
                ));
            }
        }
        Some(signer) => {
            check_signer(signer, rules);
            metadata::check_selector(selector, rules);
        }
        None => {}
    }
    paths::check_file(path, rules);
    path
}

/// Gives the paths of the certificate's files.
fn check_certificate<'a>(certificate: Field<'a>, rules: &mut Rules) -> [Field<'a>; 3] {
    let signer = certificate.get("signerName");
    if rules.required(signer) {
        check_signer(signer, rules);
    }
    let key_types = ["RSA3072", "RSA4096", "ECDSAP256", "ECDSAP384", "ECDSAP521", "ED25519"];
    rules.required_one_of(certificate.get("keyType"), &key_types);
    let domain = signer.str().split('/').next().unwrap_or_default();
    let days = if domain == "kubernetes.io" || domain.ends_with(".kubernetes.io") { 1 } else { 91 };
    rules.range(certificate.get("maxExpirationSeconds"), 3600..=days * 24 * 3600);
    let keys = ["credentialBundlePath", "keyPath", "certificateChainPath"];
    rules.at_least_one(certificate, &keys);
    let files = certificate.fields(keys);
    files.iter().filter(|path| path.is_filled()).for_each(|path| paths::check_file(*path, rules));
    files
}

fn check_signer(signer: Field, rules: &mut Rules) {
    let is_valid = signer.str().split_once('/').is_some_and(|(domain, path)| {
        Grammar::Domain.accepts(domain)
            && path.split('.').all(|step| Grammar::Subdomain.accepts(step))
    });
    if !is_valid {
        let message = format!("{} cannot be {}", signer.name(), signer.show());
        rules.push(
            Finding::error(Rule::InvalidName, signer, message)
                .help("use a domain and a name, such as example.com/signer"),
        );
    }
}
