//! Explains a value that fits none of a schema's forms by the one that its author meant.

use jsonschema::error::ValidationErrorKind as Kind;
use jsonschema::{JsonType, ValidationError};
use serde_json::Value as Json;

use super::{WholeSchema, subject, wording};
use crate::finding::{Finding, Findings, Rule};
use crate::tree::Node;

type Branch<'e> = &'e [ValidationError<'static>];

impl WholeSchema {
    pub(super) fn explain(&self, error: &ValidationError, root: Node) -> Vec<Finding> {
        let Some(node) = subject(error, root) else { return Vec::new() };
        let mut keywords = error.evaluation_path().as_str().split('/');
        // What is not known may decide a condition, a negation or a count of matches either way.
        let is_unsure = self.is_partial
            || node.parent().unwrap_or(node).fields().chain(node.fields()).any(Node::is_opaque);
        if is_unsure && keywords.any(|keyword| matches!(keyword, "then" | "else")) {
            return Vec::new();
        }
        let found = match error.kind() {
            Kind::AnyOf { context } | Kind::OneOfNotValid { context } => {
                self.explain_forms(context, node, root)
            }
            Kind::Not { .. }
            | Kind::OneOfMultipleValid { .. }
            | Kind::UnevaluatedProperties { .. }
                if self.is_partial || node.holds_opaque() =>
            {
                Vec::new()
            }
            kind => wording::findings(kind, node, self.keywords_around(error)),
        };
        let mut certain = Findings::default();
        certain.extend(found);
        certain.into_iter().collect()
    }

    fn explain_forms(
        &self,
        forms: &[Vec<ValidationError<'static>>],
        node: Node,
        root: Node,
    ) -> Vec<Finding> {
        let is_about = |error: &ValidationError, wanted: Node| {
            subject(error, root).is_some_and(|it| it.id() == wanted.id())
        };
        let types_of = |form: Branch| {
            let mut own = form.iter().filter(|error| is_about(error, node));
            own.find_map(|error| {
                if let Kind::Type { kind } = error.kind() {
                    Some(wording::types(kind))
                } else {
                    None
                }
            })
        };
        let fitting: Vec<Branch> =
            forms.iter().map(Vec::as_slice).filter(|form| types_of(form).is_none()).collect();
        if fitting.is_empty() {
            let types: Vec<JsonType> =
                forms.iter().filter_map(|form| types_of(form)).flatten().collect();
            return vec![wording::wrong_type(node, &types)];
        }
        // A field that every form limits to some values, such as `type`, says which form is meant.
        for tag in [node].into_iter().chain(node.fields()) {
            let choices = |form: &Branch| {
                form.iter().filter(|error| is_about(error, tag)).find_map(choices_of)
            };
            if let Some(all) = fitting.iter().map(choices).collect::<Option<Vec<_>>>() {
                return vec![wording::not_among(tag, &all.concat())];
            }
        }
        let is_other_form = |form: Branch| {
            form.iter().any(|error| {
                choices_of(error).is_some()
                    && subject(error, root)
                        .and_then(Node::parent)
                        .is_some_and(|it| it.id() == node.id())
            })
        };
        let explained: Vec<_> = fitting
            .iter()
            .map(|form| {
                (
                    is_other_form(form),
                    form.iter().flat_map(|it| self.explain(it, root)).collect::<Vec<_>>(),
                )
            })
            .collect();
        // A form that fails only on unknown values may well be met.
        if explained.iter().any(|(_, findings)| findings.is_empty()) {
            return Vec::new();
        }
        let distance = |(is_other, findings): &(bool, Vec<Finding>)| {
            let unknown = findings.iter().filter(|it| it.rule == Rule::UnknownField).count();
            (*is_other, unknown, findings.len())
        };
        explained.into_iter().min_by_key(distance).map(|(_, findings)| findings).unwrap_or_default()
    }
}

fn choices_of(error: &ValidationError) -> Option<Vec<Json>> {
    match error.kind() {
        Kind::Constant { expected_value } => Some(vec![Json::clone(expected_value)]),
        Kind::Enum { options } => options.as_array().cloned(),
        _ => None,
    }
}
