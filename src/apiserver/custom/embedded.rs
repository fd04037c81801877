//! Fields marked `x-kubernetes-embedded-resource`, which hold a whole object.
//!
//! Upstream: k8s.io/apiextensions-apiserver/pkg/apiserver/schema/objectmeta/validation.go.

use crate::apiserver::decode::wording::type_mismatch;
use crate::apiserver::{Cluster, metadata};
use crate::finding::{Finding, Findings, Place, Rule};
use crate::object::Grammar;
use crate::schema::{Schema, Type};
use crate::tree::Node;

type Test = fn(&str) -> bool;

/// The keys that name an object's type, each with its test and a way out.
const TYPE_KEYS: [(&str, Test, &str); 2] = [
    (
        "apiVersion",
        |text| !text.is_empty() && text.matches('/').count() <= 1,
        "write `group/version`, or `v1` for the core group",
    ),
    (
        "kind",
        |text| Grammar::Dns1035Label.accepts(&text.to_lowercase()),
        "write a name of letters and digits, such as `ConfigMap`",
    ),
];

pub fn check(object: Node, schema: &Schema, cluster: Cluster, findings: &mut Findings) {
    for (key, is_valid, help) in TYPE_KEYS {
        let finding = match object.get(key).map(|node| (node, node.as_str())) {
            None if schema.required.iter().any(|required| **required == *key) => continue,
            None => {
                let message = format!("{} holds an object, which needs `{key}`", object.name());
                Finding::error(Rule::MissingField, Place::missing(object, key), message).help(help)
            }
            Some((node, None)) => {
                type_mismatch(node, &Schema { ty: Some(Type::String), ..Schema::default() })
            }
            Some((_, Some(text))) if is_valid(text) => continue,
            Some((node, Some(_))) => {
                let message = format!("{} is not a valid `{key}`", node.show());
                Finding::error(Rule::InvalidValue, node, message).help(help)
            }
        };
        findings.push(finding.constraint(schema.location.clone(), "the schema embeds an object"));
    }
    metadata::check_embedded(object, cluster, findings);
}
