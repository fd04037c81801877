//! The verdicts that `--watch` keeps from one check to the next.

use std::path::PathBuf;
use std::sync::Arc;

use foldhash::HashSet;

use super::builds::Verdict;
use crate::cache::Cache;
use crate::run::results::RunResults;

/// Each key is asked for once in a check, so its value may be computed in parallel.
#[derive(Default)]
pub struct Kept {
    /// By a file's path, as its input has it.
    pub(super) of_files: Cache<PathBuf, Arc<RunResults>>,
    /// Those of all files together. A file that is part of a build adds only its count.
    pub(super) of_all_files: Cache<(), Arc<RunResults>>,
    /// By a built object's address and the ids of its roots, which keep the address in use.
    pub(super) of_objects: Cache<(usize, Vec<usize>), Arc<Verdict>>,
}

impl Kept {
    pub fn forget(&self, files: &[PathBuf], roots: &HashSet<usize>) {
        let forgotten = self.of_files.forget(|file| files.contains(file));
        self.of_all_files.forget(|()| !forgotten.is_empty());
        self.of_objects.forget(|(_, own)| own.iter().any(|root| roots.contains(root)));
    }
}
