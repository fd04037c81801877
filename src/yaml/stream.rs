//! From a file's bytes to the text of its documents, as kubectl gets there.

use std::path::PathBuf;
use std::sync::{Arc, LazyLock};

use memchr::memmem::Finder;
use serde::de::IgnoredAny;

use crate::finding::{Finding, Location, Rule};
use crate::source::{Encoding, Source, Span};

pub(super) const SEPARATOR: &str = "---";
pub(super) const BOM: &str = "\u{feff}";

/// Turns a file's bytes into text.
pub fn decode(path: PathBuf, mut bytes: Vec<u8>) -> Result<Source, Box<Finding>> {
    let (text, encoding) = match bytes.as_slice() {
        [0xff, 0xfe, 0, 0, ..] | [0, 0, 0xfe, 0xff, ..] => return Err(unreadable(path, "UTF-32")),
        [0xff, 0xfe, rest @ ..] => utf16(rest, u16::from_le_bytes, Encoding::Utf16Le),
        [0xfe, 0xff, rest @ ..] => utf16(rest, u16::from_be_bytes, Encoding::Utf16Be),
        [1..=0xff, 0, 1..=0xff, 0, ..] | [0, 1..=0xff, 0, 1..=0xff, ..] => {
            return Err(unreadable(path, "UTF-16 without a byte order mark"));
        }
        [0xef, 0xbb, 0xbf, ..] => {
            bytes.drain(..BOM.len());
            utf8(bytes, Encoding::Utf8WithBom)
        }
        _ => utf8(bytes, Encoding::Utf8),
    };
    Ok(Source { encoding, ..Source::new(path, text) })
}

fn unreadable(path: PathBuf, encoding: &str) -> Box<Finding> {
    let place = Location::new(&Arc::new(Source::new(path, "")), Span::default());
    let message = format!("the file is {encoding}, which neither kubectl nor crdlint can read");
    Finding::error(Rule::YamlSyntax, place, message).help("save it as UTF-8").into()
}

fn utf8(bytes: Vec<u8>, encoding: Encoding) -> (String, Encoding) {
    match String::from_utf8(bytes) {
        Ok(text) => (text, encoding),
        Err(error) => (String::from_utf8_lossy(error.as_bytes()).into_owned(), Encoding::Lossy),
    }
}

fn utf16(bytes: &[u8], unit: fn([u8; 2]) -> u16, encoding: Encoding) -> (String, Encoding) {
    let (pairs, odd_byte) = bytes.as_chunks();
    let units: Vec<_> = pairs.iter().copied().map(unit).collect();
    match String::from_utf16(&units) {
        Ok(text) if odd_byte.is_empty() => (text, encoding),
        _ => (String::from_utf16_lossy(&units), Encoding::Lossy),
    }
}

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
