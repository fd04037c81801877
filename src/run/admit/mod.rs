//! The admit stage: each object of each unit meets its cluster. Units are checked in parallel.

mod blame;
mod build_findings;
mod builds;
mod files;
mod generated_secrets;
mod kept;
mod object;
mod stamps;
mod tally;
mod tasks;
mod trace;
mod unit;
mod variables;

pub use builds::masked;
pub use generated_secrets::GeneratedSecrets;
pub use kept::Kept;
pub use object::{Checked, MissingSchema};

use super::Run;
use super::build::BuiltRoot;
use super::index::Index;
use super::plan::Plan;
use super::results::RunResults;
use crate::deploy::discover::Layout;

pub fn all(
    run: Run,
    layout: &Layout,
    plan: &Plan,
    index: &Index,
    roots: &[BuiltRoot],
    kept: Option<&Kept>,
) -> RunResults {
    let mut results = files::check(run, layout, index, &plan.units, kept);
    builds::check(run, plan, index, roots, kept, &mut results);
    results
}
