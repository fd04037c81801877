//! The body of a rule or of a `foreach`: `deny`, `pattern`, `anyPattern`, or another `foreach`.
//!
//! Upstream: pkg/engine/handlers/validation/validate_resource.go.

use super::conditions;
use super::context::Context;
use super::pattern::{self, Mismatch, Miss};
use super::rule::holds_secret;
use super::value::{Data, Eval, Stop, Value};
use crate::apiserver::admission::author::whole;
use crate::finding::{Gap, Place};
use crate::text::{code, quoted};
use crate::tree::NodeId;

pub enum Failure {
    Refused { place: Place, message: String, help: Option<String> },
    Stopped(Stop),
}

pub struct Validator<'a> {
    pub context: Context<'a>,
    /// The rule's, with its variables.
    pub message: &'a str,
    /// How many loops are around the body.
    pub depth: usize,
}

impl Validator<'_> {
    /// `subject` is what a pattern is for. `None` where its conditions skip it.
    pub fn check(&self, body: &Value, subject: &Value) -> Option<Vec<Failure>> {
        let outcome = if let Some(deny) = body.get("deny") {
            self.deny(deny, subject)
        } else if let Some(pattern) = body.get("pattern") {
            self.any_pattern(std::slice::from_ref(pattern), subject)
        } else if let Some(patterns) = body.get("anyPattern") {
            self.any_pattern(patterns.items(), subject)
        } else if let Some(loops) = body.get("foreach") {
            Ok(Some(loops.items().iter().flat_map(|each| self.for_each(each, subject)).collect()))
        } else if body.get("assert").is_some() {
            Err(Stop::Unknown(Gap::Unsupported))
        } else {
            Err(Stop::Unknown(Gap::InvalidPolicy))
        };
        outcome.unwrap_or_else(|stop| Some(vec![Failure::Stopped(stop)]))
    }

    fn deny(&self, deny: &Value, subject: &Value) -> Eval<Option<Vec<Failure>>> {
        let met = conditions::check(deny.get("conditions"), &self.context)?;
        let failure = met.map(|met| {
            let element = subject.node.filter(|_| self.depth > 0);
            Failure::Refused {
                place: self.place(met.node.or(element), None),
                message: self.message(&met.messages),
                help: None,
            }
        });
        Ok(Some(failure.into_iter().collect()))
    }

    fn any_pattern(&self, patterns: &[Value], subject: &Value) -> Eval<Option<Vec<Failure>>> {
        let patterns = patterns
            .iter()
            .map(|pattern| self.context.substitute(pattern))
            .collect::<Eval<Vec<_>>>()?;
        let (mut first, mut stopped) = (None, None);
        for pattern in &patterns {
            match pattern::fit(subject, pattern, self.context.budget) {
                Ok(()) => return Ok(Some(Vec::new())),
                Err(Miss::Failed(mismatch)) => first = first.or(Some(mismatch)),
                Err(Miss::Stopped(stop)) => stopped = Some(stop),
                Err(Miss::Skipped { .. }) => {}
            }
        }
        if let Some(stop) = stopped {
            return Err(stop);
        }
        Ok(first.map(|mismatch| {
            let mut help = self.advice(&mismatch);
            if patterns.len() > 1 {
                help = help.map(|help| format!("{help}, or meet another of the rule's patterns"));
            }
            vec![Failure::Refused {
                place: self.place(mismatch.node, mismatch.lacked.as_deref()),
                message: self.message(&[]),
                help,
            }]
        }))
    }

    fn for_each(&self, each: &Value, subject: &Value) -> Vec<Failure> {
        let list = self.context.query(each.text("list")).and_then(|list| match list.data()? {
            Data::List(items) => Ok(items.to_vec()),
            _ => Ok(vec![list]),
        });
        let elements = match list {
            Ok(elements) => elements,
            Err(unknown @ Stop::Unknown(_)) => return vec![Failure::Stopped(unknown)],
            Err(_) => return Vec::new(),
        };
        let mut failures = Vec::new();
        for (index, element) in
            elements.iter().enumerate().filter(|(_, element)| !element.is_null())
        {
            if let Err(stop) = self.context.budget.spend(256) {
                return vec![Failure::Stopped(stop)];
            }
            // Kyverno forgets an error, unless it is in the last element.
            let counts = |failure: &Failure| {
                index + 1 == elements.len()
                    || !matches!(failure, Failure::Stopped(Stop::Error(_) | Stop::NotFound(_)))
            };
            failures
                .extend(self.for_element(each, index, element, subject).into_iter().filter(counts));
        }
        failures
    }

    fn for_element(
        &self,
        each: &Value,
        index: usize,
        element: &Value,
        subject: &Value,
    ) -> Vec<Failure> {
        let mut context = self.context.clone();
        for suffix in [String::new(), self.depth.to_string()] {
            context.bind(&format!("element{suffix}"), element.clone());
            context.bind(&format!("elementIndex{suffix}"), (index as f64).into());
        }
        context.load(each.list("context"));
        let is_scoped = each
            .get("elementScope")
            .map_or(element.fields().is_some(), |it| matches!(it.is_true(), Ok(true)));
        let subject = if is_scoped || each.get("deny").is_some() { element } else { subject };
        let inner = Validator { context, message: self.message, depth: self.depth + 1 };
        match conditions::check(each.get("preconditions"), &inner.context) {
            Ok(Some(_)) => inner.check(each, subject).unwrap_or_default(),
            Ok(None) => Vec::new(),
            Err(stop) => vec![Failure::Stopped(stop)],
        }
    }

    fn place(&self, node: Option<NodeId>, lacked: Option<&str>) -> Place {
        let object = self.context.review.object;
        match (node.map(|node| object.document().node(node)), lacked) {
            // The key may have been computed from a Secret's value.
            (Some(map), Some(key)) if !holds_secret(object) => Place::missing(map, key),
            (Some(node), _) if node.parent().is_some() => node.into(),
            _ => whole(object),
        }
    }

    fn message(&self, of_conditions: &[String]) -> String {
        let parts = std::iter::once(self.message).chain(of_conditions.iter().map(String::as_str));
        let written = parts.filter(|part| !part.is_empty()).collect::<Vec<_>>().join("; ");
        if written.is_empty() {
            return "its rule does not hold".into();
        }
        if !written.contains("{{") || holds_secret(self.context.review.object) {
            return written;
        }
        let filled =
            self.context.substitute_in(&written).and_then(|it| it.to_text(self.context.budget));
        filled.map_or(written, |filled| filled.to_string())
    }

    fn advice(&self, mismatch: &Mismatch) -> Option<String> {
        let object = self.context.review.object;
        if holds_secret(object) {
            return None;
        }
        let name = match &mismatch.lacked {
            Some(key) => code(key),
            None => object.document().node(mismatch.node?).name(),
        };
        let wanted =
            mismatch.wanted.as_ref().and_then(|wanted| wanted.to_text(self.context.budget).ok());
        match wanted.as_deref() {
            _ if mismatch.is_forbidden => Some(format!("remove {name}")),
            Some("*" | "?*") => Some(format!("set {name}")),
            Some(pattern) => Some(format!("make {name} match {}", quoted(pattern))),
            None => mismatch.lacked.as_ref().map(|_| format!("add {name}")),
        }
    }
}
