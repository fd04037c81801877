//! Paths as CI systems want them: from the top of the repository, with forward slashes.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use crate::source::paths::{absolute, normalized};

pub struct RepositoryPaths {
    /// The root with its symbolic links resolved, and as it was given.
    roots: Vec<PathBuf>,
    known: HashMap<PathBuf, PathBuf>,
}

impl RepositoryPaths {
    /// Without a repository, paths start at the working directory.
    pub fn new(root: Option<&Path>) -> Self {
        Self { roots: spellings(root.unwrap_or(Path::new("."))).collect(), known: HashMap::new() }
    }

    /// A path outside the repository stays as it was given.
    pub fn of(&mut self, path: &Path) -> &Path {
        let inside = |full: PathBuf| {
            self.roots.iter().find_map(|root| Some(full.strip_prefix(root).ok()?.to_owned()))
        };
        self.known.entry(path.to_owned()).or_insert_with(|| {
            let found = spellings(path).find_map(inside).unwrap_or_else(|| normalized(path));
            if found.as_os_str().is_empty() { ".".into() } else { found }
        })
    }
}

fn spellings(path: &Path) -> impl Iterator<Item = PathBuf> {
    dunce::canonicalize(path).into_iter().chain([absolute(path)])
}

/// A path's own bytes, which need not be UTF-8, with `/` between its parts on every system.
pub fn slashed(path: &Path) -> Vec<u8> {
    let bytes = path.as_os_str().as_encoded_bytes().iter();
    bytes.map(|&byte| if std::path::is_separator(byte.into()) { b'/' } else { byte }).collect()
}
