//! ValidatingAdmissionPolicy.
//!
//! Upstream: k8s.io/apiserver/pkg/admission/plugin/policy/validating/dispatcher.go.

use super::binding::Policy;
use super::review::Review;
use super::validations::Validations;
use crate::apiserver::kind::Kind;
use crate::finding::Finding;

pub type ValidatingPolicy = Policy<Validations>;

/// For a pod of `workload`, the policies that have judged the workload itself are left out.
pub fn validate(review: &Review, workload: Option<&Kind>, findings: &mut Vec<Finding>) {
    for policy in &review.policies.shared.validating {
        if review.asks(&policy.author) && !workload.is_some_and(|kind| policy.may_concern(kind)) {
            check(policy, review, findings);
        }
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
    findings.extend(super::without_repeats(found));
}
