//! The manual's generated files and editor settings, against the real program.

use std::fs;
use std::process::Command;

use serde_json::Value;

use crate::picture;
use crate::support::{CRDLINT, Project, Run, change_to, files_below, in_repository};

const RULES_HEADING: &str = "\
# Rules

Each id names a mistake, and links to a page with a failing and a passing example. `crdlint explain RULE`
prints the same page. This list is generated from those pages by `UPDATE_SNAPSHOTS=1 cargo test --test it docs`.

| Rule | Finds |
|---|---|
";

#[test]
fn the_list_of_rules_is_current() {
    let mut pages = files_below(&in_repository("rules"));
    pages.retain(|path| path.extension().is_some_and(|extension| extension == "md"));
    pages.sort_by_key(|path| path.with_extension(""));
    let rows = pages.iter().map(|path| {
        let (id, page) = (path.file_stem().unwrap().display(), fs::read_to_string(path).unwrap());
        let summary = page.lines().nth(2).unwrap().replace('|', "\\|");
        format!("| [`{id}`](../rules/{id}.md) | {summary} |\n")
    });
    let expected = RULES_HEADING.to_owned() + &rows.collect::<String>();
    assert_current("docs/rules.md", &expected);
}

#[test]
fn the_picture_is_current() {
    let arguments = ["testdata/demo/deployment.yaml", "--color", "always"];
    let run = Run::of(Command::new(CRDLINT).current_dir(in_repository("")).args(arguments), "");
    let mut diagnostics = run.stdout.split("\n\n");
    let shown = diagnostics.find(|text| text.contains("selector-mismatch")).unwrap();
    assert_current("docs/diagnostic.svg", &picture::of_terminal(shown));
}

fn assert_current(name: &str, expected: &str) {
    if let Some(change) = change_to(name, expected) {
        panic!("{change}");
    }
}

#[test]
fn the_vs_code_matcher_reads_the_output_of_its_task() {
    let page = fs::read_to_string(in_repository("docs/integrations.md")).unwrap();
    let block = page.split("```json\n").nth(1).unwrap().split("```").next().unwrap();
    let task = &serde_json::from_str::<Value>(block).unwrap()["tasks"][0];
    let arguments = task["args"].as_array().unwrap().iter().filter_map(Value::as_str);
    let arguments: Vec<_> = arguments.filter(|&argument| argument != "--watch").collect();
    let pattern = &task["problemMatcher"]["pattern"];
    let regex = regex::Regex::new(pattern["regexp"].as_str().unwrap()).unwrap();

    let project = Project::new(&[
        (
            "my apps/a.yaml",
            "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: a\n  'x: [y]': 1\n",
        ),
        ("widget.yaml", "apiVersion: example.com/v1\nkind: Widget\nmetadata: {name: a}\n"),
    ]);
    let output = project.run(&arguments.join(" ")).stdout;
    let problems = output.lines().map(|line| {
        let found = regex.captures(line).unwrap();
        let group =
            |name: &str| found.get(pattern[name].as_u64().unwrap() as usize).unwrap().as_str();
        assert!(!group("message").is_empty());
        ["file", "line", "column", "severity", "code"].map(group)
    });
    let problems: Vec<_> = problems.collect();
    assert_eq!(problems[0], ["my apps/a.yaml", "5", "3", "error", "unknown-field"]);
    assert_eq!([0, 3, 4].map(|i| problems[1][i]), ["widget.yaml", "warning", "missing-schema"]);
}

/// The anchors that GitHub gives a page's headings.
fn anchors(page: &str) -> Vec<String> {
    let prose = page.split("```").step_by(2).flat_map(str::lines);
    let headings = prose.filter_map(|line| line.strip_prefix('#'));
    let anchor = |heading: &str| {
        let mut text = heading.trim_start_matches('#').trim().to_lowercase();
        text.retain(|letter| letter.is_alphanumeric() || " -_".contains(letter));
        text.replace(' ', "-")
    };
    headings.map(anchor).collect()
}

#[test]
fn every_link_leads_to_a_file_and_a_heading() {
    let link = regex::Regex::new(r"\]\(([\w./-]*)(?:#([\w-]+))?\)").unwrap();
    let mut pages = ["docs", "rules"].map(|folder| files_below(&in_repository(folder))).concat();
    pages.push(in_repository("README.md"));
    pages.retain(|path| path.extension().is_some_and(|extension| extension == "md"));
    let mut broken = Vec::new();
    for page in pages {
        for found in link.captures_iter(&fs::read_to_string(&page).unwrap()) {
            let target = match &found[1] {
                "" => page.clone(),
                path => page.parent().unwrap().join(path),
            };
            let has_heading = |anchor: regex::Match| {
                let text = fs::read_to_string(&target).unwrap();
                anchors(&text).iter().any(|known| known == anchor.as_str())
            };
            if !target.exists() || !found.get(2).is_none_or(has_heading) {
                broken.push(format!("{}: {}", page.display(), &found[0]));
            }
        }
    }
    assert!(broken.is_empty(), "{broken:#?}");
}
