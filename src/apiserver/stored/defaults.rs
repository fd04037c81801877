//! The defaults that depend on other fields. Those that do not are in the embedded table.
//!
//! Upstream: the `defaults.go` and `conversion.go` of each version under pkg/apis.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde_json::json;

use super::{Changes, pod};
use crate::apiserver::kind::Kind;
use crate::object::{Field, Release};
use crate::tree::Node;

const RBAC: &str = "rbac.authorization.k8s.io";

pub fn set(object: Node, kind: &Kind, release: Release, changes: &mut Changes) {
    if let Some(spec) = kind.pod_path().and_then(|path| object.at(path)?.get("spec")) {
        pod::set_defaults(spec, kind.is("", "Pod"), release, changes);
    }
    match kind.name.as_str() {
        "Namespace" => namespace(object, changes),
        "Secret" => secret(object, changes),
        "RoleBinding" | "ClusterRoleBinding" => subjects(object, changes),
        _ => {}
    }
    let Some(spec) = object.get("spec") else { return };
    match kind.name.as_str() {
        "CustomResourceDefinition" => names(spec, changes),
        "DaemonSet" => rolling_update(spec.get("updateStrategy"), changes),
        "Deployment" => rolling_update(spec.get("strategy"), changes),
        "HorizontalPodAutoscaler" => scaling_rules(spec, changes),
        "Job" => job(object, spec, changes),
        "LimitRange" => items(spec, "limits").for_each(|item| limit_range_item(item, changes)),
        "NetworkPolicy" => network_policy(spec, changes),
        "Node" => node(spec, changes),
        "PersistentVolume" => volume(spec, changes),
        "ReplicationController" => replication_controller(object, spec, changes),
        "ResourceClaim" => device_requests(Some(spec), changes),
        "ResourceClaimTemplate" => device_requests(spec.get("spec"), changes),
        "Service" => service(spec, changes),
        "StatefulSet" => stateful_set(spec, changes),
        _ => {}
    }
}

pub fn items<'a>(map: Node<'a>, key: &str) -> impl Iterator<Item = Node<'a>> + use<'a> {
    map.get(key).into_iter().flat_map(Node::items)
}

fn text<'a>(map: Node<'a>, key: &str) -> &'a str {
    map.str_at(&[key]).unwrap_or_default()
}

fn namespace(object: Node, changes: &mut Changes) {
    if let Some((metadata, name)) = object.get("metadata").zip(object.at(&["metadata", "name"])) {
        changes.copy(metadata, &["labels", "kubernetes.io/metadata.name"], name);
    }
}

fn secret(object: Node, changes: &mut Changes) {
    let Some(plain) = object.get("stringData") else { return };
    changes.remove(Some(plain));
    if plain.holds_opaque() {
        return changes.assign(object, "data");
    }
    for entry in plain.fields() {
        let encoded = STANDARD.encode(entry.as_str().unwrap_or_default());
        changes.set(object, &["data", entry.key()], encoded);
    }
}

fn subjects(binding: Node, changes: &mut Changes) {
    for subject in items(binding, "subjects") {
        if matches!(text(subject, "kind"), "User" | "Group") {
            changes.default(subject, &["apiGroup"], RBAC);
        }
    }
}

fn names(spec: Node, changes: &mut Changes) {
    if let Some(kind) = spec.str_at(&["names", "kind"]) {
        changes.default(spec, &["names", "singular"], kind.to_lowercase());
        changes.default(spec, &["names", "listKind"], format!("{kind}List"));
    }
}

fn rolling_update(strategy: Option<Node>, changes: &mut Changes) {
    if let Some(strategy) = strategy.filter(|it| matches!(text(*it, "type"), "" | "RollingUpdate"))
    {
        changes.default_pointer(strategy, &["rollingUpdate"], json!({}));
    }
}

fn stateful_set(spec: Node, changes: &mut Changes) {
    rolling_update(spec.get("updateStrategy").filter(|it| text(*it, "type").is_empty()), changes);
    for claim in items(spec, "volumeClaimTemplates") {
        changes.set(claim, &["apiVersion"], "v1");
        changes.set(claim, &["kind"], "PersistentVolumeClaim");
    }
}

fn scaling_rules(spec: Node, changes: &mut Changes) {
    let double = json!({"type": "Percent", "value": 100, "periodSeconds": 15});
    if let Some(up) = spec.at(&["behavior", "scaleUp"]) {
        let four_pods = json!({"type": "Pods", "value": 4, "periodSeconds": 15});
        changes.default_pointer(up, &["policies"], json!([four_pods, double]));
        changes.default_pointer(up, &["stabilizationWindowSeconds"], 0);
    }
    if let Some(down) = spec.at(&["behavior", "scaleDown"]) {
        changes.default_pointer(down, &["policies"], json!([double]));
    }
}

fn job(object: Node, spec: Node, changes: &mut Changes) {
    let is_set = |key| Field::from(spec).get(key).is_set();
    if !is_set("parallelism") {
        changes.default_pointer(spec, &["completions"], 1);
        changes.set(spec, &["parallelism"], 1);
    }
    let retries = if is_set("backoffLimitPerIndex") { i32::MAX } else { 6 };
    changes.default_pointer(spec, &["backoffLimit"], retries);
    let replacement = if is_set("podFailurePolicy") { "Failed" } else { "TerminatingOrFailed" };
    changes.default_pointer(spec, &["podReplacementPolicy"], replacement);
    changes.default_pointer(spec, &["completionMode"], "NonIndexed");
    changes.default_pointer(spec, &["manualSelector"], false);
    changes.default_pointer(spec, &["suspend"], false);
    inherit_labels(object, spec, &["metadata", "labels"], changes);
}

fn replication_controller(object: Node, spec: Node, changes: &mut Changes) {
    inherit_labels(object, spec, &["metadata", "labels"], changes);
    inherit_labels(object, spec, &["spec", "selector"], changes);
}

fn inherit_labels(object: Node, spec: Node, path: &[&str], changes: &mut Changes) {
    if let Some(labels) = spec.at(&["template", "metadata", "labels"])
        && object.at(path).is_none_or(|own| Field::from(own).is_zero())
    {
        changes.copy(object, path, labels);
    }
}

fn limit_range_item(item: Node, changes: &mut Changes) {
    if text(item, "type") != "Container" {
        return;
    }
    let inherit = |list, sources: &[&str], changes: &mut Changes| {
        // Of two that have a resource, the later is set last.
        for amount in sources.iter().filter_map(|source| item.get(source)).flat_map(Node::fields) {
            if item.at(&[list, amount.key()]).is_none() {
                changes.copy(item, &[list, amount.key()], amount);
            }
        }
    };
    inherit("default", &["max"], changes);
    inherit("defaultRequest", &["min", "max", "default"], changes);
}

fn network_policy(spec: Node, changes: &mut Changes) {
    let has_egress = items(spec, "egress").next().is_some();
    let types = if has_egress { json!(["Ingress", "Egress"]) } else { json!(["Ingress"]) };
    changes.default(spec, &["policyTypes"], types);
}

fn node(spec: Node, changes: &mut Changes) {
    if let Some(first) = items(spec, "podCIDRs").next() {
        changes.default(spec, &["podCIDR"], first.to_json());
    } else if !text(spec, "podCIDR").is_empty() {
        changes.set(spec, &["podCIDRs"], json!([text(spec, "podCIDR")]));
    }
}

fn volume(spec: Node, changes: &mut Changes) {
    changes.default(spec, &["persistentVolumeReclaimPolicy"], "Retain");
    changes.default_pointer(spec, &["volumeMode"], "Filesystem");
}

fn device_requests(claim: Option<Node>, changes: &mut Changes) {
    for request in claim
        .and_then(|claim| claim.get("devices"))
        .into_iter()
        .flat_map(|it| items(it, "requests"))
    {
        let own = request.get("deviceClassName").map(|_| request);
        for exact in
            own.into_iter().chain(request.get("exactly")).chain(items(request, "firstAvailable"))
        {
            if matches!(text(exact, "allocationMode"), "" | "ExactCount") {
                changes.default(exact, &["allocationMode"], "ExactCount");
                changes.default(exact, &["count"], 1);
            }
        }
    }
}

fn service(spec: Node, changes: &mut Changes) {
    for port in items(spec, "ports") {
        let target = port.get("targetPort");
        if let Some(number) =
            port.get("port").filter(|_| target.is_none_or(|it| Field::from(it).is_zero()))
        {
            changes.copy(port, &["targetPort"], number);
        }
    }
    if text(spec, "sessionAffinity") == "ClientIP" {
        changes.default_pointer(
            spec,
            &["sessionAffinityConfig", "clientIP", "timeoutSeconds"],
            10800,
        );
    } else {
        changes.remove(spec.get("sessionAffinityConfig"));
    }
    let service_type = text(spec, "type");
    if service_type == "ExternalName" {
        return;
    }
    changes.default_pointer(spec, &["internalTrafficPolicy"], "Cluster");
    if matches!(service_type, "NodePort" | "LoadBalancer")
        || items(spec, "externalIPs").next().is_some()
    {
        changes.default(spec, &["externalTrafficPolicy"], "Cluster");
    }
    if service_type == "LoadBalancer" {
        changes.default_pointer(spec, &["allocateLoadBalancerNodePorts"], true);
    }
}
