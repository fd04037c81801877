//! Takes one object through the checks that its kind has.

use crate::apiserver::Cluster;
use crate::apply::{Apply, Operation};
use crate::catalog::{Lookup, Resolution};
use crate::deploy::kustomize::{self, Transformers};
use crate::finding::{Findings, Rule};
use crate::object::DocumentKind;
use crate::tree::{Document, Edit};

#[derive(Clone, Copy)]
pub struct ObjectChecker<'a> {
    pub lookup: &'a Lookup<'a>,
    pub cluster: Cluster<'a>,
}

impl ObjectChecker<'_> {
    pub fn check(
        self,
        object: &mut Document,
        schema: &Resolution,
        kind: DocumentKind,
        operation: Operation,
        findings: &mut Findings,
    ) {
        let apply = Apply { cluster: self.cluster, schema, kind };
        findings.extend(apply.check(object, operation));
        apply.check_nested(object.root(), self.lookup, findings);
    }

    pub fn not_cleared_by(
        self,
        layers: &[&Transformers],
        written: &Document,
        schema: &Resolution,
        operation: Operation,
        mut found: Findings,
    ) -> Findings {
        if layers.is_empty() {
            return found;
        }
        let mut when_completed = Findings::default();
        self.check(
            &mut kustomize::completed(written, layers),
            schema,
            DocumentKind::Object,
            operation,
            &mut when_completed,
        );
        let is_found_again = when_completed.to_lookup();
        found.retain(|finding| finding.rule == Rule::ImmutableField || is_found_again(finding));
        found
    }

    pub fn vet_version_fixes(self, object: &Document, kind: DocumentKind, findings: &mut Findings) {
        let moves = findings
            .iter_mut()
            .filter(|finding| matches!(finding.rule, Rule::RemovedApi | Rule::DeprecatedApi));
        for fix in moves.filter_map(|finding| finding.fix.as_mut()).filter(|fix| fix.is_safe) {
            let (mut moved, mut found) = (object.clone(), Findings::default());
            let version = fix.replacement.trim_matches(['"', '\'']);
            moved.apply(
                object
                    .root()
                    .get("apiVersion")
                    .map(|node| Edit::Replace(node.id(), version.into()))
                    .into_iter()
                    .collect(),
            );
            let schema = &self.lookup.resolve(moved.root(), self.cluster.target(), &mut found);
            found.extend(
                Apply { cluster: self.cluster, schema, kind }.send(&mut moved, None).of_object,
            );
            fix.is_safe =
                kind == DocumentKind::Object && schema.kind().is_some() && !found.has_errors();
        }
    }
}
