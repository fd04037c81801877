//! `--base` and `--base-dir`.

use crate::samples::{CRD, NONE, backup, deployment};
use crate::support::Project;

fn repository() -> Project {
    Project::repository(&[
        ("crd.yaml", CRD),
        ("dev/a.yaml", &backup("a", "north")),
        ("prod/a.yaml", &backup("a", "south")),
    ])
}

#[test]
fn an_object_is_compared_with_itself_in_the_same_file() {
    let project = repository();
    assert_eq!(project.findings("--base HEAD"), NONE);
    project.write("prod/a.yaml", backup("a", "north"));
    project.write("test/a.yaml", backup("a", "west"));
    assert_eq!(project.findings("--base HEAD"), ["prod/a.yaml:6: error immutable-field"]);
    assert_eq!(
        project.findings("prod/a.yaml --base HEAD"),
        ["prod/a.yaml:6: error immutable-field"]
    );
}

#[test]
fn the_base_is_where_the_branch_left() {
    let project = repository();
    project.git("branch feature");
    project.write("dev/a.yaml", backup("a", "east"));
    project.commit();
    project.git("checkout -q feature");
    assert_eq!(project.findings("--base main"), NONE);
}

#[test]
fn an_object_is_followed_into_another_file() {
    let project = repository();
    std::fs::remove_file(project.path().join("dev/a.yaml")).unwrap();
    project.write("dev/all.yaml", format!("{}---\n{}", backup("b", "east"), backup("a", "east")));
    assert_eq!(project.findings("--base HEAD"), ["dev/all.yaml:15: error immutable-field"]);
}

#[test]
fn an_unsaved_buffer_has_a_base_too() {
    let run = repository().run_with_input(
        "- --stdin-filename dev/a.yaml --base HEAD --format json",
        &backup("a", "east"),
    );
    assert_eq!(run.findings(), ["dev/a.yaml:6: error immutable-field"]);
}

#[test]
fn a_base_that_is_not_there_stops_the_run() {
    let origin = repository();
    origin.git("branch old");
    origin.commit();
    let run = origin.run("--base nowhere");
    assert!(run.code == 2 && run.stderr.contains("git fetch"), "{}", run.stderr);
    assert_eq!(origin.run("--base-dir nowhere").code, 2);
    let clone = Project::new(&[]);
    clone.git(&format!(
        "clone -q --depth 1 --no-single-branch file://{} .",
        origin.path().display()
    ));
    let run = clone.run("--base origin/old");
    assert!(run.code == 2 && run.stderr.contains("fetch-depth: 0"), "{}", run.stderr);
}

#[test]
fn a_cluster_dump_serves_as_a_base() {
    let stored =
        deployment("old").replace("  name: web\nspec", "  name: web\n  namespace: default\nspec");
    let dump = format!("apiVersion: v1\nkind: List\nitems:\n- {}", stored.replace('\n', "\n  "));
    let project = Project::new(&[("dump/all.yaml", &dump), ("apps/web.yaml", &deployment("new"))]);
    for base in ["dump", "dump/all.yaml"] {
        assert_eq!(
            project.findings(&format!("apps --base-dir {base}")),
            ["apps/web.yaml:8: error immutable-field"]
        );
    }
}

#[test]
fn a_change_that_gitops_will_force_is_a_warning() {
    let project = Project::repository(&[("apps/web.yaml", &deployment("old"))]);
    for annotation in [
        "kustomize.toolkit.fluxcd.io/force: enabled",
        "argocd.argoproj.io/sync-options: 'Force=true,Replace=true'",
    ] {
        project.write(
            "apps/web.yaml",
            deployment("new").replace(
                "metadata:\n  name: web",
                &format!("metadata:\n  {{name: web, annotations: {{{annotation}}}}}"),
            ),
        );
        assert_eq!(project.findings("--base HEAD"), ["apps/web.yaml:8: warning immutable-field"]);
    }
    project.write("apps/web.yaml", deployment("new"));
    project.write("flux.yaml", "apiVersion: kustomize.toolkit.fluxcd.io/v1\nkind: Kustomization\nmetadata: {name: apps}\nspec: {path: ./apps, force: true}\n");
    assert_eq!(project.findings("--base HEAD")[0], "apps/web.yaml:8: warning immutable-field");
}

#[test]
fn repairing_a_manifest_that_was_refused_is_no_error() {
    let project = Project::repository(&[(
        "web.yaml",
        &deployment("web").replacen("app: web", "app: typo", 1),
    )]);
    project.write("web.yaml", deployment("web"));
    assert_eq!(project.findings("--base HEAD"), ["web.yaml:8: warning immutable-field"]);
}

#[test]
fn a_patch_counts_only_for_what_it_sets_before_and_after() {
    let patch = |spec: &str| {
        format!(
            "apiVersion: storage.example.com/v1\nkind: Backup\nmetadata: {{name: a}}\nspec: {{{spec}}}\n"
        )
    };
    let project = Project::repository(&[
        ("crd.yaml", CRD),
        ("a.yaml", &backup("a", "north")),
        ("change.yaml", &patch("region: south")),
        ("kustomization.yaml", "resources: [a.yaml]\npatches: [{path: change.yaml}]\n"),
    ]);
    project.write("change.yaml", patch("region: east"));
    assert_eq!(project.findings("--base HEAD"), ["change.yaml:4: error immutable-field"]);
    project.write("change.yaml", patch("keepDays: 3"));
    assert_eq!(project.findings("--base HEAD"), NONE);
}
