//! What a run did not check.

use std::collections::{BTreeMap, BTreeSet};

use crate::deploy::Reason;
use crate::run::Run;
use crate::run::build::BuiltRoot;
use crate::run::report_scope::ReportScope;
use crate::run::results::RunResults;
use crate::run::scan::inputs::Inputs;
use crate::source::{git, paths};
use crate::text::{counted, listed};

pub fn of_unchecked(run: Run, inputs: &Inputs, results: &RunResults) -> Vec<String> {
    if !matches!(run.scope, ReportScope::Everything) {
        return filtered_files(results);
    }
    let mut notices = Vec::new();
    if run.options.render.is_none() {
        notices.extend(unrendered_charts(inputs));
    }
    notices.extend(filtered_files(results));
    notices.extend(absent_submodules(inputs));
    notices
}

/// One notice for each sort of thing that builds have left out, with the files that name one.
pub fn of_partial_builds(run: Run, roots: &[BuiltRoot]) -> Vec<String> {
    const NAMED: usize = 3;
    let mut files_by_reason: BTreeMap<_, BTreeSet<_>> = BTreeMap::new();
    for left_out in roots.iter().flat_map(|built| &built.build.left_out) {
        files_by_reason.entry(left_out.reason).or_default().insert(&left_out.location.source.path);
    }
    let mut notices = Vec::new();
    for (reason, files) in files_by_reason {
        let mut names: Vec<_> =
            files.iter().take(NAMED).map(|file| file.display().to_string()).collect();
        if files.len() > NAMED {
            names.push(format!("{} more", files.len() - NAMED));
        }
        let remedy = match reason {
            _ if run.options.render.is_some() || run.scope.is_partial() => "",
            Reason::Remote => "; use --render --allow-remote",
            Reason::Chart => "; use --render",
            _ => "",
        };
        notices.push(format!(
            "builds leave out {}, in {}{remedy}",
            reason.words(),
            listed(names, "and")
        ));
    }
    notices
}

fn unrendered_charts(inputs: &Inputs) -> Option<String> {
    let walked = inputs.files.iter().filter(|input| !input.is_named);
    let charts = walked.filter(|input| input.path.ends_with("Chart.yaml")).count();
    if charts == 0 {
        return None;
    }
    let charts = counted(charts, "Helm chart");
    Some(format!(
        "the templates of {charts} are not checked; use --render, or `helm template CHART | crdlint -`"
    ))
}

fn filtered_files(results: &RunResults) -> Vec<String> {
    let filtered: Vec<_> = results.filtered.iter().collect();
    let mut notices = Vec::new();
    for files in filtered.chunk_by(|(one, _), (other, _)| one == other) {
        let names = listed(files.iter().map(|(_, path)| path.display().to_string()), "and");
        notices.push(format!("a file that is {} is not checked: {names}", files[0].0));
    }
    notices
}

fn absent_submodules(inputs: &Inputs) -> Option<String> {
    let absent = inputs.folders().flat_map(git::absent_submodules);
    let absent: Vec<_> = absent.map(|it| paths::relative(&it).display().to_string()).collect();
    if absent.is_empty() {
        return None;
    }
    let absent = listed(absent, "and");
    Some(format!(
        "a submodule that is not checked out is not checked: {absent}; run `git submodule update --init`"
    ))
}

/// A run that checks nothing must not pass for a clean one.
pub fn of_finding_nothing(run: Run, inputs: &Inputs, results: &RunResults) -> Option<String> {
    let folders: Vec<_> = inputs.folders().map(|folder| folder.display().to_string()).collect();
    let has_errors =
        results.findings().any(|finding| finding.severity == crate::finding::Severity::Error);
    let has_news = results.judged + results.skipped + results.ignored > 0 || has_errors;
    if has_news || folders.is_empty() || !matches!(run.scope, ReportScope::Everything) {
        return None;
    }
    let folders = listed(folders, "or");
    Some(format!(
        "found no Kubernetes object in {folders}; --verbose says why each file is skipped"
    ))
}
