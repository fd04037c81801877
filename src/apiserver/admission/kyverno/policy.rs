//! ClusterPolicy and Policy: which of their rules apply, and how gravely.
//!
//! Upstream: pkg/engine/validation.go and pkg/engine/api/engineresponse.go.

use super::autogen::{self, WORKLOADS};
use super::context::Request;
use super::exceptions::Exceptions;
use super::rule::{Purpose, Rule};
use super::wildcard::matches;
use crate::apiserver::admission::author::{Author, Force, Ruling};
use crate::apiserver::admission::held::Held;
use crate::apiserver::admission::matching::strings;
use crate::apiserver::admission::review::Review;
use crate::apiserver::admission::selector::{Known, Selector, all, not};
use crate::apiserver::kind::Kind;
use crate::finding::{Finding, Gap, Severity};
use crate::object::Field;

pub struct RulePolicy {
    pub author: Author,
    /// That of a Policy, which is for its own namespace only.
    pub namespace: Option<String>,
    /// Each with its action, and those that autogen makes after them.
    rules: Vec<(Rule, Action)>,
    /// The kinds that autogen makes rules for.
    controllers: Vec<&'static str>,
    stops_at_first_rule: bool,
    pub fails_closed: bool,
    is_valid: bool,
}

/// What a failure leads to, by namespace.
struct Action {
    usual: Severity,
    overrides: Vec<(Vec<String>, Selector, Severity)>,
}

impl RulePolicy {
    /// `None` for one that only scans in the background.
    pub fn read(held: &Held) -> Option<Self> {
        let (policy, spec) = (held.document.root(), Field::from(held.document.root()).get("spec"));
        if spec.get("admission").bool() == Some(false) {
            return None;
        }
        let (controllers, mut rules) = (autogen::controllers(policy), Vec::new());
        for workloads in [None, Some(&WORKLOADS[0]), Some(&WORKLOADS[1])] {
            for written in
                spec.get("rules").items().filter(|_| workloads.is_none() || !controllers.is_empty())
            {
                rules.extend(
                    Rule::read(written, workloads).map(|rule| (rule, Action::read(written, spec))),
                );
            }
        }
        let failure_policy = spec
            .at(&["webhookConfiguration", "failurePolicy"])
            .str_or(spec.get("failurePolicy").str());
        let is_namespaced = policy.str_at(&["kind"]) == Some("Policy");
        Some(Self {
            author: held.author(),
            namespace: is_namespaced.then(|| held.namespace().into()),
            rules,
            controllers,
            stops_at_first_rule: spec.get("applyRules").str() == "One",
            is_valid: !spec.get("rules").items().any(reads_element_outside_loop),
            fails_closed: failure_policy != "Ignore",
        })
    }

    fn is_for(&self, rule: &Rule, kind: &Kind) -> bool {
        match rule.workloads {
            Some(workloads) => {
                workloads.includes(kind) && self.controllers.contains(&kind.name.as_str())
            }
            None => rule.included.may_concern(kind),
        }
    }

    pub fn may_concern(&self, kind: &Kind) -> bool {
        self.rules
            .iter()
            .any(|(rule, _)| rule.purpose != Purpose::Mutate && self.is_for(rule, kind))
    }

    /// Whether autogen makes rules for a kind of workload.
    pub fn is_repeated_for(&self, kind: &Kind) -> bool {
        self.rules.iter().any(|(rule, _)| rule.workloads.is_some() && self.is_for(rule, kind))
    }

    pub fn applies(&self, rule: &Rule, review: &Review) -> Known {
        if !self.is_for(rule, review.kind) {
            return Ok(false);
        }
        let (standing, as_pod) = (self.author.standing, rule.workloads.is_some());
        all([
            self.namespace.as_ref().map_or(Ok(true), |own| review.namespace().map(|it| it == own)),
            rule.included.matches(review, standing, as_pod),
            not(rule.excluded.matches(review, standing, as_pod)),
        ])
    }

    pub fn validate(
        &self,
        request: &Request,
        exceptions: &Exceptions,
        findings: &mut Vec<Finding>,
    ) {
        let review = request.review;
        for (rule, action) in self.rules.iter().filter(|(rule, _)| rule.purpose != Purpose::Mutate)
        {
            let applies = self.applies(rule, review);
            if applies == Ok(false) {
                continue;
            }
            if !self.is_valid {
                let unjudged = self.author.unjudged(
                    Gap::InvalidPolicy,
                    self.author.location.clone(),
                    review.object,
                );
                return findings.push(unjudged);
            }
            let (is_excepted, exempt_controls) = exceptions.of_rule(self, rule, request);
            let applies = all([applies, not(is_excepted)]);
            if applies == Ok(false) {
                continue;
            }
            let Some(rulings) = rule.judge(self, request, &exempt_controls) else { continue };
            let (severity, gap) = action.at(review, &self.author);
            for (ruling, is_sure) in rulings {
                let is_refusal = matches!(ruling, Ruling::Refused(_));
                let mut finding = self.author.report(
                    ruling,
                    Force { severity, gap: applies.err().or(gap) },
                    review.object,
                );
                if is_refusal && !is_sure {
                    finding.downgrade("Kyverno counts a rule that fails against the object, unless `failurePolicy` is Ignore");
                }
                let is_for_pods = rule.workloads.is_some();
                super::allow_for_filters(review, is_for_pods, std::slice::from_mut(&mut finding));
                findings.push(finding);
            }
            if self.stops_at_first_rule {
                return;
            }
        }
    }

    /// Verifying an image also pins it to its digest.
    pub fn mutator(&self, review: &Review, is_about_an_image: bool) -> Option<&Author> {
        let mutates = |rule: &Rule| {
            rule.purpose == Purpose::Mutate
                || is_about_an_image && rule.purpose == Purpose::VerifyImages
        };
        let has_one = self
            .rules
            .iter()
            .any(|(rule, _)| mutates(rule) && self.applies(rule, review) != Ok(false));
        has_one.then_some(&self.author)
    }
}

/// Kyverno refuses to store a policy with this common slip.
fn reads_element_outside_loop(rule: Field) -> bool {
    let mut variables = rule.at(&["validate", "message"]).str().split("{{").skip(1);
    variables.any(|variable| variable.trim_start().starts_with("element"))
}

impl Action {
    fn read(rule: Field, spec: Field) -> Self {
        let audit =
            if spec.get("emitWarning").is_true() { Severity::Warning } else { Severity::Info };
        let severity = |action: &str| {
            if action.eq_ignore_ascii_case("Enforce") { Severity::Error } else { audit }
        };
        let validate = rule.get("validate");
        let overrides = validate
            .get("failureActionOverrides")
            .items()
            .chain(spec.get("validationFailureActionOverrides").items());
        let read = |it: Field| {
            (
                strings(it.get("namespaces")),
                Selector::read(it.get("namespaceSelector")),
                severity(it.get("action").str()),
            )
        };
        Self {
            usual: severity(
                validate.get("failureAction").str_or(spec.get("validationFailureAction").str()),
            ),
            overrides: overrides.map(read).collect(),
        }
    }

    /// The severity, and what it takes to know that no override changes it.
    fn at(&self, review: &Review, author: &Author) -> (Severity, Option<Gap>) {
        for (names, selector, severity) in &self.overrides {
            let is_named = review
                .namespace()
                .map(|own| names.is_empty() || names.iter().any(|it| matches(it, own)));
            let namespace = review.namespace_object(author.standing);
            match all([
                is_named,
                namespace.map_or(Ok(false), |it| selector.selects_by(it, &matches)),
            ]) {
                Ok(false) => {}
                Ok(true) => return (*severity, None),
                Err(gap) => return (self.usual.max(*severity), Some(gap)),
            }
        }
        (self.usual, None)
    }
}
