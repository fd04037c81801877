//! What the plugins that are on by default add to an object, whatever the cluster holds.
//!
//! Upstream: plugin/pkg/admission/defaulttolerationseconds/admission.go and
//! plugin/pkg/admission/storage/storageobjectinuseprotection/admission.go.

use serde_json::json;

use super::policies::Policies;
use crate::apiserver::kind::Kind;
use crate::apiserver::stored::{self, Changes};
use crate::object::Field;
use crate::tree::{Document, Node};

const NODE_TAINTS: [&str; 2] = ["node.kubernetes.io/not-ready", "node.kubernetes.io/unreachable"];

pub fn mutate(object: &mut Document, kind: &Kind, policies: &Policies) {
    if !kind.group.is_empty() {
        return;
    }
    Changes::make(object, |root, changes| match (kind.name.as_str(), root.get("spec")) {
        ("Pod", Some(spec)) => tolerate_node_taints(spec, changes),
        ("PersistentVolume", _) => protect(root, "kubernetes.io/pv-protection", changes),
        ("PersistentVolumeClaim", Some(spec)) => {
            protect(root, "kubernetes.io/pvc-protection", changes);
            if spec.get("storageClassName").is_none() && policies.may_have_default_storage_class() {
                changes.may_assign(spec, "storageClassName");
            }
        }
        _ => {}
    });
}

fn tolerate_node_taints(spec: Node, changes: &mut Changes) {
    let is_tolerated = |taint: &str| {
        Field::from(spec).get("tolerations").items().any(|toleration| {
            let [key, effect] = toleration.fields(["key", "effect"]);
            key.str_or(taint) == taint && effect.str_or("NoExecute") == "NoExecute"
        })
    };
    let added = NODE_TAINTS.into_iter().filter(|taint| !is_tolerated(taint)).map(|taint| {
        json!({"key": taint, "operator": "Exists", "effect": "NoExecute", "tolerationSeconds": 300})
    });
    changes.append(spec, "tolerations", added.collect());
}

fn protect(object: Node, finalizer: &str, changes: &mut Changes) {
    let Some(metadata) = object.get("metadata") else { return };
    if !Field::from(metadata).get("finalizers").items().any(|own| own.str() == finalizer) {
        changes.append(metadata, "finalizers", vec![finalizer.into()]);
    }
}

/// What the ServiceAccount and Priority plugins give a Pod. It depends on live objects, so it only
/// ever clears a refusal.
pub fn add_account_and_priority(pod: Node, changes: &mut Changes) {
    let Some(spec) = pod.get("spec") else { return };
    changes.default(spec, &["serviceAccountName"], "default");
    changes.default(spec, &["serviceAccount"], "default");
    for key in ["priority", "preemptionPolicy"].into_iter().filter(|key| spec.get(key).is_none()) {
        changes.assign(spec, key);
    }
    if Field::from(spec).get("automountServiceAccountToken").bool() == Some(false) {
        return;
    }
    let name = "kube-api-access";
    changes.append(spec, "volumes", vec![json!({"name": name, "projected": {"sources": []}})]);
    let mount = json!({"name": name, "readOnly": true, "mountPath": "/var/run/secrets/kubernetes.io/serviceaccount"});
    stored::containers(spec).for_each(|it| changes.append(it, "volumeMounts", vec![mount.clone()]));
}
