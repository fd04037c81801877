//! Applications and ApplicationSets, from their files to the report.

use super::{application, claim, findings};
use crate::samples::{NONE, config_map};
use crate::support::Project;

fn set(generator: &str, path: &str) -> String {
    format!(
        "apiVersion: argoproj.io/v1alpha1\nkind: ApplicationSet\nmetadata: {{name: shop, namespace: argocd}}\nspec:\n  generators: [{generator}]\n  template:\n    \
         metadata: {{name: 'shop-{{{{stage}}}}'}}\n    spec:\n      project: default\n      destination: {{name: '{{{{stage}}}}', namespace: shop}}\n      \
         source: {{repoURL: 'https://git.example.com/shop.git', path: '{path}'}}\n"
    )
}

#[test]
fn an_app_of_apps_is_followed_to_its_objects() {
    let project = Project::repository(&[
        ("root.yaml", &application("root", "argo", "")),
        ("argo/web.yaml", &application("web", "web", "")),
        ("web/claim.yaml", &claim("fast", "1GB")),
    ]);
    assert_eq!(findings(&project, "."), ["web/claim.yaml:7: error invalid-format"]);
    let report = project.run("web --format json").json();
    assert_eq!(
        report["findings"][0]["units"],
        serde_json::json!([{"name": "web", "cluster": "prod", "object": "data"}])
    );
}

#[test]
fn a_large_object_fails_only_where_it_is_known_to_be_applied_client_side() {
    let large = format!("{}data: {{a: {}}}\n", config_map("a"), "x".repeat(270_000));
    let project = Project::repository(&[("web/a.yaml", &large)]);
    assert_eq!(findings(&project, "."), ["web/a.yaml:4: warning limit-exceeded"]);
    project.write("app.yaml", application("web", "web", ""));
    assert_eq!(findings(&project, "."), ["web/a.yaml:4: error limit-exceeded"]);
    for option in ["ServerSideApply=true", "Replace=true"] {
        project.write(
            "app.yaml",
            application("web", "web", &format!("syncPolicy: {{syncOptions: [{option}]}}")),
        );
        assert_eq!(findings(&project, "."), NONE);
    }
}

#[test]
fn an_object_needs_a_namespace_from_itself_or_its_destination() {
    let project = Project::repository(&[
        ("app.yaml", &application("web", "web", "")),
        ("web/a.yaml", &config_map("a")),
    ]);
    assert!(project.run("--build --unit web").stdout.contains("namespace: shop"));
    project.write("app.yaml", application("web", "web", "").replace(", namespace: shop", ""));
    assert_eq!(findings(&project, "."), ["web/a.yaml:3: error missing-field"]);
}

#[test]
fn a_partial_server_side_apply_need_not_be_whole() {
    let project = Project::repository(&[
        (
            "app.yaml",
            &application(
                "web",
                "web",
                "syncPolicy: {syncOptions: [ServerSideApply=true, Validate=false]}",
            ),
        ),
        (
            "web/scale.yaml",
            "apiVersion: apps/v1\nkind: Deployment\nmetadata: {name: a}\nspec: {replicas: 4}\n",
        ),
    ]);
    assert_eq!(findings(&project, "."), NONE);
}

#[test]
fn each_generated_application_is_a_unit_with_its_own_base() {
    let project = Project::repository(&[
        ("set.yaml", &set("{list: {elements: [{stage: dev}, {stage: live}]}}", "stages/{{stage}}")),
        ("stages/dev/claim.yaml", &claim("slow", "1Gi")),
        ("stages/live/claim.yaml", &claim("fast", "1Gi")),
    ]);
    project.write("stages/live/claim.yaml", claim("slow", "1Gi"));
    assert_eq!(
        findings(&project, "--base HEAD"),
        ["stages/live/claim.yaml:6: error immutable-field"]
    );
    project.git("rm -rq stages/dev");
    assert_eq!(findings(&project, "."), ["set.yaml:11: error missing-file"]);
}

#[test]
fn a_cluster_that_argo_cd_may_lack_needs_no_folder() {
    let generator = "{merge: {mergeKeys: [name], generators: [{clusters: {values: {stage: dev}}}, {list: {elements: [{name: a, values.stage: live}]}}]}}";
    let set = set(generator, "stages/{{values.stage}}").replace("{{stage}}", "{{name}}");
    let project = Project::repository(&[
        ("set.yaml", &set),
        ("stages/dev/claim.yaml", &claim("slow", "1Gi")),
    ]);
    assert_eq!(findings(&project, "."), NONE);
    let summary = project.run(".").stdout;
    assert!(
        summary.contains("1 generator: needs a cluster or a service; 1 unit: folder not found"),
        "{summary}"
    );
    project.write("set.yaml", set.replace("stages/", "stages/old/"));
    project.write("stages/old/.keep", "");
    assert_eq!(findings(&project, "."), ["set.yaml:11: error missing-file"]);
    project.write(
        "set.yaml",
        set.replace("namespace: shop", "namespace: shop.eu")
            + "      syncPolicy: {syncOptions: [CreateNamespace=true]}\n",
    );
    assert_eq!(findings(&project, "."), ["set.yaml:10: error invalid-name"]);
}

#[test]
fn a_project_forbids_a_kind() {
    let rules = "apiVersion: argoproj.io/v1alpha1\nkind: AppProject\nmetadata: {name: default, namespace: argocd}\n\
                 spec: {sourceRepos: ['*'], destinations: [{name: '*', namespace: '*'}]}\n";
    let project = Project::repository(&[
        ("app.yaml", &application("web", "web", "")),
        ("project.yaml", rules),
        ("web/a.yaml", "apiVersion: v1\nkind: Namespace\nmetadata: {name: shop}\n"),
    ]);
    assert_eq!(findings(&project, "."), ["web/a.yaml:2: error project-forbids"]);
}

#[test]
fn a_set_below_an_application_starts_no_cluster_of_its_own() {
    let generator =
        "{git: {repoURL: 'https://git.example.com/shop.git', directories: [{path: 'apps/*'}]}}";
    let project = Project::repository(&[
        ("root/app.yaml", &application("root", "apps", "")),
        ("apps/kustomization.yaml", "resources: [set.yaml]"),
        ("apps/set.yaml", &set(generator, "{{path}}").replace("{{stage}}", "{{path.basename}}")),
        ("apps/web/claim.yaml", &claim("fast", "1Gi")),
    ]);
    assert_eq!(project.run("--format json").json()["coverage"]["checked"]["units"], 3);
}

#[test]
fn a_bad_destination_namespace_is_one_finding() {
    let misnamed = application("web", "web", "").replace("namespace: shop", "namespace: X_");
    let project = Project::repository(&[("app.yaml", &misnamed), ("web/a.yaml", &config_map("a"))]);
    assert_eq!(findings(&project, "."), ["app.yaml:9: error invalid-name"]);
}
