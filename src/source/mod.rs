//! Files' bytes, from a folder, a git revision or standard input.
//!
//! A checked repository is untrusted, so what crosses its border passes one place: reads in
//! `boundary`, writes in `write`, and programs in `program`.

mod archive;
mod boundary;
mod disk;
pub mod git;
mod in_memory;
pub mod paths;
pub mod program;
mod read;
mod read_once;
mod text;
mod write;

use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

pub use archive::{is_archive, unpack, unpack_where};
pub use disk::{Disk, Seen, SeenPaths, read_limited};
pub use git::{Absence, Repository, Revision};
pub use in_memory::InMemory;
pub use read::{ReadError, decode, is_stand_in, unreadable};
pub use read_once::ReadOnce;
pub use text::{Encoding, Source, Span};
pub use write::{Destination, lock_folder};

/// The largest file that is read: several times a dump of a large cluster.
pub const MAX_FILE_BYTES: u64 = 256 << 20;

/// A tree of files. Paths are absolute, or relative to the working directory.
pub trait Files: Send + Sync {
    fn read(&self, path: &Path) -> io::Result<Content>;

    fn text(&self, path: &Path) -> Result<Arc<Source>, ReadError> {
        decode_content(path, self.read(path), self.variant())
    }

    /// As [`text`](Self::text), for a reader that wants only the file's objects, or a kustomization's
    /// settings. `--watch` can follow an edit to such a file, and starts anew after any other.
    fn manifest(&self, path: &Path) -> Result<Arc<Source>, ReadError> {
        self.text(path)
    }

    /// As [`manifest`](Self::manifest), for a file that a walk has just listed, and not among its
    /// [`links`](Listing::links). It need not be asked again what it is.
    fn listed_manifest(&self, path: &Path) -> Result<Arc<Source>, ReadError> {
        self.manifest(path)
    }

    /// Whether a file can be read again later, through [`disk`](Self::disk).
    fn is_on_disk(&self, _path: &Path) -> bool {
        false
    }

    /// Whatever lies above a folder is a folder too.
    fn entry(&self, path: &Path) -> io::Result<Entry>;

    /// The files below a folder that [`is_of_interest`] accepts, in order, without dot paths.
    fn walk(&self, folder: &Path, ignored: Ignored) -> Listing;

    /// A walk with [`Ignored::Skip`] that may use every worker, so it must not fill a shared `Cache`.
    fn walk_in_parallel(&self, folder: &Path) -> Listing {
        self.walk(folder, Ignored::Skip)
    }

    /// All that lies directly in a folder, by name and in order, without links to folders.
    fn list(&self, folder: &Path) -> Vec<(OsString, Entry)> {
        let (files, folder) = (self.walk(folder, Ignored::Keep).files, paths::absolute(folder));
        first_steps(files.iter().filter_map(|file| {
            Some((paths::absolute(file).strip_prefix(&folder).ok()?.to_owned(), Entry::File))
        }))
    }

    /// The working tree, which supplies what a commit lacks.
    fn disk(&self) -> &Disk;

    /// What tells these files from those on disk. See [`Source::variant`].
    fn variant(&self) -> Option<String> {
        None
    }

    /// Files that stand beside these and that no walk lists, such as a commit's submodules.
    fn borrowed(&self) -> Vec<PathBuf> {
        Vec::new()
    }

    /// Announces reads, where many at once cost less than each alone.
    fn prefetch(&self, _paths: &mut dyn Iterator<Item = &Path>) {}

    /// May drop the files that hold none of the `words`, where that costs less than reading them.
    fn narrow(&self, _paths: &mut Vec<&Path>, _words: &[&str]) {}

    /// Why the repository may have a file that is not there.
    fn absence(&self, path: &Path) -> Option<Absence> {
        self.disk().absence(path)
    }

    /// A folder's absolute path with its links followed, so that each folder has one name.
    fn real_folder(&self, folder: &Path) -> PathBuf {
        paths::resolved(folder)
    }

    fn is_file(&self, path: &Path) -> bool {
        matches!(self.entry(path), Ok(Entry::File))
    }

    fn is_folder(&self, path: &Path) -> bool {
        matches!(self.entry(path), Ok(Entry::Folder))
    }
}

fn decode_content(
    path: &Path,
    content: io::Result<Content>,
    variant: Option<String>,
) -> Result<Arc<Source>, ReadError> {
    let content = content
        .map_err(|error| ReadError::Io { kind: error.kind(), message: unreadable(path, &error) })?;
    let source = decode(path.to_owned(), content.bytes)?;
    Ok(Arc::new(Source { variant, is_outside: content.is_outside, ..source }))
}

/// What a folder holds, given the ways from it and what each leads to.
fn first_steps(ways: impl Iterator<Item = (PathBuf, Entry)>) -> Vec<(OsString, Entry)> {
    let mut names = std::collections::BTreeMap::new();
    for (way, end) in ways {
        let mut steps = way.iter();
        if let Some(name) = steps.next() {
            let entry = if steps.next().is_some() { Entry::Folder } else { end };
            names.insert(name.to_owned(), entry);
        }
    }
    names.into_iter().collect()
}

pub struct Content {
    pub bytes: Vec<u8>,
    /// See [`Source::is_outside`].
    pub is_outside: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Entry {
    File,
    Folder,
    /// A pipe or a device, which can be read only once.
    Stream,
}

/// What a walk does with the files that `.gitignore` names.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ignored {
    Skip,
    Keep,
}

#[derive(Debug, Default)]
pub struct Listing {
    pub files: Vec<PathBuf>,
    /// Those of `files` that are links.
    pub links: Vec<PathBuf>,
    /// What could not be read, so that the run is incomplete.
    pub failures: Vec<String>,
    /// What was left out with nothing lost, such as a cycle of links.
    pub notices: Vec<String>,
}

impl Listing {
    fn append(&mut self, later: Self) {
        self.files.extend(later.files);
        self.links.extend(later.links);
        self.failures.extend(later.failures);
        self.notices.extend(later.notices);
    }
}

pub const CONFIG_FILE: &str = "crdlint.toml";
/// The folder that holds imported CRDs, their lock file and the baseline.
pub const STATE_FOLDER: &str = ".crdlint";
/// The argument that stands for standard input.
pub const STDIN: &str = "-";

/// Whether a file's name says that it may hold manifests.
pub fn is_manifest_name(path: &Path) -> bool {
    // Every file is asked several times, and taking its path apart is slow.
    let path = path.as_os_str().as_encoded_bytes();
    let has_extension = |known: &[u8]| {
        let Some(dot) = path.len().checked_sub(known.len()) else { return false };
        let has_stem =
            path[..dot].last().is_some_and(|last| !std::path::is_separator(char::from(*last)));
        has_stem && path[dot..].eq_ignore_ascii_case(known)
    };
    has_extension(b".yaml") || has_extension(b".yml") || has_extension(b".json")
}

/// Whether a walk lists a file: a manifest, or something that says what its neighbours are.
pub fn is_of_interest(path: &Path) -> bool {
    is_manifest_name(path)
        || is_archive(path)
        || path
            .file_name()
            .is_some_and(|name| name == CONFIG_FILE || name == "Kptfile" || name == "Kustomization")
}
