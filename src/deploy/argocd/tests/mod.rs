mod applications;
mod projects;

use std::path::{Path, PathBuf};

use crate::finding::{Finding, Location};
use crate::source::InMemory;

const URL: &str = "https://git.example.com/fleet.git";

fn repository(files: &[(&str, &str)]) -> InMemory {
    let mut repository = InMemory::default();
    for (path, text) in files {
        repository.insert(Path::new("/fleet").join(path), *text);
    }
    repository
}

fn root_of(url: &str, _: Option<&str>) -> Option<PathBuf> {
    (url == URL).then(|| "/fleet".into())
}

fn config_map(name: &str) -> String {
    format!("apiVersion: v1\nkind: ConfigMap\nmetadata: {{name: {name}}}\n")
}

/// Each finding's severity and rule, and the text that it points at.
fn summary(findings: &[Finding]) -> Vec<String> {
    let line =
        |it: &Finding| format!("{} {} {}", it.severity.name(), it.rule.id(), it.location.text());
    findings.iter().map(line).collect()
}

fn written(node: crate::tree::Node) -> String {
    Location::of_value(node).text().to_owned()
}
