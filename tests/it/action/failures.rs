//! A run that cannot do its job says so everywhere, whether or not crdlint has started.

use serde_json::Value;

use super::{FROZEN, MISSPELLED, Step, check, step, text_of, write_program};
use crate::support::Project;

const SARIF: (&str, &str) = ("INPUT_SARIF_FILE", "out/report.sarif");
const EARLIER: &str = r#"{"runs": [{
    "tool": {"driver": {"name": "crdlint"}},
    "invocations": [{"executionSuccessful": true}]
}]}"#;

fn workspace() -> Project {
    Project::new(&[("a.yaml", FROZEN), (SARIF.1, EARLIER)])
}

#[track_caller]
fn assert_failed(step: &Step, workspace: &Project, reason: &str) {
    assert_eq!((step.run.code, step.outputs["completed"].as_str()), (2, "false"), "{}", step.log());
    let mut annotations = step.run.stdout.lines().filter(|line| line.starts_with("::error"));
    assert!(annotations.any(|line| line.contains(reason)), "{reason}: {}", step.log());
    let summary = step.temp.read("summary").replace('\\', "");
    assert!(summary.contains(reason) && !summary.contains("No problems"), "{summary}");
    let sarif: Value = serde_json::from_str(&workspace.read(SARIF.1)).unwrap();
    let invocation = &sarif["runs"][0]["invocations"][0];
    assert_eq!(invocation["executionSuccessful"], false);
    assert!(invocation["toolExecutionNotifications"].to_string().contains(reason), "{invocation}");
}

#[test]
fn a_failure_before_the_check_is_reported() {
    for (variable, reason) in [
        (("INPUT_RENDER", "maybe"), "render must be"),
        (("INPUT_BASE", "a b"), "base must be"),
        (("INPUT_BASE", "main"), "needs a git checkout"),
        (("CRDLINT", "./absent"), "binary names no program"),
        (("CRDLINT", "false"), "without a full report"),
        (("INPUT_ARGS", "--no-such-option"), "unexpected argument"),
        (("RUNNER_TEMP", "absent"), "a command of the action failed"),
    ] {
        let workspace = workspace();
        assert_failed(&check(&workspace, &[SARIF, variable]), &workspace, reason);
    }
}

#[test]
fn a_missing_working_directory_is_reported() {
    let workspace = Project::new(&[]);
    let inputs = [("INPUT_WORKING_DIRECTORY", "out"), ("INPUT_SARIF_FILE", "report.sarif")];
    assert_failed(&check(&workspace, &inputs), &workspace, "names no folder");
}

#[test]
fn a_failed_build_is_reported() {
    let (workspace, programs) = (workspace(), Project::new(&[]));
    write_program(&programs, "cargo", "exit 101");
    let path = format!("{}:{}", text_of(programs.path()), std::env::var("PATH").unwrap());
    let built = step("build.sh", &workspace, &[SARIF, ("PATH", &path)]);
    assert_failed(&built, &workspace, "cannot build crdlint");
}

#[test]
fn a_failure_of_crdlint_is_reported_once_and_keeps_its_findings() {
    let workspace = workspace();
    workspace.write("b.yaml", MISSPELLED);
    let step = check(&workspace, &[SARIF, ("INPUT_PATHS", "b.yaml\nabsent.yaml")]);
    assert_failed(&step, &workspace, "absent.yaml");
    assert_eq!(step.run.stdout.matches("::error").count(), 2, "{}", step.log());
    assert_eq!(step.outputs["errors"], "1");
    assert!(workspace.read(SARIF.1).contains("unknown-field"));
}

#[test]
fn a_failure_replaces_no_file_but_a_report() {
    let foreign = EARLIER.replace("crdlint", "other");
    let merged = EARLIER.replace("}]}", r#"}, {"tool": {"driver": {"name": "other"}}}]}"#);
    for text in [FROZEN, &foreign, &merged, &format!("An example:\n{EARLIER}")] {
        let workspace = Project::new(&[(SARIF.1, text)]);
        let step = check(&workspace, &[SARIF, ("INPUT_RENDER", "maybe")]);
        assert_eq!((step.run.code, workspace.read(SARIF.1).as_str()), (2, text));
    }
}

#[test]
fn a_failure_replaces_the_report_of_a_real_run() {
    let workspace = workspace();
    assert_eq!(check(&workspace, &[SARIF]).run.code, 0);
    let step = check(&workspace, &[SARIF, ("INPUT_RENDER", "maybe")]);
    assert_failed(&step, &workspace, "render must be");
}

#[test]
fn a_pass_and_a_diff_are_complete() {
    for (manifest, args, status) in [(FROZEN, "", 0), (MISSPELLED, "--diff", 1)] {
        let step = check(&Project::new(&[("a.yaml", manifest)]), &[("INPUT_ARGS", args)]);
        let result = (step.run.code, step.outputs["completed"].as_str());
        assert_eq!(result, (status, "true"), "{}", step.log());
    }
}
