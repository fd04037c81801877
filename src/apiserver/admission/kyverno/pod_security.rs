//! A `podSecurity` rule: a level of the Pod Security Standards, less the controls that it excludes.
//!
//! Upstream: pkg/pss/evaluate.go.

use super::value::Value;
use super::wildcard::matches;
use crate::apiserver::admission::author::Refusal;
use crate::apiserver::admission::pod_security::{self, Controls, Violation};
use crate::apiserver::admission::review::Review;
use crate::finding::Location;
use crate::object::Release;
use crate::tree::Node;

/// Kyverno brings its own copy of the standards, whatever the server's release.
const STANDARDS: Release = Release(34);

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
    let version = pod_security::pinned(standard.text("version"), review.release.max(STANDARDS));
    let mut violations = pod_security::check(pod, level, version, Controls::All);
    violations
        .retain(|violation| !exclusions.clone().any(|exclusion| excludes(exclusion, violation)));
    let refusal = |violation: Violation| {
        let message = format!("the Pod Security level `{level}` {}", violation.demand);
        Refusal {
            help: Some(violation.help),
            ..Refusal::new(violation.field.into(), message, rule.clone())
        }
    };
    violations.into_iter().map(refusal).collect()
}

fn excludes(exclusion: &Value, violation: &Violation) -> bool {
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
    let is_value = |text: &str| exclusion.list("values").is_empty() || is_among("values", text);
    let Some(node) = violation.field.node() else {
        // This control alone gives a value to a field that is not set.
        return is_for_holder && (violation.control != "Privilege Escalation" || is_value("nil"));
    };
    let (field, path) = (exclusion.text("restrictedField"), node.path());
    let is_field =
        field.is_empty() || field.starts_with("metadata.") || matches(&format!("*{field}*"), &path);
    // A `hostPath` volume goes by its path, and any other map by no value at all.
    let value = Some(node.get("path").filter(|_| node.key() == "hostPath").unwrap_or(node))
        .filter(|it| it.children().len() == 0);
    let text = value.map(|it| it.as_str().map_or_else(|| it.to_json().to_string(), String::from));
    is_for_holder && is_field && text.is_none_or(|it| is_value(&it))
}
