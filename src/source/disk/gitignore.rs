//! `.gitignore` files, read as git reads them. The user's own excludes do not count, so that a
//! laptop and CI check the same files.

use std::ffi::{OsStr, OsString};
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock, PoisonError, RwLock};

use foldhash::HashMap;
use ignore::gitignore::{Gitignore, GitignoreBuilder};

use crate::cache::Cache;
use crate::source::{Repository, paths, read_limited};

pub const IGNORE_FILE: &str = ".gitignore";

pub struct IgnoreFiles {
    /// Absolute. No file above it counts.
    top: PathBuf,
    ignores_case: OnceLock<bool>,
    /// By folder, as it was spelled.
    known: RwLock<HashMap<OsString, Arc<Patterns>>>,
}

/// What holds in one folder.
#[derive(Clone)]
pub struct Patterns {
    /// Absolute.
    folder: PathBuf,
    /// The nearest file comes last.
    files: Vec<Arc<IgnoreFile>>,
}

/// A file's patterns for either value of `core.ignorecase`, which only git knows.
struct IgnoreFile {
    folder: PathBuf,
    exact: Gitignore,
    any_case: Gitignore,
}

/// All paths here are absolute.
#[derive(Default)]
pub struct WorkTrees {
    tops: Cache<OsString, Option<PathBuf>>,
    /// By a work tree's top.
    ignore_files: Cache<PathBuf, Arc<IgnoreFiles>>,
}

impl WorkTrees {
    pub fn top_of(&self, path: &Path) -> Option<PathBuf> {
        self.tops.get(path.into(), || match path.join(".git").exists() {
            true => Some(path.into()),
            false => self.top_of(path.parent()?),
        })
    }

    /// Whether git ignores a file, which need not exist.
    pub fn ignore(&self, top: &Path, path: &Path) -> bool {
        let ignore_files =
            self.ignore_files.get(top.into(), || IgnoreFiles::for_walk_of(top).into());
        let mut places = path.ancestors().take_while(|place| *place != top);
        places.any(|place| ignore_files.exclude(place, place != path))
            && Repository::at(top).tracks(path) != Ok(true)
    }
}

impl std::fmt::Debug for WorkTrees {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.debug_struct("WorkTrees").finish_non_exhaustive()
    }
}

impl IgnoreFiles {
    pub fn for_walk_of(folder: &Path) -> Self {
        let top = paths::repository_root(folder).unwrap_or_else(|| paths::absolute(folder));
        Self { top, ignores_case: OnceLock::new(), known: RwLock::default() }
    }

    /// Whether a pattern names this very path, whatever holds for the folders above it.
    fn exclude(&self, path: &Path, is_folder: bool) -> bool {
        let (Some(folder), Some(name)) = (path.parent(), path.file_name()) else { return false };
        self.name_in(&self.patterns_in(folder), name, is_folder)
    }

    /// As [`exclude`](Self::exclude), in a folder whose patterns are at hand.
    pub fn name_in(&self, patterns: &Patterns, name: &OsStr, is_folder: bool) -> bool {
        if patterns.files.is_empty() {
            return false;
        }
        let path = paths::joined(&patterns.folder, name);
        for file in patterns.files.iter().rev() {
            let mut verdict = file.exact.matched(&path, is_folder);
            let any_case = file.any_case.matched(&path, is_folder);
            let differs = verdict.is_ignore() != any_case.is_ignore()
                || verdict.is_none() != any_case.is_none();
            if differs && self.ignores_case() {
                verdict = any_case;
            }
            if !verdict.is_none() {
                // It has no say within another work tree.
                let mut between = patterns.folder.ancestors().take_while(|it| *it != file.folder);
                return verdict.is_ignore() && !between.any(|folder| folder.join(".git").exists());
            }
        }
        false
    }

    pub fn patterns_in(&self, spelled: &Path) -> Arc<Patterns> {
        if let Some(known) =
            self.known.read().unwrap_or_else(PoisonError::into_inner).get(spelled.as_os_str())
        {
            return known.clone();
        }
        let folder = paths::absolute(spelled);

        let mut files = match folder.parent() {
            Some(parent) if folder != self.top => {
                self.patterns_in(&paths::relative(parent)).files.clone()
            }
            _ => Vec::new(),
        };
        files.extend(IgnoreFile::read(&folder).map(Arc::new));
        let patterns = Arc::new(Patterns { folder, files });
        let mut known = self.known.write().unwrap_or_else(PoisonError::into_inner);
        known.insert(spelled.into(), patterns.clone());
        patterns
    }

    fn ignores_case(&self) -> bool {
        *self.ignores_case.get_or_init(|| {
            let question = ["config", "--type=bool", "core.ignorecase"];
            let answer = Repository::at(&self.top).ask(&question);
            matches!(answer, Ok(Some(answer)) if answer == "true")
        })
    }
}

impl Patterns {
    pub fn below(&self, name: &OsStr, has_ignore_file: bool) -> Self {
        let (folder, mut files) = (paths::joined(&self.folder, name), self.files.clone());
        if has_ignore_file {
            files.extend(IgnoreFile::read(&folder).map(Arc::new));
        }
        Self { folder, files }
    }
}

impl IgnoreFile {
    /// git passes over a file that is a link or unreadable, and a line that is no pattern.
    fn read(folder: &Path) -> Option<Self> {
        let path = paths::joined(folder, IGNORE_FILE);
        if !fs::symlink_metadata(&path).ok()?.is_file() {
            return None;
        }
        let bytes = read_limited(File::open(&path).ok()?, Vec::new()).ok()?;
        let text = String::from_utf8_lossy(&bytes);
        let matcher = |ignores_case| {
            let mut builder = GitignoreBuilder::new(folder);
            builder.case_insensitive(ignores_case).ok()?;
            for line in text.trim_start_matches('\u{feff}').lines() {
                let _ = builder.add_line(None, &with_literal_braces(line));
            }
            builder.build().ok()
        };
        Some(Self { folder: folder.into(), exact: matcher(false)?, any_case: matcher(true)? })
    }
}

/// The matcher would expand `{a,b}`, and git does not.
fn with_literal_braces(pattern: &str) -> String {
    let mut escaped = String::with_capacity(pattern.len());
    let mut characters = pattern.chars();
    while let Some(character) = characters.next() {
        match character {
            '\\' => escaped.extend(std::iter::once('\\').chain(characters.next())),
            '{' | '}' => escaped.extend(['\\', character]),
            _ => escaped.push(character),
        }
    }
    escaped
}
