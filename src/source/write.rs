//! The one place that writes users' files. A failure, a full disk included, leaves what was there.

use std::fs::{self, File, Metadata};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use super::boundary::{self, Boundary};
use super::paths;

/// A place that may be written, with links resolved.
#[derive(Debug)]
pub struct Destination(PathBuf);

impl Destination {
    /// A path that the command line or git names. It may lie anywhere, but a link that may be a
    /// stranger's may not take it out of that link's repository.
    pub fn named(path: &Path) -> io::Result<Self> {
        let path = paths::absolute(path);
        let real = paths::resolved(&path);
        for link in paths::links_on_the_way(&path) {
            let repository = boundary::repository_of(link.parent().unwrap_or(&link));
            if may_be_a_strangers(&link) && !Boundary::new(&[], &[&repository]).owns(&real) {
                return Err(refusal("a link takes it out of the repository; name the real path"));
            }
        }
        Ok(Self(real))
    }

    /// A path that the repository chooses, by its config, its links or the names of its files.
    pub(super) fn within(boundary: &Boundary, path: &Path) -> io::Result<Self> {
        let real = paths::resolved(&paths::absolute(path));
        if !boundary.owns(&real) {
            return Err(refusal("it lies outside the repository"));
        }
        Ok(Self(real))
    }

    pub fn path(&self) -> &Path {
        &self.0
    }

    /// A file that exists keeps its mode and owner, and a link to it stays a link.
    pub fn replace(&self, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
        let folder = self.0.parent().unwrap_or(&self.0);
        if let Some(file) = folder.ancestors().find(|place| place.is_file()) {
            let message = format!("{} is a file, not a folder", paths::relative(file).display());
            return Err(io::Error::new(io::ErrorKind::NotADirectory, message));
        }
        fs::create_dir_all(folder)?;
        // Made as any new file is, so that the umask decides its mode.
        let mut draft = tempfile::Builder::new()
            .prefix(".crdlint-")
            .make_in(folder, |path| File::create_new(path))?;
        if let Ok(metadata) = fs::metadata(&self.0) {
            take_after(draft.as_file(), &metadata)?;
        }
        let mut out = BufWriter::new(draft.as_file_mut());
        write(&mut out)?;
        out.into_inner()?.sync_all()?;
        draft.persist(&self.0)?;
        Ok(())
    }
}

/// Without git, nothing tells the user's own links from those that were unpacked here.
fn may_be_a_strangers(link: &Path) -> bool {
    if paths::repository_root(link.parent().unwrap_or(link)).is_some() {
        return boundary::is_committed(link);
    }
    let here = paths::absolute(Path::new("."));
    link.starts_with(&here) && here.parent().is_some()
}

fn refusal(reason: &str) -> io::Error {
    io::Error::new(io::ErrorKind::PermissionDenied, reason)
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

/// Makes other runs that change a project's state wait until the result is dropped. There is
/// none on a file system without locks, where refusing to write would be the greater loss.
#[must_use]
pub fn lock_folder(folder: &Path) -> Option<File> {
    // Locking the folder itself leaves no file behind, but Windows cannot.
    let file = if cfg!(unix) {
        File::open(folder)
    } else {
        File::create(std::env::temp_dir().join("crdlint.lock"))
    };
    file.and_then(|file| file.lock().map(|()| file)).ok()
}
