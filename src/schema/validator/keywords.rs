//! The keywords in which Go's validator departs from JSON Schema.
//!
//! Upstream: k8s.io/kube-openapi/pkg/validation/validate/values.go and
//! k8s.io/kube-openapi/pkg/validation/validate/type.go.

use serde_json::Value as Json;

use crate::schema::Constraints;
use crate::tree::{Node, Value};

/// Beyond this, a float no longer holds every integer.
const LARGEST_EXACT: f64 = ((1_u64 << 53) - 1) as f64;
const TOLERANCE: f64 = 1e-9;

/// Whether the server takes a float as an integer. It forgives a tiny excess, above one only.
pub fn is_nearly_whole(number: f64) -> bool {
    let whole = number.trunc();
    number.abs() <= LARGEST_EXACT
        && (number == whole || whole >= 1.0 && (number - whole) / (number + whole) < TOLERANCE)
}

/// The bound to which the server compares an integer. On amd64, one out of range wraps around.
pub fn truncated(bound: f64) -> i64 {
    if bound.abs() < i64::MAX as f64 { bound as i64 } else { i64::MIN }
}

fn compare(node: Node, bound: Option<f64>) -> Option<std::cmp::Ordering> {
    match node.value() {
        Value::Int(number) => Some(number.cmp(&truncated(bound?))),
        Value::Float(number) => number.partial_cmp(&bound?),
        _ => None,
    }
}

pub fn minimum(node: Node, limits: &Constraints) -> bool {
    compare(node, limits.minimum)
        .is_none_or(|order| order.is_gt() || order.is_eq() && !limits.exclusive_minimum)
}

pub fn maximum(node: Node, limits: &Constraints) -> bool {
    compare(node, limits.maximum)
        .is_none_or(|order| order.is_lt() || order.is_eq() && !limits.exclusive_maximum)
}

pub fn multiple_of(node: Node, limits: &Constraints) -> bool {
    match (node.value(), limits.multiple_of) {
        (Value::Int(number), Some(factor)) => {
            truncated(factor) > 0 && number % truncated(factor) == 0
        }
        (Value::Float(number), Some(factor)) => {
            let times = if factor < 1.0 { 1.0 / factor * number } else { number / factor };
            factor > 0.0 && is_nearly_whole(times)
        }
        _ => true,
    }
}

/// Go converts the value to each entry's type before it compares them.
pub fn allowed(node: Node, limits: &Constraints) -> bool {
    limits.allowed.iter().any(|entry| match (node.value(), entry) {
        (Value::Null, _) => false,
        (Value::Float(number), Json::Number(entry)) if entry.is_i64() => {
            entry.as_i64() == Some(truncated(number))
        }
        (Value::Int(code), Json::String(entry)) => {
            let character = u32::try_from(code).ok().and_then(char::from_u32);
            entry.chars().eq([character.unwrap_or(char::REPLACEMENT_CHARACTER)])
        }
        _ => equals(node, entry),
    })
}

fn equals(node: Node, entry: &Json) -> bool {
    match (node.value(), entry) {
        (Value::Null, Json::Null) => true,
        (Value::Bool(value), _) => *entry == value,
        (Value::Int(value), _) => *entry == value || entry.is_f64() && *entry == value as f64,
        (Value::Float(value), _) => *entry == value,
        (Value::Str(value), _) => *entry == value,
        (Value::List, Json::Array(entries)) => {
            node.items().len() == entries.len()
                && node.items().zip(entries).all(|(item, entry)| equals(item, entry))
        }
        (Value::Map, Json::Object(entries)) => {
            let matches = |field: Node| entries.get(field.key()).is_some_and(|e| equals(field, e));
            node.fields().len() == entries.len() && node.fields().all(matches)
        }
        _ => false,
    }
}
