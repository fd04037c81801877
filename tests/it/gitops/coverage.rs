//! What a run says of the things that it did not check.

use serde_json::json;

use super::{claim, flux};
use crate::support::Project;

fn project() -> Project {
    let other = flux("tenant", "./", "").replace("name: flux-system}", "name: tenant}");
    Project::repository(&[
        ("cluster/apps.yaml", &flux("apps", "./apps", "")),
        ("cluster/tenant.yaml", &other),
        ("apps/claim.yaml", &claim("fast", "1Gi")),
        (
            "apps/web.yaml",
            "apiVersion: helm.toolkit.fluxcd.io/v2\nkind: HelmRelease\nmetadata: {name: web, namespace: shop}\n",
        ),
    ])
}

#[test]
fn the_summary_never_passes_a_helm_release_off_as_checked() {
    let project = project();
    for format in ["pretty", "github"] {
        let run = project.run(&format!("--format {format}"));
        let line = "Not everything is checked. 1 Helm release: chart not known; 1 unit: from another source (see --coverage)";
        assert_eq!(run.stdout.lines().last(), Some(line));
        assert_eq!(run.stdout.matches("no CRD for").count(), 1, "{}", run.stdout);
    }
    assert_eq!(project.run("--format short").stdout.matches("no CRD for").count(), 2);
}

#[test]
fn the_json_report_counts_by_reason() {
    let coverage = &project().run("--format json").json()["coverage"];
    assert_eq!(coverage["checked"], json!({"objects": 1, "units": 2, "clusters": 1}));
    let gaps = coverage["unchecked"].as_array().unwrap().iter();
    let gaps: Vec<_> =
        gaps.map(|gap| format!("{} {}", gap["count"], gap["reason"].as_str().unwrap())).collect();
    assert_eq!(gaps, ["3 missing-schema", "1 helm-unknown-chart", "1 other-source"]);
    assert!(coverage.get("clusters").is_none());
}

#[test]
fn the_tree_lists_each_unit_and_a_remedy_for_each_gap() {
    let project = project();
    let text = project.run("--coverage --kubernetes-version 1.34").stdout;
    let tree = "\
Cluster cluster, Kubernetes 1.34
  apps (Flux Kustomization, apps): 2 objects
    - 1 object: no schema
    web (Helm release): 0 objects
      - 1 Helm release: chart not known
  tenant (Flux Kustomization): 0 objects
    - 1 unit: from another source
";
    assert!(
        text.contains(tree)
            && text.contains("  1 unit: from another source\n    help: run crdlint in that"),
        "{text}"
    );
    let units = &project.run("--coverage --format json").json()["coverage"]["clusters"][0]["units"];
    assert_eq!((&units[0]["name"], &units[0]["objects"]), (&json!("apps"), &json!(2)));
    assert!(project.run("--coverage --format short").stderr.contains("Cluster cluster"));
    for _ in 0..2 {
        assert_eq!(project.run("--coverage --output pretty=report.txt").code, 0);
    }
}
