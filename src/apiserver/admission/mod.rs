//! Admission: what the cluster's own rules make of a request, beside its validation.
//!
//! Upstream: pkg/kubeapiserver/options/plugins.go, for the order of the plugins.

mod author;
mod binding;
mod default_plugins;
mod expressions;
mod matching;
mod policies;
mod review;
mod selector;
mod validating;
mod validations;

pub use author::Standing;
pub use policies::{Held, Policies};

use std::cell::Cell;

use self::review::Review;
use super::kind::Kind;
use super::{Cluster, stored};
use crate::catalog::Resolution;
use crate::finding::{Finding, Findings, Severity};
use crate::object::{Release, TypeMeta};
use crate::tree::{Document, Node};

/// One request on its way through the admission plugins.
pub struct Admission<'a> {
    policies: &'a Policies,
    release: Release,
    kind: Kind,
    /// As the server holds it by now.
    object: Document,
    old: Option<Document>,
    /// Whether the manifest leaves its namespace to whoever applies it.
    lacks_namespace: bool,
    /// What all policies have used of crdlint's own limit for one object.
    work: Cell<usize>,
}

impl<'a> Admission<'a> {
    /// `None` where nothing in the cluster has a say on the object's kind. Both objects are decoded.
    pub fn begin(object: Node, old: Option<Node>, schema: &Resolution, cluster: Cluster<'a>) -> Option<Self> {
        let (policies, release) = (cluster.policies?, cluster.release);
        if matches!(schema, Resolution::NotServed) {
            return None;
        }
        let kind = Kind::of(object, schema, release);
        if !policies.may_concern(&kind) {
            return None;
        }
        let as_held = |written: Node| {
            let mut held = written.to_document();
            stored::set_defaults(&mut held, &kind, release);
            stored::set_namespace(&mut held, &kind);
            default_plugins::mutate(&mut held, &kind);
            held
        };
        let old = old.map(|old| {
            let mut held = as_held(old);
            if old.get("apiVersion") != object.get("apiVersion") {
                let its_kind = Kind { version: TypeMeta::of(old).version.into(), ..kind.clone() };
                held = stored::convert(held.root(), &its_kind, &kind.version);
            }
            stored::prepare(&mut held, &kind, true);
            held
        });
        Some(Self {
            policies,
            release,
            object: as_held(object),
            old,
            lacks_namespace: kind.is_namespaced && object.str_at(&["metadata", "namespace"]).is_none(),
            kind,
            work: Cell::new(0),
        })
    }

    /// Runs the validating plugins. `is_valid` says whether the object has got this far.
    pub fn judge(mut self, is_valid: bool, findings: &mut Findings) {
        stored::prepare(&mut self.object, &self.kind, self.old.is_some());
        let mut found = self.validate(is_valid);
        self.allow_for_another_namespace(&mut found, is_valid);
        if self.kind.schema.is_none() {
            downgrade(&mut found, "the kind's CRD is not known, and its defaults may satisfy the policy");
        }
        findings.extend(found);
    }

    fn validate(&self, is_valid: bool) -> Vec<Finding> {
        let (review, mut found) = (self.review(is_valid), Vec::new());
        validating::validate(&review, &mut found);
        found
    }

    fn review(&self, is_valid: bool) -> Review<'_> {
        Review {
            policies: self.policies,
            release: self.release,
            kind: &self.kind,
            version: &self.kind.version,
            object: self.object.root(),
            old: self.old.as_ref().map(Document::root),
            is_valid,
            work: &self.work,
            request: Default::default(),
            unheld_namespace: Default::default(),
        }
    }

    /// `kubectl -n` may send the object anywhere, so a refusal that holds only in `default` is in
    /// doubt. With `--policies` the cluster is described in full, and the reference is a plain apply.
    fn allow_for_another_namespace(&mut self, found: &mut [Finding], is_valid: bool) {
        let is_error = |finding: &Finding| finding.severity == Severity::Error;
        if !self.lacks_namespace || self.policies.is_all_given() || !found.iter().any(is_error) {
            return;
        }
        stored::Changes::make(&mut self.object, |root, changes| {
            root.get("metadata").inspect(|metadata| changes.assign(*metadata, "namespace"));
        });
        let anywhere = self.validate(is_valid);
        for finding in found.iter_mut().filter(|finding| is_error(finding)) {
            if !anywhere.iter().any(|other| is_error(other) && other.key() == finding.key()) {
                finding.downgrade("the manifest names no namespace, and this holds in `default`");
            }
        }
    }
}

fn downgrade(findings: &mut [Finding], reason: &str) {
    let errors = findings.iter_mut().filter(|finding| finding.severity == Severity::Error);
    errors.for_each(|error| error.downgrade(reason));
}
