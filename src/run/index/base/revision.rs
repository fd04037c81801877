//! `--base` and `pre-push`: an earlier commit.

use std::collections::BTreeSet;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use foldhash::{HashMap, HashSet};
use rayon::prelude::*;

use super::Difference;
use crate::error::Result;
use crate::run::plan::Unit;
use crate::run::scan::inputs::Inputs;
use crate::source::git::{Change, Changes};
use crate::source::{self, Disk, Files, ReadError, ReadOnce, Repository, Revision, Source, paths};

/// A commit, and which files have changed since.
pub struct Comparison {
    root: PathBuf,
    earlier: ReadOnce<Revision>,
    pub changes: Changes,
    /// The earlier files whose text a git filter withholds.
    filtered: Mutex<BTreeSet<String>>,
}

/// A commit, copied into a folder.
pub struct Export {
    folder: tempfile::TempDir,
    root: PathBuf,
}

impl Export {
    pub fn path_of(&self, in_work_tree: &Path) -> PathBuf {
        self.folder.path().join(in_work_tree.strip_prefix(&self.root).unwrap_or(in_work_tree))
    }
}

impl Comparison {
    /// Compares commit `from` with commit `to`, or else with the working tree.
    pub fn new(repository: &Repository, from: &str, to: Option<&str>, disk: &Disk) -> Result<Self> {
        let label = format!("base {from:.7}");
        let (earlier, changes) = rayon::join(
            || Revision::open(repository, from, label, disk),
            || repository.changes(from, to),
        );
        Ok(Self {
            root: repository.root.clone(),
            earlier: ReadOnce::new(earlier?),
            changes: changes?,
            filtered: Mutex::default(),
        })
    }

    /// Has it read the blobs that it has in common with a later commit once.
    pub fn sharing_blobs_with(mut self, later: &Revision) -> Self {
        self.earlier.inner_mut().share_blobs_with(later);
        self
    }

    /// Compares the working tree that holds `path` with `name`, or with where `HEAD` left it.
    pub fn with_working_tree(name: &str, is_exact: bool, path: &Path, disk: &Disk) -> Result<Self> {
        let repository = Repository::containing(path).map_err(|error| {
            format!("{error}; --base needs one, and --base-dir compares with a folder")
        })?;
        let base =
            if is_exact { repository.exact_base(name)? } else { repository.merge_base(name)? };
        Self::new(&repository, &base, None, disk)
    }

    /// The absolute paths that only one of the two states has.
    pub fn added_and_deleted(&self) -> impl Iterator<Item = PathBuf> {
        let moves = self.changes.files.iter().filter(|change| change.old != change.new);
        moves.flat_map(|change| change.old.iter().chain(&change.new)).map(|key| self.root.join(key))
    }

    /// What could not be compared so far.
    pub fn notices(&self) -> Vec<String> {
        let submodules = self.changes.uncompared_submodules.iter().map(|folder| {
            format!(
                "the submodule {} has moved, and is not compared because this clone lacks one of its two commits",
                paths::relative(&self.root.join(folder)).display()
            )
        });
        let filtered = self.filtered.lock().unwrap_or_else(PoisonError::into_inner);
        submodules.chain(filtered.iter().cloned()).collect()
    }

    /// A file of the earlier commit, by its path from the repository's top.
    pub fn read(&self, key: &Path) -> Result<Option<Arc<Source>>> {
        let path = paths::relative(&self.root.join(key));
        match self.earlier.text(&path) {
            Ok(source) => Ok(Some(source)),
            // A link may lead nowhere, or to a folder.
            Err(ReadError::Io { kind: io::ErrorKind::NotFound, .. }) => Ok(None),
            Err(ReadError::Io { message, .. }) => Err(format!("in the base, {message}").into()),
            Err(ReadError::Encoding { .. }) => Ok(None),
            Err(ReadError::Filtered { state, .. }) => {
                let notice = format!(
                    "{} is not compared, because in the base it is {state}",
                    path.display()
                );
                self.filtered.lock().unwrap_or_else(PoisonError::into_inner).insert(notice);
                Ok(None)
            }
        }
    }

    pub fn files(&self) -> &dyn Files {
        &self.earlier
    }

    /// Tells where a file was in the earlier commit. Both paths are absolute.
    pub(super) fn locator(&self) -> impl Fn(&Path) -> PathBuf + Sync {
        let moves = self
            .changes
            .files
            .iter()
            .filter_map(|change| change.new.as_ref().zip(change.old.as_ref()));
        let moves: HashMap<_, _> =
            moves.map(|(new, old)| (self.root.join(new), self.root.join(old))).collect();
        move |file| {
            let file = paths::resolved(file);
            moves.get(&file).cloned().unwrap_or(file)
        }
    }

    /// The earlier commit as files, for tools that read only those.
    pub fn export(&self) -> Result<Export> {
        let export = || {
            let folder = tempfile::tempdir()?;
            self.earlier
                .inner()
                .write_to(folder.path())
                .map(|()| Export { folder, root: self.root.clone() })
        };
        Ok(export()
            .map_err(|error: io::Error| format!("cannot copy the base for --render: {error}"))?)
    }

    pub(super) fn difference<'a>(
        &self,
        inputs: &Inputs,
        units: &'a [Unit<'a>],
    ) -> Result<Difference<'a>> {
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
            paths::resolved(&paths::absolute(&argument.path))
                .strip_prefix(&self.root)
                .map(Path::to_owned)
                .map_err(|_| outside())
        });
        let homes = homes.collect::<std::result::Result<Vec<_>, _>>()?;
        let touched: HashSet<_> =
            self.changes.files.iter().filter_map(|change| change.new.as_deref()).collect();
        let differs = |unit: &'a Unit| {
            let input = unit.input;
            let below = input
                .path
                .strip_prefix(&inputs.arguments[input.argument].path)
                .unwrap_or(&input.path);
            let home = &homes[input.argument];
            let key = if input.is_named { home.clone() } else { home.join(below) };
            // git does not say of a link that what it leads to has changed.
            let differs = input.content.is_some()
                || unit.rendered.is_some()
                || touched.contains(key.as_path())
                || !self.earlier.inner().holds_directly(&key);
            differs.then_some((key, unit))
        };
        let new: Vec<_> = units.par_iter().filter_map(differs).collect();

        let new_keys: HashSet<_> = new.iter().map(|(key, _)| key.as_path()).collect();
        let mut old_keys: Vec<_> = new_keys
            .iter()
            .copied()
            .filter(|key| self.earlier.inner().reaches(&self.root.join(key)))
            .collect();
        let mut renames = HashMap::default();
        for Change { old, new } in &self.changes.files {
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
