//! What findings say, and the limits. Where they point is tested in `testdata/cases/cel-*`.

use super::*;
use crate::finding::{Finding, Rule, Severity};
use crate::yaml;

/// The findings for a value, and optionally its earlier self, under one untyped rule.
fn findings(rule: &str, new: &str, old: Option<&str>) -> Findings {
    let rules = [Validation::read(yaml::document(rule).root())];
    let (new, old) = (yaml::document(new), old.map(yaml::document));
    let mut findings = Findings::default();
    check_validations(&rules, new.root(), old.as_ref().map(Document::root), None, &mut findings);
    findings
}

fn numbers(count: usize) -> String {
    format!("{:?}", (0..count).collect::<Vec<_>>())
}

#[test]
fn a_computed_message_gives_way_to_the_written_one_and_then_to_the_rule() {
    for (rest, message) in [
        (r#"message: m, messageExpression: "'a is %d'.format([self.a])""#, "a is 1"),
        ("message: m, messageExpression: self.absent", "m"),
        (r#"message: m, messageExpression: "' '""#, "m"),
        (r#"messageExpression: "'two\\nlines'""#, "the object breaks the rule `self.a > 1`"),
    ] {
        let found = findings(&format!("{{rule: self.a > 1, {rest}}}"), "a: 1", None);
        assert_eq!(found[0].message, message);
    }
}

#[test]
fn a_field_path_may_name_a_field_that_is_not_set() {
    let rule = "{rule: has(self.a.b), fieldPath: .a.b.c, reason: FieldValueRequired}";
    let found = findings(rule, "a: {}", None);
    assert_eq!(found[0].path.as_deref(), Some("a.b.c"));
    assert_eq!(found[0].help.as_deref(), Some("set `b.c`"));
}

#[test]
fn a_frozen_field_shows_both_values() {
    let rule = "{rule: self.a == oldSelf.a, message: make a new one}";
    let found = findings(rule, "a: {b: [1, 2]}", Some("a: {b: [1, 3]}"));
    assert_eq!(found[0].rule, Rule::ImmutableField);
    assert_eq!(
        found[0].message,
        "`a.b[1]` is immutable, but changed from `3` to `2` (make a new one)"
    );
}

#[test]
fn no_message_holds_a_value_of_a_secret() {
    for rule in [
        "{rule: 'false', messageExpression: self.stringData.key}",
        "{rule: 'int(self.stringData.key) > 0'}",
        "{rule: 'self[self.stringData.key] == 1'}",
    ] {
        let found = findings(rule, "{kind: Secret, stringData: {key: hunter2}}", None);
        let Finding { message, help, notes, path, .. } = &found[0];
        assert!(!format!("{message} {help:?} {notes:?} {path:?}").contains("hunter2"), "{rule}");
    }
}

#[test]
fn no_message_holds_a_secrets_manifest_from_a_string() {
    let rule = "{rule: 'false', message: refused, messageExpression: self.manifest}";
    let object = "{manifest: '{kind: Secret, stringData: {key: hunter2}}'}";
    assert!(findings(rule, object, None)[0].message.ends_with("refused"));
}

#[test]
fn a_rule_past_the_servers_cost_limit_is_an_error() {
    let rule = "rule: self.all(a, self.all(b, a + b >= 0))";
    assert!(findings(rule, &numbers(377), None).is_empty());
    let found = findings(rule, &numbers(378), None);
    assert_eq!((found[0].rule, found[0].severity), (Rule::CelCost, Severity::Error));
}

#[test]
fn a_rule_that_is_cheap_for_the_server_and_endless_here_is_a_warning() {
    let rule = "rule: self.replace('', self) != ''";
    let found = findings(rule, &"a".repeat(100_000), None);
    assert_eq!((found[0].rule, found[0].severity), (Rule::CelCost, Severity::Warning));
}

#[test]
fn the_deepest_expression_fits_a_small_stack() {
    let rule = format!("rule: self{} == 250", " + 1".repeat(249));
    assert!(findings(&rule, "1", None).is_empty());
}
