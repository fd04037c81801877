//! Repositories that Flux or Argo CD deploys.

mod argo_cd;
mod clusters;
mod coverage;
mod few_files;
mod flux_build;
mod flux_sources;
mod flux_variables;
mod only_new;

use crate::support::Project;

/// A Flux Kustomization of the bootstrap source. `spec` starts on line 7, and may have several lines.
pub fn flux(name: &str, path: &str, spec: &str) -> String {
    let spec: String = spec.lines().map(|line| format!("  {line}\n")).collect();
    format!(
        "apiVersion: kustomize.toolkit.fluxcd.io/v1\nkind: Kustomization\nmetadata: {{name: {name}, namespace: flux-system}}\n\
         spec:\n  sourceRef: {{kind: GitRepository, name: flux-system}}\n  path: {path}\n{spec}"
    )
}

/// An Application whose `path` is on line 8. `more` goes into its `spec`, from line 10.
pub fn application(name: &str, path: &str, more: &str) -> String {
    format!(
        "apiVersion: argoproj.io/v1alpha1\nkind: Application\nmetadata: {{name: {name}, namespace: argocd}}\nspec:\n  project: default\n  \
         source:\n    repoURL: https://git.example.com/shop.git\n    path: {path}\n  destination: {{name: prod, namespace: shop}}\n  {more}\n"
    )
}

/// A claim whose `storageClassName` is on line 6, and whose size is on line 7.
pub fn claim(class: &str, size: &str) -> String {
    format!(
        "apiVersion: v1\nkind: PersistentVolumeClaim\nmetadata: {{name: data, namespace: shop}}\nspec:\n  accessModes: [ReadWriteOnce]\n  \
         storageClassName: {class}\n  resources: {{requests: {{storage: \"{size}\"}}}}\n"
    )
}

/// The findings of a run, without the warnings that Flux's and Argo CD's own CRDs are absent.
pub fn findings(project: &Project, arguments: &str) -> Vec<String> {
    let mut findings = project.findings(arguments);
    findings.retain(|finding| !finding.ends_with("missing-schema"));
    findings
}
