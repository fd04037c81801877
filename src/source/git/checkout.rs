//! What a repository has and its checkout lacks.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use foldhash::HashMap;

use super::{Repository, SUBMODULE_MODE, path_from};
use crate::source::paths;

/// Why a file that is not there may be no mistake.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Absence {
    Submodule,
    Sparse,
    Ignored,
}

/// Asks git once for each work tree.
#[derive(Debug, Default)]
pub struct Checkouts(Mutex<HashMap<PathBuf, BTreeMap<PathBuf, Absence>>>);

impl Absence {
    pub fn explanation(self) -> &'static str {
        match self {
            Self::Submodule => {
                "it is in a submodule that is not checked out; run `git submodule update --init`"
            }
            Self::Sparse => "the sparse checkout leaves it out; add it to the checkout",
            Self::Ignored => "git ignores it, so something must make it before Kustomize runs",
        }
    }
}

impl Checkouts {
    /// Both paths are absolute.
    pub fn absence(&self, top: &Path, path: &Path) -> Option<Absence> {
        let mut checkouts = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let absent = checkouts.entry(top.into()).or_insert_with_key(|top| absent_from(top));
        if absent.is_empty() {
            return None;
        }
        let above = path.ancestors().find_map(|place| absent.get(place));
        let below = || {
            let (first, absence) = absent.range(path.to_owned()..).next()?;
            first.starts_with(path).then_some(absence)
        };
        above.or_else(below).copied()
    }
}

/// The submodules at or below a folder that are not checked out.
pub fn absent_submodules(folder: &Path) -> Vec<PathBuf> {
    let Some(top) = paths::repository_root(folder) else { return Vec::new() };
    if !top.join(".gitmodules").exists() {
        return Vec::new();
    }
    let folder = paths::absolute(folder);
    let mut absent = absent_from(&top);
    absent.retain(|path, absence| *absence == Absence::Submodule && path.starts_with(&folder));
    absent.into_keys().collect()
}

fn absent_from(top: &Path) -> BTreeMap<PathBuf, Absence> {
    let index = Repository::at(top).run(&["ls-files", "--stage", "-t", "-z"]).unwrap_or_default();
    let mut absent = BTreeMap::new();
    // Each entry is `TAG MODE ID STAGE<tab>PATH`.
    for entry in index.split(|byte| *byte == 0) {
        let Some(tab) = memchr::memchr(b'\t', entry) else { continue };
        let path = || top.join(path_from(&entry[tab + 1..]));
        if entry[2..].starts_with(SUBMODULE_MODE) && !path().join(".git").exists() {
            absent.insert(path(), Absence::Submodule);
        } else if entry.starts_with(b"S") && !path().exists() {
            absent.insert(path(), Absence::Sparse);
        }
    }
    absent
}
