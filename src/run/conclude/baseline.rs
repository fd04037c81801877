//! The findings that a project has accepted.

use std::path::Path;

use foldhash::HashSet;

use crate::config::baseline::{self, Baseline};
use crate::error::Result;
use crate::finding::Severity;
use crate::run::profile::Project;
use crate::run::results::RunResults;
use crate::run::scan::inputs::Inputs;
use crate::run::{BaselineUse, Outcome, Run};
use crate::source::{self, Files, paths};
use crate::text::counted;

/// Takes the findings that the project has accepted out of the results, or accepts those in it.
pub fn apply(
    run: Run,
    project: &Project,
    inputs: &Inputs,
    results: &mut RunResults,
    outcome: &mut Outcome,
) -> Result<()> {
    let (usage, files) = (run.options.baseline, run.files);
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
        let findings = results.findings().filter(|finding| finding.severity > Severity::Info);
        let count = baseline.write(files.disk(), findings, outdated(inputs, results, files))?;
        outcome.notices.push(format!("wrote {} to {}", counted(count, "finding"), path.display()));
        baseline = Baseline::load(files.disk(), &path, &project.root)?;
    }
    for group in &mut results.groups {
        let before = group.findings.len();
        group.findings.retain(|finding| !baseline.covers(finding));
        results.ignored += before - group.findings.len();
    }
    Ok(())
}

/// Tells the files whose earlier entries this run replaces: those that it checked or found deleted.
fn outdated(inputs: &Inputs, results: &RunResults, files: &dyn Files) -> impl Fn(&Path) -> bool {
    let mut checked: HashSet<_> = inputs.files.iter().map(|it| paths::absolute(&it.path)).collect();
    for (_, unread) in &results.filtered {
        checked.remove(&paths::absolute(unread));
    }
    let walked: Vec<_> = inputs.arguments.iter().map(|it| paths::absolute(&it.path)).collect();
    move |file| {
        let is_deleted = || !files.is_file(file) && files.absence(file).is_none();
        checked.contains(file)
            || walked.iter().any(|folder| file.starts_with(folder)) && is_deleted()
    }
}
