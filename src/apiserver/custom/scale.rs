//! The fields that the scale subresource reads, whatever the schema says of them.
//!
//! Upstream: k8s.io/apiextensions-apiserver/pkg/registry/customresource/validator.go
//! (ValidateScaleSpec).

use crate::apiserver::decode::wording::type_mismatch;
use crate::finding::{Finding, Findings, Rule};
use crate::schema::{KindSchema, Schema, Type};
use crate::tree::Node;

const NOTE: &str = "the CRD's scale subresource reads this field";

pub fn check(object: Node, kind: &KindSchema, findings: &mut Findings) {
    let Some(scale) = &kind.scale else { return };
    let replicas = scale.replicas.iter().map(|path| (path, Type::Integer));
    for (path, ty) in replicas.chain(scale.label_selector.iter().map(|path| (path, Type::String))) {
        findings.extend(judge(object, path, ty).map(|finding| finding.note(NOTE)));
    }
}

fn judge(node: Node, path: &[String], ty: Type) -> Option<Finding> {
    let mismatch = |ty| Some(type_mismatch(node, &Schema { ty: Some(ty), ..Schema::default() }));
    match (path, node.as_int()) {
        // The schema's own bounds usually say the same.
        ([], _) if node.is_failed() => None,
        ([_, ..], _) if node.is_null() => None,
        ([key, rest @ ..], _) if node.is_map() => judge(node.get(key)?, rest, ty),
        ([_, ..], _) => mismatch(Type::Object),
        ([], _) if ty == Type::String => node.as_str().map_or_else(|| mismatch(ty), |_| None),
        ([], None) => mismatch(ty),
        ([], Some(replicas)) if (0..=i32::MAX.into()).contains(&replicas) => None,
        ([], Some(_)) => {
            let message =
                format!("{} counts replicas, so it cannot be {}", node.name(), node.show());
            let help = format!("use a value from 0 to {}", i32::MAX);
            Some(Finding::error(Rule::OutOfRange, node, message).help(help))
        }
    }
}
