//! The files of one commit.

use std::io;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use foldhash::HashMap;
use rayon::prelude::*;

use super::blobs::{BATCH, BlobReader};
use super::{Repository, path_from};
use crate::error::Result;
use crate::source::{Disk, Entry, Files, Ignored, Listing, is_of_interest, paths};

const LINK_MODE: &[u8] = b"120000";
const MAX_LINKS: usize = 16;
/// Past this, a prefetch leaves the rest to be read on demand.
const PREFETCHED_BYTES: usize = 64 << 20;

/// A commit, standing where the working tree does. Paths outside the repository are read from disk.
pub struct Revision {
    repository: Repository,
    commit: String,
    /// What reports call it.
    label: String,
    /// What `git ls-tree` printed.
    listing: Vec<u8>,
    /// Sorted by path, as git lists them.
    blobs: Vec<Blob>,
    /// Their content is in no commit of this repository, so it is read from disk.
    submodules: Vec<PathBuf>,
    reader: Mutex<Option<BlobReader>>,
    prefetched: Mutex<HashMap<usize, Vec<u8>>>,
}

struct Blob {
    path: Range<usize>,
    id: Range<usize>,
    is_link: bool,
}

impl Revision {
    pub fn open(repository: &Repository, commit: &str, label: String) -> Result<Self> {
        let listing = repository.run(&["ls-tree", "-r", "-z", "--full-tree", commit])?;
        let (mut blobs, mut submodules) = (Vec::new(), Vec::new());
        let mut start = 0;
        for end in memchr::memchr_iter(0, &listing) {
            // Each entry is `MODE TYPE ID<tab>PATH`. A submodule's type is `commit`.
            let entry = &listing[start..end];
            match memchr::memchr(b'\t', entry) {
                Some(tab) if entry.get(7..12) == Some(b"blob ") => {
                    let is_link = entry.starts_with(LINK_MODE);
                    blobs.push(Blob {
                        path: start + tab + 1..end,
                        id: start + 12..start + tab,
                        is_link,
                    });
                }
                tab => submodules.extend(tab.map(|tab| path_from(&entry[tab + 1..]))),
            }
            start = end + 1;
        }
        Ok(Self {
            repository: repository.clone(),
            commit: commit.to_owned(),
            label,
            listing,
            blobs,
            submodules,
            reader: Mutex::default(),
            prefetched: Mutex::default(),
        })
    }

    /// Whether the commit has a file or a link at this path from the repository's top.
    fn holds(&self, path: &Path) -> bool {
        self.position(&git_path(path)).is_ok()
    }

    /// Whether the commit has a file here that is no link, and lies behind none.
    pub fn holds_directly(&self, path: &Path) -> bool {
        self.position(&git_path(path)).is_ok_and(|index| !self.blobs[index].is_link)
    }

    /// Whether a path from the repository's top leads to a file of the commit, perhaps by links.
    pub fn reaches(&self, path: &Path) -> bool {
        matches!(self.resolve(&self.repository.root.join(path)), Ok(Some(file)) if self.holds(&file))
    }

    /// Copies the commit into an empty folder. A link becomes what it leads to, and a chart gets
    /// the dependencies that Helm has downloaded beside it on disk.
    pub fn write_to(&self, folder: &Path) -> io::Result<()> {
        // The marker makes the copy a repository of its own, wherever it lies.
        std::fs::create_dir(folder.join(".git"))?;
        let write = |path: &Path, bytes: Vec<u8>| {
            let path = folder.join(path.strip_prefix(&self.repository.root).unwrap_or(path));
            std::fs::create_dir_all(path.parent().unwrap_or(folder))
                .and_then(|()| std::fs::write(path, bytes))
        };
        for (index, blob) in self.blobs.iter().enumerate() {
            let path = paths::normalized(&self.repository.root.join(path_from(self.path_of(blob))));
            if !path.starts_with(&self.repository.root) {
                continue;
            }
            let dependencies = path
                .ends_with("Chart.yaml")
                .then(|| Disk.walk(&path.with_file_name("charts"), Ignored::Keep).files);
            for archive in dependencies
                .into_iter()
                .flatten()
                .filter(|file| crate::source::is_archive(file) && !self.is_file(file))
            {
                write(&archive, Disk.read(&archive)?)?;
            }
            match blob.is_link.then(|| self.entry(&path)) {
                None => write(&path, self.blob(index)?)?,
                Some(Ok(Entry::File)) => write(&path, self.read(&path)?)?,
                Some(Ok(Entry::Folder)) => self
                    .walk(&path, Ignored::Keep)
                    .files
                    .iter()
                    .try_for_each(|file| write(file, self.read(file)?))?,
                Some(_) => {}
            }
        }
        Ok(())
    }

    fn position(&self, path: &[u8]) -> std::result::Result<usize, usize> {
        self.blobs.binary_search_by(|blob| self.path_of(blob).cmp(path))
    }

    fn path_of(&self, blob: &Blob) -> &[u8] {
        &self.listing[blob.path.clone()]
    }

    fn below(&self, folder: &Path) -> impl Iterator<Item = (&Blob, &[u8])> {
        let mut prefix = git_path(folder);
        prefix.extend((!prefix.is_empty()).then_some(b'/'));
        let (Ok(first) | Err(first)) = self.position(&prefix);
        self.blobs[first..]
            .iter()
            .map_while(move |blob| Some((blob, self.path_of(blob).strip_prefix(&prefix[..])?)))
    }

    fn inside(&self, path: &Path) -> Option<PathBuf> {
        let inside = paths::absolute(path).strip_prefix(&self.repository.root).ok()?.to_owned();
        (!self.submodules.iter().any(|submodule| inside.starts_with(submodule))).then_some(inside)
    }

    /// The path from the repository's top with links followed, or `None` where it leads outside.
    fn resolve(&self, path: &Path) -> io::Result<Option<PathBuf>> {
        let mut path = self.inside(path);
        for _ in 0..MAX_LINKS {
            let Some(current) = &path else { return Ok(None) };
            let nearest = current
                .ancestors()
                .find_map(|part| Some((part, self.position(&git_path(part)).ok()?)));
            let Some((link, index)) = nearest.filter(|(_, index)| self.blobs[*index].is_link)
            else {
                return Ok(path);
            };
            let target =
                self.repository.root.join(link).with_file_name(path_from(&self.blob(index)?));
            path = self.inside(&target.join(current.strip_prefix(link).unwrap_or(current)));
        }
        Err(io::Error::other("it is a cycle of links"))
    }

    fn blob(&self, index: usize) -> io::Result<Vec<u8>> {
        if let Some(bytes) =
            self.prefetched.lock().unwrap_or_else(PoisonError::into_inner).get(&index)
        {
            return Ok(bytes.clone());
        }
        self.with_reader(|reader| {
            reader.request([self.id(index)])?;
            reader.reply()
        })
    }

    fn id(&self, index: usize) -> &[u8] {
        &self.listing[self.blobs[index].id.clone()]
    }

    fn with_reader<T>(&self, talk: impl FnOnce(&mut BlobReader) -> io::Result<T>) -> io::Result<T> {
        let mut reader = self.reader.lock().unwrap_or_else(PoisonError::into_inner);
        match &mut *reader {
            Some(reader) => talk(reader),
            None => talk(reader.insert(BlobReader::start(&self.repository)?)),
        }
    }
}

impl Files for Revision {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        let Some(inside) = self.resolve(path)? else { return Disk.read(path) };
        self.blob(self.position(&git_path(&inside)).map_err(|_| not_committed())?)
    }

    fn entry(&self, path: &Path) -> io::Result<Entry> {
        match self.resolve(path)? {
            None => Disk.entry(path),
            Some(inside) if self.holds(&inside) => Ok(Entry::File),
            Some(inside) if inside == Path::new("") || self.below(&inside).next().is_some() => {
                Ok(Entry::Folder)
            }
            Some(_) => Err(not_committed()),
        }
    }

    fn walk(&self, folder: &Path, ignored: Ignored) -> Listing {
        let Ok(Some(inside)) = self.resolve(folder) else { return Disk.walk(folder, ignored) };
        let is_hidden =
            |path: &[u8]| path.starts_with(b".") || path.windows(2).any(|pair| pair == b"/.");
        let folder = paths::normalized(folder);
        let visible = self.below(&inside).filter(|(_, path)| !is_hidden(path));
        let files = visible.map(|(blob, path)| (blob.is_link, folder.join(path_from(path))));
        let files = files
            .filter(|(is_link, path)| is_of_interest(path) && (!is_link || self.is_file(path)));
        Listing { files: files.map(|(_, path)| path).collect(), ..Listing::default() }
    }

    fn variant(&self) -> Option<String> {
        Some(self.label.clone())
    }

    fn borrowed(&self) -> Vec<PathBuf> {
        let folders = self.submodules.iter().map(|submodule| self.repository.root.join(submodule));
        folders
            .flat_map(|folder| Disk.walk(&paths::relative(&folder), Ignored::Skip).files)
            .collect()
    }

    fn narrow(&self, paths: &mut Vec<&Path>, words: &[&str]) {
        /// git searches on all cores, which repays its start only in a large tree.
        const WORTH_A_SEARCH: usize = 1000;
        if paths.len() < WORTH_A_SEARCH {
            return;
        }
        let mut search = self.repository.command();
        search.args([
            "grep",
            "--files-with-matches",
            "--null",
            "--fixed-strings",
            "--no-color",
            "--no-recurse-submodules",
        ]);
        search.args(words.iter().flat_map(|word| ["-e", word])).args([&self.commit, "--"]);
        search.args(["yaml", "yml", "json"].map(|extension| format!(":(icase)*.{extension}")));
        let Some(output) =
            search.output().ok().filter(|output| matches!(output.status.code(), Some(0 | 1)))
        else {
            return;
        };
        // Each hit is `COMMIT:PATH`.
        let hits = output
            .stdout
            .split(|byte| *byte == 0)
            .filter_map(|hit| hit.get(self.commit.len() + 1..));
        let links = self.blobs.iter().filter(|blob| blob.is_link).map(|blob| self.path_of(blob));
        let kept: foldhash::HashSet<_> = hits.chain(links).collect();
        let may_hold = |path: &&Path| {
            self.inside(path)
                .map(|inside| git_path(&inside))
                .is_none_or(|path| kept.contains(&path[..]) || self.position(&path).is_err())
        };
        *paths = paths.par_iter().copied().filter(may_hold).collect();
    }

    fn prefetch(&self, paths: &mut dyn Iterator<Item = &Path>) {
        let wanted: Vec<_> =
            paths.filter_map(|path| self.position(&git_path(&self.inside(path)?)).ok()).collect();
        let mut room = PREFETCHED_BYTES;
        for batch in wanted.chunks(BATCH) {
            let replies = self.with_reader(|reader| {
                reader.request(batch.iter().map(|index| self.id(*index)))?;
                Ok(batch.iter().filter_map(|index| Some((*index, reader.reply().ok()?))).collect())
            });
            // A blob that failed here fails again, with its message, when it is read.
            let replies: Vec<_> = replies.unwrap_or_default();
            room = room.saturating_sub(replies.iter().map(|(_, bytes)| bytes.len()).sum());
            self.prefetched.lock().unwrap_or_else(PoisonError::into_inner).extend(replies);
            if room == 0 {
                break;
            }
        }
    }
}

fn git_path(path: &Path) -> Vec<u8> {
    let bytes = path.as_os_str().as_encoded_bytes().iter();
    bytes.map(|byte| if *byte == std::path::MAIN_SEPARATOR as u8 { b'/' } else { *byte }).collect()
}

fn not_committed() -> io::Error {
    io::Error::new(io::ErrorKind::NotFound, "it is not in the commit")
}
