//! One run, from paths to a report. Each stage is a function of those before it.

mod admit;
mod build;
mod conclude;
mod finding_sink;
mod fixing;
mod focus;
mod follow;
mod given_policies;
mod helm_setup;
mod index;
mod inspect;
mod options;
mod plan;
mod profile;
mod push;
mod recheck;
mod relate;
mod repeats;
mod report_scope;
mod results;
mod scan;
#[cfg(test)]
mod tests;

pub use fixing::plan_fixes;
pub(crate) use inspect::{build_unit, with_releases};
pub use options::{Base, BaselineUse, ConfigChoice, Options, Outcome, Progress};
pub(crate) use profile::Profiles;
pub use push::{Push, check_push};
pub(crate) use recheck::{Next, watch};

use std::path::Path;

use self::admit::Kept;
use self::build::BuiltRoot;
use self::focus::Focus;
use self::helm_setup::HelmSetup;
use self::index::Index;
use self::index::base::Comparison;
use self::plan::Plan;
use self::report_scope::ReportScope;
use self::scan::Scan;
use crate::deploy::kustomize::Builder;
use crate::error::Result;
use crate::source::{Disk, Files, ReadOnce};
use crate::tree::Node;
use crate::workers::on_workers;

/// What every stage is given.
#[derive(Clone, Copy)]
struct Run<'a> {
    options: &'a Options,
    files: &'a dyn Files,
    /// The commit that `files` are an update of.
    comparison: Option<&'a Comparison>,
    scope: &'a ReportScope,
}

impl Run<'_> {
    /// A commit's files are in no folder, so a program can be given only copies of them.
    fn renders_a_commit(self) -> bool {
        self.options.render.is_some() && !matches!(self.scope, ReportScope::Everything)
    }
}

/// Checks the working tree. It writes nothing, except a baseline that `options` asks for.
pub fn check(options: &Options) -> Result<Outcome> {
    on_workers(|| check_here(options))
}

/// [`check`] on the current thread and its pool.
pub(crate) fn check_here(options: &Options) -> Result<Outcome> {
    on_working_tree(options, |run, _| stages(run))
}

fn on_working_tree<T>(
    options: &Options,
    job: impl FnOnce(Run, &ReadOnce<Disk>) -> Result<T>,
) -> Result<T> {
    let mut files = ReadOnce::new(options.disk());
    options.unsaved_texts().for_each(|source| files.add_unsaved(source));
    let comparison = match &options.base {
        Some(Base::Revision(name)) => Some(Comparison::with_working_tree(
            name,
            options.exact_base,
            options.first_place(),
            files.disk(),
        )?),
        _ => None,
    };
    let scope = &ReportScope::Everything;
    let result =
        job(Run { options, files: &files, comparison: comparison.as_ref(), scope }, &files);
    options.let_go(files);
    result
}

fn stages(run: Run) -> Result<Outcome> {
    prepare(run, |prepared, roots, profiles| prepared.judge(roots, profiles, None))
}

/// The stages that find out what there is to check. `then` takes it from there.
fn prepare<T>(
    run: Run,
    then: impl FnOnce(&Prepared, &mut [BuiltRoot], &mut Profiles) -> Result<T>,
) -> Result<T> {
    let mut outcome = Outcome::default();
    let mut profiles = Profiles::new(run.options, run.files);

    let (scan, crds) = scan::scan(run, &mut profiles, &mut outcome)?;
    let setup = HelmSetup::new(run, &crds, &mut profiles)?;
    let inflate = |entry: Node, file: &Path| setup.helm.inflate(entry, file, setup.kubernetes);
    let builder = Builder::new(run.files).inflating(&inflate);
    let followed =
        follow::follow(run, &scan, Focus::of(run, &scan), &builder, &setup, &mut profiles)?;
    let mut plan = plan::plan(run, &scan, &followed, &mut profiles, &mut outcome)?;
    let mut roots = build::build(run, &scan.layout, &followed, &builder, &mut plan, &mut outcome);
    let index = Index::new(run, &scan, &followed, &plan, &roots, crds, &mut outcome)?;
    outcome.failures.extend(setup.failures());
    let prepared =
        Prepared { run, scan: &scan, builder: &builder, plan: &plan, index: &index, outcome };
    let result = then(&prepared, &mut roots, &mut profiles);
    // Each borrows from those after it.
    run.options.let_go(index);
    run.options.let_go(roots);
    run.options.let_go(plan);
    run.options.let_go(followed);
    run.options.let_go(builder);
    run.options.let_go((scan, profiles));
    result
}

struct Prepared<'a> {
    run: Run<'a>,
    scan: &'a Scan,
    builder: &'a Builder<'a>,
    plan: &'a Plan<'a>,
    index: &'a Index<'a>,
    /// What the stages have had to say so far.
    outcome: Outcome,
}

impl Prepared<'_> {
    /// The stages that check it. `--watch` repeats them, and passes the verdicts that still hold.
    fn judge(
        &self,
        roots: &[BuiltRoot],
        profiles: &mut Profiles,
        kept: Option<&Kept>,
    ) -> Result<Outcome> {
        let Self { run, scan, plan, index, .. } = *self;
        // Each has steps that take only one thread. Neither may read what the other fills in lazily.
        let (mut results, of_units) = rayon::join(
            || admit::all(run, &scan.layout, plan, index, roots, kept),
            || relate::between_units(run, plan, roots, index),
        );
        let related = relate::findings(run, index, profiles, of_units, &mut results);
        conclude::add_by_place(run, &scan.inputs, plan, profiles, related, &mut results)?;
        conclude::conclude(run, scan, roots, index, profiles, results, self.outcome.remarks())
    }
}
