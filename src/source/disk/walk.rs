//! Lists a folder of the working tree.
//!
//! The walker of `ignore` takes twice as long: it asks each folder for a `.gitignore`, starts
//! threads of its own, and leaves all paths to be sorted.

use std::ffi::OsString;
use std::fs::{self, FileType};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};

use rayon::prelude::*;

use super::gitignore::IGNORE_FILE;
use super::sieve::{InFolder, Sieve};
use crate::source::{Ignored, Listing, is_manifest_name, is_of_interest, paths, unreadable};

/// Links that lead to more links multiply, with no cycle to detect.
const MAX_FOLDER_LINKS: usize = 10_000;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Threads {
    One,
    /// Not for a caller that fills a `Cache`.
    All,
}

struct Walk {
    sieve: Option<Sieve>,
    threads: Threads,
    folder_links: AtomicUsize,
}

/// A folder that the walk has entered.
struct Folder<'a> {
    /// As the walk has reached it.
    path: &'a Path,
    /// With its links followed.
    real: PathBuf,
    parent: Option<&'a Folder<'a>>,
    sieve: Option<InFolder>,
}

struct Entry {
    path: PathBuf,
    /// For a link, that of its target.
    kind: FileType,
    is_link: bool,
}

pub fn walk(folder: &Path, ignored: Ignored, threads: Threads) -> Listing {
    let sieve = (ignored == Ignored::Skip).then(|| Sieve::for_walk_of(folder));
    let walk = Walk { sieve, threads, folder_links: AtomicUsize::new(0) };
    let mut listing = Listing::default();
    match fs::metadata(folder) {
        Ok(found) if found.is_dir() => listing = walk.below(folder, paths::resolved(folder), None),
        Ok(found) => {
            let path = paths::without_leading_dot(folder.to_owned());
            add_file(
                Entry { kind: found.file_type(), is_link: path.is_symlink(), path },
                &mut listing,
            );
        }
        Err(error) => add_failure(folder, &error, &mut listing),
    }
    if walk.folder_links.into_inner() > MAX_FOLDER_LINKS {
        let failure = format!(
            "{} leads through more than {MAX_FOLDER_LINKS} links to folders; name the folders to check",
            folder.display()
        );
        return Listing { failures: vec![failure], ..Listing::default() };
    }
    listing.notices.extend(walk.sieve.iter().flat_map(Sieve::notices));
    listing.failures.sort();
    listing.notices.sort();
    listing
}

impl Walk {
    fn below(&self, path: &Path, real: PathBuf, parent: Option<&Folder>) -> Listing {
        let mut listing = Listing::default();
        let names = names_in(path, &mut listing.failures);
        let sieve =
            self.sieve.as_ref().map(|sieve| match parent.and_then(|it| it.sieve.as_ref()) {
                Some(above) => {
                    let has_ignore_file =
                        names.iter().any(|(name, _)| name.eq_ignore_ascii_case(IGNORE_FILE));
                    sieve.enter(above, path, real.clone(), has_ignore_file)
                }
                None => sieve.start_at(path, real.clone()),
            });
        let folder = Folder { path, real, parent, sieve };
        let entries = self.entries(&folder, names, &mut listing);

        let folders: Vec<_> = entries.iter().filter(|entry| entry.kind.is_dir()).collect();
        let enter = |entry: &Entry| self.enter(entry, &folder);
        let of_folders: Vec<_> = match self.threads {
            Threads::All if folders.len() > 1 => {
                folders.into_par_iter().with_max_len(1).map(enter).collect()
            }
            _ => folders.into_iter().map(enter).collect(),
        };
        let mut of_folders = of_folders.into_iter();
        for entry in entries {
            match entry.kind.is_dir() {
                true => listing.append(of_folders.next().unwrap_or_default()),
                false => add_file(entry, &mut listing),
            }
        }
        listing
    }

    /// Those that are not passed over, in order.
    fn entries(
        &self,
        folder: &Folder,
        names: Vec<(OsString, FileType)>,
        listing: &mut Listing,
    ) -> Vec<Entry> {
        let is_here = folder.path == Path::new(".");
        let prefix =
            if is_here { PathBuf::new() } else { paths::without_leading_dot(folder.path.into()) };
        let mut entries = Vec::with_capacity(names.len());
        for (name, own) in names {
            if name.as_encoded_bytes().starts_with(b".") {
                continue;
            }
            let (path, is_link) = (paths::joined(&prefix, &name), own.is_symlink());
            let kind = if is_link { fs::metadata(&path).map(|it| it.file_type()) } else { Ok(own) };
            let is_folder = kind.as_ref().is_ok_and(FileType::is_dir);
            if let Some((sieve, in_folder)) = self.sieve.as_ref().zip(folder.sieve.as_ref())
                && !sieve.keeps(in_folder, &name, is_folder)
            {
                continue;
            }
            match kind {
                Ok(kind) => entries.push(Entry { path, kind, is_link }),
                Err(error) => add_failure(&path, &error, listing),
            }
        }
        let start = prefix.as_os_str().len();
        entries.sort_unstable_by(|one, other| one.order(start).cmp(other.order(start)));
        entries
    }

    fn enter(&self, entry: &Entry, parent: &Folder) -> Listing {
        let Entry { path, is_link, .. } = entry;
        if !is_link {
            let real = paths::joined(&parent.real, path.file_name().unwrap_or_default());
            return self.below(path, real, Some(parent));
        }
        let real = paths::resolved(path);
        if let Some(target) = parent.at_or_above(&real) {
            let notice =
                format!("skipped {}: it links back to {}", path.display(), target.display());
            return Listing { notices: vec![notice], ..Listing::default() };
        }
        if self.folder_links.fetch_add(1, Ordering::Relaxed) >= MAX_FOLDER_LINKS {
            return Listing::default();
        }
        self.below(path, real, Some(parent))
    }
}

impl Folder<'_> {
    /// The name of a real folder that is this one or lies above it: the path by which the walk has
    /// entered it or, above the start, its real one.
    fn at_or_above<'p>(&'p self, real: &'p Path) -> Option<&'p Path> {
        match self.parent {
            _ if self.real == real => Some(self.path),
            Some(parent) => parent.at_or_above(real),
            None => self.real.starts_with(real).then_some(real),
        }
    }
}

impl Entry {
    /// Its path from `start` on. The paths in a folder go on with a separator, so `a.yaml` comes before `a`.
    fn order(&self, start: usize) -> impl Iterator<Item = u8> {
        let name = &self.path.as_os_str().as_encoded_bytes()[start..];
        name.iter().copied().chain(self.kind.is_dir().then_some(std::path::MAIN_SEPARATOR as u8))
    }
}

fn names_in(folder: &Path, failures: &mut Vec<String>) -> Vec<(OsString, FileType)> {
    let mut names = Vec::new();
    let listed = fs::read_dir(folder).and_then(|entries| {
        for entry in entries {
            let entry = entry?;
            match entry.file_type() {
                Ok(kind) => names.push((entry.file_name(), kind)),
                Err(error) => failures.push(unreadable(&entry.path(), &error)),
            }
        }
        Ok(())
    });
    failures.extend(listed.err().map(|error| unreadable(folder, &error)));
    names
}

fn add_file(Entry { path, kind, is_link }: Entry, listing: &mut Listing) {
    if !is_of_interest(&path) {
        return;
    }
    if !kind.is_file() {
        let reason = "a pipe or device is read only when it is named";
        return listing.notices.push(format!("skipped {}: {reason}", path.display()));
    }
    if is_link {
        listing.links.push(path.clone());
    }
    listing.files.push(path);
}

fn add_failure(path: &Path, error: &io::Error, listing: &mut Listing) {
    // A dead link matters only where it was meant to be a manifest.
    if is_manifest_name(path) || !path.is_symlink() {
        listing.failures.push(unreadable(path, error));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn files_come_in_the_order_of_their_whole_paths() {
        let top = tempfile::tempdir().unwrap();
        let names = ["a-b/c.yaml", "a.yaml", "a/b.yaml", "a/b/a.yaml", "a/b0.yaml", "a0.yaml"];
        let paths = names.map(|name| top.path().join(name));
        for path in paths.iter().rev() {
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, "").unwrap();
        }
        for threads in [Threads::One, Threads::All] {
            assert_eq!(walk(top.path(), Ignored::Skip, threads).files, paths);
        }
    }
}
