//! The two commonest findings, worded once for custom and built-in kinds.

use crate::finding::{Finding, Fix, Place, Rule};
use crate::schema::{Schema, Type};
use crate::suggest::{Suggestion, listed, nearest};
use crate::yaml::{Edit, Node, Style, Value, code};

/// A larger map was not typed by hand, and searching it for each of its keys is quadratic.
const HINTED_KEYS: usize = 256;

/// Reports a key that `schema`, the schema of its map, lacks. `outer` is the schema of the nearest
/// map around that one, through any lists.
///
/// `edits` receives what keeps the mistake from causing other findings: a misspelled key takes its
/// right name and becomes opaque, a misplaced one leaves an opaque stand-in where it belongs, and
/// any other is removed.
pub fn unknown_field(
    field: Node,
    schema: &Schema,
    outer: Option<&Schema>,
    edits: &mut Vec<Edit>,
) -> Finding {
    let map = field.parent().unwrap_or(field);
    let within = map.parent().map(|_| format!(" in {}", map.name())).unwrap_or_default();
    let message = format!("unknown field {}{within}", code(field.key()));
    let finding = Finding::error(Rule::UnknownField, Place::key(field), message)
        .constraint(schema.location.clone(), "the schema lists the fields");
    match guess(field, map, schema, outer) {
        Some(Guess::Misspelled(Suggestion { word, is_only })) => {
            edits.extend([Edit::Rename(field.id(), word.into()), Edit::MarkOpaque(field.id())]);
            let fix = rename(field, word, is_only && !has_rival(field, word, schema));
            finding.help(format!("did you mean {}?", code(word))).fix(fix)
        }
        guess => {
            edits.push(Edit::Remove(field.id()));
            edits.extend(guess.as_ref().and_then(|guess| stand_in(field, map, guess)));
            finding.help(advice(field, schema, guess))
        }
    }
}

enum Guess<'a> {
    Misspelled(Suggestion<'a>),
    /// Close to a key that the map has already.
    Repeated(&'a str),
    /// It belongs in this map, further out.
    TooDeep(Node<'a>),
    /// It belongs in the field with this key.
    TooShallow(&'a str),
}

fn guess<'a>(
    field: Node<'a>,
    map: Node<'a>,
    schema: &'a Schema,
    outer: Option<&Schema>,
) -> Option<Guess<'a>> {
    if map.children().len() > HINTED_KEYS {
        return None;
    }
    let key = field.key();
    let outer_map = map.ancestors().skip(1).find(|node| node.is_map());
    let up = outer_map
        .filter(|outer_map| lacks(*outer_map, key))
        .filter(|_| outer.is_some_and(|outer| outer.properties.get(key).is_some()));
    let holders = || {
        let declares =
            |child: &Schema| child.items.as_deref().unwrap_or(child).properties.get(key).is_some();
        schema.properties.iter().filter(move |(_, child)| declares(child)).map(|(name, _)| name)
    };
    let written_holder =
        holders().find(|name| map.get(name).is_some_and(|holder| lacks(holder, key)));
    let only_holder = holders().next().filter(|_| holders().count() == 1);
    let close = nearest(key, schema.properties.names()).or_else(|| without_suffix(key, schema));
    let misspelled = close.filter(|close| lacks(map, close.word));
    // A key that is right for a neighbouring level explains more than a near miss does, but
    // the correction would then be a guess between the two.
    let is_ambiguous = up.is_some() || written_holder.is_some();
    misspelled
        .map(|close| Suggestion { is_only: close.is_only && !is_ambiguous, ..close })
        .filter(|close| !is_ambiguous || schema.required.iter().any(|key| **key == *close.word))
        .map(Guess::Misspelled)
        .or(up.map(Guess::TooDeep))
        .or(written_holder.or(only_holder).map(Guess::TooShallow))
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

/// Keeps a misplaced key from also being missing where it belongs.
fn stand_in(field: Node, map: Node, guess: &Guess) -> Option<Edit> {
    let (map, key) = match *guess {
        Guess::TooDeep(outer) => (outer, field.key()),
        Guess::TooShallow(holder) => {
            map.get(holder).map_or((map, holder), |holder| (holder, field.key()))
        }
        _ => return None,
    };
    (map.is_map() && lacks(map, key)).then(|| Edit::InsertOpaque(map.id(), key.into()))
}

fn lacks(map: Node, key: &str) -> bool {
    map.children().len() <= HINTED_KEYS && map.get(key).is_none()
}

fn advice(field: Node, schema: &Schema, guess: Option<Guess>) -> String {
    match guess {
        Some(Guess::TooDeep(map)) if map.parent().is_none() => {
            "this key belongs one level up, at the top of the object: indent it less".into()
        }
        Some(Guess::TooDeep(map)) => {
            format!("this key belongs one level up, in {}: indent it less", map.name())
        }
        Some(Guess::TooShallow(holder)) => {
            format!("this key belongs one level down, in {}", code(holder))
        }
        Some(Guess::Repeated(word)) => {
            format!("remove it, or merge it into the {} beside it", code(word))
        }
        _ if field.is_null() && field.key().contains(':') => "put a space after the colon".into(),
        _ if schema.properties.is_empty() => "remove it: this map takes no fields".into(),
        _ => format!("the fields here are {}", listed(schema.properties.names().map(code), "and")),
    }
}

fn rename(field: Node, word: &str, is_only: bool) -> Option<Fix> {
    let span = field.key_span()?;
    let written = field.source().text.get(span.range())?;
    let replacement = written.replacen(field.key(), word, 1);
    (replacement != written).then(|| Fix {
        span,
        replacement,
        is_safe: is_only && !field.parent().is_some_and(is_shared) && !field.is_aliased(),
    })
}

/// Reports a value that lacks the type which `schema` asks for. The caller marks it opaque.
pub fn type_mismatch(node: Node, schema: &Schema) -> Finding {
    let expected = match schema.ty {
        _ if schema.int_or_string => "an integer or a string",
        Some(ty) => ty.in_words(),
        None => "a value",
    };
    let found = match node.value() {
        Value::Null if node.raw().is_empty() => "empty".into(),
        Value::Null | Value::List | Value::Map => node.type_name().into(),
        _ => format!("{} ({})", node.type_name(), node.show()).replace(" (the value)", ""),
    };
    let message = format!("{} must be {expected}, but is {found}", node.name());
    let wanted = if schema.int_or_string { Some(Type::String) } else { schema.ty };
    let (help, fix) = match schema.facts().reference {
        Some(_) if node.as_str().is_some() => {
            (Some("it is a reference: put the value under `name` or `external`".into()), None)
        }
        _ => wanted.map(|wanted| remedy(node, wanted)).unzip(),
    };
    let mut finding = Finding::error(Rule::TypeMismatch, node, message)
        .constraint(schema.location.clone(), "the schema sets the type")
        .fix(fix.flatten().filter(|_| !node.is_secret()));
    finding.help = help;
    finding
}

fn remedy(node: Node, wanted: Type) -> (String, Option<Fix>) {
    let help = match (node.value(), wanted) {
        (Value::Bool(_) | Value::Int(_) | Value::Float(_), Type::String) => return quote(node),
        (Value::Str(text), Type::Integer | Type::Number | Type::Boolean)
            if reads_as(text, wanted) && node.style() == Style::Quoted =>
        {
            return ("remove the quotes".into(), replace_value(node, text.into(), true));
        }
        (Value::Null, _) => "give it a value, or remove it",
        (_, Type::Boolean) => "write `true` or `false`",
        (Value::Float(number), Type::Integer) if number.fract() == 0.0 => {
            "write a whole number that fits in 64 bits"
        }
        (_, Type::Integer) => "write a whole number, with no unit",
        (_, Type::Number) => "write a number, with no unit",
        (_, Type::Array) => "make it a list: start each item with `- `",
        (Value::List, Type::Object) if node.items().any(Node::is_map) => {
            "remove the `- ` before its keys"
        }
        (Value::Str(text), Type::Object) if text.contains(':') => "put a space after the colon",
        (_, Type::Object) => "write `key: value` lines, indented below it",
        (Value::Map, Type::String) => "if this is meant as text, quote it or write it after `|`",
        (_, Type::String) => "write a single value",
    };
    (help.into(), None)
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
    (help, replace_value(node, format!("\"{raw}\""), true).filter(|_| is_bare))
}

/// A fix that writes other text for a scalar. It is never safe where the text is used twice.
pub fn replace_value(node: Node, replacement: String, is_safe: bool) -> Option<Fix> {
    let is_written = node.style() != Style::Supplied && !node.span().is_empty();
    (is_written && !node.is_secret()).then(|| Fix {
        span: node.span(),
        replacement,
        is_safe: is_safe && !is_shared(node),
    })
}

/// Whether the node's text may serve other places too, or has a tag that overrides its spelling.
fn is_shared(node: Node) -> bool {
    let has_anchor_or_tag = |node: Node| {
        let text = node.source().text.get(..node.span().range().start).unwrap_or_default();
        let before = text.trim_end().bytes().rev().take(256);
        let word = before.take_while(|b| !b.is_ascii_whitespace() && !b"[{,".contains(b));
        matches!(word.last(), Some(b'&' | b'!')) || node.raw().starts_with(['&', '!'])
    };
    node.is_aliased() || node.ancestors().any(has_anchor_or_tag)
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
        let (map, outer) = match path {
            [key, _] => (&**root.field(key).unwrap(), Some(&root)),
            _ => (&root, None),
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
        assert_eq!(told("disk: &shared\n  sizeGB: 1", &["disk", "sizeGB"]).1, fix("sizeGb", false));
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
        assert_eq!(told("name: &shared no", &["name"]).1.map(|(_, is_safe)| is_safe), Some(false));
        assert_eq!(told("count: '20'", &["count"]).1, fix("20", true));
        assert_eq!(told("count: '010'", &["count"]).1, None);
    }
}
