//! `--only-new`.

use super::{claim, findings, flux};
use crate::samples::{NONE, config_map};
use crate::support::Project;

#[test]
fn a_finding_stays_old_when_its_line_or_its_file_moves() {
    let project =
        Project::repository(&[("a.yaml", &config_map("Old")), ("b.yaml", &config_map("good"))]);
    project.git("mv a.yaml moved.yaml");
    project.write("moved.yaml", format!("# a comment\n{}", config_map("Old")));
    assert_eq!(project.findings("--base HEAD --only-new"), NONE);
    project.write("b.yaml", config_map("New"));
    assert_eq!(project.findings("--base HEAD --only-new"), ["b.yaml:4: error invalid-name"]);
    assert_eq!(project.run("--only-new").code, 2);
}

#[test]
fn a_copy_of_an_old_mistake_is_new() {
    let project = Project::new(&[
        ("old/z.yaml", &config_map("Old")),
        ("new/z.yaml", &config_map("Old")),
        ("new/a.yaml", &config_map("Old")),
    ]);
    assert_eq!(
        project.findings("new --base-dir old --only-new"),
        ["new/a.yaml:4: error invalid-name"]
    );
}

#[test]
fn a_new_finding_may_lie_in_a_file_that_did_not_change() {
    let project = Project::repository(&[
        ("cluster/app.yaml", &flux("app", "./app", "targetNamespace: shop")),
        ("app/a.yaml", &config_map("a")),
        ("app/claim.yaml", &claim("fast", "1GB")),
    ]);
    project.write("cluster/app.yaml", flux("app", "./app", ""));
    assert_eq!(project.findings("--base HEAD --only-new"), ["app/a.yaml:3: error missing-field"]);
    assert_eq!(findings(&project, "--base HEAD").len(), 2);
}

#[test]
fn a_mistake_that_reaches_another_cluster_is_new() {
    let project = Project::repository(&[
        ("dev/app.yaml", &flux("app", "./app", "")),
        ("prod/app.yaml", &flux("app", "./app", "targetNamespace: shop")),
        ("app/a.yaml", &config_map("a")),
    ]);
    assert_eq!(project.findings("--base HEAD --only-new"), NONE);
    project.write("prod/app.yaml", flux("app", "./app", ""));
    assert_eq!(project.findings("--base HEAD --only-new"), ["app/a.yaml:3: error missing-field"]);
}
