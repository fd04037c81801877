//! `.argocd-source.yaml`, with which a folder changes the settings of the sources that name it.
//!
//! Upstream: reposerver/repository/repository.go (mergeSourceParameters) in Argo CD.

use std::path::Path;

use super::SourceBuild;
use crate::deploy::argocd::merge_patch::merge_patch;
use crate::deploy::argocd::setting::Setting;
use crate::tree::{Document, Edit, Node};

const FIXED: [&str; 4] = ["chart", "path", "repoURL", "targetRevision"];

impl SourceBuild<'_, '_> {
    /// `None` where the folder overrides nothing.
    pub(super) fn with_overrides(&mut self, source: Node, folder: &Path) -> Option<Document> {
        let mut names = vec![".argocd-source.yaml".to_owned()];
        if let Setting::Is(name) = Setting::at(self.application, &["metadata", "name"])
            && !name.contains(['/', '\\'])
        {
            names.push(format!(".argocd-source-{name}.yaml"));
        }
        let mut overridden = None;
        for file in names.iter().map(|name| folder.join(name)) {
            if !self.files().is_file(&file) {
                continue;
            }
            let Some(parsed) = self.read(&file, source) else { continue };
            self.inputs.ignored.push(file);
            self.build.findings.extend_from_slice(&parsed.findings);
            let Some(patch) = parsed.documents.first() else { continue };
            let fixed = patch.root().fields().filter(|field| FIXED.contains(&field.key()));
            let removals = fixed.map(|field| Edit::Remove(field.id())).collect();
            let mut patch = Document::clone(patch);
            patch.apply(removals);
            let merged = overridden.get_or_insert_with(|| source.to_document());
            merge_patch(merged, merged.root().id(), patch.root());
        }
        overridden
    }
}
