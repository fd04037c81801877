//! Keeps the texts that a run has read, so that no stage opens a file again.

use std::ffi::OsString;
use std::hash::BuildHasher;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use foldhash::HashMap;
use foldhash::fast::FixedState;

use super::{
    Absence, Content, Disk, Entry, Files, Ignored, Listing, ReadError, Source, is_manifest_name,
    paths,
};
use crate::cache::Cache;

/// Past this, a file is read again when it is needed again, so that memory stays bounded.
const MAX_KEPT_BYTES: usize = 512 << 20;
/// A shard stays locked while one of its files is read, so there are many.
const SHARDS: usize = 256;

type Shard = HashMap<OsString, Result<Arc<Source>, ReadError>>;

pub struct ReadOnce<F> {
    files: F,
    shards: Vec<Mutex<Shard>>,
    kept_bytes: AtomicUsize,
    /// Many units ask about the same few folders.
    real_folders: Cache<OsString, PathBuf>,
    absences: Cache<OsString, Option<Absence>>,
    entries: Cache<OsString, Result<Entry, Arc<io::Error>>>,
    lists: Cache<OsString, Vec<(OsString, Entry)>>,
    /// Texts that stand in for their files, by absolute path.
    unsaved: HashMap<OsString, Arc<Source>>,
}

impl<F> ReadOnce<F> {
    pub fn new(files: F) -> Self {
        let shards = (0..SHARDS).map(|_| Mutex::default()).collect();
        let (kept_bytes, real_folders, absences, entries, lists, unsaved) = Default::default();
        Self { files, shards, kept_bytes, real_folders, absences, entries, lists, unsaved }
    }

    /// Puts an editor's buffer, or a corrected text, in the place of its file, which need not exist.
    pub fn add_unsaved(&mut self, source: Arc<Source>) {
        let absolute = paths::absolute(&source.path);
        self.shard_of(&absolute).insert(absolute.clone().into(), Ok(source.clone()));
        self.unsaved.insert(absolute.into(), source);
    }

    fn unsaved(&self, path: &Path) -> Option<&Arc<Source>> {
        if self.unsaved.is_empty() {
            return None;
        }
        self.unsaved.get(paths::absolute(path).as_os_str())
    }

    pub fn inner(&self) -> &F {
        &self.files
    }

    pub fn inner_mut(&mut self) -> &mut F {
        &mut self.files
    }

    fn shard_of(&self, absolute: &Path) -> MutexGuard<'_, Shard> {
        let hash = FixedState::default().hash_one(absolute.as_os_str());
        self.shards[hash as usize % SHARDS].lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl<F: Files> ReadOnce<F> {
    /// Reads a kept manifest again. The result is its earlier text and its new one, which is now kept.
    pub fn refresh(&self, absolute: &Path) -> Option<[Arc<Source>; 2]> {
        let mut shard = self.shard_of(absolute);
        let kept = shard.get_mut(absolute.as_os_str())?.as_mut().ok()?;
        let new = self.files.manifest(&kept.path).ok()?;
        Some([std::mem::replace(kept, new.clone()), new])
    }
}

impl<F: Files> Files for ReadOnce<F> {
    fn text(&self, path: &Path) -> Result<Arc<Source>, ReadError> {
        self.disk().note_setting(path);
        self.manifest(path)
    }

    fn is_on_disk(&self, path: &Path) -> bool {
        self.unsaved(path).is_none() && self.files.is_on_disk(path)
    }

    fn manifest(&self, path: &Path) -> Result<Arc<Source>, ReadError> {
        let absolute = paths::absolute(path);
        let mut shard = self.shard_of(&absolute);
        match shard.get(absolute.as_os_str()) {
            // A report names a file as the command line reached it.
            Some(Ok(kept)) if kept.path.as_os_str() != path.as_os_str() => {
                return Ok(Arc::new(Source { path: path.to_owned(), ..Source::clone(kept) }));
            }
            Some(kept) => return kept.clone(),
            None => {}
        }
        let text = self.files.manifest(path);
        let bytes = text.as_ref().map_or(0, |source| source.text.len());
        if self.kept_bytes.fetch_add(bytes, Ordering::Relaxed) < MAX_KEPT_BYTES {
            shard.insert(absolute.into(), text.clone());
        }
        text
    }

    fn prefetch(&self, wanted: &mut dyn Iterator<Item = &Path>) {
        self.files.prefetch(&mut wanted.filter(|path| {
            let absolute = paths::absolute(path);
            !self.shard_of(&absolute).contains_key(absolute.as_os_str())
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
            let absolute = paths::absolute(path);
            self.shard_of(&absolute).get(absolute.as_os_str()).is_some_and(Result::is_ok)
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
