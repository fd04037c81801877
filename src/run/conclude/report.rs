//! The counts, the order of findings, and the limit for each file.

use foldhash::HashSet;

use crate::finding::{Finding, MAX_FINDINGS_PER_FILE, Severity};
use crate::report::{Report, Summary};
use crate::run::results::RunResults;

pub fn of(results: RunResults) -> Report {
    let is_error = |finding: &Finding| finding.severity == Severity::Error;
    let invalid = results
        .groups
        .iter()
        .filter(|group| group.is_judged_object && group.findings.iter().any(is_error))
        .count()
        + results.dropped.invalid;
    let all = results.groups.into_iter().flat_map(|group| group.findings);
    let mut all: Vec<_> = all.map(Finding::concealed).collect();
    all.sort_by(Finding::order);
    all.dedup_by(|later, kept| kept.absorbs(later));
    remove_repeats(&mut all);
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

/// One line may be checked many times, through aliases, patches and overlays.
fn remove_repeats(findings: &mut Vec<Finding>) {
    let mut seen = HashSet::default();
    let is_first: Vec<_> = findings.iter().map(|it| seen.insert((it.key(), it.severity))).collect();
    let mut is_first = is_first.into_iter();
    findings.retain(|_| is_first.next() == Some(true));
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
