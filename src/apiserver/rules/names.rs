//! Rules for names, keys and whatever else has a grammar.

use super::Rules;
use crate::finding::{Finding, Rule, rewrite};
use crate::object::{Field, Grammar};
use crate::text::quoted;
use crate::tree::Node;

impl Rules<'_> {
    #[inline]
    pub fn name(&mut self, field: Field, grammar: Grammar) {
        if !field.str().is_empty() {
            self.name_as(Rule::InvalidName, field, grammar);
        }
    }

    pub fn name_if_set(&mut self, field: Field, grammar: Grammar) {
        if field.is_set() || field.is_written() && field.parent().is_some_and(Node::is_list) {
            self.name_as(Rule::InvalidName, field, grammar);
        }
    }

    pub fn required_name(&mut self, field: Field, grammar: Grammar) {
        if self.required(field) {
            self.name(field, grammar);
        }
    }

    /// Judges a field's text, be it empty, and reports under `rule`.
    pub fn name_as(&mut self, rule: Rule, field: Field, grammar: Grammar) {
        if let Err(flaw) = grammar.judge(field.str()) {
            let message = format!("{} cannot be {}: it {flaw}", field.name(), field.show());
            self.push(
                Finding::error(rule, field, message).help(spelling_help(field.str(), grammar)),
            );
        }
    }

    /// Judges the key of a map's entry.
    pub fn key(&mut self, entry: Field, grammar: Grammar) {
        self.key_as(Rule::InvalidName, entry, grammar);
    }

    pub fn key_as(&mut self, rule: Rule, entry: Field, grammar: Grammar) {
        if let Err(flaw) = grammar.judge(entry.key())
            && !entry.key().contains("${")
        {
            let map = entry.parent().map(Node::name).unwrap_or_default();
            let message = format!("{} cannot be a key of {map}: it {flaw}", entry.name());
            let help = spelling_help(entry.key(), grammar);
            self.push(Finding::error(rule, entry.key_place(), message).help(help));
        }
    }

    /// A port's number or a port's name. Zero and `""` are refused.
    pub fn port_or_name(&mut self, field: Field) {
        match field.node().and_then(Node::as_str) {
            Some(text) if text.parse::<u16>().is_ok() => {
                let message = format!("{} is quoted, so it is read as a port's name", field.name());
                let is_safe = !text.starts_with(['0', '+']);
                let fix = field.node().and_then(|node| rewrite(node, text.into(), is_safe));
                let help = format!("write {text} without quotes");
                self.push(Finding::error(Rule::InvalidName, field, message).help(help).fix(fix));
            }
            Some(_) => self.name_if_set(field, Grammar::PortName),
            None => self.port(field),
        }
    }
}

#[cold]
fn spelling_help(text: &str, grammar: Grammar) -> String {
    match grammar.respell(text) {
        Some(spelling) => format!("try {}; use {}", quoted(&spelling), grammar.description()),
        None => format!("use {}", grammar.description()),
    }
}
