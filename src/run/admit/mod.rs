//! The admit stage: each object of each unit meets its cluster. Units are checked in parallel.

mod blame;
mod build_findings;
mod builds;
mod generated_secrets;
mod kept;
mod object;
mod stamps;
mod tasks;
mod trace;
mod unit;
mod variables;

use rayon::prelude::*;

pub use builds::masked;
pub use generated_secrets::GeneratedSecrets;
pub use kept::Kept;
pub use object::{Checked, MissingSchema};

use super::Run;
use super::build::BuiltRoot;
use super::index::Index;
use super::plan::{Plan, Unit};
use super::results::RunResults;
use crate::deploy::discover::Layout;
use crate::workers::contained;

pub fn all(
    run: Run,
    layout: &Layout,
    plan: &Plan,
    index: &Index,
    roots: &[BuiltRoot],
    kept: Option<&Kept>,
) -> RunResults {
    let of_files = || check_units(run, layout, index, &plan.units, kept);
    let mut results = match kept {
        Some(kept) => RunResults::clone(&kept.of_all_files.get((), || of_files().into())),
        None => of_files(),
    };
    builds::check(run, plan, index, roots, kept, &mut results);
    results
}

fn check_units(
    run: Run,
    layout: &Layout,
    index: &Index,
    units: &[Unit],
    kept: Option<&Kept>,
) -> RunResults {
    let in_scope: Vec<_> = units.iter().filter(|unit| run.scope.reads(unit.input)).collect();
    run.options.progress.expect(in_scope.len());
    let add = |mut results: Box<RunResults>, unit: &&Unit| {
        let check = || unit::check(run, layout, index, unit);
        let checked = contained(|| match kept.filter(|_| !unit.is_part_of_builds()) {
            Some(kept) => {
                RunResults::clone(&kept.of_files.get(unit.input.path.clone(), || check().into()))
            }
            None => check(),
        });
        match checked {
            Ok(of_unit) => results.append(of_unit),
            Err(reason) => results
                .failures
                .push(format!("cannot check {}: {reason}", unit.input.path.display())),
        }
        run.options.progress.advance();
        results
    };
    let join = |mut results: RunResults, later| {
        results.append(later);
        results
    };
    in_scope
        .par_iter()
        .fold(Box::default, add)
        .map(|results| *results)
        .reduce(RunResults::default, join)
}
