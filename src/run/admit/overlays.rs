//! What the kustomizations and Flux Kustomizations above a file mean for its findings.

use super::unit::UnitChecker;
use crate::apply::{self, Operation};
use crate::catalog::Resolution;
use crate::deploy::kustomize::{self, Transformers};
use crate::finding::{Findings, Rule, Severity};
use crate::object::{DocumentKind, TypeMeta};
use crate::tree::{Document, Node};

impl UnitChecker<'_> {
    fn overlays(&self) -> Vec<&Transformers> {
        self.layout.kustomizations.changes_to(&self.unit.input.path, self.index.flux())
    }

    /// A base need not be complete, so a finding stands only if the object has it with all that
    /// its overlays supply.
    pub(super) fn drop_what_overlays_mend(
        &self,
        written: &Document,
        schema: &Resolution,
        operation: Operation,
        findings: &mut Findings,
    ) {
        if findings.is_empty() {
            return;
        }
        let overlays = self.overlays();
        if overlays.is_empty() {
            return;
        }
        let mut completed = kustomize::completed(written, &overlays);
        let when_completed = self.apply(&mut completed, schema, DocumentKind::Object, operation);
        let is_still_there = when_completed.to_lookup();
        // One overlay may override a changed field, but the others still carry the change.
        findings.retain(|finding| finding.rule == Rule::ImmutableField || is_still_there(finding));
    }

    /// A patch that selects an object by its version stops applying when that changes, and
    /// Kustomize says nothing.
    pub(super) fn may_be_selected_by_version(&self, object: Node) -> bool {
        self.overlays()
            .iter()
            .any(|overlay| overlay.may_select_by_version(TypeMeta::of(object).kind))
    }

    pub(super) fn allow_for_recreation(&self, object: Node, findings: &mut Findings) {
        if !findings
            .iter()
            .any(|it| it.rule == Rule::ImmutableField && it.severity > Severity::Info)
        {
            return;
        }
        let appliers =
            self.layout.kustomizations.flux_over(&self.unit.input.path, self.index.flux());
        let mut forced_by = None;
        if appliers.iter().all(|applier| applier.forces) {
            forced_by = appliers.first().map(|applier| applier.name.as_str());
        }
        if let Some(recreator) = apply::recreator(object, forced_by) {
            findings.iter_mut().for_each(|finding| apply::soften(finding, &recreator));
        }
    }
}
