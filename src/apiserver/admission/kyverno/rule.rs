//! One rule of a ClusterPolicy, and what it says of an object.
//!
//! Upstream: pkg/engine/handlers/validation/validate_resource.go and validate_cel.go.

use super::autogen::Workloads;
use super::context::{Context, Request};
use super::matching::Match;
use super::policy::RulePolicy;
use super::validator::{Failure, Validator};
use super::value::{Stop, Value};
use super::{conditions, pod_security};
use crate::apiserver::admission::author::{Refusal, Ruling, whole};
use crate::apiserver::admission::binding::{ParamRef, param_kind};
use crate::apiserver::admission::expressions::{self, Expression};
use crate::apiserver::admission::review::Review;
use crate::apiserver::admission::validations::{Conditions, Validations};
use crate::finding::{Gap, Location};
use crate::object::Field;
use crate::text::code;
use crate::tree::Node;

/// Kyverno cuts the name of a rule that it makes to this length.
const MAX_NAME: usize = 63;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    Validate,
    Mutate,
    VerifyImages,
}

pub struct Rule {
    pub name: String,
    pub purpose: Purpose,
    pub included: Match,
    pub excluded: Match,
    /// For a rule that autogen has made.
    pub workloads: Option<&'static Workloads>,
    location: Location,
    /// All of it.
    written: Value,
    cel: Option<Cel>,
}

struct Cel {
    conditions: Conditions,
    validations: Validations,
    parameters: Option<((String, String), ParamRef)>,
}

/// Each ruling comes with whether crdlint is sure of it.
type Rulings = Vec<(Ruling, bool)>;

impl Rule {
    /// The rule as it is written, or as autogen makes it for some workloads, if it does.
    pub fn read(rule: Field, workloads: Option<&'static Workloads>) -> Option<Self> {
        let [validate, mutate] = rule.fields(["validate", "mutate"]);
        let purpose = match rule.get("verifyImages").len() {
            _ if validate.len() > 0 => Purpose::Validate,
            // One with targets changes other objects.
            _ if mutate.len() > 0 && mutate.get("targets").len() == 0 => Purpose::Mutate,
            0 => return None,
            _ => Purpose::VerifyImages,
        };
        let (included, excluded) =
            (Match::read(rule.get("match")), Match::read(rule.get("exclude")));
        let (mut name, mut rewritten) = (rule.get("name").str().to_owned(), None);
        if let Some(workloads) = workloads {
            let names_pods = |matched: &Match| matched.kinds().any(|kind| kind.name == "Pod");
            if !names_pods(&included) || excluded.kinds().next().is_some() && !names_pods(&excluded)
            {
                return None;
            }
            name = workloads.prefix.chars().chain(name.chars()).take(MAX_NAME).collect();
            rewritten =
                Some(workloads.rewrite(
                    rule.node()?,
                    if validate.get("cel").is_set() { "" } else { "request." },
                ));
        }
        let location = Location::of_value(rule.get("name").node().or(rule.node())?);
        let rule = rewritten.as_ref().map_or(rule, |copy| copy.root().into());
        let (written, cel) = (Value::of(rule.node()?), Cel::read(rule));
        Some(Self { name, purpose, included, excluded, workloads, location, written, cel })
    }

    /// `None` where its preconditions leave the object alone.
    pub fn judge(
        &self,
        policy: &RulePolicy,
        request: &Request,
        exempt_controls: &[&Value],
    ) -> Option<Rulings> {
        let review = request.review;
        let rulings = self.check(policy, request, exempt_controls)?;
        let is_refused = |rulings: &Rulings| {
            rulings.iter().any(|(it, is_sure)| *is_sure && matches!(it, Ruling::Refused(_)))
        };
        let setting = self.written.get("validate").and_then(|it| it.get("allowExistingViolations"));
        let forgives_the_old =
            self.cel.is_none() && !setting.is_some_and(|it| matches!(it.is_true(), Ok(false)));
        if let Some(old) = review.old.filter(|_| forgives_the_old && is_refused(&rulings)) {
            let earlier = &review.of(old, None);
            let was_refused = policy.applies(self, earlier) != Ok(false)
                && self
                    .check(policy, &Request::new(earlier), exempt_controls)
                    .is_some_and(|it| !it.is_empty());
            if was_refused {
                return None;
            }
        }
        Some(rulings)
    }

    fn check(
        &self,
        policy: &RulePolicy,
        request: &Request,
        exempt_controls: &[&Value],
    ) -> Option<Rulings> {
        let review = request.review;
        if let (Some(cel), None) = (&self.cel, self.written.get("preconditions")) {
            return Some(cel.check(review, policy));
        }
        let mut context = request.context();
        context.load(self.written.list("context"));
        let gap = match conditions::check(self.written.get("preconditions"), &context) {
            Ok(met) => met.map(|_| None)?,
            Err(Stop::Unknown(gap)) => Some(gap),
            Err(error) => return Some(self.stopped(error, policy, review)),
        };
        let rulings = self.check_body(policy, &context, exempt_controls)?;
        // What passes anyway does not rest on its preconditions.
        Some(match gap {
            Some(gap) if !rulings.is_empty() => self.stopped(Stop::Unknown(gap), policy, review),
            _ => rulings,
        })
    }

    fn check_body(
        &self,
        policy: &RulePolicy,
        context: &Context,
        exempt_controls: &[&Value],
    ) -> Option<Rulings> {
        let review = context.review;
        let Some(validate) =
            self.written.get("validate").filter(|it| it.get("manifests").is_none())
        else {
            return Some(self.stopped(Stop::Unknown(Gap::Registry), policy, review));
        };
        if let Some(cel) = &self.cel {
            return Some(cel.check(review, policy));
        }
        if let Some(standard) = validate.get("podSecurity") {
            let refusals = pod_security::check(standard, exempt_controls, review, &self.citation());
            return Some(refusals.into_iter().map(|refusal| (refusal.into(), true)).collect());
        }
        let path = self.workloads.map_or(&[][..], |workloads| workloads.path);
        let subject = path.iter().try_fold(context.object(), |map, key| map.get(key))?;
        let validator =
            Validator { context: context.clone(), message: validate.text("message"), depth: 0 };
        let mut rulings = Vec::new();
        for failure in validator.check(validate, subject)? {
            match failure {
                Failure::Refused { place, message, help } => {
                    rulings.push((
                        Refusal {
                            help,
                            is_computed: true,
                            ..Refusal::new(place, message, self.citation())
                        }
                        .into(),
                        true,
                    ));
                }
                Failure::Stopped(stop) => rulings.extend(self.stopped(stop, policy, review)),
            }
        }
        Some(rulings)
    }

    fn stopped(&self, stop: Stop, policy: &RulePolicy, review: &Review) -> Rulings {
        let reason = match stop {
            Stop::Unknown(gap) => {
                return vec![(Ruling::Unjudged(gap, self.location.clone()), true)];
            }
            _ if !policy.fails_closed || !review.is_valid => return Vec::new(),
            Stop::NotFound(key) if !holds_secret(review.object) => {
                format!("it reads {}, which is not set", code(&key))
            }
            Stop::NotFound(_) => "it reads a field that is not set".into(),
            Stop::Error(reason) => reason.into(),
        };
        let refusal =
            Refusal::new(whole(review.object), format!("a rule fails: {reason}"), self.citation());
        vec![(refusal.into(), false)]
    }

    fn citation(&self) -> (Location, String) {
        (self.location.clone(), format!("the rule is {}", code(self.written.text("name"))))
    }
}

/// A message that is computed from such an object could give its values away.
pub fn holds_secret(node: Node) -> bool {
    node.str_at(&["kind"]) == Some("Secret") && node.get("metadata").is_some()
        || node.children().any(holds_secret)
}

impl Cel {
    fn read(rule: Field) -> Option<Self> {
        let cel = rule.at(&["validate", "cel"]).present()?;
        let mut validations = Validations::read(cel, "expressions");
        validations.default_message(rule.at(&["validate", "message"]).str());
        Some(Self {
            conditions: Conditions::new(Expression::read_all(rule.get("celPreconditions"))),
            validations,
            parameters: param_kind(cel).zip(cel.get("paramRef").present().map(ParamRef::read)),
        })
    }

    fn check(&self, review: &Review, policy: &RulePolicy) -> Rulings {
        let context =
            expressions::Context { review, standing: policy.author.standing, params: None };
        let all_params =
            self.parameters.as_ref().map_or(Ok(vec![None]), |(kind, it)| it.resolve(kind, context));
        let mut rulings = Vec::new();
        for params in all_params.unwrap_or_else(|ruling| {
            rulings.push(ruling);
            Vec::new()
        }) {
            let context = expressions::Context { params, ..context };
            match self.conditions.hold(context, true) {
                Ok(Ok(false)) => {}
                Ok(holds) => {
                    let found = self.validations.check(context, true);
                    match holds {
                        Err(gap) if !found.is_empty() => {
                            rulings.push(Ruling::Unjudged(gap, policy.author.location.clone()))
                        }
                        _ => rulings.extend(found),
                    }
                }
                Err(ruling) => rulings.push(ruling),
            }
        }
        rulings.into_iter().map(|ruling| (ruling, true)).collect()
    }
}
