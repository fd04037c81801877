//! A chart is not rendered, but the values files that it is given must exist.
//!
//! Upstream: reposerver/repository/repository.go (getResolvedValueFiles) in Argo CD.

use std::path::PathBuf;

use super::SourceBuild;
use super::locate::Found;
use crate::deploy::argocd::setting::{Setting, field, items, sources};
use crate::go::glob::is_literal;
use crate::source::paths;
use crate::tree::Node;

impl<'a> SourceBuild<'a, '_> {
    /// `chart` is where the chart lies, if that is in this repository.
    pub(super) fn check_value_files(&mut self, source: Node, chart: Option<&Found>) {
        let Some(helm) = source.get("helm") else { return };
        let may_be_missing =
            field(helm, "ignoreMissingValueFiles").is_some_and(|it| it.as_bool() != Some(false));
        for entry in items(helm, "valueFiles") {
            let Setting::Is(text) = Setting::of(entry) else { continue };
            let (owner, file) = match (text.strip_prefix('$'), chart) {
                (Some(reference), _) => match self.referenced(reference) {
                    Some(found) => found,
                    None => continue,
                },
                (None, Some(Found { root, folder })) if is_plain_path(text) => {
                    let start = if text.starts_with('/') { root } else { folder };
                    let file = paths::normalized(&start.join(text.trim_start_matches('/')));
                    if !file.starts_with(root) {
                        continue;
                    }
                    (source, file)
                }
                _ => continue,
            };
            if self.files().is_file(&file) {
                self.inputs.ignored.push(file);
            } else if !may_be_missing {
                self.report_missing(owner, entry, &file);
            }
        }
    }

    /// The source and the file that `values/prod.yaml` names, where a source has `ref: values`.
    fn referenced(&self, reference: &str) -> Option<(Node<'a>, PathBuf)> {
        let (name, path) = reference.split_once('/').filter(|(_, path)| is_plain_path(path))?;
        let source =
            sources(self.application).into_iter().find(|it| it.str_at(&["ref"]) == Some(name))?;
        let root = self.root(source, Some(path)).ok()?;
        let file = paths::normalized(&root.join(path.trim_start_matches('/')));
        file.starts_with(&root).then_some((source, file))
    }
}

/// Neither a pattern nor a URL, and with no variable in it.
fn is_plain_path(text: &str) -> bool {
    is_literal(text) && !text.contains(['$', ':'])
}
