//! What holds within one cluster, and not across two.

use super::{claim, findings, flux};
use crate::samples::{CRD, NONE, backup};
use crate::support::Project;

fn two_clusters() -> Project {
    Project::repository(&[
        ("clusters/east/apps.yaml", &flux("apps", "./apps", "targetNamespace: shop")),
        ("clusters/west/apps.yaml", &flux("apps", "./apps", "targetNamespace: shop")),
        ("apps/claim.yaml", &claim("fast", "1Gi")),
    ])
}

#[test]
fn one_line_that_breaks_two_clusters_is_one_finding_that_names_them() {
    let project = two_clusters();
    project.write("apps/claim.yaml", claim("fast", "1GB"));
    project.write("crdlint.toml", "[[cluster]]\nname = \"dawn\"\nentry = \"clusters/east\"\n");
    assert_eq!(findings(&project, "."), ["apps/claim.yaml:7: error invalid-format"]);
    let units = serde_json::json!([
        {"name": "apps", "cluster": "clusters/west", "object": "data"},
        {"name": "apps", "cluster": "dawn", "object": "data"},
    ]);
    assert_eq!(project.run("--format json").json()["findings"][0]["units"], units);
}

#[test]
fn each_cluster_has_its_own_release() {
    let project = two_clusters();
    project.write(
        "apps/budget.yaml",
        "apiVersion: policy/v1beta1\nkind: PodDisruptionBudget\nmetadata: {name: a}\n",
    );
    let release =
        |name| format!("[[cluster]]\nentry = \"clusters/{name}\"\nkubernetes-version = \"1.20\"\n");
    project.write("crdlint.toml", release("east"));
    let report = project.run("--format json").json();
    assert_eq!(report["findings"][0]["rule"], "removed-api");
    assert_eq!(report["findings"][0]["units"].as_array().unwrap().len(), 1);
    project.write("crdlint.toml", release("east") + &release("west"));
    assert_eq!(findings(&project, "."), NONE);
    assert_eq!(project.run("--kubernetes-version 1.30").code, 1);
}

#[test]
fn the_crd_that_a_cluster_builds_wins_over_a_nearer_one() {
    let project = two_clusters();
    project.write("apps/backup.yaml", backup("a", "north"));
    project.write("near.yaml", CRD.replace("region", "area"));
    project.write("vendor/far/crd.yaml", CRD);
    project.write("clusters/east/crds.yaml", flux("crds", "./vendor/far", ""));
    let report = project.run("--format json").json();
    let unknown = report["findings"]
        .as_array()
        .unwrap()
        .iter()
        .find(|it| it["rule"] == "unknown-field")
        .unwrap();
    assert_eq!(
        unknown["units"],
        serde_json::json!([{"name": "apps", "cluster": "clusters/west", "object": "a"}])
    );
}

#[test]
fn a_dependency_must_be_in_the_same_cluster() {
    let project = two_clusters();
    project.write(
        "clusters/east/more.yaml",
        flux("more", "./more", "dependsOn: [{name: apsp}, {name: apps}, {name: flux-system}]"),
    );
    project.write("more/.keep", "");
    assert_eq!(findings(&project, "."), ["clusters/east/more.yaml:7: warning broken-reference"]);
    project.write("clusters/east/more.yaml", flux("more", "./more", "dependsOn: [{name: apps}]"));
    project.write("clusters/west/more.yaml", flux("more", "./more", ""));
    project.write("clusters/west/apps.yaml", flux("apps", "./apps", "dependsOn: [{name: more}]"));
    assert_eq!(findings(&project, "."), NONE);
    project.write("clusters/east/apps.yaml", flux("apps", "./apps", "dependsOn: [{name: more}]"));
    assert_eq!(findings(&project, "."), ["clusters/east/more.yaml:7: error dependency-cycle"]);
}

#[test]
fn two_units_of_one_cluster_may_not_own_one_object() {
    let project = two_clusters();
    assert_eq!(findings(&project, "."), NONE);
    project.write("clusters/east/again.yaml", flux("again", "./apps", ""));
    assert_eq!(findings(&project, "."), ["apps/claim.yaml:3: warning duplicate-object"]);
}

#[test]
fn a_new_cluster_creates_its_objects() {
    let project = two_clusters();
    project.write("clusters/north/apps.yaml", flux("apps", "./apps", "patches:\n- target: {name: data}\n  patch: '- {op: replace, path: /spec/storageClassName, value: slow}'"));
    assert_eq!(findings(&project, "--base HEAD"), NONE);
    project.write("clusters/east/apps.yaml", project.read("clusters/north/apps.yaml"));
    assert_eq!(
        findings(&project, "--base HEAD"),
        ["clusters/east/apps.yaml:9: error immutable-field"]
    );
}

#[test]
fn what_only_server_side_apply_refuses_is_an_error_under_flux() {
    let pod = "apiVersion: v1\nkind: Pod\nmetadata: {name: a, namespace: shop}\nspec:\n  containers:\n  - {name: a, image: a, env: [{name: A}, {name: A}]}\n";
    let project = two_clusters();
    project.write("apps/pod.yaml", pod);
    project.write("loose.yaml", pod);
    assert_eq!(
        findings(&project, "."),
        ["apps/pod.yaml:6: error suspicious-value", "loose.yaml:6: warning suspicious-value"]
    );
}

#[test]
fn a_source_that_nothing_defines_is_reported() {
    let project = two_clusters();
    project.write(
        "clusters/east/more.yaml",
        flux("more", "./", "").replace("name: flux-system}", "name: tenant}"),
    );
    assert_eq!(findings(&project, "."), ["clusters/east/more.yaml:5: warning broken-reference"]);
}
