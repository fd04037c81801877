//! ValidatingAdmissionPolicy.
//!
//! Upstream: k8s.io/apiserver/pkg/admission/plugin/policy/validating/dispatcher.go.

use super::binding::Policy;
use super::review::Review;
use super::validations::Validations;
use crate::finding::Finding;

pub type ValidatingPolicy = Policy<Validations>;

pub fn validate(review: &Review, findings: &mut Vec<Finding>) {
    for policy in &review.policies.validating {
        check(policy, review, findings);
    }
}

pub fn check(policy: &ValidatingPolicy, review: &Review, findings: &mut Vec<Finding>) {
    let mut found = Vec::new();
    policy.dispatch(review, &mut found, &mut |invocation, found| {
        let rulings = policy.body.check(invocation.context, policy.fails_closed);
        found.extend(rulings.into_iter().map(|ruling| invocation.report(ruling)));
        if policy.fails_closed {
            let rulings = policy.body.check_annotations(invocation.context);
            found.extend(rulings.into_iter().map(|ruling| invocation.deny(ruling)));
        }
    });
    // Several bindings may say the same, and then the gravest counts.
    found.sort_by_key(|finding| std::cmp::Reverse(finding.severity));
    let mut seen = foldhash::HashSet::default();
    let is_first: Vec<_> = found.iter().map(|finding| seen.insert(finding.key())).collect();
    findings.extend(found.into_iter().zip(is_first).filter(|(_, is_first)| *is_first).map(|(it, _)| it));
}
