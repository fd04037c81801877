//! Real pushes to a bare repository, with the hook installed.

use crate::admission::{ENFORCING, LAX, POD};
use crate::gitops::{claim, flux};
use crate::samples::{CRD, backup, config_map};
use crate::support::{Project, Run};

struct Clone {
    project: Project,
    _remote: Project,
}

impl Clone {
    /// Nothing is pushed yet.
    fn new(files: &[(&str, &str)]) -> Self {
        let (project, remote) = (Project::repository(files), Project::new(&[]));
        remote.git("init -q --bare -b main");
        project.git(&format!("remote add origin {}", remote.path().display()));
        assert_eq!(project.run("pre-push --install").code, 0);
        Self { project, _remote: remote }
    }

    fn with_backup() -> Self {
        let clone = Self::new(&[("crd.yaml", CRD), ("a.yaml", &backup("a", "north"))]);
        clone.passes("-u origin main");
        clone
    }

    fn commit(&self, path: &str, text: &str) {
        self.project.write(path, text);
        self.project.commit();
    }

    fn add_submodule(&self, inner: &Project, path: &str) {
        let url = inner.path().display();
        self.project.git(&format!("-c protocol.file.allow=always submodule -q add {url} {path}"));
        self.project.commit();
    }

    fn push(&self, arguments: &str) -> Run {
        Run::of(self.project.command("git").arg("push").args(arguments.split_whitespace()), "")
    }

    fn passes(&self, arguments: &str) {
        let run = self.push(arguments);
        assert_eq!(run.code, 0, "{}{}", run.stdout, run.stderr);
    }

    fn is_stopped_by(&self, rule: &str, arguments: &str) -> String {
        let run = self.push(arguments);
        assert!(
            run.code != 0 && run.stdout.contains(&format!("error[{rule}]")),
            "{}{}",
            run.stdout,
            run.stderr
        );
        run.stdout
    }
}

#[test]
fn an_immutable_change_is_stopped_and_a_label_goes_through() {
    let clone = Clone::with_backup();
    clone.commit("a.yaml", &backup("a\n  labels: {team: shop}", "north"));
    clone.passes("");
    clone.commit("a.yaml", &backup("a", "south"));
    let report = clone.is_stopped_by("immutable-field", "");
    assert!(report.contains("region: north") && report.contains("region: south"), "{report}");
}

#[test]
fn the_commit_is_judged_and_not_the_working_tree() {
    let clone = Clone::with_backup();
    clone.commit("b.yaml", &config_map("good"));
    clone.project.write("b.yaml", config_map("Bad"));
    clone.passes("");
    clone.project.commit();
    clone.project.write("b.yaml", config_map("good"));
    clone.is_stopped_by("invalid-name", "");
}

#[test]
fn a_first_push_is_checked_whole_and_a_later_one_by_its_changes() {
    let clone = Clone::new(&[("old.yaml", &config_map("Bad"))]);
    clone.is_stopped_by("invalid-name", "origin main");
    clone.passes("--no-verify -u origin main");
    clone.commit("new.yaml", &config_map("good"));
    clone.passes("");
    Clone::new(&[("notes.txt", "no manifest")]).passes("origin main");
}

#[test]
fn a_new_branch_is_compared_with_where_it_left() {
    let clone = Clone::with_backup();
    clone.project.git("checkout -q -b feature");
    clone.commit("a.yaml", &backup("a", "south"));
    clone.commit("notes.txt", "later");
    clone.project.git("checkout -q main");
    clone.is_stopped_by("immutable-field", "origin main feature");
}

#[test]
fn tags_deletions_and_force_pushes_are_understood() {
    let clone = Clone::with_backup();
    clone.project.git("tag -a -m release v1");
    clone.project.git("tag of-a-blob HEAD:a.yaml");
    clone.passes("origin v1 of-a-blob main:spare");
    clone.passes("origin --delete spare v1");
    clone.project.write("a.yaml", backup("a", "south"));
    clone.project.git("commit -q -a --amend -m rewritten");
    clone.is_stopped_by("immutable-field", "--force");
}

#[test]
fn a_changed_crd_brings_its_objects_under_check() {
    let clone = Clone::with_backup();
    clone.commit("crd.yaml", &CRD.replace("[region, volumeRef]", "[region, volumeRef, tier]"));
    assert!(clone.is_stopped_by("missing-field", "").contains("in Backup a"));
}

#[test]
fn a_deleted_file_that_a_kustomization_names_is_noticed() {
    let clone = Clone::with_backup();
    clone.commit("kustomization.yaml", "resources: [a.yaml]\n");
    clone.passes("");
    clone.project.git("rm -q a.yaml");
    clone.project.commit();
    clone.is_stopped_by("missing-file", "");
}

#[test]
fn a_linked_worktree_uses_the_same_hook() {
    let (clone, linked) = (Clone::with_backup(), Project::new(&[]));
    clone.project.git(&format!("worktree add -q -b linked {}", linked.path().display()));
    linked.write("a.yaml", backup("a", "south"));
    linked.commit();
    let run = Run::of(linked.command("git").args(["push", "origin", "linked"]), "");
    assert!(run.code != 0 && run.stdout.contains("immutable-field"), "{}", run.stderr);
}

#[test]
fn install_honours_the_hooks_path_and_spares_another_hook() {
    let project = Project::repository(&[("hooks/pre-push", "#!/bin/sh\nmine\n")]);
    project.git("config core.hooksPath hooks");
    assert_eq!(project.run("pre-push --install").code, 2);
    assert_eq!(project.read("hooks/pre-push"), "#!/bin/sh\nmine\n");
    project.git("config core.hooksPath other");
    assert_eq!(project.run("pre-push --install").code, 0);
    assert_eq!(project.run("pre-push --install --deny-warnings").code, 0);
    assert!(project.read("other/pre-push").contains("pre-push --deny-warnings"));
}

#[test]
fn a_rebased_branch_answers_only_for_its_own_changes() {
    let clone = Clone::with_backup();
    clone.project.git("checkout -q -b feature");
    clone.commit("b.yaml", &config_map("good"));
    clone.passes("origin feature main:live");
    clone.project.git("checkout -q main");
    clone.commit("a.yaml", &backup("a", "south"));
    clone.passes("--no-verify");
    clone.project.git("rebase -q main feature");
    clone.passes("--force origin feature");
    let report = clone.is_stopped_by("immutable-field", "origin main:live");
    assert!(report.contains("pushed to live") && report.contains("base "), "{report}");
}

#[test]
fn a_fork_that_was_never_fetched_has_the_base_of_its_origin() {
    let (clone, fork) = (Clone::with_backup(), Project::new(&[]));
    fork.git(&format!("clone -q --bare {} .", clone.project.path().display()));
    clone.project.git(&format!("remote add fork {}", fork.path().display()));
    clone.commit("a.yaml", &backup("a", "south"));
    clone.is_stopped_by("immutable-field", "fork main:feature");
    clone.is_stopped_by("immutable-field", &format!("{} main:feature", fork.path().display()));
}

#[test]
fn a_bare_repository_can_push() {
    let (clone, bare) = (Clone::with_backup(), Project::new(&[]));
    clone.commit("a.yaml", &backup("a", "south"));
    bare.git(&format!("clone -q --bare {} .", clone.project.path().display()));
    assert_eq!(bare.run("pre-push --install").code, 0);
    let remote = clone.project.git("remote get-url origin");
    let run = Run::of(bare.command("git").args(["push", &remote, "main"]), "");
    assert!(run.code != 0 && run.stdout.contains("immutable-field"), "{}", run.stderr);
}

#[test]
fn a_submodule_lends_its_crds() {
    let crds = Project::repository(&[("crd.yaml", CRD), ("other.yaml", &config_map("Bad"))]);
    let clone = Clone::new(&[("a.yaml", &backup("a", "north"))]);
    clone.add_submodule(&crds, "vendor");
    clone.passes("-u origin main");
    clone.commit("a.yaml", &backup("a", "south"));
    clone.is_stopped_by("immutable-field", "");
}

#[test]
fn a_folder_that_holds_only_a_submodule_is_in_the_commit() {
    let app = Project::repository(&[("app/claim.yaml", &claim("${CLASS}", "1Gi"))]);
    for path in ["./vendor", "./vendor/shop/app"] {
        let unit =
            |class| flux("app", path, &format!("postBuild: {{substitute: {{CLASS: {class}}}}}"));
        let clone = Clone::new(&[("cluster/app.yaml", &unit("slow"))]);
        clone.add_submodule(&app, "vendor/shop");
        clone.passes("-u origin main");
        clone.commit("cluster/app.yaml", &unit("fast"));
        clone.is_stopped_by("immutable-field", "");
    }
}

#[test]
fn an_absent_submodule_is_named_where_the_push_reaches_its_unit() {
    let app = Project::repository(&[("a.yaml", &config_map("a"))]);
    let unit = flux("app", "./vendor", "");
    let clone = Clone::new(&[("cluster/app.yaml", &unit)]);
    clone.add_submodule(&app, "vendor/shop");
    clone.project.git("submodule -q deinit vendor/shop");
    std::fs::remove_dir_all(clone.project.path().join(".git/modules")).unwrap();
    clone.passes("-u origin main");
    for (path, text, is_named) in [
        ("other/b.yaml", config_map("b"), false),
        ("cluster/app.yaml", format!("{unit}  prune: true\n"), true),
    ] {
        clone.commit(path, &text);
        let run = clone.push("");
        assert_eq!(run.code, 0, "{}", run.text());
        assert_eq!(run.text().contains("is not checked: vendor/shop"), is_named, "{}", run.text());
    }
}

#[test]
fn pre_commit_names_the_commits_in_variables() {
    let clone = Clone::with_backup();
    clone.commit("a.yaml", &backup("a", "south"));
    let mut command = clone.project.command(crate::support::CRDLINT);
    command.args(["pre-push", "--format", "json"]);
    command.env("PRE_COMMIT_FROM_REF", "HEAD~1").env("PRE_COMMIT_TO_REF", "HEAD");
    assert_eq!(Run::of(&mut command, "").findings(), ["a.yaml:6: error immutable-field"]);
}

#[test]
fn install_refuses_a_path_that_the_hook_would_not_find() {
    let project = Project::repository(&[("apps/crds/a.yaml", CRD)]);
    let mut command = project.command(crate::support::CRDLINT);
    command.current_dir(project.path().join("apps")).args(["pre-push", "--install"]);
    assert_eq!(Run::of(&mut command, "").code, 0);
    assert_eq!(Run::of(command.args(["--crds", "crds"]), "").code, 2);
}

#[test]
fn a_crd_is_found_among_many_unchanged_files() {
    let clone = Clone::with_backup();
    (0..1100)
        .for_each(|number| clone.project.write(format!("many/{number}.yaml"), config_map("a")));
    clone.project.commit();
    clone.passes("--no-verify");
    clone.commit("a.yaml", &backup("a", "south"));
    clone.is_stopped_by("immutable-field", "");
}

const WEB: &str = "\
apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
spec:
  selector:
    matchLabels: {app: web}
  template:
    metadata:
      labels: {app: web}
    spec:
      containers:
        - {name: web, image: web}
";

const OVERLAY: &str = "resources: [../base]\npatches:\n  - path: replicas.yaml\n";

fn clone_with_overlay() -> Clone {
    let patch =
        "apiVersion: apps/v1\nkind: Deployment\nmetadata:\n  name: web\nspec: {replicas: 3}\n";
    let clone = Clone::new(&[
        ("base/kustomization.yaml", "resources: [web.yaml]\n"),
        ("base/web.yaml", WEB),
        ("prod/kustomization.yaml", OVERLAY),
        ("prod/replicas.yaml", patch),
    ]);
    clone.passes("-u origin main");
    clone
}

#[test]
fn a_common_label_that_reaches_a_selector_is_stopped() {
    let clone = clone_with_overlay();
    clone.commit("prod/kustomization.yaml", &format!("{OVERLAY}commonLabels:\n  team: shop\n"));
    let report = clone.is_stopped_by("immutable-field", "");
    assert!(report.contains("prod/kustomization.yaml:5"), "{report}");
    clone.commit(
        "prod/kustomization.yaml",
        &format!("{OVERLAY}labels:\n  - pairs: {{team: shop}}\n"),
    );
    clone.passes("");
}

#[test]
fn a_renamed_base_that_leaves_an_unchanged_patch_stale_is_stopped() {
    let clone = clone_with_overlay();
    clone.commit("base/web.yaml", &WEB.replace("  name: web\nspec", "  name: shop\nspec"));
    let report = clone.is_stopped_by("undefined-name", "");
    assert!(report.contains("prod/replicas.yaml:4"), "{report}");
}

#[test]
fn an_object_that_only_a_feature_branch_had_may_change() {
    let clone = Clone::with_backup();
    clone.project.git("switch -qc feature");
    clone.commit("b.yaml", &backup("b", "north"));
    clone.passes("-u origin feature");
    clone.commit("b.yaml", &backup("b", "south"));
    let run = clone.push("");
    assert!(run.code == 0 && run.stdout.contains("warning[immutable-field]"), "{}", run.text());
    clone.commit("a.yaml", &backup("a", "south"));
    clone.is_stopped_by("immutable-field", "");
}

#[test]
fn what_a_merge_brings_from_the_default_branch_is_a_warning() {
    let clone = Clone::with_backup();
    clone.project.git("switch -qc feature");
    clone.commit("b.yaml", &config_map("b"));
    clone.passes("-u origin feature");
    clone.project.git("switch -q main");
    clone.commit("a.yaml", &backup("a", "south"));
    clone.passes("--no-verify");
    clone.project.git("switch -q feature");
    clone.project.git("merge -q --no-edit main");
    let run = clone.push("");
    assert!(run.code == 0 && run.stdout.contains("warning[immutable-field]"), "{}", run.text());
}

#[test]
fn a_change_to_a_flux_kustomization_reaches_the_objects_that_it_applies() {
    let unit = |class: &str| {
        flux("app", "./app", &format!("postBuild: {{substitute: {{CLASS: {class}}}}}"))
    };
    let clone = Clone::new(&[
        ("cluster/app.yaml", &unit("slow")),
        ("cluster/other.yaml", &flux("other", "./other", "")),
        ("app/claim.yaml", &claim("${CLASS}", "1Gi")),
        ("other/a.yaml", &config_map("Broken")),
    ]);
    clone.passes("--no-verify -u origin main");
    clone.commit("cluster/app.yaml", &unit("fast"));
    assert!(!clone.is_stopped_by("immutable-field", "").contains("Broken"));
    clone.project.git("reset -q --hard origin/main");
    clone.project.git("rm -rq app");
    clone.project.commit();
    clone.is_stopped_by("missing-file", "");
}

#[test]
fn a_branch_that_a_source_follows_gets_no_allowance() {
    let clone = Clone::with_backup();
    clone.project.git("switch -qc prod");
    let source = "apiVersion: source.toolkit.fluxcd.io/v1\nkind: GitRepository\nmetadata: {name: a}\nspec: {ref: {branch: prod}}\n";
    clone.project.write("source.yaml", source);
    clone.commit("b.yaml", &backup("b", "north"));
    clone.passes("-u origin prod");
    clone.commit("b.yaml", &backup("b", "south"));
    clone.is_stopped_by("immutable-field", "");
}

#[test]
fn a_changed_policy_judges_the_objects_that_the_push_leaves_alone() {
    let template = "template:\n    metadata: {labels: {a: b}}\n    spec: {hostPID: true, containers: [{name: a, image: b}]}";
    let workload = format!(
        "apiVersion: apps/v1\nkind: DaemonSet\nmetadata: {{name: a, namespace: shop}}\nspec:\n  selector: {{matchLabels: {{a: b}}}}\n  {template}\n"
    );
    let faulty = POD.replace("hostPID", "hostPDI");
    for listing in ["notes.txt", "kustomization.yaml"] {
        let clone = Clone::new(&[
            ("namespace.yaml", LAX),
            ("agent.yaml", &workload),
            ("faulty.yaml", &faulty),
            (listing, "resources: [namespace.yaml, agent.yaml, faulty.yaml]\n"),
        ]);
        clone.passes("--no-verify -u origin main");
        clone.commit("namespace.yaml", ENFORCING);
        let report = clone.is_stopped_by("pod-security-violation", "");
        assert!(!report.contains("unknown-field"), "{report}");
    }
}

#[test]
fn without_a_terminal_or_any_ref_it_says_that_nothing_is_checked() {
    let project = Project::repository(&[]);
    let run = project.run("pre-push");
    assert!(run.code == 0 && run.stderr.contains("nothing is checked"), "{}", run.text());
    assert_eq!(project.run("pre-push origin").stderr, "");
}
