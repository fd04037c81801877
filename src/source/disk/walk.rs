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
    Failure(String),
    Notice(String),
}

pub fn walk(folder: &Path, ignored: Ignored) -> Listing {
    let mut walk = WalkBuilder::new(folder);
    walk.standard_filters(false).hidden(true).follow_links(true);
    // Without ignore files an entry is little work, and idle threads would delay the end.
    walk.threads(if ignored == Ignored::Keep { 1 } else { rayon::current_num_threads() });
    let sieve = (ignored == Ignored::Skip).then(|| Arc::new(Sieve::for_walk_of(folder)));
    if let Some(sieve) = sieve.clone() {
        walk.filter_entry(move |entry| {
            let is_folder = entry.file_type().is_some_and(|kind| kind.is_dir());
            sieve.keeps(entry.path(), is_folder)
        });
    }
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
            let sent =
                entry.map_or_else(|error| stumble(&error), listed).map(|found| sender.send(found));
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
    listing.notices.extend(sieve.iter().flat_map(|sieve| sieve.notices()));
    // Not in parallel, since a caller may be filling a `Cache`.
    listing.files.sort_unstable_by(|one, other| one.as_os_str().cmp(other.as_os_str()));
    listing.failures.sort();
    listing.notices.sort();
    listing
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
