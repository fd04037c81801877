//! Admission: what the cluster's own rules make of a request, beside its validation.
//!
//! Upstream: pkg/kubeapiserver/options/plugins.go, for the order of the plugins.

mod author;
mod binding;
mod default_plugins;
mod expressions;
mod limit_range;
mod matching;
mod mutating;
mod mutation;
mod pod_security;
mod policies;
mod quota;
mod review;
mod selector;
mod template;
mod validating;
mod validations;
mod webhooks;

pub use author::Standing;
pub use policies::{Held, Policies};

use std::cell::Cell;

use self::mutation::Mutations;
use self::review::Review;
use super::kind::Kind;
use super::{Cluster, stored};
use crate::catalog::Resolution;
use crate::finding::{Finding, Findings, Severity};
use crate::object::TypeMeta;
use crate::tree::{Document, Node};

/// One request on its way through the admission plugins.
pub struct Admission<'a> {
    cluster: Cluster<'a>,
    policies: &'a Policies,
    kind: Kind,
    /// As the server holds it by now.
    object: Document,
    old: Option<Document>,
    /// Whether the manifest leaves its namespace to whoever applies it.
    lacks_namespace: bool,
    mutations: Mutations,
    /// What all policies have used of crdlint's own limit for one object.
    work: Cell<usize>,
}

impl<'a> Admission<'a> {
    /// `None` where nothing in the cluster has a say on the object's kind. Both objects are decoded.
    pub fn begin(object: Node, old: Option<Node>, schema: &Resolution, cluster: Cluster<'a>) -> Option<Self> {
        let policies = cluster.policies.filter(|_| !matches!(schema, Resolution::NotServed))?;
        let kind = Kind::of(object, schema, cluster.release);
        let namespace = object.str_at(&["metadata", "namespace"]);
        if !policies.may_concern(&kind, namespace.unwrap_or("default"), cluster.release) {
            return None;
        }
        let old = old.map(|old| {
            let its_kind = Kind::of(old, schema, cluster.release);
            let mut held = stored::of(old, &its_kind, cluster.release);
            if TypeMeta::of(old).version != kind.version {
                held = stored::convert(held.root(), &its_kind, &kind.version);
            }
            default_plugins::mutate(&mut held, &kind);
            limit_range::set_defaults(&mut held, &kind, policies);
            stored::prepare(&mut held, &kind, true);
            held
        });
        Some(Self {
            cluster,
            policies,
            object: stored::of(object, &kind, cluster.release),
            old,
            lacks_namespace: kind.is_namespaced && namespace.is_none(),
            kind,
            mutations: Mutations::default(),
            work: Cell::new(0),
        })
    }

    /// Runs the validating plugins. `is_valid` says whether the object has got this far.
    pub fn judge(mut self, is_valid: bool, findings: &mut Findings) {
        stored::prepare(&mut self.object, &self.kind, self.old.is_some());
        let mut found = self.refusals(is_valid);
        self.allow_for_another_namespace(&mut found, is_valid);
        if self.kind.schema.is_none() {
            downgrade(&mut found, "the kind's CRD is not known, and its defaults may satisfy the policy");
        }
        findings.extend(found);
    }

    /// What stands against the object, and against the pods that it makes.
    fn refusals(&self, is_valid: bool) -> Vec<Finding> {
        let mut found = self.validate(is_valid, None);
        found.extend(template::judge_pods(self, is_valid));
        found
    }

    /// For a pod of `workload`, the policies that have judged the workload itself are left out.
    fn validate(&self, is_valid: bool, workload: Option<&Kind>) -> Vec<Finding> {
        let (review, mut found) = (self.review(self.object.root(), is_valid), Vec::new());
        limit_range::validate(&review, &mut found);
        pod_security::validate(&review, &mut found);
        validating::validate(&review, workload, &mut found);
        quota::validate(&review, &mut found);
        if found.iter().any(is_error)
            && let Some(doubt) = self.mutations.doubt.clone().or_else(|| webhooks::may_mutate(&review))
        {
            downgrade(&mut found, &doubt);
        }
        found
    }

    fn review<'r>(&'r self, object: Node<'r>, is_valid: bool) -> Review<'r> {
        Review {
            policies: self.policies,
            release: self.cluster.release,
            kind: &self.kind,
            version: &self.kind.version,
            object,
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
        if !self.lacks_namespace || self.policies.is_all_given() || !found.iter().any(is_error) {
            return;
        }
        stored::Changes::make(&mut self.object, |root, changes| {
            root.get("metadata").inspect(|metadata| changes.assign(*metadata, "namespace"));
        });
        let mut anywhere = Findings::default();
        anywhere.extend(self.refusals(is_valid).into_iter().filter(is_error));
        let holds_anywhere = anywhere.to_lookup();
        for finding in found.iter_mut().filter(|it| is_error(it) && !holds_anywhere(it)) {
            finding.downgrade("the manifest names no namespace, and this holds in `default`");
        }
    }
}

fn is_error(finding: &Finding) -> bool {
    finding.severity == Severity::Error
}

fn downgrade(findings: &mut [Finding], reason: &str) {
    findings.iter_mut().filter(|it| is_error(it)).for_each(|error| error.downgrade(reason));
}

/// Several bindings or labels may say the same, and then the gravest counts.
fn without_repeats(mut findings: Vec<Finding>) -> Vec<Finding> {
    findings.sort_by_key(|finding| std::cmp::Reverse(finding.severity));
    let mut seen = foldhash::HashSet::default();
    let is_first: Vec<_> = findings.iter().map(|finding| seen.insert(finding.key())).collect();
    findings.into_iter().zip(is_first).filter(|(_, is_first)| *is_first).map(|(it, _)| it).collect()
}
