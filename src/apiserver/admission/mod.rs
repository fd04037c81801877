//! Admission: what the cluster's own rules make of a request, beside its validation.
//!
//! Upstream: pkg/kubeapiserver/options/plugins.go, for the order of the plugins.

mod author;
mod binding;
mod default_plugins;
mod expressions;
mod held;
mod kyverno;
mod limit_range;
mod matching;
mod mutating;
mod mutation;
mod namespaces;
mod pod_security;
mod policies;
mod quota;
mod readings;
mod review;
mod selector;
mod stamps;
mod template;
mod validating;
mod validations;
mod webhooks;

pub use author::Standing;
pub use held::{Dependencies, Held, RULE_MARKS, is_of_one_namespace, one_of_each, sets_rules};
pub use policies::Policies;
pub use readings::{Reader, Readings};
pub use stamps::Stamps;

use std::cell::Cell;

use foldhash::HashSet;

use self::mutation::Mutations;
use self::review::Review;
use super::Cluster;
use super::kind::Kind;
use super::stored::{self, Changes};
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
    /// As it would be without its mutating policies, where one of those is in doubt.
    unmutated: Option<Document>,
    /// While a refusal is reconsidered, the policies that have refused.
    only: Option<HashSet<String>>,
    /// What all policies have used of crdlint's own limit for one object.
    work: Cell<usize>,
}

impl<'a> Admission<'a> {
    /// `None` where nothing in the cluster has a say on the object's kind. Both objects are decoded.
    pub fn begin(
        object: Node,
        old: Option<Node>,
        schema: &Resolution,
        cluster: Cluster<'a>,
    ) -> Option<Self> {
        let policies = cluster.policies.filter(|_| !matches!(schema, Resolution::NotServed))?;
        let kind = Kind::of(object, schema, cluster.release);
        let namespace = object.str_at(&["metadata", "namespace"]);
        if !policies.has_say_on(&kind, object, cluster.release) {
            return None;
        }
        let stamp = |held: &mut Document| {
            if let Some(stamps) = cluster.stamps.filter(|stamps| stamps.are_sure) {
                Changes::make(held, |root, changes| stamps.add(root, changes));
            }
        };
        let mut held = stored::of(object, &kind, cluster.release);
        stamp(&mut held);
        let old = old.map(|old| {
            let its_kind = Kind::of(old, schema, cluster.release);
            let mut held = stored::of(old, &its_kind, cluster.release);
            if TypeMeta::of(old).version != kind.version {
                held = stored::convert(held.root(), &its_kind, &kind.version);
            }
            stamp(&mut held);
            default_plugins::mutate(&mut held, &kind, policies);
            limit_range::set_defaults(&mut held, &kind, policies);
            stored::prepare(&mut held, &kind, true);
            held
        });
        Some(Self {
            cluster,
            policies,
            object: held,
            old,
            lacks_namespace: kind.is_namespaced && namespace.is_none(),
            kind,
            mutations: Mutations::default(),
            unmutated: None,
            only: None,
            work: Cell::new(0),
        })
    }

    /// Runs the validating plugins. `is_valid` says whether the object has got this far.
    pub fn judge(mut self, is_valid: bool, findings: &mut Findings) {
        stored::prepare(&mut self.object, &self.kind, self.old.is_some());
        let mut found = self.refusals(is_valid);
        found.extend(self.refusals_without_mutation(&found, is_valid));
        if let Some(stamps) = self.cluster.stamps.filter(|stamps| !stamps.are_sure) {
            let reason =
                "the label or annotation by which Argo CD tracks the object may satisfy the policy";
            self.reconsider(&mut found, is_valid, reason, |root, changes| {
                stamps.add(root, changes)
            });
        }
        if self.kind.is("", "Pod") {
            let reason =
                "the account and the priority that a cluster gives a Pod may satisfy the policy";
            self.reconsider(
                &mut found,
                is_valid,
                reason,
                default_plugins::add_account_and_priority,
            );
        }
        // `kubectl -n` may send it anywhere. With `--policies`, the reference is a plain apply.
        if self.lacks_namespace && !self.policies.shared.is_described {
            let reason = "the manifest names no namespace, and this holds in `default`";
            self.reconsider(&mut found, is_valid, reason, |root, changes| {
                root.get("metadata").inspect(|metadata| changes.assign(*metadata, "namespace"));
            });
        }
        if self.kind.schema.is_none() {
            downgrade(
                &mut found,
                "the kind's CRD is not known, and its defaults may satisfy the policy",
            );
        }
        findings.extend(found);
    }

    /// What stands against the object, and against the pods that it makes.
    fn refusals(&self, is_valid: bool) -> Vec<Finding> {
        let mut found = self.validate(is_valid, None);
        let mut of_pods = template::judge_pods(self, is_valid);
        // A Kyverno policy with rules for both would say it twice.
        let is_said = |own: &Finding| {
            let Some(policy) = own.policy.as_ref().filter(|_| !is_error(own)) else { return false };
            found.iter().any(|other| {
                other.location == own.location
                    && other.severity >= own.severity
                    && other.policy.as_ref().is_some_and(|it| it.name == policy.name)
            })
        };
        of_pods.retain(|own| !is_said(own));
        found.extend(of_pods);
        found
    }

    /// What only a mutating policy that may be in another cluster has cleared.
    fn refusals_without_mutation(&mut self, found: &[Finding], is_valid: bool) -> Vec<Finding> {
        let Some(mut unmutated) = self.unmutated.take() else { return Vec::new() };
        stored::prepare(&mut unmutated, &self.kind, self.old.is_some());
        let mutated = std::mem::replace(&mut self.object, unmutated);
        let mut more = self.refusals(is_valid);
        self.object = mutated;
        let known: HashSet<_> = found.iter().map(Finding::key).collect();
        more.retain(|finding| finding.severity > Severity::Info && !known.contains(&finding.key()));
        more
    }

    /// For a pod of `workload`, the policies that have judged it through the workload are left out.
    fn validate(&self, is_valid: bool, workload: Option<&Kind>) -> Vec<Finding> {
        let (review, mut found) = (self.review(self.object.root(), is_valid), Vec::new());
        limit_range::validate(&review, &mut found);
        pod_security::validate(&review, &mut found);
        validating::validate(&review, workload, &mut found);
        self.policies.shared.kyverno.validate(&review, workload, &mut found);
        quota::validate(&review, &mut found);
        for error in found.iter_mut().filter(|it| is_error(it)) {
            let is_about_an_image =
                error.path.as_ref().is_some_and(|path| path.ends_with(".image"));
            let doubt = (self.mutations.doubt.clone())
                .or_else(|| webhooks::may_mutate(&review))
                .or_else(|| self.policies.shared.kyverno.may_mutate(&review, is_about_an_image));
            doubt.inspect(|doubt| error.downgrade(doubt));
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
            only: self.only.as_ref(),
            request: Default::default(),
            unheld_namespace: Default::default(),
        }
    }

    /// Turns into warnings the errors that a change, which a cluster may well make, would clear.
    fn reconsider(
        &mut self,
        found: &mut [Finding],
        is_valid: bool,
        reason: &str,
        change: impl FnOnce(Node, &mut Changes),
    ) {
        if !found.iter().any(is_error) {
            return;
        }
        Changes::make(&mut self.object, change);
        self.only = Some(
            found
                .iter()
                .filter(|it| is_error(it))
                .filter_map(|it| Some(it.policy.as_ref()?.name.clone()))
                .collect(),
        );
        let remaining = self.refusals(is_valid);
        // The same rule, wherever it now points.
        let rule_of =
            |it: &Finding| (it.rule, it.related.first().map(|cited| cited.location.clone()));
        let remaining: HashSet<_> =
            remaining.iter().filter(|it| is_error(it)).map(rule_of).collect();
        for finding in
            found.iter_mut().filter(|it| is_error(it) && !remaining.contains(&rule_of(it)))
        {
            finding.downgrade(reason);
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
    let mut seen = HashSet::default();
    let is_first: Vec<_> = findings.iter().map(|finding| seen.insert(finding.key())).collect();
    findings.into_iter().zip(is_first).filter(|(_, is_first)| *is_first).map(|(it, _)| it).collect()
}
