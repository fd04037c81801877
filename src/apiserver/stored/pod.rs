//! The defaults of a pod that depend on its other fields, and its quality of service.
//!
//! Upstream: pkg/apis/core/v1/defaults.go and pkg/apis/core/helper/qos/qos.go.

use serde_json::json;

use super::Changes;
use super::defaults::items;
use crate::apiserver::builtin::{Totals, pull_policy};
use crate::go::canonical_quantity::canonical;
use crate::object::{Field, Release};
use crate::tree::Node;

/// A pod's init containers and then its regular ones.
pub fn containers(spec: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    items(spec, "initContainers").chain(items(spec, "containers"))
}

/// A Pod has defaults that a template lacks.
pub fn set_defaults(spec: Node, is_pod: bool, release: Release, changes: &mut Changes) {
    for container in containers(spec).chain(items(spec, "ephemeralContainers")) {
        default_pull_policy(container, "image", "imagePullPolicy", changes);
    }
    for volume in items(spec, "volumes") {
        if volume.fields().all(|source| source.key() == "name" || source.is_null()) {
            changes.set(volume, &["emptyDir"], json!({}));
        }
        if let Some(image) = volume.get("image") {
            default_pull_policy(image, "reference", "pullPolicy", changes);
        }
    }
    let [name, alias] = Field::from(spec).fields(["serviceAccountName", "serviceAccount"]);
    match (name.node().filter(|_| name.is_filled()), alias.node()) {
        (Some(name), _) => changes.copy(spec, &["serviceAccount"], name),
        (None, Some(alias)) => changes.copy(spec, &["serviceAccountName"], alias),
        (None, None) => {}
    }
    if is_pod {
        changes.default_pointer(spec, &["enableServiceLinks"], true);
        default_requests(spec, changes);
        default_pod_requests(spec, release, changes);
        default_host_ports(spec, changes);
    }
}

fn default_pull_policy(holder: Node, image: &str, policy: &str, changes: &mut Changes) {
    match holder.get(image) {
        Some(image) if image.is_opaque() && holder.get(policy).is_none() => {
            changes.assign(holder, policy)
        }
        image => changes.default(holder, &[policy], pull_policy(image)),
    }
}

fn default_requests(spec: Node, changes: &mut Changes) {
    for resources in containers(spec).filter_map(|container| container.get("resources")) {
        for limit in resources.get("limits").into_iter().flat_map(Node::fields) {
            if resources.at(&["requests", limit.key()]).is_none() {
                changes.copy(resources, &["requests", limit.key()], limit);
            }
        }
    }
}

/// A pod with limits of its own requests what its containers do, or else as much as those limits.
fn default_pod_requests(spec: Node, release: Release, changes: &mut Changes) {
    let Some(resources) = spec.get("resources").filter(|it| it.get("limits").is_some()) else {
        return;
    };
    if containers(spec).filter_map(|it| it.get("resources")).any(Node::holds_opaque) {
        return changes.hide(resources);
    }
    let totals = Totals::of(spec.into(), "requests", true, release);
    for name in
        ["cpu", "memory"].into_iter().filter(|name| resources.at(&["requests", name]).is_none())
    {
        match (totals.get(name), resources.at(&["limits", name])) {
            (Some(total), _) => {
                let like = if name == "memory" { "0Mi" } else { "" };
                changes.set(resources, &["requests", name], canonical(total, like));
            }
            (None, Some(limit)) => changes.copy(resources, &["requests", name], limit),
            (None, None) => {}
        }
    }
}

fn default_host_ports(spec: Node, changes: &mut Changes) {
    if !Field::from(spec).get("hostNetwork").is_true() {
        return;
    }
    for port in containers(spec).flat_map(|container| items(container, "ports")) {
        if let Some(number) = port.get("containerPort")
            && Field::from(port).get("hostPort").is_zero()
        {
            changes.copy(port, &["hostPort"], number);
        }
    }
}

/// `None` where an amount cannot be judged.
pub fn quality_of_service(spec: Node) -> Option<&'static str> {
    let holders: Vec<_> = match spec.get("resources").filter(|own| own.fields().len() > 0) {
        Some(_) => vec![spec],
        None => containers(spec).collect(),
    };
    let (mut has_any, mut is_guaranteed) = (false, true);
    for resources in holders.into_iter().map(|holder| Field::from(holder).get("resources")) {
        if resources.is_unknown() {
            return None;
        }
        for name in ["cpu", "memory"] {
            let amount = |list| resources.at(&[list, name]).quantity().filter(|it| it.sign() > 0);
            let (request, limit) = (amount("requests"), amount("limits"));
            has_any |= request.is_some() || limit.is_some();
            is_guaranteed &= limit.is_some() && request == limit;
        }
    }
    Some(match (has_any, is_guaranteed) {
        (false, _) => "BestEffort",
        (true, true) => "Guaranteed",
        (true, false) => "Burstable",
    })
}
