//! From a tally to the report: the baseline, the counts, the order, and the limit for each file.

use std::path::PathBuf;

use super::profile::Project;
use super::tally::Tally;
use super::{BaselineUse, Outcome};
use crate::config::baseline::{self, Baseline};
use crate::error::Result;
use crate::finding::{Finding, MAX_FINDINGS_PER_FILE, Severity};
use crate::report::{Report, Summary};
use crate::source::Files;
use crate::suggest::counted;

/// Takes the findings that the project has accepted out of the tally, or accepts those in it.
pub fn apply_baseline(
    usage: BaselineUse,
    files: &dyn Files,
    project: &Project,
    checked: &[PathBuf],
    tally: &mut Tally,
    outcome: &mut Outcome,
) -> Result<()> {
    let configured = project.config.as_ref().and_then(|config| config.baseline.clone());
    let path = configured.clone().unwrap_or_else(|| baseline::default_path(&project.root));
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
        let count = baseline
            .write(findings.filter(|finding| finding.severity > Severity::Info), checked)?;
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

pub fn report(tally: Tally) -> Report {
    let is_error = |finding: &Finding| finding.severity == Severity::Error;
    let invalid = tally
        .groups
        .iter()
        .filter(|group| group.is_judged_object && group.findings.iter().any(is_error))
        .count()
        + tally.surplus.invalid;
    let mut all: Vec<_> = tally.groups.into_iter().flat_map(|group| group.findings).collect();
    all.sort_by(Finding::order);
    all.dedup_by(|later, kept| kept.absorbs(later));
    let count = |severity| all.iter().filter(|finding| finding.severity == severity).count();
    let mut summary = Summary {
        files: tally.files,
        resources: tally.judged + tally.skipped,
        valid: tally.judged - invalid,
        invalid,
        skipped: tally.skipped,
        errors: count(Severity::Error) + tally.surplus.errors,
        warnings: count(Severity::Warning) + tally.surplus.warnings,
        ignored: tally.ignored,
        omitted: all.len() + tally.surplus.errors + tally.surplus.warnings,
    };
    let shown = all
        .chunk_by(|one, other| one.location.source.path == other.location.source.path)
        .flat_map(shown_of_file);
    let mut shown = shown.collect::<Vec<_>>().into_iter();
    all.retain(|_| shown.next() == Some(true));
    summary.omitted -= all.len();
    Report { findings: all, summary }
}

/// Which of a file's findings fit the limit. Errors have the first claim on it.
fn shown_of_file(findings: &[Finding]) -> impl Iterator<Item = bool> {
    let errors = findings
        .iter()
        .filter(|finding| finding.severity == Severity::Error)
        .count()
        .min(MAX_FINDINGS_PER_FILE);
    let mut room = [MAX_FINDINGS_PER_FILE - errors, errors];
    findings.iter().map(move |finding| {
        let room = &mut room[usize::from(finding.severity == Severity::Error)];
        room.checked_sub(1).map(|left| *room = left).is_some()
    })
}
