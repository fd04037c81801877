//! Lists a folder of the working tree.

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, mpsc};

use ignore::{DirEntry, WalkBuilder, WalkState};

use super::sieve::Sieve;
use crate::source::{Ignored, Listing, is_manifest_name, is_of_interest, paths, unreadable};

/// Links that lead to more links multiply, with no cycle to detect.
const MAX_FOLDER_LINKS: usize = 10_000;

enum Found {
    File(PathBuf),
    Link(PathBuf),
    Failure(String),
    Notice(String),
}

/// What one thread has found. It is sorted and sent when that thread ends.
struct Part {
    listing: Listing,
    sender: mpsc::Sender<Listing>,
}

impl Part {
    fn add(&mut self, entry: Result<DirEntry, ignore::Error>) {
        match entry.map_or_else(|error| stumble(&error), listed) {
            Some(Found::File(path)) => self.listing.files.push(path),
            Some(Found::Link(path)) => {
                self.listing.files.push(path.clone());
                self.listing.links.push(path);
            }
            Some(Found::Failure(message)) => self.listing.failures.push(message),
            Some(Found::Notice(message)) => self.listing.notices.push(message),
            None => {}
        }
    }
}

impl Drop for Part {
    fn drop(&mut self) {
        self.listing.files.sort_unstable_by(|one, other| one.as_os_str().cmp(other.as_os_str()));
        // The walk keeps the receiver until all its threads have ended.
        let _ = self.sender.send(std::mem::take(&mut self.listing));
    }
}

pub fn walk(folder: &Path, ignored: Ignored) -> Listing {
    let mut walk = WalkBuilder::new(folder);
    walk.standard_filters(false).hidden(true).follow_links(true);
    let sieve = (ignored == Ignored::Skip).then(|| Arc::new(Sieve::for_walk_of(folder)));
    if let Some(sieve) = sieve.clone() {
        walk.filter_entry(move |entry| {
            let is_folder = entry.file_type().is_some_and(|kind| kind.is_dir());
            sieve.keeps(entry.path(), is_folder)
        });
    }
    let links = &AtomicUsize::new(0);
    let is_within_limit = |entry: &Result<DirEntry, _>| {
        let is_folder_link = |entry: &DirEntry| {
            entry.path_is_symlink() && entry.file_type().is_some_and(|kind| kind.is_dir())
        };
        !entry.as_ref().is_ok_and(is_folder_link)
            || links.fetch_add(1, Ordering::Relaxed) < MAX_FOLDER_LINKS
    };

    let (sender, receiver) = mpsc::channel();
    let new_part = || Part { listing: Listing::default(), sender: sender.clone() };
    match ignored {
        // Without ignore files an entry is little work, and threads take time to start and end.
        Ignored::Keep => {
            let mut part = new_part();
            walk.build().take_while(is_within_limit).for_each(|entry| part.add(entry));
        }
        Ignored::Skip => walk.threads(rayon::current_num_threads()).build_parallel().run(|| {
            let mut part = new_part();
            Box::new(move |entry| {
                if !is_within_limit(&entry) {
                    return WalkState::Quit;
                }
                part.add(entry);
                WalkState::Continue
            })
        }),
    }
    if links.load(Ordering::Relaxed) > MAX_FOLDER_LINKS {
        let failure = format!(
            "{} leads through more than {MAX_FOLDER_LINKS} links to folders; name the folders to check",
            folder.display()
        );
        return Listing { failures: vec![failure], ..Listing::default() };
    }
    let mut listing = Listing::default();
    for Listing { files, links, failures, notices } in receiver.try_iter() {
        listing.files.extend(files);
        listing.links.extend(links);
        listing.failures.extend(failures);
        listing.notices.extend(notices);
    }
    listing.notices.extend(sieve.iter().flat_map(|sieve| sieve.notices()));
    // This sort merges the parts, which are in order.
    listing.files.sort_by(|one, other| one.as_os_str().cmp(other.as_os_str()));
    listing.failures.sort();
    listing.notices.sort();
    listing
}

fn listed(entry: DirEntry) -> Option<Found> {
    let file_type = entry
        .file_type()
        .filter(|file_type| !file_type.is_dir() && is_of_interest(entry.path()))?;
    let is_link = entry.path_is_symlink();
    let path = paths::without_leading_dot(entry.into_path());
    Some(if file_type.is_file() {
        if is_link { Found::Link(path) } else { Found::File(path) }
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
