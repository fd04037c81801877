//! The type of an unquoted scalar, by the YAML 1.1 rules that Kubernetes follows.
//!
//! Upstream: go.yaml.in/yaml/v2/resolve.go.

use crate::tree::Value;

/// What an unquoted scalar means.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Plain {
    Null,
    Bool(bool),
    Int(i64),
    /// An integer between the signed and the unsigned 64-bit limits.
    Unsigned(u64),
    Float(f64),
    Str,
}

#[inline]
pub(super) fn resolve(text: &str) -> Plain {
    match text.as_bytes() {
        [b'0'..=b'9' | b'+' | b'-' | b'.', ..] => number(text).unwrap_or(Plain::Str),
        other => word(other),
    }
}

/// What a text is when it is written without quotes.
pub fn plain_value(text: &str) -> Value<'_> {
    match resolve(text) {
        Plain::Null => Value::Null,
        Plain::Bool(value) => Value::Bool(value),
        Plain::Int(value) => Value::Int(value),
        Plain::Unsigned(value) => Value::Float(value as f64),
        Plain::Float(value) if value.is_finite() => {
            whole(value).map_or(Value::Float(value), Value::Int)
        }
        Plain::Float(_) | Plain::Str => Value::Str(text),
    }
}

/// The meaning of a text that does not start as a number does.
#[inline(always)]
pub(super) fn word(text: &[u8]) -> Plain {
    match text {
        b"" | b"~" | b"null" | b"Null" | b"NULL" => Plain::Null,
        b"y" | b"Y" | b"yes" | b"Yes" | b"YES" | b"on" | b"On" | b"ON" | b"true" | b"True"
        | b"TRUE" => Plain::Bool(true),
        b"n" | b"N" | b"no" | b"No" | b"NO" | b"off" | b"Off" | b"OFF" | b"false" | b"False"
        | b"FALSE" => Plain::Bool(false),
        _ => Plain::Str,
    }
}

fn number(text: &str) -> Option<Plain> {
    if let Ok(value) = text.parse()
        && !text.trim_start_matches(['+', '-']).starts_with('0')
    {
        return Some(Plain::Int(value));
    }
    match text {
        ".inf" | ".Inf" | ".INF" | "+.inf" | "+.Inf" | "+.INF" => Some(Plain::Float(f64::INFINITY)),
        "-.inf" | "-.Inf" | "-.INF" => Some(Plain::Float(f64::NEG_INFINITY)),
        ".nan" | ".NaN" | ".NAN" => Some(Plain::Float(f64::NAN)),
        _ if !text.contains('_') => integer(text).or_else(|| float(text)),
        _ if text.starts_with('.') && !underscores_separate_digits(text) => None,
        _ => {
            let text = text.replace('_', "");
            integer(&text).or_else(|| float(&text))
        }
    }
}

fn underscores_separate_digits(text: &str) -> bool {
    let is_digit = |byte: &u8| byte.is_ascii_digit();
    !text.ends_with('_')
        && text.as_bytes().windows(3).all(|w| w[1] != b'_' || is_digit(&w[0]) && is_digit(&w[2]))
}

fn integer(text: &str) -> Option<Plain> {
    // Go takes a sign after the binary prefix too.
    if let Some(Ok(value)) = text.strip_prefix("0b").map(|digits| i64::from_str_radix(digits, 2)) {
        return Some(Plain::Int(value));
    }
    let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
    let (radix, digits) = match unsigned.as_bytes() {
        [b'0', b'x' | b'X', ..] => (16, &unsigned[2..]),
        [b'0', b'o' | b'O', ..] => (8, &unsigned[2..]),
        [b'0', b'b' | b'B', ..] => (2, &unsigned[2..]),
        [b'0', ..] => (8, unsigned),
        _ => (10, unsigned),
    };
    let magnitude = u64::from_str_radix(digits, radix).ok().filter(|_| !digits.starts_with('+'))?;
    let value = if text.starts_with('-') { -i128::from(magnitude) } else { magnitude.into() };
    match i64::try_from(value) {
        Ok(value) => Some(Plain::Int(value)),
        Err(_) => (unsigned == text).then_some(Plain::Unsigned(magnitude)),
    }
}

fn float(text: &str) -> Option<Plain> {
    text.parse().ok().filter(|value: &f64| value.is_finite()).map(Plain::Float)
}

/// The integer that a float becomes once it is printed as JSON, with the fewest digits that
/// identify it, and read back.
pub(super) fn whole(value: f64) -> Option<i64> {
    (value.fract() == 0.0 && value.abs() < 1e19).then(|| value.to_string().parse().ok())?
}

/// A float as a key: single precision, in Go's shortest `%g` form.
pub(super) fn float_key(value: f64) -> String {
    let value = value as f32;
    let scientific = format!("{value:e}");
    match scientific.split_once('e').and_then(|(m, e)| Some((m, e.parse::<i32>().ok()?))) {
        Some((_, -4..6)) => value.to_string(),
        Some((mantissa, exponent)) => format!("{mantissa}e{exponent:+03}"),
        None if value.is_nan() => ".nan".into(),
        None if value < 0.0 => "-.inf".into(),
        None => ".inf".into(),
    }
}
