//! A pattern for one value: `"?*"`, `"!latest"`, `">=2 & <5"`, `"1Gi-4Gi"`, `"a | b"`.
//!
//! Upstream: pkg/engine/pattern/pattern.go.

use std::sync::LazyLock;

use regex::Regex;

use super::value::{Budget, Data, Eval, Value};
use crate::go::duration;
use crate::go::quantity::Quantity;

static RANGE: LazyLock<Regex> = LazyLock::new(|| {
    let bound = r"([-+]?[0-9]+(?:\.[0-9]+)?[A-Za-z]*)";
    Regex::new(&format!("^{bound}(!?)-{bound}$")).expect("the pattern is valid")
});

pub fn is_range(pattern: &str) -> bool {
    range(pattern).is_some_and(|[_, negation, _]| negation.is_empty())
}

/// The lower bound, the `!` if there is one, and the upper bound.
fn range(pattern: &str) -> Option<[&str; 3]> {
    let may_be_one = pattern.contains('-')
        && pattern.starts_with(|c: char| c.is_ascii_digit() || c == '-' || c == '+');
    if may_be_one { Some(RANGE.captures(pattern)?.extract().1) } else { None }
}

pub fn matches(value: &Value, pattern: &Data, budget: Budget) -> Eval<bool> {
    Ok(match (pattern, value.data()?) {
        (Data::Bool(wanted), Data::Bool(found)) => wanted == found,
        (Data::Number(wanted), Data::Number(found)) => wanted == found,
        (Data::Number(wanted), Data::Str(found)) => found.parse() == Ok(*wanted),
        (Data::Null, Data::Null | Data::Bool(false) | Data::Number(0.0)) => true,
        (Data::Null, Data::Str(found)) => found.is_empty(),
        (Data::Str(wanted), Data::Str(found)) if wanted == found => true,
        (Data::Str(wanted), _) => matches_text(value, wanted, budget)?,
        _ => false,
    })
}

fn matches_text(value: &Value, pattern: &str, budget: Budget) -> Eval<bool> {
    for alternative in pattern.split('|') {
        let conditions = alternative
            .split('&')
            .map(|condition| holds(value, condition.trim_matches(' '), budget));
        if conditions.collect::<Eval<Vec<_>>>()?.into_iter().all(|holds| holds) {
            return Ok(true);
        }
    }
    Ok(false)
}

fn holds(value: &Value, condition: &str, budget: Budget) -> Eval<bool> {
    let compare = |operator, bound| compare(value, operator, bound, budget);
    let operator = [">=", "<=", ">", "<", "!"]
        .into_iter()
        .find(|it| condition.len() > 1 && condition.starts_with(it));
    Ok(match (operator, range(condition)) {
        (Some(operator), _) => compare(operator, condition[operator.len()..].trim())?,
        (None, Some([low, "", high])) => compare(">=", low)? && compare("<=", high)?,
        (None, Some([low, _, high])) => compare("<", low)? || compare(">", high)?,
        (None, None) => compare("", condition)?,
    })
}

/// As durations if both are, or else as quantities, or else as text.
fn compare(value: &Value, operator: &str, bound: &str, budget: Budget) -> Eval<bool> {
    let text = match value.data()? {
        Data::List(_) | Data::Map(_) => return Ok(false),
        Data::Null => "0".into(),
        _ => value.to_text(budget)?,
    };
    budget.spend(1 + text.len() / 16)?;
    let as_durations = || Some(duration::parse(&text)?.cmp(&duration::parse(bound)?));
    let as_quantities = || Some(Quantity::parse(&text)?.cmp(&Quantity::parse(bound)?));
    Ok(match (as_durations().or_else(as_quantities), operator) {
        (Some(order), "") => order.is_eq(),
        (Some(order), "!") => order.is_ne(),
        (Some(order), ">") => order.is_gt(),
        (Some(order), ">=") => order.is_ge(),
        (Some(order), "<") => order.is_lt(),
        (Some(order), _) => order.is_le(),
        (None, "" | "!") if !value.is_null() => {
            budget.wildcard(bound, &text)? == operator.is_empty()
        }
        (None, _) => false,
    })
}
