//! The entries of `x-kubernetes-validations`: their fields, and whether their expressions compile.
//!
//! Upstream: k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/validation/validation.go
//! (ValidateCustomResourceDefinitionOpenAPISchema) and
//! k8s.io/apiextensions-apiserver/pkg/apiserver/schema/cel/compilation.go.

use super::follow_path;
use crate::apiserver::Cluster;
use crate::apiserver::rules::Rules;
use crate::cel::syntax::{self, IdedExpr};
use crate::cel::typing::{self, Compiled, Purpose, Scope};
use crate::finding::{Finding, Findings, Rule};
use crate::object::Field;
use crate::tree::Node;

/// Earlier releases drop rules unread, unless a feature gate is on.
pub const RULES_SINCE: u8 = 25;
const REASONS: [&str; 4] =
    ["FieldValueInvalid", "FieldValueForbidden", "FieldValueRequired", "FieldValueDuplicate"];

pub fn check_entries(entries: Node, schema: Node, cluster: Cluster, findings: &mut Findings) {
    if !cluster.release.since(RULES_SINCE) {
        return;
    }
    let rules = &mut Rules::new(cluster, findings);
    for entry in Field::from(entries).items() {
        let [rule, message, expression, reason, path] =
            entry.fields(["rule", "message", "messageExpression", "reason", "fieldPath"]);
        rules.required(rule);
        rules.one_of_if_set(reason, &REASONS);
        for blank in [rule, message, expression] {
            if !blank.str().is_empty() && blank.str().trim().is_empty() {
                let finding = invalid_cel(blank, format!("{} is blank", blank.name()));
                rules.push(finding.help("fill it in, or remove it"));
            }
        }
        let has_lines = |field: Field| field.str().trim().contains(['\n', '\r']);
        if has_lines(message) {
            let finding = invalid_cel(message, "`message` cannot hold a line break".into());
            rules.push(finding.help("write it after `>-`, which folds it into one line"));
        } else if has_lines(rule) && !message.is_filled() {
            let finding = invalid_cel(message, "a rule of several lines needs a `message`".into());
            rules.push(finding.help("add `message`, even beside `messageExpression`"));
        }
        if let Err(problem) = follow_path(schema, path.str()) {
            let finding =
                invalid_cel(path, format!("`fieldPath` cannot be {}: {problem}", path.show()));
            rules
                .push(finding.help("write a path from this schema, such as `.a.b` or `.a['b.c']`"));
        }
    }
}

#[track_caller]
fn invalid_cel(field: Field, message: String) -> Finding {
    Finding::error(Rule::InvalidCel, field, message)
}

/// Reads a `rule` or a `messageExpression`, if there is one that can be judged.
pub fn parse(expression: Node, findings: &mut Findings) -> Option<IdedExpr> {
    let text = expression.as_str().filter(|text| !text.trim().is_empty())?;
    let error = match syntax::parse(text) {
        Ok(tree) => return Some(tree).filter(|_| !expression.is_opaque()),
        Err(error) if error.is_our_limit => return None,
        Err(error) => error,
    };
    let message = format!("{} is not valid CEL: {}", expression.name(), error.message);
    let mut finding = invalid_cel(expression.into(), message);
    if let Some((line, column)) = error.position {
        let rest = text.lines().nth(line - 1).unwrap_or_default().chars().skip(column - 1);
        finding = finding.help(match rest.take(24).collect::<String>().trim_end() {
            "" => "the expression ends too early".into(),
            rest => format!("the mistake is at `{rest}`"),
        });
    }
    findings.push(finding);
    None
}

pub fn compile<'e, 's>(
    expression: Node,
    tree: &'e IdedExpr,
    scope: Scope<'s>,
    findings: &mut Findings,
) -> Option<Compiled<'e, 's>> {
    let purpose = if expression.key() == "rule" { Purpose::Rule } else { Purpose::Message };
    typing::compile(tree, purpose, scope).unwrap_or_else(|fault| {
        let mut finding = invalid_cel(expression.into(), fault.message);
        finding.help = fault.help;
        findings.push(finding);
        None
    })
}

/// `uncorrelated` is the outermost list around the rule whose items have no keys.
pub fn check_old_self(
    rule: Node,
    uses_old_self: bool,
    uncorrelated: Option<Node>,
    findings: &mut Findings,
) {
    let optional = rule.parent().and_then(|entry| entry.get("optionalOldSelf"));
    let finding = match (uses_old_self, uncorrelated, optional) {
        (true, Some(list), _) => {
            let message = "`oldSelf` cannot be used inside a list whose items have no keys";
            invalid_cel(rule.into(), message.into())
                .related(list, "old and new items of this list cannot be paired")
                .help("give the list `x-kubernetes-list-type: map` and keys, or move the rule up to it")
        }
        (false, _, Some(optional)) => {
            let message = "`optionalOldSelf` is set, but the rule does not use `oldSelf`";
            invalid_cel(optional.into(), message.into()).help("remove `optionalOldSelf`")
        }
        _ => return,
    };
    findings.push(finding);
}
