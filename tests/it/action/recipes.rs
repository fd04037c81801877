//! The GitLab job of docs/integrations.md, the pre-commit hook, and the actions that the workflows use.

use std::fs;
use std::path::Path;

use regex::Regex;

use super::{FROZEN, MISSPELLED, text_of};
use crate::support::{CRDLINT, Project, Run, in_repository};

fn read(path: &str) -> String {
    fs::read_to_string(in_repository(path)).unwrap()
}

fn gitlab_job(project: &Project, variables: &[(&str, &str)]) -> Run {
    let page = read("docs/integrations.md");
    let script =
        page.split_once("  script:\n    - |\n").unwrap().1.split_once("  artifacts:").unwrap().0;
    let folder = text_of(Path::new(CRDLINT).parent().unwrap());
    let mut command = project.command("sh");
    command.env("PATH", format!("{folder}:{}", std::env::var("PATH").unwrap()));
    Run::of(command.envs(variables.iter().copied()).args(["-ec", script]), "")
}

#[test]
fn a_merge_request_is_not_blamed_for_its_target() {
    let project = Project::repository(&[("a.yaml", FROZEN)]);
    let start = project.git("rev-parse HEAD");
    project.write("a.yaml", FROZEN.replace("one", "two"));
    project.commit();
    let target = project.git("rev-parse HEAD");
    project.git(&format!("checkout -q {start}"));
    project.commit();
    project.git("merge -q --no-edit main");

    // Outside a merged-results pipeline, GitLab leaves the second variable empty.
    for (target, status) in [(target.as_str(), 0), ("", 1)] {
        let variables = [
            ("CI_MERGE_REQUEST_DIFF_BASE_SHA", start.as_str()),
            ("CI_MERGE_REQUEST_TARGET_BRANCH_SHA", target),
        ];
        let run = gitlab_job(&project, &variables);
        assert_eq!(run.code, status, "{}{}", run.stdout, run.stderr);
    }
    assert_eq!(gitlab_job(&project, &[]).code, 0);
}

#[test]
fn the_pre_commit_hook_takes_the_files_that_a_plain_run_takes() {
    let hooks = read(".pre-commit-hooks.yaml");
    let pattern = |key: &str| {
        let value = hooks.split_once(&format!("  {key}: '")).unwrap().1;
        Regex::new(value.split_once('\'').unwrap().0).unwrap()
    };
    let (files, exclude) = (pattern("files"), pattern("exclude"));
    let names = [".a.yaml", ".archive/a.yaml", "a.eyaml", "a.yaml", "b/.old/a.yml", "v1.2/a.yml"];
    let project = Project::new(&names.map(|name| (name, MISSPELLED)));
    let findings = project.findings(".").into_iter().filter(|line| line.ends_with("unknown-field"));
    let checked: Vec<_> = findings.map(|line| line.split_once(':').unwrap().0.to_owned()).collect();
    let taken: Vec<_> =
        names.into_iter().filter(|name| files.is_match(name) && !exclude.is_match(name)).collect();
    assert_eq!(checked, taken);
}

#[test]
fn no_action_in_use_runs_on_node_20() {
    let first_on_node_24 =
        [("cache", 5), ("checkout", 5), ("download-artifact", 7), ("upload-artifact", 6)];
    let text = [
        "action.yml",
        ".github/workflows/ci.yml",
        ".github/workflows/release.yml",
        "docs/guide.md",
        "docs/integrations.md",
    ]
    .map(read)
    .concat();
    let uses = Regex::new(r"uses: actions/([a-z-]+)\S*@v(\d+)").unwrap();
    assert!(uses.is_match(&text));
    for (line, [name, major]) in uses.captures_iter(&text).map(|found| found.extract()) {
        let first = first_on_node_24.iter().find(|(known, _)| *known == name).unwrap().1;
        assert!(major.parse::<u32>().unwrap() >= first, "{line}");
    }
}
