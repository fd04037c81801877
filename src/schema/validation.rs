//! One entry of `x-kubernetes-validations`.
//!
//! Upstream: k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1/types_jsonschema.go
//! (ValidationRule).

use std::sync::OnceLock;

use crate::finding::Location;
use crate::tree::Node;
use std::any::Any;

#[derive(Debug, Default)]
pub struct Validation {
    pub rule: Box<str>,
    pub message: Option<Box<str>>,
    pub message_expression: Option<Box<str>>,
    pub field_path: Option<Box<str>>,
    pub reason: Option<Box<str>>,
    pub optional_old_self: bool,
    pub location: Option<Location>,
    /// Where `cel` keeps the rule's program, once it has run.
    pub compiled: OnceLock<&'static (dyn Any + Send + Sync)>,
}

impl Validation {
    pub fn read(entry: Node) -> Self {
        let text = |key| entry.str_at(&[key]).map(Box::from);
        Self {
            rule: text("rule").unwrap_or_default(),
            message: text("message"),
            message_expression: text("messageExpression"),
            field_path: text("fieldPath"),
            reason: text("reason"),
            optional_old_self: entry.get("optionalOldSelf").and_then(Node::as_bool) == Some(true),
            location: Some(Location::of_value(entry.get("rule").unwrap_or(entry))),
            compiled: OnceLock::new(),
        }
    }
}
