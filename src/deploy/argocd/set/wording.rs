//! What to say about a mistake in a template.

use super::render::Target;
use crate::finding::{Finding, Location, Rule, Severity};
use crate::go::template::{Absent, Map};
use crate::source::Span;
use crate::text::{code, listed, nearest};
use crate::tree::Node;

/// Helm has these and Argo CD does not.
const HELM_FUNCTIONS: [&str; 6] =
    ["include", "required", "lookup", "env", "expandenv", "getHostByName"];
/// What lies in these is passed on to another tool, which may have braces of its own.
const PASSED_ON: [&str; 10] = [
    "values",
    "valuesObject",
    "parameters",
    "annotations",
    "commonAnnotations",
    "patches",
    "plugin",
    "jsonnet",
    "info",
    "ignoreDifferences",
];

/// Where `part` is written in a string, at or after its first braces. Else the whole string.
fn place(string: Node, part: &str) -> Location {
    let raw = string.raw();
    let is_word = |c: char| c.is_alphanumeric() || c == '_';
    let is_in_action = |at: &usize| {
        let (before, after) = (&raw[..*at], &raw[at + part.len()..]);
        before.rfind("{{") > before.rfind("}}")
            && !before.ends_with(is_word)
            && !after.starts_with(is_word)
    };
    let mut found = raw.match_indices(part).map(|(at, _)| at).take(100);
    match found.find(|at| part.starts_with("{{") || is_in_action(at)) {
        Some(at) => {
            let start = string.span().range().start + at;
            Location::new(string.source(), Span::new(start, start + part.len()))
        }
        None => Location::of_value(string),
    }
}

/// The action that starts at `offset`, as far as its line goes.
fn action(text: &str, offset: usize) -> &str {
    let line = text.get(offset..).and_then(|rest| rest.lines().next()).unwrap_or_default();
    line.split_inclusive("}}").next().unwrap_or(line)
}

pub fn unparsable(string: Node, text: &str, offset: usize, reason: &str) -> Finding {
    let message = format!("this is not a valid Go template: {reason}");
    Finding::error(Rule::InvalidTemplate, place(string, action(text, offset)), message)
        .help("correct it; until then Argo CD generates none of the set's Applications")
}

pub fn failed(string: Node, reason: &str) -> Finding {
    Finding::error(
        Rule::InvalidTemplate,
        Location::of_value(string),
        format!("this template fails: {reason}"),
    )
    .help("correct it; until then Argo CD generates none of the set's Applications")
}

pub fn unknown_function(
    string: Node,
    text: &str,
    offset: usize,
    name: &str,
    parameters: &Map,
) -> Finding {
    let place = place(string, action(text, offset));
    if parameters.entries.contains_key(name) {
        let message =
            format!("a Go template reads {} as a function, and not as the parameter", code(name));
        let help = format!(
            "with `goTemplate: true`, a parameter starts with a dot: {}",
            code(&format!(".{name}"))
        );
        return Finding::error(Rule::InvalidTemplate, place, message).help(help);
    }
    let mut finding = Finding::error(
        Rule::InvalidTemplate,
        place,
        format!("Argo CD has no function {}", code(name)),
    )
    .help("start a parameter with a dot, and write braces for another tool as {{ \"{{\" }}");
    if !HELM_FUNCTIONS.contains(&name) {
        finding.downgrade("a later release of Argo CD may have it");
    }
    finding
}

pub fn fatal_parameter(string: Node, absent: &Absent) -> Finding {
    unknown_parameter(string, &absent.key, &absent.map, Severity::Error)
        .note("the template fails, so Argo CD generates none of the set's Applications")
}

pub fn no_value(string: Node, absent: &Absent, is_vital: bool) -> Finding {
    let severity = if is_vital { Severity::Error } else { Severity::Warning };
    unknown_parameter(string, &absent.key, &absent.map, severity)
        .note("Argo CD writes `<no value>` in its place")
}

/// `None` where the braces may be meant to stay.
pub fn unreplaced(
    string: Node,
    tag: &str,
    parameters: &Map,
    target: Target,
    is_vital: bool,
) -> Option<Finding> {
    let is_passed_on = match target {
        Target::Generator => return None,
        Target::Template => string.ancestors().any(|it| PASSED_ON.contains(&it.key())),
        Target::Patch | Target::Values => true,
    };
    let is_go_syntax = tag.starts_with(['.', '$', '-']) || tag.contains(char::is_whitespace);
    let looks_like_parameter = || tag.starts_with("values.") || similar(tag, parameters).is_some();
    if is_passed_on && (is_go_syntax || !looks_like_parameter()) {
        return None;
    }
    let severity = if is_vital { Severity::Error } else { Severity::Warning };
    let finding = unknown_parameter(string, tag, parameters, severity)
        .note("Argo CD leaves the braces as they are");
    if is_go_syntax {
        return Some(
            finding
                .help("this is a Go template, which needs `goTemplate: true` in the set's `spec`"),
        );
    }
    Some(finding)
}

fn similar<'a>(name: &str, parameters: &'a Map) -> Option<&'a str> {
    Some(nearest(name, parameters.entries.keys().map(String::as_str))?.word)
}

#[track_caller]
fn unknown_parameter(string: Node, name: &str, parameters: &Map, severity: Severity) -> Finding {
    let help = match similar(name, parameters) {
        Some(meant) => format!("did you mean {}?", code(meant)),
        None if parameters.entries.is_empty() => "give every element this parameter".into(),
        None => {
            let known = listed(parameters.entries.keys().map(|key| code(key)), "or");
            format!("give every element this parameter, or use {known}")
        }
    };
    let message = format!("a generated Application has no parameter {}", code(name));
    Finding::new(severity, Rule::UndefinedName, place(string, name), message).help(help)
}
