//! ObjectMeta: names, labels, annotations, owners and finalizers.
//!
//! Upstream: k8s.io/apimachinery/pkg/api/validation/objectmeta.go (ValidateObjectMetaAccessor).

mod labels;
mod naming;

pub use labels::{
    check_annotations, check_labels, check_selector, selector_is_empty, unmet_label,
    unmet_requirement,
};

use super::Cluster;
use super::rules::Rules;
use crate::finding::{Finding, Findings, Rule};
use crate::object::{Field, Grammar, split_api_version};
use crate::tree::Node;
use naming::Naming;

/// The finalizers that built-in kinds may use without a domain.
const STANDARD_FINALIZERS: [&str; 3] = ["kubernetes", "orphan", "foregroundDeletion"];

/// Judges the decoded `metadata` of an object of any kind, by that kind's rule for names.
/// `namespaced` is `None` where the kind's scope is unknown.
pub fn validate(object: Node, namespaced: Option<bool>, rules: &mut Rules) {
    let [api_version, kind, metadata] =
        Field::from(object).fields(["apiVersion", "kind", "metadata"]);
    let (group, _) = split_api_version(api_version.str());
    let Some(mut naming) = Naming::of(group, kind.str(), rules.release) else { return };
    if group.contains('.')
        && !naming.grammar.accepts(metadata.get("name").str())
        && rules.cluster.packs.takes_any_name(group, kind.str())
    {
        naming.grammar = Grammar::PathSegment;
    }
    naming.check(metadata, rules);
    // The server drops the namespace of a cluster-scoped object unread.
    let namespace = metadata.get("namespace");
    match namespaced {
        Some(true) => rules.name(namespace, Grammar::DnsLabel),
        Some(false) => {}
        None => rules.as_warnings(|rules| rules.name(namespace, Grammar::DnsLabel)),
    }
    check_all_but_names(metadata, rules);
    // Most other kinds have their generation set by the server.
    if matches!(
        (group, kind.str()),
        ("", "ConfigMap" | "Secret" | "Service" | "ServiceAccount")
            | ("rbac.authorization.k8s.io", _)
    ) {
        rules.non_negative(metadata.get("generation"));
    }
    if naming.has_strict_finalizers {
        metadata.get("finalizers").items().for_each(|name| check_finalizer_domain(name, rules));
    }
}

/// Judges the `metadata` of a resource embedded in a custom resource, which need not have a name.
pub fn check_embedded(object: Node, cluster: Cluster, findings: &mut Findings) {
    let rules = &mut Rules::new(cluster, findings);
    let metadata = Field::from(object).get("metadata");
    rules.name(metadata.get("name"), Grammar::PathSegment);
    naming::check_prefix(metadata.get("generateName"), Grammar::PathSegment, rules);
    rules.name(metadata.get("namespace"), Grammar::DnsLabel);
    rules.non_negative(metadata.get("generation"));
    check_all_but_names(metadata, rules);
}

/// Judges the `metadata` of a template, of which only labels and annotations count.
pub fn check_template(metadata: Field, rules: &mut Rules) {
    check_labels(metadata.get("labels"), rules);
    check_annotations(metadata.get("annotations"), rules);
}

/// Reports a finalizer that is a valid name, but neither has a domain nor is Kubernetes' own.
pub fn check_finalizer_domain(finalizer: Field, rules: &mut Rules) {
    let name = finalizer.str();
    if !name.contains('/')
        && !STANDARD_FINALIZERS.contains(&name)
        && Grammar::QualifiedName.accepts(name)
    {
        let message = format!("the finalizer {} has no domain", finalizer.show());
        let help = format!("put your domain before it, as in \"example.com/{name}\"");
        rules.push(Finding::error(Rule::InvalidName, finalizer, message).help(help));
    }
}

fn check_all_but_names(metadata: Field, rules: &mut Rules) {
    check_template(metadata, rules);
    check_cluster_name(metadata.get("clusterName"), rules);
    check_owners(metadata.get("ownerReferences"), rules);
    let finalizers = metadata.get("finalizers");
    finalizers.items().for_each(|name| rules.name_if_set(name, Grammar::QualifiedName));
    let find = |name| finalizers.items().find(|finalizer| finalizer.str() == name);
    if let (Some(orphan), Some(foreground)) = (find("orphan"), find("foregroundDeletion")) {
        let message = "`finalizers` has both \"orphan\" and \"foregroundDeletion\"";
        rules.push(
            Finding::error(Rule::ConflictingFields, foreground, message)
                .related(orphan, "this keeps the dependents that the other deletes")
                .help("keep one of the two"),
        );
    }
}

/// The one field that `metadata` has lost. In a built-in kind, decoding has reported it.
fn check_cluster_name(field: Field, rules: &mut Rules) {
    if field.is_written() && rules.since(25) && !field.is_unknown() {
        let message = format!(
            "Kubernetes {} has no field `clusterName`: it existed until 1.24",
            rules.release
        );
        let help = "remove it, or pass --kubernetes-version with the cluster's release";
        rules.push(Finding::error(Rule::UnknownField, field.key_place(), message).help(help));
    }
}

fn check_owners(owners: Field, rules: &mut Rules) {
    let mut controller = None;
    for owner in owners.items() {
        let [api_version, kind] = owner.fields(["apiVersion", "kind"]);
        rules.all_required(owner, &["apiVersion", "kind", "name", "uid"]);
        if api_version.str().ends_with('/') || api_version.str().matches('/').count() > 1 {
            rules.invalid(
                api_version,
                "must be a version, or a group and a version such as apps/v1",
            );
        }
        if (api_version.str(), kind.str()) == ("v1", "Event") {
            rules.invalid(kind, "must be a kind that can own objects");
        }
        let flag = owner.get("controller");
        // The server drops an exact repeat of an owner.
        if flag.is_true()
            && let Some(first) = controller.replace(flag)
            && first.parent() != flag.parent()
        {
            rules.push(
                Finding::error(
                    Rule::ConflictingFields,
                    flag,
                    "only one owner can be the controller",
                )
                .related(first, "this owner is the controller already")
                .help("set `controller: true` on one owner only"),
            );
        }
    }
}
