//! A validator's errors, in the words of crdlint's other checks.

use jsonschema::JsonType;
use jsonschema::error::{TypeKind, ValidationErrorKind as Kind};
use serde_json::Value as Json;

use crate::finding::{Finding, Place, Rule, rename, replace_value};
use crate::text::{code, counted, listed, nearest, quoted};
use crate::tree::{Node, Style};

/// `schema` has the keywords beside the one that is broken.
pub fn findings(kind: &Kind, node: Node, schema: Option<&Json>) -> Vec<Finding> {
    let name = name_of(node);
    let size = |relation: &str, limit: &u64, unit| {
        let message = format!("{name} must have {relation} {}", counted(*limit as usize, unit));
        Finding::error(Rule::OutOfRange, node, message).help(format!("give it {relation} {limit}"))
    };
    let bound = |relation: &str, limit: &dyn std::fmt::Display| {
        let message = format!("{name} must be {relation} {limit}, but is {}", node.show());
        Finding::error(Rule::OutOfRange, node, message)
            .help(format!("use a value that is {relation} {limit}"))
    };
    let finding = match kind {
        Kind::AdditionalProperties { unexpected } | Kind::UnevaluatedProperties { unexpected } => {
            return unexpected
                .iter()
                .filter_map(|key| Some(unknown_field(node.get(key)?, schema)))
                .collect();
        }
        Kind::Required { property } => {
            return missing_field(node, property.as_str().unwrap_or_default(), schema)
                .into_iter()
                .collect();
        }
        Kind::Type { kind } => wrong_type(node, &types(kind)),
        Kind::Enum { options } => not_among(node, options.as_array().map_or(&[], Vec::as_slice)),
        Kind::Constant { expected_value } => not_among(node, std::slice::from_ref(expected_value)),
        Kind::Pattern { pattern } => {
            let message = format!("{name} does not match its pattern: it is {}", node.show());
            Finding::error(Rule::InvalidFormat, node, message)
                .help(format!("make it match {}", code(pattern)))
        }
        Kind::Minimum { limit } => bound("at least", limit),
        Kind::Maximum { limit } => bound("at most", limit),
        Kind::ExclusiveMinimum { limit } => bound("above", limit),
        Kind::ExclusiveMaximum { limit } => bound("below", limit),
        Kind::MultipleOf { multiple_of } => bound("a multiple of", multiple_of),
        Kind::MinLength { limit } => size("at least", limit, "character"),
        Kind::MaxLength { limit } => size("at most", limit, "character"),
        Kind::MinItems { limit } => size("at least", limit, "item"),
        Kind::MaxItems { limit } => size("at most", limit, "item"),
        Kind::AdditionalItems { limit } => size("at most", &(*limit as u64), "item"),
        Kind::MinProperties { limit } => size("at least", limit, "key"),
        Kind::MaxProperties { limit } => size("at most", limit, "key"),
        Kind::UniqueItems => {
            Finding::error(Rule::DuplicateItem, node, format!("{name} has an item twice"))
                .help("keep one of the two")
        }
        Kind::PropertyNames { error } => {
            let Some(field) = error.instance().as_str().and_then(|key| node.get(key)) else {
                return Vec::new();
            };
            let finding = Finding::error(
                Rule::InvalidName,
                Place::key(field),
                format!("{name} cannot have the key {}", code(field.key())),
            );
            match error.kind() {
                Kind::Pattern { pattern } => {
                    finding.help(format!("make it match {}", code(pattern)))
                }
                _ => finding.help("use a key that the schema allows"),
            }
        }
        Kind::FalseSchema => Finding::error(
            Rule::ForbiddenField,
            Place::key(node),
            format!("{name} cannot be set here"),
        )
        .help("remove it"),
        Kind::Not { schema } => forbidden(node, schema),
        Kind::OneOfMultipleValid { .. } => {
            let message = format!("{name} sets fields of more than one of its forms");
            Finding::error(Rule::ConflictingFields, Place::key(node), message)
                .help("keep those of one form")
        }
        _ => {
            let finding = Finding::error(
                Rule::InvalidValue,
                node,
                format!("{name} breaks the rule `{}` of its schema", kind.keyword()),
            );
            finding.help("see what the schema asks of it").rests_on(node)
        }
    };
    vec![finding]
}

fn name_of(node: Node) -> String {
    if node.parent().is_some() { node.name() } else { "the top level".into() }
}

fn declared(schema: Option<&Json>) -> impl Iterator<Item = &str> {
    schema
        .and_then(|it| it["properties"].as_object())
        .into_iter()
        .flat_map(|it| it.keys())
        .map(String::as_str)
}

fn unknown_field(field: Node, schema: Option<&Json>) -> Finding {
    let finding = Finding::error(
        Rule::UnknownField,
        Place::key(field),
        format!("unknown field {}", code(field.key())),
    );
    let is_free = |key: &&str| {
        field.parent().is_some_and(|map| {
            map.get(key).is_none_or(|it| it.key_source().path != field.key_source().path)
        })
    };
    match nearest(field.key(), declared(schema).filter(is_free)) {
        Some(near) => finding
            .help(format!("did you mean {}?", code(near.word)))
            .fix(rename(field, near.word, false)),
        None if declared(schema).next().is_none() => finding.help("remove it"),
        None => finding
            .help(format!("the fields here are {}", listed(declared(schema).map(code), "and"))),
    }
}

fn missing_field(map: Node, key: &str, schema: Option<&Json>) -> Option<Finding> {
    let is_closed = schema.is_some_and(|it| it["additionalProperties"] == false);
    let is_misspelling = |field: &Node| {
        nearest(field.key(), [key]).is_some() && declared(schema).all(|it| it != field.key())
    };
    let message = format!("{} lacks the required field {}", name_of(map), code(key));
    let finding = Finding::error(Rule::MissingField, Place::missing(map, key), message);
    match map.fields().find(is_misspelling) {
        // That key has a finding of its own.
        Some(_) if is_closed => None,
        Some(field) => Some(finding.help(format!("is {} meant as that?", code(field.key())))),
        None => Some(finding.help(format!("add {}", code(key)))),
    }
}

fn forbidden(node: Node, schema: &Json) -> Finding {
    let keys = schema["required"].as_array().into_iter().flatten().filter_map(Json::as_str);
    let fields: Vec<_> = keys.filter_map(|key| node.get(key)).collect();
    match fields[..] {
        [] => Finding::error(
            Rule::InvalidValue,
            node,
            format!("{} has a value that its schema rules out", name_of(node)),
        )
        .help("see what the schema asks of it"),
        [only] => Finding::error(
            Rule::ForbiddenField,
            Place::key(only),
            format!("{} cannot be set here", only.name()),
        )
        .help("remove it"),
        [.., last] => {
            let message = format!(
                "{} cannot be set together",
                listed(fields.iter().map(|it| it.name()), "and")
            );
            Finding::error(Rule::ConflictingFields, Place::key(last), message)
                .help("keep one of them")
        }
    }
}

pub fn types(kind: &TypeKind) -> Vec<JsonType> {
    match kind {
        TypeKind::Single(only) => vec![*only],
        TypeKind::Multiple(several) => several.iter().collect(),
    }
}

pub fn wrong_type(node: Node, types: &[JsonType]) -> Finding {
    let name = |wanted: &JsonType| match wanted {
        JsonType::Array => Some("a list"),
        JsonType::Boolean => Some("a boolean"),
        JsonType::Integer => Some("an integer"),
        JsonType::Number => Some("a number"),
        JsonType::Object => Some("a map"),
        JsonType::String => Some("a string"),
        JsonType::Null => (types.len() == 1).then_some("null"),
    };
    let mut names: Vec<_> = types.iter().filter_map(name).collect();
    names.sort_unstable();
    names.dedup();
    let expected = listed(names.into_iter().map(String::from), "or");
    let is_scalar = !node.is_map() && !node.is_list() && !node.is_null();
    let help = match node.as_str() {
        None if is_scalar && types.contains(&JsonType::String) && node.style() == Style::Plain => {
            "put it in quotes".into()
        }
        _ => format!("write {expected}"),
    };
    let message = format!("{} must be {expected}, but is {}", name_of(node), node.type_name());
    Finding::error(Rule::TypeMismatch, node, message).help(help)
}

pub fn not_among(node: Node, choices: &[Json]) -> Finding {
    let finding = Finding::error(
        Rule::InvalidEnumValue,
        node,
        format!("{} cannot be {}", name_of(node), node.show()),
    );
    if let Some(near) =
        node.as_str().and_then(|text| nearest(text, choices.iter().filter_map(Json::as_str)))
    {
        return finding.help(format!("did you mean {}?", quoted(near.word))).fix(replace_value(
            node,
            near.word.into(),
            false,
        ));
    }
    let mut shown: Vec<_> =
        choices.iter().map(|it| it.as_str().map_or(it.to_string(), quoted)).collect();
    shown.dedup();
    finding.help(format!("use {}", listed(shown, "or")))
}
