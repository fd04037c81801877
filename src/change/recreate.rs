//! GitOps tools that delete and recreate an object when an immutable field changes.

use crate::finding::{Finding, Rule, Severity};
use crate::yaml::Node;

const FLUX_FORCE: &str = "kustomize.toolkit.fluxcd.io/force";
const ARGO_SYNC_OPTIONS: &str = "argocd.argoproj.io/sync-options";

/// Who will recreate an object, and why. `forced_by` names the Flux Kustomization that applies it with `force`.
pub fn recreator(object: Node, forced_by: Option<&str>) -> Option<String> {
    if let Some(name) = forced_by {
        return Some(format!("Flux, because the Kustomization `{name}` has `force`,"));
    }
    let marked = |map, key| object.str_at(&["metadata", map, key]);
    if ["annotations", "labels"]
        .iter()
        .filter_map(|map| marked(map, FLUX_FORCE))
        .any(|value| value.eq_ignore_ascii_case("enabled"))
    {
        return Some(format!("Flux, because of `{FLUX_FORCE}`,"));
    }
    let options: Vec<_> =
        marked("annotations", ARGO_SYNC_OPTIONS)?.split(',').map(str::trim).collect();
    let replaces = options.contains(&"Replace=true") && options.contains(&"Force=true");
    replaces.then(|| "Argo CD, because of `Replace=true` with `Force=true`,".into())
}

/// Turns a refused change into a warning that `recreator` will get it through.
pub fn soften(finding: &mut Finding, recreator: &str) {
    if finding.rule == Rule::ImmutableField {
        finding.severity = finding.severity.min(Severity::Warning);
        finding.message.push_str("; the object will be recreated");
        finding.help = Some(format!(
            "{recreator} will delete the object and create it again; make sure that is safe"
        ));
    }
}
