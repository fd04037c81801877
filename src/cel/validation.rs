//! One entry of `x-kubernetes-validations`.

use std::sync::OnceLock;

use super::engine::Program;
use crate::finding::Location;
use crate::yaml::Node;

#[derive(Debug, Default)]
pub struct Validation {
    pub rule: Box<str>,
    pub message: Option<Box<str>>,
    pub message_expression: Option<Box<str>>,
    pub field_path: Option<Box<str>>,
    pub reason: Option<Box<str>>,
    pub optional_old_self: bool,
    pub location: Option<Location>,
    /// Filled when the rule first runs.
    pub compiled: OnceLock<&'static Result<Program, String>>,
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

    /// The rule's program, or why it has none.
    pub(super) fn program(&self) -> &'static Result<Program, String> {
        self.compiled.get_or_init(|| Program::of(&self.rule))
    }
}
