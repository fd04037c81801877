//! The functions on lists and maps, and those that choose among their arguments.

use std::sync::Arc;

use super::string;
use crate::go::template::{Absent, Map, Stop, Value};

const MAX_COUNT: i64 = 10_000;

/// Those that look at only a part of their arguments, so that the rest may be unknown.
pub fn select(name: &str, arguments: &[Value]) -> Option<Result<Value, Stop>> {
    let by_truth = |condition: &Value, then: &Value, otherwise: &Value| match condition.truth() {
        Some(true) => then.clone(),
        Some(false) => otherwise.clone(),
        None => Value::Unknown,
    };
    Some(Ok(match (name, arguments) {
        ("not" | "empty", [value]) => by_truth(value, &Value::Bool(false), &Value::Bool(true)),
        ("default", [fallback, value]) => by_truth(value, value, fallback),
        ("ternary", [then, otherwise, condition @ Value::Bool(_)]) => {
            by_truth(condition, then, otherwise)
        }
        ("coalesce", _) => match arguments.iter().find(|it| it.truth() != Some(false)) {
            Some(first) => by_truth(first, first, first),
            None => Value::Nil,
        },
        ("index", [start, keys @ ..]) => return Some(keys.iter().try_fold(start.clone(), index)),
        ("get", [Value::Map(map), Value::Str(key, _)]) if !map.holds_strings => {
            map.get(key).cloned().unwrap_or("".into())
        }
        ("hasKey", [Value::Map(map), Value::Str(key, _)]) if !map.is_open && !map.holds_strings => {
            Value::Bool(map.entries.contains_key(&**key))
        }
        ("hasKey", [absent, _]) if absent.is_nil() => Value::Bool(false),
        ("dig", [keys @ .., fallback, start]) if !keys.is_empty() => {
            return Some(dig(start, keys).map(|found| found.unwrap_or(fallback).clone()));
        }
        _ => return None,
    }))
}

fn index(value: Value, key: &Value) -> Result<Value, Stop> {
    match (value, key) {
        (Value::Unknown, _) | (_, Value::Unknown) => Ok(Value::Unknown),
        (Value::Missing(absent), _) => Err(Stop::Missing(absent)),
        (Value::Map(map), Value::Str(key, _)) => Ok(match map.get(key) {
            Some(found) => found.clone(),
            None if map.holds_strings => "".into(),
            None => Value::Missing(Arc::new(Absent { key: key.to_string(), map })),
        }),
        (Value::List(items), Value::Int(position)) => {
            let item = usize::try_from(*position).ok().and_then(|position| items.get(position));
            let reason =
                || format!("`index` asks for item {position} of a list of {}", items.len());
            item.cloned().ok_or_else(|| Stop::Failed(reason()))
        }
        _ => Err(Stop::Unsupported),
    }
}

fn dig<'a>(mut value: &'a Value, keys: &[Value]) -> Result<Option<&'a Value>, Stop> {
    for key in keys {
        value = match (value, key) {
            (Value::Unknown, _) | (_, Value::Unknown) => return Ok(Some(&Value::Unknown)),
            (Value::Map(map), Value::Str(key, _)) => match map.get(key) {
                Some(found) => found,
                None => return Ok(None),
            },
            _ => return Err(Stop::Unsupported),
        };
    }
    Ok(Some(value))
}

pub fn call(name: &str, arguments: &[Value]) -> Result<Value, Stop> {
    use Value::{Int, List};
    Ok(match (name, arguments) {
        ("list" | "tuple", _) => arguments.iter().cloned().collect(),
        ("dict", _) => {
            let mut map = Map::default();
            for pair in arguments.chunks(2) {
                map.insert(pair[0].to_string(), pair.get(1).cloned().unwrap_or("".into()));
            }
            map.into()
        }
        ("len", [List(items)]) => Int(items.len() as i64),
        ("len", [Value::Map(map)]) => Int(map.entries.len() as i64),
        ("len", [other]) => Int(string(other)?.len() as i64),
        ("first", [List(items)]) => items.first().cloned().unwrap_or(Value::Nil),
        ("last", [List(items)]) => items.last().cloned().unwrap_or(Value::Nil),
        ("rest", [List(items)]) => items.iter().skip(1).cloned().collect(),
        ("initial", [List(items)]) => {
            items.iter().take(items.len().saturating_sub(1)).cloned().collect()
        }
        ("reverse", [List(items)]) => items.iter().rev().cloned().collect(),
        ("append" | "push", [List(items), item]) => items.iter().chain([item]).cloned().collect(),
        ("prepend", [List(items), item]) => {
            [item].into_iter().chain(items.iter()).cloned().collect()
        }
        ("compact", [List(items)]) => {
            items.iter().filter(|it| it.truth() == Some(true)).cloned().collect()
        }
        ("slice", [List(items), Int(from)]) => slice(items, *from, items.len() as i64)?,
        ("slice", [List(items), Int(from), Int(to)]) => slice(items, *from, *to)?,
        ("has", [Value::Str(wanted, _), List(items)]) => {
            Value::Bool(items.iter().any(|item| item.as_str() == Some(wanted)))
        }
        ("has", [_, list]) if list.is_nil() => Value::Bool(false),
        ("concat", _) => {
            let mut all = Vec::new();
            for list in arguments {
                let List(items) = list else { return Err(Stop::Unsupported) };
                all.extend_from_slice(items);
            }
            all.into_iter().collect()
        }
        ("sortAlpha", [List(items)]) => {
            let mut texts: Vec<_> = items.iter().map(Value::to_string).collect();
            texts.sort();
            texts.into_iter().collect()
        }
        ("until", [Int(count @ 0..=MAX_COUNT)]) => (0..*count).map(Int).collect(),
        ("keys", [Value::Map(map)]) => map.entries.keys().map(String::as_str).collect(),
        ("pick" | "omit", [Value::Map(map), keys @ ..]) => {
            let keys = keys.iter().map(string).collect::<Result<Vec<_>, _>>()?;
            let mut chosen = Map::clone(map);
            chosen.entries.retain(|key, _| keys.contains(&key.as_str()) == (name == "pick"));
            chosen.into()
        }
        ("deepCopy", [value]) => value.clone(),
        _ => return Err(Stop::Unsupported),
    })
}

fn slice(items: &[Value], from: i64, to: i64) -> Result<Value, Stop> {
    let range = usize::try_from(from).ok().zip(usize::try_from(to).ok());
    let part = range.and_then(|(from, to)| items.get(from..to)).ok_or(Stop::Unsupported)?;
    Ok(part.iter().cloned().collect())
}
