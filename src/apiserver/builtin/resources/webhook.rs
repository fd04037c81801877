//! Webhook configurations, and what admission policies share with them.
//!
//! Upstream: pkg/apis/admissionregistration/validation/validation.go.

use foldhash::HashSet;

use super::expression::{Yields, check_admission};
use crate::apiserver::metadata;
use crate::apiserver::rules::Rules;
use crate::finding::{Finding, Rule};
use crate::go::url;
use crate::object::{Field, Grammar};

pub fn check(configuration: Field, rules: &mut Rules) {
    let is_beta = configuration.get("apiVersion").str().ends_with("beta1");
    let webhooks = configuration.get("webhooks");
    if !is_beta {
        rules.unique_field(webhooks, "name");
    }
    for webhook in webhooks.items() {
        let [name, side_effects, versions] =
            webhook.fields(["name", "sideEffects", "admissionReviewVersions"]);
        rules.required_name(name, Grammar::Subdomain);
        if Grammar::Subdomain.accepts(name.str()) && name.str().split('.').count() < 3 {
            rules.push(Rules::unmet(
                Rule::InvalidName,
                name,
                "must have at least three parts, as pods.example.com has",
            ));
        }
        if is_beta {
            rules.one_of_if_set(side_effects, &["None", "NoneOnDryRun", "Some", "Unknown"]);
        } else {
            rules.required_one_of(side_effects, &["None", "NoneOnDryRun"]);
        }
        if !is_beta || versions.is_filled() {
            check_review_versions(versions, rules);
        }
        rules.range(webhook.get("timeoutSeconds"), 1..=30);
        rules.one_of_if_set(webhook.get("reinvocationPolicy"), &["Never", "IfNeeded"]);
        webhook.get("rules").items().for_each(|rule| check_rule(rule, rules));
        check_client(webhook.get("clientConfig"), rules);
        check_matching(webhook, rules);
        check_conditions(webhook, rules);
    }
}

/// Judges the fields that narrow which requests match.
pub fn check_matching(parent: Field, rules: &mut Rules) {
    rules.one_of_if_set(parent.get("matchPolicy"), &["Equivalent", "Exact"]);
    metadata::check_selector(parent.get("namespaceSelector"), rules);
    metadata::check_selector(parent.get("objectSelector"), rules);
}

/// Judges `matchConditions`, and the `failurePolicy` that applies when one cannot be evaluated.
pub fn check_conditions(parent: Field, rules: &mut Rules) {
    rules.one_of_if_set(parent.get("failurePolicy"), &["Fail", "Ignore"]);
    let conditions = parent.get("matchConditions");
    rules.max_items(conditions, 64);
    rules.unique_field(conditions, "name");
    for condition in conditions.items() {
        rules.required_name(condition.get("name"), Grammar::QualifiedName);
        check_admission(condition.get("expression"), Yields::Boolean, rules);
    }
}

fn check_review_versions(versions: Field, rules: &mut Rules) {
    versions.items().for_each(|version| rules.name_if_set(version, Grammar::Dns1035Label));
    rules.unique(versions.items());
    let is_known =
        |version: Field| matches!(version.str(), "v1" | "v1beta1") || version.is_unknown();
    if rules.required(versions) && !versions.items().any(is_known) {
        rules.invalid(versions, "must include \"v1\" or \"v1beta1\"");
    }
}

pub fn check_rule(rule: Field, rules: &mut Rules) {
    let [operations, groups, versions, resources] =
        rule.fields(["operations", "apiGroups", "apiVersions", "resources"]);
    rules.each_one_of(operations, &["CREATE", "UPDATE", "DELETE", "CONNECT", "*"]);
    for list in [operations, groups, versions] {
        check_wildcard_list(list, rules);
    }
    rules.required(resources);
    for item in versions.items().chain(resources.items()) {
        rules.required(item);
    }
    check_overlaps(resources, rules);
    rules.one_of_if_set(rule.get("scope"), &["Cluster", "Namespaced", "*"]);
}

/// Judges a required list in which `*` must stand alone.
pub fn check_wildcard_list(list: Field, rules: &mut Rules) {
    if rules.required(list)
        && list.len() > 1
        && let Some(wildcard) = list.items().find(|item| item.str() == "*")
    {
        let message = format!("\"*\" must be the only item of {}", list.name());
        rules.push(
            Finding::error(Rule::ConflictingFields, wildcard, message)
                .help("remove it, or the others"),
        );
    }
}

/// Reports a resource that a wildcard covers already, as far as the server notices: it looks only
/// at earlier wildcards for a subresource, and only at the last plain resource for `*`.
fn check_overlaps(resources: Field, rules: &mut Rules) {
    let mut report = |item: Field, wildcard: &str| {
        let message = format!("{} overlaps with \"{wildcard}\"", item.show());
        rules.push(
            Finding::error(Rule::ConflictingFields, item, message).help("keep one of the two"),
        );
    };
    let has = |name| resources.items().any(|item| item.str() == name);
    if has("*/*") {
        let first = resources.items().position(|item| item.str() == "*/*");
        if let Some((_, other)) =
            resources.items().enumerate().find(|(index, _)| Some(*index) != first)
        {
            report(other, "*/*");
        }
        return;
    }
    let last_plain =
        resources.items().filter(|item| item.is_filled() && !item.str().contains('/')).last();
    if has("*")
        && let Some(item) = last_plain.filter(|item| item.str() != "*")
    {
        report(item, "*");
    }
    let mut earlier = HashSet::default();
    for item in resources.items() {
        let Some((resource, subresource)) = item.str().split_once('/') else { continue };
        if let Some((one, other)) = [(resource, "*"), ("*", subresource)]
            .into_iter()
            .find(|wildcard| earlier.contains(wildcard))
        {
            report(item, &format!("{one}/{other}"));
        }
        earlier.insert((resource, subresource));
    }
}

fn check_client(client: Field, rules: &mut Rules) {
    let Some(target) = rules.exactly_one(client, &["service", "url"]) else { return };
    if target.key() == "url" {
        return check_url(target, rules);
    }
    if client.get("url").is_set() && !client.get("url").is_filled() {
        rules.forbidden_by(target, client.get("url"));
    }
    rules.all_required(target, &["name", "namespace"]);
    rules.port(target.get("port"));
    let path = target.get("path");
    let Some(steps) = path.str().strip_prefix('/') else {
        if path.is_filled() {
            rules.invalid(path, "must start with `/`");
        }
        return;
    };
    let mut each = steps.strip_suffix('/').unwrap_or(steps).split('/');
    if !steps.is_empty() && !each.all(|step| Grammar::Subdomain.accepts(step)) {
        rules.invalid(
            path,
            "must have only lower-case letters, digits, hyphens and dots between single slashes",
        );
    }
}

fn check_url(field: Field, rules: &mut Rules) {
    let demand = match url::parse(field.str()) {
        None => "must be a URL",
        Some(url) if url.scheme != "https" => "must start with https://",
        Some(url) if url.host.is_empty() => "must name a host",
        Some(url) if url.user.is_some() => "must not hold a user or password",
        Some(url) if !url.query.is_empty() => "must not have a query",
        Some(url) if !url.fragment.is_empty() => "must not have a fragment",
        Some(_) => return,
    };
    // The text is left out, as it may hold a password.
    rules.push(Finding::error(Rule::InvalidFormat, field, format!("`url` {demand}")));
}
