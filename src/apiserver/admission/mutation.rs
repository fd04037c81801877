//! The mutating half of admission, and validation after it.
//!
//! Upstream: k8s.io/apiserver/pkg/admission/reinvocation.go.

use super::author::{Author, Standing};
use super::mutating::{self, MutatingPolicy};
use super::{Admission, default_plugins, is_error, limit_range};
use crate::finding::{Finding, Findings};
use crate::text::code;
use crate::tree::Document;

/// What the cluster's own objects have done to a request.
#[derive(Default)]
pub struct Mutations {
    pub limit_ranges: Vec<Author>,
    pub policies: Vec<Author>,
    /// Why a cluster may end up with another object than crdlint has.
    pub doubt: Option<String>,
    /// The mutations that fail, or cannot be judged.
    pub findings: Vec<Finding>,
}

impl Mutations {
    pub fn doubt_of(&mut self, author: &Author) {
        let name = code(&author.name);
        self.doubt.get_or_insert_with(|| {
            format!("what {name} makes of the object is not known for sure")
        });
    }

    fn authors(&self) -> impl Iterator<Item = &Author> {
        self.limit_ranges.iter().chain(&self.policies)
    }
}

impl Admission<'_> {
    /// Runs the mutating plugins, and gives the findings of those that fail.
    pub fn mutate(&mut self, is_valid: bool) -> Vec<Finding> {
        let mut policies: Vec<_> =
            self.policies.shared.mutating.iter().filter(|it| it.may_concern(&self.kind)).collect();
        let (object, mut mutations) = self.mutated_by(&policies, is_valid);
        // The server takes the policies in no fixed order.
        if policies.len() > 1 && !mutations.policies.is_empty() {
            policies.reverse();
            let (other, its_mutations) = self.mutated_by(&policies, is_valid);
            if other.root() != object.root()
                || its_mutations.findings.len() != mutations.findings.len()
            {
                let doubt = "the result of the mutating policies depends on their order, which is not fixed";
                super::downgrade(&mut mutations.findings, doubt);
                mutations.doubt = Some(doubt.into());
            }
        }
        let in_doubt =
            mutations.authors().find(|it| matches!(it.standing, Standing::InDoubt(_))).cloned();
        in_doubt.inspect(|author| mutations.doubt_of(author));
        if mutations.policies.iter().any(|it| matches!(it.standing, Standing::InDoubt(_))) {
            policies.retain(|policy| !matches!(policy.author.standing, Standing::InDoubt(_)));
            self.unmutated = Some(self.mutated_by(&policies, is_valid).0);
        }
        let findings = super::without_repeats(std::mem::take(&mut mutations.findings));
        (self.object, self.mutations) = (object, mutations);
        findings
    }

    fn mutated_by(&self, policies: &[&MutatingPolicy], is_valid: bool) -> (Document, Mutations) {
        let (mut object, mut mutations) = (self.object.clone(), Mutations::default());
        let mut due = policies.to_vec();
        // Once a policy has changed the object, the plugins run a second time.
        for _ in 0..2 {
            default_plugins::mutate(&mut object, &self.kind, self.policies);
            let ranges = limit_range::set_defaults(&mut object, &self.kind, self.policies);
            // A stored Pod has had its defaults.
            if self.old.is_none() {
                mutations.limit_ranges.extend(ranges);
            }
            due.retain(|policy| {
                let before = object.clone();
                let review = self.review(before.root(), is_valid);
                mutating::apply(policy, &review, &mut object, &mut mutations)
                    && policy.body.is_reinvoked
            });
            if mutations.policies.is_empty() {
                break;
            }
        }
        (object, mutations)
    }

    /// A mutation can repair a manifest or break it. `findings` are those that `validate` has for
    /// the object as it is written.
    pub fn revalidate(
        &self,
        findings: &mut Findings,
        validate: impl FnOnce(&mut Document) -> Findings,
    ) {
        let Some(author) = self.mutations.authors().last() else { return };
        let when_mutated = validate(&mut self.object.clone());
        {
            let is_still_there = when_mutated.to_lookup();
            findings.retain(|finding| !is_error(finding) || is_still_there(finding));
        }
        let is_known = findings.to_lookup();
        let caused: Vec<_> =
            when_mutated.into_iter().filter(|it| is_error(it) && !is_known(it)).collect();
        drop(is_known);
        for mut finding in caused {
            // A fix would be to the text, which may not hold the value at all.
            finding.fix = None;
            for author in self.mutations.authors() {
                let cause = format!("{} has changed the object by then", code(&author.name));
                finding = finding.constraint(Some(author.location.clone()), cause);
            }
            self.mutations.doubt.as_ref().inspect(|doubt| finding.downgrade(*doubt));
            findings.push(author.sign(finding, None));
        }
    }
}
