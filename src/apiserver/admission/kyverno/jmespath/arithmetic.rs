//! The functions on numbers and quantities. Durations are left unjudged.
//!
//! Upstream: functions.go, and pkg/engine/jmespath/arithmetic.go in Kyverno.

use super::{UNSUPPORTED, WRONG_TYPE};
use crate::apiserver::admission::kyverno::value::Data::{self, *};
use crate::apiserver::admission::kyverno::value::{Eval, Stop, Value};
use crate::go::canonical_quantity::canonical;
use crate::go::duration;
use crate::go::quantity::Quantity;

pub const NAMES: [&str; 11] = [
    "abs", "add", "avg", "ceil", "divide", "floor", "modulo", "multiply", "round", "subtract",
    "sum",
];
const BY_ZERO: Stop = Stop::Error("it divides by zero");

pub fn call(name: &str, arguments: &[&Data]) -> Eval {
    Ok(Value::from(match (name, arguments) {
        ("abs", [Number(number)]) => Number(number.abs()),
        ("ceil", [Number(number)]) => Number(number.ceil()),
        ("floor", [Number(number)]) => Number(number.floor()),
        ("round", [Number(number), Number(places)]) => {
            Number((number * 10f64.powf(*places)).round() / 10f64.powf(*places))
        }
        ("sum", [List(items)]) => sum(items)?,
        ("avg", [List(items)]) => operate("divide", &sum(items)?, &Number(items.len() as f64))?,
        (_, [left, right]) => operate(name, left, right)?,
        _ => return Err(WRONG_TYPE),
    }))
}

fn sum(items: &[Value]) -> Eval<Data> {
    let (first, rest) = items.split_first().ok_or(Stop::Error("it sums an empty list"))?;
    rest.iter().try_fold(first.data()?.clone(), |total, item| operate("add", &total, item.data()?))
}

fn operate(name: &str, left: &Data, right: &Data) -> Eval<Data> {
    let like = |amount, written: &str| Str(canonical(amount, written).into());
    Ok(match (name, left, right) {
        ("divide" | "modulo", _, Number(0.0)) => return Err(BY_ZERO),
        ("add", Number(left), Number(right)) => Number(left + right),
        ("subtract", Number(left), Number(right)) => Number(left - right),
        ("multiply", Number(left), Number(right)) => Number(left * right),
        ("divide", Number(left), Number(right)) => Number(left / right),
        ("modulo", Number(left), Number(right)) => Number(left % right),
        ("add", Str(left), Str(right)) => like(quantity(left)? + quantity(right)?, left),
        ("subtract", Str(left), Str(right)) => like(quantity(left)? - quantity(right)?, left),
        ("divide", Str(_), Str(right)) if quantity(right)?.sign() == 0 => return Err(BY_ZERO),
        ("divide", Str(left), Str(right)) => {
            Number(quantity(left)?.to_f64() / quantity(right)?.to_f64())
        }
        ("multiply", Str(amount), Number(factor)) | ("multiply", Number(factor), Str(amount)) => {
            let product = format!("{:.9}", quantity(amount)?.to_f64() * factor);
            like(Quantity::parse(&product).ok_or(UNSUPPORTED)?, amount)
        }
        ("divide" | "modulo", Str(_), Str(_) | Number(_)) => return Err(UNSUPPORTED),
        _ => return Err(WRONG_TYPE),
    })
}

fn quantity(text: &str) -> Eval<Quantity> {
    Quantity::parse(text).ok_or(if duration::parse(text).is_some() {
        UNSUPPORTED
    } else {
        WRONG_TYPE
    })
}
