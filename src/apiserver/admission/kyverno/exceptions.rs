//! PolicyExceptions, in both of Kyverno's API groups.
//!
//! Upstream: pkg/engine/utils/exceptions.go and pkg/cel/policies/vpol/compiler/policy.go.

use super::conditions;
use super::context::Request;
use super::matching::Match;
use super::policy::RulePolicy;
use super::rule::Rule;
use super::value::{Stop, Value};
use super::wildcard::matches;
use crate::apiserver::admission::author::Standing;
use crate::apiserver::admission::expressions::{Context, Expression};
use crate::apiserver::admission::held::Held;
use crate::apiserver::admission::selector::{Known, all, any};
use crate::apiserver::admission::validations::Conditions;
use crate::finding::Gap;
use crate::object::Field;

#[derive(Default)]
pub struct Exceptions {
    /// Each with its `spec`.
    for_rules: Vec<(Match, Value, Standing)>,
    /// Each with the names of its policies.
    for_cel: Vec<(Vec<String>, Conditions, Standing)>,
}

impl Exceptions {
    pub fn add_for_rules(&mut self, held: &Held) {
        let spec = Field::from(held.document.root()).get("spec");
        self.for_rules.extend(
            spec.node()
                .map(|node| (Match::read(spec.get("match")), Value::of(node), held.standing)),
        );
    }

    pub fn add_for_cel(&mut self, held: &Held) {
        let spec = Field::from(held.document.root()).get("spec");
        // One that lists images or values exempts nothing by itself. The policy has to read it.
        if spec.fields(["images", "allowedValues"]).iter().all(|list| list.len() == 0) {
            let names =
                spec.get("policyRefs").items().map(|policy| policy.get("name").str().into());
            let conditions = Conditions::new(Expression::read_all(spec.get("matchConditions")));
            self.for_cel.push((names.collect(), conditions.seeing_the_namespace(), held.standing));
        }
    }

    /// Whether the rule is waived, and the Pod Security controls that are.
    pub fn of_rule(
        &self,
        policy: &RulePolicy,
        rule: &Rule,
        request: &Request,
    ) -> (Known, Vec<&Value>) {
        let names_rule = |entry: &Value| {
            let (namespace, name) = entry
                .text("policyName")
                .split_once('/')
                .map_or((None, entry.text("policyName")), |(a, b)| (Some(a), b));
            let mut rules = entry.list("ruleNames").iter().filter_map(Value::as_str);
            (namespace, name) == (policy.namespace.as_deref(), &policy.author.name)
                && rules.any(|it| matches(it, &rule.name))
        };
        let (mut is_waived, mut controls) = (Ok(false), Vec::new());
        for (matched, spec, standing) in self
            .for_rules
            .iter()
            .filter(|(_, spec, _)| spec.list("exceptions").iter().any(names_rule))
        {
            let is_met = match spec
                .get("conditions")
                .map(|it| conditions::check(Some(it), &request.context()))
            {
                None | Some(Ok(Some(_))) => Ok(true),
                Some(Err(Stop::Unknown(gap))) => Err(gap),
                Some(_) => Ok(false),
            };
            let applies = all([
                matched.matches(request.review, policy.author.standing, false),
                is_met,
                is_beside(*standing, policy.author.standing),
            ]);
            match spec.list("podSecurity") {
                [] => is_waived = any([is_waived, applies]),
                exclusions if applies != Ok(false) => controls.extend(exclusions),
                _ => {}
            }
        }
        (is_waived, controls)
    }

    /// Whether a policy that is written in CEL is waived.
    pub fn of_policy(&self, name: &str, context: Context) -> Known {
        let own = self.for_cel.iter().filter(|(names, ..)| names.iter().any(|it| it == name));
        any(own.map(|(_, conditions, standing)| {
            all([
                conditions.hold(context, false).unwrap_or(Err(Gap::Unsupported)),
                is_beside(*standing, context.standing),
            ])
        }))
    }
}

/// Whether an exception is in its policy's cluster.
fn is_beside(exception: Standing, policy: Standing) -> Known {
    let is_in_doubt = |standing| matches!(standing, Standing::InDoubt(_));
    if is_in_doubt(exception) && !is_in_doubt(policy) { Err(Gap::Exception) } else { Ok(true) }
}
