//! What Flux, Argo CD and Helm add to the objects that they apply, which a policy may ask for.

use crate::apiserver::Stamps;
use crate::deploy::helm::ReleaseTool;
use crate::deploy::{Standing, Tool};
use crate::run::plan::Root;

pub fn of(root: &Root) -> Option<Stamps> {
    if let Some(release) = root.release().filter(|it| it.tool == ReleaseTool::Flux) {
        let (resource, _) = release.resource.as_ref()?;
        let namespace =
            release.namespace.as_ref().map(|(name, _)| name.clone()).unwrap_or_default();
        let entries = vec![
            ("labels", "app.kubernetes.io/managed-by", "Helm".into()),
            ("labels", "helm.toolkit.fluxcd.io/name", resource.name.clone().unwrap_or_default()),
            (
                "labels",
                "helm.toolkit.fluxcd.io/namespace",
                resource.namespace.clone().unwrap_or(namespace.clone()),
            ),
            ("annotations", "meta.helm.sh/release-name", release.name.clone()),
            ("annotations", "meta.helm.sh/release-namespace", namespace),
        ];
        return Some(Stamps { entries, are_sure: true });
    }
    let unit = root.applier().filter(|unit| unit.standing != Standing::Foreign)?;
    let (name, namespace) =
        (unit.name.clone(), unit.namespace().unwrap_or("flux-system").to_owned());
    Some(match unit.tool {
        Tool::Flux => {
            let entries = vec![
                ("labels", "kustomize.toolkit.fluxcd.io/name", name),
                ("labels", "kustomize.toolkit.fluxcd.io/namespace", namespace),
            ];
            Stamps { entries, are_sure: true }
        }
        // Its settings decide which of the two it uses.
        Tool::Application => {
            let entries = vec![
                ("annotations", "argocd.argoproj.io/tracking-id", format!("{name}:")),
                ("labels", "app.kubernetes.io/instance", name),
            ];
            Stamps { entries, are_sure: false }
        }
        Tool::ApplicationSet => return None,
    })
}
