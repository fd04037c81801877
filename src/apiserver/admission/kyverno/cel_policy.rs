//! ValidatingPolicy and its siblings, which are shaped like the server's own policies.
//!
//! Upstream: pkg/cel/policies/vpol.

use serde_json::json;

use super::autogen::{WORKLOADS, Workloads};
use super::exceptions::Exceptions;
use super::rule::Purpose;
use crate::apiserver::admission::author::Author;
use crate::apiserver::admission::binding::{Binding, Policy, severity_of};
use crate::apiserver::admission::expressions::Context;
use crate::apiserver::admission::held::Held;
use crate::apiserver::admission::matching::strings;
use crate::apiserver::admission::review::Review;
use crate::apiserver::admission::selector::{Known, Selector, all, not};
use crate::apiserver::admission::validating::{self, ValidatingPolicy};
use crate::apiserver::admission::validations::Validations;
use crate::apiserver::kind::Kind;
use crate::apiserver::stored::Changes;
use crate::finding::{Finding, Gap, Severity};
use crate::object::{Field, TypeMeta};
use crate::tree::{Document, Node};

pub struct CelPolicy {
    purpose: Purpose,
    /// That of a policy which is for its own namespace only.
    namespace: Option<String>,
    /// As it is written, and as autogen makes it.
    variants: Vec<ValidatingPolicy>,
}

impl CelPolicy {
    /// `None` for one that has no say in admission.
    pub fn read(held: &Held) -> Option<Self> {
        let (policy, kind) = (held.document.root(), TypeMeta::of(held.document.root()).kind);
        let purpose = match kind.trim_start_matches("Namespaced") {
            "ValidatingPolicy" => Purpose::Validate,
            "MutatingPolicy" => Purpose::Mutate,
            "ImageValidatingPolicy" => Purpose::VerifyImages,
            _ => return None,
        };
        let spec = Field::from(policy).get("spec");
        let evaluation = spec.get("evaluation");
        if evaluation.get("mode").str() == "JSON"
            || evaluation.at(&["admission", "enabled"]).bool() == Some(false)
        {
            return None;
        }
        let generated: Vec<_> =
            WORKLOADS.iter().filter_map(|workloads| for_workloads(policy, workloads)).collect();
        let variant = |policy: Node| {
            let body = Validations::read(Field::from(policy).get("spec"), "validations");
            let mut variant = Policy::read(policy, held.standing, true, body);
            variant.conditions = variant.conditions.seeing_the_namespace();
            variant.bindings.push(Binding::to_all(
                severity_of(spec.get("validationActions"), Severity::Error),
                held.standing,
            ));
            variant
        };
        Some(Self {
            purpose,
            namespace: kind.starts_with("Namespaced").then(|| held.namespace().into()),
            variants: std::iter::once(policy)
                .chain(generated.iter().map(Document::root))
                .map(variant)
                .collect(),
        })
    }

    pub fn may_concern(&self, kind: &Kind) -> bool {
        self.purpose != Purpose::Mutate
            && self.variants.iter().any(|variant| variant.may_concern(kind))
    }

    /// Whether autogen makes a variant for a kind of workload.
    pub fn is_repeated_for(&self, kind: &Kind) -> bool {
        self.variants.iter().skip(1).any(|variant| variant.may_concern(kind))
    }

    fn is_in_namespace(&self, review: &Review) -> Known {
        self.namespace.as_ref().map_or(Ok(true), |own| review.namespace().map(|it| it == own))
    }

    /// The author, if the policy's rules and selectors may match.
    fn matching(&self, review: &Review) -> Option<&Author> {
        let may_match = |it: &&ValidatingPolicy| {
            it.may_concern(review.kind)
                && all([
                    self.is_in_namespace(review),
                    it.matcher.matches(review, it.author.standing),
                ]) != Ok(false)
        };
        self.variants.iter().find(may_match).map(|variant| &variant.author)
    }

    pub fn validate(&self, review: &Review, exceptions: &Exceptions, findings: &mut Vec<Finding>) {
        let Some(author) = self.matching(review).filter(|_| self.purpose != Purpose::Mutate) else {
            return;
        };
        let context = Context { review, standing: author.standing, params: None };
        let applies =
            all([self.is_in_namespace(review), not(exceptions.of_policy(&author.name, context))]);
        let mut found = Vec::new();
        match (self.purpose, applies) {
            (_, Ok(false)) => {}
            (Purpose::Validate, _) => {
                self.variants.iter().for_each(|it| validating::check(it, review, &mut found))
            }
            _ => found.push(author.unjudged(Gap::Registry, author.location.clone(), review.object)),
        }
        match applies {
            Err(gap) if !found.is_empty() => {
                findings.push(author.unjudged(gap, author.location.clone(), review.object))
            }
            _ => findings.extend(found),
        }
    }

    pub fn mutator(&self, review: &Review, is_about_an_image: bool) -> Option<&Author> {
        let mutates = self.purpose == Purpose::Mutate
            || is_about_an_image && self.purpose == Purpose::VerifyImages;
        if mutates { self.matching(review) } else { None }
    }
}

/// Autogen takes a policy that is for all Pods and for nothing else.
fn for_workloads(policy: Node, workloads: &Workloads) -> Option<Document> {
    let spec = Field::from(policy).get("spec");
    let constraints = spec.get("matchConstraints");
    let [rule] = constraints.get("resourceRules").items().collect::<Vec<_>>()[..] else {
        return None;
    };
    let is_for_pods = rule.fields(["apiGroups", "apiVersions", "resources"]).map(strings)
        == [[""], ["v1"], ["pods"]];
    let selects = |key| !Selector::read(constraints.get(key)).is_empty();
    let has_exclusions =
        rule.get("resourceNames").len() + constraints.get("excludeResourceRules").len() > 0;
    if !is_for_pods || has_exclusions || selects("namespaceSelector") || selects("objectSelector") {
        return None;
    }
    let wanted = spec.at(&["autogen", "podControllers", "controllers"]).present().map(strings);
    let is_wanted = |resource: &str| {
        resource != "replicationcontrollers"
            && wanted.as_ref().is_none_or(|it| it.iter().any(|it| it == resource))
    };
    let operations = strings(rule.get("operations"));
    let rules = workloads.kinds.iter().filter(|(.., resource)| is_wanted(resource)).map(|(_, group, resource)| {
        json!({"apiGroups": [group], "apiVersions": ["v1"], "resources": [resource], "operations": operations})
    });
    let mut copy = workloads.rewrite(policy, "");
    Changes::make(&mut copy, |root, changes| {
        changes.set(
            root,
            &["spec", "matchConstraints", "resourceRules"],
            rules.collect::<Vec<_>>(),
        );
    });
    Some(copy)
}
