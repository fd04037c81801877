//! Kyverno: the policies that its admission webhook enforces.
//!
//! Upstream: github.com/kyverno/kyverno at v1.17.1, where the headers below name their files.

mod autogen;
mod cel_policy;
mod conditions;
mod context;
mod exceptions;
mod images;
mod jmespath;
mod matching;
mod operators;
mod pattern;
mod pod_security;
mod policy;
mod rule;
mod scalar_pattern;
mod validator;
mod value;
mod wildcard;

use std::sync::Arc;

use self::cel_policy::CelPolicy;
use self::context::Request;
use self::exceptions::Exceptions;
pub(super) use self::policy::RulePolicy;
use super::held::Held;
use super::readings::Reader;
use super::review::Review;
use crate::apiserver::kind::Kind;
use crate::finding::{Finding, Gap, Severity};
use crate::object::{Field, TypeMeta};
use crate::text::code;

/// What a default installation leaves alone, by its `resourceFilters` and its webhooks' selector.
const FILTERED_NAMESPACES: [&str; 4] = ["kube-system", "kube-public", "kube-node-lease", "kyverno"];
const FILTERED_KINDS: [&str; 4] = ["APIService", "Event", "Node", "ReplicaSet"];

#[derive(Default)]
pub struct Kyverno {
    /// ClusterPolicies and Policies.
    with_rules: Vec<Arc<RulePolicy>>,
    with_cel: Vec<CelPolicy>,
    exceptions: Exceptions,
    pub may_generate_limit_range: bool,
}

impl Kyverno {
    /// Takes an object, if it is one of Kyverno's.
    pub fn add(&mut self, held: &Held, reader: &Reader) {
        let meta = TypeMeta::of(held.document.root());
        match (meta.group, meta.kind) {
            ("kyverno.io", "ClusterPolicy" | "Policy") => {
                let mut rules = Field::from(held.document.root()).at(&["spec", "rules"]).items();
                self.may_generate_limit_range |=
                    rules.any(|rule| rule.at(&["generate", "kind"]).str() == "LimitRange");
                self.with_rules.extend(reader.rule_policy(held));
            }
            ("kyverno.io", "PolicyException") => self.exceptions.add_for_rules(held),
            ("policies.kyverno.io", "PolicyException") => self.exceptions.add_for_cel(held),
            ("policies.kyverno.io", _) => self.with_cel.extend(CelPolicy::read(held)),
            _ => {}
        }
    }

    /// A policy that autogen repeats for `workload` does not count.
    pub fn may_concern(&self, kind: &Kind, workload: Option<&Kind>) -> bool {
        let by_rules = |it: &Arc<RulePolicy>| {
            it.may_concern(kind) && !workload.is_some_and(|kind| it.is_repeated_for(kind))
        };
        let by_cel = |it: &CelPolicy| {
            it.may_concern(kind) && !workload.is_some_and(|kind| it.is_repeated_for(kind))
        };
        self.with_rules.iter().any(by_rules) || self.with_cel.iter().any(by_cel)
    }

    /// For a pod of `workload`, the policies that autogen repeats for the workload are left out.
    pub fn validate(&self, review: &Review, workload: Option<&Kind>, findings: &mut Vec<Finding>) {
        let request = &Request::new(review);
        for policy in &self.with_rules {
            if review.asks(&policy.author) && !workload.is_some_and(|it| policy.is_repeated_for(it))
            {
                policy.validate(request, &self.exceptions, findings);
            }
        }
        for policy in &self.with_cel {
            if !workload.is_some_and(|it| policy.is_repeated_for(it)) {
                let before = findings.len();
                policy.validate(review, &self.exceptions, findings);
                allow_for_filters(
                    review,
                    policy.is_repeated_for(review.kind),
                    &mut findings[before..],
                );
            }
        }
    }

    /// Why Kyverno may have changed the object, or an image in it, before it is judged.
    pub fn may_mutate(&self, review: &Review, is_about_an_image: bool) -> Option<String> {
        let by_rule =
            self.with_rules.iter().find_map(|policy| policy.mutator(review, is_about_an_image));
        let author = by_rule.or_else(|| {
            self.with_cel.iter().find_map(|it| it.mutator(review, is_about_an_image))
        })?;
        Some(format!("Kyverno's policy {} may change the object first", code(&author.name)))
    }
}

/// A rule that `is_for_pods` still meets those of a ReplicaSet that is passed over.
fn allow_for_filters(review: &Review, is_for_pods: bool, findings: &mut [Finding]) {
    let is_filtered_kind =
        || review.kind.go_type.is_some() && FILTERED_KINDS.contains(&review.kind.name.as_str());
    for finding in findings.iter_mut().filter(|it| it.severity == Severity::Error) {
        if review.namespace().is_ok_and(|name| FILTERED_NAMESPACES.contains(&name))
            || is_filtered_kind() && !is_for_pods
        {
            finding.downgrade("Kyverno passes over this namespace or kind, unless its default settings are changed");
            finding.policy.iter_mut().for_each(|policy| policy.gap = Some(Gap::EngineSettings));
        }
    }
}
