//! ResourceQuota, LimitRange, and the names of resources.
//!
//! Upstream: pkg/apis/core/validation/validation.go (ValidateResourceQuota, ValidateLimitRange).

use std::collections::{BTreeMap, BTreeSet};

use crate::apiserver::builtin::workloads;
use crate::apiserver::rules::{Pair, Rules};
use crate::finding::{Finding, Place, Rule};
use crate::go::quantity::Quantity;
use crate::object::{Field, Grammar};
use crate::text::{code, nearest};

const CONTAINER_RESOURCES: [&str; 3] = ["cpu", "memory", "ephemeral-storage"];
const COMPUTE_QUOTAS: [&str; 6] =
    ["cpu", "memory", "requests.cpu", "requests.memory", "limits.cpu", "limits.memory"];
const STORAGE_QUOTAS: [&str; 4] = [
    "ephemeral-storage",
    "requests.ephemeral-storage",
    "limits.ephemeral-storage",
    "requests.storage",
];
const COUNT_QUOTAS: [&str; 9] = [
    "pods",
    "services",
    "services.nodeports",
    "services.loadbalancers",
    "secrets",
    "configmaps",
    "persistentvolumeclaims",
    "replicationcontrollers",
    "resourcequotas",
];
const SCOPES: [&str; 7] = [
    "Terminating",
    "NotTerminating",
    "BestEffort",
    "NotBestEffort",
    "PriorityClass",
    "CrossNamespacePodAffinity",
    "VolumeAttributesClass",
];
const LIMIT_MAPS: [&str; 5] = ["min", "defaultRequest", "default", "max", "maxLimitRequestRatio"];

fn standard_quotas() -> impl Iterator<Item = &'static str> + Clone {
    COMPUTE_QUOTAS.into_iter().chain(STORAGE_QUOTAS).chain(COUNT_QUOTAS)
}

fn is_standard_quota(name: &str) -> bool {
    standard_quotas().any(|known| known == name)
        || name.starts_with("hugepages-")
        || name.starts_with("requests.hugepages-")
}

/// Whether a resource comes from outside Kubernetes, as `example.com/gpu` does.
fn is_extended(name: &str) -> bool {
    name.contains('/') && !name.contains("kubernetes.io/") && !name.starts_with("requests.")
}

#[cold]
fn unknown_resource<'a>(
    name: &str,
    place: Place,
    known: impl IntoIterator<Item = &'a str>,
    rules: &mut Rules,
) {
    let help = match nearest(name, known) {
        Some(meant) => format!("did you mean {}?", code(meant.word)),
        None => "use a standard resource, or one with a domain such as `example.com/gpu`".into(),
    };
    let message = format!("{} is not a resource that can be named here", code(name));
    if !name.contains("${") {
        rules.push(Finding::error(Rule::InvalidName, place, message).help(help));
    }
}

pub fn check_container_resource(name: &str, place: impl FnOnce() -> Place, rules: &mut Rules) {
    let is_known = CONTAINER_RESOURCES.contains(&name)
        || name.starts_with("hugepages-")
        || is_extended(name)
        || name.contains("kubernetes.io/");
    if !is_known || !Grammar::QualifiedName.accepts(name) {
        unknown_resource(name, place(), CONTAINER_RESOURCES, rules);
    }
}

/// Judges an entry's amount by the resource that its key names.
pub fn check_amount(entry: Field, rules: &mut Rules) {
    rules.not_below_zero(entry);
    workloads::warn_of_wrong_unit(entry, rules);
    let is_counted = COUNT_QUOTAS.contains(&entry.key()) || is_extended(entry.key());
    if is_counted && entry.quantity().is_some_and(|amount| !amount.rounded_to_milli().is_integer())
    {
        rules.invalid(entry, "must be a whole number");
    }
}

pub fn check_quota(quota: Field, rules: &mut Rules) {
    let [hard, scopes, selector] = quota.get("spec").fields(["hard", "scopes", "scopeSelector"]);
    for (name, entry) in hard.entries() {
        if !(name.contains('/') || is_standard_quota(name)) || !Grammar::QualifiedName.accepts(name)
        {
            unknown_resource(name, entry.key_place(), standard_quotas(), rules);
        }
        check_amount(entry, rules);
    }
    check_scopes(scopes.items(), hard, rules);
    let expressions = selector.get("matchExpressions");
    check_scopes(expressions.items().map(|expression| expression.get("scopeName")), hard, rules);
    for expression in expressions.items() {
        let [scope, operator, values] = expression.fields(["scopeName", "operator", "values"]);
        let takes_values = scope.str().ends_with("Class") || !SCOPES.contains(&scope.str());
        rules.required_one_of(
            operator,
            if takes_values { &["In", "NotIn", "Exists", "DoesNotExist"] } else { &["Exists"] },
        );
        match operator.str() {
            "In" | "NotIn" if takes_values => rules.required_by(values, operator),
            "Exists" | "DoesNotExist" => rules.forbidden_by(values, operator),
            _ => {}
        }
    }
}

fn check_scopes<'a>(
    scopes: impl Iterator<Item = Field<'a>> + Clone,
    hard: Field,
    rules: &mut Rules,
) {
    scopes.clone().for_each(|scope| rules.required_one_of(scope, &SCOPES));
    let find = |name: &str| scopes.clone().find(|scope| scope.str() == name);
    for scope in SCOPES.into_iter().filter_map(find) {
        let is_tracked = |name: &str| match scope.str() {
            "BestEffort" => name == "pods",
            "VolumeAttributesClass" => {
                matches!(name, "persistentvolumeclaims" | "requests.storage")
            }
            _ => name == "pods" || COMPUTE_QUOTAS.contains(&name),
        };
        for (_, entry) in
            hard.entries().filter(|(name, _)| is_standard_quota(name) && !is_tracked(name))
        {
            let message =
                format!("a quota with the scope {} cannot limit {}", scope.show(), entry.name());
            rules.push(
                Finding::error(Rule::ConflictingFields, scope, message)
                    .related(entry.key_place(), "the scope does not apply to this")
                    .help("move that limit to a ResourceQuota without the scope"),
            );
        }
        if let Some(opposite) = scope.str().strip_prefix("Not").and_then(find) {
            let message = format!("no pod is both {} and {}", opposite.show(), scope.show());
            rules.push(
                Finding::error(Rule::ConflictingFields, scope, message)
                    .related(opposite, "the other scope")
                    .help("keep one of the two"),
            );
        }
    }
}

pub fn check_quota_update(quota: Pair, rules: &mut Rules) {
    let scopes = quota.get("spec").get("scopes");
    let [new, old] =
        [scopes.new, scopes.old].map(|list| list.items().map(Field::str).collect::<BTreeSet<_>>());
    if new != old {
        scopes.fixed("a ResourceQuota keeps its scopes", rules);
    }
}

pub fn check_limit_range(range: Field, rules: &mut Rules) {
    let limits = range.at(&["spec", "limits"]);
    rules.unique_field(limits, "type");
    for limit in limits.items() {
        let limit_type = limit.get("type");
        if limit_type.str().contains('/') {
            rules.name(limit_type, Grammar::QualifiedName);
        } else {
            rules.required_one_of(limit_type, &["Container", "Pod", "PersistentVolumeClaim"]);
        }
        let mut by_resource: BTreeMap<&str, [Option<Field>; 5]> = BTreeMap::new();
        for (index, map) in limit.fields(LIMIT_MAPS).into_iter().enumerate() {
            if limit_type.str() == "Pod" && map.key().starts_with("default") && map.len() > 0 {
                rules.forbidden_by(map, limit_type);
                continue;
            }
            for (name, entry) in map.entries() {
                check_limited_resource(entry, limit_type.str(), rules);
                if map.key() != "maxLimitRequestRatio" {
                    workloads::warn_of_wrong_unit(entry, rules);
                }
                by_resource.entry(name).or_default()[index] = Some(entry);
            }
        }
        let has_size = limit
            .fields(["min", "max"])
            .iter()
            .any(|map| map.get("storage").is_written() || map.is_unknown());
        if limit_type.str() == "PersistentVolumeClaim" && !has_size {
            let message = "a limit for claims needs `storage` under `min` or `max`";
            rules.push(Finding::error(Rule::MissingField, limit, message));
        }
        for (name, amounts) in by_resource {
            check_bounds(name, amounts, limit_type.str() == "Container", rules);
        }
    }
}

fn check_limited_resource(entry: Field, limit_type: &str, rules: &mut Rules) {
    let name = entry.key();
    if matches!(limit_type, "Pod" | "Container") {
        check_container_resource(name, || entry.key_place(), rules);
    } else if !(name.contains('/') || name == "storage" || is_standard_quota(name))
        || !Grammar::QualifiedName.accepts(name)
    {
        unknown_resource(name, entry.key_place(), ["storage"], rules);
    }
}

/// `amounts` are one resource's entries in [`LIMIT_MAPS`], of which the first four must ascend.
fn check_bounds(name: &str, amounts: [Option<Field>; 5], has_defaults: bool, rules: &mut Rules) {
    let amount = |entry: Field| entry.quantity().unwrap_or(0.into()).rounded_to_milli();
    let map = |entry: Field| entry.parent().map(|map| map.name()).unwrap_or_default();
    let [min, request, default, max, ratio] = amounts;
    let written = [min, request, default, max].into_iter().flatten();
    for (lower, upper) in written.clone().zip(written.skip(1)) {
        if amount(lower) > amount(upper) {
            let message = format!(
                "{} is {} in {}, which is more than {} in {}",
                lower.name(),
                lower.show(),
                map(lower),
                upper.show(),
                map(upper)
            );
            rules.push(
                Finding::error(Rule::OutOfRange, lower, message)
                    .related(upper, "this must be at least as much"),
            );
        }
    }
    let is_exact =
        name.starts_with("hugepages-") || name.contains('/') && !name.contains("kubernetes.io/");
    if is_exact
        && let (Some(request), Some(default)) = (request, default.or(max.filter(|_| has_defaults)))
        && amount(request) < amount(default)
    {
        let finding = Rules::unmet(Rule::InvalidValue, request, "must equal its default limit");
        rules.push(
            finding
                .related(default, "the default limit")
                .note("this resource cannot be overcommitted"),
        );
    }
    let Some(ratio) = ratio else { return };
    if amount(ratio) < Quantity::from(1) {
        rules.push(Rules::unmet(Rule::OutOfRange, ratio, "must be a ratio of at least 1"));
    } else if let (Some(min), Some(max)) = (min, max)
        && amount(min) <= amount(max)
    {
        let milli = |entry| (amount(entry).to_f64() * 1000.0).round();
        if milli(ratio) / 1000.0 > milli(max) / milli(min) {
            let finding = Rules::unmet(
                Rule::OutOfRange,
                ratio,
                "must be a ratio of at most `max` divided by `min`",
            );
            rules.push(finding.related(min, "the least").related(max, "the most"));
        }
    }
}
