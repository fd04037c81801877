//! The counts, the order of findings, and the limit for each file.

use rayon::prelude::*;

use crate::finding::{Finding, MAX_FINDINGS_PER_FILE, Severity, UnitRef};
use crate::report::{Report, Summary};
use crate::run::repeats::Repeats;
use crate::run::results::RunResults;
use crate::source::paths;
use crate::text::{code, listed};

pub fn of(results: RunResults) -> Report {
    let is_error = |finding: &Finding| finding.severity == Severity::Error;
    let invalid = results
        .groups
        .iter()
        .filter(|group| group.is_judged_object && group.findings.iter().any(is_error))
        .count()
        + results.dropped.invalid;
    let mut all = Vec::with_capacity(results.findings().count());
    all.extend(results.groups.into_iter().flat_map(|it| it.findings).map(Finding::concealed));
    all.par_sort_by(Finding::order);
    all.dedup_by(|later, kept| kept.absorbs(later));
    // One line may be checked many times, through aliases, patches and overlays.
    Repeats::among(all.iter().map(|it| (it.key(), it.severity))).merge(&mut all);
    all.par_iter_mut().for_each(name_units);
    let count = |severity| all.iter().filter(|finding| finding.severity == severity).count();
    let summary = Summary {
        files: results.files,
        resources: results.judged + results.skipped,
        valid: results.judged - invalid,
        invalid,
        skipped: results.skipped,
        errors: count(Severity::Error) + results.dropped.errors,
        warnings: count(Severity::Warning) + results.dropped.warnings,
        ignored: results.ignored,
        omitted: results.dropped.errors + results.dropped.warnings,
    };
    Report { findings: all, summary }
}

/// Says which builds have a finding, unless its file's place says so already.
fn name_units(finding: &mut Finding) {
    if finding.units.is_empty() {
        return;
    }
    finding.units.sort();
    finding.units.dedup();
    let mut names: Vec<_> = finding.units.iter().map(unit_name).collect();
    names.dedup();
    let file = paths::absolute(&finding.location.source.path);
    match &names[..] {
        [only] if file.parent() == Some(&paths::absolute(only.as_ref())) => {}
        [only] => finding.notes.push(format!("in the build of {only}")),
        _ => finding.notes.push(format!("in the builds of {}", listed(names, "and"))),
    }
}

fn unit_name(unit: &UnitRef) -> String {
    match &unit.cluster {
        _ if unit.is_folder => unit.name.clone(),
        Some(cluster) => format!("{} (cluster {cluster})", code(&unit.name)),
        None => code(&unit.name),
    }
}

/// Leaves out the findings of a file that pass the limit. Errors have the first claim on it.
pub fn limit_each_file(report: &mut Report) {
    let is_error = |finding: &Finding| finding.severity == Severity::Error;
    let same_file = |a: &Finding, b: &Finding| a.location.source.path == b.location.source.path;
    let mut is_shown = Vec::with_capacity(report.findings.len());
    for of_file in report.findings.chunk_by(same_file) {
        let errors = of_file.iter().filter(|finding| is_error(finding)).count();
        let mut room_for_errors = errors.min(MAX_FINDINGS_PER_FILE);
        let mut room_for_others = MAX_FINDINGS_PER_FILE - room_for_errors;
        for finding in of_file {
            let room = if is_error(finding) { &mut room_for_errors } else { &mut room_for_others };
            is_shown.push(*room > 0);
            *room = room.saturating_sub(1);
        }
    }
    report.summary.omitted += is_shown.iter().filter(|is_shown| !**is_shown).count();
    let mut is_shown = is_shown.into_iter();
    report.findings.retain(|_| is_shown.next() == Some(true));
}
