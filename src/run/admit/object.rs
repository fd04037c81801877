//! Checks one object: finds its schema and its earlier self, and applies it.

use super::trace;
use super::unit::UnitChecker;
use crate::apply::{Apply, Operation};
use crate::catalog::Resolution;
use crate::cluster::crd_names::Names;
use crate::cluster::duplicate_objects::ObjectRef;
use crate::cluster::missing_schemas;
use crate::deploy::discover::Role;
use crate::finding::{Findings, Rule, Severity};
use crate::object::{DocumentKind, TypeMeta};
use crate::run::finding_sink::FindingSink;
use crate::tree::{Document, Edit, Node};

impl UnitChecker<'_> {
    pub(super) fn check_object(
        &self,
        mut object: Document,
        kind: DocumentKind,
        role: Role,
        mut findings: Findings,
        sink: &mut FindingSink,
    ) {
        let mut of_type = Findings::default();
        let schema = &self.lookup.resolve(object.root(), self.cluster.target(), &mut of_type);
        if let Some(reason) = reason_to_skip(schema, object.root(), role) {
            return sink.skip(reason);
        }
        // Kustomize ignores the type of a patch that has a target.
        if role != Role::TargetedPatch {
            self.vet_version_fixes(&object, kind, &mut of_type);
            findings.extend(of_type);
        }
        let operation = self.base.operation(object.root());
        sink.trace(|| trace::object(object.root(), schema, kind, operation, self.cluster));
        if kind == DocumentKind::Object {
            let is_listed = role == Role::Resource && self.unit.rendered.is_none();
            sink.results.facts.objects.extend(ObjectRef::of(object.root(), is_listed));
        }

        let written = self.index.may_have_overlays.then(|| object.clone());
        let mut found = self.apply(&mut object, schema, kind, operation);
        if kind == DocumentKind::Patch {
            found.extend(self.check_against_targets(&object, schema));
        } else if let Some(written) = written {
            self.drop_what_overlays_mend(&written, schema, operation, &mut found);
        }
        if matches!(operation, Operation::Update(_)) {
            self.allow_for_recreation(object.root(), &mut found);
        }
        findings.extend(found);

        self.note_facts(object.root(), schema, kind, sink);
        match schema {
            Resolution::Missing => {
                self.report_missing_schema(object.root(), &mut findings, sink);
                sink.report_skipped(object.root(), findings);
            }
            Resolution::Unusable(_) => sink.report_skipped(object.root(), findings),
            _ => sink.report_judged(object.root(), findings),
        }
    }

    /// Leaves `object` decoded.
    pub(super) fn apply(
        &self,
        object: &mut Document,
        schema: &Resolution,
        kind: DocumentKind,
        operation: Operation,
    ) -> Findings {
        let apply = Apply { cluster: self.cluster, schema, kind };
        let mut findings = apply.check(object, operation);
        apply.check_nested(object.root(), self.lookup, &mut findings);
        findings
    }

    /// Keeps what the relate stage needs to know of a decoded object.
    fn note_facts(
        &self,
        object: Node,
        schema: &Resolution,
        kind: DocumentKind,
        sink: &mut FindingSink,
    ) {
        let facts = &mut sink.results.facts;
        if let Resolution::Unusable(Some(problem)) = schema {
            facts.add_schema_problem(problem);
        }
        if kind == DocumentKind::Patch {
            return;
        }
        if matches!(schema, Resolution::Definition) {
            facts.crd_names.extend(Names::of(object));
        }
        if self.index.follows_references {
            facts.references.add_target(object);
            if let Some(schema) = schema.kind()
                && self.unit.input.profile.suppressions.requests(Rule::DanglingReference)
            {
                facts.references.add_references(object, schema, self.cluster);
            }
        }
    }

    /// As an error it joins the object's `findings`. As a warning it is shared by its API group,
    /// unless a near miss in the object's type says more.
    fn report_missing_schema(&self, object: Node, findings: &mut Findings, sink: &mut FindingSink) {
        let mut warning = missing_schemas::warning(object);
        let near_miss = self.lookup.suggest_type(object);
        let mut shared = None;
        if self.unit.input.profile.require_schemas {
            warning.severity = Severity::Error;
            if let Some(near_miss) = near_miss {
                (warning.help, warning.fix) = (near_miss.help, near_miss.fix);
            }
            findings.push(warning);
        } else if let Some(near_miss) = near_miss {
            findings.push(near_miss);
        } else if object.source().is_outside {
            // A shared warning would name its kind.
            findings.push(warning);
        } else {
            shared = sink.unless_suppressed(warning);
        }
        sink.results.missing_schemas.add(TypeMeta::of(object), shared);
    }

    /// A move to another `apiVersion` is safe only where the object is valid there. A patch must
    /// move together with its target, which may be anywhere.
    fn vet_version_fixes(&self, object: &Document, kind: DocumentKind, of_type: &mut Findings) {
        let Some(written) = object.root().get("apiVersion") else { return };
        for finding in of_type.iter_mut() {
            let Some(fix) = &mut finding.fix else { continue };
            if self.may_be_selected_by_version(object.root()) {
                fix.is_safe = false;
                finding.notes.push(
                    "a kustomization may select it by this version; change both together".into(),
                );
            } else if fix.is_safe && matches!(finding.rule, Rule::RemovedApi | Rule::DeprecatedApi)
            {
                let (mut moved, mut found) = (object.clone(), Findings::default());
                let version = fix.replacement.trim_matches(['"', '\'']);
                moved.apply(vec![Edit::Replace(written.id(), version.into())]);
                let schema = &self.lookup.resolve(moved.root(), self.cluster.target(), &mut found);
                found.extend(
                    Apply { cluster: self.cluster, schema, kind }.send(&mut moved, None).of_object,
                );
                fix.is_safe =
                    kind == DocumentKind::Object && schema.kind().is_some() && !found.has_errors();
            }
        }
    }
}

/// Why a document that met no schema is no object at all, if it is not.
fn reason_to_skip(schema: &Resolution, document: Node, role: Role) -> Option<&'static str> {
    match schema {
        Resolution::Missing | Resolution::NotServed if role == Role::TargetedPatch => {
            Some("it is a patch for a kind with no schema")
        }
        Resolution::Missing if !TypeMeta::of(document).group.contains('.') => {
            Some("no cluster can serve its API group")
        }
        Resolution::Missing if role != Role::Resource && document.get("metadata").is_none() => {
            Some("it has neither a schema nor metadata, so it configures some tool")
        }
        _ => None,
    }
}
