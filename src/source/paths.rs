//! Arithmetic on paths.

use std::borrow::Cow;
use std::ffi::OsStr;
use std::path::{Component, Path, PathBuf};
use std::sync::LazyLock;

/// Linux gives up after as many.
const MAX_LINKS: usize = 40;

static WORKING_DIRECTORY: LazyLock<PathBuf> =
    LazyLock::new(|| std::env::current_dir().unwrap_or_default());

/// The path from the file system's root, without `.` or `..`.
pub fn absolute(path: &Path) -> PathBuf {
    let joined = joined(&WORKING_DIRECTORY, path);
    if joined.has_root() && is_normal(&joined) { joined } else { normalized(&joined) }
}

/// Most paths come from a walk, and taking them apart is the slow step.
fn is_normal(path: &Path) -> bool {
    let bytes = path.as_os_str().as_encoded_bytes();
    cfg!(unix)
        && !bytes.starts_with(b".")
        && memchr::memchr_iter(b'/', bytes)
            .all(|at| !matches!(bytes.get(at + 1), None | Some(b'.' | b'/')))
}

/// Equal for two paths exactly where [`absolute`] is, and for most at no cost in memory.
pub fn identity(path: &Path) -> Cow<'_, OsStr> {
    fn shortened(absolute: &Path) -> &OsStr {
        below(absolute, &WORKING_DIRECTORY).unwrap_or(absolute).as_os_str()
    }
    match is_normal(path) {
        true if path.has_root() => shortened(path).into(),
        true => path.as_os_str().into(),
        false => shortened(&absolute(path)).to_owned().into(),
    }
}

/// As [`Path::join`], which allocates twice.
pub fn joined(folder: &Path, path: impl AsRef<Path>) -> PathBuf {
    let path = path.as_ref();
    let mut joined = PathBuf::with_capacity(folder.as_os_str().len() + 1 + path.as_os_str().len());
    joined.push(folder);
    joined.push(path);
    joined
}

pub fn normalized(path: &Path) -> PathBuf {
    let mut result = PathBuf::with_capacity(path.as_os_str().len());
    for component in path.components() {
        match (component, result.components().next_back()) {
            (Component::CurDir, _) | (Component::ParentDir, Some(Component::RootDir)) => {}
            (Component::ParentDir, Some(Component::Normal(_))) => drop(result.pop()),
            _ => result.push(component),
        }
    }
    result
}

/// The absolute path with its links followed, also to a file that does not exist yet.
pub fn resolved(path: &Path) -> PathBuf {
    let mut path = resolve_existing(&WORKING_DIRECTORY.join(path));
    for _ in 0..MAX_LINKS {
        let Ok(target) = path.read_link() else { break };
        path = resolve_existing(&path.with_file_name(target));
    }
    path
}

fn resolve_existing(path: &Path) -> PathBuf {
    let resolve =
        |known: &Path| Some(dunce::canonicalize(known).ok()?.join(path.strip_prefix(known).ok()?));
    normalized(path.ancestors().find_map(resolve).as_deref().unwrap_or(path))
}

/// The links that opening a path follows, in order, each by its real folder. Those that another
/// link leads through are among them.
pub fn links_on_the_way(path: &Path) -> Vec<PathBuf> {
    let (mut path, mut links) = (WORKING_DIRECTORY.join(path), Vec::new());
    while links.len() < MAX_LINKS
        && let Some(link) = path.ancestors().filter(|place| place.is_symlink()).last()
        && let (Ok(target), Ok(rest)) = (link.read_link(), path.strip_prefix(link))
    {
        links.push(normalized(link));
        path = link.with_file_name(target).components().chain(rest.components()).collect();
    }
    links
}

/// The way from the working directory to a path, as a user would type it.
pub fn relative(path: &Path) -> PathBuf {
    let path = absolute(path);
    if let Some(below) = text_below(&path, &WORKING_DIRECTORY) {
        return below.into();
    }
    let shared = shared_depth(&path, &WORKING_DIRECTORY);
    if shared <= 1 {
        return path;
    }
    let up = WORKING_DIRECTORY.components().skip(shared).map(|_| Component::ParentDir);
    let way: PathBuf = up.chain(path.components().skip(shared)).collect();
    if way.as_os_str().is_empty() { ".".into() } else { way }
}

/// The way from a folder to a path in it. Both are normalized.
pub fn below<'a>(path: &'a Path, folder: &Path) -> Option<&'a Path> {
    text_below(path, folder).or_else(|| path.strip_prefix(folder).ok())
}

/// Comparing text is far quicker than comparing steps, and finds most.
fn text_below<'a>(path: &'a Path, folder: &Path) -> Option<&'a Path> {
    Some(Path::new(path.to_str()?.strip_prefix(folder.to_str()?)?.strip_prefix('/')?))
}

/// Whether a file has this name. Most do not end so, which shows without taking the path apart.
#[inline]
pub fn is_called(file: &Path, name: &str) -> bool {
    let path = file.as_os_str().as_encoded_bytes();
    let start = path.len().saturating_sub(name.len());
    // The first bytes differ more often than the last, which are an extension.
    path.get(start) == name.as_bytes().first() && file.ends_with(name)
}

/// How many leading components two paths have in common.
pub fn shared_depth(one: &Path, other: &Path) -> usize {
    one.components().zip(other.components()).take_while(|(one, other)| one == other).count()
}

pub fn without_leading_dot(path: PathBuf) -> PathBuf {
    if !path.as_os_str().as_encoded_bytes().starts_with(b".") {
        return path;
    }
    match path.strip_prefix(".") {
        Ok(rest) if !rest.as_os_str().is_empty() => rest.to_owned(),
        _ => path,
    }
}

/// The top of the git work tree that holds a path.
pub fn repository_root(path: &Path) -> Option<PathBuf> {
    absolute(path).ancestors().find(|folder| folder.join(".git").exists()).map(Path::to_owned)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn dots_are_resolved() {
        assert_eq!(normalized(Path::new("./a/b/../c/./d")), Path::new("a/c/d"));
        assert_eq!(normalized(Path::new("../../a/..")), Path::new("../.."));
        assert_eq!(normalized(Path::new("/../a")), Path::new("/a"));
    }

    #[test]
    fn each_spelling_of_a_path_has_one_identity() {
        let (plain, above) = (Path::new("a/b.yaml"), Path::new("../b.yaml"));
        for spelling in ["./a/b.yaml", "a//b.yaml", "c/../a/b.yaml"].map(Path::new) {
            assert_eq!(identity(spelling), identity(plain));
        }
        assert_eq!(identity(&absolute(plain)), identity(plain));
        assert_eq!(identity(&absolute(above)), identity(above));
        assert_ne!(identity(Path::new("/a/b.yaml")), identity(plain));
    }

    #[test]
    fn relative_undoes_absolute() {
        assert_eq!(relative(&absolute(Path::new("a/b.yaml"))), Path::new("a/b.yaml"));
        assert_eq!(relative(&absolute(Path::new("."))), Path::new("."));
    }
}
