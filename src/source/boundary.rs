//! Where the checked repository ends. A file beyond that may be read, but never quoted or written.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::{PoisonError, RwLock};

use foldhash::{HashMap, HashSet};

use super::{CONFIG_FILE, Repository, paths};

/// What makes a folder a base or a chart.
const BASE_FILES: [&str; 4] =
    ["kustomization.yaml", "kustomization.yml", "Kustomization", "Chart.yaml"];

#[derive(Debug, Default)]
pub struct Boundary {
    /// The checked repositories and what the command line names, with links resolved.
    roots: HashSet<PathBuf>,
    /// Without git nothing says where a project ends, and an overlay lies beside its base.
    admits_bases: bool,
    /// Whether each folder that was asked about lies inside.
    folders: RwLock<HashMap<OsString, bool>>,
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
        let has_git = checked.iter().any(|path| paths::repository_root(path).is_some());
        let admits_bases = !checked.is_empty() && !has_git;
        Self { roots, admits_bases, folders: RwLock::default() }
    }

    /// Whether a path may be quoted and rendered.
    pub fn holds(&self, path: &Path) -> bool {
        let path = paths::resolved(path);
        self.is_below_a_root(&path) || self.admits_bases && self.is_in_a_base(&path)
    }

    /// Whether a path may be written.
    pub fn owns(&self, path: &Path) -> bool {
        self.is_below_a_root(&paths::resolved(path))
    }

    fn is_below_a_root(&self, real: &Path) -> bool {
        for place in real.ancestors() {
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

    /// A folder that holds the project is no base of it, and a git work tree is another project.
    fn is_in_a_base(&self, real: &Path) -> bool {
        let is_base = |folder: &Path| {
            BASE_FILES.iter().any(|name| folder.join(name).is_file())
                && !self.roots.iter().any(|root| root.starts_with(folder))
        };
        paths::repository_root(real).is_none() && real.ancestors().any(is_base)
    }

    /// [`Self::holds`] for a file that is no link, at the cost of one lookup for most.
    pub fn holds_plain_file(&self, file: &Path) -> bool {
        self.holds_folder(file.parent().unwrap_or(file)) || self.holds(file)
    }

    fn holds_folder(&self, folder: &Path) -> bool {
        let known = self
            .folders
            .read()
            .unwrap_or_else(PoisonError::into_inner)
            .get(folder.as_os_str())
            .copied();
        if let Some(holds) = known {
            return holds;
        }
        // Resolving every folder's whole path would cost more than reading its files.
        let is_plain = folder.file_name().is_some_and(|name| !name.eq_ignore_ascii_case(".git"))
            && !folder.is_symlink();
        let is_below_a_root = match folder.parent() {
            Some(parent) if is_plain => self.holds_folder(parent),
            _ => false,
        };
        let holds = is_below_a_root || self.is_below_a_root(&paths::resolved(folder));
        self.folders.write().unwrap_or_else(PoisonError::into_inner).insert(folder.into(), holds);
        holds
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
