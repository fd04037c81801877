//! What editors, web pages and git leave in a file, in any format, and how it hides a manifest.

use super::characters::{CURLY_QUOTES, is_false_space};
use super::explain::{lines, visible};
use super::problem::{Cause, Problem};
use crate::source::Span;
use crate::tree::Node;

/// The cause of a file's not parsing, in words.
pub struct PasteArtifact {
    pub span: Span,
    pub message: String,
    pub help: &'static str,
}

impl PasteArtifact {
    /// What may have stopped a TOML or JSON parser at `offset`.
    pub fn near(text: &str, offset: usize) -> Option<Self> {
        let Problem { span, cause } = *foreign_line(text, 0).or_else(|| {
            let (start, line) = lines(text, 0).take_while(|(start, _)| *start <= offset).last()?;
            let mut in_quotes = false;
            let mut bare = line.char_indices().filter(|(_, found)| {
                in_quotes ^= *found == '"';
                !in_quotes
            });
            let (at, found) =
                bare.find(|(_, found)| *found == '#' || lookalike_cause(*found).is_some())?;
            Some(lookalike_cause(found)?.at_offset(start + at))
        })?;
        let (message, help) = cause.words();
        Some(Self { span: visible(text, span), message, help })
    }
}

/// A character that only looks like punctuation, or like nothing.
pub(super) fn lookalike_cause(character: char) -> Option<Cause> {
    match character {
        '\u{feff}' => Some(Cause::ByteOrderMark),
        char::REPLACEMENT_CHARACTER => Some(Cause::NotUtf8),
        _ if CURLY_QUOTES.contains(&character) => Some(Cause::CurlyQuote),
        _ => is_false_space(character).then_some(Cause::NonBreakingSpace),
    }
}

/// A marker of a merge conflict, or the fence of a Markdown code block.
pub(super) fn foreign_line(text: &str, start: usize) -> Option<Box<Problem>> {
    let find = |markers: &[&str], cause: Cause| {
        lines(text, start).find_map(|(at, line)| {
            let marker = markers.iter().find(|marker| line.starts_with(**marker))?;
            Some(cause.clone().at(Span::new(at, at + marker.trim_end().len())))
        })
    };
    find(&["<<<<<<< ", ">>>>>>> "], Cause::ConflictMarker).or_else(|| find(&["```"], Cause::Fence))
}

/// Where a word stands as a key at the top level would, in a text that may not parse.
pub fn find_top_key(text: &str, key: &str) -> Option<usize> {
    let is_content = |line: &&str| !matches!(line.trim_ascii().get(..1), Some("#" | "-") | None);
    let mut lines = text.lines().filter(is_content);
    let mut first = lines.next().unwrap_or_default();
    let is_flow = first.trim_ascii_start().starts_with('{');
    // As in KYAML.
    if first.trim_ascii() == "{" {
        first = lines.next().unwrap_or_default();
    }
    let margin = first.len() - first.trim_start_matches(' ').len();
    text.match_indices(key).map(|(start, _)| start).find(|start| {
        let before = text[..*start].trim_end_matches(' ');
        let spaces = start - before.len();
        match before.chars().next_back() {
            None | Some('\n' | '\r') => spaces == 0 || spaces == margin,
            Some('{') => spaces == 0 || is_flow,
            Some('"' | '\t') => spaces == 0,
            Some(',') => is_flow,
            // As in a pasted diff.
            Some('+') => spaces == 0 && (before == "+" || before.ends_with("\n+")),
            Some(other) => lookalike_cause(other).is_some(),
        }
    })
}

/// A lookalike character in or around `apiVersion` or `kind` leaves valid YAML that is no manifest.
pub(super) fn obscured_type(root: Node, document: Span) -> Option<Box<Problem>> {
    const KEYS: [&str; 2] = ["apiVersion", "kind"];
    let is_clean = |key| root.str_at(&[key]).is_some_and(str::is_ascii);
    if KEYS.into_iter().all(is_clean) {
        return None;
    }
    let text = &root.source().text[document.range()];
    let places = [find_top_key(text, KEYS[0])?, find_top_key(text, KEYS[1])?];
    KEYS.into_iter().zip(places).filter(|(key, _)| !is_clean(key)).find_map(|(_, place)| {
        let before = text[..place]
            .trim_end_matches(|found| found == ' ' || lookalike_cause(found).is_some());
        let entry = text[before.len()..].split(['\n', '#', ',']).next()?;
        let (at, cause) =
            entry.char_indices().find_map(|(at, found)| Some((at, lookalike_cause(found)?)))?;
        Some(cause.at_offset(document.start as usize + before.len() + at))
    })
}
