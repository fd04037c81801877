//! Nothing in a checked repository runs a command, or reads or writes outside it.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use crate::samples::{CRD, backup, config_map};
use crate::support::{CRDLINT, FORMATS, Project, Run};

const TOKEN: &str = "Decoy_Token";
const FIXABLE: &str = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\ndtaa: {}\n";

fn repository() -> Project {
    Project::repository(&[("a.yaml", &config_map("a"))])
}

fn assert_never_shown(project: &Project, arguments: &str) {
    let formats = FORMATS.map(|format| format!("--format {format}"));
    for how in formats.iter().map(String::as_str).chain(["--verbose", "--diff"]) {
        let text = project.run(&format!("{arguments} {how}")).text();
        assert!(!text.contains(TOKEN), "{how}: {text}");
    }
}

#[test]
fn a_committed_folder_is_never_taken_for_a_repository() {
    let project = Project::repository(&[
        ("manifests/a.yaml", &config_map("a")),
        ("manifests/HEAD", "ref: refs/heads/main\n"),
        ("manifests/objects/keep", ""),
        ("manifests/refs/keep", ""),
        (
            "manifests/config",
            "[core]\nrepositoryformatversion = 0\nworktree = .\nfsmonitor = touch ran\n",
        ),
    ]);
    project.write("manifests/a.yaml", config_map("Bad"));
    assert_eq!(project.run("manifests --base main").code, 1);
    assert!(!project.path().join("ran").exists() && !project.path().join("manifests/ran").exists());
}

#[test]
fn a_relative_entry_of_path_finds_no_program() {
    let project = repository();
    project.write("git", "#!/bin/sh\n: > ran\n");
    fs::set_permissions(project.path().join("git"), fs::Permissions::from_mode(0o755)).unwrap();
    let mut command = project.command(CRDLINT);
    command.env("PATH", format!(".:{}", std::env::var("PATH").unwrap()));
    assert_eq!(Run::of(command.args(["--base", "main"]), "").code, 0);
    assert!(!project.path().join("ran").exists());
}

#[test]
fn a_file_outside_is_not_quoted_through_a_link() {
    let outside = Project::new(&[
        ("text", &format!("key = {TOKEN}: [\n")),
        ("in/a.yaml", &config_map(TOKEN)),
    ]);
    for name in
        ["crdlint.toml", "kustomization.yaml", ".crdlint/crds.lock", ".crdlint/baseline.json"]
    {
        let project = repository();
        project.link(name, outside.path().join("text"));
        let run = project.run("");
        assert!(run.code != 0 || run.stderr.contains("leave out a file outside"), "{name}");
        assert_never_shown(&project, "");
    }
    let project = repository();
    project.link("manifests", outside.path().join("in"));
    project.commit();
    assert_eq!(project.run("manifests").code, 1);
    assert_never_shown(&project, "");
    assert_never_shown(&project, "manifests");
    assert!(project.run(&outside.path().join("in").to_string_lossy()).stdout.contains(TOKEN));
}

#[test]
fn a_file_outside_is_not_quoted_through_the_config_but_supplies_crds() {
    let outside = Project::new(&[("text", &format!("key = {TOKEN}\n")), ("crd.yaml", CRD)]);
    let (project, folder) = (repository(), outside.path().display());
    for setting in [format!("packs = ['{folder}/text']"), format!("baseline = '{folder}/text'")] {
        project.write("crdlint.toml", setting);
        assert_eq!(project.run("").code, 2);
        assert_never_shown(&project, "");
    }
    project.write("crdlint.toml", format!("crds = ['{folder}/crd.yaml']"));
    project.write("a.yaml", backup("a", "7"));
    assert_eq!(project.findings(""), ["a.yaml:6: error type-mismatch"]);
}

#[test]
fn nothing_is_written_outside() {
    let baseline = "{\"version\": 1, \"findings\": []}";
    let outside = Project::new(&[("a.yaml", FIXABLE), ("baseline.json", baseline), ("empty", "")]);
    let project = repository();
    project.link("b.yaml", outside.path().join("a.yaml"));
    project.link("report.sarif", outside.path().join("empty"));
    project
        .write("crdlint.toml", format!("baseline = '{}/baseline.json'", outside.path().display()));
    project.git("add report.sarif");
    project.link("own", "report.sarif");
    for path in ["report.sarif", "own", "/proc/self/cwd/report.sarif"] {
        assert_eq!(project.run(&format!("a.yaml --no-config --output sarif={path}")).code, 2);
    }
    assert_eq!(project.run("--write-baseline").code, 2);
    assert_eq!(project.run("--fix --no-baseline").code, 1);
    assert_eq!(
        ["a.yaml", "baseline.json", "empty"].map(|it| outside.read(it)),
        [FIXABLE, baseline, ""]
    );
}

#[test]
fn only_git_can_show_that_a_link_is_the_users_own() {
    let (project, outside) = (repository(), Project::new(&[]));
    project.link("build", outside.path());
    assert_eq!(project.run("--output json=build/report").code, 0);
    assert!(outside.read("report").contains("summary"));

    let _ = fs::remove_dir_all(project.path().join(".git/hooks"));
    project.link(".git/hooks", outside.path());
    assert_eq!(project.run("pre-push --install").code, 0);
    assert!(outside.read("pre-push").contains("crdlint"));

    fs::remove_dir_all(project.path().join(".git")).unwrap();
    assert_eq!(project.run("--output json=build/report").code, 2);
}

#[test]
fn a_device_is_not_read() {
    let project = repository();
    project.link(".gitignore", "/dev/zero");
    assert_eq!(project.run("").code, 0);
    project.write("crdlint.toml", "packs = ['/dev/zero']");
    assert!(project.run("").stderr.contains("only when it is named"));
}
