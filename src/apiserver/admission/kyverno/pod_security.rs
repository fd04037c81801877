//! A `podSecurity` rule: a level of the Pod Security Standards, less the controls that it excludes.
//!
//! Upstream: pkg/pss/evaluate.go.

use super::value::Value;
use super::wildcard::matches;
use crate::apiserver::admission::author::Refusal;
use crate::apiserver::admission::pod_security::{self, Violation};
use crate::apiserver::admission::review::Review;
use crate::finding::{Location, Place};
use crate::tree::Node;

/// `exempt` are the exclusions that PolicyExceptions add to the rule's own.
pub fn check(
    standard: &Value,
    exempt: &[&Value],
    review: &Review,
    rule: &(Location, String),
) -> Vec<Refusal> {
    let Some(pod) = review.kind.pod_path().and_then(|path| review.object.at(path)) else {
        return Vec::new();
    };
    let (level, exclusions) =
        (standard.text("level"), standard.list("exclude").iter().chain(exempt.iter().copied()));
    let mut violations = pod_security::check(pod, level, standard.text("version"), review.release);
    violations.retain(|violation| {
        !exclusions.clone().any(|exclusion| excludes(exclusion, violation, pod))
    });
    let refusal = |violation: Violation| {
        let message = format!("the Pod Security level `{level}` {}", violation.demand);
        Refusal {
            help: Some(violation.help),
            ..Refusal::new(violation.field.into(), message, rule.clone())
        }
    };
    violations.into_iter().map(refusal).collect()
}

fn excludes(exclusion: &Value, violation: &Violation, pod: Node) -> bool {
    if exclusion.text("controlName") != violation.control {
        return false;
    }
    let is_among = |key, text: &str| {
        exclusion.list(key).iter().filter_map(Value::as_str).any(|it| matches(it, text))
    };
    let holders = violation.field.parent().into_iter().flat_map(Node::ancestors);
    let container = holders
        .into_iter()
        .find(|it| it.parent().is_some_and(|list| list.key().ends_with("ontainers")));
    // With images it is for containers, and without them for the pod's own fields.
    let is_for_holder = match (container, violation.field.is_set()) {
        (Some(container), _) => {
            is_among("images", container.str_at(&["image"]).unwrap_or_default())
        }
        (None, true) => exclusion.list("images").is_empty(),
        // What the pod lacks, any of its containers could have.
        (None, false) => return true,
    };
    let Some(node) = violation.field.node().filter(|node| node.children().len() == 0) else {
        return is_for_holder;
    };
    let value = node.as_str().map_or_else(|| node.to_json().to_string(), String::from);
    let path = Place::from(node).path.unwrap_or_default();
    let field = exclusion.text("restrictedField");
    let is_field = field.is_empty()
        || matches(&format!("{}*{field}*", pod.path()), &path)
        || field.starts_with("metadata.");
    is_for_holder && is_field && (exclusion.list("values").is_empty() || is_among("values", &value))
}
