//! How the action's inputs become crdlint's arguments.

use std::fs;

use super::{FROZEN, MISSPELLED, check, write_program};
use crate::support::{Project, in_repository};

#[test]
fn inputs_are_never_read_as_shell_or_options() {
    let names = ["$(touch ran) *.yaml", "--help.yaml"];
    let workspace = Project::repository(&[(names[0], MISSPELLED), (names[1], FROZEN)]);
    let paths = format!("  {}\r\n\n{}\n", names[0], names[1]);
    let checked = check(&workspace, &[("INPUT_PATHS", &paths)]);
    assert_eq!((checked.run.code, checked.outputs["resources"].as_str()), (1, "2"));
    let spaced = check(&workspace, &[("INPUT_ARGS", "--exclude * --deny-warnings")]);
    assert!(spaced.run.stderr.contains("no Kubernetes object"), "{}", spaced.run.stderr);
    for input in [
        "INPUT_BASE",
        "INPUT_RENDER",
        "INPUT_FETCH_CHARTS",
        "INPUT_ONLY_NEW",
        "INPUT_KUBERNETES_VERSION",
        "INPUT_CRDS",
        "INPUT_POLICIES",
        "INPUT_ARGS",
    ] {
        assert_eq!(check(&workspace, &[(input, "--x=$(touch ran)")]).run.code, 2, "{input}");
    }
    assert!(!workspace.path().join("ran").exists());

    let action = fs::read_to_string(in_repository("action.yml")).unwrap();
    let mut scripts = action.lines().filter_map(|line| line.trim().strip_prefix("run: "));
    assert!(scripts.all(|script| !script.contains("${{") && !script.starts_with(['|', '>'])));
}

#[test]
fn a_line_of_arguments_is_split_at_each_option() {
    let workspace = Project::new(&[]);
    write_program(&workspace, "echo", r#"shift 3; printf '%s|' "$@""#);
    for (args, expected) in [
        ("--exclude old --deny-warnings", "--exclude|old|--deny-warnings"),
        ("--exclude=tmp --deny-warnings", "--exclude=tmp|--deny-warnings"),
        ("--exclude=a b", "--exclude=a b"),
        ("--exclude=a - b*", "--exclude=a - b*"),
        ("--exclude=a b  --exclude=c d -v", "--exclude=a b|--exclude=c d|-v"),
        ("--exclude=a --exclude b", "--exclude=a|--exclude|b"),
        ("--exclude\r\n  a b\n", "--exclude|a b"),
    ] {
        let step = check(&workspace, &[("CRDLINT", "./echo"), ("INPUT_ARGS", args)]);
        assert_eq!(step.run.stdout, format!("{expected}|--|.|"), "{}", step.run.stderr);
    }
}

#[test]
fn paths_start_at_the_working_directory() {
    let workspace = Project::new(&[("my apps/a.yaml", MISSPELLED), ("a.yaml", FROZEN)]);
    let inputs = [
        ("INPUT_WORKING_DIRECTORY", "my apps"),
        ("INPUT_PATHS", "a.yaml"),
        ("INPUT_SARIF_FILE", "out.sarif"),
    ];
    assert_eq!(check(&workspace, &inputs).outputs["errors"], "1");
    assert!(workspace.read("my apps/out.sarif").contains("unknown-field"));
}

#[test]
fn only_new_needs_a_base_to_have_an_effect() {
    let workspace = Project::repository(&[("a.yaml", MISSPELLED)]);
    let only_new = ("INPUT_ONLY_NEW", "true");
    assert_eq!(check(&workspace, &[only_new]).run.code, 1);
    assert_eq!(check(&workspace, &[("INPUT_BASE", "HEAD")]).run.code, 1);
    assert_eq!(check(&workspace, &[only_new, ("INPUT_BASE", "HEAD")]).run.code, 0);
}

#[test]
fn charts_are_fetched_only_on_request() {
    let workspace = Project::new(&[]);
    write_program(&workspace, "echo", r#"printf '%s|' "$1""#);
    for (fetches, expected) in [("true", "import|--format|"), ("false", "--format|")] {
        let step = check(&workspace, &[("CRDLINT", "./echo"), ("INPUT_FETCH_CHARTS", fetches)]);
        assert_eq!(step.run.stdout, expected, "{}", step.run.stderr);
    }
}
