//! One run, from paths to a report. Each stage is a function of those before it.

mod admit;
mod build;
mod conclude;
mod finding_sink;
mod fixing;
mod follow;
mod given_policies;
mod index;
mod options;
mod plan;
mod profile;
mod push;
mod relate;
mod report_scope;
mod results;
mod scan;
#[cfg(test)]
mod tests;
mod unit_build;
mod workers;

pub use fixing::plan_fixes;
pub use options::{Base, BaselineUse, ConfigChoice, Options, Outcome, Progress};
pub(crate) use profile::Profiles;
pub use push::{Push, check_push};
pub(crate) use unit_build::build_unit;
pub(crate) use workers::on_workers;

use self::index::Index;
use self::index::base::Comparison;
use self::report_scope::ReportScope;
use crate::deploy::kustomize::Builder;
use crate::error::Result;
use crate::source::{Files, ReadOnce};

/// What every stage is given.
#[derive(Clone, Copy)]
struct Run<'a> {
    options: &'a Options,
    files: &'a dyn Files,
    /// The commit that `files` are an update of.
    comparison: Option<&'a Comparison>,
    scope: &'a ReportScope,
}

/// Checks the working tree. It writes nothing, except a baseline that `options` asks for.
pub fn check(options: &Options) -> Result<Outcome> {
    on_workers(|| check_here(options))
}

/// [`check`] on the current thread and its pool.
pub(crate) fn check_here(options: &Options) -> Result<Outcome> {
    let mut files = ReadOnce::new(options.disk());
    options.unsaved_texts().for_each(|source| files.add_unsaved(source));
    let files = &files;
    let comparison = match &options.base {
        Some(Base::Revision(name)) => Some(Comparison::with_working_tree(
            name,
            options.exact_base,
            options.first_place(),
            files.disk(),
        )?),
        _ => None,
    };
    stages(Run { options, files, comparison: comparison.as_ref(), scope: &ReportScope::Everything })
}

fn stages(run: Run) -> Result<Outcome> {
    let mut outcome = Outcome::default();
    let mut profiles = Profiles::new(run.options, run.files);

    let (scan, crds) = scan::scan(run, &mut profiles, &mut outcome)?;
    let builder = Builder::new(run.files);
    let followed = follow::follow(run, &scan, &builder, &mut profiles)?;
    let mut plan = plan::plan(run, &scan, &followed, &mut profiles, &mut outcome)?;
    let roots = build::build(run, &scan.layout, &builder, &mut plan, &mut outcome);
    let index = Index::new(run, &scan, &followed, &plan, &roots, crds, &mut outcome)?;
    let mut results = admit::all(run, &scan.layout, &plan, &index, &roots);
    let related = relate::findings(run, &plan, &roots, &index, &profiles, &mut results);
    conclude::add_by_place(run, &scan.inputs, &plan, &mut profiles, related, &mut results)?;
    conclude::conclude(run, &scan, &roots, &index, &mut profiles, results, outcome)
}
