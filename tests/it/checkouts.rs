//! git as people have it: filters, sparse and partial clones, submodules and force pushes.

use sha2::{Digest, Sha256};

use crate::samples::{CRD, backup, config_map};
use crate::support::{CRDLINT, Project, Run};

const CHANGED: [&str; 1] = ["a.yaml:6: error immutable-field"];

fn with_backup() -> Project {
    Project::repository(&[("crd.yaml", CRD), ("a.yaml", &backup("a", "north"))])
}

fn with_submodule(inner: &Project, files: &[(&str, &str)]) -> Project {
    let project = Project::repository(files);
    let url = inner.path().display();
    project.git(&format!("-c protocol.file.allow=always submodule -q add {url} inner"));
    project.commit();
    project
}

#[test]
fn an_encrypted_file_is_named_and_is_no_error() {
    let project = Project::repository(&[
        ("kustomization.yaml", "resources: [a.yaml, secret.yaml]\n"),
        ("a.yaml", &config_map("a")),
        ("secret.yaml", "\0GITCRYPT\0\u{1}\u{2}"),
    ]);
    let run = project.run("");
    assert!(run.code == 0 && run.stderr.contains("git-crypt"), "{}", run.text());
}

#[test]
fn the_base_of_a_file_in_lfs_is_its_object() {
    let old = backup("a", "north");
    let id: String = Sha256::digest(&old).iter().map(|byte| format!("{byte:02x}")).collect();
    let pointer = format!(
        "version https://git-lfs.github.com/spec/v1\noid sha256:{id}\nsize {}\n",
        old.len()
    );
    let project = Project::repository(&[("crd.yaml", CRD), ("a.yaml", &pointer)]);
    assert!(project.run("").stderr.contains("Git LFS"));
    project.write(format!(".git/lfs/objects/{}/{}/{id}", &id[..2], &id[2..4]), old);
    project.write("a.yaml", backup("a", "south"));
    assert_eq!(project.findings("--base main"), CHANGED);
}

#[test]
fn what_a_sparse_checkout_leaves_out_is_no_error() {
    let project = Project::repository(&[
        ("base/kustomization.yaml", "resources: []\n"),
        ("prod/kustomization.yaml", "resources: [../base, a.yaml]\n"),
        ("prod/a.yaml", &config_map("a")),
    ]);
    project.git("sparse-checkout set prod");
    assert_eq!(project.findings(""), ["prod/kustomization.yaml:1: warning missing-file"]);
}

#[test]
fn an_absent_submodule_is_named_and_is_no_error() {
    let inner = Project::repository(&[("kustomization.yaml", "resources: []\n")]);
    let files =
        [("kustomization.yaml", "resources: [inner, a.yaml]\n"), ("a.yaml", &config_map("a"))];
    let project = with_submodule(&inner, &files);
    project.git("submodule -q deinit inner");
    let run = project.run("");
    assert!(run.code == 0 && run.stderr.contains("not checked out"), "{}", run.text());
}

#[test]
fn a_change_behind_a_moved_submodule_is_seen() {
    let project = with_submodule(&with_backup(), &[]);
    project.write("inner/a.yaml", backup("a", "south"));
    project.git("-C inner commit -qam move");
    project.commit();
    assert_eq!(project.findings("--base HEAD~1"), ["inner/a.yaml:6: error immutable-field"]);
}

#[test]
fn an_exact_base_sees_what_a_force_push_replaces() {
    let project = Project::repository(&[("crd.yaml", CRD)]);
    project.write("a.yaml", backup("a", "north"));
    project.commit();
    let before = project.git("rev-parse HEAD");
    project.write("a.yaml", backup("a", "south"));
    project.git("commit -qa --amend -m again");
    assert_eq!(project.findings(&format!("--base {before}")), [""; 0]);
    assert_eq!(project.findings(&format!("--base {before} --exact-base")), CHANGED);
}

#[test]
fn a_change_to_a_file_that_git_is_told_to_skip_is_seen() {
    let project = with_backup();
    project.git("update-index --skip-worktree a.yaml");
    project.write("a.yaml", backup("a", "south"));
    assert_eq!(project.findings("--base main"), CHANGED);
}

#[test]
fn the_users_git_dir_is_kept() {
    let (project, elsewhere) = (with_backup(), Project::new(&[]));
    std::fs::rename(project.path().join(".git"), elsewhere.path().join("git")).unwrap();
    project.write("a.yaml", backup("a", "south"));
    let mut command = project.command(CRDLINT);
    command.env("GIT_DIR", elsewhere.path().join("git")).env("GIT_WORK_TREE", project.path());
    assert_eq!(
        Run::of(command.args(["--base", "main", "--format", "json"]), "").findings(),
        CHANGED
    );
}

#[test]
fn a_clone_without_trees_is_given_a_remedy() {
    let (origin, clone) = (with_backup(), Project::new(&[]));
    origin.write("a.yaml", backup("a", "south"));
    origin.commit();
    origin.git("config uploadpack.allowFilter true");
    clone.git(&format!("clone -q --filter=tree:0 file://{} .", origin.path().display()));
    let run = clone.run("--base HEAD~1");
    assert!(run.code == 2 && run.stderr.contains("--refetch"), "{}", run.text());
}

#[test]
fn a_file_that_the_index_lacks_is_still_compared() {
    for command in ["rm -q --cached a.yaml", "read-tree --empty", "mv a.yaml a.txt"] {
        let project = with_backup();
        project.git(command);
        project.write("a.yaml", backup("a", "south"));
        assert_eq!(project.findings("--base main"), CHANGED, "{command}");
    }
}

#[test]
fn gitignore_is_read_as_git_reads_it() {
    let bad = config_map("Bad");
    let project = Project::repository(&[(".gitignore", "{a,b}.yaml\nC.yaml\n")]);
    project.write("a.yaml", &bad);
    project.write("c.yaml", &bad);
    project.git("config core.ignorecase true");
    assert_eq!(
        project.run("--format short").stdout.lines().map(|it| &it[..6]).collect::<Vec<_>>(),
        ["a.yaml"]
    );
}

#[test]
fn gitignore_hides_no_tracked_file() {
    let bad = config_map("Bad");
    let inner = Project::repository(&[("c.yaml", &bad)]);
    let project = with_submodule(&inner, &[("a.yaml", &bad), ("built/deep/b.yaml", &bad)]);
    project.write(".gitignore", "a.yaml\nbuilt/\ninner\n");
    project.write("built/deep/untracked.yaml", &bad);
    project.write("built/other/untracked.yaml", &bad);
    let mut findings = project.findings("");
    findings.retain(|finding| finding.ends_with("invalid-name"));
    let files = ["a.yaml", "built/deep/b.yaml", "inner/c.yaml"];
    assert_eq!(findings, files.map(|file| format!("{file}:4: error invalid-name")));

    let run = Run::of(project.command(CRDLINT).env("PATH", ""), "");
    assert!(run.stderr.contains("tracked or not"), "{}", run.stderr);

    project.write("kustomization.yaml", "resources: [a.yaml]\n");
    std::fs::remove_file(project.path().join("a.yaml")).unwrap();
    assert_eq!(
        project.findings("kustomization.yaml"),
        ["kustomization.yaml:1: error missing-file"]
    );
}

#[test]
fn a_tree_with_nothing_ignored_starts_no_program() {
    let project = Project::repository(&[(".gitignore", "built/\n*.log\n")]);
    project.write("a.yaml", config_map("a"));
    project.write("a.log", "");
    project.write("bin/git", "#!/bin/sh\n: > started\n");
    let executable = std::os::unix::fs::PermissionsExt::from_mode(0o755);
    std::fs::set_permissions(project.path().join("bin/git"), executable).unwrap();
    let starts_git = || {
        Run::of(project.command(CRDLINT).env("PATH", project.path().join("bin")), "");
        project.path().join("started").exists()
    };
    assert!(!starts_git());
    project.write("built/a.yaml", "");
    assert!(starts_git());
}

#[test]
fn a_hook_for_every_repository_says_so() {
    let (project, hooks) = (with_backup(), Project::new(&[]));
    hooks.write("config", format!("[core]\nhooksPath = {}\n", hooks.path().display()));
    let mut command = project.command(CRDLINT);
    command.env("GIT_CONFIG_GLOBAL", hooks.path().join("config"));
    assert!(
        Run::of(command.args(["pre-push", "--install"]), "").text().contains("every repository")
    );
}
