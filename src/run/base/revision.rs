//! `--base` and `pre-push`: an earlier commit.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use foldhash::{HashMap, HashSet};
use rayon::prelude::*;

use super::Difference;
use crate::error::Result;
use crate::run::inputs::{Input, Inputs};
use crate::source::git::Change;
use crate::source::{self, Files, Repository, Revision, Source, paths};

/// A commit, and which files have changed since.
pub struct Comparison {
    root: PathBuf,
    earlier: Revision,
    pub changes: Vec<Change>,
}

impl Comparison {
    /// Compares commit `from` with commit `to`, or else with the working tree.
    pub fn new(repository: &Repository, from: &str, to: Option<&str>) -> Result<Self> {
        let label = format!("base {from:.7}");
        let (earlier, changes) = rayon::join(
            || Revision::open(repository, from, label),
            || repository.changes(from, to),
        );
        Ok(Self { root: repository.root.clone(), earlier: earlier?, changes: changes? })
    }

    /// Compares the working tree that holds `path` with the merge base of `name` and `HEAD`.
    pub fn with_working_tree(name: &str, path: &Path) -> Result<Self> {
        let repository = Repository::containing(path).map_err(|error| {
            format!("{error}; --base needs one, and --base-dir compares with a folder")
        })?;
        Self::new(&repository, &repository.merge_base(name)?, None)
    }

    /// A file of the earlier commit, by its path from the repository's top.
    pub fn read(&self, key: &Path) -> Result<Option<Arc<Source>>> {
        let path = paths::relative(&self.root.join(key));
        match source::read(&self.earlier, &path) {
            Ok(content) => Ok(content.ok()),
            // A link may lead nowhere, or to a folder.
            Err(error) if error.kind() == std::io::ErrorKind::NotFound => Ok(None),
            Err(error) => Err(format!("in the base, {}", source::unreadable(&path, &error)).into()),
        }
    }

    /// The earlier commit as files, for tools that read only those.
    pub(super) fn export(&self) -> Result<tempfile::TempDir> {
        let export = || {
            let folder = tempfile::tempdir()?;
            self.earlier.write_to(folder.path()).map(|()| folder)
        };
        Ok(export().map_err(|error: std::io::Error| {
            format!("cannot copy the base for --render: {error}")
        })?)
    }

    pub(super) fn difference<'a>(&self, inputs: &'a Inputs) -> Result<Difference<'a>> {
        let homes = inputs.arguments.iter().map(|argument| {
            if argument.is_placeless {
                return Err(format!(
                    "--base cannot place {}; add --stdin-filename, or use --base-dir",
                    argument.path.display()
                ));
            }
            let outside = || {
                format!(
                    "{} is outside the repository at {}",
                    argument.path.display(),
                    self.root.display()
                )
            };
            resolved(&argument.path)
                .strip_prefix(&self.root)
                .map(Path::to_owned)
                .map_err(|_| outside())
        });
        let homes = homes.collect::<std::result::Result<Vec<_>, _>>()?;
        let touched: HashSet<_> =
            self.changes.iter().filter_map(|change| change.new.as_deref()).collect();
        let differs = |input: &'a Input| {
            let below = input
                .path
                .strip_prefix(&inputs.arguments[input.argument].path)
                .unwrap_or(&input.path);
            let home = &homes[input.argument];
            let key = if input.is_named { home.clone() } else { home.join(below) };
            // git does not say of a link that what it leads to has changed.
            let differs = input.content.is_some()
                || touched.contains(key.as_path())
                || !self.earlier.holds_directly(&key);
            differs.then_some((key, input))
        };
        let new: Vec<_> = inputs.files.par_iter().filter_map(differs).collect();

        let new_keys: HashSet<_> = new.iter().map(|(key, _)| key.as_path()).collect();
        let mut old_keys: Vec<_> =
            new_keys.iter().copied().filter(|key| self.earlier.reaches(key)).collect();
        let mut renames = HashMap::default();
        for Change { old, new } in &self.changes {
            match (old, new) {
                (Some(old), Some(new)) if old != new && new_keys.contains(new.as_path()) => {
                    renames.insert(new.clone(), old.clone());
                    old_keys.push(old);
                }
                (Some(old), None)
                    if source::is_manifest_name(old)
                        && homes.iter().any(|home| old.starts_with(home)) =>
                {
                    old_keys.push(old);
                }
                _ => {}
            }
        }
        old_keys.sort();
        old_keys.dedup();
        let old_paths: Vec<_> = old_keys.iter().map(|key| self.root.join(key)).collect();
        self.earlier.prefetch(&mut old_paths.iter().map(PathBuf::as_path));
        let old = old_keys.iter().filter_map(|key| {
            Some(self.read(key).transpose()?.map(|old| (key.to_path_buf(), old)))
        });
        Ok(Difference { old: old.collect::<Result<_>>()?, new, renames, has_roots: true })
    }
}

/// An absolute path with the links resolved in as much of it as exists, as git gives its own.
fn resolved(path: &Path) -> PathBuf {
    let path = paths::absolute(path);
    let resolve =
        |known: &Path| Some(dunce::canonicalize(known).ok()?.join(path.strip_prefix(known).ok()?));
    path.ancestors().find_map(resolve).map_or(path.clone(), |path| paths::normalized(&path))
}
