//! Splits a file's text into documents, as kubectl does.
//!
//! Upstream: k8s.io/apimachinery/pkg/util/yaml/decoder.go (YAMLReader).

use std::sync::LazyLock;

use memchr::memmem::Finder;
use serde::de::IgnoredAny;

use crate::source::Span;

pub(super) const SEPARATOR: &str = "---";
pub(super) const BOM: char = '\u{feff}';

/// The documents of a stream, without their `---` lines.
///
/// A `---` line that holds more than a comment starts its document, and `parse` reports it.
pub fn split(text: &str) -> Vec<Span> {
    static LINE_OF_DASHES: LazyLock<Finder> = LazyLock::new(|| Finder::new("\n---"));
    let mut spans = json_values(text);
    let mut start = spans.last().map_or(0, |last| last.end as usize);
    let origin = start;
    if origin > 0 && text[origin..].trim_ascii_start().is_empty() {
        return spans;
    }
    let first = text[origin..].starts_with(SEPARATOR).then_some(origin);
    let later = LINE_OF_DASHES.find_iter(&text.as_bytes()[origin..]).map(|at| origin + at + 1);
    for line in first.into_iter().chain(later) {
        let rest = &text[line + SEPARATOR.len()..];
        let length = memchr::memchr(b'\n', rest.as_bytes()).map_or(rest.len(), |at| at + 1);
        // With no text before it, kubectl hands the line to YAML, where `---#` is no marker.
        let is_separator = matches!(rest[..length].trim_start().bytes().next(), None | Some(b'#'))
            && !(start == line && rest.starts_with('#'));
        spans.push(Span::new(start, line));
        start = if is_separator { line + SEPARATOR.len() + length } else { line };
    }
    spans.push(Span::new(start, text.len()));
    spans.retain(|span| text[span.range()].bytes().any(|byte| !b" \r\n".contains(&byte)));
    spans
}

/// The JSON objects with which a file starts. kubectl reads the rest as YAML.
fn json_values(text: &str) -> Vec<Span> {
    let mut spans = Vec::new();
    let mut values = serde_json::Deserializer::from_str(text).into_iter::<IgnoredAny>();
    loop {
        let rest = text[values.byte_offset()..].trim_ascii_start();
        if !rest.starts_with('{') || !matches!(values.next(), Some(Ok(_))) {
            return spans;
        }
        spans.push(Span::new(text.len() - rest.len(), values.byte_offset()));
    }
}

/// Whether a document may be JSON: it opens with a bracket, and no `---` comes before it.
pub(super) fn may_be_json(text: &str, span: Span) -> bool {
    text[span.range()].trim_ascii_start().starts_with(['{', '['])
        && matches!(
            text[..span.start as usize].trim_ascii_end().as_bytes().last(),
            None | Some(b'}')
        )
}
