//! Checks one object: finds its schema, and applies it.

use std::collections::BTreeSet;
use std::path::Path;

use super::trace;
use crate::apiserver::{Cluster, Policies, Stamps};
use crate::apply::{self, Apply, Delivery, Operation};
use crate::catalog::{Lookup, Resolution};
use crate::cluster::crd_names::Names;
use crate::cluster::references::Sought;
use crate::cluster::{Facts, missing_schemas};
use crate::deploy::discover::Role;
use crate::deploy::{Unit, helm, kustomize};
use crate::finding::{Finding, Findings, Rule, Severity};
use crate::object::{DocumentKind, TypeMeta};
use crate::report::coverage::Unchecked;
use crate::run::index::Index;
use crate::run::index::policies::Changed;
use crate::run::profile::Profile;
use crate::source::paths;
use crate::tree::{Document, Edit, Node};

#[derive(Clone, Copy)]
pub struct ObjectChecker<'a> {
    pub index: &'a Index<'a>,
    pub profile: &'a Profile,
    pub lookup: &'a Lookup<'a>,
    /// The controller's unit that applies the object.
    pub unit: Option<&'a Unit>,
    pub is_installed_by_helm: bool,
    pub stamps: Option<&'a Stamps>,
    pub policies: Option<&'a Policies>,
}

/// What became of an object.
#[derive(Clone)]
pub struct Checked {
    pub findings: Findings,
    /// Whether it met a schema, or its API is known not to be served.
    pub is_judged: bool,
    pub missing_schema: Option<Box<MissingSchema>>,
    /// `None` where the scope of its kind is unknown.
    pub is_namespaced: Option<bool>,
    pub unchecked: Vec<Unchecked>,
    /// For `--verbose`.
    pub trace: Option<String>,
}

impl Checked {
    /// For an object that a push leaves alone, and that is checked for its policies' sake.
    pub fn keep_what_is_due_to(&mut self, changed: &Changed, object: Node) {
        self.findings.retain(|finding| changed.may_cause(finding, object));
        self.missing_schema = None;
    }
}

#[derive(Clone)]
pub struct MissingSchema {
    pub group: String,
    pub kind: String,
    /// The warning that its API group shares, unless the object has a finding of its own for it.
    pub shared_warning: Option<Finding>,
}

impl ObjectChecker<'_> {
    /// Leaves `object` decoded. The error says why it is no object for a cluster after all.
    pub fn check(
        self,
        object: &mut Document,
        kind: DocumentKind,
        role: Role,
        operation: Operation,
        facts: &mut Facts,
    ) -> Result<Checked, &'static str> {
        let mut findings = Findings::default();
        let schema = &self.lookup.resolve(object.root(), self.cluster().target(), &mut findings);
        if let Some(reason) = reason_to_skip(schema, object.root(), role) {
            return Err(reason);
        }
        if role == Role::UnappliedPatch {
            // Kustomize may ignore the type of a patch.
            findings = Findings::default();
        }
        self.vet_version_fixes(object, kind, &mut findings);
        let trace = self
            .index
            .is_verbose()
            .then(|| trace::object(object.root(), schema, kind, operation, self.cluster()));

        let mut unchecked = self.unchecked(object.root());
        let delivery = if self.is_installed_by_helm {
            Delivery::by_helm()
        } else {
            Delivery::of(self.unit, object.root())
        };
        let is_namespaced = schema.is_namespaced();
        let of_delivery =
            delivery.check(object.root(), is_namespaced).filter(|_| kind == DocumentKind::Object);
        let mut found = self.apply(object, schema, kind, operation);
        // An object that the server itself finds too large needs no second word.
        if !found.iter().any(|it| {
            of_delivery
                .as_ref()
                .is_some_and(|own| own.rule == Rule::LimitExceeded && it.rule == own.rule)
        }) {
            found.extend(of_delivery);
        }
        if self.lookup.is_imported(schema) {
            for finding in
                found.iter_mut().filter(|it| it.rule == Rule::UnknownField && it.fix.is_none())
            {
                finding.is_unknown_to_import = true;
            }
        }
        delivery.regrade(object.root(), &mut found);
        if matches!(operation, Operation::Update(_)) {
            apply::allow_for_recreation(object.root(), delivery, &mut found);
        }
        let gaps = found.iter().filter_map(|finding| finding.policy.as_ref()?.gap);
        unchecked.extend(gaps.collect::<BTreeSet<_>>().into_iter().map(Unchecked::Policy));
        findings.extend(found);
        self.name_the_pin(object.root(), &mut findings);

        self.note_facts(object.root(), schema, kind, facts);
        let mut missing_schema = None;
        if matches!(schema, Resolution::Missing) {
            missing_schema = Some(self.missing_schema(object.root(), &mut findings).into());
        }
        let is_judged = !matches!(schema, Resolution::Missing | Resolution::Unusable(_));
        unchecked.extend((!is_judged).then_some(Unchecked::NoSchema));
        Ok(Checked { findings, is_judged, missing_schema, is_namespaced, unchecked, trace })
    }

    /// Whether any policy may have a say on an object.
    pub fn meets_policies(self, object: Node) -> bool {
        let cluster = self.cluster();
        let schema = self.lookup.resolve(object, cluster.target(), &mut Findings::default());
        self.policies.is_some_and(|policies| policies.may_concern(object, &schema, cluster.release))
    }

    /// What is wrong with an object that is created as it is.
    pub fn check_alone(self, mut object: Document) -> Findings {
        let schema =
            &self.lookup.resolve(object.root(), self.cluster().target(), &mut Findings::default());
        self.apply(&mut object, schema, DocumentKind::Object, Operation::Create)
    }

    /// What no schema can say of an object as it is sent.
    fn unchecked(self, object: Node) -> Vec<Unchecked> {
        let mut sorts = Vec::new();
        if helm::is_helm_release(object) && !self.index.has_releases_of(object.source()) {
            sorts.push(Unchecked::Release(helm::Gap::Chart(helm::Unavailable::Unknown)));
        }
        sorts.extend(object.holds_opaque().then_some(Unchecked::UnknownValue));
        sorts
    }

    fn cluster(&self) -> Cluster<'_> {
        Cluster { policies: self.policies, stamps: self.stamps, ..self.profile.cluster() }
    }

    fn apply(
        self,
        object: &mut Document,
        schema: &Resolution,
        kind: DocumentKind,
        operation: Operation,
    ) -> Findings {
        let apply = Apply { cluster: self.cluster(), schema, kind };
        let mut findings = apply.check(object, operation);
        apply.check_nested(object.root(), self.lookup, &mut findings);
        findings
    }

    /// Releases drop versions and fields, so such an error may come from the import.
    fn name_the_pin(self, object: Node, findings: &mut Findings) {
        for finding in findings.iter_mut().filter(|finding| finding.severity == Severity::Error) {
            if finding.rule == Rule::UnknownApi || finding.is_unknown_to_import {
                finding.notes.extend(self.lookup.note_on_pin(TypeMeta::of(object)));
            }
        }
    }

    /// Keeps what the relate stage needs to know of a decoded object.
    fn note_facts(self, object: Node, schema: &Resolution, kind: DocumentKind, facts: &mut Facts) {
        if let Resolution::Unusable(Some(problem)) = schema {
            facts.add_schema_problem(problem);
        }
        if kind == DocumentKind::Patch {
            return;
        }
        if matches!(schema, Resolution::Definition) {
            facts.crd_names.extend(Names::of(object));
        }
        let removed = &self.index.base.removed;
        if !self.index.follows_references && removed.is_empty() {
            return;
        }
        facts.references.add_target(object);
        if let Resolution::Custom(schema, _) = schema {
            let wants_all = self.index.follows_references
                && self.profile.suppressions.requests(Rule::DanglingReference);
            let sought = Sought { wants_all, removed };
            facts.references.add_references(object, schema, self.cluster(), sought);
        }
    }

    /// As an error it joins the object's `findings`. As a warning it is shared by its API group,
    /// unless a near miss in the object's type says more.
    fn missing_schema(self, object: Node, findings: &mut Findings) -> MissingSchema {
        let mut warning = missing_schemas::warning(object);
        let near_miss = self.lookup.suggest_type(object);
        let mut shared_warning = None;
        if self.profile.require_schemas {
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
            shared_warning = Some(warning);
        }
        let TypeMeta { group, kind, .. } = TypeMeta::of(object);
        MissingSchema { group: group.into(), kind: kind.into(), shared_warning }
    }

    /// A move to another `apiVersion` is safe only where the object is valid there. A patch must
    /// move together with its target, which may be anywhere.
    fn vet_version_fixes(self, object: &Document, kind: DocumentKind, of_type: &mut Findings) {
        let Some(written) = object.root().get("apiVersion") else { return };
        for finding in of_type.iter_mut() {
            let Some(fix) = &mut finding.fix else { continue };
            if self.may_be_selected_by_version(&fix.source.path) {
                fix.is_safe = false;
                finding.notes.push(
                    "a kustomization may select it by this version; change both together".into(),
                );
            } else if fix.is_safe && matches!(finding.rule, Rule::RemovedApi | Rule::DeprecatedApi)
            {
                let (mut moved, mut found) = (object.clone(), Findings::default());
                let version = fix.replacement.trim_matches(['"', '\'']);
                moved.apply(vec![Edit::Replace(written.id(), version.into())]);
                let schema =
                    &self.lookup.resolve(moved.root(), self.cluster().target(), &mut found);
                found.extend(
                    Apply { cluster: self.cluster(), schema, kind }
                        .send(&mut moved, None)
                        .of_object,
                );
                fix.is_safe =
                    kind == DocumentKind::Object && schema.kind().is_some() && !found.has_errors();
            }
        }
    }

    /// A patch that selects an object by its version stops applying when that changes, and
    /// Kustomize says nothing.
    fn may_be_selected_by_version(self, file: &Path) -> bool {
        let layers = self.index.graph().reached_by([paths::absolute(file).as_path()]);
        let spec = self.unit.and_then(|unit| unit.definition.root().get("spec"));
        let of_argo_cd = spec.and_then(|spec| spec.at(&["source", "kustomize"]));
        layers.iter().any(|layer| layer.may_select_by_version)
            || spec.into_iter().chain(of_argo_cd).any(kustomize::may_select_by_version)
    }
}

/// For an object that something unknown may yet change. Only a key that no schema has is sure to stay wrong.
pub fn allow_for_unknown_changes(findings: &mut Findings, reason: &str) {
    for finding in findings.iter_mut() {
        if finding.severity == Severity::Error && finding.rule != Rule::UnknownField {
            finding.downgrade(reason);
        }
    }
}

/// Why a document that met no schema is no object at all, if it is not.
fn reason_to_skip(schema: &Resolution, document: Node, role: Role) -> Option<&'static str> {
    match schema {
        Resolution::Missing | Resolution::NotServed if role == Role::UnappliedPatch => {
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
