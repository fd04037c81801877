//! A run that could not do its job says so in every format.

use crate::samples::config_map;
use crate::support::{CRDLINT, Project, Run};

/// A project, and arguments that fail in it: before the check, during it, and as bad usage.
fn failures() -> [(Project, &'static str); 4] {
    let project = |more: (&str, &str)| Project::new(&[("a.yaml", &config_map("a")), more]);
    [
        (project(("crdlint.toml", "oops = 1\n")), "."),
        (project(("b.txt", "")), "a.yaml absent"),
        (project(("b.txt", "")), "--base main"),
        (project(("b.txt", "")), "--no-such-flag"),
    ]
}

#[test]
fn every_format_says_so() {
    for (project, arguments) in failures() {
        for (format, sign) in [
            ("short", "[incomplete-run]"),
            ("json", "\"failures\""),
            ("github", "::error"),
            ("gitlab", "\"blocker\""),
            ("junit", "<error "),
        ] {
            let run = project.run(&format!("--format {format} {arguments}"));
            assert!(run.code == 2 && run.stdout.contains(sign), "{arguments}: {}", run.text());
        }
        assert!(!project.run(arguments).text().contains("No problems"));
    }
}

#[test]
fn so_do_a_report_file_and_the_job_summary() {
    for (project, arguments) in failures() {
        // An earlier run's report must not pass for this one's.
        assert_eq!(project.run("a.yaml --no-config --output sarif=out.sarif").code, 0);
        let mut command = project.command(CRDLINT);
        command.env("GITHUB_STEP_SUMMARY", "summary.md");
        command.args(["--format", "github", "--output", "sarif=out.sarif"]);
        assert_eq!(Run::of(command.args(arguments.split(' ')), "").code, 2);

        let sarif: serde_json::Value = serde_json::from_str(&project.read("out.sarif")).unwrap();
        assert_eq!(sarif["runs"][0]["invocations"][0]["executionSuccessful"], false, "{arguments}");
        assert!(project.read("summary.md").contains("incomplete"), "{arguments}");
    }
}

#[test]
fn a_report_that_cannot_be_written_fails_the_others() {
    let project = Project::new(&[("a.yaml", &config_map("a")), ("folder/keep", "")]);
    for path in ["folder", "new/", "./out.sarif", "a.yaml/report"] {
        let run = project.run(&format!("--output json={path} --output sarif=out.sarif"));
        assert!(run.code == 2 && !run.stdout.contains("No problems"), "{path}: {}", run.text());
        assert_eq!(run.stderr.matches("error: ").count(), 1, "{}", run.stderr);
        assert!(project.read("out.sarif").contains(r#""executionSuccessful": false"#), "{path}");
    }
    let run = project.run("--output sarif=out.sarif --output json=a.yaml/report");
    assert!(
        run.code == 2 && run.stderr.contains("a.yaml is a file, not a folder"),
        "{}",
        run.stderr
    );
    assert!(project.read("out.sarif").contains(r#""executionSuccessful": false"#));
}
