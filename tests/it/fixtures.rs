//! Runs each folder of `testdata/cases`, whose comments say what is found on their line:
//! `famliy: web  # error unknown-field`. `CASE=name` runs only the folders that start so.

use std::fs;
use std::path::Path;

use crate::support::{Project, brief, files_below, in_repository};

#[test]
fn findings_match_the_comments() {
    let prefix = std::env::var("CASE").unwrap_or_default();
    let folders =
        fs::read_dir(in_repository("testdata/cases")).unwrap().map(|entry| entry.unwrap());
    let folders: Vec<_> =
        folders.filter(|entry| entry.file_name().to_string_lossy().starts_with(&prefix)).collect();
    assert!(!folders.is_empty(), "no case starts with {prefix:?}");
    let differences: Vec<_> =
        folders.iter().flat_map(|folder| differences(&folder.path())).collect();
    assert!(differences.is_empty(), "\n{}", differences.join("\n"));
}

fn differences(case: &Path) -> Vec<String> {
    let usual = if case.join("old").is_dir() { "new --base-dir old" } else { "." };
    let arguments = fs::read_to_string(case.join("args")).unwrap_or(usual.into());
    let report = Project::copy_of(case).run(&format!("{arguments} --format json")).json();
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
