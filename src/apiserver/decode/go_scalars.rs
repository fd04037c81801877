//! Scalars as the server's Go types read them. Enums and required fields are left to the server's
//! rules, which judge them field by field.
//!
//! Upstream: sigs.k8s.io/json/internal/golang/encoding/json/decode.go.

use super::wording;
use crate::finding::{Finding, Rule, replace_value};
use crate::go::base64;
use crate::go::quantity::Quantity;
use crate::go::time::parse_rfc3339;
use crate::schema::go_types::{MICRO_TIME, QUANTITY};
use crate::schema::{Schema, Type};
use crate::text::quoted;
use crate::tree::{Node, Value};

/// What keeps Go from reading a value that is neither a struct, a map nor a list as its type.
pub fn mistake(node: Node, schema: &Schema) -> Option<Finding> {
    match (node.value(), schema.ty, schema.format.as_deref()) {
        (_, _, Some(QUANTITY)) => node.as_quantity().is_none().then(|| bad_quantity(node)),
        (Value::Str(_), ..) if schema.int_or_string => None,
        (Value::Int(number), ..) if schema.int_or_string => beyond_int32(node, number),
        (Value::Int(number), Some(Type::Integer), Some("int32")) => beyond_int32(node, number),
        (Value::Str(text), Some(Type::String), Some("byte")) => {
            (!is_base64(text)).then(|| bad_base64(node, text))
        }
        // Go also reads a list of small numbers as bytes.
        (Value::List, _, Some("byte")) if node.items().all(is_byte) => None,
        (Value::Str(text), Some(Type::String), Some("date-time")) => {
            parse_rfc3339(text).is_none().then(|| bad_time(node, "2030-01-31T12:00:00Z"))
        }
        (Value::Str(text), Some(Type::String), Some(MICRO_TIME)) => {
            (!is_micro_time(text)).then(|| bad_time(node, "2030-01-31T12:00:00.000000Z"))
        }
        (Value::Str(_), Some(Type::String), _)
        | (Value::Bool(_), Some(Type::Boolean), _)
        | (Value::Int(_), Some(Type::Integer | Type::Number), _)
        | (Value::Float(_), Some(Type::Number), _) => None,
        // In quotes it would be read as a name or a percentage, which it is not.
        (Value::Float(_), ..) if schema.int_or_string => {
            Some(wording::type_mismatch(node, schema).help("write a whole number").fix(None))
        }
        (_, None, _) if !schema.int_or_string => None,
        (_, _, Some("byte")) => {
            Some(wording::type_mismatch(node, schema).help(base64_help(node)).fix(None))
        }
        (Value::Map, Some(Type::String), _) if node.key() == "matchLabels" => {
            let help =
                "this selector is a plain map: remove `matchLabels`, and indent its labels less";
            Some(wording::type_mismatch(node, schema).help(help))
        }
        _ => Some(wording::type_mismatch(node, schema)),
    }
}

fn beyond_int32(node: Node, number: i64) -> Option<Finding> {
    i32::try_from(number).is_err().then(|| {
        let message = format!("{} is {}, which does not fit in 32 bits", node.name(), node.show());
        let help =
            format!("the server reads no number below {} or above {} here", i32::MIN, i32::MAX);
        Finding::error(Rule::OutOfRange, node, message).help(help)
    })
}

fn bad_quantity(node: Node) -> Finding {
    const GENERAL: &str = "write a number with an optional suffix, such as 500m, 2, 1.5G or 512Mi";
    let Some(text) = node.as_str() else {
        let message = format!("{} must be a quantity, but is {}", node.name(), node.type_name());
        return Finding::error(Rule::TypeMismatch, node, message).help(GENERAL);
    };
    let message = format!("{} is {}, which is not a quantity", node.name(), node.show());
    let finding = Finding::error(Rule::InvalidFormat, node, message);
    match respelled_quantity(text) {
        // Whether "GB" means G or Gi is the author's to say.
        Some(meant) => finding
            .help(format!("did you mean {}?", quoted(&meant)))
            .fix(replace_value(node, meant, false)),
        None => finding.help(GENERAL),
    }
}

/// "512 MiB", "1gi" and "2GB" as Kubernetes spells them.
fn respelled_quantity(text: &str) -> Option<String> {
    const SUFFIXES: [&str; 10] = ["Ki", "Mi", "Gi", "Ti", "Pi", "k", "M", "G", "T", "P"];
    let (number, unit) = text.split_at(text.find(|c: char| !c.is_ascii_digit() && c != '.')?);
    let unit = unit.trim();
    let suffix = match unit {
        "m" => unit,
        _ => SUFFIXES
            .into_iter()
            .find(|suffix| suffix.eq_ignore_ascii_case(unit.trim_end_matches(['b', 'B'])))?,
    };
    Some(format!("{number}{suffix}"))
        .filter(|meant| !number.is_empty() && Quantity::parse(meant).is_some())
}

fn is_byte(item: Node) -> bool {
    item.is_null()
        || item.is_opaque()
        || item.as_int().is_some_and(|number| u8::try_from(number).is_ok())
}

fn is_base64(text: &str) -> bool {
    base64::decode(text).is_some()
}

fn bad_base64(node: Node, text: &str) -> Finding {
    let help = if text.contains(' ') && text.len() > 64 && is_base64(&text.replace(' ', "")) {
        "remove the spaces; YAML joins lines with one unless they follow `|`"
    } else {
        base64_help(node)
    };
    Finding::error(Rule::InvalidFormat, node, format!("{} is not valid base64", node.name()))
        .help(help)
}

fn base64_help(node: Node) -> &'static str {
    match node.parent().map(Node::key) {
        Some("data") if node.is_secret() => {
            "encode it with `base64`, or move it to `stringData`, which takes plain text"
        }
        Some("binaryData") => {
            "encode it with `base64`, or move it to `data`, which takes plain text"
        }
        _ => "encode it with `base64`, and keep any `=` at the end",
    }
}

fn is_micro_time(text: &str) -> bool {
    let fraction = text.split_once(['.', ',']).map_or("", |(_, rest)| rest);
    fraction.bytes().take_while(u8::is_ascii_digit).count() == 6 && parse_rfc3339(text).is_some()
}

fn bad_time(node: Node, example: &str) -> Finding {
    let message =
        format!("{} is {}, which the server cannot read as a time", node.name(), node.show());
    Finding::error(Rule::InvalidFormat, node, message).help(format!("write it as in \"{example}\""))
}
