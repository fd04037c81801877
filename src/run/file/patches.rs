//! Kustomizations, and the patches that only their kustomization gives a type.

use super::FileChecker;
use crate::config::Comments;
use crate::context::Extent;
use crate::discover::kustomize::{self, Kustomization, Patch};
use crate::discover::{self, Role};
use crate::finding::{Findings, Rule};
use crate::run::ledger::Ledger;
use crate::run::object::{Earlier, ObjectChecker};
use crate::source::paths;
use crate::yaml::{self, Node};

impl FileChecker<'_> {
    pub(super) fn check_kustomization(
        &self,
        mut kustomization: Kustomization,
        ledger: &mut Ledger,
    ) {
        ledger.trace(|| "read as a kustomization".into());
        ledger.comments = Comments::read(self.source, self.source.whole(), None);
        ledger.enter(std::mem::take(&mut kustomization.findings));
        for patch in kustomization.changes.patches.iter().filter(|patch| patch.is_inline) {
            let mut document = patch.document.clone();
            discover::mask_placeholders(&mut document);
            match Role::of_patch(document.root(), patch.target.as_ref()) {
                Role::JsonPatch => {
                    self.check_operations(document.root(), patch, &kustomization, ledger)
                }
                role => self.check_root(document, role, Findings::default(), ledger),
            }
        }
        ledger.close_document(false);
    }

    pub(super) fn check_json_patch_file(&self, ledger: &mut Ledger) {
        ledger.trace(|| {
            "checked as a JSON patch, against the kind that its kustomization aims it at".into()
        });
        ledger.comments = Comments::read(self.source, self.source.whole(), None);
        let mut syntax = Findings::default();
        let mut documents = yaml::documents(self.source, &mut syntax);
        documents.iter_mut().for_each(discover::mask_placeholders);
        ledger.enter(syntax);
        let path = paths::absolute(&self.input.path);
        for owner in self
            .run
            .layout
            .kustomizations
            .iter()
            .filter(|owner| owner.files.iter().any(|(file, _)| *file == path))
        {
            for patch in owner
                .changes
                .patches
                .iter()
                .filter(|patch| paths::absolute(&patch.document.source().path) == path)
            {
                documents.iter().for_each(|document| {
                    self.check_operations(document.root(), patch, owner, ledger)
                });
            }
        }
        ledger.close_document(false);
    }

    fn check_operations(
        &self,
        operations: Node,
        patch: &Patch,
        owner: &Kustomization,
        ledger: &mut Ledger,
    ) {
        let Some(target) = &patch.target else { return };
        let checker = ObjectChecker { lookup: &self.lookup, context: self.input.profile.context() };
        let values: Vec<_> = operations
            .items()
            .filter_map(|operation| Some(operation.get("value")?.span()))
            .collect();
        for mut merge_patch in kustomize::as_merge_patches(
            operations,
            target,
            owner,
            &self.run.layout.kustomizations,
            &**self.run.files,
        ) {
            let schema =
                self.lookup.resolve(merge_patch.root(), checker.context, &mut Findings::default());
            let mut found = Findings::default();
            checker.check(&mut merge_patch, &schema, Extent::Patch, Earlier::Absent, &mut found);
            // Whether a step of a path is a key or an index is a guess, so only its name is judged.
            let in_value =
                |start| values.iter().any(|value| (value.start..=value.end).contains(&start));
            let is_sure = |finding: &crate::Finding| {
                finding.rule == Rule::UnknownField || in_value(finding.location.span.start)
            };
            ledger.enter(found.into_iter().filter(is_sure));
        }
    }
}
