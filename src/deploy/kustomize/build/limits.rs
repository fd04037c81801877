//! The bounds of a build. docs/limits.md states them.

use super::Step;
use crate::finding::{Finding, Place, Rule};
use crate::tree::Node;
use crate::yaml::MAX_DEPTH;

/// The longest chain of kustomizations that include one another.
pub const MAX_CHAIN: usize = 5000;
pub const MAX_OBJECTS: usize = 100_000;
/// The memory that one kustomization's objects may take.
pub const MAX_BYTES: usize = 256 << 20;
/// Components are applied anew at each mention, so diamonds of them multiply.
pub const MAX_COMPONENTS: usize = 10_000;
/// The most steps in a field path.
pub const MAX_PATH_STEPS: usize = 200;
/// The longest list that is merged by searching, as one with two merge keys is.
pub const MAX_SEARCHED_ITEMS: usize = 2000;

#[track_caller]
pub fn exceeded(place: impl Into<Place>, message: impl Into<String>) -> Finding {
    Finding::error(Rule::LimitExceeded, place, message)
        .help("crdlint builds no more than that; make it smaller, or exclude it")
}

/// Later passes recurse once for each level, so a copy may not nest deeper than a file may.
pub fn check_depth(holder: Node, value: Node, setting: Node) -> Step {
    if holder.ancestors().count() + value.height() <= MAX_DEPTH {
        return Ok(());
    }
    Err(exceeded(setting, format!("this nests the object more than {MAX_DEPTH} levels deep"))
        .into())
}
