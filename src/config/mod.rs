//! `crdlint.toml`, and what drops or regrades findings.

pub mod baseline;
mod clusters;
mod comments;
mod file;
mod globs;
mod shortlist;
mod suppressions;

use std::path::{Path, PathBuf};

pub use clusters::DeclaredCluster;
pub use comments::{Comments, CommentsByPlace};
pub use file::Config;
pub use globs::PathGlobs;
pub use suppressions::Suppressions;

use crate::object::Release;
use crate::source::{Entry, Files, STATE_FOLDER, paths};

/// What a config says about one file, once its overrides have been applied.
#[derive(Clone, Default)]
pub struct Settings {
    pub release: Option<Release>,
    /// The first that has a kind wins.
    pub crds: Vec<PathBuf>,
    pub schemas: Vec<String>,
    pub packs: Vec<PathBuf>,
    pub policies: Vec<PathBuf>,
    pub require_schemas: Option<bool>,
    pub suppressions: Suppressions,
}

/// The nearest folder at or above `start` that holds `name`. The search ends with the repository,
/// so that a file in someone's home cannot make a laptop and CI disagree.
pub fn find_above(files: &dyn Files, start: &Path, name: &str) -> Option<PathBuf> {
    let start = paths::absolute(start);
    let top = paths::repository_root(&start);
    let mut folders = start
        .ancestors()
        .take_while(|folder| top.as_ref().is_none_or(|top| folder.starts_with(top)));
    // Opening a pipe would wait for ever.
    let is_there = |path: &Path| files.entry(path).is_ok_and(|entry| entry != Entry::Stream);
    folders.find(|folder| is_there(&folder.join(name))).map(Path::to_owned)
}

/// Where a project keeps its state: beside the nearest state folder, else at the top of the
/// repository, else beside the nearest config, else in the working directory.
pub fn project_root(files: &dyn Files, start: &Path) -> PathBuf {
    find_above(files, start, STATE_FOLDER)
        .or_else(|| paths::repository_root(start))
        .or_else(|| find_above(files, start, crate::source::CONFIG_FILE))
        .unwrap_or_else(|| paths::absolute(Path::new(".")))
}
