//! What each file is, judged by its place among the others.

use std::path::Path;

use crate::finding::Findings;
use crate::source::Files;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// Nothing speaks of the file, so its content decides.
    Unlisted,
    /// None of ours, for this reason.
    Skipped(&'static str),
}

#[derive(Default)]
pub struct Layout {}

impl Layout {
    pub fn read(_files: &dyn Files, _paths: &[&Path], _findings: &mut Findings) -> Self {
        Self {}
    }

    pub fn role(&self, path: &Path) -> Role {
        let stem = path.file_stem().unwrap_or_default();
        if stem.eq_ignore_ascii_case("kustomization") {
            Role::Skipped("it is a kustomization")
        } else {
            Role::Unlisted
        }
    }
}

impl Role {
    pub fn holds_whole_objects(self) -> bool {
        self == Self::Unlisted
    }
}
