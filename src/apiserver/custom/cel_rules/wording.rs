//! What the findings about rules say.

use super::subject::Subject;
use super::{OBJECT_COST_LIMIT, transition};
use crate::apiserver::diff;
use crate::cel::engine::{Program, RULE_COST_LIMIT, Run, Value};
use crate::cel::{Environment, names};
use crate::finding::{Finding, Place, Rule};
use crate::object::Release;
use crate::text::code;
use crate::tree::{Node, Style};

/// The server's limit on what a `messageExpression` gives.
const MAX_MESSAGE_BYTES: usize = 5 * 1024;
const SHOWN_RULE_CHARS: usize = 200;
/// A rule that reads more values than this is about all of them, and none is pointed out.
const MAX_SHOWN_VALUES: usize = 3;

/// A rule whose result is false.
pub fn broken<'a>(subject: Subject<'a>, program: &Program, run: &Run<'a>) -> Finding {
    let Subject { rule, view, old } = subject;
    let read = values_read(subject, run);
    let message = computed_message(subject, run).or_else(|| written_message(subject));
    let old = old.filter(|_| program.uses_old_self);
    let change = |frozen| transition::change(frozen, view, old?, run);
    if let Some((new, old)) = program.frozen.iter().find_map(change) {
        let mut finding = diff::immutable(new, old, "a validation rule forbids the change");
        finding.message.extend(message.map(|message| format!(" ({message})")));
        return citing(finding, subject);
    }
    let (place, name) = place_of(subject);
    let path = place.path.clone();
    let mut finding = match message {
        Some(message) => Finding::error(Rule::CelRule, place, message),
        None => {
            let message = format!("{} breaks the rule {}", view.node.name(), shown_rule(subject));
            Finding::error(Rule::CelRule, place, message)
        }
    };
    for node in read.into_iter().filter(|node| Some(node.path()) != path) {
        finding = match node.style() {
            Style::Supplied => finding.note(format!("{} defaults to {}", node.name(), node.show())),
            _ => finding.related(node, "the rule reads this"),
        };
    }
    if let Some(old) = old {
        finding = finding.related(old, "the old value");
    }
    let help = match rule.reason.as_deref() {
        Some("FieldValueRequired") if rule.field_path.is_some() => format!("set {name}"),
        Some("FieldValueForbidden") if rule.field_path.is_some() => {
            format!("remove or change {name}")
        }
        Some("FieldValueDuplicate") => format!("remove the duplicate from {name}"),
        _ if old.is_some() => "undo the change, or make one that the rule allows".into(),
        _ => format!("change {name} so that the rule holds"),
    };
    citing(finding.help(help), subject)
}

/// A rule that selects a field without asking whether it is there.
pub fn missing(subject: Subject, map: Node, key: &str) -> Finding {
    let (node, name) = (subject.view.node, code(key));
    let purpose =
        written_message(subject).map(|message| format!(": {message}")).unwrap_or_default();
    let finding = if std::ptr::eq(map.document(), node.document()) {
        let message = format!("{name} is not set, but a rule reads it{purpose}");
        Finding::error(Rule::CelRule, Place::missing(map, key), message)
            .help(format!("set {name}, or guard it with `has()` in the rule"))
    } else {
        let message = format!("{name} was not set before, but a rule reads its old value{purpose}");
        Finding::error(Rule::CelRule, node, message)
            .related(Place::missing(map, key), "it was not set here")
            .help("delete the object before you apply this, or guard the field with `has()` in the rule")
    };
    citing(finding, subject)
}

/// A rule that ends in an error, which the server counts as a failure.
pub fn failed<'a>(subject: Subject<'a>, reason: &str, run: &Run<'a>) -> Finding {
    let node = subject.view.node;
    let reason = if run.has_read_secret() { "it cannot use a value" } else { reason };
    let mut message = format!("a rule fails on {}: {reason}", node.name());
    message.extend(written_message(subject).map(|message| format!(" ({message})")));
    let finding = citing(Finding::error(Rule::CelRule, node, message), subject);
    let read = values_read(subject, run).into_iter();
    read.filter(|read| read.id() != node.id() && read.style() != Style::Supplied)
        .fold(finding, |finding, read| finding.related(read, "the rule reads this"))
        .help("change the value to one that the rule can work with")
}

pub fn unevaluated(subject: Subject, reason: &str) -> Finding {
    let node = subject.view.node;
    let message = format!("a rule on {} is not checked: {reason}", node.name());
    citing(Finding::warning(Rule::CelUnevaluated, node, message), subject)
        .help("check the CRD with crdlint, and this object with `kubectl apply --dry-run=server`")
}

pub fn too_new(feature: &str, since: u8, release: Release) -> String {
    let feature = if feature.contains(' ') { feature.into() } else { code(feature) };
    format!("Kubernetes {release} lacks {feature}, which came with {}", Release(since))
}

pub fn too_costly(subject: Subject) -> Finding {
    let name = subject.view.node.name();
    let message =
        format!("a rule on {name} costs more than the server's limit of {RULE_COST_LIMIT}");
    about_cost(Finding::error(Rule::CelCost, subject.view.node, message), subject)
}

pub fn budget_spent(subject: Subject) -> Finding {
    let message = format!(
        "the rules of this object cost more than the server's limit of {OBJECT_COST_LIMIT} in all"
    );
    about_cost(Finding::error(Rule::CelCost, subject.view.node, message), subject)
}

pub fn too_long(subject: Subject) -> Finding {
    let name = subject.view.node.name();
    let message =
        format!("a rule on {name} runs too long and is stopped; the server may refuse it");
    about_cost(Finding::warning(Rule::CelCost, subject.view.node, message), subject)
}

fn about_cost(finding: Finding, subject: Subject) -> Finding {
    citing(finding, subject)
        .help("use fewer or shorter values, or spread them over several objects")
        .note("the remaining rules of this object are not checked")
}

/// Where `fieldPath` points, as far as the object has it, and what to call that field.
fn place_of(subject: Subject) -> (Place, String) {
    let field_path = subject.rule.field_path.as_deref().unwrap_or_default();
    let keys = names::field_path(field_path).unwrap_or_default();
    let mut node = subject.view.node;
    for (index, key) in keys.iter().enumerate() {
        match node.get(key) {
            Some(child) => node = child,
            None => {
                let mut place = Place::missing(node, key);
                let rest = keys[index + 1..].iter().map(|key| format!(".{key}"));
                place.path.get_or_insert_default().extend(rest);
                return (place, code(&keys[index..].join(".")));
            }
        }
    }
    (node.into(), node.name())
}

/// The scalars of the new object that the rule has read, if they are few.
fn values_read<'a>(subject: Subject<'a>, run: &Run<'a>) -> Vec<Node<'a>> {
    let mut read = run.trace.as_ref().map(|trace| trace.read.take()).unwrap_or_default();
    if read.len() > MAX_SHOWN_VALUES {
        read.clear();
    }
    read.retain(|node| std::ptr::eq(node.document(), subject.view.node.document()));
    read
}

fn computed_message<'a>(subject: Subject<'a>, run: &Run<'a>) -> Option<String> {
    let program =
        Program::of(subject.rule.message_expression.as_deref()?, Environment::Crd).as_ref().ok()?;
    let Ok(Value::Str(message)) = subject.evaluate(program, run) else { return None };
    let message = message.trim();
    let is_usable = (1..=MAX_MESSAGE_BYTES).contains(&message.len()) && !message.contains('\n');
    (is_usable && !run.has_read_secret()).then(|| message.into())
}

fn written_message(subject: Subject) -> Option<String> {
    Some(on_one_line(subject.rule.message.as_deref()?)).filter(|message| !message.is_empty())
}

fn citing(finding: Finding, subject: Subject) -> Finding {
    let text = format!("the rule is {}", shown_rule(subject));
    match &subject.rule.location {
        Some(location) => finding.constraint(Some(location.clone()), text),
        None => finding.note(text),
    }
}

fn shown_rule(subject: Subject) -> String {
    let text = on_one_line(&subject.rule.rule);
    match text.char_indices().nth(SHOWN_RULE_CHARS) {
        Some((end, _)) => format!("`{}…`", &text[..end]),
        None => format!("`{text}`"),
    }
}

fn on_one_line(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}
