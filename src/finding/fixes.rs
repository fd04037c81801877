//! Fixes, which write a key or a value anew.

use std::sync::Arc;

use crate::source::{Source, Span};
use crate::tree::{Node, Style};

/// New text for one range of a file.
#[derive(Clone, Debug)]
pub struct Fix {
    /// A key and its value may come from different files, so this need not be the finding's.
    pub source: Arc<Source>,
    pub span: Span,
    pub replacement: String,
    /// An unsafe fix could change what the author meant, so it is shown and never applied.
    pub is_safe: bool,
}

impl PartialEq for Fix {
    fn eq(&self, other: &Self) -> bool {
        (self.span, &self.replacement, self.is_safe)
            == (other.span, &other.replacement, other.is_safe)
            && (&self.source.path, &self.source.variant)
                == (&other.source.path, &other.source.variant)
    }
}

impl Eq for Fix {}

/// Gives a field another key, in the same quotes.
pub fn rename(field: Node, word: &str, is_safe: bool) -> Option<Fix> {
    let span = field.key_span()?;
    let written = field.raw_key();
    let replacement = written.replacen(field.key(), word, 1);
    (replacement != written).then_some(Fix {
        source: field.key_source().clone(),
        span,
        replacement,
        is_safe,
    })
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
    is_written.then(|| Fix {
        source: node.source().clone(),
        span: node.span(),
        replacement,
        is_safe: is_safe && !has_tag(node),
    })
}

/// A tag decides the type, however the value is spelled.
fn has_tag(node: Node) -> bool {
    let before = node.source().text.get(..node.span().range().start).unwrap_or_default();
    let nearby = &before[before.floor_char_boundary(before.len().saturating_sub(256))..];
    let words = nearby.rsplit(|c: char| c.is_ascii_whitespace() || "[{,".contains(c));
    let mut words = words.filter(|word| !word.is_empty());
    words.find(|word| !word.starts_with('&')).is_some_and(|word| word.starts_with('!'))
}
