//! A pack's CEL: the conditions that choose what a rule set judges, and its rules.

use super::{Scope, earlier};
use crate::apiserver::custom;
use crate::finding::{Finding, Findings, Place, Rule};
use crate::pack::RuleSource;
use crate::pack::format::{CelRule, Expression};
use crate::pack::path::select;
use crate::schema::{KindSchema, Schema};
use crate::tree::Node;

/// Whether an object meets the `when` of a rule set and of its pack.
pub fn covers(source: RuleSource, object: Node, kind: &KindSchema) -> bool {
    let mut conditions = source.pack.when.iter().chain(&source.set.when);
    conditions.all(|condition| is_true(condition, object, schema_of(object, source, kind)))
}

fn is_true(condition: &Expression, node: Node, schema: Option<&Schema>) -> bool {
    custom::evaluate(&condition.validation, node, None, schema) == Some(true)
}

/// A webhook's rules read the same values whichever CRD is at hand, if any is.
fn schema_of<'a>(node: Node, source: RuleSource, kind: &'a KindSchema) -> Option<&'a Schema> {
    if source.pack.webhook { None } else { kind.root.at(node) }
}

impl Scope<'_> {
    pub(super) fn is_selected(&self) -> bool {
        let mut conditions = self.source.set.r#where.iter();
        conditions.all(|it| is_true(it, self.node, schema_of(self.node, self.source, self.kind)))
    }

    pub(super) fn check_expressions(&mut self) {
        for rule in &self.source.set.cel {
            let steps = rule.field.as_ref().map_or(&[][..], |path| path.get_ref().steps());
            let old = earlier(steps, self.old);
            for node in self.values(steps, self.node) {
                if self.source.pack.webhook {
                    self.check_as_webhook(rule, node, old);
                } else {
                    self.check_as_server(rule, node, old);
                }
            }
        }
    }

    /// A rule that ends in an error fails, as a CRD's does.
    fn check_as_server(&mut self, rule: &CelRule, node: Node, old: Option<Node>) {
        let mut found = Findings::default();
        let rules = std::slice::from_ref(&rule.rule.validation);
        custom::check_validations(rules, node, old, self.kind.root.at(node), &mut found);
        for mut finding in found {
            finding.severity = finding.severity.min(self.source.severity());
            finding.help = rule.help.clone().or(self.source.set.help.clone()).or(finding.help);
            finding.notes.extend(self.source.reason().map(String::from));
            self.findings.push(finding);
        }
    }

    /// Only a rule that is false fails. The user is told what the webhook wants, and sees no CEL.
    fn check_as_webhook(&mut self, rule: &CelRule, node: Node, old: Option<Node>) {
        let validation = &rule.rule.validation;
        if node.is_failed() || custom::evaluate(validation, node, old, None) != Some(false) {
            return;
        }
        let (node, old) = (pointed_at(rule, node), old.map(|old| pointed_at(rule, old)));
        let message = validation.message.as_deref().unwrap_or("{field} breaks a rule");
        let message = message.replace("{field}", &node.name()).replace("{value}", &node.show());
        let mut finding = match old.filter(|_| validation.rule.contains("oldSelf")) {
            Some(old) => Finding::error(Rule::ImmutableField, node, message)
                .related(Place::from(old), "before the change"),
            None => Finding::error(Rule::InvalidValue, node, message),
        };
        finding.help = rule.help.clone();
        self.report(finding, rule.rule.span.clone());
    }
}

/// The rule's `at`, as far as the value has it.
fn pointed_at<'a>(rule: &CelRule, node: Node<'a>) -> Node<'a> {
    let steps = rule.at.as_ref().map_or(&[][..], |path| path.steps());
    (0..=steps.len()).rev().find_map(|end| select(&steps[..end], node).pop()).unwrap_or(node)
}
