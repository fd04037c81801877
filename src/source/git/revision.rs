//! The files of one commit.

use std::io;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use rayon::prelude::*;

use super::Result;
use super::blobs::Blobs;
use super::{Absence, Repository, lfs, path_from};
use crate::source::{Content, Disk, Entry, Files, Ignored, Listing, is_of_interest, paths};

const LINK_MODE: &[u8] = b"120000";
const MAX_LINKS: usize = 16;

/// A commit, standing where the working tree does. Paths outside the repository are read from disk.
pub struct Revision {
    repository: Repository,
    disk: Disk,
    commit: String,
    /// What reports call it.
    label: String,
    /// What `git ls-tree` printed.
    listing: Vec<u8>,
    /// Sorted by path, as git lists them.
    blobs: Vec<Blob>,
    submodules: Vec<Submodule>,
    lfs_store: OnceLock<Option<PathBuf>>,
    has_links: bool,
    store: Arc<Blobs>,
}

struct Submodule {
    /// From the repository's top.
    folder: PathBuf,
    commit: String,
    /// `None` where this clone lacks the commit, so that the folder on disk stands in.
    revision: OnceLock<Option<Revision>>,
}

struct Blob {
    path: Range<usize>,
    id: Range<usize>,
    is_link: bool,
}

/// Where a path leads.
enum Place<'a> {
    /// From the repository's top.
    Own(PathBuf),
    Submodule(&'a Revision, PathBuf),
    Disk(PathBuf),
}

impl Revision {
    pub fn open(repository: &Repository, commit: &str, label: String, disk: &Disk) -> Result<Self> {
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
                Some(tab) => submodules.push(Submodule {
                    folder: path_from(&entry[tab + 1..]),
                    commit: String::from_utf8_lossy(&entry[14..tab]).into_owned(),
                    revision: OnceLock::new(),
                }),
                None => {}
            }
            start = end + 1;
        }
        Ok(Self {
            repository: repository.clone(),
            disk: disk.clone(),
            commit: commit.to_owned(),
            label,
            listing,
            has_links: blobs.iter().any(|blob| blob.is_link),
            blobs,
            submodules,
            lfs_store: OnceLock::new(),
            store: Arc::default(),
        })
    }

    /// Has it read each blob that it shares with another commit of its repository once.
    pub fn share_blobs_with(&mut self, other: &Self) {
        self.store = other.store.clone();
    }

    /// Whether the commit has a file or a link at this path from the repository's top.
    fn holds(&self, path: &Path) -> bool {
        self.position(&git_path(path)).is_ok()
    }

    /// Whether the commit has a file here that is no link, and lies behind none.
    pub fn holds_directly(&self, path: &Path) -> bool {
        self.position(&git_path(path)).is_ok_and(|index| !self.blobs[index].is_link)
    }

    /// Whether a path leads to a file of the commit or of its submodules, perhaps by links.
    pub fn reaches(&self, path: &Path) -> bool {
        match self.locate(path) {
            Ok(Place::Own(file)) => self.holds(&file),
            Ok(Place::Submodule(revision, path)) => revision.reaches(&path),
            Ok(Place::Disk(_)) | Err(_) => false,
        }
    }

    /// Every file and link of the commit and of its submodules, as absolute paths.
    pub(super) fn all_paths(&self) -> Vec<PathBuf> {
        let root = &self.repository.root;
        let own = self.blobs.iter().map(|blob| root.join(path_from(self.path_of(blob))));
        let revisions = self.submodules.iter().filter_map(|submodule| self.revision_of(submodule));
        own.chain(revisions.flat_map(Self::all_paths)).collect()
    }

    pub(super) fn root(&self) -> &Path {
        &self.repository.root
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

    /// The ways from a folder to the submodules in it.
    fn submodules_below(&self, folder: &Path) -> impl Iterator<Item = &Path> {
        self.submodules.iter().filter_map(move |it| it.folder.strip_prefix(folder).ok())
    }

    /// The path from the repository's top, as it is spelled.
    fn inside(&self, path: &Path) -> Option<PathBuf> {
        Some(paths::below(&paths::absolute(path), &self.repository.root)?.to_owned())
    }

    /// Follows the commit's links.
    fn locate(&self, path: &Path) -> io::Result<Place<'_>> {
        let mut path = path.to_owned();
        for _ in 0..MAX_LINKS {
            let Some(inside) = self.inside(&path) else { return Ok(Place::Disk(path)) };
            if let Some(submodule) =
                self.submodules.iter().find(|it| inside.starts_with(&it.folder))
            {
                return Ok(match self.revision_of(submodule) {
                    Some(revision) => Place::Submodule(revision, path),
                    None => Place::Disk(path),
                });
            }
            if !self.has_links {
                return Ok(Place::Own(inside));
            }
            let nearest = inside
                .ancestors()
                .find_map(|part| Some((part, self.position(&git_path(part)).ok()?)));
            let Some((link, index)) = nearest.filter(|(_, index)| self.blobs[*index].is_link)
            else {
                return Ok(Place::Own(inside));
            };
            let target =
                self.repository.root.join(link).with_file_name(path_from(&self.blob(index)?));
            path = paths::normalized(&target.join(inside.strip_prefix(link).unwrap_or(&inside)));
        }
        Err(io::Error::other("it is a cycle of links"))
    }

    fn revision_of<'a>(&self, submodule: &'a Submodule) -> Option<&'a Revision> {
        let open = || {
            let repository = self.repository.submodule(&submodule.folder)?;
            Self::open(&repository, &submodule.commit, self.label.clone(), &self.disk).ok()
        };
        submodule.revision.get_or_init(open).as_ref()
    }

    /// A file's content, which Git LFS may keep beside the commit.
    fn file(&self, index: usize) -> io::Result<Vec<u8>> {
        let blob = self.blob(index)?;
        let object = lfs::object_id(&blob).and_then(|id| {
            let store = self.lfs_store.get_or_init(|| lfs::store_of(&self.repository));
            lfs::read_object(store.as_ref()?, id)
        });
        Ok(object.unwrap_or(blob))
    }

    fn blob(&self, index: usize) -> io::Result<Vec<u8>> {
        self.store.get(&self.repository, self.id(index))
    }

    fn id(&self, index: usize) -> &[u8] {
        &self.listing[self.blobs[index].id.clone()]
    }

    /// The blobs at these paths that have not been fetched.
    fn unfetched(&self, paths: &mut dyn Iterator<Item = &Path>) -> Vec<&[u8]> {
        let positions = paths.filter_map(|path| self.position(&git_path(&self.inside(path)?)).ok());
        self.store.unfetched(positions.collect::<Vec<_>>().into_iter().map(|index| self.id(index)))
    }
}

impl Files for Revision {
    fn read(&self, path: &Path) -> io::Result<Content> {
        match self.locate(path)? {
            Place::Own(inside) => {
                let index = self.position(&git_path(&inside)).map_err(|_| not_committed())?;
                Ok(Content { bytes: self.file(index)?, is_outside: false })
            }
            Place::Submodule(revision, path) => revision.read(&path),
            Place::Disk(path) => self.disk.read(&path),
        }
    }

    fn entry(&self, path: &Path) -> io::Result<Entry> {
        let inside = match self.locate(path)? {
            Place::Own(inside) => inside,
            Place::Submodule(revision, path) => return revision.entry(&path),
            Place::Disk(path) => return self.disk.entry(&path),
        };
        if self.holds(&inside) {
            Ok(Entry::File)
        } else if inside == Path::new("")
            || self.below(&inside).next().is_some()
            || self.submodules_below(&inside).next().is_some()
        {
            Ok(Entry::Folder)
        } else {
            Err(not_committed())
        }
    }

    fn walk(&self, folder: &Path, ignored: Ignored) -> Listing {
        let inside = match self.locate(folder) {
            Ok(Place::Own(inside)) => inside,
            Ok(Place::Submodule(revision, path)) if path == folder => {
                return revision.walk(folder, ignored);
            }
            _ => return self.disk.walk(folder, ignored),
        };
        let is_hidden =
            |path: &[u8]| path.starts_with(b".") || path.windows(2).any(|pair| pair == b"/.");
        let folder = paths::normalized(folder);
        let visible = self.below(&inside).filter(|(_, path)| !is_hidden(path));
        let files = visible.map(|(blob, path)| (blob.is_link, folder.join(path_from(path))));
        let files = files
            .filter(|(is_link, path)| is_of_interest(path) && (!is_link || self.is_file(path)));
        Listing { files: files.map(|(_, path)| path).collect(), ..Listing::default() }
    }

    fn list(&self, folder: &Path) -> Vec<(std::ffi::OsString, Entry)> {
        match self.locate(folder) {
            Ok(Place::Own(inside)) => {
                let blobs = self.below(&inside).map(|(blob, way)| (blob, path_from(way)));
                let files =
                    blobs.filter(|(blob, way)| !blob.is_link || self.is_file(&folder.join(way)));
                let files = files.map(|(_, way)| (way, Entry::File));
                let submodules =
                    self.submodules_below(&inside).map(|way| (way.into(), Entry::Folder));
                crate::source::first_steps(files.chain(submodules))
            }
            Ok(Place::Submodule(revision, path)) => revision.list(&path),
            Ok(Place::Disk(path)) => self.disk.list(&path),
            Err(_) => Vec::new(),
        }
    }

    fn real_folder(&self, folder: &Path) -> PathBuf {
        match self.locate(folder) {
            Ok(Place::Own(inside)) => paths::normalized(&self.repository.root.join(inside)),
            Ok(Place::Submodule(revision, path)) => revision.real_folder(&path),
            Ok(Place::Disk(path)) => self.disk.real_folder(&path),
            Err(_) => paths::absolute(folder),
        }
    }

    fn variant(&self) -> Option<String> {
        Some(self.label.clone())
    }

    fn disk(&self) -> &Disk {
        &self.disk
    }

    fn borrowed(&self) -> Vec<PathBuf> {
        let folders = self.submodules.iter().map(|it| self.repository.root.join(&it.folder));
        folders
            .flat_map(|folder| self.walk(&paths::relative(&folder), Ignored::Skip).files)
            .collect()
    }

    fn absence(&self, path: &Path) -> Option<Absence> {
        // A sparse checkout takes nothing from a commit.
        self.disk.absence(path).filter(|absence| *absence != Absence::Sparse)
    }

    fn narrow(&self, paths: &mut Vec<&Path>, words: &[&str]) {
        /// A smaller tree is read whole, since each search would take about as long as that.
        const WORTH_A_SEARCH: usize = 10_000;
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
        search
            .args(words.iter().chain([&lfs::MARK]).flat_map(|word| ["-e", word]))
            .args([&self.commit, "--"]);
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
        self.store.prefetch(&self.repository, &self.unfetched(paths));
    }
}

fn git_path(path: &Path) -> Vec<u8> {
    let bytes = path.as_os_str().as_encoded_bytes().iter();
    bytes.map(|byte| if *byte == std::path::MAIN_SEPARATOR as u8 { b'/' } else { *byte }).collect()
}

fn not_committed() -> io::Error {
    io::Error::new(io::ErrorKind::NotFound, "it is not in the commit")
}
