//! An object in another version of its API, for a policy that names only that version.
//!
//! Upstream: pkg/apis/autoscaling/v1/conversion.go and
//! k8s.io/apiextensions-apiserver/pkg/apiserver/conversion/nop_converter.go.

use serde_json::json;

use super::Changes;
use crate::apiserver::kind::Kind;
use crate::object::Field;
use crate::tree::{Document, Node};

/// What the conversion does to a field is unknown wherever crdlint does not repeat it.
pub fn convert(object: Node, kind: &Kind, version: &str) -> Document {
    let mut converted = object.to_document();
    Changes::make(&mut converted, |root, changes| {
        changes.set(root, &["apiVersion"], format!("{}/{version}", kind.group));
        let is_autoscaler = kind.is("autoscaling", "HorizontalPodAutoscaler");
        match (root.get("spec").filter(|_| is_autoscaler), kind.version.as_str(), version) {
            (Some(spec), "v1", "v2") => to_metrics(spec, changes),
            (Some(spec), "v2", "v1") => from_metrics(spec, changes),
            _ if kind.converts_by_renaming() => {}
            _ => {
                let is_shared = |key| matches!(key, "apiVersion" | "kind" | "metadata");
                root.fields().filter(|it| !is_shared(it.key())).for_each(|it| changes.hide(it));
            }
        }
    });
    converted
}

fn to_metrics(spec: Node, changes: &mut Changes) {
    let Some(percentage) = spec.get("targetCPUUtilizationPercentage") else { return };
    changes.remove(Some(percentage));
    if percentage.is_opaque() {
        return changes.assign(spec, "metrics");
    }
    let target = json!({"type": "Utilization", "averageUtilization": percentage.to_json()});
    let metric = json!({"type": "Resource", "resource": {"name": "cpu", "target": target}});
    changes.set(spec, &["metrics"], json!([metric]));
}

fn from_metrics(spec: Node, changes: &mut Changes) {
    let metrics = Field::from(spec).get("metrics").items().map(|metric| metric.get("resource"));
    let mut of_cpu = metrics.filter(|resource| resource.get("name").str() == "cpu");
    if let Some(percentage) = of_cpu.find_map(|it| it.at(&["target", "averageUtilization"]).node())
    {
        changes.copy(spec, &["targetCPUUtilizationPercentage"], percentage);
    }
    changes.remove(spec.get("metrics"));
    changes.remove(spec.get("behavior"));
    // What the older version has no field for goes into annotations.
    spec.parent()
        .and_then(|root| root.get("metadata"))
        .inspect(|it| changes.may_assign(*it, "annotations"));
}
