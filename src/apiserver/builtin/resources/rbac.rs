//! Roles and their bindings.
//!
//! Upstream: pkg/apis/rbac/validation/validation.go.

use crate::apiserver::metadata;
use crate::apiserver::rules::{Pair, Rules};
use crate::object::{Field, Grammar};

const GROUP: &str = "rbac.authorization.k8s.io";

pub fn check_role(role: Field, rules: &mut Rules) {
    for rule in role.get("rules").items() {
        rules.required(rule.get("verbs"));
        let urls = rule.get("nonResourceURLs");
        if !urls.is_filled() {
            let groups = rule.get("apiGroups");
            if !groups.is_filled() {
                rules.push(
                    Rules::missing(groups)
                        .help("list the groups; the core group is written `apiGroups: [\"\"]`"),
                );
            }
            rules.required(rule.get("resources"));
        } else if role.get("kind").str() == "Role" {
            rules.push(Rules::refused(urls, "in a Role").help("move this rule to a ClusterRole"));
        } else if let Some(other) = rule
            .fields(["resources", "apiGroups", "resourceNames"])
            .into_iter()
            .find(|field| field.is_filled())
        {
            let finding = Rules::refused(urls, format_args!("beside {}", other.name()));
            rules.push(
                finding.related(other, "this is for resources").help("split the rule in two"),
            );
        }
    }
    if let Some(aggregation) = role.get("aggregationRule").present() {
        let selectors = aggregation.get("clusterRoleSelectors");
        rules.required(selectors);
        selectors.items().for_each(|selector| metadata::check_selector(selector, rules));
    }
}

pub fn check_binding(binding: Field, rules: &mut Rules) {
    let is_namespaced = binding.get("kind").str() == "RoleBinding";
    let role = binding.get("roleRef");
    rules.one_of(role.get("apiGroup"), &[GROUP]);
    rules.required_one_of(
        role.get("kind"),
        if is_namespaced { &["Role", "ClusterRole"] } else { &["ClusterRole"] },
    );
    rules.required_name(role.get("name"), Grammar::PathSegment);
    for subject in binding.get("subjects").items() {
        let [kind, name, group, namespace] =
            subject.fields(["kind", "name", "apiGroup", "namespace"]);
        rules.required_one_of(kind, &["ServiceAccount", "User", "Group"]);
        rules.required(name);
        match kind.str() {
            "ServiceAccount" => {
                rules.name(name, Grammar::Subdomain);
                rules.forbidden_by(group, kind);
                if !is_namespaced {
                    rules.required_by(namespace, kind);
                }
            }
            "User" | "Group" => rules.one_of(group, &[GROUP]),
            _ => {}
        }
    }
}

pub fn check_binding_update(binding: Pair, rules: &mut Rules) {
    let reason = "a binding keeps the role that it was created for";
    binding.get("roleRef").fixed_with(&[("apiGroup", GROUP)], reason, rules);
}
