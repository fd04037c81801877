//! The working tree.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc;

use ignore::gitignore::Gitignore;
use ignore::{DirEntry, WalkBuilder, WalkState};
use rayon::slice::ParallelSliceMut;

use super::{
    Entry, Files, Ignored, Listing, MAX_FILE_BYTES, is_manifest_name, is_of_interest, paths,
    unreadable,
};

/// Most manifests fit, so that reading one needs no call to learn its size.
const USUAL_FILE_BYTES: usize = 8 << 10;

/// Links that lead to more links multiply, with no cycle to detect.
const MAX_FOLDER_LINKS: usize = 10_000;

pub struct Disk;

enum Found {
    File(std::path::PathBuf),
    Failure(String),
    Notice(String),
}

impl Files for Disk {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        let file = File::open(path)?;
        let mut bytes = Vec::with_capacity(USUAL_FILE_BYTES);
        if (&file).take(USUAL_FILE_BYTES as u64).read_to_end(&mut bytes)? < USUAL_FILE_BYTES {
            return Ok(bytes);
        }
        match file.metadata()?.len() {
            size if size > MAX_FILE_BYTES => Err(too_large()),
            size => {
                bytes.reserve((size as usize + 1).saturating_sub(bytes.len()));
                read_limited(file, bytes)
            }
        }
    }

    fn entry(&self, path: &Path) -> io::Result<Entry> {
        let metadata = fs::metadata(path)?;
        Ok(match (metadata.is_file(), metadata.is_dir()) {
            (true, _) => Entry::File,
            (_, true) => Entry::Folder,
            _ => Entry::Stream,
        })
    }

    fn walk(&self, folder: &Path, ignored: Ignored) -> Listing {
        // Only committed ignore files count, so that a laptop and CI check the same files.
        let in_repository = ignored == Ignored::Skip && paths::repository_root(folder).is_some();
        let mut walk = WalkBuilder::new(folder);
        walk.standard_filters(false)
            .hidden(true)
            .follow_links(true)
            .threads(rayon::current_num_threads());
        walk.git_ignore(ignored == Ignored::Skip).parents(in_repository).require_git(in_repository);
        let (sender, receiver) = mpsc::channel();
        let links = &AtomicUsize::new(0);
        walk.build_parallel().run(|| {
            let sender = sender.clone();
            Box::new(move |entry| {
                let is_folder_link = |entry: &DirEntry| {
                    entry.path_is_symlink() && entry.file_type().is_some_and(|kind| kind.is_dir())
                };
                if entry.as_ref().is_ok_and(is_folder_link)
                    && links.fetch_add(1, Ordering::Relaxed) >= MAX_FOLDER_LINKS
                {
                    return WalkState::Quit;
                }
                let sent = entry
                    .map_or_else(|error| stumble(&error), listed)
                    .map(|found| sender.send(found));
                if matches!(sent, Some(Err(_))) { WalkState::Quit } else { WalkState::Continue }
            })
        });
        drop(sender);
        if links.load(Ordering::Relaxed) > MAX_FOLDER_LINKS {
            let failure = format!(
                "{} leads through more than {MAX_FOLDER_LINKS} links to folders; name the folders to check",
                folder.display()
            );
            return Listing { failures: vec![failure], ..Listing::default() };
        }
        let mut listing = Listing::default();
        for found in receiver {
            match found {
                Found::File(path) => listing.files.push(path),
                Found::Failure(message) => listing.failures.push(message),
                Found::Notice(message) => listing.notices.push(message),
            }
        }
        listing.files.par_sort_unstable_by(|one, other| one.as_os_str().cmp(other.as_os_str()));
        listing.failures.sort();
        listing.notices.sort();
        listing
    }
}

fn listed(entry: DirEntry) -> Option<Found> {
    let file_type = entry
        .file_type()
        .filter(|file_type| !file_type.is_dir() && is_of_interest(entry.path()))?;
    let path = paths::without_leading_dot(entry.into_path());
    Some(if file_type.is_file() {
        Found::File(path)
    } else {
        Found::Notice(format!(
            "skipped {}: a pipe or device is read only when it is named",
            path.display()
        ))
    })
}

fn stumble(error: &ignore::Error) -> Option<Found> {
    match error {
        ignore::Error::WithDepth { err, .. } => stumble(err),
        ignore::Error::Loop { ancestor, child } => Some(Found::Notice(format!(
            "skipped {}: it links back to {}",
            child.display(),
            ancestor.display()
        ))),
        ignore::Error::WithPath { path, err } => match err.io_error() {
            // A dead link matters only where it was meant to be a manifest.
            Some(_) if path.is_symlink() && !path.exists() && !is_manifest_name(path) => None,
            Some(cause) => Some(Found::Failure(unreadable(path, cause))),
            None => stumble(err),
        },
        _ if error.is_io() => Some(Found::Failure(error.to_string())),
        _ => Some(Found::Notice(error.to_string())),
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

/// Whether a `.gitignore` of its repository names a file, which need not exist.
pub fn is_git_ignored(absolute: &Path) -> bool {
    let Some(top) = paths::repository_root(absolute) else { return false };
    let folders = absolute.ancestors().skip(1).take_while(|folder| folder.starts_with(&top));
    let mut verdicts = folders.map(|folder| {
        Gitignore::new(folder.join(".gitignore"))
            .0
            .matched_path_or_any_parents(absolute, false)
            .map(drop)
    });
    verdicts.find(|verdict| !verdict.is_none()).is_some_and(|verdict| verdict.is_ignore())
}
