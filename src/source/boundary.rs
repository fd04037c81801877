//! Where the checked repository ends. A file beyond that may be read, but never quoted or written.

use std::path::{Path, PathBuf};
use std::sync::{PoisonError, RwLock};

use foldhash::{HashMap, HashSet};

use super::{CONFIG_FILE, Repository, paths};

#[derive(Debug, Default)]
pub struct Boundary {
    /// The checked repositories and what the command line names, with links resolved.
    roots: HashSet<PathBuf>,
    /// Whether each folder that was asked about lies inside.
    folders: RwLock<HashMap<PathBuf, bool>>,
}

impl Boundary {
    /// Holds the repository of each `checked` path, and the `named` files and folders.
    pub fn new(checked: &[&Path], named: &[&Path]) -> Self {
        let mut roots = HashSet::default();
        for path in checked {
            // A pull request can turn the very folder that CI names into a link.
            let link = committed_link(path);
            let place = link.as_deref().and_then(Path::parent).unwrap_or(path);
            roots.insert(paths::resolved(&repository_of(place)));
        }
        for path in checked.iter().chain(named) {
            if committed_link(path).is_none() {
                roots.insert(paths::resolved(path));
            }
        }
        Self { roots, folders: RwLock::default() }
    }

    pub fn holds(&self, path: &Path) -> bool {
        for place in paths::resolved(path).ancestors() {
            if self.roots.contains(place) {
                return true;
            }
            // It is in no commit, and CI keeps its token there.
            if place.file_name().is_some_and(|name| name.eq_ignore_ascii_case(".git")) {
                return false;
            }
        }
        false
    }

    /// [`Self::holds`] for a file that is no link, at the cost of one lookup for most.
    pub fn holds_plain_file(&self, file: &Path) -> bool {
        let folder = file.parent().unwrap_or(file);
        let known =
            self.folders.read().unwrap_or_else(PoisonError::into_inner).get(folder).copied();
        let holds_folder = known.unwrap_or_else(|| {
            let holds = self.holds(folder);
            let mut folders = self.folders.write().unwrap_or_else(PoisonError::into_inner);
            folders.insert(folder.to_owned(), holds);
            holds
        });
        holds_folder || self.holds(file)
    }

    /// Whether the command line names this very file.
    pub fn names(&self, path: &Path) -> bool {
        self.roots.contains(&paths::resolved(path))
    }
}

/// The top of the git work tree. Without git, it is the widest folder that the user has shown
/// to be the project: the working directory, the nearest config's folder, or the path's own.
pub fn repository_of(path: &Path) -> PathBuf {
    if let Some(top) = paths::repository_root(path) {
        return top;
    }
    let path = paths::absolute(path);
    let own = if path.is_dir() { &path } else { path.parent().unwrap_or(&path) };
    let configured = own.ancestors().find(|folder| folder.join(CONFIG_FILE).exists());
    let project = configured.unwrap_or(own);
    let here = paths::absolute(Path::new("."));
    if project.starts_with(&here) { here } else { project.to_owned() }
}

/// The first link on the way to a path that a repository tracks, and that its author so controls.
fn committed_link(path: &Path) -> Option<PathBuf> {
    paths::links_on_the_way(path).into_iter().find(|link| is_committed(link))
}

pub fn is_committed(link: &Path) -> bool {
    let folder = link.parent().unwrap_or(link);
    if paths::repository_root(folder).is_none() {
        return false;
    }
    // Where git cannot say, the link may be anyone's.
    Repository::containing(folder).and_then(|repository| repository.tracks(link)).unwrap_or(true)
}
