//! Which templates ask the cluster with `lookup`, which finds nothing offline.

use std::path::Path;

use super::ChartFiles;

/// Of named templates that include each other.
const MAX_DEPTH: usize = 8;

/// Those that call it themselves, or through the named templates that they include.
pub fn templates_that_look_up(files: &ChartFiles) -> Vec<&Path> {
    let texts = files
        .templates_with(&["define "])
        .map(|path| String::from_utf8_lossy(&files.0[path].bytes));
    let texts: Vec<_> = texts.collect();
    let mut named: Vec<_> = texts
        .iter()
        .flat_map(|text| text.split("define ").skip(1))
        .filter_map(name_and_body)
        .collect();
    let mut calls = vec!["lookup "];
    let mut newest = calls.clone();
    for _ in 0..MAX_DEPTH {
        let callers = named.extract_if(.., |(_, body)| newest.iter().any(|it| body.contains(it)));
        newest = callers.map(|(name, _)| name).collect();
        calls.extend(&newest);
    }
    files.templates_with(&calls).collect()
}

/// The name keeps its quotes, as an `include` writes it.
fn name_and_body(definition: &str) -> Option<(&str, &str)> {
    let definition = definition.trim_start();
    Some(definition.split_at(definition.strip_prefix('"')?.find('"')? + 2))
}
