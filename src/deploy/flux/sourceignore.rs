//! The files that Flux leaves out of a source's artifact.
//!
//! Upstream: github.com/fluxcd/pkg/sourceignore, and source-controller's storage.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use ignore::gitignore::{Gitignore, GitignoreBuilder};

use crate::cache::Cache;
use crate::source::{Files, paths};

const FILE_NAME: &str = ".sourceignore";
/// The files of CI systems and tools. Some versions keep them where a source has patterns of its own.
const DEFAULTS: &str = ".github/\n.circleci/\n.travis.yml\n.gitlab-ci.yml\nappveyor.yml\n.drone.yml\ncloudbuild.yaml\n\
    codeship-services.yml\ncodeship-steps.yml\n.goreleaser.yml\n.sops.yaml\n.flux.yaml";

/// Each line is a matcher of its own. Unlike git, Flux lets a later line bring back a file whose
/// folder an earlier one has left out.
type Patterns = Arc<Vec<Gitignore>>;

#[derive(Default)]
pub struct IgnoreFiles {
    by_folder: Cache<PathBuf, Patterns>,
    by_text: Cache<(PathBuf, String), Patterns>,
}

impl IgnoreFiles {
    /// `inline` is the source's `spec.ignore`. Both paths are absolute.
    pub fn exclude(
        &self,
        files: &dyn Files,
        root: &Path,
        inline: Option<&str>,
        file: &Path,
    ) -> bool {
        let of_text =
            |text: &str| self.by_text.get((root.into(), text.into()), || patterns(root, text));
        let folders = file.ancestors().skip(1).take_while(|folder| folder.starts_with(root));
        let of_files = folders.map(|folder| self.in_folder(files, folder));
        let nearest_first: Vec<_> =
            inline.map(of_text).into_iter().chain(of_files).chain([of_text(DEFAULTS)]).collect();
        let lines = nearest_first.iter().flat_map(|patterns| patterns.iter().rev());
        let mut verdicts = lines
            .filter(|line| file.starts_with(line.path()))
            .map(|line| line.matched_path_or_any_parents(file, false));
        verdicts.find(|verdict| !verdict.is_none()).is_some_and(|verdict| verdict.is_ignore())
    }

    fn in_folder(&self, files: &dyn Files, folder: &Path) -> Patterns {
        self.by_folder.get(folder.into(), || {
            let path = paths::relative(&folder.join(FILE_NAME));
            let source = files.is_file(&path).then(|| files.text(&path).ok()).flatten();
            source.map(|source| patterns(folder, &source.text)).unwrap_or_default()
        })
    }
}

fn patterns(folder: &Path, text: &str) -> Patterns {
    let matcher = |line| GitignoreBuilder::new(folder).add_line(None, line).ok()?.build().ok();
    Arc::new(text.lines().filter_map(matcher).filter(|matcher| !matcher.is_empty()).collect())
}
