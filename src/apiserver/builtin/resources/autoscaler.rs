//! HorizontalPodAutoscaler, in each of its versions.
//!
//! Upstream: pkg/apis/autoscaling/validation/validation.go.

use super::quota::check_container_resource;
use crate::apiserver::rules::Rules;
use crate::finding::Rule;
use crate::object::{Field, Grammar};

const METRIC_SOURCES: [(&str, &str); 5] = [
    ("Resource", "resource"),
    ("ContainerResource", "containerResource"),
    ("Pods", "pods"),
    ("Object", "object"),
    ("External", "external"),
];

pub fn check(autoscaler: Field, rules: &mut Rules) {
    let spec = autoscaler.get("spec");
    let metrics = spec.get("metrics");
    check_replicas(spec, rules);
    check_target(spec.get("scaleTargetRef"), rules);
    rules.positive(spec.get("targetCPUUtilizationPercentage"));
    let is_flat = autoscaler.get("apiVersion").str().ends_with("v2beta1");
    for metric in metrics.items() {
        let Some(source) = rules.tagged(metric, "type", &METRIC_SOURCES) else { continue };
        if source.key() == "containerResource" {
            rules.required_name(source.get("container"), Grammar::DnsLabel);
            if source.get("name").is_filled() {
                check_container_resource(
                    source.get("name").str(),
                    || source.get("name").into(),
                    rules,
                );
            }
        }
        if is_flat { check_flat_source(source, rules) } else { check_source(source, rules) }
    }
    for direction in spec.get("behavior").fields(["scaleUp", "scaleDown"]) {
        check_behavior(direction, rules);
    }
}

fn check_replicas(spec: Field, rules: &mut Rules) {
    let [least, most, metrics] = spec.fields(["minReplicas", "maxReplicas", "metrics"]);
    let can_wake = |metric: Field| {
        matches!(metric.get("type").str(), "Object" | "External") || metric.is_unknown()
    };
    if least.int() != Some(0) {
        rules.positive(least);
    } else if !rules.since(37) || !metrics.items().any(can_wake) {
        let help = "scaling to zero needs an Object or External metric, and before 1.37 the HPAScaleToZero feature gate";
        rules.push(Rules::unmet(Rule::OutOfRange, least, "must be at least 1").help(help));
    }
    rules.required(most);
    rules.positive(most);
    if most.int() > Some(0) {
        rules.not_below(most, least);
    }
}

fn check_target(target: Field, rules: &mut Rules) {
    check_reference(target, rules);
    let [api_version, kind] = target.fields(["apiVersion", "kind"]);
    let has_group = api_version.str().contains('/') && !api_version.str().starts_with('/');
    if rules.since(34)
        && !has_group
        && kind.is_filled()
        && kind.str() != "ReplicationController"
        && !kind.is_unknown()
    {
        let finding = match api_version.is_filled() {
            true => Rules::unmet(Rule::InvalidValue, api_version, "must name an API group"),
            false => Rules::missing(api_version),
        };
        rules.push(finding.help("give the target's group and version, such as apps/v1"));
    }
}

fn check_reference(reference: Field, rules: &mut Rules) {
    rules.required_name(reference.get("kind"), Grammar::PathSegment);
    rules.required_name(reference.get("name"), Grammar::PathSegment);
    let api_version = reference.get("apiVersion");
    if rules.since(34) && api_version.str().matches('/').count() > 1 {
        rules.invalid(api_version, "must be a group and a version, such as apps/v1");
    }
}

fn check_source(source: Field, rules: &mut Rules) {
    let target = source.get("target");
    rules.required_one_of(target.get("type"), &["Utilization", "AverageValue", "Value"]);
    for amount in target.fields(["value", "averageValue", "averageUtilization"]) {
        rules.above_zero(amount);
    }
    match source.key() {
        "resource" | "containerResource" => {
            rules.required(source.get("name"));
            rules.exactly_one(target, &["averageUtilization", "averageValue"]);
            return;
        }
        "pods" => rules.at_least_one(target, &["averageValue"]),
        "object" => {
            rules.at_least_one(target, &["value", "averageValue"]);
            check_reference(source.get("describedObject"), rules);
        }
        _ => {
            rules.exactly_one(target, &["value", "averageValue"]);
        }
    }
    rules.required_name(source.at(&["metric", "name"]), Grammar::PathSegment);
}

/// v2beta1 has the metric's name and its target as fields of the source.
fn check_flat_source(source: Field, rules: &mut Rules) {
    let amounts: &[&str] = match source.key() {
        "resource" | "containerResource" => &["targetAverageUtilization", "targetAverageValue"],
        "pods" => &["targetAverageValue"],
        "object" => &["targetValue"],
        _ => &["targetValue", "targetAverageValue"],
    };
    if let Some(amount) = rules.exactly_one(source, amounts) {
        rules.above_zero(amount);
    }
    match source.key() {
        "resource" | "containerResource" => rules.all_required(source, &["name"]),
        _ => rules.required_name(source.get("metricName"), Grammar::PathSegment),
    }
    if source.key() == "object" {
        check_reference(source.get("target"), rules);
        rules.above_zero(source.get("averageValue"));
    }
}

fn check_behavior(direction: Field, rules: &mut Rules) {
    rules.range(direction.get("stabilizationWindowSeconds"), 0..=3600);
    rules.one_of_if_set(direction.get("selectPolicy"), &["Max", "Min", "Disabled"]);
    if rules.since(35) {
        rules.not_below_zero(direction.get("tolerance"));
    }
    let policies = direction.get("policies");
    if policies.is_set() {
        rules.required(policies);
    }
    for policy in policies.items() {
        rules.required_one_of(policy.get("type"), &["Pods", "Percent"]);
        rules.all_required(policy, &["value", "periodSeconds"]);
        rules.positive(policy.get("value"));
        rules.range(policy.get("periodSeconds"), 1..=1800);
    }
}
