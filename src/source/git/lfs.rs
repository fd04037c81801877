//! Git LFS, read without its program.

use std::fs::File;
use std::path::{Path, PathBuf};

use super::{Repository, path_from};
use crate::source::read_limited;

/// What every pointer holds.
pub const MARK: &str = "version https://git-lfs.github.com/spec/v1";

/// The object that a file stands for, if the file is a pointer.
pub fn object_id(file: &[u8]) -> Option<&str> {
    let fields = std::str::from_utf8(file.strip_prefix(MARK.as_bytes())?).ok()?;
    let id = fields.lines().find_map(|line| line.strip_prefix("oid sha256:"))?;
    (id.len() == 64 && id.bytes().all(|byte| byte.is_ascii_hexdigit())).then_some(id)
}

/// The folder of a clone's downloaded objects.
pub fn store_of(repository: &Repository) -> Option<PathBuf> {
    let git_dir = repository.run(&["rev-parse", "--git-common-dir"]).ok()?;
    let moved = repository.ask(&["config", "--type=path", "lfs.storage"]).ok()?;
    let git_dir = repository.root.join(path_from(git_dir.trim_ascii_end()));
    Some(git_dir.join(moved.as_deref().unwrap_or("lfs")).join("objects"))
}

pub fn read_object(store: &Path, id: &str) -> Option<Vec<u8>> {
    let file = File::open(store.join(&id[..2]).join(&id[2..4]).join(id)).ok()?;
    read_limited(file, Vec::new()).ok()
}
