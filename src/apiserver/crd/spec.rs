//! A CRD's identity: its group, names and scope.
//!
//! Upstream: k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/validation/validation.go
//! (validateCustomResourceDefinitionSpec, ValidateCustomResourceDefinitionNames).

use super::Crd;
use crate::apiserver::rules::Rules;
use crate::finding::{Finding, Rule, replace_value};
use crate::go;
use crate::object::{Field, Grammar};
use crate::text::quoted;

const APPROVAL: &str = "api-approved.kubernetes.io";
const PROTECTED_DOMAINS: [&str; 2] = ["k8s.io", "kubernetes.io"];

pub fn check(crd: Crd, rules: &mut Rules) {
    let [group, names, scope, preserves] =
        crd.spec.fields(["group", "names", "scope", "preserveUnknownFields"]);
    check_group(group, rules);
    if rules.required(names) {
        check_names(names, rules);
    }
    check_object_name(crd, group, names.get("plural"), rules);
    if crd.is_v1beta1 {
        return rules.one_of(scope, &["Cluster", "Namespaced"]);
    }
    rules.required_one_of(scope, &["Cluster", "Namespaced"]);
    check_approval(crd, group, rules);
    if preserves.is_true() {
        let message = "`preserveUnknownFields` cannot be true in a new CRD";
        rules.push(
            Finding::error(Rule::InvalidCrd, preserves, message).help(
                "remove it, and set `x-kubernetes-preserve-unknown-fields: true` in the schema",
            ),
        );
    }
}

fn is_valid_group(group: &str) -> bool {
    Grammar::Subdomain.accepts(group) && group.contains('.')
}

fn check_group(group: Field, rules: &mut Rules) {
    rules.required_name(group, Grammar::Subdomain);
    if Grammar::Subdomain.accepts(group.str()) && !is_valid_group(group.str()) {
        let example = quoted(&format!("{}.example.com", group.str()));
        let finding = Rules::unmet(Rule::InvalidName, group, "must be a domain with a dot in it");
        rules.push(finding.help(format!("use a domain of your own, such as {example}")));
    }
}

fn check_names(names: Field, rules: &mut Rules) {
    let [plural, singular, kind, list_kind] =
        names.fields(["plural", "singular", "kind", "listKind"]);
    rules.required_name(plural, Grammar::Dns1035Label);
    rules.name(singular, Grammar::Dns1035Label);
    for name in names.get("shortNames").items().chain(names.get("categories").items()) {
        rules.name_if_set(name, Grammar::Dns1035Label);
    }
    if rules.required(kind) && check_kind(kind, kind.str(), rules) && !list_kind.is_filled() {
        check_kind(kind, &format!("{}List", kind.str()), rules);
    }
    if list_kind.is_filled()
        && check_kind(list_kind, list_kind.str(), rules)
        && list_kind.str() == kind.str()
    {
        rules.push(
            Finding::error(Rule::InvalidCrd, list_kind, "`listKind` must differ from `kind`")
                .related(kind, "the same name")
                .help(format!(
                    "remove it, and it becomes {}",
                    quoted(&format!("{}List", kind.str()))
                )),
        );
    }
}

/// Judges a kind that `field` holds or gives rise to, and says whether it is valid.
pub fn check_kind(field: Field, kind: &str, rules: &mut Rules) -> bool {
    let Err(flaw) = Grammar::Dns1035Label.judge(&kind.to_lowercase()) else { return true };
    let subject = if kind == field.str() { field.name() } else { "the default `listKind`".into() };
    let message = format!("{subject} cannot be {}: it {flaw}", quoted(kind));
    let help = "use at most 63 letters and digits, and start with a letter";
    rules.push(Finding::error(Rule::InvalidName, field, message).help(help));
    false
}

fn check_object_name(crd: Crd, group: Field, plural: Field, rules: &mut Rules) {
    let [name, prefix] = crd.root.get("metadata").fields(["name", "generateName"]);
    // A part that is itself wrong has been reported, and may be the only mistake.
    if !is_valid_group(group.str()) || !Grammar::Dns1035Label.accepts(plural.str()) {
        return;
    }
    let wanted = format!("{}.{}", plural.str(), group.str());
    let is_wrong = name.str() != wanted && Grammar::Subdomain.accepts(name.str());
    if is_wrong {
        let demand = format!("must be the plural, a dot and the group: {}", quoted(&wanted));
        let fix = name.node().and_then(|name| replace_value(name, wanted.clone(), false));
        rules.push(
            Rules::unmet(Rule::InvalidCrd, name, demand)
                .related(plural, "the plural")
                .related(group, "the group")
                .fix(fix),
        );
    }
    if prefix.is_filled() && prefix.str() != wanted {
        let finding = Rules::refused(prefix, "on a CRD, whose name is fixed");
        rules.push(finding.help(format!("write `name: {wanted}` alone")));
    }
}

fn check_approval(crd: Crd, group: Field, rules: &mut Rules) {
    let is_protected = PROTECTED_DOMAINS.iter().any(|domain| {
        group.str().strip_suffix(domain).is_some_and(|rest| rest.is_empty() || rest.ends_with('.'))
    });
    let approval = crd.root.at(&["metadata", "annotations", APPROVAL]);
    let is_link = go::url::parse_request_uri(approval.str())
        .is_some_and(|url| !url.scheme.is_empty() && !url.host.is_empty());
    if !is_protected || is_link || approval.str().starts_with("unapproved") {
        return;
    }
    let finding = if approval.is_filled() {
        Rules::unmet(Rule::InvalidCrd, approval, "must be a URL or start with \"unapproved\"")
    } else {
        let message = format!("the group {} needs the annotation `{APPROVAL}`", group.show());
        Finding::error(Rule::InvalidCrd, approval, message)
    };
    rules.push(finding.related(group, "this domain is reserved for Kubernetes").help(
        "use a group of your own, or set the annotation to the URL of the API's approval or to \
         \"unapproved, \" and a reason",
    ));
}
