//! Writes a file so that a failure, a full disk included, leaves what was there.

use std::fs::{self, File, Metadata};
use std::io::{self, BufWriter, Write};
use std::path::Path;

use super::paths;

/// A file that exists keeps its mode and owner, and a link to it stays a link.
pub fn write_atomically(
    path: &Path,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> io::Result<()> {
    let path = fs::canonicalize(path).unwrap_or_else(|_| paths::absolute(path));
    let folder = path.parent().unwrap_or(&path);
    fs::create_dir_all(folder)?;
    // Made as any new file is, so that the umask decides its mode.
    let mut draft = tempfile::Builder::new()
        .prefix(".crdlint-")
        .make_in(folder, |path| File::create_new(path))?;
    if let Ok(metadata) = fs::metadata(&path) {
        take_after(draft.as_file(), &metadata)?;
    }
    let mut out = BufWriter::new(draft.as_file_mut());
    write(&mut out)?;
    out.into_inner()?.sync_all()?;
    draft.persist(&path)?;
    Ok(())
}

fn take_after(file: &File, original: &Metadata) -> io::Result<()> {
    #[cfg(unix)]
    {
        use std::os::unix::fs::{MetadataExt, fchown};
        // Only root may give a file away; others keep the group where they can.
        let _ = fchown(file, Some(original.uid()), Some(original.gid()))
            .or_else(|_| fchown(file, None, Some(original.gid())));
    }
    file.set_permissions(original.permissions())
}
