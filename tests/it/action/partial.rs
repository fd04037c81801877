//! Checkouts with `filter` or `sparse-checkout`, which lack the content of the base.

use std::fs;
use std::os::unix::fs::symlink;

use super::{FROZEN, PULL_REQUEST, check, checkout_with, origin};
use crate::support::Project;

const BLOBLESS: &str = "--depth=1 --filter=blob:none change";

/// A repository whose branch `change` has one commit more than `main`.
fn changed(origin: Project, change: impl FnOnce(&Project)) -> Project {
    origin.git("checkout -q -b change");
    change(&origin);
    origin.commit();
    origin
}

fn edit(origin: &Project) {
    origin.write("apps/a.yaml", FROZEN.replace("one", "two"));
}

fn lacks(workspace: &Project, id: &str) -> bool {
    workspace.git("rev-list --objects --all --missing=print").contains(&format!("?{id}"))
}

#[test]
fn each_kind_of_partial_clone_is_compared() {
    let origin = origin();
    for filter in ["blob:none", "tree:0"] {
        for history in ["--depth=1 refs/pull/1/merge", "--depth=1 change", "change main"] {
            for sparse in [None, Some("apps")] {
                let workspace =
                    checkout_with(&origin, &format!("--filter={filter} {history}"), sparse);
                check(&workspace, &[PULL_REQUEST]).assert_finds_the_change();
            }
        }
    }
}

#[test]
fn unchanged_files_outside_a_sparse_checkout_are_fetched_only_to_render() {
    let other = FROZEN.replace("name: a}", "name: other}");
    let files = [("apps/a.yaml", FROZEN), ("other/b.yaml", &other), ("other/c.txt", "old")];
    let origin = changed(Project::repository(&files), |origin| {
        edit(origin);
        origin.write("other/c.txt", "new");
    });
    let unchanged = origin.git("rev-parse main:other/b.yaml");
    for render in ["false", "true"] {
        let workspace = checkout_with(&origin, BLOBLESS, Some("apps"));
        check(&workspace, &[PULL_REQUEST, ("INPUT_RENDER", render)]).assert_finds_the_change();
        assert_eq!(lacks(&workspace, &unchanged), render == "false");
    }
}

#[test]
fn a_moved_file_is_compared() {
    let origin = changed(Project::repository(&[("apps/old name.yaml", FROZEN)]), |origin| {
        fs::remove_file(origin.path().join("apps/old name.yaml")).unwrap();
        edit(origin);
    });
    check(&checkout_with(&origin, BLOBLESS, Some("apps")), &[PULL_REQUEST])
        .assert_finds_the_change();
}

#[test]
fn a_replaced_link_is_compared_with_what_it_led_to() {
    let origin = Project::repository(&[("other/a.yaml", FROZEN), ("apps/README", "")]);
    let link = origin.path().join("apps/a.yaml");
    symlink("../other/a.yaml", &link).unwrap();
    origin.commit();
    let origin = changed(origin, |origin| {
        fs::remove_file(&link).unwrap();
        edit(origin);
    });
    check(&checkout_with(&origin, BLOBLESS, Some("apps")), &[PULL_REQUEST])
        .assert_finds_the_change();
}

#[test]
fn content_that_cannot_be_fetched_is_no_pass() {
    let workspace = checkout_with(&origin(), "--filter=blob:none change main", None);
    let step = check(&workspace, &[PULL_REQUEST]);
    assert_eq!((step.run.code, step.outputs["completed"].as_str()), (2, "false"), "{}", step.log());
    assert!(step.run.stdout.contains("cannot fetch the files of the base"), "{}", step.log());
}
