//! An editor and the hook pass over the Applications that their files do not reach, and say the same as if they had not.

use super::{claim, findings};
use crate::support::Project;

/// Its Applications go to clusters that only Argo CD knows.
fn set(name: &str, path: &str) -> String {
    format!(
        "apiVersion: argoproj.io/v1alpha1\nkind: ApplicationSet\nmetadata: {{name: {name}, namespace: argocd}}\nspec:\n  \
         generators: [{{clusters: {{}}}}]\n  template:\n    metadata: {{name: '{name}-{{{{name}}}}'}}\n    spec:\n      project: default\n      \
         source: {{repoURL: 'https://git.example.com/shop.git', path: {path}}}\n      destination: {{server: '{{{{server}}}}'}}\n"
    )
}

fn shop() -> Project {
    let project = Project::repository(&[
        ("sets/kustomization.yaml", "resources: [web.yaml, db.yaml]\n"),
        ("sets/web.yaml", &set("web", "web/prod")),
        ("sets/db.yaml", &set("db", "db")),
        ("web/base/kustomization.yaml", "resources: [claim.yaml]\n"),
        ("web/base/claim.yaml", &claim("fast", "1Gi")),
        ("web/prod/kustomization.yaml", "resources: [../base]\n"),
        ("db/kustomization.yaml", "resources: [claim.yaml]\n"),
        ("db/claim.yaml", &claim("Broken!", "1Gi")),
    ]);
    project.commit();
    project
}

#[test]
fn a_buffer_is_checked_in_the_applications_that_reach_it() {
    let project = shop();
    let buffer = claim("Fast!", "1Gi");
    let run =
        project.run_with_input("- --stdin-filename web/base/claim.yaml --format json", &buffer);
    assert_eq!(run.findings(), ["web/base/claim.yaml:6: error invalid-name"]);
    assert!(run.json()["findings"][0]["units"][0]["name"].as_str().unwrap().starts_with("web-"));
    assert_eq!(findings(&project, "db/claim.yaml"), ["db/claim.yaml:6: error invalid-name"]);
}

#[test]
fn a_push_is_compared_with_its_base_in_the_applications_that_it_reaches() {
    let project = shop();
    assert_eq!(
        project.push_of("web/base/claim.yaml", Some(&claim("slow", "1Gi"))),
        ["web/base/claim.yaml:6: error immutable-field"]
    );
    assert_eq!(project.push_of("web/base/claim.yaml", Some(&claim("slow", "2Gi"))), [""; 0]);
}

#[test]
fn a_push_that_changes_a_definition_has_its_application_built() {
    let project = shop();
    let patch = "patches:\n- target: {name: web}\n  patch: '- {op: replace, path: /spec/template/spec/source/path, value: db}'\n";
    let mut found = project.push_of(
        "sets/kustomization.yaml",
        Some(&format!("resources: [web.yaml, db.yaml]\n{patch}")),
    );
    found.retain(|it| it.contains("error"));
    assert_eq!(found, ["db/claim.yaml:6: error invalid-name"]);
}

#[test]
fn a_push_that_unlists_a_definition_has_its_application_built() {
    let project = shop();
    project.write("sets/web.yaml", set("web", "db"));
    let patch = "patches:\n- target: {name: web}\n  patch: '- {op: replace, path: /spec/template/spec/source/path, value: web/prod}'\n";
    project.write("sets/kustomization.yaml", format!("resources: [web.yaml, db.yaml]\n{patch}"));
    project.commit();
    assert_eq!(
        project.push_of("sets/kustomization.yaml", None),
        ["db/claim.yaml:6: error invalid-name"]
    );
}

#[cfg(unix)]
#[test]
fn a_push_reaches_an_application_through_a_link() {
    let project = shop();
    project.link("web/prod/shared", "../base");
    project.write("web/prod/kustomization.yaml", "resources: [shared]\n");
    project.commit();
    let found = project.push_of("web/base/claim.yaml", Some(&claim("slow", "1Gi")));
    assert_eq!(found, ["web/base/claim.yaml:6: error immutable-field"]);
}
