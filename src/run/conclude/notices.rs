//! What a run did not check.

use std::collections::{BTreeMap, BTreeSet};

use crate::deploy::helm::{Charts, Gap, Unavailable};
use crate::deploy::{Reason, kustomize};
use crate::run::Run;
use crate::run::build::BuiltRoot;
use crate::run::report_scope::ReportScope;
use crate::run::results::RunResults;
use crate::run::scan::Scan;
use crate::run::scan::inputs::Inputs;
use crate::source::{git, paths};
use crate::text::{counted, listed};

pub fn of_unchecked(
    run: Run,
    scan: &Scan,
    absent_submodules: &[String],
    results: &RunResults,
) -> Vec<String> {
    let (inputs, mut notices) = (&scan.inputs, Vec::new());
    let mut named = inputs.files.iter().filter(|input| input.is_named && !input.is_placeless);
    if named.any(|input| scan.layout.is_chart_template(&paths::absolute(&input.path))) {
        notices.push("a chart's template cannot be checked on its own; give the chart's folder, with --render".into());
    }
    if let charts @ 1.. = unrendered_charts(run, inputs) {
        let charts = counted(charts, "Helm chart");
        notices.push(format!("the templates of {charts} are not checked; use --render, or `helm template CHART | crdlint -`"));
    }
    notices.extend(filtered_files(results));
    if !absent_submodules.is_empty() {
        let absent = listed(absent_submodules.iter().cloned(), "and");
        notices.push(format!("a submodule that is not checked out is not checked: {absent}; run `git submodule update --init`"));
    }
    notices
}

pub fn of_moved_charts(roots: &[BuiltRoot], charts: &Charts) -> Option<String> {
    let moved = roots.iter().filter(|built| built.gap == Some(Gap::Chart(Unavailable::Moved)));
    let mut names = BTreeSet::new();
    for chart in moved.filter_map(|built| Some(&built.root.release()?.chart)) {
        let remotes =
            charts.remotes_of(chart).into_iter().filter(|it| charts.lock.pin(it).is_none());
        names.extend(remotes.map(|remote| format!("{} {}", remote.name, remote.version)));
    }
    names.first()?;
    Some(format!(
        "a chart whose version has moved past its pin is not checked: {}; run `crdlint import --charts`",
        listed(names, "and")
    ))
}

pub fn of_unfetched_charts(roots: &[BuiltRoot]) -> Option<String> {
    let unfetched =
        roots.iter().filter(|built| built.gap == Some(Gap::Chart(Unavailable::NotRestored)));
    let names: BTreeSet<_> = unfetched.map(|built| built.root.name.clone()).collect();
    names.first()?;
    Some(format!(
        "a release whose pinned chart is not in the cache is not checked: {}; run `crdlint import --charts`",
        listed(names, "and")
    ))
}

/// One notice for each sort of thing that builds have left out, with the files that name one.
pub fn of_partial_builds(run: Run, roots: &[BuiltRoot]) -> Vec<String> {
    const NAMED: usize = 3;
    let mut files_by_reason: BTreeMap<_, BTreeSet<_>> = BTreeMap::new();
    let left_out =
        roots.iter().filter(|built| built.root.is_reached).flat_map(|built| &built.build.left_out);
    // The coverage names the units that are left out whole.
    for left_out in left_out.filter(|it| kustomize::is_file_name(&it.location.source.path)) {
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

pub fn unrendered_charts(run: Run, inputs: &Inputs) -> usize {
    if run.options.render.is_some() || !matches!(run.scope, ReportScope::Everything) {
        return 0;
    }
    inputs
        .files
        .iter()
        .filter(|input| !input.is_named && paths::is_called(&input.path, "Chart.yaml"))
        .count()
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

/// For a push, only those in the folder of a unit that it reaches.
pub fn absent_submodules(run: Run, inputs: &Inputs, roots: &[BuiltRoot]) -> Vec<String> {
    let mut absent: Vec<_> = inputs.folders().flat_map(git::absent_submodules).collect();
    if !matches!(run.scope, ReportScope::Everything) {
        let reached = roots.iter().filter(|built| built.root.is_reached);
        let folders =
            reached.filter_map(|built| built.root.unit()).flat_map(|it| &it.inputs.folders);
        absent.retain(|submodule| folders.clone().any(|folder| submodule.starts_with(folder)));
    }
    absent.iter().map(|it| paths::relative(it).display().to_string()).collect()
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
