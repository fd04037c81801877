//! Words for a value that breaks an enum, a pattern, a bound or a size.

use serde_json::Value as Json;

use crate::finding::{Finding, Rule, replace_value};
use crate::go::regex::{self, Steps, Unusable};
use crate::schema::{Constraints, Schema, Unjudged, Violation, truncated};
use crate::text::{code, counted, listed, nearest, quoted};
use crate::tree::{Node, Style};

/// A longer pattern helps nobody, and the finding cites its line.
const SHOWN_PATTERN_BYTES: usize = 160;

pub fn describe(
    node: Node,
    schema: &Schema,
    limits: &Constraints,
    violation: Violation,
) -> Option<Finding> {
    let (finding, citation) = match violation {
        Violation::Enum => (not_allowed(node, &limits.allowed), "the schema lists the values"),
        Violation::Pattern => {
            (mismatch(node, limits.pattern.as_ref()?), "the schema sets the pattern")
        }
        Violation::Minimum | Violation::Maximum | Violation::MultipleOf => {
            (out_of_bounds(node, limits, violation)?, "the schema sets the limit")
        }
        _ => (wrong_size(node, limits, violation)?, "the schema sets the limit"),
    };
    Some(finding.constraint(schema.location_of(violation.keyword()), citation))
}

/// Says that a value passes only because a constraint could not be judged.
pub fn unchecked(node: Node, schema: &Schema, reason: &Unjudged) -> Finding {
    let has_pattern = schema.constraints.as_ref().is_some_and(|limits| limits.pattern.is_some());
    let pattern = if has_pattern { "its pattern" } else { "a pattern in its schema" };
    let (what, help) = match reason {
        Unjudged::Pattern(flaw @ Unusable::Syntax(_)) => {
            (format!("{pattern}: {flaw}"), "rewrite the pattern in Go's syntax")
        }
        Unjudged::Pattern(flaw @ Unusable::TooLarge) => (
            format!("{pattern}: {flaw}"),
            "use fewer counted repeats in the pattern; `maxLength` can limit the length",
        ),
        Unjudged::OutOfSteps => (
            format!("{pattern}: the patterns of this object take too long"),
            "use shorter values or simpler patterns, or ask a cluster with `kubectl apply --dry-run=server`",
        ),
        Unjudged::Uncompiled => (
            "all its constraints: crdlint cannot compile them".into(),
            "report this as a bug in crdlint, and ask a cluster with `kubectl apply --dry-run=server`",
        ),
    };
    let message = format!("{} is not checked against {what}", node.name());
    let finding = Finding::warning(Rule::UnusableSchema, node, message).help(help);
    if has_pattern && *reason != Unjudged::Uncompiled {
        finding.constraint(schema.location_of("pattern"), "the pattern is here")
    } else {
        finding.constraint(schema.location.clone(), "the schema is here")
    }
}

/// An entry of an `enum`, for a message.
pub fn show_entry(entry: &Json) -> String {
    entry.as_str().map_or_else(|| code(&entry.to_string()), quoted)
}

fn not_allowed(node: Node, allowed: &[Json]) -> Finding {
    let message = format!("{} cannot be {}", node.name(), node.show());
    let finding = Finding::error(Rule::InvalidEnumValue, node, message).rests_on(node);
    let choices = listed(allowed.iter().filter(|entry| !entry.is_null()).map(show_entry), "or");
    suggest_value(finding, node, allowed.iter().filter_map(Json::as_str), &choices)
}

/// Adds the nearest of the allowed words as help and a fix, or else lists all `choices`.
pub fn suggest_value<'a>(
    finding: Finding,
    node: Node,
    words: impl Iterator<Item = &'a str>,
    choices: &str,
) -> Finding {
    let text = node.as_str().filter(|_| !node.is_secret());
    let Some(close) = text.and_then(|text| nearest(text, words)) else {
        return finding.help(format!("use {choices}"));
    };
    // Unquoted, a word such as `Off` or `10` would change its type.
    let is_plain_word = close.word.starts_with(char::is_alphabetic)
        && close.word.chars().all(|c| c.is_alphanumeric() || "_-./".contains(c))
        && !["y", "n", "yes", "no", "on", "off", "true", "false", "null"]
            .contains(&close.word.to_lowercase().as_str());
    let replacement = match node.style() {
        Style::Plain if !is_plain_word => Json::from(close.word).to_string(),
        _ => close.word.into(),
    };
    let fix = replace_value(node, replacement, close.is_only);
    let finding = finding.help(format!("did you mean {}?", quoted(close.word))).fix(fix);
    if choices == quoted(close.word) {
        finding
    } else {
        finding.note(format!("it takes {choices}"))
    }
}

/// Some durations that a pattern takes, if it is one for durations.
fn durations_in(pattern: &str) -> Option<String> {
    const STEPS: usize = 10_000;
    let compiled = regex::compile(pattern);
    let regex = compiled.as_ref().ok()?;
    let takes = |text: &&str| regex.is_match(text, &mut Steps(STEPS)).unwrap_or(false);
    if !takes(&"5m") || ["5x", "5Mi", "soon"].iter().any(takes) {
        return None;
    }
    let examples = listed(["30s", "5m", "1h30m", "7d"].into_iter().filter(takes).map(quoted), "or");
    let limit = if takes(&"1h") && !takes(&"1d") { "; the largest unit is the hour" } else { "" };
    (takes(&"30s") || takes(&"1h")).then(|| format!("write it like {examples}{limit}"))
}

fn mismatch(node: Node, pattern: &str) -> Finding {
    if let Some(help) = durations_in(pattern) {
        let message = format!("{} must be a duration, but is {}", node.name(), node.show());
        return Finding::error(Rule::InvalidFormat, node, message).help(help);
    }
    let message = format!("{} does not match its pattern: it is {}", node.name(), node.show());
    let help = match pattern.len() {
        ..=SHOWN_PATTERN_BYTES => format!("make it match `{pattern}`"),
        _ => "make it match the schema's pattern".into(),
    };
    Finding::error(Rule::InvalidFormat, node, message).help(help)
}

fn out_of_bounds(node: Node, limits: &Constraints, violation: Violation) -> Option<Finding> {
    let (relation, bound) = match violation {
        Violation::Minimum if limits.exclusive_minimum => ("above", limits.minimum?),
        Violation::Minimum => ("at least", limits.minimum?),
        Violation::Maximum if limits.exclusive_maximum => ("below", limits.maximum?),
        Violation::Maximum => ("at most", limits.maximum?),
        _ => ("a multiple of", limits.multiple_of?),
    };
    let message = format!("{} must be {relation} {bound}, but is {}", node.name(), node.show());
    let is_closed = !limits.exclusive_minimum && !limits.exclusive_maximum;
    let help = match (limits.minimum, limits.maximum) {
        (Some(min), Some(max)) if is_closed && violation != Violation::MultipleOf => {
            format!("use a value from {min} to {max}")
        }
        _ => format!("use a value that is {relation} {bound}"),
    };
    let finding = Finding::error(Rule::OutOfRange, node, message).help(help);
    Some(match truncated(bound) {
        applied @ ..=0
            if node.as_int().is_some()
                && (applied == i64::MIN || violation == Violation::MultipleOf) =>
        {
            finding.help(format!("correct the CRD: the API server reads this limit as {applied}"))
        }
        applied if node.as_int().is_some() && applied as f64 != bound => {
            finding.note(format!("for a whole number, the API server reads the limit as {applied}"))
        }
        _ => finding,
    })
}

fn wrong_size(node: Node, limits: &Constraints, violation: Violation) -> Option<Finding> {
    let (limit, unit) = match violation {
        Violation::MinLength => (limits.min_length?, "character"),
        Violation::MaxLength => (limits.max_length?, "character"),
        Violation::MinItems => (limits.min_items?, "item"),
        Violation::MaxItems => (limits.max_items?, "item"),
        Violation::MinProperties => (limits.min_properties?, "key"),
        _ => (limits.max_properties?, "key"),
    };
    let limit = usize::try_from(limit).ok()?;
    let size = node.as_str().map_or(node.children().len(), |text| text.chars().count());
    let (relation, verb) = if size < limit { ("at least", "add") } else { ("at most", "remove") };
    let (name, allowed) = (node.name(), counted(limit, unit));
    let message = match size {
        0 if limit == 1 => format!("{name} must not be empty"),
        _ => format!("{name} must have {relation} {allowed}, but has {size}"),
    };
    let help = match size {
        0 => "fill it in, or leave it out if it is optional".into(),
        _ => format!("{verb} {}", counted(size.abs_diff(limit), unit)),
    };
    Some(Finding::error(Rule::OutOfRange, node, message).help(help))
}
