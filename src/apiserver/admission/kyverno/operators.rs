//! The operators of a condition. Values that one cannot compare make it false, negated or not.
//!
//! Upstream: pkg/engine/variables/operator.

use std::cmp::Ordering;
use std::sync::Arc;

use super::scalar_pattern::{self, is_range};
use super::value::Data::{self, *};
use super::value::{Budget, Eval, Stop, Value};
use crate::finding::Gap;
use crate::go::duration;
use crate::go::quantity::Quantity;

pub fn holds(operator: &str, key: &Value, value: &Value, budget: Budget) -> Eval<bool> {
    let operator = operator.to_lowercase();
    let order = || Eval::Ok(order(key.data()?, value.data()?));
    let among = || memberships(key, value, &operator, budget);
    Ok(match operator.trim_start_matches("duration") {
        "equal" | "equals" => equals(key, value, budget)? == Some(true),
        "notequal" | "notequals" => equals(key, value, budget)? == Some(false),
        "greaterthan" => order()?.is_some_and(Ordering::is_gt),
        "greaterthanorequals" => order()?.is_some_and(Ordering::is_ge),
        "lessthan" => order()?.is_some_and(Ordering::is_lt),
        "lessthanorequals" => order()?.is_some_and(Ordering::is_le),
        "anyin" => among()?.is_some_and(|each| each.contains(&true)),
        "allin" | "in" => among()?.is_some_and(|each| !each.contains(&false)),
        "anynotin" | "notin" => among()?.is_some_and(|each| each.contains(&false)),
        "allnotin" => among()?.is_some_and(|each| !each.contains(&true)),
        _ => return Err(Stop::Unknown(Gap::Unsupported)),
    })
}

fn equals(key: &Value, value: &Value, budget: Budget) -> Eval<Option<bool>> {
    let (left, right) = (key.data()?, value.data()?);
    Ok(match (left, right) {
        (Null, _) => None,
        (Str(_), _) if let Some(order) = order_of_durations(left, right) => Some(order.is_eq()),
        (Str(key), Str(value)) => match Quantity::parse(key) {
            Some(amount) if !value.is_empty() => {
                Quantity::parse(value).map(|other| amount == other)
            }
            _ => Some(budget.wildcard(value, key)?),
        },
        (Number(key), Str(value)) => Some(value.parse() == Ok(*key)),
        _ => Some(key.equals(value, budget)?),
    })
}

/// Where one is a duration, the other may be a number of seconds.
fn order_of_durations(key: &Data, value: &Data) -> Option<Ordering> {
    let nanoseconds = |data: &Data| match data {
        Str(text) if &**text != "0" => duration::parse(text),
        Number(seconds) => (*seconds as i64).checked_mul(1_000_000_000),
        _ => None,
    };
    if matches!((key, value), (Number(_), Number(_))) {
        return None;
    }
    Some(nanoseconds(key)?.cmp(&nanoseconds(value)?))
}

fn order(key: &Data, value: &Data) -> Option<Ordering> {
    let number = |data: &Data| match data {
        Number(number) => Some(*number),
        Str(text) => text.parse().ok(),
        _ => None,
    };
    let texts = if let (Str(key), Str(value)) = (key, value) { Some((key, value)) } else { None };
    let as_quantities =
        || texts.and_then(|(key, value)| Some(Quantity::parse(key)?.cmp(&Quantity::parse(value)?)));
    let as_numbers = || number(key)?.partial_cmp(&number(value)?);
    let version = |text: &str| semver::Version::parse(text).ok();
    let as_versions =
        || texts.and_then(|(key, value)| Some(version(key)?.cmp_precedence(&version(value)?)));
    order_of_durations(key, value).or_else(as_quantities).or_else(as_numbers).or_else(as_versions)
}

/// For the key, or for each of its items, whether it is among the values.
fn memberships(
    key: &Value,
    value: &Value,
    operator: &str,
    budget: Budget,
) -> Eval<Option<Vec<bool>>> {
    let is_list = matches!(key.data()?, List(_));
    let keys = match key.data()? {
        Null | Map(_) => return Ok(None),
        List(items) => printed(items, budget)?,
        _ => vec![key.to_text(budget)?],
    };
    let is_legacy = matches!(operator, "in" | "notin");
    let mut has_wildcards = !(is_legacy && is_list);
    let values = match value.data()? {
        List(items) => printed(items, budget)?,
        Str(range) if is_range(range) && !is_legacy => {
            let is_in_range = |key: &Arc<str>| {
                scalar_pattern::matches(&Str(key.clone()).into(), value.data()?, budget)
            };
            return keys.iter().map(is_in_range).collect::<Eval<_>>().map(Some);
        }
        Str(text)
            if let [only] = &keys[..]
                && (only == text || !is_list && budget.wildcard(text, only)?) =>
        {
            return Ok(Some(vec![true]));
        }
        Str(text) => {
            has_wildcards = is_list && !is_legacy;
            budget.spend(16 * text.len())?;
            match Value::from_json(text) {
                None if !is_legacy => vec![text.clone()],
                Some(list)
                    if matches!(list.data()?, List(_) | Null)
                        && list.items().iter().all(|it| it.as_str().is_some()) =>
                {
                    printed(list.items(), budget)?
                }
                _ => return Ok(None),
            }
        }
        Bool(_) | Number(_) if is_list && operator.starts_with("any") => {
            vec![value.to_text(budget)?]
        }
        _ => return Ok(None),
    };
    let is_among = |key: &Arc<str>| {
        for value in &values {
            budget.spend(1)?;
            if key == value
                || has_wildcards && (budget.wildcard(value, key)? || budget.wildcard(key, value)?)
            {
                return Ok(true);
            }
        }
        Ok(false)
    };
    keys.iter().map(is_among).collect::<Eval<_>>().map(Some)
}

/// Each item as Go prints it.
fn printed(items: &[Value], budget: Budget) -> Eval<Vec<Arc<str>>> {
    budget.spend(items.len())?;
    items
        .iter()
        .map(|item| if item.is_null() { Ok("<nil>".into()) } else { item.to_text(budget) })
        .collect()
}
