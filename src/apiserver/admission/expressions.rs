//! Evaluates the CEL expressions of one policy over one request.
//!
//! Upstream: k8s.io/apiserver/pkg/admission/plugin/cel/activation.go.

use bumpalo::Bump;

use super::author::{Refusal, Ruling, Standing, on_one_line, whole};
use super::review::Review;
use crate::cel::Environment;
use crate::cel::engine::{
    Outcome, Program, Run, Status, Stop, Touch, Trace, UNSTRUCTURED, Value, Variable, Variables,
    View,
};
use crate::finding::{Gap, Location, Place};
use crate::object::Field;
use crate::text::code;
use crate::tree::{Node, Style};

pub struct Expression {
    program: &'static Result<Program, String>,
    text: String,
    pub location: Location,
}

impl Expression {
    pub fn read(field: Field) -> Self {
        static OPAQUE: std::sync::LazyLock<Result<Program, String>> =
            std::sync::LazyLock::new(|| Err("it holds a placeholder".into()));
        let program = if field.is_unknown() {
            &OPAQUE
        } else {
            Program::of(field.str(), Environment::Admission)
        };
        Self { program, text: field.str().into(), location: Place::from(field).location }
    }

    /// The `expression` of each item of a list.
    pub fn read_all(list: Field) -> Vec<Self> {
        list.items().map(|item| Self::read(item.get("expression"))).collect()
    }

    pub fn citation(&self) -> (Location, String) {
        (self.location.clone(), format!("the rule is {}", self.shown()))
    }

    pub fn shown(&self) -> String {
        code(&on_one_line(&self.text))
    }
}

pub fn read_variables(list: Field) -> Vec<Variable> {
    let variable = |item: Field| Variable {
        name: item.get("name").str().into(),
        program: Expression::read(item.get("expression")).program,
    };
    list.items().map(variable).collect()
}

/// What one policy's expressions are given, beside the request.
#[derive(Clone, Copy)]
pub struct Context<'a> {
    pub review: &'a Review<'a>,
    pub standing: Standing,
    pub params: Option<Node<'a>>,
}

/// Why an expression has no value.
pub enum Failure {
    /// It fails on the server too.
    Error {
        place: Place,
        reason: String,
        help: Option<String>,
    },
    Unknown(Gap),
}

pub struct Evaluator<'a> {
    pub run: Run<'a>,
    pub review: &'a Review<'a>,
}

impl<'a> Evaluator<'a> {
    pub fn new(arena: &'a Bump, context: Context<'a>, variables: &'a [Variable]) -> Self {
        let namespace = context.review.namespace_object(context.standing);
        Self::with_namespace(arena, context, variables, namespace)
    }

    pub fn with_namespace(
        arena: &'a Bump,
        context: Context<'a>,
        variables: &'a [Variable],
        namespace: Option<Node<'a>>,
    ) -> Self {
        let Context { review, params, .. } = context;
        let mut run = Run::new(arena, Status::AsWritten, review.work.get());
        let value = |name: &&str| {
            let node = match *name {
                "object" => Some(review.object),
                "oldObject" => review.old,
                "request" => Some(review.request()),
                "namespaceObject" => namespace,
                _ => params,
            };
            node.map_or(Ok(Value::Null), |node| View { node, schema: &UNSTRUCTURED }.read(&run))
        };
        let arguments: Vec<_> = Environment::Admission.variables().iter().map(value).collect();
        run.variables = Variables::new(variables, run.keep_all(&arguments));
        run.trace = Some(Trace { judged: Some(review.object.document()), ..Trace::default() });
        Self { run, review }
    }

    pub fn value(&self, expression: &'a Expression) -> Result<Value<'a>, Failure> {
        self.run.set_last_touch(None);
        let outcome = self.run.expression(expression.program);
        self.settle(outcome)
    }

    pub fn test(&self, expression: &'a Expression) -> Result<bool, Failure> {
        match self.value(expression)? {
            Value::Bool(holds) => Ok(holds),
            _ => Err(self.error("its result is not a boolean")),
        }
    }

    /// Counts the work that was done, and puts a stop into words.
    pub fn settle<T>(&self, outcome: Outcome<'a, T>) -> Result<T, Failure> {
        self.review.work.set(self.review.work.get().max(self.run.meter().work));
        outcome.map_err(|stop| match stop {
            Stop::Error(_) | Stop::Missing(_) if self.run.has_read_secret() => {
                self.error("it cannot use a value")
            }
            Stop::Error(reason) => self.error(reason),
            Stop::Missing((map, key)) => self.missing(*map, key),
            Stop::Mismatch => self.error("a value has a type that it does not expect"),
            Stop::TooCostly => self.error("it costs more than the server allows"),
            Stop::TooLong => Failure::Unknown(Gap::TooLong),
            Stop::Unsupported(_) => Failure::Unknown(Gap::Unsupported),
            Stop::Undeclared(name) => Failure::Unknown(gap_of_name(name)),
            Stop::Unknown => {
                let opaque = self.run.trace.as_ref().and_then(|trace| trace.unknown.get());
                Failure::Unknown(opaque.map_or(Gap::Placeholder, |node| self.review.gap_of(node)))
            }
        })
    }

    pub fn error(&self, reason: &str) -> Failure {
        Failure::Error { place: self.place(), reason: reason.into(), help: None }
    }

    fn missing(&self, map: Node, key: &str) -> Failure {
        let (object, name) = (self.review.object, code(key));
        if !std::ptr::eq(map.document(), object.document()) {
            let path = code(&map.path_of_field(key));
            return self
                .error(&format!("it reads {path} of another object, where that is not set"));
        }
        let help = format!(
            "set {name}, or guard it with `has()` in the policy; the server drops most fields that are empty or false"
        );
        let reason = format!("it reads {name}, which is not set");
        Failure::Error { place: Place::missing(map, key), reason, help: Some(help) }
    }

    /// The field that decided the latest expression, as far as can be told.
    pub fn place(&self) -> Place {
        match self.run.last_touch() {
            Some(Touch::Read(node)) if !node.ancestors().any(Node::is_opaque) => node.into(),
            Some(Touch::Lacked(map, key)) => Place::missing(map, key),
            _ => whole(self.review.object),
        }
    }

    /// Says so where the field that decided is one that no file sets.
    pub fn note_on_default(&self) -> Option<String> {
        let Some(Touch::Read(node)) = self.run.last_touch() else { return None };
        let is_default =
            node.style() == Style::Supplied && node.span().is_empty() && !node.is_opaque();
        (is_default && !node.is_map() && !node.is_list())
            .then(|| format!("{} is not written, and becomes {}", node.name(), node.show()))
    }
}

impl Failure {
    /// `None` where the policy forgives the failure, or another finding explains it.
    pub fn ruling(
        self,
        expression: &Expression,
        fails_closed: bool,
        review: &Review,
    ) -> Option<Ruling> {
        match self {
            Self::Unknown(gap) => Some(Ruling::Unjudged(gap, expression.location.clone())),
            Self::Error { .. } if !fails_closed || !review.is_valid => None,
            Self::Error { place, reason, help } => {
                let refusal = Refusal::new(
                    place,
                    format!("an expression fails: {reason}"),
                    expression.citation(),
                );
                let note = "an expression that fails counts against the object, unless `failurePolicy` is Ignore";
                Some(Refusal { help, notes: vec![note.into()], ..refusal }.into())
            }
        }
    }
}

/// What a variable or a function of the server's or of Kyverno's stands for.
fn gap_of_name(name: &str) -> Gap {
    match name.split('.').next().unwrap_or(name) {
        "authorizer" | "parseServiceAccount" => Gap::Identity,
        "resource" | "http" | "globalContext" => Gap::LiveObject,
        "image" if name.contains('.') => Gap::Registry,
        "images" | "attestors" => Gap::Registry,
        "time" => Gap::Clock,
        _ => Gap::Unsupported,
    }
}
