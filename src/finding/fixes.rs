//! Makes the fix that writes a key or a value anew.

use super::Fix;
use crate::tree::{Node, Style};

/// Gives a field another key, in the same quotes.
pub fn rename(field: Node, word: &str, is_safe: bool) -> Option<Fix> {
    let span = field.key_span()?;
    let written = field.source().text.get(span.range())?;
    let replacement = written.replacen(field.key(), word, 1);
    (replacement != written).then_some(Fix { span, replacement, is_safe })
}

/// Gives a string other text, in the same quotes.
pub fn replace_value(node: Node, text: String, is_safe: bool) -> Option<Fix> {
    let replacement = match node.raw().chars().next() {
        Some('"') => serde_json::Value::from(text).to_string(),
        Some('\'') => format!("'{}'", text.replace('\'', "''")),
        _ => text,
    };
    rewrite(node, replacement, is_safe).filter(|_| !node.is_secret())
}

/// Puts YAML in the place of a scalar, quotes included.
pub fn rewrite(node: Node, replacement: String, is_safe: bool) -> Option<Fix> {
    let is_written =
        !matches!(node.style(), Style::Supplied | Style::Block) && !node.span().is_empty();
    is_written.then(|| Fix { span: node.span(), replacement, is_safe: is_safe && !has_tag(node) })
}

/// A tag decides the type, however the value is spelled.
fn has_tag(node: Node) -> bool {
    let before = node.source().text.get(..node.span().range().start).unwrap_or_default();
    let nearby = &before[before.floor_char_boundary(before.len().saturating_sub(256))..];
    let words = nearby.rsplit(|c: char| c.is_ascii_whitespace() || "[{,".contains(c));
    let mut words = words.filter(|word| !word.is_empty());
    words.find(|word| !word.starts_with('&')).is_some_and(|word| word.starts_with('!'))
}
