//! Kustomizations, and what a patch means for the objects that it is applied to.

use std::sync::Arc;

use foldhash::HashSet;

use super::unit::UnitChecker;
use crate::apply::Operation;
use crate::catalog::Resolution;
use crate::deploy::discover::{self, Role};
use crate::deploy::kustomize::{self, Kustomization, PatchUse};
use crate::finding::{Check, Finding, Findings, Rule};
use crate::object::{DocumentKind, TypeMeta};
use crate::run::finding_sink::FindingSink;
use crate::run::results::RunResults;
use crate::source::paths;
use crate::tree::{Document, Node};
use crate::yaml;

impl UnitChecker<'_> {
    /// `None` where the unit is no kustomization.
    pub(super) fn check_as_kustomization(&self) -> Option<RunResults> {
        if self.unit.role != Role::Kustomization {
            return None;
        }
        let (graph, files) = (&self.layout.kustomizations, self.run.files);
        let path = paths::absolute(&self.unit.input.path);
        let unsaved;
        let owner = match graph.get(&path) {
            Some(scanned) if Arc::ptr_eq(&scanned.source, self.source) => scanned,
            _ => {
                unsaved = Kustomization::of(files, &path, self.source.clone())?;
                &unsaved
            }
        };
        let mut sink = self.sink();
        sink.trace(|| "read as a kustomization".into());
        sink.open_document(self.source, self.source.whole(), None);
        sink.report(owner.findings.iter().cloned());
        for patch in owner.changes.patches.iter().filter(|patch| patch.is_inline) {
            let mut document = patch.document.clone();
            let role = Role::of_patch(document.root(), patch.target.as_ref());
            if role == Role::JsonPatch {
                discover::mask_placeholders(&mut document);
                self.check_operations(
                    document.root(),
                    &[PatchUse { patch, owner, graph, files }],
                    &mut sink,
                );
            } else {
                self.documents.build(document, role, Findings::default(), &mut |built| {
                    self.check_built(built, role, &mut sink)
                });
            }
        }
        sink.close_document(false);
        Some(sink.results)
    }

    pub(super) fn check_json_patch_file(&self) -> RunResults {
        let mut sink = self.sink();
        sink.trace(|| {
            "checked as a JSON patch, against the kind that its kustomization aims it at".into()
        });
        sink.open_document(self.source, self.source.whole(), None);
        let mut syntax = Findings::default();
        let mut documents = yaml::documents(self.source, &mut syntax);
        documents.iter_mut().for_each(discover::mask_placeholders);
        sink.report(syntax);
        for operations in documents.iter().map(Document::root) {
            self.check_operations(operations, &self.uses_of(operations), &mut sink);
        }
        sink.close_document(false);
        sink.results
    }

    /// What is wrong with a decoded merge patch, given the objects that it is for.
    pub(super) fn check_against_targets(&self, patch: &Document, schema: &Resolution) -> Findings {
        let (uses, mut findings) = (self.uses_of(patch.root()), Findings::default());
        findings.extend(uses.iter().find_map(|usage| usage.missing_target(patch.root())));
        findings.extend(self.wrong_values(patch, schema, &uses));
        findings
    }

    fn uses_of(&self, patch: Node) -> Vec<PatchUse<'_>> {
        self.layout.kustomizations.uses_of(patch, self.run.files)
    }

    fn check_operations(&self, operations: Node, uses: &[PatchUse], sink: &mut FindingSink) {
        let mut found = Findings::default();
        found.extend(kustomize::unknown_operations(operations));
        sink.report(found);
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
        let schema_for = |object: Node| {
            self.lookup
                .resolve(object, self.cluster.target(), &mut Findings::default())
                .kind()
                .cloned()
        };
        for usage in uses {
            for mut patch in kustomize::as_merge_patches(operations, *usage, schema_for) {
                let schema = self.lookup.resolve(
                    patch.root(),
                    self.cluster.target(),
                    &mut Findings::default(),
                );
                let mut found =
                    self.apply(&mut patch, &schema, DocumentKind::Patch, Operation::Create);
                found.extend(self.wrong_values(&patch, &schema, &[*usage]));
                sink.report(found.into_iter().filter(is_sure));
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
            self.apply(&mut object, schema, DocumentKind::Object, Operation::Create).into_iter()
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
        let mut targets =
            uses.iter().flat_map(|usage| usage.patched(kind, self.index.flux())).peekable();
        if targets.peek().is_none() {
            return Vec::new();
        }
        while !suspects.is_empty()
            && let Some(target) = targets.next()
        {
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
