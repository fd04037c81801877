//! Checks of what kustomizations build: where findings lie, and which overlays a file reaches.

use crate::samples::{CRD, NONE, backup};
use crate::support::Project;

const SERVICE: &str = "\
apiVersion: v1
kind: Service
metadata:
  name: web
spec:
  ports:
    - port: 80
";

/// A base with a Service, and a `dev` and a `prod` overlay that add nothing.
fn overlays() -> Project {
    Project::repository(&[
        ("base/kustomization.yaml", "resources: [service.yaml]\n"),
        ("base/service.yaml", SERVICE),
        ("dev/kustomization.yaml", "resources: [../base]\n"),
        ("prod/kustomization.yaml", "resources: [../base]\n"),
    ])
}

#[test]
fn a_line_that_breaks_two_overlays_is_one_finding_that_names_both() {
    let project = overlays();
    project.write("base/service.yaml", SERVICE.replace("80", "80000"));
    project.write("prod/kustomization.yaml", "resources: [../base]\nnamePrefix: prod-\n");
    let run = project.run("--format json");
    assert_eq!(run.findings(), ["base/service.yaml:7: error out-of-range"]);
    let report = run.json();
    let units = serde_json::json!([{"name": "dev", "cluster": null, "object": "web"}, {"name": "prod", "cluster": null, "object": "prod-web"}]);
    assert_eq!(report["findings"][0]["units"], units);
    assert_eq!(report["findings"][0]["resource"]["name"], "web");
    assert_eq!(report["summary"]["resources"], 1);
}

#[test]
fn a_name_that_a_prefix_spoils_lies_on_the_prefix_with_the_base_beside_it() {
    let project = overlays();
    project.write("prod/kustomization.yaml", "resources: [../base]\nnamePrefix: Prod-\n");
    let run = project.run("--format json");
    assert_eq!(run.findings(), ["prod/kustomization.yaml:2: error invalid-name"]);
    assert_eq!(run.json()["findings"][0]["related"][0]["file"], "base/service.yaml");
}

#[test]
fn an_overlay_that_forgets_what_its_sibling_supplies_is_found() {
    let project = overlays();
    project.write("base/service.yaml", SERVICE.replace("port: 80", "name: http"));
    let patch = "patches:\n  - target: {kind: Service}\n    patch: '- {op: add, path: /spec/ports/0/port, value: 80}'\n";
    project.write("dev/kustomization.yaml", format!("resources: [../base]\n{patch}"));
    let report = project.run("--format json").json();
    assert_eq!(report["findings"][0]["rule"], "missing-field");
    assert_eq!(
        report["findings"][0]["units"],
        serde_json::json!([{"name": "prod", "cluster": null, "object": "web"}])
    );
}

#[test]
fn a_named_file_and_a_buffer_are_checked_in_every_overlay_that_they_reach() {
    let project = overlays();
    project.write("prod/kustomization.yaml", "resources: [../base]\nnamePrefix: production-\n");
    let long = SERVICE.replace("web", &"w".repeat(60));
    let expected = ["prod/kustomization.yaml:2: error invalid-name"];
    let buffer =
        project.run_with_input("--format json --stdin-filename base/service.yaml -", &long);
    assert_eq!(buffer.findings(), expected);
    assert_eq!(project.findings("base/service.yaml"), NONE);
    project.write("base/service.yaml", long);
    assert_eq!(project.findings("base/service.yaml"), expected);
}

#[test]
fn a_listed_file_is_checked_whatever_its_name_and_gitignore_say() {
    let project = overlays();
    project.write(".gitignore", "*.txt\n");
    project.write("base/kustomization.yaml", "resources: [service.txt]\n");
    project.write("base/service.txt", SERVICE.replace("80", "80000"));
    assert_eq!(project.findings(""), ["base/service.txt:7: error out-of-range"]);
}

#[test]
fn a_base_may_have_the_name_of_a_manifest() {
    let project = Project::repository(&[
        ("web.yaml/kustomization.yaml", "resources: [service]\n"),
        ("web.yaml/service", &SERVICE.replace("80", "80000")),
        ("prod/kustomization.yaml", "resources: [../web.yaml]\n"),
    ]);
    let run = project.run("web.yaml/service --format json");
    assert_eq!(run.findings(), ["web.yaml/service:7: error out-of-range"]);
    assert_eq!(run.json()["findings"][0]["units"][0]["name"], "prod");
}

#[test]
fn a_comment_and_a_fix_work_on_the_patch() {
    let project = overlays();
    project
        .write("prod/kustomization.yaml", "resources: [../base]\npatches: [{path: type.yaml}]\n");
    let patch = "apiVersion: v1\nkind: Service\nmetadata: {name: web}\nspec:\n  Type: NodePort";
    project.write("prod/type.yaml", format!("{patch} # crdlint: ignore[unknown-field]\n"));
    assert_eq!(project.findings(""), NONE);
    project.write("prod/type.yaml", patch);
    assert_eq!(project.findings(""), ["prod/type.yaml:5: error unknown-field"]);
    assert_eq!(project.run("--fix").code, 0);
    assert_eq!(project.read("prod/type.yaml"), patch.replace("Type", "type"));
}

#[test]
fn a_partial_build_is_checked_and_says_what_it_left_out() {
    let project = overlays();
    let remote = "resources: [../base, 'https://example.com/db.yaml']\nreplicas: [{name: db, count: 2}]\nnamePrefix: Prod-\n";
    project.write("prod/kustomization.yaml", remote);
    let run = project.run("--format json");
    assert_eq!(run.findings(), ["prod/kustomization.yaml:3: error invalid-name"]);
    assert!(run.stderr.contains("a remote base or file"), "{}", run.stderr);
}

#[test]
fn scaffolding_is_built_only_where_it_is_named() {
    let project = overlays();
    project.write("templates/app/kustomization.yaml", "resources: [APP.yaml]\n");
    project.write("templates/service.yaml", SERVICE.replace("web", "APP"));
    let run = project.run("");
    assert!(run.code == 0 && run.stderr.contains("templates/app"), "{}", run.text());
    assert_eq!(
        project.findings("templates/app"),
        ["templates/app/kustomization.yaml:1: error missing-file"]
    );
}

#[test]
fn a_setting_of_a_base_is_unused_only_if_no_overlay_has_a_use_for_it() {
    let project = overlays();
    let patch = "patches:\n  - target: {kind: ConfigMap}\n    patch: '- {op: add, path: /immutable, value: true}'\n";
    project.write("frozen/kustomization.yaml", format!("kind: Component\n{patch}"));
    let user = "resources: [../base]\ncomponents: [../frozen]\n";
    project.write("dev/kustomization.yaml", user);
    project.write("prod/kustomization.yaml", user);
    assert_eq!(project.findings(""), ["frozen/kustomization.yaml:3: warning unused-setting"]);
    project
        .write("prod/kustomization.yaml", format!("{user}configMapGenerator: [{{name: flags}}]\n"));
    assert_eq!(project.findings(""), NONE);
}

#[test]
fn a_placeholder_from_an_overlay_or_a_generator_is_unknown() {
    let project = overlays();
    let settings = "\
resources: [../base]
namespace: ${NAMESPACE}
patches: [{target: {kind: Service}, patch: '- {op: add, path: /spec/ports/0/port, value: \"${PORT}\"}'}]
secretGenerator: [{name: pull, type: kubernetes.io/dockerconfigjson, envs: [pull.env]}]
";
    project.write("prod/kustomization.yaml", settings);
    project.write("prod/pull.env", ".dockerconfigjson=ENC[AES256_GCM,data:aa]\n");
    assert_eq!(project.findings(""), NONE);
    project.write("prod/pull.env", ".dockerconfigjson=plain\n");
    assert_eq!(project.run("prod/pull.env").code, 1);
}

#[test]
fn a_key_that_a_patch_names_is_not_renamed() {
    let project = overlays();
    let misspelled = format!("{SERVICE}  Type: NodePort\n");
    project.write("base/service.yaml", &misspelled);
    let patch = "patches: [{target: {kind: Service}, patch: '- {op: remove, path: /spec/Type}'}]";
    project.write("prod/kustomization.yaml", format!("resources: [../base]\n{patch}\n"));
    assert_eq!(project.run("--fix").code, 1);
    assert_eq!(project.read("base/service.yaml"), misspelled);
}

#[test]
fn a_resource_meets_its_crd_as_its_own_overlay_patches_it() {
    let project = overlays();
    project.write("base/kustomization.yaml", "resources: [crd.yaml, backup.yaml]\n");
    project.write("base/crd.yaml", CRD);
    project.write("base/backup.yaml", backup("a", "north\n  tier: cold"));
    let path = "/spec/versions/0/schema/openAPIV3Schema/properties/spec/properties/tier";
    let patch = format!("- {{op: add, path: {path}, value: {{type: string}}}}");
    let patches =
        format!("patches: [{{target: {{kind: CustomResourceDefinition}}, patch: '{patch}'}}]");
    project.write("prod/kustomization.yaml", format!("resources: [../base]\n{patches}\n"));
    assert_eq!(project.findings("prod"), NONE);
    let report = project.run("--format json").json();
    let dev = serde_json::json!([{"name": "dev", "cluster": null, "object": "a"}]);
    assert_eq!(report["findings"][0]["units"], dev);
}

#[test]
fn the_target_namespace_of_flux_reaches_a_subject() {
    let project = overlays();
    let binding = "\
{apiVersion: v1, kind: ServiceAccount, metadata: {name: web}}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: web}
roleRef: {kind: ClusterRole, name: view}
subjects: [{kind: ServiceAccount, name: web}]
";
    project.write("base/service.yaml", binding);
    let flux = "apiVersion: kustomize.toolkit.fluxcd.io/v1\nkind: Kustomization\nmetadata: {name: a}\nspec: {path: ./prod, targetNamespace: shop}\n";
    project.write("flux.yaml", flux);
    assert_eq!(project.run("prod flux.yaml").code, 0);
    assert_eq!(project.run("dev flux.yaml").code, 1);
}

#[test]
fn a_baseline_of_the_first_release_covers_its_patches() {
    let project = overlays();
    let json_patch =
        "patches: [{target: {kind: Service}, patch: '- {op: add, path: /spec/tpye, value: a}'}]";
    project.write("dev/kustomization.yaml", format!("resources: [../base]\n{json_patch}\n"));
    project
        .write("prod/kustomization.yaml", "resources: [../base]\npatches: [{path: stale.yaml}]\n");
    project.write("prod/stale.yaml", SERVICE.replace("web", "old"));
    assert_eq!(project.findings("").len(), 2);
    let baseline = r#"{"version": 1, "findings": [
        {"file": "dev/kustomization.yaml", "rule": "unknown-field", "severity": "error", "path": "spec.tpye"},
        {"file": "prod/stale.yaml", "rule": "undefined-name", "severity": "error", "object": "Service old", "path": "metadata.name"}
    ]}"#;
    project.write(".crdlint/baseline.json", baseline);
    assert_eq!(project.findings(""), NONE);
}

#[test]
fn a_builds_own_crd_wins_over_a_nearer_one() {
    let crd = |colour: &str| {
        format!(
            "apiVersion: apiextensions.k8s.io/v1\nkind: CustomResourceDefinition\nmetadata: {{name: kites.toys.example.com}}\nspec:\n  \
             group: toys.example.com\n  names: {{kind: Kite, plural: kites}}\n  scope: Namespaced\n  versions:\n  - {{name: v1, served: true, storage: true, \
             schema: {{openAPIV3Schema: {{type: object, properties: {{colour: {{type: string, enum: [{colour}]}}}}}}}}}}\n"
        )
    };
    let kite = "apiVersion: toys.example.com/v1\nkind: Kite\nmetadata: {name: a}\ncolour: red\n";
    let project = Project::repository(&[
        ("apps/crd.yaml", &crd("blue")),
        ("apps/web/kite.yaml", kite),
        ("apps/web/kustomization.yaml", "resources: [kite.yaml, ../../crds/kite.yaml]\n"),
        ("crds/kite.yaml", &crd("red")),
    ]);
    assert_eq!(project.findings("."), [""; 0]);
    project.write("apps/web/kite.yaml", kite.replace("red", "blue"));
    assert_eq!(project.findings("."), ["apps/web/kite.yaml:4: error invalid-enum-value"]);
}
