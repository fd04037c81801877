//! What the server checks in an expression's constants when it compiles it.
//!
//! Upstream: github.com/google/cel-go/cel/validator.go.

use chrono::Datelike;

use super::faults::Fault;
use super::term::{Call, Kind, Term};
use super::types::Type;
use crate::go;
use crate::object::Release;
use crate::text::{counted, quoted};

pub fn check(term: &Term, release: Release) -> Result<(), Fault> {
    check_within(term, false, release)
}

fn check_within(term: &Term, mut may_mix: bool, release: Release) -> Result<(), Fault> {
    match &term.kind {
        Kind::Call(call) => {
            check_call(call, &term.parts, release)?;
            may_mix |= call.name == "format";
        }
        Kind::List(_) if !may_mix && names_several_types(&term.parts) => {
            let help = "compare with each in turn: `type(x) == int || type(x) == string`";
            return Err(Fault::new("a list cannot hold different types".into(), help));
        }
        Kind::List(optional) if !may_mix => same_types("items of a list", term, optional, (0, 1))?,
        Kind::Map(optional) if !may_mix => {
            same_types("keys of a map", term, optional, (0, 2))?;
            same_types("values of a map", term, optional, (1, 2))?;
        }
        _ => {}
    }
    term.parts.iter().try_for_each(|part| check_within(part, may_mix, release))
}

fn names_several_types(items: &[Term]) -> bool {
    let mut names = items.iter().filter(|item| item.ty == Type::Meta).filter_map(Term::spelling);
    names.next().is_some_and(|first| names.any(|other| other != first))
}

fn same_types(
    what: &str,
    term: &Term,
    optional: &[usize],
    (first, step): (usize, usize),
) -> Result<(), Fault> {
    let mut types =
        term.parts.iter().enumerate().skip(first).step_by(step).map(|(at, part)| match &part.ty {
            Type::Optional(inner) if optional.binary_search(&at).is_ok() => &**inner,
            ty => ty,
        });
    let Some(one) = types.next() else { return Ok(()) };
    types.find(|other| *other != one).map_or(Ok(()), |other| {
        let message = format!("the {what} must have one type, but have {one} and {other}");
        Err(Fault::new(message, "convert them to one type, or wrap each in `dyn(…)`"))
    })
}

fn check_call(call: &Call, parts: &[Term], release: Release) -> Result<(), Fault> {
    match (call.name, parts) {
        // The server takes the first argument of a plain `matches` for a pattern too.
        ("matches", [text, pattern]) if !call.is_method && release.since(30) => {
            check_pattern(text).and(check_pattern(pattern))
        }
        ("matches" | "find" | "findAll", [_, pattern, ..]) => check_pattern(pattern),
        ("format", [template, arguments]) => match (template.text(), &arguments.kind) {
            (Some(template), Kind::List(_)) => check_template(template, &arguments.parts),
            _ => Ok(()),
        },
        (name, [argument]) if !call.is_method => check_conversion(name, argument),
        _ => Ok(()),
    }
}

fn check_pattern(pattern: &Term) -> Result<(), Fault> {
    let Some(pattern) = pattern.text() else { return Ok(()) };
    go::regex::check_syntax(pattern).map_err(|reason| {
        let message = format!("the pattern {} is not valid: {reason}", quoted(pattern));
        Fault::new(message, "patterns are Go's (RE2), with no lookaround and no backreferences")
    })
}

fn check_conversion(name: &str, argument: &Term) -> Result<(), Fault> {
    if name == "uint" && argument.integer().is_some_and(i64::is_negative) {
        return Err(Fault::new("a uint cannot be negative".into(), "use an int"));
    }
    if name == "duration" && argument.integer().is_some() {
        return Err(Fault::new("a number is no duration".into(), "write it like `duration('5s')`"));
    }
    let Some(text) = argument.text() else { return Ok(()) };
    let (is_valid, example) = match name {
        "duration" => (go::duration::parse(text).is_some(), "`1h30m`; the largest unit is `h`"),
        "timestamp" => (is_timestamp(text), "`2030-01-31T12:00:00Z`"),
        "int" => (text.parse::<i64>().is_ok(), "`-12`"),
        "uint" => (text.parse::<u64>().is_ok(), "`12`"),
        // Go also reads hexadecimal floats, and underscores.
        "double" => (text.parse::<f64>().is_ok() || text.contains(['x', 'X', '_']), "`1.5`"),
        "bool" => (BOOLEANS.contains(&text), "`true`"),
        _ => return Ok(()),
    };
    if is_valid {
        return Ok(());
    }
    Err(Fault::new(format!("{} is no {name}", quoted(text)), format!("write it like {example}")))
}

fn is_timestamp(text: &str) -> bool {
    go::time::parse_rfc3339(text).is_some_and(|time| (1..=9999).contains(&time.utc.year()))
}

const BOOLEANS: [&str; 12] =
    ["1", "t", "T", "true", "True", "TRUE", "0", "f", "F", "false", "False", "FALSE"];

fn check_template(template: &str, arguments: &[Term]) -> Result<(), Fault> {
    const VERBS: &str =
        "use `%s` for most values, `%d` for integers, `%f` for doubles, `%%` for a percent sign";
    let mut verbs = Vec::new();
    let mut rest = template;
    while let Some((_, clause)) = rest.split_once('%') {
        let precision = clause.strip_prefix('.');
        let mut after = precision
            .map_or(clause, |digits| digits.trim_start_matches(|c: char| c.is_ascii_digit()))
            .chars();
        match after.next() {
            Some('%') if precision.is_none() => {}
            Some(verb) if "sdfebxXo".contains(verb) => verbs.push(verb),
            _ => return Err(Fault::new(format!("{} has a stray `%`", quoted(template)), VERBS)),
        }
        rest = after.as_str();
    }
    if verbs.len() != arguments.len() {
        let (wanted, given) = (counted(verbs.len(), "value"), arguments.len());
        let message = format!("{} takes {wanted}, but `format` is given {given}", quoted(template));
        return Err(Fault::new(message, "give one value for each `%` clause"));
    }
    match verbs.into_iter().zip(arguments).find(|(verb, value)| !formats(*verb, &value.ty)) {
        Some((verb, value)) => {
            Err(Fault::new(format!("`%{verb}` cannot format {}", value.ty), VERBS))
        }
        None => Ok(()),
    }
}

fn formats(verb: char, ty: &Type) -> bool {
    match ty {
        Type::Dyn => true,
        Type::Object(_) | Type::Library(_) | Type::Optional(_) => false,
        Type::Int | Type::Uint => "sdbxXo".contains(verb),
        Type::Double => "sfe".contains(verb),
        Type::String => "sfexX".contains(verb),
        Type::Bytes => "sxX".contains(verb),
        Type::Bool => "sb".contains(verb),
        _ => verb == 's',
    }
}
