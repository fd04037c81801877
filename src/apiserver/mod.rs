//! What the API server does with one object.

mod admission;
mod admit;
mod builtin;
mod crd;
pub mod custom;
mod decode;
pub mod diff;
mod generated_name;
mod kind;
mod metadata;
mod rules;
mod size;
mod stored;

pub use admission::{
    Dependencies, Held, Policies, RULE_MARKS, Reader, Readings, Stamps, Standing,
    is_of_one_namespace, one_of_each, sets_rules,
};
pub use admit::{Request, Verdict, admit};
pub use size::size_above;
pub use stored::with_defaults;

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
    /// What has a say in admission, where the cluster holds any such thing.
    pub policies: Option<&'a Policies>,
    /// What the tool that applies the object adds to it.
    pub stamps: Option<&'a Stamps>,
}

impl Cluster<'_> {
    pub fn without_policies(self) -> Self {
        Self { policies: None, ..self }
    }

    pub fn target(self) -> TargetRelease {
        TargetRelease { release: self.release, is_explicit: self.release_is_explicit }
    }
}
