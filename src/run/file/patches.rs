//! Kustomizations, and what a patch means for the objects that it is applied to.

use foldhash::HashSet;

use super::FileChecker;
use crate::apply::Operation;
use crate::catalog::Resolution;
use crate::config::Comments;
use crate::deploy::discover::{self, Role};
use crate::deploy::kustomize::{self, Kustomization, PatchUse};
use crate::finding::{Check, Finding, Findings, Rule};
use crate::object::{DocumentKind, TypeMeta};
use crate::run::ledger::Ledger;
use crate::run::object::ObjectChecker;
use crate::tree::{Document, Node};
use crate::yaml;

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
                    let (graph, files) = (&self.run.layout.kustomizations, &**self.run.files);
                    let usage = PatchUse { patch, owner: &kustomization, graph, files };
                    self.check_operations(document.root(), &[usage], ledger)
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
        for operations in documents.iter().map(Document::root) {
            self.check_operations(operations, &self.uses_of(operations), ledger);
        }
        ledger.close_document(false);
    }

    /// What is wrong with a decoded merge patch, given the objects that it is for.
    pub(super) fn check_against_targets(&self, patch: &Document, schema: &Resolution) -> Findings {
        let (uses, mut findings) = (self.uses_of(patch.root()), Findings::default());
        findings.extend(uses.iter().find_map(|usage| usage.missing_target(patch.root())));
        findings.extend(self.wrong_values(patch, schema, &uses));
        findings
    }

    fn uses_of(&self, patch: Node) -> Vec<PatchUse<'_>> {
        self.run.layout.kustomizations.uses_of(patch, &**self.run.files)
    }

    fn checker(&self) -> ObjectChecker<'_> {
        ObjectChecker { lookup: &self.lookup, cluster: self.input.profile.cluster() }
    }

    fn check_operations(&self, operations: Node, uses: &[PatchUse], ledger: &mut Ledger) {
        let (checker, mut found) = (self.checker(), Findings::default());
        found.extend(kustomize::unknown_operations(operations));
        ledger.enter(found);
        let values: Vec<_> = operations
            .items()
            .filter_map(|operation| Some(operation.get("value")?.span()))
            .collect();
        // Whether a step of a path is a key or an index is a guess, so only its name is judged.
        let is_sure = |finding: &Finding| {
            let start = finding.location.span.start;
            finding.rule == Rule::UnknownField
                || values.iter().any(|value| (value.start..=value.end).contains(&start))
        };
        for usage in uses {
            for mut patch in kustomize::as_merge_patches(operations, *usage) {
                let schema = self.lookup.resolve(
                    patch.root(),
                    checker.cluster.target(),
                    &mut Findings::default(),
                );
                let mut found = Findings::default();
                checker.check(
                    &mut patch,
                    &schema,
                    DocumentKind::Patch,
                    Operation::Create,
                    &mut found,
                );
                found.extend(self.wrong_values(&patch, &schema, &[*usage]));
                ledger.enter(found.into_iter().filter(is_sure));
            }
        }
    }

    /// A patch is only part of an object, so a finding in it counts where every target has the
    /// same one after it is patched. A selector by label may spare some targets, hence every.
    fn wrong_values(
        &self,
        patch: &Document,
        schema: &Resolution,
        uses: &[PatchUse],
    ) -> Vec<Finding> {
        if uses.is_empty() || schema.kind().is_none() || patch.root().raw().contains("$patch") {
            return Vec::new();
        }
        let as_whole = |mut object: Document| {
            let mut found = Findings::default();
            self.checker().check(
                &mut object,
                schema,
                DocumentKind::Object,
                Operation::Create,
                &mut found,
            );
            found.into_iter()
        };
        let is_of_a_value = |finding: &Finding| {
            !matches!(finding.rule, Rule::MissingField | Rule::UnknownField | Rule::TypeMismatch)
                && !matches!(finding.path.as_deref(), Some("metadata.name" | "metadata.namespace"))
        };
        let mut suspects: Vec<_> = as_whole(patch.clone()).filter(is_of_a_value).collect();
        if suspects.is_empty() {
            return suspects;
        }
        let kind = TypeMeta::of(patch.root()).kind;
        let mut targets = uses.iter().flat_map(|usage| usage.patched(kind)).peekable();
        if targets.peek().is_none() {
            return Vec::new();
        }
        while let Some(target) = targets.next().filter(|_| !suspects.is_empty()) {
            let found: Vec<_> = as_whole(target).collect();
            let found: HashSet<_> = found.iter().map(mistake).collect();
            suspects.retain(|suspect| found.contains(&mistake(suspect)));
        }
        suspects
    }
}

/// In a target, what a patch sets may lie at another index, and under a key that the base has written.
fn mistake(finding: &Finding) -> (Rule, Check, &str) {
    (finding.rule, finding.key().check, finding.location.text().trim_matches(['"', '\'']))
}
