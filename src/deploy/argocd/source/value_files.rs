//! A source that is a chart, and the values files that it is given.
//!
//! Upstream: reposerver/repository/repository.go (getResolvedValueFiles) in Argo CD.

use std::path::PathBuf;

use super::SourceBuild;
use super::locate::Found;
use crate::deploy::ChartSource;
use crate::deploy::argocd::setting::{Setting, field, items, sources};
use crate::go::glob::is_literal;
use crate::source::paths;
use crate::tree::Node;

impl<'a> SourceBuild<'a, '_> {
    /// `chart` is where the chart lies, if that is in this repository.
    pub(super) fn add_chart(&mut self, source: Node, chart: Option<&Found>) {
        let helm = source.get("helm").unwrap_or(source);
        let may_be_missing =
            field(helm, "ignoreMissingValueFiles").is_some_and(|it| it.as_bool() != Some(false));
        let mut value_files = Vec::new();
        for entry in items(helm, "valueFiles") {
            match self.value_file(entry, source, chart) {
                Some((_, file)) if self.files().is_file(&file) => {
                    self.inputs.ignored.push(file.clone());
                    value_files.push(Some(file));
                }
                Some(_) if may_be_missing => {}
                Some((owner, file)) => {
                    self.report_missing(owner, entry, &file);
                    value_files.push(None);
                }
                None => value_files.push(None),
            }
        }
        let folder = chart.map(|found| found.folder.clone());
        self.inputs.charts.push(ChartSource { source: source.to_document(), folder, value_files });
    }

    /// The file that an entry names, and the source that it lies in, if that is this repository.
    fn value_file<'n>(
        &self,
        entry: Node,
        source: Node<'n>,
        chart: Option<&Found>,
    ) -> Option<(Node<'n>, PathBuf)>
    where
        'a: 'n,
    {
        let Setting::Is(text) = Setting::of(entry) else { return None };
        if let Some(reference) = text.strip_prefix('$') {
            return self.referenced(reference);
        }
        let Found { root, folder } = chart.filter(|_| is_plain_path(text))?;
        let start = if text.starts_with('/') { root } else { folder };
        let file = paths::normalized(&start.join(text.trim_start_matches('/')));
        file.starts_with(root).then_some((source, file))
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
