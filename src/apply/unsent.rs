//! Objects to which a GitOps tool sends no update, so that no change to them can be refused.

use crate::tree::Node;

/// Flux reads these as annotations or labels, and their values in any case.
const FLUX_SKIPS: [(&str, &str); 2] = [
    ("kustomize.toolkit.fluxcd.io/ssa", "Ignore"),
    ("kustomize.toolkit.fluxcd.io/reconcile", "disabled"),
];
const FLUX_ONLY_CREATES: (&str, &str) = ("kustomize.toolkit.fluxcd.io/ssa", "IfNotPresent");

/// Argo CD's annotation, and Config Sync's two.
const ANNOTATIONS: [(&str, &str); 3] = [
    ("argocd.argoproj.io/hook", "Skip"),
    ("configmanagement.gke.io/managed", "disabled"),
    ("client.lifecycle.config.k8s.io/mutation", "ignore"),
];

pub fn is_never_updated(object: Node) -> bool {
    let annotation = |key| object.str_at(&["metadata", "annotations", key]);
    is_never_sent_by_flux(object)
        || has_flux_mark(object, FLUX_ONLY_CREATES)
        || ANNOTATIONS.iter().any(|(key, value)| annotation(key) == Some(value))
}

pub fn is_never_sent_by_flux(object: Node) -> bool {
    FLUX_SKIPS.into_iter().any(|mark| has_flux_mark(object, mark))
}

fn has_flux_mark(object: Node, (key, value): (&str, &str)) -> bool {
    let mut written = ["annotations", "labels"]
        .into_iter()
        .filter_map(|map| object.str_at(&["metadata", map, key]));
    written.any(|written| written.eq_ignore_ascii_case(value))
}
