//! Which files differ between two states of a repository.

use std::path::{Path, PathBuf};

use super::Result;
use super::{Repository, SUBMODULE_MODE, path_from};
use crate::source::paths;

/// A file that was changed, added, deleted or moved. Paths start at the repository's top.
#[derive(Clone, Debug)]
pub struct Change {
    pub old: Option<PathBuf>,
    pub new: Option<PathBuf>,
}

#[derive(Debug, Default)]
pub struct Changes {
    /// Those in the submodules that were compared are among them.
    pub files: Vec<Change>,
    /// The submodules that point at another commit and were compared.
    pub moved_submodules: Vec<PathBuf>,
    /// Those whose two commits this clone does not have.
    pub uncompared_submodules: Vec<PathBuf>,
}

impl Repository {
    /// The changes from one commit to another, or to the working tree.
    pub fn changes(&self, from: &str, to: Option<&str>) -> Result<Changes> {
        let mut changes = Changes::default();
        let output = self.raw_diff(from, to)?;
        let mut fields = output.split(|byte| *byte == 0);
        while let (Some(heading), Some(path)) = (fields.next(), fields.next().map(path_from)) {
            let heading = String::from_utf8_lossy(heading);
            let words: Vec<_> = heading.trim_start_matches(':').split(' ').collect();
            let [old_mode, new_mode, old_id, new_id, status] = words[..] else { continue };
            let change = match status.as_bytes().first() {
                Some(b'A') => Change { old: None, new: Some(path) },
                Some(b'D') => Change { old: Some(path), new: None },
                Some(b'R') => Change { old: Some(path), new: fields.next().map(path_from) },
                _ => Change { old: Some(path.clone()), new: Some(path) },
            };
            let is_submodule = [old_mode, new_mode].map(str::as_bytes) == [SUBMODULE_MODE; 2];
            match (change.old, change.new) {
                (_, Some(folder)) if is_submodule => {
                    self.add_submodule(&folder, old_id, to.and(Some(new_id)), &mut changes);
                }
                // git calls a file gone once the index lacks it, though it is still on disk.
                (Some(old), new)
                    if to.is_none() && new.as_ref() != Some(&old) && self.has_file(&old) =>
                {
                    changes.files.push(Change { old: Some(old.clone()), new: Some(old) });
                    changes.files.extend(new.map(|new| Change { old: None, new: Some(new) }));
                }
                (old, new) => changes.files.push(Change { old, new }),
            }
        }
        if to.is_none() {
            changes.files.extend(self.unwatched_files()?);
        }
        Ok(changes)
    }

    /// Whether the working tree has a file of this very name: not one that differs in case, as
    /// after a rename, and not one behind a link.
    fn has_file(&self, path: &Path) -> bool {
        let path = self.root.join(path);
        path.is_file() && paths::resolved(&path) == path
    }

    fn raw_diff(&self, from: &str, to: Option<&str>) -> Result<Vec<u8>> {
        let settings = if to.is_none() { self.without_filters()? } else { Vec::new() };
        let diff = |renames| {
            let mut arguments: Vec<_> = settings.iter().flat_map(|it| ["-c", it]).collect();
            arguments.extend(["diff", "--raw", "--no-abbrev", "-z", renames]);
            arguments.extend(["--no-ext-diff", "--no-textconv", "--ignore-submodules=dirty", from]);
            arguments.extend(to.into_iter().chain(["--"]));
            self.run(&arguments)
        };
        // Finding renames reads content, which a partial clone may lack for files of no concern.
        diff("--find-renames").or_else(|_| diff("--no-renames"))
    }

    /// git hands working files to the filter programs that `.gitattributes` chooses.
    fn without_filters(&self) -> Result<Vec<String>> {
        let keys = self.ask(&["config", "--name-only", "--get-regexp", r"^filter\."])?;
        Ok(keys.unwrap_or_default().lines().map(|key| format!("{key}=")).collect())
    }

    fn add_submodule(&self, folder: &Path, from: &str, to: Option<&str>, changes: &mut Changes) {
        let inner = self.submodule(folder).and_then(|submodule| submodule.changes(from, to).ok());
        let Some(inner) = inner else {
            return changes.uncompared_submodules.push(folder.to_owned());
        };
        let inside = |path: PathBuf| folder.join(path);
        for Change { old, new } in inner.files {
            changes.files.push(Change { old: old.map(inside), new: new.map(inside) });
        }
        changes.moved_submodules.push(folder.to_owned());
        changes.moved_submodules.extend(inner.moved_submodules.into_iter().map(inside));
        changes.uncompared_submodules.extend(inner.uncompared_submodules.into_iter().map(inside));
    }

    /// git reports no edit to a file that is marked `skip-worktree` or `assume-unchanged`.
    fn unwatched_files(&self) -> Result<Vec<Change>> {
        let mut changes = Vec::new();
        // Each entry is `TAG PATH`.
        for entry in self.run(&["ls-files", "-v", "-z"])?.split(|byte| *byte == 0) {
            if let [b'S' | b'a'..=b'z', b' ', path @ ..] = entry {
                let path = path_from(path);
                if self.root.join(&path).exists() {
                    changes.push(Change { old: Some(path.clone()), new: Some(path) });
                }
            }
        }
        Ok(changes)
    }
}
