//! The working tree.

mod gitignore;
mod seen;
mod sieve;
mod walk;

use std::cell::Cell;
use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::Path;
use std::sync::Arc;

pub use self::seen::{Seen, SeenPaths};
use self::walk::Threads;
use super::boundary::Boundary;
use super::git::Checkouts;
use super::{
    Absence, Content, Destination, Entry, Files, Ignored, Listing, MAX_FILE_BYTES, ReadError,
    Source, paths,
};

/// Few files are larger, even of CRDs. Only the part that is used takes memory.
const ROOM_BYTES: usize = 2 << 20;
/// A smaller file that is kept is copied out of the room. A larger one is read into a buffer of its size.
const COPIED_BYTES: usize = 32 << 10;

thread_local! {
    /// What a thread reads a listed file into, since its size is not known.
    static ROOM: Cell<Vec<u8>> = const { Cell::new(Vec::new()) };
}

/// The default has no boundary to speak of: every file is outside it.
#[derive(Clone, Debug, Default)]
pub struct Disk {
    boundary: Arc<Boundary>,
    checkouts: Arc<Checkouts>,
    work_trees: Arc<gitignore::WorkTrees>,
    seen: Option<Arc<Seen>>,
}

impl Disk {
    /// For a run on the `checked` paths, whose command line also gives the `named` ones.
    pub fn new(checked: &[&Path], named: &[&Path]) -> Self {
        Self { boundary: Arc::new(Boundary::new(checked, named)), ..Self::default() }
    }

    /// Has it note each path that it is asked about.
    pub fn noting(self, seen: Option<Arc<Seen>>) -> Self {
        Self { seen, ..self }
    }

    /// Whether a path, with its links followed, is neither in a checked repository nor named.
    pub fn is_outside(&self, path: &Path) -> bool {
        !self.boundary.holds(path)
    }

    /// Allows a write to a path that the repository has chosen.
    pub fn destination(&self, path: &Path) -> io::Result<Destination> {
        Destination::within(&self.boundary, path)
    }

    pub(super) fn note_setting(&self, path: &Path) {
        self.seen.iter().for_each(|seen| seen.add(path, |all| &mut all.settings));
    }

    /// Hands the text of a [listed](Files::listed_manifest) file to `take`. Unless that keeps it, its
    /// memory serves the thread's next file.
    pub fn lend<T>(
        &self,
        path: &Path,
        take: impl FnOnce(Result<Arc<Source>, ReadError>) -> T,
    ) -> T {
        self.note_setting(path);
        let content = self.listed_content(path, ROOM.take(), ROOM_BYTES);
        let text = super::decode_content(path, content, None);
        let taken = take(text.clone());
        if let Some(source) = text.ok().and_then(Arc::into_inner) {
            ROOM.set(source.text.into_bytes());
        }
        taken
    }

    /// Reads a file into `bytes`. One that reaches `limit` is read anew, and `bytes` go back to the room.
    fn listed_content(&self, path: &Path, mut bytes: Vec<u8>, limit: usize) -> io::Result<Content> {
        self.seen.iter().for_each(|seen| seen.add(path, |all| &mut all.files));
        bytes.clear();
        bytes.reserve(ROOM_BYTES);
        if File::open(path)?.take(limit as u64).read_to_end(&mut bytes)? == limit {
            ROOM.set(bytes);
            return self.content(path);
        }
        Ok(Content { bytes, is_outside: !self.boundary.holds_plain_file(path) })
    }

    fn content(&self, path: &Path) -> io::Result<Content> {
        self.seen.iter().for_each(|seen| seen.add(path, |all| &mut all.files));
        let own = fs::symlink_metadata(path)?;
        let (metadata, is_inside) = if own.is_symlink() {
            (fs::metadata(path)?, self.boundary.holds(path))
        } else {
            (own, self.boundary.holds_plain_file(path))
        };
        // Opening a pipe may wait for ever.
        if !metadata.is_file() && !metadata.is_dir() && !self.boundary.names(path) {
            return Err(io::Error::other("a pipe or device is read only when it is named"));
        }
        if metadata.len() > MAX_FILE_BYTES {
            return Err(too_large());
        }
        // A file that gives its length needs no second read to find its end.
        let length = if metadata.len() == 0 { u64::MAX } else { metadata.len() };
        let room = Vec::with_capacity(metadata.len() as usize);
        let bytes = read_limited(File::open(path)?.take(length), room)?;
        Ok(Content { bytes, is_outside: !is_inside })
    }
}

impl Files for Disk {
    fn read(&self, path: &Path) -> io::Result<Content> {
        self.note_setting(path);
        self.content(path)
    }

    fn manifest(&self, path: &Path) -> Result<Arc<Source>, ReadError> {
        super::decode_content(path, self.content(path), None)
    }

    fn listed_manifest(&self, path: &Path) -> Result<Arc<Source>, ReadError> {
        let mut content = self.listed_content(path, ROOM.take(), COPIED_BYTES);
        if let Ok(Content { bytes, .. }) = &mut content
            && bytes.len() < COPIED_BYTES
        {
            let exact = bytes.clone();
            ROOM.set(std::mem::replace(bytes, exact));
        }
        super::decode_content(path, content, None)
    }

    fn is_on_disk(&self, _: &Path) -> bool {
        true
    }

    fn entry(&self, path: &Path) -> io::Result<Entry> {
        self.seen.iter().for_each(|seen| seen.add(path, |all| &mut all.files));
        let metadata = fs::metadata(path)?;
        Ok(match (metadata.is_file(), metadata.is_dir()) {
            (true, _) => Entry::File,
            (_, true) => Entry::Folder,
            _ => Entry::Stream,
        })
    }

    fn walk(&self, folder: &Path, ignored: Ignored) -> Listing {
        self.seen.iter().for_each(|seen| seen.add(folder, |all| &mut all.walked));
        walk::walk(folder, ignored, Threads::One)
    }

    fn walk_in_parallel(&self, folder: &Path) -> Listing {
        self.seen.iter().for_each(|seen| seen.add(folder, |all| &mut all.walked));
        walk::walk(folder, Ignored::Skip, Threads::All)
    }

    fn list(&self, folder: &Path) -> Vec<(OsString, Entry)> {
        self.seen.iter().for_each(|seen| seen.add(folder, |all| &mut all.listed));
        let mut names = Vec::new();
        for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
            let Ok(kind) = entry.file_type() else { continue };
            if kind.is_dir() {
                names.push((entry.file_name(), Entry::Folder));
            } else if kind.is_file() || entry.path().is_file() {
                names.push((entry.file_name(), Entry::File));
            }
        }
        names.sort_by(|one, other| one.0.cmp(&other.0));
        names
    }

    fn disk(&self) -> &Disk {
        self
    }

    fn absence(&self, path: &Path) -> Option<Absence> {
        let path = paths::absolute(path);
        let top = self.work_trees.top_of(&path)?;
        let absence = self.checkouts.absence(&top, &path);
        absence.or_else(|| self.work_trees.ignore(&top, &path).then_some(Absence::Ignored))
    }
}

/// Appends the rest of a stream to `bytes`, up to the limit for a file.
pub fn read_limited(stream: impl Read, mut bytes: Vec<u8>) -> io::Result<Vec<u8>> {
    stream.take(MAX_FILE_BYTES + 1 - bytes.len() as u64).read_to_end(&mut bytes)?;
    if bytes.len() as u64 > MAX_FILE_BYTES { Err(too_large()) } else { Ok(bytes) }
}

pub(super) fn too_large() -> io::Error {
    let message = format!(
        "it is larger than the limit of {} MiB; split it, or exclude it",
        MAX_FILE_BYTES >> 20
    );
    io::Error::new(io::ErrorKind::FileTooLarge, message)
}
