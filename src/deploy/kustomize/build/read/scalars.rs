//! Scalars as Kustomize types them: by YAML 1.2, where kubectl follows 1.1.
//!
//! Upstream: kyaml/yaml/rnode.go.

use std::borrow::Cow;
use std::sync::Arc;

use chrono::{DateTime, NaiveDate, NaiveDateTime, Timelike};

use super::folded::is_folded;
use crate::tree::{Document, New, Node, Style, Value};
use crate::yaml;

const LONGEST_OLD_BOOLEAN: usize = "yes".len();

/// What Kustomize makes of a text without quotes.
pub fn plain(text: &str) -> Value<'_> {
    if is_old_boolean(text) { Value::Str(text) } else { yaml::plain_value(text) }
}

/// Whether kubectl reads the text as a boolean and Kustomize as a string, as with `yes` and `off`.
fn is_old_boolean(text: &str) -> bool {
    text.len() <= LONGEST_OLD_BOOLEAN && matches!(yaml::plain_value(text), Value::Bool(_))
}

/// The document with such keys and values as strings.
pub fn typed(document: &Arc<Document>) -> Arc<Document> {
    let mut typed = document.clone();
    retype(document.root(), &mut typed);
    typed
}

fn retype(node: Node, typed: &mut Arc<Document>) {
    if node.as_bool().is_some() && node.style() == Style::Plain && is_old_boolean(node.raw()) {
        Arc::make_mut(typed).retype(node.id(), Value::Str(node.raw()));
    }
    // A span's length spares reading most keys.
    let is_short = node.key_span().is_some_and(|span| span.range().len() <= LONGEST_OLD_BOOLEAN);
    if is_short && matches!(node.key(), "true" | "false") && is_old_boolean(node.raw_key()) {
        Arc::make_mut(typed).set_key(node.id(), node.raw_key(), node.key_spot());
    }
    node.children().for_each(|child| retype(child, typed));
}

/// A scalar as it is written, which is what Kustomize compares and copies. A collection has no text.
pub fn text(node: Node<'_>) -> Cow<'_, str> {
    match node.value() {
        Value::Str(text) => text.into(),
        Value::List | Value::Map => "".into(),
        value if node.style() == Style::Plain && plain(node.raw()) == value => node.raw().into(),
        _ => node.to_json().to_string().into(),
    }
}

/// The text of a field, where null counts as none.
pub fn text_at<'a>(node: Node<'a>, keys: &[&str]) -> Cow<'a, str> {
    node.at(keys).filter(|node| !node.is_null()).map(text).unwrap_or_default()
}

pub fn is_scalar(node: Node) -> bool {
    !node.is_map() && !node.is_list()
}

/// Null, or a collection with nothing in it.
pub fn is_empty(node: Node) -> bool {
    node.is_null() || !is_scalar(node) && node.children().len() == 0
}

/// Whether it is a string that comes out as it is, which a bare date or a `>` string may not.
pub fn is_stable_string(node: Node) -> bool {
    node.as_str().is_some_and(|text| timestamp(text).is_none()) && !is_folded(node)
}

/// Whether Kustomize holds a value in quotes. One that is put in another's place takes over its quotes.
pub fn has_quotes(node: Node) -> bool {
    let is_quoted = || matches!(node.style(), Style::Quoted | Style::Block) || needs_quotes(node);
    node.quotes().unwrap_or_else(is_quoted)
}

pub fn needs_quotes(node: Node) -> bool {
    node.as_str().is_some_and(|text| !matches!(plain(text), Value::Str(_)))
}

/// `text` in the place of `node`. It stays a copy, which `--fix` can rewrite, if that is what it says.
pub fn string_at<'a>(text: &'a str, node: Node<'a>) -> New<'a> {
    if node.as_str() == Some(text) && is_stable_string(node) {
        return New::Copy(node);
    }
    New::Supplied(Value::Str(text), node.spot())
}

/// How a text without quotes is printed, if it is read as a time.
pub fn timestamp(text: &str) -> Option<String> {
    let bytes = text.as_bytes();
    if bytes.get(4) != Some(&b'-') || !bytes[..4].iter().all(u8::is_ascii_digit) {
        return None;
    }
    let (time, offset) = if text.contains(['T', 't']) {
        let text = text.replace('t', "T");
        let text = text.strip_suffix('Z').map_or(text.clone(), |time| format!("{time}+00:00"));
        let time = DateTime::parse_from_str(&text, "%Y-%m-%dT%H:%M:%S%.f%:z").ok()?;
        let offset = text.get(text.len() - "+00:00".len()..)?;
        if text.contains(' ') || !offset.starts_with(['+', '-']) {
            return None;
        }
        (time.naive_local(), if offset.ends_with("00:00") { "Z".into() } else { offset.to_owned() })
    } else if text.contains(' ') {
        (NaiveDateTime::parse_from_str(text, "%Y-%m-%d %H:%M:%S%.f").ok()?, "Z".into())
    } else {
        (NaiveDate::parse_from_str(text, "%Y-%m-%d").ok()?.into(), "Z".into())
    };
    let fraction = format!(".{:09}", time.nanosecond());
    let fraction = fraction.trim_end_matches('0').trim_end_matches('.');
    Some(format!("{}T{}{fraction}{offset}", time.date(), time.time().with_nanosecond(0)?))
}
