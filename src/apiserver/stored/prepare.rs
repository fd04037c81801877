//! What the server sets between mutation and validation. Its own choices cannot be judged.
//!
//! Upstream: k8s.io/apiserver/pkg/registry/rest/create.go (BeforeCreate), and `PrepareForCreate`
//! in the `strategy.go` of each kind under pkg/registry.

use serde_json::json;

use super::defaults::items;
use super::{Changes, pod};
use crate::apiserver::kind::Kind;
use crate::object::Field;
use crate::tree::{Document, Node};

/// The built-in kinds that never count their generations. The others start at 1.
const WITHOUT_GENERATION: [&str; 18] = [
    "ClusterRole",
    "ClusterRoleBinding",
    "ConfigMap",
    "Endpoints",
    "HorizontalPodAutoscaler",
    "Lease",
    "LimitRange",
    "Namespace",
    "Node",
    "PersistentVolume",
    "PersistentVolumeClaim",
    "ResourceQuota",
    "Role",
    "RoleBinding",
    "Secret",
    "Service",
    "ServiceAccount",
    "StorageClass",
];
const JOB_UID_LABELS: [&str; 2] = ["batch.kubernetes.io/controller-uid", "controller-uid"];
const JOB_NAME_LABELS: [&str; 2] = ["batch.kubernetes.io/job-name", "job-name"];

/// `is_stored` says that the object is in the cluster already, where others write to it too.
pub fn prepare(object: &mut Document, kind: &Kind, is_stored: bool) {
    if kind.is("batch", "Job") {
        label_job(object);
    }
    Changes::make(object, |root, changes| {
        let Some(metadata) = root.get("metadata") else { return };
        system_metadata(metadata, kind, is_stored, changes);
        if kind.has_status && is_stored {
            changes.may_assign(root, "status");
        } else if kind.has_status {
            reset_status(root, kind, changes);
        }
        match (kind.go_type.map(|_| kind.name.as_str()), root.get("spec")) {
            (Some("Service"), Some(spec)) => allocate(spec, changes),
            (Some("Namespace"), _) => {
                changes.default(root, &["spec", "finalizers"], json!(["kubernetes"]))
            }
            (Some("DaemonSet"), _) => {
                changes.default(
                    metadata,
                    &["annotations", "deprecated.daemonset.template.generation"],
                    "1",
                );
            }
            _ => {}
        }
    });
}

fn system_metadata(metadata: Node, kind: &Kind, is_stored: bool, changes: &mut Changes) {
    for key in ["uid", "creationTimestamp", "managedFields"] {
        changes.assign(metadata, key);
    }
    if metadata.get("name").is_none() {
        changes.assign(metadata, "name");
    }
    if is_stored {
        changes.assign(metadata, "resourceVersion");
    } else {
        changes.remove(metadata.get("resourceVersion"));
    }
    let has_generation = kind.go_type.is_none() || kind.pod_path().is_some();
    if !has_generation && WITHOUT_GENERATION.contains(&kind.name.as_str()) {
        return;
    }
    match (has_generation, is_stored) {
        (true, false) => changes.set(metadata, &["generation"], 1),
        (true, true) => changes.assign(metadata, "generation"),
        (false, _) => changes.may_assign(metadata, "generation"),
    }
}

fn reset_status(object: Node, kind: &Kind, changes: &mut Changes) {
    let Some(go_type) = kind.go_type else { return };
    let empty = go_type.position("status").and_then(|at| go_type.fields[at].default.clone());
    match (kind.name.as_str(), object.get("spec").and_then(pod::quality_of_service), empty) {
        ("Pod", Some(class), _) => {
            changes.set(object, &["status"], json!({"phase": "Pending", "qosClass": class}))
        }
        ("Pod" | "Node" | "PersistentVolume" | "CustomResourceDefinition", ..) | (.., None) => {
            changes.assign(object, "status");
        }
        (.., Some(empty)) => changes.set(object, &["status"], empty),
    }
}

/// A Job finds its pods by a label with its own uid.
fn label_job(job: &mut Document) {
    const TEMPLATE: [&str; 4] = ["spec", "template", "metadata", "labels"];
    const SELECTOR: [&str; 3] = ["spec", "selector", "matchLabels"];
    const OWN: [&str; 2] = ["metadata", "labels"];
    if Field::from(job.root()).at(&["spec", "manualSelector"]).is_true() {
        return;
    }
    // Labels that the Job took from its template are the same map in Go.
    let is_shared = job.root().at(&OWN) == job.root().at(&TEMPLATE);
    let labelled = [&TEMPLATE[..], &OWN].into_iter().take(if is_shared { 2 } else { 1 });
    Changes::make(job, |root, changes| {
        for path in labelled.clone().chain([&SELECTOR[..]]) {
            changes.default_pointer(root, path, json!({}));
        }
    });
    Changes::make(job, |root, changes| {
        root.at(&SELECTOR).inspect(|selector| changes.assign(*selector, JOB_UID_LABELS[0]));
        for labels in labelled.filter_map(|path| root.at(path)) {
            JOB_UID_LABELS.iter().for_each(|key| changes.assign(labels, key));
            for key in JOB_NAME_LABELS {
                match root.at(&["metadata", "name"]) {
                    Some(name) => changes.copy(labels, &[key], name),
                    None => changes.assign(labels, key),
                }
            }
        }
    });
}

/// Upstream: pkg/registry/core/service/storage/alloc.go.
fn allocate(spec: Node, changes: &mut Changes) {
    let field = |key| Field::from(spec).get(key);
    let service_type = field("type").str();
    if service_type == "ExternalName" {
        return;
    }
    let is_bare = field("clusterIP").str() == "None" && !field("selector").is_set();
    let policy = if is_bare { "RequireDualStack" } else { "SingleStack" };
    changes.default_pointer(spec, &["ipFamilyPolicy"], policy);
    let mut assigned = vec!["clusterIP", "clusterIPs", "ipFamilies"];
    if service_type == "LoadBalancer" && field("externalTrafficPolicy").str() == "Local" {
        assigned.push("healthCheckNodePort");
    }
    for key in assigned.into_iter().filter(|key| !field(key).is_set()) {
        changes.assign(spec, key);
    }
    if service_type == "NodePort" || field("allocateLoadBalancerNodePorts").is_true() {
        for port in items(spec, "ports").filter(|port| port.get("nodePort").is_none()) {
            changes.assign(port, "nodePort");
        }
    }
}
