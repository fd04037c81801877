//! Runs each folder of `testdata/cases`, whose comments say what is found on their line:
//! `famliy: web  # error unknown-field`. Each case's whole output is also kept in
//! `testdata/snapshots`. `CASE=name` runs only the folders that start so.

use std::fs;
use std::path::{Path, PathBuf};

use crate::support::{Project, Run, brief, change_to, files_below, in_repository};

fn cases() -> Vec<PathBuf> {
    let prefix = std::env::var("CASE").unwrap_or_default();
    let mut cases = Vec::new();
    for entry in fs::read_dir(in_repository("testdata/cases")).unwrap() {
        let entry = entry.unwrap();
        if entry.file_name().to_string_lossy().starts_with(&prefix) {
            cases.push(entry.path());
        }
    }
    assert!(!cases.is_empty(), "no case starts with {prefix:?}");
    cases
}

fn run(case: &Path, format: &str) -> Run {
    let usual = if case.join("old").is_dir() { "new --base-dir old" } else { "." };
    let arguments = fs::read_to_string(case.join("args")).unwrap_or(usual.into());
    Project::copy_of(case).run(&format!("{arguments} --format {format}"))
}

#[test]
fn findings_match_the_comments() {
    let differences: Vec<_> = cases().iter().flat_map(|case| differences(case)).collect();
    assert!(differences.is_empty(), "\n{}", differences.join("\n"));
}

#[test]
fn diagnostics_match_their_snapshots() {
    let mut changes = String::new();
    for case in cases() {
        let mut text = run(&case, "pretty").text().replace("\r\n", "\n");
        // What only the JSON report shows.
        text.push_str("\nPaths:\n");
        for finding in run(&case, "json").json()["findings"].as_array().unwrap() {
            text.push_str(&format!("{} at {}\n", brief(finding), finding["path"]));
        }
        let name = format!("testdata/snapshots/{}.txt", case.file_name().unwrap().display());
        changes.extend(change_to(&name, &text));
    }
    assert!(changes.is_empty(), "{changes}");
}

fn differences(case: &Path) -> Vec<String> {
    let report = run(case, "json").json();
    let name = case.file_name().unwrap().display();
    let mut expected = expectations(case);
    let mut differences = Vec::new();
    for finding in report["findings"].as_array().unwrap() {
        match expected.iter().position(|expectation| *expectation == brief(finding)) {
            Some(index) => drop(expected.remove(index)),
            None => differences.push(format!(
                "unexpected: {name}/{}: {}",
                brief(finding),
                finding["message"]
            )),
        }
    }
    differences
        .extend(expected.iter().map(|expectation| format!("not found:  {name}/{expectation}")));
    differences
}

fn expectations(case: &Path) -> Vec<String> {
    let mut expectations = Vec::new();
    for file in files_below(case) {
        let name = file.strip_prefix(case).unwrap().to_string_lossy().replace('\\', "/");
        for (number, line) in (1..).zip(String::from_utf8_lossy(&fs::read(&file).unwrap()).lines())
        {
            let entries =
                line.rsplit_once("# ").into_iter().flat_map(|(_, comment)| comment.split(", "));
            let is_expectation = |entry: &&str| {
                matches!(
                    entry.split(' ').collect::<Vec<_>>()[..],
                    ["error" | "warning" | "info", _]
                )
            };
            expectations.extend(
                entries
                    .map(str::trim)
                    .filter(is_expectation)
                    .map(|entry| format!("{name}:{number}: {entry}")),
            );
        }
    }
    expectations
}
