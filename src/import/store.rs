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
    let (state, copies) = (root.join(STATE_FOLDER), lock::copies_folder(root));
    if let Some(link) = [&state, &copies].into_iter().find(|folder| folder.is_symlink()) {
        return Err(format!(
            "{} is a link, and an import writes nowhere but in {STATE_FOLDER}/",
            link.display()
        )
        .into());
    }
    let unwritable = |error| format!("cannot write in {}: {error}", state.display());
    disk.destination(&copies).map_err(unwritable)?;
    let lock_text = after.to_text()?;
    let files = texts
        .iter()
        .map(|(name, text)| (copies.join(name), text))
        .chain([(lock::lock_path(root), &lock_text)]);
    let new_folders: Vec<_> =
        [&copies, &state].into_iter().filter(|folder| !folder.exists()).collect();
    if let Err(error) =
        fs::create_dir_all(&copies).and_then(|()| replace_all(&state, files.collect()))
    {
        new_folders.into_iter().for_each(|folder| drop(fs::remove_dir(folder)));
        return Err(unwritable(error).into());
    }
    let kept: foldhash::HashSet<_> = after.copies().flat_map(lock::Copy::file_name).collect();
    for name in before.copies().flat_map(lock::Copy::file_name).filter(|name| !kept.contains(name))
    {
        match fs::remove_file(copies.join(&name)) {
            Err(error) if error.kind() != io::ErrorKind::NotFound => {
                return Err(format!("cannot remove {name}: {error}").into());
            }
            _ => {}
        }
    }
    Ok(())
}

/// Everything is written aside first, since a rename needs no more room on the disk.
fn replace_all(state: &Path, files: Vec<(PathBuf, &String)>) -> io::Result<()> {
    let drafts = tempfile::tempdir_in(state)?;
    let draft = |number: usize| drafts.path().join(number.to_string());
    for (number, (path, text)) in files.iter().enumerate() {
        if path.is_dir() && !path.is_symlink() {
            return Err(io::Error::other(format!("{} is a folder", path.display())));
        }
        fs::File::create_new(draft(number))?.write_all(text.as_bytes())?;
    }
    files.iter().enumerate().try_for_each(|(number, (path, _))| fs::rename(draft(number), path))
}
