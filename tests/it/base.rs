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

/// A claim of 1Gi with more in its `metadata` and, on line 4, its `spec`.
fn claim(metadata: &str, spec: &str) -> String {
    format!(
        "apiVersion: v1\nkind: PersistentVolumeClaim\nmetadata: {{name: data, {metadata}}}\n\
         spec: {{accessModes: [ReadWriteOnce], resources: {{requests: {{storage: 1Gi}}}}, {spec}}}\n"
    )
}

const CHANGED_CLAIM: [&str; 1] = ["new/a.yaml:4: error immutable-field"];

fn update(old: &str, new: &str) -> Vec<String> {
    Project::new(&[("old/a.yaml", old), ("new/a.yaml", new)]).findings("new --base-dir old")
}

#[test]
fn what_the_cluster_filled_in_is_no_change() {
    let bound = "volumeName: pv-1, storageClassName: fast";
    assert_eq!(update(&claim("uid: a", bound), &claim("", "")), NONE);
    assert_eq!(update(&claim("uid: a", bound), &claim("", "volumeName: pv-2")), CHANGED_CLAIM);
    let applied = r#"uid: a, annotations: {kubectl.kubernetes.io/last-applied-configuration: '{"spec": {"volumeName": "pv-1"}}'}"#;
    assert_eq!(update(&claim(applied, bound), &claim("", "")), CHANGED_CLAIM);
}

#[test]
fn a_stored_object_was_applied_whatever_its_faults() {
    let stored = claim("uid: a", "volumeName: pv-1, novelty: 1");
    assert_eq!(update(&stored, &claim("", "volumeName: pv-2")), CHANGED_CLAIM);
}

#[test]
fn a_dump_of_one_namespace_pairs_with_manifests_that_name_none() {
    let (stored, new) =
        (claim("uid: a, namespace: shop", "volumeName: pv-1"), claim("", "volumeName: pv-2"));
    assert_eq!(update(&stored, &new), CHANGED_CLAIM);
    assert_eq!(update(&stored, &claim("namespace: test", "volumeName: pv-2")), NONE);
    let other = stored.replace("shop", "test").replace("name: data", "name: logs");
    assert_eq!(update(&format!("{stored}---\n{other}"), &new), NONE);
}

#[test]
fn a_base_folder_that_pairs_nothing_is_pointed_out() {
    let project = Project::new(&[("old/a.yaml", ""), ("new/a.yaml", &claim("", ""))]);
    assert!(project.run("new --base-dir old").stderr.contains("nothing is compared"));
    project.write("old/a.yaml", claim("", ""));
    assert_eq!(project.run("new --base-dir old").stderr, "");
}

#[cfg(unix)]
#[test]
fn a_change_behind_a_link_is_seen() {
    let project = repository();
    std::fs::create_dir(project.path().join("env")).unwrap();
    for (target, link) in [("../dev/a.yaml", "env/file.yaml"), ("../prod", "env/folder")] {
        std::os::unix::fs::symlink(target, project.path().join(link)).unwrap();
    }
    project.commit();
    project.write("dev/a.yaml", backup("a", "east"));
    project.write("prod/a.yaml", backup("a", "east"));
    assert_eq!(
        project.findings("env crd.yaml --base HEAD"),
        ["env/file.yaml:6: error immutable-field", "env/folder/a.yaml:6: error immutable-field"]
    );
}

#[test]
fn a_hook_is_made_anew_unless_its_policy_keeps_it() {
    let hook =
        |annotations: &str| claim(&format!("annotations: {{{annotations}}}"), "volumeName: pv-2");
    let old = claim("", "volumeName: pv-1");
    assert_eq!(update(&old, &hook("argocd.argoproj.io/hook: PreSync")), NONE);
    assert_eq!(update(&old, &hook("helm.sh/hook: pre-upgrade")), NONE);
    let kept = hook("helm.sh/hook: pre-upgrade, helm.sh/hook-delete-policy: hook-failed");
    assert_eq!(update(&old, &kept), CHANGED_CLAIM);
}

#[test]
fn a_custom_resource_is_doubted_where_its_old_value_does_not_fit() {
    let crd = CRD.replace("is stored.\n", "is stored.\n                  enum: [north, south]\n");
    let severity = |old: String| {
        let project = Project::repository(&[("crd.yaml", &crd), ("a.yaml", &old)]);
        project.write("a.yaml", backup("a", "north"));
        project.findings("--base HEAD")
    };
    let (doubted, sure) =
        (["a.yaml:6: warning immutable-field"], ["a.yaml:6: error immutable-field"]);
    let older = |text: String| text.replace("/v1", "/v1alpha1");
    assert_eq!(severity(backup("a", "nort")), doubted);
    assert_eq!(severity(backup("a", "south\n  days: 1")), sure);
    assert_eq!(severity(older(backup("a", "south"))), sure);
    assert_eq!(severity(older(backup("a", "south\n  days: 1"))), doubted);
}

#[test]
fn a_crd_rule_changes_with_the_spaces_in_its_strings_alone() {
    let crd = |rule: &str| CRD.replace("self == oldSelf", rule);
    assert_eq!(update(&crd("self != 'a b'"), &crd("self!='a b'")), NONE);
    assert_eq!(
        update(&crd("self != 'a b'"), &crd("self != 'ab'")),
        ["new/a.yaml:31: warning breaking-crd-change"]
    );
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
fn a_dropped_patch_lets_the_value_of_the_base_through() {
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
    assert_eq!(project.findings("--base HEAD"), ["a.yaml:6: error immutable-field"]);
}

#[test]
fn a_move_from_a_beta_api_may_spell_out_the_selector() {
    let old = deployment("web").replace("apps/v1", "extensions/v1beta1");
    let old = old.replace("  selector:\n    matchLabels:\n      app: web\n", "");
    assert_eq!(update(&old, &deployment("web")), NONE);
    assert_eq!(update(&old, &deployment("api")), ["new/a.yaml:8: error immutable-field"]);
}

#[test]
fn an_object_that_every_overlay_renames_is_new() {
    let overlay = |suffix: &str| format!("resources: [../base]\nnameSuffix: -{suffix}\n");
    let project = Project::repository(&[
        ("base/web.yaml", &deployment("old")),
        ("base/kustomization.yaml", "resources: [web.yaml]\n"),
        ("dev/kustomization.yaml", &overlay("dev")),
        ("prod/kustomization.yaml", &overlay("prod")),
    ]);
    project.write("base/web.yaml", deployment("new"));
    project.write("dev/kustomization.yaml", overlay("dev2"));
    assert_eq!(project.findings("--base HEAD"), ["base/web.yaml:8: error immutable-field"]);
    project.write("prod/kustomization.yaml", overlay("prod2"));
    assert_eq!(project.findings("--base HEAD"), NONE);
}

#[test]
fn a_name_with_a_variable_may_be_another_objects() {
    let named = |label| deployment(label).replacen("name: web", "name: web-${VERSION}", 1);
    assert_eq!(update(&named("old"), &named("new")), ["new/a.yaml:8: warning immutable-field"]);
}
