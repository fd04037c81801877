//! A policy with its bindings: when it is in force, and with which parameters.
//!
//! Upstream: k8s.io/apiserver/pkg/admission/plugin/policy/generic/policy_dispatcher.go.

use super::author::{Author, Force, Refusal, Ruling, Standing, whole};
use super::expressions::{Context, Expression};
use super::matching::Matcher;
use super::review::Review;
use super::selector::{Selector, all};
use super::validations::Conditions;
use crate::apiserver::kind::Kind;
use crate::finding::{Finding, Gap, Location, Severity};
use crate::object::Field;
use crate::text::code;
use crate::tree::Node;

/// What validating and mutating policies have in common.
pub struct Policy<Body> {
    pub author: Author,
    pub matcher: Matcher,
    pub conditions: Conditions,
    /// The group and the kind.
    pub param_kind: Option<(String, String)>,
    pub fails_closed: bool,
    /// One that a cluster would refuse to store is not in force.
    pub is_valid: bool,
    pub bindings: Vec<Binding>,
    pub body: Body,
}

pub struct Binding {
    pub severity: Severity,
    standing: Standing,
    matcher: Matcher,
    param_ref: Option<ParamRef>,
}

pub struct ParamRef {
    name: String,
    namespace: String,
    selector: Selector,
    may_be_missing: bool,
    location: Location,
}

/// One run of a policy: under one binding, with one parameter object.
pub struct Invocation<'a> {
    pub author: &'a Author,
    pub context: Context<'a>,
    pub force: Force,
}

impl Invocation<'_> {
    pub fn report(&self, ruling: Ruling) -> Finding {
        self.author.report(ruling, self.force, self.context.review.object)
    }

    /// For a failure that denies whatever the binding's actions are.
    pub fn deny(&self, ruling: Ruling) -> Finding {
        self.author.report(
            ruling,
            Force { severity: Severity::Error, ..self.force },
            self.context.review.object,
        )
    }
}

impl<Body> Policy<Body> {
    pub fn read(policy: Node, standing: Standing, is_valid: bool, body: Body) -> Self {
        let spec = Field::from(policy).get("spec");
        Self {
            author: Author::of(policy, standing),
            matcher: Matcher::read(spec.get("matchConstraints")),
            conditions: Conditions::new(Expression::read_all(spec.get("matchConditions"))),
            param_kind: param_kind(spec),
            fails_closed: spec.get("failurePolicy").str() != "Ignore",
            is_valid,
            bindings: Vec::new(),
            body,
        }
    }

    pub fn may_concern(&self, kind: &Kind) -> bool {
        !self.bindings.is_empty() && self.matcher.may_concern(kind)
    }

    /// Whether its rules may match one request, and do not match the other.
    pub fn is_only_for(&self, one: &Review, other: &Review) -> bool {
        let may_match = |review| self.matcher.matches(review, self.author.standing) != Ok(false);
        may_match(one) && !may_match(other)
    }

    /// Calls `invoke` for each binding and parameter object under which the policy applies.
    pub fn dispatch(
        &self,
        review: &Review,
        findings: &mut Vec<Finding>,
        invoke: &mut dyn FnMut(&Invocation, &mut Vec<Finding>),
    ) {
        if !self.may_concern(review.kind) {
            return;
        }
        for binding in &self.bindings {
            let standing = self.author.standing.max(binding.standing);
            let applies =
                all([&self.matcher, &binding.matcher].map(|it| it.matches(review, standing)));
            if applies == Ok(false) {
                continue;
            }
            let author = &Author { standing, ..self.author.clone() };
            if !self.is_valid {
                return findings.push(author.unjudged(
                    Gap::InvalidPolicy,
                    author.location.clone(),
                    review.object,
                ));
            }
            let force = Force { severity: binding.severity, gap: applies.err() };
            review.in_version(self.matcher.version(review), |review| {
                let context = Context { review, standing, params: None };
                self.invoke(binding, Invocation { author, context, force }, findings, invoke);
            });
        }
    }

    fn invoke(
        &self,
        binding: &Binding,
        bound: Invocation,
        findings: &mut Vec<Finding>,
        invoke: &mut dyn FnMut(&Invocation, &mut Vec<Finding>),
    ) {
        let found = match self.param_kind.as_ref().zip(binding.param_ref.as_ref()) {
            Some((kind, reference)) => reference.resolve(kind, bound.context),
            None => Ok(vec![None]),
        };
        let all_params = match found {
            Ok(all_params) => all_params,
            Err(Ruling::Refused(_)) if !self.fails_closed => return,
            Err(ruling) => return findings.push(bound.deny(ruling)),
        };
        for params in all_params {
            let mut invocation =
                Invocation { context: Context { params, ..bound.context }, ..bound };
            match self.conditions.hold(invocation.context, self.fails_closed) {
                Ok(Ok(false)) => {}
                Ok(holds) => {
                    invocation.force.gap = invocation.force.gap.or(holds.err());
                    invoke(&invocation, findings);
                }
                Err(ruling) => findings.push(invocation.report(ruling)),
            }
        }
    }
}

/// The group and the kind that `holder` gives as its `paramKind`.
pub fn param_kind(holder: Field) -> Option<(String, String)> {
    let [api_version, kind] = holder.get("paramKind").present()?.fields(["apiVersion", "kind"]);
    let group = api_version.str().split_once('/').map_or("", |(group, _)| group);
    Some((group.into(), kind.str().into()))
}

impl Binding {
    /// For a policy that is in force without one.
    pub fn to_all(severity: Severity, standing: Standing) -> Self {
        Self { severity, standing, matcher: Matcher::default(), param_ref: None }
    }

    pub fn read(binding: Node, standing: Standing) -> Self {
        let spec = Field::from(binding).get("spec");
        Self {
            severity: severity_of(spec.get("validationActions"), Severity::Error),
            standing,
            matcher: Matcher::read(spec.get("matchResources")),
            param_ref: spec.get("paramRef").present().map(ParamRef::read),
        }
    }
}

/// The gravest of a list of `validationActions`.
pub fn severity_of(actions: Field, if_empty: Severity) -> Severity {
    let severity = |action: Field| match action.str() {
        "Deny" => Severity::Error,
        "Audit" => Severity::Info,
        _ => Severity::Warning,
    };
    actions.items().map(severity).max().unwrap_or(if_empty)
}

impl ParamRef {
    pub fn read(reference: Field) -> Self {
        Self {
            name: reference.get("name").str().into(),
            namespace: reference.get("namespace").str().into(),
            selector: Selector::read(reference.get("selector")),
            may_be_missing: reference.get("parameterNotFoundAction").str() == "Allow",
            location: reference.key_place().location,
        }
    }

    pub fn resolve<'a>(
        &self,
        (group, kind): &(String, String),
        context: Context<'a>,
    ) -> Result<Vec<Option<Node<'a>>>, Ruling> {
        let review = context.review;
        let unjudged = |gap| Ruling::Unjudged(gap, self.location.clone());
        let refused = |message: String| {
            let rule = (self.location.clone(), "the parameters are named here".into());
            Ruling::from(Refusal::new(whole(review.object), message, rule))
        };
        let (is_namespaced, held) = review.policies.parameters(group, kind);
        let namespace = match (is_namespaced, self.namespace.as_str()) {
            (Some(true), "") if !review.kind.is_namespaced => {
                return Err(refused("its parameters have a namespace, but neither the object nor `paramRef` names one".into()));
            }
            (Some(true), "") => review.namespace().map_err(unjudged)?,
            (Some(false), named) if !named.is_empty() => {
                return Err(refused(format!(
                    "`paramRef` names a namespace, but a {kind} has none"
                )));
            }
            (_, named) => named,
        };
        let mut found = Vec::new();
        for held in held {
            let text = |key| held.document.root().str_at(&["metadata", key]).unwrap_or_default();
            let is_named = self.name.is_empty() || self.name == text("name");
            if is_named
                && text("namespace") == namespace
                && self.selector.selects(held.document.root()).map_err(unjudged)?
            {
                if matches!(held.standing, Standing::InDoubt(_))
                    && held.standing != context.standing
                {
                    return Err(unjudged(Gap::Parameters));
                }
                found.push(Some(held.document.root()));
            }
        }
        if found.is_empty() && (context.standing != Standing::Given || is_namespaced.is_none()) {
            return Err(unjudged(Gap::Parameters));
        }
        if found.is_empty() && !self.may_be_missing {
            let name = if self.name.is_empty() {
                "that its selector matches".into()
            } else {
                code(&self.name)
            };
            let place = if namespace.is_empty() {
                String::new()
            } else {
                format!(" in {}", code(namespace))
            };
            return Err(refused(format!(
                "it takes its parameters from a {kind} {name}{place}, and `--policies` holds none; add it there if the cluster has it"
            )));
        }
        Ok(found)
    }
}
