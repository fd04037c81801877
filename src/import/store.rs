//! Writes an import, all of it or none.

use std::collections::BTreeMap;
use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use crate::catalog::lock::{self, Lock};
use crate::error::Result;
use crate::source::{Disk, STATE_FOLDER};

/// `texts` has the new copies, by file name. Copies that only `before` names are removed.
pub fn store(
    disk: &Disk,
    root: &Path,
    before: &Lock,
    after: &Lock,
    texts: &BTreeMap<String, String>,
) -> Result<()> {
    let (copies, lock_text) = (lock::copies_folder(root), after.to_text()?);
    let files = texts.iter().map(|(name, text)| (copies.join(name), text.as_bytes()));
    write_all(
        disk,
        root,
        &[&copies],
        files.chain([(lock::lock_path(root), lock_text.as_bytes())]).collect(),
    )?;
    let kept: foldhash::HashSet<_> = after.copies().flat_map(lock::Copy::file_name).collect();
    for name in before.copies().flat_map(lock::Copy::file_name).filter(|name| !kept.contains(name))
    {
        remove(&copies.join(name))?;
    }
    Ok(())
}

/// `files` lie in the project's state folder, or in one of the `folders` within that.
pub fn write_all(
    disk: &Disk,
    root: &Path,
    folders: &[&Path],
    files: Vec<(PathBuf, &[u8])>,
) -> Result<()> {
    let state = root.join(STATE_FOLDER);
    let folders: Vec<_> = folders.iter().copied().chain([state.as_path()]).collect();
    if let Some(link) = folders.iter().rfind(|folder| folder.is_symlink()) {
        return Err(format!(
            "{} is a link, and an import writes nowhere but in {STATE_FOLDER}/",
            link.display()
        )
        .into());
    }
    let unwritable = |error| format!("cannot write in {}: {error}", state.display());
    folders.iter().try_for_each(|folder| disk.destination(folder).map(drop)).map_err(unwritable)?;
    let new_folders: Vec<_> = folders.iter().filter(|folder| !folder.exists()).collect();
    if let Err(error) =
        folders.iter().try_for_each(fs::create_dir_all).and_then(|()| replace_all(&state, files))
    {
        new_folders.into_iter().for_each(|folder| drop(fs::remove_dir(folder)));
        return Err(unwritable(error).into());
    }
    Ok(())
}

pub fn remove(file: &Path) -> Result<()> {
    match fs::remove_file(file) {
        Err(error) if error.kind() != io::ErrorKind::NotFound => {
            Err(format!("cannot remove {}: {error}", file.display()).into())
        }
        _ => Ok(()),
    }
}

/// Everything is written aside first, since a rename needs no more room on the disk.
fn replace_all(state: &Path, files: Vec<(PathBuf, &[u8])>) -> io::Result<()> {
    let drafts = tempfile::tempdir_in(state)?;
    let draft = |number: usize| drafts.path().join(number.to_string());
    for (number, (path, bytes)) in files.iter().enumerate() {
        if path.is_dir() && !path.is_symlink() {
            return Err(io::Error::other(format!("{} is a folder", path.display())));
        }
        fs::File::create_new(draft(number))?.write_all(bytes)?;
    }
    files.iter().enumerate().try_for_each(|(number, (path, _))| fs::rename(draft(number), path))
}
