//! Workload, PodGroup and CompositePodGroup, which schedule pods together.
//!
//! Upstream: pkg/apis/scheduling/validation/validation.go.

use super::scheduling::HIGHEST_USER_PRIORITY;
use crate::apiserver::rules::Rules;
use crate::object::{Field, Grammar};

/// The lists of templates. The first release of the API has `podGroups`.
const TEMPLATE_LISTS: [&str; 3] = ["podGroups", "podGroupTemplates", "compositePodGroupTemplates"];

pub fn check_workload(workload: Field, rules: &mut Rules) {
    let spec = workload.get("spec");
    if let Some(controller) = spec.get("controllerRef").present() {
        rules.name(controller.get("apiGroup"), Grammar::Subdomain);
        rules.required_name(controller.get("kind"), Grammar::PathSegment);
        rules.required_name(controller.get("name"), Grammar::PathSegment);
    }
    rules.exactly_one(
        spec,
        if rules.since(36) { &TEMPLATE_LISTS[1..] } else { &TEMPLATE_LISTS[..1] },
    );
    check_templates(spec, rules);
}

fn check_templates(parent: Field, rules: &mut Rules) {
    for templates in parent.fields(TEMPLATE_LISTS) {
        rules.named_items(templates, 8);
        for template in templates.items() {
            check_group_spec(template, rules);
            check_templates(template, rules);
        }
    }
}

pub fn check_group(group: Field, rules: &mut Rules) {
    check_group_spec(group.get("spec"), rules);
}

fn check_group_spec(spec: Field, rules: &mut Rules) {
    let policy = spec.get(if rules.since(36) { "schedulingPolicy" } else { "policy" });
    rules.exactly_one(policy, &["basic", "gang"]);
    for least in policy.get("gang").fields(["minCount", "minGroupCount"]) {
        rules.positive(least);
    }
    rules.name(spec.get("priorityClassName"), Grammar::Subdomain);
    rules.range(spec.get("priority"), i32::MIN.into()..=HIGHEST_USER_PRIORITY);
    let claims = spec.get("resourceClaims");
    rules.named_items(claims, 4);
    for claim in claims.items() {
        if let Some(source) =
            rules.exactly_one(claim, &["resourceClaimName", "resourceClaimTemplateName"])
        {
            rules.name(source, Grammar::Subdomain);
        }
    }
}
