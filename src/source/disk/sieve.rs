//! What a walk passes over: the paths that `.gitignore` names, unless git tracks them.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use super::gitignore::{IgnoreFiles, Patterns};
use crate::source::{Repository, is_of_interest, paths};

/// The tracked paths of a work tree from its top, or why git does not list them.
type Index = Result<BTreeSet<PathBuf>, String>;

pub struct Sieve {
    ignore_files: IgnoreFiles,
    /// By the top of each work tree, once something in it is ignored.
    indexes: Mutex<BTreeMap<PathBuf, Index>>,
}

/// What holds for the names in one folder.
pub struct InFolder {
    patterns: Patterns,
    /// The walk may have come through a link, and git knows only the real path.
    real: PathBuf,
    /// Whether the walk has entered it only for the sake of tracked files.
    is_ignored: bool,
}

#[derive(PartialEq, Eq)]
enum Tracked {
    No,
    /// A file, a link or a submodule.
    Itself,
    SomethingBelow,
}

impl Sieve {
    pub fn for_walk_of(folder: &Path) -> Self {
        let ignore_files = IgnoreFiles::for_walk_of(folder);
        Self { ignore_files, indexes: Mutex::default() }
    }

    pub fn start_at(&self, folder: &Path, real: PathBuf) -> InFolder {
        let patterns = Patterns::clone(&self.ignore_files.patterns_in(folder));
        InFolder { patterns, real, is_ignored: false }
    }

    /// For a folder that it [`keeps`](Self::keeps).
    pub fn enter(
        &self,
        above: &InFolder,
        folder: &Path,
        real: PathBuf,
        has_ignore_file: bool,
    ) -> InFolder {
        let name = folder.file_name().unwrap_or_default();
        InFolder {
            patterns: above.patterns.below(name, has_ignore_file),
            real,
            is_ignored: self.is_ignored(above, name, true)
                && self.tracked(above, name) == Tracked::SomethingBelow,
        }
    }

    pub fn keeps(&self, folder: &InFolder, name: &OsStr, is_folder: bool) -> bool {
        !self.is_ignored(folder, name, is_folder)
            || (is_folder || is_of_interest(name.as_ref()))
                && self.tracked(folder, name) != Tracked::No
    }

    /// Names the work trees in which a tracked file may have been passed over.
    pub fn notices(&self) -> Vec<String> {
        let indexes = self.indexes.lock().unwrap_or_else(PoisonError::into_inner);
        let notice = |(top, index): (&PathBuf, &Index)| {
            let (top, reason) = (top.display(), index.as_ref().err()?);
            Some(format!("skipped all that .gitignore names in {top}, tracked or not: {reason}"))
        };
        indexes.iter().filter_map(notice).collect()
    }

    fn is_ignored(&self, folder: &InFolder, name: &OsStr, is_folder: bool) -> bool {
        folder.is_ignored || self.ignore_files.name_in(&folder.patterns, name, is_folder)
    }

    fn tracked(&self, folder: &InFolder, name: &OsStr) -> Tracked {
        let Some(top) = paths::repository_root(&folder.real) else { return Tracked::No };
        let inside = folder.real.strip_prefix(&top).unwrap_or(&folder.real);
        let inside = inside.join(name);
        let mut indexes = self.indexes.lock().unwrap_or_else(PoisonError::into_inner);
        let index = indexes.entry(top).or_insert_with_key(|top| Repository::at(top).tracked());
        let Ok(index) = index else { return Tracked::No };
        match index.range(inside.clone()..).next() {
            Some(next) if *next == inside => Tracked::Itself,
            Some(next) if next.starts_with(&inside) => Tracked::SomethingBelow,
            _ => Tracked::No,
        }
    }
}
