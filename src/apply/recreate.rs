//! GitOps tools that delete and recreate an object when an immutable field changes.

use super::Delivery;
use crate::finding::{Finding, Findings, Rule, Severity};
use crate::tree::Node;

const FLUX_FORCE: &str = "kustomize.toolkit.fluxcd.io/force";
const ARGO_SYNC_OPTIONS: &str = "argocd.argoproj.io/sync-options";

/// The annotation that makes an object a hook, that for its delete policy, and whose they are.
const HOOKS: [(&str, &str, &str); 2] = [
    ("argocd.argoproj.io/hook", "argocd.argoproj.io/hook-delete-policy", "Argo CD"),
    ("helm.sh/hook", "helm.sh/hook-delete-policy", "Helm"),
];

struct Recreator {
    /// Who, and why, as the subject of a sentence.
    who: String,
    severity: Severity,
}

/// Softens the refused changes to an object that its tool will recreate.
pub fn allow_for_recreation(object: Node, delivery: Delivery, findings: &mut Findings) {
    let refused = findings
        .iter_mut()
        .filter(|it| it.rule == Rule::ImmutableField && it.severity > Severity::Info);
    for finding in refused {
        match recreator(object, delivery) {
            Some(recreator) => soften(finding, &recreator),
            None if delivery.replaces => {
                let help = format!(
                    "a replace cannot change it either; to have Argo CD recreate the object, annotate it with `{ARGO_SYNC_OPTIONS}: Force=true,Replace=true`"
                );
                finding.help = Some(help);
            }
            None => {}
        }
    }
}

fn recreator(object: Node, delivery: Delivery) -> Option<Recreator> {
    // A hook is made anew for each run, so a change to it risks nothing.
    let of_hook = hook_runner(object).map(|who| Recreator { who, severity: Severity::Info });
    of_hook
        .or_else(|| Some(Recreator { who: forcer(object, delivery)?, severity: Severity::Warning }))
}

fn hook_runner(object: Node) -> Option<String> {
    let annotation = |key| object.str_at(&["metadata", "annotations", key]);
    HOOKS.into_iter().find_map(|(hook, policy, tool)| {
        annotation(hook)?;
        let stays = matches!(annotation(policy), Some("HookFailed" | "hook-failed"));
        (!stays).then(|| format!("{tool}, because of `{hook}`,"))
    })
}

fn forcer(object: Node, delivery: Delivery) -> Option<String> {
    if let Some(name) = delivery.forced_by {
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
    let replaces =
        (delivery.replaces || options.contains(&"Replace=true")) && options.contains(&"Force=true");
    replaces.then(|| "Argo CD, because of `Replace=true` with `Force=true`,".into())
}

/// Turns a refused change into word that `recreator` will get it through.
fn soften(finding: &mut Finding, recreator: &Recreator) {
    finding.severity = finding.severity.min(recreator.severity);
    finding.message.push_str("; the object will be recreated");
    finding.help = Some(format!(
        "{} will delete the object and create it again; make sure that is safe",
        recreator.who
    ));
}
