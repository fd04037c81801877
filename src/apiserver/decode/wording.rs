//! The two commonest findings, worded once for custom and built-in kinds.

use super::misplaced::{HINTED_KEYS, Home, Outermost, UnknownKey, lacks};
use crate::finding::{Finding, Fix, Place, Rule, rename, rewrite};
use crate::schema::{Schema, Type};
use crate::text::{Suggestion, code, listed, nearest};
use crate::tree::{Edit, Node, Style, Value};

/// Reports a key that `schema`, the schema of its map, lacks.
///
/// `edits` receives what keeps the mistake from causing other findings: a misspelled key takes its
/// right name and becomes opaque, a misplaced one leaves an opaque stand-in where it belongs, and
/// any other is removed.
pub fn unknown_field(
    field: Node,
    schema: &Schema,
    outermost: Option<Outermost>,
    edits: &mut Vec<Edit>,
) -> Finding {
    let unknown = UnknownKey { field, map: field.parent().unwrap_or(field), schema, outermost };
    report(unknown, guess(unknown), &[field], edits)
}

/// Like [`unknown_field`], for a caller that reports every unknown key of the map. Neighbours that
/// belong in the same place are one badly indented block, which is reported at its first key.
pub fn unknown_field_or_block(
    field: Node,
    schema: &Schema,
    outermost: Outermost,
    edits: &mut Vec<Edit>,
) -> Option<Finding> {
    let map = field.parent().unwrap_or(field);
    let unknown = UnknownKey { field, map, schema, outermost: Some(outermost) };
    let own = guess(unknown);
    let Some(Guess::Misplaced(home)) = own else {
        return Some(report(unknown, own, &[field], edits));
    };
    let goes_along = |other: &Node| {
        unknown.is_unknown(*other)
            && matches!(guess(UnknownKey { field: *other, ..unknown }), Some(Guess::Misplaced(its)) if its.is(home))
    };
    let is_other = |other: &Node| other.id() != field.id();
    let is_first = !map.fields().take_while(is_other).last().is_some_and(|last| goes_along(&last));
    let later = map.fields().skip_while(is_other).skip(1);
    let block: Vec<_> =
        [field].into_iter().chain(later.take_while(|next| is_first && goes_along(next))).collect();
    Some(report(unknown, own, &block, edits)).filter(|_| is_first)
}

/// An unknown key with no guess at what was meant, for when more are found than will be shown.
pub fn surplus_field(field: Node, edits: &mut Vec<Edit>) -> Finding {
    edits.push(Edit::Remove(field.id()));
    let message = format!("unknown field {}", code(field.key()));
    Finding::error(Rule::UnknownField, Place::key(field), message)
}

fn report(
    unknown: UnknownKey,
    guess: Option<Guess>,
    block: &[Node],
    edits: &mut Vec<Edit>,
) -> Finding {
    let UnknownKey { field, map, schema, .. } = unknown;
    let within = map.parent().map(|_| format!(" in {}", map.name())).unwrap_or_default();
    let keys = listed(block.iter().map(|field| code(field.key())), "and");
    let message = format!("unknown field{} {keys}{within}", if block.len() > 1 { "s" } else { "" });
    let finding = Finding::error(Rule::UnknownField, Place::key(field), message)
        .constraint(schema.location.clone(), "the schema lists the fields");
    let help = match guess {
        Some(Guess::Misspelled(Suggestion { word, is_only })) => {
            edits.extend([Edit::Rename(field.id(), word.into()), Edit::MarkOpaque(field.id())]);
            let fix = rename(field, word, is_only && !has_rival(field, word, schema));
            return finding.help(format!("did you mean {}?", code(word))).fix(fix);
        }
        Some(Guess::Misplaced(home)) => {
            edits.extend(home.stand_in(field.key()));
            home.advice(block.len())
        }
        Some(Guess::Repeated(word)) => {
            format!("remove it, or merge it into the {} beside it", code(word))
        }
        None if field.is_null() && field.key().contains(':') => {
            "put a space after the colon".into()
        }
        None if schema.properties.is_empty() => "remove it: this map takes no fields".into(),
        None => {
            format!("the fields here are {}", listed(schema.properties.names().map(code), "and"))
        }
    };
    edits.push(Edit::Remove(field.id()));
    finding.help(help)
}

#[derive(Clone, Copy)]
enum Guess<'a> {
    Misspelled(Suggestion<'a>),
    /// Close to a key that the map has already.
    Repeated(&'a str),
    Misplaced(Home<'a>),
}

fn guess(unknown: UnknownKey) -> Option<Guess> {
    let UnknownKey { field, map, schema, .. } = unknown;
    if map.children().len() > HINTED_KEYS {
        return None;
    }
    let key = field.key();
    let close = nearest(key, schema.properties.names()).or_else(|| without_suffix(key, schema));
    // A key that is right for a neighbouring level explains more than a near miss does, but
    // the correction would then be a guess between the two.
    let next_door = unknown.next_door();
    let is_required = |word: &str| schema.required.iter().any(|key| **key == *word);
    close
        .filter(|close| lacks(map, close.word) && (next_door.is_none() || is_required(close.word)))
        .map(|close| Suggestion { is_only: close.is_only && next_door.is_none(), ..close })
        .map(Guess::Misspelled)
        .or_else(|| next_door.or_else(|| unknown.further_off()).map(Guess::Misplaced))
        .or(close.map(|close| Guess::Repeated(close.word)))
}

/// `network` for `networkRef`, or the other way round.
fn without_suffix<'a>(key: &str, schema: &'a Schema) -> Option<Suggestion<'a>> {
    let extends = |long: &str, short: &str| {
        long.strip_prefix(short).is_some_and(|suffix| ["Ref", "Refs", "Name"].contains(&suffix))
    };
    let word = schema.properties.names().find(|name| extends(name, key) || extends(key, name))?;
    Some(Suggestion { word, is_only: false })
}

/// Whether another unknown key could be corrected to the same word, which would repeat it.
fn has_rival(field: Node, word: &str, schema: &Schema) -> bool {
    let siblings = field.parent().into_iter().flat_map(Node::fields);
    siblings
        .filter(|other| other.id() != field.id() && schema.properties.get(other.key()).is_none())
        .any(|other| nearest(other.key(), [word]).is_some())
}

/// Reports a value that lacks the type which `schema` asks for. The caller marks it opaque.
pub fn type_mismatch(node: Node, schema: &Schema) -> Finding {
    let expected = match schema.ty {
        _ if schema.int_or_string => "an integer or a string",
        Some(ty) => ty.in_words(),
        None if schema.format.is_some() => "a string",
        None => "a value",
    };
    let found = match node.value() {
        Value::Null if node.raw().is_empty() => "empty".into(),
        Value::Null | Value::List | Value::Map => node.type_name().into(),
        _ if node.is_secret() => node.type_name().into(),
        _ => format!("{} ({})", node.type_name(), node.show()),
    };
    let message = format!("{} must be {expected}, but is {found}", node.name());
    let wanted = if schema.int_or_string { Some(Type::String) } else { schema.ty };
    let (help, fix) = match schema.facts().reference {
        Some(_) if node.as_str().is_some() => {
            (Some("it is a reference: put the value under `name` or `external`".into()), None)
        }
        _ if node.as_str().is_some_and(|text| !text.contains([':', '=']))
            && !schema.properties.is_empty() =>
        {
            let fields = listed(schema.properties.names().map(code), "and");
            (Some(format!("write `key: value` lines below it; its fields are {fields}")), None)
        }
        _ => wanted.map(|wanted| remedy(node, wanted)).unzip(),
    };
    let mut finding = Finding::error(Rule::TypeMismatch, node, message)
        .constraint(schema.location.clone(), "the schema sets the type")
        .fix(fix.flatten().filter(|_| !node.is_secret() || is_string_data(node)));
    finding.help = help;
    finding
}

/// In `stringData` quotes are all that a value lacks. In `data` it may need encoding too.
fn is_string_data(node: Node) -> bool {
    node.parent().is_some_and(|map| map.key() == "stringData")
}

fn remedy(node: Node, wanted: Type) -> (String, Option<Fix>) {
    let help = match (node.value(), wanted) {
        (Value::Bool(_) | Value::Int(_) | Value::Float(_), Type::String) => return quote(node),
        (Value::Str(text), Type::Integer | Type::Number) if may_be_file_mode(node, text) => {
            let octal = format!("0{}", text.strip_prefix('0').unwrap_or(text));
            let help = format!(
                "remove the quotes; if the digits are octal, write {octal}, with a leading zero"
            );
            return (help, rewrite(node, octal, false));
        }
        (Value::Str(text), Type::Integer | Type::Number | Type::Boolean)
            if reads_as(text, wanted) && node.style() == Style::Quoted =>
        {
            return ("remove the quotes".into(), rewrite(node, text.into(), true));
        }
        (Value::Null, _) => "give it a value, or remove it",
        (_, Type::Boolean) => "write `true` or `false`",
        (Value::Float(number), Type::Integer) if number.fract() == 0.0 => {
            "write a whole number that fits in 64 bits"
        }
        (_, Type::Integer) => "write a whole number, with no unit",
        (_, Type::Number) => "write a number, with no unit",
        (_, Type::Array) if node.raw().starts_with('-') => "put a space after the dash",
        (_, Type::Array) => "make it a list: start each item with `- `",
        (Value::List, Type::Object) if node.items().any(Node::is_map) => {
            "remove the `- ` before its keys"
        }
        (Value::Str(text), Type::Object) if text.contains(':') => "put a space after the colon",
        (Value::Str(text), Type::Object) if text.contains('=') => {
            "write `key: value`, not `key=value`"
        }
        (_, Type::Object) => "write `key: value` lines, indented below it",
        (Value::Map, Type::String) => "if this is meant as text, quote it or write it after `|`",
        (_, Type::String) => "write a single value",
    };
    (help.into(), None)
}

/// `"400"` is octal to `chmod`, and without its quotes it would be decimal.
fn may_be_file_mode(node: Node, text: &str) -> bool {
    let key = node.key().to_ascii_lowercase();
    let names = ["mode", "umask", "perm", "perms", "permission", "permissions"];
    names.iter().any(|name| key.ends_with(name))
        && (2..=5).contains(&text.len())
        && text.bytes().all(|digit| matches!(digit, b'0'..=b'7'))
}

fn reads_as(text: &str, wanted: Type) -> bool {
    match wanted {
        Type::Boolean => matches!(text, "true" | "false"),
        Type::Integer => text.parse::<i64>().is_ok_and(|number| number.to_string() == text),
        _ => text.parse::<f64>().is_ok_and(|n| n.is_finite() && n.to_string() == text),
    }
}

fn quote(node: Node) -> (String, Option<Fix>) {
    let (raw, read) = (node.raw(), node.to_json().to_string());
    let is_bare = node.style() == Style::Plain
        && !raw.is_empty()
        && raw.bytes().all(|b| b.is_ascii_alphanumeric() || b"+-._".contains(&b));
    let help = if !is_bare || node.is_secret() {
        "quote it".into()
    } else if raw == read {
        format!("quote it: \"{raw}\"")
    } else {
        format!("quote it: YAML reads {} as {read}", code(raw))
    };
    (help, rewrite(node, format!("\"{raw}\""), true).filter(|_| is_bare))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::yaml::document;

    const SCHEMA: &str = "
properties:
  name: {type: string}
  count: {type: integer}
  networkRef: {type: object, properties: {name: {type: string}, external: {type: string}}}
  disk: {type: object, properties: {sizeGb: {type: integer}}}
";

    /// The help and the fix, with whether it is safe, for the field at `path`.
    fn told(text: &str, path: &[&str]) -> (String, Option<(String, bool)>) {
        let root = Schema::read(document(SCHEMA).root());
        let object = document(text);
        let field = object.root().at(path).unwrap();
        let outer = Some(Outermost { node: object.root(), schema: &root });
        let map = match path {
            [key, _] => &**root.field(key).unwrap(),
            _ => &root,
        };
        let finding = match map.field(field.key()) {
            Some(schema) => type_mismatch(field, schema),
            None => unknown_field(field, map, outer, &mut Vec::new()),
        };
        (finding.help.unwrap(), finding.fix.map(|fix| (fix.replacement, fix.is_safe)))
    }

    fn fix(replacement: &str, is_safe: bool) -> Option<(String, bool)> {
        Some((replacement.into(), is_safe))
    }

    #[test]
    fn corrects_a_key_only_where_that_is_safe() {
        assert_eq!(
            told("'cuont': 1", &["cuont"]),
            ("did you mean `count`?".into(), fix("'count'", true))
        );
        assert_eq!(told("network: a", &["network"]).1, fix("networkRef", false));
        assert_eq!(told("{cuont: 1, coutn: 2}", &["cuont"]).1, fix("count", false));
        assert_eq!(told("{cuont: 1, count: 2}", &["cuont"]).1, None);
    }

    #[test]
    fn places_a_key_on_its_level() {
        assert!(told("disk: {count: 1}", &["disk", "count"]).0.contains("one level up"));
        assert_eq!(told("sizeGb: 1", &["sizeGb"]).0, "this key belongs one level down, in `disk`");
    }

    #[test]
    fn adds_and_removes_quotes() {
        let expected = ("quote it: YAML reads `1.10` as 1.1".into(), fix("\"1.10\"", true));
        assert_eq!(told("name: 1.10", &["name"]), expected);
        assert_eq!(told("name: !!int 1", &["name"]).1.map(|(_, is_safe)| is_safe), Some(false));
        assert_eq!(told("count: '20'", &["count"]).1, fix("20", true));
        assert_eq!(told("count: '010'", &["count"]).1, None);
    }
}
