//! Where one `copy` of an ArtifactGenerator puts a source's files.
//!
//! Upstream: internal/builder/builder.go in fluxcd/source-watcher.

use std::path::{Path, PathBuf};

use crate::deploy::kustomize;
use crate::source::paths;
use crate::tree::Node;

pub struct CopyOperation<'a> {
    pub alias: &'a str,
    /// The source's folder that becomes the artifact's top.
    pub top: &'a Path,
    /// The artifact's file or folder that it makes. `None` where a pattern picks some files.
    whole: Option<PathBuf>,
}

impl<'a> CopyOperation<'a> {
    /// `None` where what it copies does not keep its name, its place or its content.
    pub fn read(copy: Node<'a>) -> Option<Self> {
        let to = copy.str_at(&["to"])?.strip_prefix("@artifact/")?;
        let (alias, from) = copy.str_at(&["from"])?.strip_prefix('@')?.split_once('/')?;
        if copy.get("exclude").or(copy.get("strategy")).is_some() {
            return None;
        }
        let mut placed = paths::normalized(Path::new(to));
        let is_pattern = |text: &str| text.contains(['*', '?', '[', ']']);
        let contents_of = from.strip_suffix("/**").filter(|folder| !is_pattern(folder));
        let copied = match contents_of {
            Some(folder) => Path::new(folder),
            // The matches of any other pattern keep their whole paths.
            None if is_pattern(from) => Path::new(""),
            None => {
                if !names_a_file(from) || !names_a_file(to) {
                    placed.extend(Path::new(from).file_name());
                }
                Path::new(from)
            }
        };
        let copied = copied.strip_prefix(".").unwrap_or(copied);
        let top = copied.ancestors().nth(placed.iter().count())?;
        let is_whole = contents_of.is_some() || from == "**" || !is_pattern(from);
        copied.ends_with(&placed).then(|| Self { alias, top, whole: is_whole.then_some(placed) })
    }

    /// Whether it brings all of a folder of the artifact, or the kustomization that says what counts there.
    pub fn supplies(&self, folder: &str) -> bool {
        let folder = paths::normalized(Path::new(folder.trim_start_matches('/')));
        self.whole.as_ref().is_some_and(|placed| {
            folder.starts_with(placed)
                || kustomize::is_file_name(placed) && placed.parent() == Some(&folder)
        })
    }
}

fn names_a_file(path: &str) -> bool {
    !path.ends_with('/') && Path::new(path).extension().is_some()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::yaml::document;

    #[test]
    fn a_copy_is_placed_as_source_watcher_places_it() {
        for (from, to, top, supplies_web) in [
            ("apps/**", "", Some("apps"), true),
            ("./k8s/web/**", "web", Some("k8s"), true),
            ("apps/**", "apps/", Some(""), false),
            ("apps/**", "web/", None, false),
            ("web/", "", Some(""), true),
            ("apps/web", "", Some("apps"), true),
            ("web/deep/", "web/", Some(""), false),
            ("web/", "web/", None, false),
            ("**", "", Some(""), true),
            ("web/*.yaml", "", Some(""), false),
            ("web/*.yaml", "web/", None, false),
            ("apps/web/a.yaml", "web/", Some("apps"), false),
            ("apps/web/kustomization.yaml", "web/", Some("apps"), true),
            ("common.env", "common.env", Some(""), false),
            ("apps/a.yaml", "b.yaml", None, false),
        ] {
            let written = document(&format!("{{from: '@repo/{from}', to: '@artifact/{to}'}}"));
            let copy = CopyOperation::read(written.root());
            assert_eq!(copy.as_ref().map(|it| it.top), top.map(Path::new), "{from} to {to}");
            assert_eq!(copy.is_some_and(|it| it.supplies("./web")), supplies_web, "{from} to {to}");
        }
    }
}
