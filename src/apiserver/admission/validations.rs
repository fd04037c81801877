//! The body of a policy that validates with CEL: its conditions, variables and validations.
//!
//! Upstream: k8s.io/apiserver/pkg/admission/plugin/policy/validating/validator.go and
//! pkg/admission/plugin/webhook/matchconditions/matcher.go there.

use bumpalo::Bump;

use super::author::{Refusal, Ruling};
use super::expressions::{Context, Evaluator, Expression, Failure, read_variables};
use super::selector::Known;
use crate::cel::engine::{Value, Variable};
use crate::object::Field;

/// The server's limit on what a `messageExpression` gives.
const MAX_MESSAGE_BYTES: usize = 5 * 1024;

pub struct Conditions {
    expressions: Vec<Expression>,
    sees_namespace: bool,
}

pub struct Validations {
    variables: Vec<Variable>,
    validations: Vec<Validation>,
    /// They decide nothing, but may fail.
    annotations: Vec<Expression>,
}

struct Validation {
    expression: Expression,
    message: String,
    computed_message: Option<Expression>,
}

impl Conditions {
    /// The server's conditions get a null for `namespaceObject`.
    pub fn new(expressions: Vec<Expression>) -> Self {
        Self { expressions, sees_namespace: false }
    }

    pub fn seeing_the_namespace(self) -> Self {
        Self { sees_namespace: true, ..self }
    }

    /// One false condition skips the policy, whatever becomes of the others. The error is the
    /// refusal for one that fails.
    pub fn hold(&self, context: Context, fails_closed: bool) -> Result<Known, Ruling> {
        if self.expressions.is_empty() {
            return Ok(Ok(true));
        }
        let arena = Bump::new();
        let evaluator = if self.sees_namespace {
            Evaluator::new(&arena, context, &[])
        } else {
            Evaluator::with_namespace(&arena, context, &[], None)
        };
        let (mut known, mut failed) = (Ok(true), None);
        for condition in &self.expressions {
            match evaluator.test(condition) {
                Ok(true) => {}
                Ok(false) => return Ok(Ok(false)),
                Err(Failure::Unknown(gap)) => known = Err(gap),
                Err(error) => failed = failed.or(Some((error, condition))),
            }
        }
        let Some((error, condition)) = failed else { return Ok(known) };
        let error = known.map_or_else(Failure::Unknown, |_| error);
        error.ruling(condition, fails_closed, context.review).map_or(Ok(Ok(false)), Err)
    }
}

impl Validations {
    /// `key` names the list of validations in `spec`.
    pub fn read(spec: Field, key: &str) -> Self {
        let validation = |item: Field| Validation {
            expression: Expression::read(item.get("expression")),
            message: item.get("message").str().trim().into(),
            computed_message: Some(item.get("messageExpression"))
                .filter(|it| it.is_filled())
                .map(Expression::read),
        };
        let annotations = spec.get("auditAnnotations").items();
        Self {
            variables: read_variables(spec.get("variables")),
            validations: spec.get(key).items().map(validation).collect(),
            annotations: annotations
                .map(|item| Expression::read(item.get("valueExpression")))
                .collect(),
        }
    }

    /// Gives a message to the validations that have none.
    pub fn default_message(&mut self, message: &str) {
        for validation in self.validations.iter_mut().filter(|it| it.message.is_empty()) {
            validation.message = message.into();
        }
    }

    pub fn check(&self, context: Context, fails_closed: bool) -> Vec<Ruling> {
        let arena = Bump::new();
        let evaluator = Evaluator::new(&arena, context, &self.variables);
        let mut rulings = Vec::new();
        for validation in &self.validations {
            match evaluator.test(&validation.expression) {
                Ok(true) => {}
                Ok(false) => rulings.push(validation.refusal(&evaluator).into()),
                Err(failure) => rulings.extend(failure.ruling(
                    &validation.expression,
                    fails_closed,
                    context.review,
                )),
            }
        }
        rulings
    }

    /// The refusals for annotations that fail, which hold under any action.
    pub fn check_annotations(&self, context: Context) -> Vec<Ruling> {
        if self.annotations.is_empty() {
            return Vec::new();
        }
        let arena = Bump::new();
        let evaluator = Evaluator::new(&arena, context, &self.variables);
        let failure_of = |annotation| match evaluator.value(annotation) {
            Err(error @ Failure::Error { .. }) => error.ruling(annotation, true, context.review),
            _ => None,
        };
        self.annotations.iter().filter_map(failure_of).collect()
    }
}

impl Validation {
    fn refusal<'a>(&'a self, evaluator: &Evaluator<'a>) -> Refusal {
        let (place, note) = (evaluator.place(), evaluator.note_on_default());
        let written = Some(self.message.clone()).filter(|message| !message.is_empty());
        let computed = self.computed(evaluator);
        let is_computed = computed.is_some();
        let message = computed
            .or(written)
            .unwrap_or_else(|| format!("{} does not hold", self.expression.shown()));
        Refusal {
            is_computed,
            notes: note.into_iter().collect(),
            ..Refusal::new(place, message, self.expression.citation())
        }
    }

    fn computed<'a>(&'a self, evaluator: &Evaluator<'a>) -> Option<String> {
        let Ok(Value::Str(message)) = evaluator.value(self.computed_message.as_ref()?) else {
            return None;
        };
        let message = message.trim();
        let is_usable = (1..=MAX_MESSAGE_BYTES).contains(&message.len()) && !message.contains('\n');
        (is_usable && !evaluator.run.has_read_secret()).then(|| message.into())
    }
}
