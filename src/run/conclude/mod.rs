//! The conclude stage: from a run's results to its outcome.

mod baseline;
mod notices;
mod report;

pub use report::limit_each_file;

use super::finding_sink::FindingSink;
use super::index::Index;
use super::report_scope::ReportScope;
use super::results::{Group, RunResults};
use super::scan::Scan;
use super::{Outcome, Profiles, Run};
use crate::error::Result;
use crate::finding::Finding;

pub fn conclude(
    run: Run,
    scan: &Scan,
    index: &Index,
    profiles: &mut Profiles,
    mut results: RunResults,
    related: Vec<Finding>,
    mut outcome: Outcome,
) -> Result<Outcome> {
    add_related(run, profiles, related, &mut results)?;
    outcome.missing_kinds = results.missing_schemas.kinds();
    let findings = std::mem::take(&mut results.missing_schemas).into_warnings();
    results.groups.push(Group { is_judged_object: false, findings });

    outcome.trace.append(&mut results.trace);
    outcome.trace.sort_by(|(one, _), (other, _)| one.cmp(other));
    outcome.notices.extend(notices::of_unchecked(run, &scan.inputs, &results));
    outcome.failures.append(&mut results.failures);
    outcome.failures.extend(index.failure());
    if outcome.failures.is_empty() {
        outcome.failures.extend(notices::of_finding_nothing(run, &scan.inputs, &results));
    }

    let project = profiles.project_at(run.options.first_place())?;
    baseline::apply(run, profiles.project(project), &scan.inputs, &mut results, &mut outcome)?;
    outcome.deny_warnings = profiles.denies_warnings();
    outcome.report = report::of(results);
    if !run.options.keeps_all_findings {
        limit_each_file(&mut outcome.report);
    }
    Ok(outcome)
}

/// Each finding meets the comments and the config of the file that it lies in.
fn add_related(
    run: Run,
    profiles: &mut Profiles,
    mut related: Vec<Finding>,
    results: &mut RunResults,
) -> Result<()> {
    // A broken CRD matters to a push even where the push has not changed it.
    let run = Run { scope: &ReportScope::Everything, ..run };
    related.sort_by(Finding::order);
    let mut related = related.into_iter().peekable();
    while let Some(file) = related.peek().map(|finding| finding.location.source.path.clone()) {
        let profile = profiles.at(&file)?;
        let mut sink = FindingSink::new(run, &profile, &file);
        while let Some(finding) = related.next_if(|finding| finding.location.source.path == file) {
            sink.report([finding]);
        }
        results.append(sink.results);
    }
    Ok(())
}
