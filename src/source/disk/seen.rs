//! The paths that a run has asked about, whether they exist or not. A change to any other cannot alter its result.

use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use foldhash::HashSet;

use crate::source::paths;

#[derive(Debug, Default)]
pub struct Seen(Mutex<SeenPaths>);

/// All are absolute.
#[derive(Clone, Debug, Default)]
pub struct SeenPaths {
    pub files: HashSet<PathBuf>,
    /// The files that were read for anything but their objects.
    pub settings: HashSet<PathBuf>,
    /// The folders whose entries were listed.
    pub listed: HashSet<PathBuf>,
    /// The folders that were searched to any depth.
    pub walked: HashSet<PathBuf>,
}

impl Seen {
    pub(super) fn add(&self, path: &Path, sort: fn(&mut SeenPaths) -> &mut HashSet<PathBuf>) {
        let path = paths::absolute(path);
        sort(&mut self.0.lock().unwrap_or_else(PoisonError::into_inner)).insert(path);
    }

    pub fn take(&self) -> SeenPaths {
        std::mem::take(&mut self.0.lock().unwrap_or_else(PoisonError::into_inner))
    }
}
