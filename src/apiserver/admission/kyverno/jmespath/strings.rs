//! The functions on strings.
//!
//! Upstream: functions.go, and pkg/engine/jmespath/functions.go in Kyverno.

use std::sync::Arc;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;

use super::{UNSUPPORTED, WRONG_TYPE};
use crate::apiserver::admission::kyverno::images::Image;
use crate::apiserver::admission::kyverno::value::Data::{self, *};
use crate::apiserver::admission::kyverno::value::{Budget, Eval, Stop, Value};
use crate::finding::{Findings, Gap};
use crate::go::regex::{self, Regex, Steps};
use crate::source::Source;

pub const NAMES: [&str; 24] = [
    "base64_decode",
    "base64_encode",
    "compare",
    "ends_with",
    "equal_fold",
    "image_normalize",
    "join",
    "parse_json",
    "parse_yaml",
    "pattern_match",
    "regex_match",
    "regex_replace_all",
    "regex_replace_all_literal",
    "replace",
    "replace_all",
    "semver_compare",
    "split",
    "starts_with",
    "to_boolean",
    "to_lower",
    "to_upper",
    "trim",
    "trim_prefix",
    "truncate",
];
const MALFORMED: Stop = Stop::Error("a function cannot read the text that it is given");

/// `arguments` are the data of `values`.
pub fn call(name: &str, values: &[Value], arguments: &[&Data], budget: Budget) -> Eval {
    let string = |text: &str| budget.spend(text.len()).map(|()| Value::from(text));
    Ok(match (name, arguments) {
        ("starts_with", [Str(text), Str(part)]) => text.starts_with(&**part).into(),
        ("ends_with", [Str(text), Str(part)]) => text.ends_with(&**part).into(),
        ("compare", [Str(one), Str(other)]) => f64::from(one.cmp(other) as i8).into(),
        ("equal_fold", [Str(one), Str(other)]) => {
            (one.to_lowercase() == other.to_lowercase()).into()
        }
        ("to_lower", [Str(text)]) => string(&text.to_lowercase())?,
        ("to_upper", [Str(text)]) => string(&text.to_uppercase())?,
        ("trim", [Str(text), Str(cut)]) => {
            budget.spend(text.len().saturating_mul(cut.len()) / 64)?;
            string(text.trim_matches(|c| cut.contains(c)))?
        }
        ("trim_prefix", [Str(text), Str(prefix)]) => {
            string(text.strip_prefix(&**prefix).unwrap_or(text))?
        }
        ("truncate", [Str(text), Number(len)]) => {
            string(&text.chars().take(*len as usize).collect::<String>())?
        }
        ("replace_all", [Str(text), Str(old), Str(new)]) => replace(text, old, new, -1.0, budget)?,
        ("replace", [Str(text), Str(old), Str(new), Number(count)]) => {
            replace(text, old, new, *count, budget)?
        }
        ("split", [Str(text), Str(separator)]) => {
            let parts =
                text.split(&**separator).filter(|part| !separator.is_empty() || !part.is_empty());
            parts.map(|part| budget.spend(16).and(string(part))).collect::<Eval<Vec<_>>>()?.into()
        }
        ("join", [Str(separator), List(items)]) => {
            let parts = items
                .iter()
                .map(|item| item.data().and(item.as_str().ok_or(WRONG_TYPE)))
                .collect::<Eval<Vec<_>>>()?;
            budget.spend(parts.iter().map(|part| part.len() + separator.len()).sum())?;
            parts.join(separator).as_str().into()
        }
        ("to_boolean", [Str(text)]) => {
            text.to_lowercase().parse::<bool>().map_err(|_| MALFORMED)?.into()
        }
        ("base64_encode", [Str(text)]) => string(&STANDARD.encode(&**text))?,
        ("base64_decode", [Str(text)]) => {
            string(&String::from_utf8_lossy(&crate::go::base64::decode(text).ok_or(MALFORMED)?))?
        }
        ("parse_json", [Str(text)]) => {
            budget.spend(16 * text.len()).and_then(|()| Value::from_json(text).ok_or(MALFORMED))?
        }
        ("parse_yaml", [Str(text)]) => parse_yaml(text, budget)?,
        ("image_normalize", [Str(text)]) => string(&Image::parse(text).reference())?,
        ("semver_compare", [Str(version), Str(range)]) => is_in_range(version, range)?.into(),
        ("pattern_match", [Str(pattern), Str(_) | Number(_)]) => {
            budget.wildcard(pattern, &values[1].to_text(budget)?)?.into()
        }
        ("regex_match", [Str(pattern), Str(_) | Number(_)]) => {
            let text = values[1].to_text(budget)?;
            search(pattern, budget, |regex, steps| regex.is_match(&text, steps).ok())?.into()
        }
        (
            "regex_replace_all" | "regex_replace_all_literal",
            [Str(pattern), Str(_) | Number(_), Str(_) | Number(_)],
        ) => {
            let new = values[2].to_text(budget)?;
            // The search does not say what the groups of a pattern have matched.
            if new.contains('$') && name == "regex_replace_all" {
                return Err(UNSUPPORTED);
            }
            replace_matches(pattern, &values[1].to_text(budget)?, &new, budget)?
        }
        _ => return Err(WRONG_TYPE),
    })
}

fn replace(text: &str, old: &str, new: &str, count: f64, budget: Budget) -> Eval {
    budget.spend(text.len().saturating_add(text.matches(old).count().saturating_mul(new.len())))?;
    Ok(text
        .replacen(old, new, if count < 0.0 { usize::MAX } else { count as usize })
        .as_str()
        .into())
}

fn search<T>(
    pattern: &str,
    budget: Budget,
    run: impl FnOnce(&Regex, &mut Steps) -> Option<T>,
) -> Eval<T> {
    let regex = regex::compile(pattern).map_err(|_| UNSUPPORTED)?;
    budget.spend(regex.size())?;
    let mut steps = Steps(budget.left());
    let outcome = run(&regex, &mut steps);
    budget.spend(budget.left() - steps.0)?;
    outcome.ok_or(Stop::Unknown(Gap::TooLong))
}

fn replace_matches(pattern: &str, text: &str, new: &str, budget: Budget) -> Eval {
    let matches =
        search(pattern, budget, |regex, steps| regex.find_all(text, usize::MAX, steps).ok())?;
    budget.spend(text.len().saturating_add(matches.len().saturating_mul(new.len())))?;
    let (mut replaced, mut done) = (String::new(), 0);
    for found in matches {
        let start = found.as_ptr().addr() - text.as_ptr().addr();
        replaced.extend([&text[done..start], new]);
        done = start + found.len();
    }
    replaced.push_str(&text[done..]);
    Ok(replaced.as_str().into())
}

fn parse_yaml(text: &str, budget: Budget) -> Eval {
    let (source, mut problems) = (Arc::new(Source::new("", text)), Findings::default());
    let documents = crate::yaml::documents(&source, &mut problems);
    budget.spend(text.len() + documents.iter().map(|it| it.footprint()).sum::<usize>())?;
    if problems.has_errors() {
        return Err(MALFORMED);
    }
    Ok(documents.first().map_or(Value::NULL, |document| Value::of(document.root())))
}

/// A range is comparisons that must all hold, or several such lists with `||` between them.
fn is_in_range(version: &str, range: &str) -> Eval<bool> {
    let version = semver::Version::parse(version).unwrap_or(semver::Version::new(0, 0, 0));
    let holds = |comparison: &str| {
        let bound = comparison.trim_start_matches(['<', '>', '=', '!']);
        let order =
            version.cmp_precedence(&semver::Version::parse(bound).map_err(|_| UNSUPPORTED)?);
        Ok(match &comparison[..comparison.len() - bound.len()] {
            "<" => order.is_lt(),
            "<=" => order.is_le(),
            ">" => order.is_gt(),
            ">=" => order.is_ge(),
            "!" | "!=" => order.is_ne(),
            _ => order.is_eq(),
        })
    };
    let mut is_in_any = false;
    for alternative in range.split("||") {
        is_in_any |= alternative
            .split_whitespace()
            .map(holds)
            .collect::<Eval<Vec<_>>>()?
            .into_iter()
            .all(|it| it);
    }
    Ok(is_in_any)
}
