//! Admission policies and their bindings.
//!
//! Upstream: pkg/apis/admissionregistration/validation/validation.go.

use super::expression::{Yields, check_admission, is_variable_name};
use super::webhook::{check_conditions, check_matching, check_rule};
use crate::apiserver::rules::Rules;
use crate::object::Field;

use crate::apiserver::metadata;
use crate::finding::{Finding, Rule};
use crate::object::Grammar;

pub fn check_validating_policy(policy: Field, rules: &mut Rules) {
    let spec = policy.get("spec");
    check_policy(spec, rules);
    rules.at_least_one(spec, &["validations", "auditAnnotations"]);
    for validation in spec.get("validations").items() {
        let [message, computed] = validation.fields(["message", "messageExpression"]);
        check_admission(validation.get("expression"), Yields::Boolean, rules);
        if computed.is_filled() {
            check_admission(computed, Yields::Text, rules);
        }
        if message.is_filled()
            && (message.str().trim().is_empty() || message.str().trim().contains(['\n', '\r']))
        {
            rules.invalid(message, "must be one line of text");
        }
        rules.one_of_if_set(
            validation.get("reason"),
            &["Forbidden", "Invalid", "RequestEntityTooLarge"],
        );
    }
    let annotations = spec.get("auditAnnotations");
    rules.max_items(annotations, 20);
    rules.unique_field(annotations, "key");
    for annotation in annotations.items() {
        rules.required_name(annotation.get("key"), Grammar::LabelValue);
        check_admission(annotation.get("valueExpression"), Yields::TextOrNull, rules);
        rules.total_bytes(
            annotation.get("valueExpression"),
            annotation.get("valueExpression").str().trim().len(),
            5 * 1024,
        );
    }
}

pub fn check_mutating_policy(policy: Field, rules: &mut Rules) {
    let spec = policy.get("spec");
    check_policy(spec, rules);
    rules.required_one_of(spec.get("reinvocationPolicy"), &["Never", "IfNeeded"]);
    rules.required(spec.get("mutations"));
    for mutation in spec.get("mutations").items() {
        let variants = [("ApplyConfiguration", "applyConfiguration"), ("JSONPatch", "jsonPatch")];
        if let Some(patch) = rules.tagged(mutation, "patchType", &variants) {
            check_admission(patch.get("expression"), Yields::Anything, rules);
        }
    }
    for rule in spec.at(&["matchConstraints", "resourceRules"]).items() {
        if let Some(operation) =
            rule.get("operations").items().find(|operation| operation.str() == "DELETE")
        {
            rules.invalid(operation, "must be an operation that has an object to mutate");
        }
    }
}

fn check_policy(spec: Field, rules: &mut Rules) {
    let [constraints, parameters, variables] =
        spec.fields(["matchConstraints", "paramKind", "variables"]);
    rules.required(constraints.get("resourceRules"));
    check_matched_resources(constraints, rules);
    check_conditions(spec, rules);
    if parameters.is_set() {
        check_parameter_kind(parameters, rules);
    }
    for variable in variables.items() {
        let name = variable.get("name");
        rules.required_name(name, Grammar::CIdentifier);
        if Grammar::CIdentifier.accepts(name.str()) && !is_variable_name(name.str()) {
            rules.invalid(name, "must not be a word that CEL reserves");
        }
        check_admission(variable.get("expression"), Yields::Anything, rules);
    }
}

fn check_parameter_kind(parameters: Field, rules: &mut Rules) {
    let [api_version, kind] = parameters.fields(["apiVersion", "kind"]);
    let (group, version) = api_version.str().split_once('/').unwrap_or(("", api_version.str()));
    let is_valid = (group.is_empty() || Grammar::Subdomain.accepts(group))
        && Grammar::Dns1035Label.accepts(version);
    if rules.required(api_version) && !is_valid {
        rules.invalid(
            api_version,
            "must be a version, or a group and a version such as example.com/v1",
        );
    }
    if rules.required(kind) && !Grammar::Dns1035Label.accepts(&kind.str().to_lowercase()) {
        rules.invalid(kind, "must be the name of a kind, such as ConfigMap");
    }
}

fn check_matched_resources(matched: Field, rules: &mut Rules) {
    check_matching(matched, rules);
    for rule in
        matched.fields(["resourceRules", "excludeResourceRules"]).into_iter().flat_map(Field::items)
    {
        check_rule(rule, rules);
        let names = rule.get("resourceNames");
        names.items().for_each(|name| rules.name(name, Grammar::PathSegment));
        rules.unique(names.items());
    }
}

pub fn check_binding(binding: Field, rules: &mut Rules) {
    let spec = binding.get("spec");
    rules.required_name(spec.get("policyName"), Grammar::Subdomain);
    check_matched_resources(spec.get("matchResources"), rules);
    if let Some(reference) = spec.get("paramRef").present() {
        rules.exactly_one(reference, &["name", "selector"]);
        rules.name(reference.get("name"), Grammar::PathSegment);
        metadata::check_selector(reference.get("selector"), rules);
        let action = reference.get("parameterNotFoundAction");
        if action.is_set() || !binding.get("apiVersion").str().contains("alpha") {
            rules.required_one_of(action, &["Allow", "Deny"]);
        }
    }
    if binding.get("kind").str().starts_with("Validating") && rules.since(27) {
        check_actions(spec.get("validationActions"), rules);
    }
}

fn check_actions(actions: Field, rules: &mut Rules) {
    rules.required(actions);
    rules.each_one_of(actions, &["Deny", "Warn", "Audit"]);
    rules.unique(actions.items());
    let find = |name| actions.items().find(|action| action.str() == name);
    if let (Some(deny), Some(warn)) = (find("Deny"), find("Warn")) {
        let message = "`validationActions` has both \"Deny\" and \"Warn\"";
        rules.push(
            Finding::error(Rule::ConflictingFields, warn, message)
                .related(deny, "this tells the client already")
                .help("keep one of the two"),
        );
    }
}
