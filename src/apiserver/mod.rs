//! What the API server does with one object.

pub mod builtin;
pub mod crd;
pub mod custom;
pub mod decode;
pub mod diff;
pub mod metadata;
mod rules;
mod size;

pub use size::check_size;

use crate::object::{Release, TargetRelease};
use crate::pack::Packs;

/// What a check may know of the cluster, beside the object and its schema.
#[derive(Clone, Copy)]
pub struct Cluster<'a> {
    pub release: Release,
    /// Whether the user named the release. If not, the cluster's is unknown.
    pub release_is_explicit: bool,
    /// What the operators' webhooks do.
    pub packs: &'a Packs,
}

impl Cluster<'_> {
    pub fn target(self) -> TargetRelease {
        TargetRelease { release: self.release, is_explicit: self.release_is_explicit }
    }
}
