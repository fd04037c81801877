//! What every check may know beside the object and its schema.

use crate::pack::Packs;
use crate::release::Release;

#[derive(Clone, Copy)]
pub struct Context<'a> {
    pub release: Release,
    /// Whether the user named the release. If not, the cluster's is unknown.
    pub release_is_explicit: bool,
    pub packs: &'a Packs,
}

/// Whether a document is all of an object, or a patch to one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Extent {
    Whole,
    /// Only keys and types are checked; nothing is required or defaulted, and null deletes.
    Patch,
}
