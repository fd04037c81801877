//! The functions that write a value as text.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde_json::Value as Json;
use sha2::{Digest, Sha256};

use super::string;
use crate::go::template::{Stop, Value};

/// Whole numbers up to this are written without an exponent.
const MAX_WHOLE: f64 = 1e15;
/// YAML 1.1 reads these as something other than a string.
const RESERVED: [&str; 9] = ["y", "n", "yes", "no", "on", "off", "true", "false", "null"];

pub fn call(name: &str, arguments: &[Value]) -> Result<Value, Stop> {
    let each = |write: fn(&Value) -> String| {
        arguments.iter().filter(|it| !it.is_nil()).map(write).collect::<Vec<_>>().join(" ")
    };
    // Go prints `<nil>` for it, which is the same mistake as `<no value>`.
    if let Some(missing) = arguments.iter().find(|it| matches!(it, Value::Missing(_)))
        && matches!(name, "print" | "printf")
    {
        return Ok(missing.clone());
    }
    let text = match (name, arguments) {
        ("toString" | "print", [text @ Value::Str(..)]) => return Ok(text.clone()),
        ("toString", [value]) => value.to_string(),
        ("print", _) => print(arguments),
        ("printf", [format, rest @ ..]) => {
            printf(string(format)?, rest).ok_or(Stop::Unsupported)?
        }
        ("cat", _) => each(Value::to_string),
        ("quote", _) => each(quoted),
        ("squote", _) => each(|value| format!("'{value}'")),
        ("toRawJson", [value]) => json(value).to_string(),
        ("toJson", [value]) => json(value)
            .to_string()
            .replace('<', "\\u003c")
            .replace('>', "\\u003e")
            .replace('&', "\\u0026"),
        ("toPrettyJson", [value]) => format!("{:#}", json(value)),
        ("toYaml", [value]) => yaml_lines(&json(value)).join("\n"),
        ("b64enc", [text]) => STANDARD.encode(string(text)?),
        ("b64dec", [text]) => {
            let bytes = STANDARD.decode(string(text)?).map_err(|_| Stop::Unsupported)?;
            String::from_utf8(bytes).map_err(|_| Stop::Unsupported)?
        }
        ("sha256sum", [text]) => {
            Sha256::digest(string(text)?).iter().map(|byte| format!("{byte:02x}")).collect()
        }
        _ => return Err(Stop::Unsupported),
    };
    Ok(text.into())
}

fn quoted(value: &Value) -> String {
    Json::from(value.to_string()).to_string()
}

/// A space stands between two values of which neither is a string.
fn print(values: &[Value]) -> String {
    let (mut text, mut follows_string) = (String::new(), true);
    for value in values {
        let is_string = value.as_str().is_some();
        if !is_string && !follows_string {
            text.push(' ');
        }
        text.push_str(&value.to_string());
        follows_string = is_string;
    }
    text
}

fn printf(format: &str, values: &[Value]) -> Option<String> {
    let (mut text, mut values, mut rest) = (String::new(), values.iter(), format.chars());
    while let Some(character) = rest.next() {
        if character != '%' {
            text.push(character);
            continue;
        }
        let verb = rest.next()?;
        if verb == '%' {
            text.push('%');
            continue;
        }
        match (verb, values.next()?) {
            ('v', value) | ('s', value @ Value::Str(..)) | ('d', value @ Value::Int(_)) => {
                text.push_str(&value.to_string());
            }
            ('q', value @ Value::Str(..)) => text.push_str(&quoted(value)),
            _ => return None,
        }
    }
    values.next().is_none().then_some(text)
}

fn json(value: &Value) -> Json {
    match value {
        Value::Nil | Value::Missing(_) | Value::Unknown => Json::Null,
        Value::Bool(value) => (*value).into(),
        Value::Int(number) => (*number).into(),
        Value::Float(number) if number.fract() == 0.0 && number.abs() < MAX_WHOLE => {
            (*number as i64).into()
        }
        Value::Float(number) => (*number).into(),
        Value::Str(text, _) => (**text).into(),
        Value::List(items) => items.iter().map(json).collect(),
        Value::Map(map) => map.entries.iter().map(|(key, value)| (key, json(value))).collect(),
    }
}

/// It reads back as what Go writes does, though it quotes more.
fn yaml_lines(value: &Json) -> Vec<String> {
    let mut lines = Vec::new();
    match value {
        Json::Array(items) if !items.is_empty() => {
            for item in items {
                let marks = std::iter::once("- ").chain(std::iter::repeat("  "));
                lines.extend(
                    marks.zip(yaml_lines(item)).map(|(mark, line)| format!("{mark}{line}")),
                );
            }
        }
        Json::Object(fields) if !fields.is_empty() => {
            for (key, value) in fields {
                let (key, inner) = (yaml_string(key), yaml_lines(value));
                let indent = match value {
                    Json::Array(items) if !items.is_empty() => "",
                    Json::Object(fields) if !fields.is_empty() => "  ",
                    _ => {
                        lines.push(format!("{key}: {}", inner.concat()));
                        continue;
                    }
                };
                lines.push(format!("{key}:"));
                lines.extend(inner.iter().map(|line| format!("{indent}{line}")));
            }
        }
        Json::String(text) => lines.push(yaml_string(text)),
        other => lines.push(other.to_string()),
    }
    lines
}

fn yaml_string(text: &str) -> String {
    let is_plain = text.starts_with(|c: char| c.is_ascii_alphabetic())
        && text.chars().all(|c| c.is_ascii_alphanumeric() || "-_./=".contains(c))
        && !RESERVED.iter().any(|word| word.eq_ignore_ascii_case(text));
    if is_plain { text.to_owned() } else { Json::from(text).to_string() }
}
