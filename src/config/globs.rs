//! Patterns for paths, names and fields.

use std::path::{Path, PathBuf};

use globset::{GlobBuilder, GlobSet, GlobSetBuilder};

use super::shortlist::Condition;

/// Path patterns as `.gitignore` reads them: one without a slash matches at any depth, and a
/// folder stands for all that is in it.
#[derive(Clone, Debug)]
pub struct PathGlobs {
    /// Absolute.
    folder: PathBuf,
    globs: GlobSet,
    outlines: Condition,
}

impl PathGlobs {
    pub fn new<'a>(
        folder: &Path,
        patterns: impl IntoIterator<Item = &'a str>,
    ) -> Result<Self, globset::Error> {
        let mut globs = GlobSetBuilder::new();
        let mut outlines = Vec::new();
        for pattern in patterns {
            outlines.push(outline(pattern));
            let pattern = pattern.trim_end_matches('/');
            let anchored = match pattern.strip_prefix("./").or(pattern.strip_prefix('/')) {
                Some(rest) => rest.to_owned(),
                None if pattern == "." => "**".to_owned(),
                None if pattern.contains('/') => pattern.to_owned(),
                None => format!("**/{pattern}"),
            };
            for glob in [format!("{anchored}/**"), anchored] {
                globs.add(GlobBuilder::new(&glob).literal_separator(true).build()?);
            }
        }
        Ok(Self { folder: folder.to_owned(), globs: globs.build()?, outlines })
    }

    pub fn is_empty(&self) -> bool {
        self.globs.is_empty()
    }

    /// Simpler patterns, which match at least as much.
    pub(super) fn outlines(&self) -> Condition {
        self.outlines.clone()
    }

    pub fn matches(&self, absolute: &Path) -> bool {
        absolute.strip_prefix(&self.folder).is_ok_and(|path| self.globs.is_match(path))
    }
}

/// Widens a glob until only `*` is special in it.
fn outline(glob: &str) -> String {
    let plain = glob.split(['[', '{', '\\']).next().unwrap_or_default();
    format!("{}*", plain.replace('?', "*"))
}

/// A pattern in which only `*` is special, since field paths are full of brackets.
pub fn wildcard(pattern: &str) -> String {
    pattern.split('*').map(regex::escape).collect::<Vec<_>>().join(".*")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn paths_match_as_in_gitignore() {
        let globs = PathGlobs::new(Path::new("/repo"), ["vendor/", "apps/*/old.yaml", "/top.yaml"])
            .unwrap();
        for path in [
            "/repo/vendor/a.yaml",
            "/repo/x/vendor/b/a.yaml",
            "/repo/apps/a/old.yaml",
            "/repo/top.yaml",
        ] {
            assert!(globs.matches(Path::new(path)), "{path}");
        }
        for path in [
            "/other/vendor/a.yaml",
            "/repo/apps/a/b/old.yaml",
            "/repo/x/top.yaml",
            "/repo/vendors/a.yaml",
        ] {
            assert!(!globs.matches(Path::new(path)), "{path}");
        }
    }
}
