//! PodDisruptionBudget, PriorityClass, RuntimeClass and Node.
//!
//! Upstream: pkg/apis/policy/validation/validation.go,
//! pkg/apis/scheduling/validation/validation.go, pkg/apis/node/validation/validation.go and
//! pkg/apis/core/validation/validation.go.

use super::network::check_one_per_family;
use super::quota::check_amount;
use crate::apiserver::builtin::workloads;
use crate::apiserver::metadata;
use crate::apiserver::rules::{Pair, Rules};
use crate::finding::Rule;
use crate::object::{Field, Grammar};

pub const HIGHEST_USER_PRIORITY: i64 = 1_000_000_000;
const SYSTEM_CLASSES: [(&str, i64); 2] =
    [("system-cluster-critical", 2_000_000_000), ("system-node-critical", 2_000_001_000)];

pub fn check_budget(budget: Field, rules: &mut Rules) {
    let spec = budget.get("spec");
    let bounds = ["minAvailable", "maxUnavailable"];
    rules.at_most_one(spec, &bounds);
    for bound in spec.fields(bounds) {
        rules.count_or_percent(bound);
    }
    metadata::check_selector(spec.get("selector"), rules);
    if rules.since(27) {
        rules.one_of_if_set(
            spec.get("unhealthyPodEvictionPolicy"),
            &["IfHealthyBudget", "AlwaysAllow"],
        );
    }
}

pub fn check_priority_class(class: Field, rules: &mut Rules) {
    let (name, value) = (class.at(&["metadata", "name"]), class.get("value"));
    rules.one_of_if_set(class.get("preemptionPolicy"), &["PreemptLowerPriority", "Never"]);
    if let Some((_, fixed)) = SYSTEM_CLASSES.iter().find(|(known, _)| *known == name.str()) {
        if value.int() != Some(*fixed) {
            rules.invalid(value, format_args!("must be {fixed} in this built-in class"));
        }
        if class.get("globalDefault").is_true() {
            rules.forbidden(class.get("globalDefault"), "in a built-in class");
        }
    } else if name.str().starts_with("system-") {
        rules.push(Rules::unmet(
            Rule::InvalidName,
            name,
            "must not start with the reserved `system-`",
        ));
    } else if value.int() > Some(HIGHEST_USER_PRIORITY) && !name.is_unknown() {
        rules.push(Rules::unmet(
            Rule::OutOfRange,
            value,
            format_args!("must be at most {HIGHEST_USER_PRIORITY}"),
        ));
    }
}

pub fn check_priority_class_update(class: Pair, rules: &mut Rules) {
    class.fixed_fields(
        &["value", "preemptionPolicy"],
        &[("preemptionPolicy", "PreemptLowerPriority")],
        "a PriorityClass keeps its value and preemption policy",
        rules,
    );
}

/// v1alpha1 has a `spec`, and its own name for the handler.
fn runtime_handler(class: Field) -> (Field, Field) {
    match class.get("apiVersion").str().ends_with("alpha1") {
        true => (class.get("spec"), class.at(&["spec", "runtimeHandler"])),
        false => (class, class.get("handler")),
    }
}

pub fn check_runtime_class(class: Field, rules: &mut Rules) {
    let (spec, handler) = runtime_handler(class);
    rules.required_name(handler, Grammar::DnsLabel);
    workloads::check_overhead(spec.at(&["overhead", "podFixed"]), rules);
    let [selector, tolerations] = spec.get("scheduling").fields(["nodeSelector", "tolerations"]);
    metadata::check_labels(selector, rules);
    workloads::check_tolerations(tolerations, rules);
    let keyed = tolerations
        .items()
        .map(|item| (item.fields(["key", "operator", "value", "effect"]).map(Field::str), item));
    rules.unique_by(keyed, "key, operator, value and effect");
}

pub fn check_runtime_class_update(class: Pair, rules: &mut Rules) {
    let [(_, new), (_, old)] = [class.new, class.old].map(runtime_handler);
    class.with(new, old).fixed("a RuntimeClass keeps its handler", rules);
}

pub fn check_node(node: Field, rules: &mut Rules) {
    let [taints, range, ranges] = node.get("spec").fields(["taints", "podCIDR", "podCIDRs"]);
    for taint in taints.items() {
        rules.required_name(taint.get("key"), Grammar::QualifiedName);
        rules.name(taint.get("value"), Grammar::LabelValue);
        rules
            .required_one_of(taint.get("effect"), &["NoSchedule", "PreferNoSchedule", "NoExecute"]);
    }
    rules.unique_by(
        taints.items().map(|taint| (taint.fields(["key", "effect"]).map(Field::str), taint)),
        "key and effect",
    );
    // Where the two disagree, the server keeps only `podCIDR`.
    if range.is_filled() && ranges.items().next().is_none_or(|first| first.str() != range.str()) {
        rules.cidr(range);
    } else {
        for range in ranges.items() {
            rules.cidr(range);
        }
        check_one_per_family(ranges, rules);
    }
    for amounts in node.get("status").fields(["capacity", "allocatable"]) {
        amounts.entries().for_each(|(_, entry)| check_amount(entry, rules));
    }
}

pub fn check_node_update(node: Pair, rules: &mut Rules) {
    const REASON: &str = "a Node keeps its pod ranges and provider once they are set";
    let spec = node.get("spec");
    let (range, provider) = (spec.get("podCIDR"), spec.get("providerID"));
    range.fixed_if_both_set(REASON, rules);
    if !range.new.is_filled() {
        spec.get("podCIDRs").fixed_if_both_set(REASON, rules);
    }
    if provider.old.is_filled() {
        provider.fixed(REASON, rules);
    }
    spec.get("externalID").fixed("a Node keeps its external ID", rules);
}
