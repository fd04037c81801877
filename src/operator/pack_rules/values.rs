//! What a field may hold: a syntax, one of some words, a name from elsewhere, or no repeat.

use foldhash::HashMap;

use super::Scope;
use crate::apiserver::custom::suggest_value;
use crate::finding::{Finding, Rule};
use crate::pack::Syntax;
use crate::pack::path::{FieldPath, select, spelled};
use crate::text::{code, listed, quoted};
use crate::tree::Node;

impl<'a> Scope<'a> {
    pub(super) fn check_values(&mut self) {
        let set = self.source.set;
        for (syntax, paths) in &set.syntax {
            for path in paths {
                for (node, text) in self.texts(path.get_ref()) {
                    if let Err(flaw) = syntax.judge(text) {
                        self.report(malformed(node, *syntax, &flaw), path.span());
                    }
                }
            }
        }
        for (path, words) in &set.allowed {
            let known = || words.get_ref().iter().map(String::as_str);
            for (node, text) in self.texts(path) {
                if !known().any(|word| word == text) {
                    let message = format!("{} cannot be {}", node.name(), node.show());
                    let finding = Finding::error(Rule::InvalidEnumValue, node, message);
                    self.report(with_choices(finding, node, known().collect()), words.span());
                }
            }
        }
        for path in &set.unique {
            let mut first_uses = HashMap::default();
            for (node, text) in self.texts(path.get_ref()) {
                let first = *first_uses.entry(text).or_insert(node);
                if first.id() != node.id() {
                    let message = format!("{} repeats {}", node.name(), node.show());
                    let finding = Finding::error(Rule::DuplicateItem, node, message);
                    let finding = finding.related(first, "first used here");
                    self.report(finding.help("give each a value of its own"), path.span());
                }
            }
        }
        for (path, target) in &set.refers_to {
            for (node, text) in self.texts(path) {
                if let Some(finding) = self.undefined(node, text, target.get_ref()) {
                    self.report(finding, target.span());
                }
            }
        }
    }

    /// The strings at a path that can be judged.
    fn texts(&self, path: &FieldPath) -> Vec<(Node<'a>, &'a str)> {
        let mut values = self.values(path.steps(), self.node);
        values.retain(|node| !node.is_opaque() && !node.is_failed());
        values.into_iter().filter_map(|node| Some((node, node.as_str()?))).collect()
    }

    fn undefined(&self, node: Node, name: &str, target: &FieldPath) -> Option<Finding> {
        let steps = target.steps();
        let mut on_the_way = (1..=steps.len()).flat_map(|end| select(&steps[..end], self.object));
        let names: Vec<_> =
            select(steps, self.object).into_iter().filter_map(Node::as_str).collect();
        if names.contains(&name) || on_the_way.any(Node::is_opaque) {
            return None;
        }
        let target = code(&spelled(steps));
        let message = format!("{} is {}, which is no {target}", node.name(), node.show());
        let finding = Finding::error(Rule::UndefinedName, node, message);
        Some(if names.is_empty() || node.is_secret() {
            finding.help(format!("define it under {target}"))
        } else {
            with_choices(finding, node, names)
        })
    }
}

fn with_choices(finding: Finding, node: Node, words: Vec<&str>) -> Finding {
    let choices = listed(words.iter().copied().map(quoted), "or");
    let mut finding = suggest_value(finding, node, words.into_iter(), &choices);
    // No schema says that the near word is the only one that was meant.
    finding.fix.iter_mut().for_each(|fix| fix.is_safe = false);
    finding
}

fn malformed(node: Node, syntax: Syntax, flaw: &str) -> Finding {
    let (name, help) = syntax.wording();
    // A parser's words may quote the text.
    let message = match flaw.lines().next() {
        Some(flaw) if !node.is_secret() => format!("{} is not {name}: {flaw}", node.name()),
        _ => format!("{} must be {name}, but is {}", node.name(), node.show()),
    };
    Finding::error(Rule::InvalidFormat, node, message).help(help)
}
