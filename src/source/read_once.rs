//! Keeps the texts that a run has read, so that no stage opens a file again.

use std::ffi::OsString;
use std::hash::BuildHasher;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use foldhash::HashMap;
use foldhash::fast::RandomState;

use super::{
    Absence, Content, Disk, Entry, Files, Ignored, Listing, ReadError, Source, is_manifest_name,
    paths,
};
use crate::cache::Cache;

/// Past this, a file is read again when it is needed again, so that memory stays bounded.
const MAX_KEPT_BYTES: usize = 512 << 20;
/// A shard stays locked while one of its files is read, so there are many.
const SHARDS: usize = 256;

type Text = Result<Arc<Source>, ReadError>;
/// By the hash of a file's path or, where another file has that, by the next number that is free.
/// A text has its path already, and a second one for each file would take much memory.
type Shard = HashMap<u64, Kept>;
type Kept = Result<Arc<Source>, Box<(PathBuf, ReadError)>>;

pub struct ReadOnce<F> {
    files: F,
    shards: Vec<Mutex<Shard>>,
    hasher: RandomState,
    kept_bytes: AtomicUsize,
    /// Many units ask about the same few folders.
    real_folders: Cache<OsString, PathBuf>,
    absences: Cache<OsString, Option<Absence>>,
    entries: Cache<OsString, Result<Entry, Arc<io::Error>>>,
    lists: Cache<OsString, Vec<(OsString, Entry)>>,
    /// Texts that stand in for their files, by the [`paths::identity`] of those.
    unsaved: HashMap<OsString, Arc<Source>>,
}

impl<F> ReadOnce<F> {
    pub fn new(files: F) -> Self {
        let shards = (0..SHARDS).map(|_| Mutex::default()).collect();
        let (hasher, kept_bytes, real_folders, absences, entries, lists, unsaved) =
            Default::default();
        Self { files, shards, hasher, kept_bytes, real_folders, absences, entries, lists, unsaved }
    }

    /// Puts an editor's buffer, or a corrected text, in the place of its file, which need not exist.
    pub fn add_unsaved(&mut self, source: Arc<Source>) {
        self.unsaved.insert(paths::identity(&source.path).into_owned(), source.clone());
        let (mut shard, key) = self.place_of(&source.path);
        shard.insert(key, Ok(source));
    }

    fn unsaved(&self, path: &Path) -> Option<&Arc<Source>> {
        if self.unsaved.is_empty() {
            return None;
        }
        self.unsaved.get(&*paths::identity(path))
    }

    pub fn inner(&self) -> &F {
        &self.files
    }

    pub fn inner_mut(&mut self) -> &mut F {
        &mut self.files
    }

    /// Where a file is kept, or would be.
    fn place_of(&self, path: &Path) -> (MutexGuard<'_, Shard>, u64) {
        let identity = paths::identity(path);
        let mut key = self.hasher.hash_one(&identity);
        let shard =
            self.shards[key as usize % SHARDS].lock().unwrap_or_else(PoisonError::into_inner);
        let is_another = |kept: &Kept| {
            let own = kept.as_ref().map_or_else(|failure| &failure.0, |source| &source.path);
            own.as_os_str() != path.as_os_str() && paths::identity(own) != identity
        };
        while shard.get(&key).is_some_and(is_another) {
            key = key.wrapping_add(1);
        }
        (shard, key)
    }

    fn kept_or(&self, path: &Path, read: impl FnOnce() -> Text) -> Text {
        let (mut shard, key) = self.place_of(path);
        match shard.get(&key) {
            // A report names a file as the command line reached it.
            Some(Ok(kept)) if kept.path.as_os_str() != path.as_os_str() => {
                return Ok(Arc::new(Source { path: path.to_owned(), ..Source::clone(kept) }));
            }
            Some(Ok(kept)) => return Ok(kept.clone()),
            Some(Err(failure)) => return Err(failure.1.clone()),
            None => {}
        }
        let text = read();
        let bytes = text.as_ref().map_or(0, |source| source.text.len());
        if self.kept_bytes.fetch_add(bytes, Ordering::Relaxed) < MAX_KEPT_BYTES {
            shard.insert(key, text.clone().map_err(|error| Box::new((path.to_owned(), error))));
        }
        text
    }
}

impl<F: Files> ReadOnce<F> {
    /// Reads a kept manifest again. The result is its earlier text and its new one, which is now kept.
    pub fn refresh(&self, absolute: &Path) -> Option<[Arc<Source>; 2]> {
        let (mut shard, key) = self.place_of(absolute);
        let kept = shard.get_mut(&key)?.as_mut().ok()?;
        let new = self.files.manifest(&kept.path).ok()?;
        Some([std::mem::replace(kept, new.clone()), new])
    }
}

impl<F: Files> Files for ReadOnce<F> {
    fn text(&self, path: &Path) -> Text {
        self.disk().note_setting(path);
        self.manifest(path)
    }

    fn is_on_disk(&self, path: &Path) -> bool {
        self.unsaved(path).is_none() && self.files.is_on_disk(path)
    }

    fn manifest(&self, path: &Path) -> Text {
        self.kept_or(path, || self.files.manifest(path))
    }

    fn listed_manifest(&self, path: &Path) -> Text {
        self.kept_or(path, || self.files.listed_manifest(path))
    }

    fn prefetch(&self, wanted: &mut dyn Iterator<Item = &Path>) {
        self.files.prefetch(&mut wanted.filter(|path| {
            let (shard, key) = self.place_of(path);
            !shard.contains_key(&key)
        }));
    }

    fn read(&self, path: &Path) -> io::Result<Content> {
        match self.unsaved(path) {
            Some(source) => Ok(Content { bytes: source.text.clone().into(), is_outside: false }),
            None => self.files.read(path),
        }
    }

    fn entry(&self, path: &Path) -> io::Result<Entry> {
        let is_kept = || {
            let (shard, key) = self.place_of(path);
            shard.get(&key).is_some_and(Result::is_ok)
        };
        // A pipe, which may be kept too, has no such name.
        if self.unsaved(path).is_some() || is_manifest_name(path) && is_kept() {
            return Ok(Entry::File);
        }
        let entry = self.entries.get(path.into(), || self.files.entry(path).map_err(Arc::new));
        entry.map_err(|error| io::Error::new(error.kind(), error))
    }

    fn walk(&self, folder: &Path, ignored: Ignored) -> Listing {
        self.files.walk(folder, ignored)
    }

    fn walk_in_parallel(&self, folder: &Path) -> Listing {
        self.files.walk_in_parallel(folder)
    }

    fn list(&self, folder: &Path) -> Vec<(OsString, Entry)> {
        self.lists.get(folder.into(), || self.files.list(folder))
    }

    fn real_folder(&self, folder: &Path) -> PathBuf {
        self.real_folders.get(folder.into(), || {
            // The disk would be asked about each step again, for every folder. Other systems also correct its case.
            if let (Some(parent), Some(name)) = (folder.parent(), folder.file_name())
                && cfg!(target_os = "linux")
                && folder.is_absolute()
                && self.files.is_on_disk(folder)
                && !folder.is_symlink()
            {
                return self.real_folder(parent).join(name);
            }
            self.files.real_folder(folder)
        })
    }

    fn disk(&self) -> &Disk {
        self.files.disk()
    }

    fn variant(&self) -> Option<String> {
        self.files.variant()
    }

    fn borrowed(&self) -> Vec<PathBuf> {
        self.files.borrowed()
    }

    fn narrow(&self, paths: &mut Vec<&Path>, words: &[&str]) {
        self.files.narrow(paths, words);
    }

    fn absence(&self, path: &Path) -> Option<Absence> {
        self.absences.get(path.into(), || self.files.absence(path))
    }
}
