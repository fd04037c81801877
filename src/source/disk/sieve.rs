//! What a walk passes over: the paths that `.gitignore` names, unless git tracks them.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError, RwLock};

use foldhash::HashSet;

use super::gitignore::IgnoreFiles;
use crate::source::{Repository, is_of_interest, paths};

/// The tracked paths of a work tree from its top, or why git does not list them.
type Index = Result<BTreeSet<PathBuf>, String>;

pub struct Sieve {
    ignore_files: IgnoreFiles,
    /// The ignored folders that the walk enters for the sake of tracked files.
    entered: RwLock<HashSet<PathBuf>>,
    /// By the top of each work tree, once something in it is ignored.
    indexes: Mutex<BTreeMap<PathBuf, Index>>,
}

enum Tracked {
    No,
    /// A file, a link or a submodule.
    Itself,
    SomethingBelow,
}

impl Sieve {
    pub fn for_walk_of(folder: &Path) -> Self {
        let ignore_files = IgnoreFiles::for_walk_of(folder);
        Self { ignore_files, entered: RwLock::default(), indexes: Mutex::default() }
    }

    pub fn keeps(&self, path: &Path, is_folder: bool) -> bool {
        if !self.is_in_ignored_folder(path) && !self.ignore_files.exclude(path, is_folder) {
            return true;
        }
        if !is_folder && !is_of_interest(path) {
            return false;
        }
        match self.tracked(path) {
            Tracked::No => false,
            Tracked::Itself => true,
            Tracked::SomethingBelow => {
                let mut entered = self.entered.write().unwrap_or_else(PoisonError::into_inner);
                entered.insert(path.to_owned());
                true
            }
        }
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

    fn is_in_ignored_folder(&self, path: &Path) -> bool {
        let entered = self.entered.read().unwrap_or_else(PoisonError::into_inner);
        !entered.is_empty() && path.parent().is_some_and(|folder| entered.contains(folder))
    }

    fn tracked(&self, path: &Path) -> Tracked {
        // The walk may have come through a link, and git knows only the real path.
        let folder = paths::resolved(path.parent().unwrap_or(path));
        let Some(top) = paths::repository_root(&folder) else { return Tracked::No };
        let inside = folder.strip_prefix(&top).unwrap_or(&folder);
        let inside = inside.join(path.file_name().unwrap_or_default());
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
