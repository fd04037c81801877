//! The conclude stage: from a run's results to its outcome.

mod baseline;
mod by_place;
mod coverage;
mod forks;
mod notices;
mod only_new;
mod report;

pub use by_place::add as add_by_place;
pub use report::limit_each_file;

use super::build::BuiltRoot;
use super::index::Index;
use super::results::{Group, RunResults};
use super::scan::Scan;
use super::{Outcome, Profiles, Run};
use crate::error::Result;

pub fn conclude(
    run: Run,
    scan: &Scan,
    roots: &[BuiltRoot],
    index: &Index,
    profiles: &mut Profiles,
    mut results: RunResults,
    mut outcome: Outcome,
) -> Result<Outcome> {
    outcome.missing_kinds = results.missing_schemas.kinds();
    let findings = std::mem::take(&mut results.missing_schemas).into_warnings();
    results.groups.push(Group { is_judged_object: false, findings });

    outcome.trace.append(&mut results.trace);
    outcome.trace.sort_by(|(one, _), (other, _)| one.cmp(other));
    let absent = notices::absent_submodules(run, &scan.inputs, roots);
    outcome.notices.extend(notices::of_unchecked(run, scan, &absent, &results));
    outcome.notices.extend(notices::of_moved_charts(roots, &index.followed.setup.helm.charts));
    outcome.notices.extend(notices::of_unfetched_charts(roots));
    outcome.notices.extend(notices::of_partial_builds(run, roots));
    outcome.notices.extend(index.policies.notice());
    outcome.failures.append(&mut results.failures);
    outcome.failures.extend(index.failure());
    if outcome.failures.is_empty() && roots.iter().all(|built| built.build.left_out.is_empty()) {
        outcome.failures.extend(notices::of_finding_nothing(run, &scan.inputs, &results));
    }

    outcome.coverage =
        Some(coverage::of(run, &scan.inputs, index.followed, roots, absent.len(), &results));
    forks::allow_for_forks(&mut results);
    let project = profiles.project_at(run.options.first_place())?;
    if run.options.only_new {
        only_new::apply(run, &profiles.project(project).root, &mut results, &mut outcome);
    }
    baseline::apply(run, profiles.project(project), &scan.inputs, &mut results, &mut outcome)?;
    if run.scope.is_partial() {
        outcome.followed_branches = index.followed.deployment.branches();
    }
    outcome.deny_warnings = profiles.denies_warnings();
    outcome.report = report::of(results);
    if !run.options.keeps_all_findings {
        limit_each_file(&mut outcome.report);
    }
    Ok(outcome)
}
