//! Which commit the action compares with, and how it gets there.

use super::{FROZEN, PULL_REQUEST, Step, check, checkout, checkout_with, origin, text_of};
use crate::support::Project;

#[test]
fn a_pull_request_is_compared_with_its_target() {
    let origin = origin();
    for reference in ["refs/pull/1/merge", "change"] {
        let variables = [PULL_REQUEST, ("INPUT_SARIF_FILE", "my report.sarif")];
        let workspace = checkout(&origin, reference);
        let Step { run, outputs, temp } = check(&workspace, &variables);
        assert_eq!(run.code, 1, "{}{}", run.stdout, run.stderr);
        assert!(run.stdout.starts_with("::error file=apps/a.yaml,line=5,"), "{}", run.stdout);
        assert_eq!(
            [&outputs["errors"], &outputs["warnings"], &outputs["resources"]],
            ["1", "0", "1"]
        );
        assert!(temp.read("summary").contains("`immutable-field`"));
        assert!(workspace.read("my report.sarif").contains("immutable-field"));
    }
}

#[test]
fn the_base_can_be_named_or_turned_off() {
    let origin = origin();
    let first = origin.git("rev-list --max-parents=0 main");
    let zeros = "0".repeat(40);
    for (variables, status) in [
        (&[][..], 0),
        (&[PULL_REQUEST, ("INPUT_BASE", "none")], 0),
        (&[("INPUT_BASE", &zeros)], 0),
        (&[("INPUT_BASE", "main")], 1),
        (&[("INPUT_BASE", "origin/main")], 1),
        (&[("INPUT_BASE", "HEAD~4")], 1),
        (&[("INPUT_BASE", &first)], 1),
        (&[("MERGE_GROUP_BASE", &first)], 1),
    ] {
        let run = check(&checkout(&origin, "change"), variables).run;
        assert_eq!(run.code, status, "{variables:?}: {}{}", run.stdout, run.stderr);
    }
}

#[test]
fn a_full_clone_needs_no_fetch() {
    let workspace = Project::new(&[]);
    let origin = origin();
    workspace.git(&format!("clone -q -b change {} .", origin.path().display()));
    drop(origin);
    assert_eq!(check(&workspace, &[PULL_REQUEST]).run.code, 1);
}

#[test]
fn a_missing_base_fails_and_says_what_to_do() {
    let origin = origin();
    let run = check(&checkout(&origin, "change"), &[("INPUT_BASE", "absent")]).run;
    assert_eq!(run.code, 2);
    assert!(run.stdout.contains("fetch-depth: 0"), "{}", run.stdout);
}

#[test]
fn a_tag_does_not_stand_in_for_the_target_branch() {
    let origin = origin();
    origin.git("tag main change");
    check(&checkout(&origin, "change"), &[PULL_REQUEST]).assert_finds_the_change();
}

fn push(workspace: &Project, before: &str) -> Step {
    let event = [("GITHUB_EVENT_NAME", "push"), ("EVENT_BEFORE", before), ("INPUT_BASE", before)];
    check(workspace, &event)
}

#[test]
fn a_force_push_is_compared_with_what_it_replaced() {
    let origin = Project::repository(&[("apps/a.yaml", FROZEN)]);
    origin.write("apps/a.yaml", FROZEN.replace("one", "two"));
    origin.commit();
    let before = origin.git("rev-parse HEAD");
    // The merge base now has the same manifest as the new commit.
    origin.git("reset -q --hard HEAD~1");
    origin.commit();
    for fetch in ["--depth=1 main", "main", "--depth=1 --filter=blob:none main"] {
        push(&checkout_with(&origin, fetch, None), &before).assert_finds_the_change();
    }

    let dropped = push(&checkout(&origin, "main"), &"1".repeat(40));
    assert_eq!(dropped.run.code, 2);
    assert!(dropped.run.stdout.contains("that this push replaced"), "{}", dropped.log());
}

#[test]
fn a_checkout_with_another_owner_is_read() {
    let origin = origin();
    let workspace = checkout(&origin, "change");
    // The variable gives every repository another owner, the remote too.
    let settings = format!("[safe]\ndirectory = {}/.git\n", origin.path().display());
    let home = Project::new(&[("config", &settings)]);
    let config = home.path().join("config");
    let container =
        [("GIT_TEST_ASSUME_DIFFERENT_OWNER", "1"), ("GIT_CONFIG_GLOBAL", text_of(&config))];
    assert!(
        !workspace.command("git").envs(container).arg("status").output().unwrap().status.success()
    );

    for folder in [".", "apps"] {
        let inputs = [PULL_REQUEST, ("INPUT_WORKING_DIRECTORY", folder)];
        check(&workspace, &[container, inputs].concat()).assert_finds_the_change();
    }
    assert_eq!(home.read("config"), settings);
}
