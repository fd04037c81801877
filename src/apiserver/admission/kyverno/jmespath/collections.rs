//! The functions on lists and maps, and those that take any value.
//!
//! Upstream: functions.go, and pkg/engine/jmespath/functions.go in Kyverno.

use std::cmp::Ordering;

use super::WRONG_TYPE;
use super::eval::or_null;
use super::parser::Expr;
use crate::apiserver::admission::kyverno::value::Data::{self, *};
use crate::apiserver::admission::kyverno::value::{Budget, Eval, Fields, Value};

pub const NAMES: [&str; 18] = [
    "contains",
    "items",
    "keys",
    "label_match",
    "length",
    "lookup",
    "max",
    "merge",
    "min",
    "not_null",
    "object_from_lists",
    "reverse",
    "sort",
    "to_array",
    "to_number",
    "to_string",
    "type",
    "values",
];

/// `arguments` are the data of `values`.
pub fn call(name: &str, values: &[Value], arguments: &[&Data], budget: Budget) -> Eval {
    let or_none = |found: Option<&Value>| found.cloned().unwrap_or(Value::NULL);
    Ok(match (name, arguments) {
        ("length", [Str(text)]) => (text.chars().count() as f64).into(),
        ("length", [List(items)]) => (items.len() as f64).into(),
        ("length", [Map(fields)]) => (fields.len() as f64).into(),
        ("contains", [Str(text), part]) => {
            matches!(part, Str(part) if text.contains(&**part)).into()
        }
        ("contains", [List(items), _]) => contains(items, &values[1], budget)?.into(),
        ("keys", [Map(fields)]) => {
            fields.iter().map(|(key, value)| key_of(key, value)).collect::<Vec<_>>().into()
        }
        ("values", [Map(fields)]) => fields.values().cloned().collect::<Vec<_>>().into(),
        ("lookup", [Map(fields), Str(key)]) => or_none(fields.get(key)),
        ("lookup", [List(items), Number(at)]) => {
            or_none(items.get(*at as usize).filter(|_| *at >= 0.0))
        }
        ("merge", [_, ..]) => {
            let maps = values
                .iter()
                .map(|map| map.fields().ok_or(WRONG_TYPE))
                .collect::<Eval<Vec<_>>>()?;
            maps.into_iter().flat_map(Fields::clone).collect::<Fields>().into()
        }
        ("label_match", [Map(wanted), Map(found)]) => {
            let pairs =
                wanted.iter().map(|(key, value)| value.equals(&or_none(found.get(key)), budget));
            pairs.collect::<Eval<Vec<_>>>()?.into_iter().all(|is_equal| is_equal).into()
        }
        ("items", [collection, Str(key_name), Str(value_name)]) => {
            let entry = |key: Value, value: &Value| {
                Value::from(Fields::from([
                    (key_name.clone(), key),
                    (value_name.clone(), value.clone()),
                ]))
            };
            match collection {
                Map(fields) => fields
                    .iter()
                    .map(|(key, value)| entry(key_of(key, value), value))
                    .collect::<Vec<_>>()
                    .into(),
                List(items) => (0..)
                    .zip(items.iter())
                    .map(|(at, item)| entry(f64::from(at).into(), item))
                    .collect::<Vec<_>>()
                    .into(),
                _ => return Err(WRONG_TYPE),
            }
        }
        ("object_from_lists", [List(keys), List(items)]) => {
            let field =
                |(at, key): (usize, &Value)| Ok((key.to_text(budget)?, or_none(items.get(at))));
            keys.iter().enumerate().map(field).collect::<Eval<Fields>>()?.into()
        }
        ("reverse", [List(items)]) => items.iter().rev().cloned().collect::<Vec<_>>().into(),
        ("reverse", [Str(text)]) => text.chars().rev().collect::<String>().as_str().into(),
        ("sort" | "min" | "max", [List(items)]) => by_keys(name, items, items, budget)?,
        ("not_null", [_, ..]) => or_none(values.iter().find(|value| !value.is_null())),
        ("to_array", [List(_)]) | ("to_number", [Number(_)]) => values[0].clone(),
        ("to_array", [_]) => values.to_vec().into(),
        ("to_number", [_]) => values[0]
            .as_str()
            .and_then(|text| text.parse::<f64>().ok())
            .map_or(Value::NULL, Value::from),
        ("to_string", [_]) => Str(values[0].to_text(budget)?).into(),
        ("type", [data]) => type_name(data).into(),
        _ => return Err(WRONG_TYPE),
    })
}

/// The functions that are given an expression for each item.
pub fn call_with_key(name: &str, list: &Value, key: &Expr, budget: Budget) -> Eval {
    let List(items) = list.data()? else { return Err(WRONG_TYPE) };
    let keys = items.iter().map(|item| or_null(key, item, budget)).collect::<Eval<Vec<_>>>()?;
    match name.strip_suffix("_by") {
        Some(name @ ("sort" | "min" | "max")) => by_keys(name, items, &keys, budget),
        _ if name == "map" => Ok(keys.into()),
        _ => Err(super::UNSUPPORTED),
    }
}

/// A key is in the place of its value.
fn key_of(key: &std::sync::Arc<str>, value: &Value) -> Value {
    let mut key = Value::from(Str(key.clone()));
    key.node = value.node;
    key
}

fn contains(items: &[Value], wanted: &Value, budget: Budget) -> Eval<bool> {
    for item in items {
        if item.equals(wanted, budget)? {
            return Ok(true);
        }
    }
    Ok(false)
}

/// The keys must be all numbers or all strings.
fn by_keys(name: &str, items: &[Value], keys: &[Value], budget: Budget) -> Eval {
    budget.spend(keys.iter().map(|key| 16 + key.as_str().map_or(0, str::len)).sum())?;
    let keys = keys.iter().map(Value::data).collect::<Eval<Vec<_>>>()?;
    if !keys.iter().all(|key| matches!(key, Number(_)))
        && !keys.iter().all(|key| matches!(key, Str(_)))
    {
        return Err(WRONG_TYPE);
    }
    let mut sorted: Vec<_> = keys.into_iter().zip(items).collect();
    sorted.sort_by(|(one, _), (other, _)| match (one, other) {
        (Number(one), Number(other)) => one.total_cmp(other),
        (Str(one), Str(other)) => one.cmp(other),
        _ => Ordering::Equal,
    });
    let mut sorted = sorted.into_iter().map(|(_, item)| item.clone());
    Ok(match name {
        "min" => sorted.next().unwrap_or(Value::NULL),
        "max" => sorted.next_back().unwrap_or(Value::NULL),
        _ => sorted.collect::<Vec<_>>().into(),
    })
}

fn type_name(data: &Data) -> &'static str {
    match data {
        Null => "null",
        Bool(_) => "boolean",
        Number(_) => "number",
        Str(_) => "string",
        List(_) => "array",
        Map(_) => "object",
    }
}
