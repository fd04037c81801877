//! Which requests a policy or a binding is for.
//!
//! Upstream: k8s.io/apiserver/pkg/admission/plugin/policy/matching/matching.go and
//! pkg/admission/plugin/webhook/predicates there.

use super::author::Standing;
use super::review::Review;
use super::selector::{Known, Selector, all, any, not};
use crate::apiserver::kind::Kind;
use crate::object::Field;

/// So that a policy can always be mended, none is asked about a policy.
const EXEMPT_SUFFIXES: [&str; 2] = ["AdmissionPolicy", "AdmissionPolicyBinding"];

/// A policy's `matchConstraints`, or a binding's `matchResources`.
#[derive(Default)]
pub struct Matcher {
    pub rules: Vec<ResourceRule>,
    excluded: Vec<ResourceRule>,
    pub namespaces: Selector,
    pub objects: Selector,
    /// Whether a rule for one version leaves the other versions of its resource alone.
    is_exact: bool,
}

pub struct ResourceRule {
    pub groups: Vec<String>,
    versions: Vec<String>,
    pub resources: Vec<String>,
    pub names: Vec<String>,
    operations: Vec<String>,
    scope: String,
}

pub fn strings(list: Field) -> Vec<String> {
    list.items().map(|item| item.str().into()).collect()
}

impl Matcher {
    pub fn read(field: Field) -> Self {
        let rules = |key| field.get(key).items().map(ResourceRule::read).collect();
        Self {
            rules: rules("resourceRules"),
            excluded: rules("excludeResourceRules"),
            namespaces: Selector::read(field.get("namespaceSelector")),
            objects: Selector::read(field.get("objectSelector")),
            is_exact: field.get("matchPolicy").str() == "Exact",
        }
    }

    /// A webhook's configuration has the same fields, but for the name of its rules.
    pub fn of_webhook(webhook: Field) -> Self {
        Self {
            rules: webhook.get("rules").items().map(ResourceRule::read).collect(),
            ..Self::read(webhook)
        }
    }

    pub fn may_concern(&self, kind: &Kind) -> bool {
        let is_exempt = kind.group == "admissionregistration.k8s.io"
            && EXEMPT_SUFFIXES.iter().any(|suffix| kind.name.ends_with(suffix));
        !is_exempt && self.rules.iter().any(|rule| rule.is_for(kind))
    }

    pub fn matches(&self, review: &Review, standing: Standing) -> Known {
        let covers = |rules: &[ResourceRule]| {
            let for_request = rules.iter().filter(|rule| self.version_in(rule, review).is_some());
            any(for_request.map(|rule| rule.has_name_of(review)))
        };
        let is_included = if self.rules.is_empty() { Ok(true) } else { covers(&self.rules) };
        if is_included == Ok(false) {
            return is_included;
        }
        let objects = std::iter::once(review.object).chain(review.old);
        all([
            is_included,
            not(covers(&self.excluded)),
            any(objects.map(|object| self.objects.selects(object))),
            self.selects_namespace(review, standing),
        ])
    }

    fn selects_namespace(&self, review: &Review, standing: Standing) -> Known {
        if review.kind.is("", "Namespace") {
            return self.namespaces.selects(review.object);
        }
        if self.namespaces.is_empty() {
            return Ok(true);
        }
        review.namespace_object(standing).map_or(Ok(true), |it| self.namespaces.selects(it))
    }

    /// The version in which the policy sees the object. The manifest's own comes first.
    pub fn version<'a>(&'a self, review: &Review<'a>) -> &'a str {
        let rules = self.rules.iter().filter(|rule| rule.has_name_of(review) != Ok(false));
        let versions = rules.filter_map(|rule| self.version_in(rule, review));
        versions.min_by_key(|version| *version != review.version).unwrap_or(review.version)
    }

    fn version_in<'a>(&self, rule: &'a ResourceRule, review: &Review<'a>) -> Option<&'a str> {
        if !rule.is_for(review.kind) || !has(&rule.operations, review.operation()) {
            return None;
        }
        if has(&rule.versions, review.version) {
            return Some(review.version);
        }
        let mut others = rule.versions.iter().filter(|_| !self.is_exact);
        others.find(|version| review.kind.is_served_as(version, review.release)).map(String::as_str)
    }
}

impl ResourceRule {
    fn read(rule: Field) -> Self {
        Self {
            groups: strings(rule.get("apiGroups")),
            versions: strings(rule.get("apiVersions")),
            resources: strings(rule.get("resources")),
            names: strings(rule.get("resourceNames")),
            operations: strings(rule.get("operations")),
            scope: rule.get("scope").str().into(),
        }
    }

    fn is_for(&self, kind: &Kind) -> bool {
        let is_resource = |written: &String| {
            // `pods/*` stands for the subresources, and for the resource itself.
            let resource = written.strip_suffix("/*").unwrap_or(written);
            resource == "*" || resource == kind.resource
        };
        let other_scope = if kind.is_namespaced { "Cluster" } else { "Namespaced" };
        self.resources.iter().any(is_resource)
            && has(&self.groups, &kind.group)
            && self.scope != other_scope
    }

    fn has_name_of(&self, review: &Review) -> Known {
        if self.names.is_empty() {
            return Ok(true);
        }
        review.name().map(|name| self.names.iter().any(|own| own == name))
    }
}

fn has(list: &[String], wanted: &str) -> bool {
    list.iter().any(|item| item == "*" || item == wanted)
}
