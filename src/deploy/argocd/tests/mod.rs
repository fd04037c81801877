mod applications;
mod checkouts;
mod generators;
mod projects;
mod templates;

use std::path::{Path, PathBuf};

use super::expand;
use super::set::Expansion;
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

/// Expands a set with this `spec`, in which `URL,` names this repository.
fn expanded(files: &[(&str, &str)], spec: &str) -> Expansion {
    let spec = spec.replace("URL,", &format!("repoURL: '{URL}',")).replace('\n', "\n  ");
    let set = format!(
        "apiVersion: argoproj.io/v1alpha1\nkind: ApplicationSet\nmetadata: {{name: all, namespace: ops}}\nspec:\n  {spec}"
    );
    expand(&crate::yaml::document(&set), &repository(files), &root_of)
}

/// A field of each Application. It is `?` where opaque, and has `~` before it where uncertain.
fn each(expansion: &Expansion, keys: &[&str]) -> Vec<String> {
    let text = |generated: &super::Generated| {
        let node = generated.application.root().at(keys).unwrap();
        let text = if node.is_opaque() { "?" } else { node.as_str().unwrap() };
        format!("{}{text}", if generated.is_uncertain { "~" } else { "" })
    };
    expansion.applications.iter().map(text).collect()
}

const NAME: &[&str] = &["metadata", "name"];
const PATH: &[&str] = &["spec", "source", "path"];
