//! From a tally to the report: the baseline, the counts, the order, and the limit for each file.

use std::path::Path;

use foldhash::HashSet;

use super::inputs::Inputs;
use super::profile::Project;
use super::tally::Tally;
use super::{BaselineUse, Outcome};
use crate::config::baseline::{self, Baseline};
use crate::error::Result;
use crate::finding::{Finding, MAX_FINDINGS_PER_FILE, Severity};
use crate::report::{Report, Summary};
use crate::source::{self, Files, paths};
use crate::text::counted;

/// Takes the findings that the project has accepted out of the tally, or accepts those in it.
pub fn apply_baseline(
    usage: BaselineUse,
    files: &dyn Files,
    project: &Project,
    inputs: &Inputs,
    tally: &mut Tally,
    outcome: &mut Outcome,
) -> Result<()> {
    let configured = project.config.as_ref().and_then(|config| config.baseline.clone());
    let path = configured.clone().unwrap_or_else(|| baseline::default_path(&project.root));
    // Two writers must not both start from the same entries.
    let _lock = if usage == BaselineUse::Write { source::lock_folder(&project.root) } else { None };
    let mut baseline = match usage {
        BaselineUse::Ignore => return Ok(()),
        _ if files.is_file(&path) => Baseline::load(files, &path, &project.root)?,
        BaselineUse::Write => Baseline::empty(&path, &project.root),
        BaselineUse::Apply if configured.is_some() => {
            return Err(format!(
                "the baseline {} does not exist; make it with --write-baseline",
                path.display()
            )
            .into());
        }
        BaselineUse::Apply => return Ok(()),
    };
    if usage == BaselineUse::Write {
        if !outcome.failures.is_empty() {
            outcome
                .failures
                .push("the baseline is not written, because the run is incomplete".into());
            return Ok(());
        }
        let findings = tally.groups.iter().flat_map(|group| &group.findings);
        let findings = findings.filter(|finding| finding.severity > Severity::Info);
        let count = baseline.write(files.disk(), findings, outdated(inputs, tally, files))?;
        outcome.notices.push(format!("wrote {} to {}", counted(count, "finding"), path.display()));
        baseline = Baseline::load(files, &path, &project.root)?;
    }
    for group in &mut tally.groups {
        let before = group.findings.len();
        group.findings.retain(|finding| !baseline.covers(finding));
        tally.ignored += before - group.findings.len();
    }
    Ok(())
}

/// Tells the files whose earlier entries this run replaces: those that it checked or found deleted.
fn outdated(inputs: &Inputs, tally: &Tally, files: &dyn Files) -> impl Fn(&Path) -> bool {
    let mut checked: HashSet<_> = inputs.files.iter().map(|it| paths::absolute(&it.path)).collect();
    for (_, unread) in &tally.filtered {
        checked.remove(&paths::absolute(unread));
    }
    let walked: Vec<_> = inputs.arguments.iter().map(|it| paths::absolute(&it.path)).collect();
    move |file| {
        let is_deleted = || !files.is_file(file) && files.absence(file).is_none();
        checked.contains(file)
            || walked.iter().any(|folder| file.starts_with(folder)) && is_deleted()
    }
}

pub fn report(tally: Tally, keeps_all_findings: bool) -> Report {
    let is_error = |finding: &Finding| finding.severity == Severity::Error;
    let invalid = tally
        .groups
        .iter()
        .filter(|group| group.is_judged_object && group.findings.iter().any(is_error))
        .count()
        + tally.surplus.invalid;
    let all = tally.groups.into_iter().flat_map(|group| group.findings);
    let mut all: Vec<_> = all.map(Finding::concealed).collect();
    all.sort_by(Finding::order);
    all.dedup_by(|later, kept| kept.absorbs(later));
    remove_repeats(&mut all);
    let count = |severity| all.iter().filter(|finding| finding.severity == severity).count();
    let summary = Summary {
        files: tally.files,
        resources: tally.judged + tally.skipped,
        valid: tally.judged - invalid,
        invalid,
        skipped: tally.skipped,
        errors: count(Severity::Error) + tally.surplus.errors,
        warnings: count(Severity::Warning) + tally.surplus.warnings,
        ignored: tally.ignored,
        omitted: tally.surplus.errors + tally.surplus.warnings,
    };
    let mut report = Report { findings: all, summary };
    if !keeps_all_findings {
        limit_each_file(&mut report);
    }
    report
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
