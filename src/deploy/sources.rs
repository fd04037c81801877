//! Which Flux sources and Argo CD repositories are this repository, and where their top lies in it.

use std::ffi::OsString;
use std::path::{Component, Path, PathBuf};
use std::sync::{Arc, OnceLock};

use foldhash::{HashMap, HashSet};

use crate::cache::Cache;
use crate::source::{Files, Repository, paths};
use crate::text::{code, nearest};

/// The source that `flux bootstrap` makes for the repository that it is run on.
pub const BOOTSTRAP: &str = "flux-system";

/// What the config says of a source.
#[derive(Clone, Debug)]
pub struct DeclaredSource {
    pub name: Option<String>,
    pub url: Option<String>,
    /// Absolute. `None` where it is another repository.
    pub root: Option<PathBuf>,
}

/// A path in a source, as an object names it.
pub struct Claim {
    /// That of a Flux source.
    pub name: Option<String>,
    pub url: Option<String>,
    pub is_git: bool,
    /// Whether anything but the config can say where it lies.
    pub is_guessable: bool,
    pub path: String,
    /// Where the object is written. Absolute.
    pub file: PathBuf,
}

pub struct Located {
    /// Absolute.
    pub root: PathBuf,
    /// Why a path that is not there may be right all the same.
    pub doubt: Option<&'static str>,
}

pub struct Sources<'a> {
    files: &'a dyn Files,
    /// No source's top lies above it.
    top: Option<PathBuf>,
    declared: Vec<DeclaredSource>,
    /// All that the repository's objects claim, by source, in the order of their files.
    claims: HashMap<String, Vec<Claim>>,
    remotes: OnceLock<Vec<String>>,
    /// How many of a source's paths exist, were its top at a folder.
    support: Cache<(String, PathBuf), usize>,
    /// By a source and the file of its claim. A set's Applications ask by the hundred.
    candidates: Cache<(String, OsString), Arc<[Candidate]>>,
}

/// A folder that may be a source's top.
struct Candidate {
    root: PathBuf,
    support: usize,
}

impl Claim {
    fn source(&self) -> String {
        let url = self.url.as_deref().map(address);
        url.or(self.name.clone()).unwrap_or_default()
    }
}

/// `way` is a path's [`steps`]. The top exists in every repository, so it is evidence of none.
fn exists_below(root: &Path, way: &Path, files: &dyn Files) -> bool {
    // Many paths share their first step, and the disk is asked about each folder only once.
    way.iter().next().is_some_and(|first| files.is_folder(&paths::joined(root, first)))
        && files.is_folder(&paths::joined(root, way))
}

impl<'a> Sources<'a> {
    pub fn new(
        files: &'a dyn Files,
        top: Option<&Path>,
        declared: &[DeclaredSource],
        all: Vec<Claim>,
    ) -> Self {
        let mut claims: HashMap<_, Vec<_>> = HashMap::default();
        all.into_iter().for_each(|claim| claims.entry(claim.source()).or_default().push(claim));
        claims
            .values_mut()
            .for_each(|claims| claims.sort_by(|one, other| one.file.cmp(&other.file)));
        let (top, declared) = (top.map(Path::to_owned), declared.to_vec());
        let (remotes, support, candidates) = Default::default();
        Self { files, top, declared, claims, remotes, support, candidates }
    }

    /// `None` where the source is not known to be this repository.
    pub fn locate(&self, claim: &Claim) -> Option<Located> {
        let url = claim.url.as_deref().map(address);
        let is_meant = |declared: &&DeclaredSource| {
            declared.name.as_ref().is_none_or(|name| Some(name) == claim.name.as_ref())
                && declared.url.as_deref().is_none_or(|own| Some(address(own)) == url)
        };
        if let Some(declared) = self.declared.iter().find(is_meant) {
            return Some(Located { root: declared.root.clone()?, doubt: None });
        }
        if !claim.is_guessable {
            return None;
        }
        let at_top = || Some(Located { root: self.top.clone()?, doubt: None });
        let is_bootstrap = claim.name.as_deref() == Some(BOOTSTRAP);
        if let Some(url) = url.filter(|_| !self.remotes().is_empty()) {
            if claim.is_git && self.remotes().contains(&url) {
                return at_top();
            }
            // A fork or a mirror keeps the name, and an OCI artifact usually has it in its own.
            let has_name = |remote: &String| {
                let name = remote.rsplit('/').next();
                if claim.is_git {
                    url.rsplit('/').next() == name
                } else {
                    url.split('/').any(|it| Some(it) == name)
                }
            };
            if !is_bootstrap {
                // Beside a source that is this very repository, a namesake is another.
                let has_rival = claim.is_git
                    && self.remotes().iter().any(|remote| self.claims.contains_key(remote));
                let located = self
                    .by_paths(claim)
                    .filter(|_| !has_rival && self.remotes().iter().any(has_name))?;
                let doubt = "its source only has this repository's name; if it is another, say so with `[[source]]` and `external = true`";
                return Some(Located {
                    doubt: located.doubt.or(claim.is_git.then_some(doubt)),
                    ..located
                });
            }
        }
        self.by_paths(claim).or_else(|| {
            let folder = claim.file.parent()?;
            let is_bootstrapped_at_top =
                is_bootstrap && claim.is_git && folder == self.top.as_ref()?.join(BOOTSTRAP);
            at_top().filter(|_| is_bootstrapped_at_top)
        })
    }

    /// The folder above the object from which most of the source's paths lead somewhere.
    fn by_paths(&self, claim: &Claim) -> Option<Located> {
        let (candidates, way) = (self.candidates(claim), steps(&claim.path));
        let has_path = |candidate: &&Candidate| exists_below(&candidate.root, &way, self.files);
        let at =
            |candidate: &Candidate, doubt| Some(Located { root: candidate.root.clone(), doubt });
        let most = candidates.iter().map(|it| it.support).max()?;
        let mut outermost_first = candidates.iter().rev().filter(|it| it.support == most);
        if let Some(best) = outermost_first.clone().find(has_path) {
            return at(best, None);
        }
        let best = outermost_first.next().filter(|it| it.support > 0)?;
        match candidates.iter().filter(|it| it.support < most).find(has_path) {
            None => at(best, None),
            // A project within a project has several paths of its own. One alone may be a slip.
            Some(other) if other.support > 1 => at(other, None),
            Some(_) => {
                let doubt = "the folder exists nearer to this file, but the source's other paths do not start there";
                at(best, Some(doubt))
            }
        }
    }

    /// The nearest comes first.
    fn candidates(&self, claim: &Claim) -> Arc<[Candidate]> {
        self.candidates.get((claim.source(), claim.file.clone().into()), || {
            let candidate =
                |root: &Path| Candidate { root: root.into(), support: self.support(claim, root) };
            self.possible_roots(&claim.file).map(candidate).collect()
        })
    }

    fn possible_roots<'f>(&self, file: &'f Path) -> impl Iterator<Item = &'f Path> {
        file.ancestors().skip(1).take_while(|folder| match &self.top {
            Some(top) => folder.starts_with(top),
            None => !self.files.disk().is_outside(folder),
        })
    }

    /// The nearest folder above a file from which a path leads somewhere, whichever source it is of.
    pub fn nearest_with(&self, path: &str, file: &Path) -> Option<PathBuf> {
        let way = steps(path);
        self.possible_roots(file)
            .find(|root| exists_below(root, &way, self.files))
            .map(Path::to_owned)
    }

    fn support(&self, claim: &Claim, root: &Path) -> usize {
        let source = claim.source();
        self.support.get((source.clone(), root.into()), || {
            let claims = self.claims.get(&source).map(Vec::as_slice).unwrap_or_default();
            let later = claims[claims.partition_point(|it| it.file.as_path() < root)..].iter();
            let inside = later.take_while(|it| it.file.starts_with(root));
            let paths: HashSet<_> = inside.map(|it| &it.path).collect();
            paths.into_iter().filter(|path| exists_below(root, &steps(path), self.files)).count()
        })
    }

    /// The addresses of the git remotes that are no local folders.
    fn remotes(&self) -> &[String] {
        self.remotes.get_or_init(|| {
            let Some(top) = self.top.as_deref().and_then(paths::repository_root) else {
                return Vec::new();
            };
            let question = ["config", "--local", "--get-regexp", r"^remote\..*\.url$"];
            let answer = Repository::at(&top).ask(&question).ok().flatten().unwrap_or_default();
            let urls = answer.lines().filter_map(|line| Some(line.split_once(' ')?.1));
            urls.filter(|url| url.contains(':') && !url.starts_with("file:")).map(address).collect()
        })
    }
}

pub fn is_default_branch(name: &str) -> bool {
    matches!(name, "" | "HEAD" | "main" | "master" | "trunk")
}

/// `host/owner/name`, however a URL spells it.
fn address(url: &str) -> String {
    let url = url.trim().to_lowercase();
    let (has_scheme, rest) = url.split_once("://").map_or((false, &*url), |(_, rest)| (true, rest));
    let (host, path) = rest.split_once(if has_scheme { '/' } else { ':' }).unwrap_or((rest, ""));
    let host = host.rsplit('@').next().and_then(|host| host.split(':').next()).unwrap_or(host);
    format!("{host}/{}", path.trim_matches('/').trim_end_matches(".git"))
}

/// A path from a source's top, which `..` cannot leave.
pub fn below(root: &Path, path: &str) -> PathBuf {
    root.components().chain(steps(path).components()).collect()
}

/// A path without `.`, `..` and a leading `/`.
fn steps(path: &str) -> PathBuf {
    let path = paths::normalized(Path::new(path));
    path.components().filter(|step| matches!(step, Component::Normal(_))).collect()
}

/// "Did you mean", for the first step of a path that is not there.
pub fn similar(files: &dyn Files, missing: &Path) -> Option<String> {
    let first = missing.ancestors().take_while(|it| files.entry(it).is_err()).last()?;
    let (written, names) = (first.file_name()?.to_str()?, files.list(first.parent()?));
    let meant = nearest(written, names.iter().filter_map(|(name, _)| name.to_str()))?;
    Some(format!("did you mean {} for {}?", code(meant.word), code(written)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_repository_has_one_address() {
        for url in [
            "https://user:word@Git.example.com/shop/config.git",
            "ssh://git@git.example.com:22/shop/config",
            "git@git.example.com:shop/config.git",
            "https://git.example.com/shop/config/",
        ] {
            assert_eq!(address(url), "git.example.com/shop/config");
        }
    }

    /// Where the first of some paths starts, and whether that is in doubt. All are written in `inner/apps`.
    fn root_of_first(paths: &[&str], folders: &[&str]) -> Option<(String, bool)> {
        let top = tempfile::tempdir().unwrap();
        folders.iter().for_each(|it| std::fs::create_dir_all(top.path().join(it)).unwrap());
        let claim = |path: &&str| Claim {
            name: Some("config".into()),
            url: None,
            is_git: true,
            is_guessable: true,
            path: (*path).into(),
            file: top.path().join("inner/apps/units.yaml"),
        };
        let files = crate::source::Disk::default();
        let sources =
            Sources::new(&files, Some(top.path()), &[], paths.iter().map(claim).collect());
        let Located { root, doubt } = sources.locate(&claim(&paths[0]))?;
        Some((root.strip_prefix(top.path()).unwrap().display().to_string(), doubt.is_some()))
    }

    #[test]
    fn a_source_starts_where_most_of_its_paths_do() {
        let (paths, at) =
            (["x/a", "x/b", "x/c", "x/d", "x/e"], |root: &str, doubt| Some((root.into(), doubt)));
        assert_eq!(root_of_first(&paths, &["x", "inner/x"]), None);
        assert_eq!(root_of_first(&paths, &["inner/x/a"]), at("inner", false));
        assert_eq!(root_of_first(&paths, &["inner/x/a", "x/a"]), at("", false));
        assert_eq!(root_of_first(&paths, &["inner/x/a", "x/b"]), at("inner", false));
        assert_eq!(root_of_first(&paths, &["inner/x/b"]), at("inner", false));
        assert_eq!(root_of_first(&paths, &["inner/x/a", "x/b", "x/c"]), at("", true));
        let two_projects = ["inner/x/a", "inner/x/b", "x/c", "x/d", "x/e"];
        assert_eq!(root_of_first(&paths, &two_projects), at("inner", false));
    }

    #[test]
    fn a_path_stays_in_its_source() {
        assert_eq!(below(Path::new("/top"), "../../etc/./a"), Path::new("/top/etc/a"));
        assert_eq!(below(Path::new("/top"), "./"), Path::new("/top"));
    }
}
