//! Which files differ between two states of a repository.

use std::path::PathBuf;

use super::{Repository, path_from};
use crate::error::Result;

/// A file that was changed, added, deleted or moved. Paths start at the repository's top.
#[derive(Clone, Debug)]
pub struct Change {
    pub old: Option<PathBuf>,
    pub new: Option<PathBuf>,
}

impl Repository {
    /// The changes from one commit to another, or to the working tree.
    pub fn changes(&self, from: &str, to: Option<&str>) -> Result<Vec<Change>> {
        let diff = |renames| {
            let mut arguments =
                vec!["diff", "--name-status", "-z", renames, "--no-ext-diff", "--no-textconv"];
            arguments.extend(["--ignore-submodules", from].into_iter().chain(to).chain(["--"]));
            self.run(&arguments)
        };
        // Finding renames reads content, which a partial clone may lack for files of no concern.
        let output = diff("--find-renames").or_else(|_| diff("--no-renames"))?;
        let mut fields = output.split(|byte| *byte == 0);
        let mut changes = Vec::new();
        while let (Some(status), Some(path)) = (fields.next(), fields.next().map(path_from)) {
            changes.push(match status.first() {
                Some(b'A') => Change { old: None, new: Some(path) },
                Some(b'D') => Change { old: Some(path), new: None },
                Some(b'R') => Change { old: Some(path), new: fields.next().map(path_from) },
                _ => Change { old: Some(path.clone()), new: Some(path) },
            });
        }
        Ok(changes)
    }
}
