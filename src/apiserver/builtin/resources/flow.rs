//! FlowSchema and PriorityLevelConfiguration.
//!
//! Upstream: pkg/apis/flowcontrol/validation/validation.go.

use super::webhook::check_wildcard_list;
use crate::apiserver::rules::Rules;
use crate::object::{Field, Grammar};

const VERBS: [&str; 10] = [
    "get",
    "list",
    "watch",
    "create",
    "update",
    "patch",
    "delete",
    "deletecollection",
    "proxy",
    "*",
];
const SUBJECTS: [(&str, &str); 3] =
    [("User", "user"), ("Group", "group"), ("ServiceAccount", "serviceAccount")];

pub fn check_schema(schema: Field, rules: &mut Rules) {
    let (name, spec) = (schema.at(&["metadata", "name"]), schema.get("spec"));
    let precedence = spec.get("matchingPrecedence");
    if !precedence.is_zero() {
        let least = if name.str() == "exempt" || name.is_unknown() { 1 } else { 2 };
        rules.range(precedence, least..=10000);
    }
    rules.required_name(spec.at(&["priorityLevelConfiguration", "name"]), Grammar::Subdomain);
    if let Some(method) = spec.get("distinguisherMethod").present() {
        rules.required_one_of(method.get("type"), &["ByUser", "ByNamespace"]);
    }
    for rule in spec.get("rules").items() {
        rules.required(rule.get("subjects"));
        rule.get("subjects").items().for_each(|subject| check_subject(subject, rules));
        rules.at_least_one(rule, &["resourceRules", "nonResourceRules"]);
        for resources in rule.get("resourceRules").items() {
            check_verbs(resources.get("verbs"), rules);
            check_resources(resources, rules);
        }
        for paths in rule.get("nonResourceRules").items() {
            check_verbs(paths.get("verbs"), rules);
            check_wildcard_list(paths.get("nonResourceURLs"), rules);
            paths.get("nonResourceURLs").items().for_each(|path| check_path(path, rules));
        }
    }
}

fn check_subject(subject: Field, rules: &mut Rules) {
    let Some(identity) = rules.tagged(subject, "kind", &SUBJECTS) else { return };
    let name = identity.get("name");
    rules.required(name);
    if identity.key() == "serviceAccount" {
        rules.required_name(identity.get("namespace"), Grammar::DnsLabel);
        if name.str() != "*" {
            rules.name(name, Grammar::Subdomain);
        }
    }
}

fn check_verbs(verbs: Field, rules: &mut Rules) {
    check_wildcard_list(verbs, rules);
    rules.each_one_of(verbs, &VERBS);
}

fn check_resources(rule: Field, rules: &mut Rules) {
    let [namespaces, cluster_scope] = rule.fields(["namespaces", "clusterScope"]);
    check_wildcard_list(rule.get("apiGroups"), rules);
    check_wildcard_list(rule.get("resources"), rules);
    if namespaces.is_filled() {
        check_wildcard_list(namespaces, rules);
    } else if !cluster_scope.is_true() {
        rules.required_by(namespaces, cluster_scope);
    }
    for namespace in namespaces.items().filter(|namespace| namespace.str() != "*") {
        rules.name_if_set(namespace, Grammar::DnsLabel);
    }
}

fn check_path(path: Field, rules: &mut Rules) {
    let text = path.str();
    let stem = text.strip_suffix("/*").unwrap_or(text);
    if text != "*" && (!text.starts_with('/') || text.contains("//") || stem.contains([' ', '*'])) {
        rules.invalid(path, "must be a path such as /healthz or /healthz/*");
    }
}

pub fn check_level(level: Field, rules: &mut Rules) {
    let (name, spec) = (level.at(&["metadata", "name"]), level.get("spec"));
    let [level_type, limited, exempt] = spec.fields(["type", "limited", "exempt"]);
    if !name.is_unknown() {
        rules.required_one_of(
            level_type,
            if name.str() == "exempt" { &["Exempt"] } else { &["Limited"] },
        );
    }
    for shares in [limited, exempt] {
        rules.non_negative(shares.get("nominalConcurrencyShares"));
        rules.range(shares.get("lendablePercent"), 0..=100);
    }
    if level_type.str() == "Exempt" {
        return rules.forbidden_by(limited, level_type);
    }
    if level_type.str() == "Limited" {
        rules.forbidden_by(exempt, level_type);
        rules.required_by(limited, level_type);
    }
    if limited.is_set() {
        rules.non_negative(limited.get("assuredConcurrencyShares"));
        rules.non_negative(limited.get("borrowingLimitPercent"));
        check_response(limited.get("limitResponse"), rules);
    }
}

fn check_response(response: Field, rules: &mut Rules) {
    let [response_type, queuing] = response.fields(["type", "queuing"]);
    rules.required_one_of(response_type, &["Queue", "Reject"]);
    match response_type.str() {
        "Queue" => rules.required_by(queuing, response_type),
        "Reject" => rules.forbidden_by(queuing, response_type),
        _ => {}
    }
    let [queues, hand, length] = queuing.fields(["queues", "handSize", "queueLengthLimit"]);
    rules.range(queues, 0..=10_000_000);
    rules.non_negative(hand);
    rules.non_negative(length);
    let or_default =
        |field: Field, default| field.int().filter(|value| *value != 0).unwrap_or(default);
    let (queue_count, hand_size) = (or_default(queues, 64), or_default(hand, 8));
    if queue_count < 0 || queuing.is_unknown() {
        return;
    }
    if hand_size > queue_count {
        rules.invalid(
            hand,
            format_args!("must be at most the number of queues, {queue_count} (its default is 8)"),
        );
    } else if ((queue_count as f64).log2() * hand_size as f64).ceil() > 60.0 {
        rules.invalid(
            hand,
            format_args!(
                "must be smaller for {queue_count} queues, as a hand is dealt from 60 bits"
            ),
        );
    }
}
