//! From one type to another.
//!
//! Upstream: github.com/google/cel-go/common/stdlib/standard.go.

use super::operators::OVERFLOW;
use super::{Function, time};
use crate::cel::engine::Value::{self, *};
use crate::cel::engine::{Outcome, Run, Stop};
use crate::go;

const TWO_TO_THE_63: f64 = i64::MAX as f64;

pub const FUNCTIONS: &[Function] = functions! { run;
    "dyn" Unit {
        [value] => {
            run.is_dynamic.set(true);
            value
        },
    }
    "type" Unit { [value] => Type(value.type_name()), }
    "string" Own { [value] => Str(to_text(value, run)?), }
    "bytes" Own {
        [Bytes(bytes)] => Bytes(bytes),
        [Str(text)] => Bytes(text.as_bytes()),
    }
    "bool" Unit {
        [Bool(value)] => Bool(value),
        [Str("1" | "t" | "T" | "true" | "True" | "TRUE")] => Bool(true),
        [Str(text)] => {
            let is_false = matches!(text, "0" | "f" | "F" | "false" | "False" | "FALSE");
            is_false.then_some(Bool(false)).ok_or_else(|| run.not_a(text, "a boolean"))?
        },
    }
    "int" Unit {
        [Int(value) | Duration(value)] => Int(value),
        [Uint(value)] => Int(value.try_into().map_err(|_| OVERFLOW)?),
        [Double(value)] => {
            Int((value.abs() < TWO_TO_THE_63).then_some(value as i64).ok_or(OVERFLOW)?)
        },
        [Str(text)] => Int(text.parse().map_err(|_| run.not_a(text, "an integer"))?),
        [Timestamp(time)] => Int(time.utc.timestamp()),
    }
    "uint" Unit {
        [Uint(value)] => Uint(value),
        [Int(value)] => Uint(value.try_into().map_err(|_| OVERFLOW)?),
        [Double(value)] => {
            let fits = (0.0..2.0 * TWO_TO_THE_63).contains(&value);
            Uint(fits.then_some(value as u64).ok_or(OVERFLOW)?)
        },
        [Str(text)] => {
            let value = text.parse().ok().filter(|_| !text.starts_with('+'));
            Uint(value.ok_or_else(|| run.not_a(text, "an unsigned integer"))?)
        },
    }
    "double" Unit {
        [Double(value)] => Double(value),
        [Int(value)] => Double(value as f64),
        [Uint(value)] => Double(value as f64),
        [Str(text)] => Double(parse_double(text, run)?),
    }
    "duration" Unit {
        [Duration(value) | Int(value)] => Duration(value),
        [Str(text)] => {
            let what = "a duration such as `1h30m`";
            Duration(go::duration::parse(text).ok_or_else(|| run.not_a(text, what))?)
        },
    }
    "timestamp" Unit {
        [Timestamp(time)] => Timestamp(time),
        [Int(seconds)] => time::from_unix(seconds)?,
        [Str(text)] => {
            let what = "a time such as `2024-01-31T12:00:00Z`";
            time::in_range(go::time::parse_rfc3339(text).ok_or_else(|| run.not_a(text, what))?)?
        },
    }
};

/// What `string(value)` gives.
pub fn to_text<'a>(value: Value<'a>, run: &Run<'a>) -> Outcome<'a, &'a str> {
    run.text(&match value {
        Str(text) => return Ok(text),
        Bytes(bytes) => {
            run.work(bytes.len() / 32)?;
            return str::from_utf8(bytes).map_err(|_| Stop::Error("some bytes are not UTF-8"));
        }
        Bool(value) => value.to_string(),
        Int(value) => value.to_string(),
        Uint(value) => value.to_string(),
        Double(value) => shortest(value),
        Duration(nanoseconds) => time::duration_text(nanoseconds),
        Timestamp(time) => time::timestamp_text(time),
        Ip(address) => address.to_string(),
        Cidr(range) => range.to_string(),
        _ => return Err(Stop::Mismatch),
    })
}

/// Go's `%g`.
fn shortest(value: f64) -> String {
    let scientific = format!("{value:e}");
    let exponent = |(digits, exponent): (_, &str)| Some((digits, exponent.parse::<i32>().ok()?));
    match scientific.split_once('e').and_then(exponent) {
        Some((_, -4..6)) => value.to_string(),
        Some((digits, exponent)) => format!("{digits}e{exponent:+03}"),
        None if value.is_nan() => "NaN".into(),
        None => if value > 0.0 { "+Inf" } else { "-Inf" }.into(),
    }
}

/// Go's `ParseFloat`, which refuses a number too large to hold.
fn parse_double<'a>(text: &str, run: &Run<'a>) -> Outcome<'a, f64> {
    let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
    if unsigned.starts_with('0') && unsigned.contains(['x', 'X']) && unsigned.contains(['p', 'P']) {
        return Err(Stop::Unsupported("it converts a hexadecimal fraction"));
    }
    let is_meant = |value: &f64| {
        value.is_finite() || unsigned.starts_with(['i', 'I']) || text.starts_with(['n', 'N'])
    };
    let joins_digits = |(at, _): (usize, &str)| {
        let is_digit = |c: char| c.is_ascii_digit();
        text[..at].ends_with(is_digit) && text[at + 1..].starts_with(is_digit)
    };
    let digits = text.match_indices('_').all(joins_digits).then(|| text.replace('_', ""));
    digits
        .and_then(|digits| digits.parse().ok())
        .filter(is_meant)
        .ok_or_else(|| run.not_a(text, "a number"))
}
