//! ResourceQuota, as far as it needs no live state: the requests and limits that it makes
//! mandatory, and one object that exceeds it alone.
//!
//! Upstream: pkg/quota/v1/evaluator/core/pods.go, services.go and persistent_volume_claims.go.

use super::author::whole;
use super::limit_range::{Amount, has_unknown_resources};
use super::review::Review;
use crate::apiserver::stored;
use crate::finding::{Finding, Location, Place, Rule};
use crate::go::quantity::Quantity;
use crate::object::Field;
use crate::text::code;

/// The core resources that a quota counts under their bare names too.
const COUNTED: [&str; 7] = [
    "configmaps",
    "persistentvolumeclaims",
    "pods",
    "replicationcontrollers",
    "resourcequotas",
    "secrets",
    "services",
];
const CLASS_SUFFIX: &str = ".storageclass.storage.k8s.io/";

pub fn validate(review: &Review, findings: &mut Vec<Finding>) {
    // A quota does not count against itself.
    if review.kind.is("", "ResourceQuota") {
        return;
    }
    for quota in review.policies.quotas(review.namespace().unwrap_or_default()) {
        let (spec, author) = (Field::from(quota.document.root()).get("spec"), quota.author());
        if !is_in_scope(spec, review) {
            continue;
        }
        for (_, hard) in spec.get("hard").entries().filter(|(_, hard)| !hard.is_unknown()) {
            let source = format!(
                "ResourceQuota {} has {} for {}",
                code(&author.name),
                hard.str(),
                hard.name()
            );
            let mut unstated =
                if review.old.is_none() { unstated(hard, review) } else { Vec::new() };
            if review.policies.shared.kyverno.may_generate_limit_range {
                super::downgrade(
                    &mut unstated,
                    "Kyverno may generate a LimitRange that gives a default",
                );
            }
            for finding in unstated.into_iter().chain(exceeded(hard, review)) {
                let finding = finding.constraint(hard.node().map(Location::of_key), &source);
                findings.push(author.sign(finding, None));
            }
        }
    }
}

/// A scope that crdlint cannot judge counts as not met.
fn is_in_scope(quota: Field, review: &Review) -> bool {
    let pod = Field::from(review.object);
    let is_terminating = pod.at(&["spec", "activeDeadlineSeconds"]).is_set();
    let (quality, class) =
        (pod.at(&["status", "qosClass"]).str(), pod.at(&["spec", "priorityClassName"]));
    let is_met = |scope: &str, expression: Field| match scope {
        _ if !review.kind.is("", "Pod") => false,
        "Terminating" => is_terminating,
        "NotTerminating" => !is_terminating,
        "BestEffort" => quality == "BestEffort",
        "NotBestEffort" => matches!(quality, "Burstable" | "Guaranteed"),
        // A pod that names no class may get the cluster's default one.
        "PriorityClass" if class.is_filled() && !class.is_unknown() => {
            let is_listed =
                expression.get("values").items().any(|value| value.str() == class.str());
            match expression.get("operator").str() {
                "In" => is_listed,
                "NotIn" => !is_listed,
                operator => operator != "DoesNotExist",
            }
        }
        _ => false,
    };
    let mut expressions = quota.at(&["scopeSelector", "matchExpressions"]).items();
    quota.get("scopes").items().all(|scope| is_met(scope.str(), scope))
        && expressions.all(|expression| is_met(expression.get("scopeName").str(), expression))
}

/// The list and the resource that a quota's entry sums up over pods.
fn compute_resource(name: &str) -> Option<(&str, &str)> {
    match name.split_once('.') {
        Some((list @ ("requests" | "limits"), resource)) => Some((list, resource)),
        _ if matches!(name, "cpu" | "memory" | "ephemeral-storage") => Some(("requests", name)),
        _ => name.starts_with("hugepages-").then_some(("requests", name)),
    }
}

/// Each container has to say how much it takes of the CPU and memory that a quota counts.
fn unstated(hard: Field, review: &Review) -> Vec<Finding> {
    let spec = review
        .object
        .get("spec")
        .filter(|spec| review.kind.is("", "Pod") && spec.get("resources").is_none());
    let (Some(spec), Some((list, name @ ("cpu" | "memory")))) =
        (spec, compute_resource(hard.key()))
    else {
        return Vec::new();
    };
    let finding = |container: Field| {
        let amount = container.at(&["resources", list, name]);
        let (holder, what) = (code(container.get("name").str()), list.trim_end_matches('s'));
        let message = format!(
            "container {holder} has no `{name}` {what}, which the namespace's quota calls for"
        );
        let help = format!(
            "set `resources.{list}.{name}`, or give the namespace a LimitRange with a default"
        );
        (!amount.is_set()).then(|| Finding::error(Rule::QuotaViolation, amount, message).help(help))
    };
    stored::containers(spec).map(Field::from).filter_map(finding).collect()
}

fn exceeded(hard: Field, review: &Review) -> Option<Finding> {
    let (usage, limit) = (usage(hard.key(), review)?, hard.quantity()?);
    if usage.value? <= limit {
        return None;
    }
    // An update is charged only for what it adds.
    if let Some(old) = review.old
        && let Some(before) = self::usage(hard.key(), &review.of(old, None))
        && before.value.is_none_or(|before| usage.value <= Some(before))
    {
        return None;
    }
    let is_whole = usage.field.parent().is_none();
    let place: Place = if is_whole { whole(review.object) } else { usage.field.into() };
    let kind = &review.kind.name;
    let message = format!(
        "one {kind} takes {} of {}, and the namespace's quota is {}",
        usage.show(hard),
        hard.name(),
        hard.str()
    );
    Some(
        Finding::error(Rule::QuotaViolation, place, message)
            .help("ask for less, or raise the quota"),
    )
}

/// How much of a quota's entry the object takes.
fn usage<'a>(name: &'a str, review: &Review<'a>) -> Option<Amount<'a>> {
    let (kind, object) = (review.kind, Field::from(review.object));
    let spec = object.get("spec");
    let count =
        |count: usize, field| Some(Amount { value: Some(Quantity::from(count as i64)), field });
    let counted = name.strip_prefix("count/").or(COUNTED.contains(&name).then_some(name));
    if counted
        .is_some_and(|it| it.split_once('.').unwrap_or((it, "")) == (&kind.resource, &kind.group))
    {
        return count(1, object);
    }
    let service_type = spec.get("type").str();
    match (kind.group.is_empty().then_some(kind.name.as_str())?, name) {
        ("Pod", _) if !has_unknown_resources(spec) => {
            let (list, resource) = compute_resource(name)?;
            // Of an extended resource, only the requests are counted.
            let is_counted =
                list == "requests" || matches!(resource, "cpu" | "memory" | "ephemeral-storage");
            is_counted.then(|| Amount::of_pod(spec, list, resource, review.release))
        }
        ("Service", "services.loadbalancers") if service_type == "LoadBalancer" => count(1, spec),
        ("Service", "services.nodeports") => count(
            spec.get("ports").items().filter(|port| port.get("nodePort").is_set()).count(),
            spec,
        ),
        ("PersistentVolumeClaim", _) => {
            let of_class = format!("{}{CLASS_SUFFIX}", spec.get("storageClassName").str());
            match name.strip_prefix(&of_class).unwrap_or(name) {
                "requests.storage" => {
                    Some(Amount::of(spec.at(&["resources", "requests", "storage"])))
                }
                "persistentvolumeclaims" => count(1, object),
                _ => None,
            }
        }
        _ => None,
    }
}
