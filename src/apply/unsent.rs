//! Objects to which a GitOps tool sends no update, so that no change to them can be refused.

use crate::tree::Node;

/// Flux reads these as annotations or labels, and their values in any case.
const FLUX: [(&str, &str); 3] = [
    ("kustomize.toolkit.fluxcd.io/ssa", "IfNotPresent"),
    ("kustomize.toolkit.fluxcd.io/ssa", "Ignore"),
    ("kustomize.toolkit.fluxcd.io/reconcile", "disabled"),
];

/// Argo CD's annotation, and Config Sync's two.
const ANNOTATIONS: [(&str, &str); 3] = [
    ("argocd.argoproj.io/hook", "Skip"),
    ("configmanagement.gke.io/managed", "disabled"),
    ("client.lifecycle.config.k8s.io/mutation", "ignore"),
];

pub fn is_never_updated(object: Node) -> bool {
    let marked = |map, key| object.str_at(&["metadata", map, key]);
    let by_flux = |map| {
        FLUX.iter().any(|(key, value)| {
            marked(map, key).is_some_and(|written| written.eq_ignore_ascii_case(value))
        })
    };
    by_flux("annotations")
        || by_flux("labels")
        || ANNOTATIONS.iter().any(|(key, value)| marked("annotations", key) == Some(value))
}
