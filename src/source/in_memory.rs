//! Files that are held in memory, for fuzzing and for tests.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};

use super::{Absence, Content, Disk, Entry, Files, Ignored, Listing, paths};

#[derive(Default)]
pub struct InMemory {
    files: BTreeMap<PathBuf, Vec<u8>>,
    disk: Disk,
}

impl InMemory {
    pub fn insert(&mut self, path: impl AsRef<Path>, bytes: impl Into<Vec<u8>>) {
        self.files.insert(paths::absolute(path.as_ref()), bytes.into());
    }

    fn below(&self, folder: &Path) -> impl Iterator<Item = &PathBuf> {
        let folder = paths::absolute(folder);
        let later = self.files.range(folder.clone()..).map(|(path, _)| path);
        later.take_while(move |path| path.starts_with(&folder))
    }
}

impl Files for InMemory {
    fn read(&self, path: &Path) -> io::Result<Content> {
        let bytes = self.files.get(&paths::absolute(path)).ok_or(io::ErrorKind::NotFound)?;
        Ok(Content { bytes: bytes.clone(), is_outside: false })
    }

    fn entry(&self, path: &Path) -> io::Result<Entry> {
        let first = self.below(path).next().ok_or(io::ErrorKind::NotFound)?;
        Ok(if *first == paths::absolute(path) { Entry::File } else { Entry::Folder })
    }

    fn walk(&self, folder: &Path, _: Ignored) -> Listing {
        Listing { files: self.below(folder).cloned().collect(), ..Listing::default() }
    }

    fn disk(&self) -> &Disk {
        &self.disk
    }

    fn absence(&self, _: &Path) -> Option<Absence> {
        None
    }

    fn real_folder(&self, folder: &Path) -> PathBuf {
        paths::absolute(folder)
    }
}
