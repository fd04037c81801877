//! The Applications that an ApplicationSet generates.

use std::sync::Arc;

use super::RootOf;
use crate::deploy::{Inputs, LeftOut, Reason};
use crate::finding::{Finding, Location};
use crate::source::Files;
use crate::tree::Document;

pub struct Generated {
    pub application: Arc<Document>,
    /// Whether it may not exist, as where it is for a cluster that may not be registered.
    pub is_uncertain: bool,
}

#[derive(Default)]
pub struct Expansion {
    pub applications: Vec<Generated>,
    pub findings: Vec<Finding>,
    pub left_out: Vec<LeftOut>,
    /// The folders that git generators list, and as `ignored` the files that they take parameters from.
    pub inputs: Inputs,
}

/// Every generator is left out.
pub fn expand(set: &Document, _: &dyn Files, _: RootOf) -> Expansion {
    let generators = set.root().at(&["spec", "generators"]).into_iter().flat_map(|it| it.items());
    let left_out = |it| LeftOut { location: Location::of_key(it), reason: Reason::Generator };
    Expansion { left_out: generators.map(left_out).collect(), ..Expansion::default() }
}
