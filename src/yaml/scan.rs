//! Where a scalar ends and what it holds, by the rules of Kubernetes' YAML library.
//!
//! `text` ends where the document ends, and offsets count from the start of the file.
//! `min_indent` is the least indentation of a line that continues the scalar.
//!
//! Upstream: go.yaml.in/yaml/v2/scannerc.go.

use std::borrow::Cow;
use std::iter::repeat_n;

use memchr::memchr2;

use super::problem::{Cause, Read};
use crate::source::Span;

/// The byte at an offset. The end of the text reads as a line break, as kubectl adds one.
#[inline]
pub(super) fn byte(text: &str, at: usize) -> u8 {
    text.as_bytes().get(at).copied().unwrap_or(b'\n')
}

#[inline]
pub(super) fn is_break(byte: u8) -> bool {
    matches!(byte, b'\n' | b'\r')
}

#[inline]
pub(super) fn is_space(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t' | b'\n' | b'\r')
}

#[inline]
pub(super) fn skip_while(text: &str, at: usize, wanted: impl Fn(u8) -> bool) -> usize {
    let rest = text.as_bytes().get(at..).unwrap_or_default();
    at + rest.iter().position(|&byte| !wanted(byte)).unwrap_or(rest.len())
}

#[inline]
pub(super) fn skip_spaces(text: &str, mut at: usize) -> usize {
    // Indentation is most of a CRD, so it is counted eight bytes at a time.
    while let Some(word) = text.as_bytes().get(at..at + 8).and_then(<[u8]>::first_chunk) {
        let others = u64::from_le_bytes(*word) ^ u64::from_le_bytes([b' '; 8]);
        if others != 0 {
            return at + others.trailing_zeros() as usize / 8;
        }
        at += 8;
    }
    skip_while(text, at, |byte| byte == b' ')
}

pub(super) fn skip_blanks(text: &str, at: usize) -> usize {
    skip_while(text, at, |byte| matches!(byte, b' ' | b'\t'))
}

#[inline]
pub(super) fn line_end(text: &str, at: usize) -> usize {
    memchr2(b'\n', b'\r', &text.as_bytes()[at..]).map_or(text.len(), |length| at + length)
}

/// The start of the line after the break at `at`.
#[inline]
pub(super) fn after_break(text: &str, at: usize) -> usize {
    let is_crlf = byte(text, at) == b'\r' && byte(text, at + 1) == b'\n';
    (at + 1 + usize::from(is_crlf)).min(text.len())
}

/// Whether the line that starts at `at` is the `...` that ends a document.
#[inline]
pub(super) fn is_end_marker(text: &str, at: usize) -> bool {
    text.as_bytes()[at..].starts_with(b"...") && is_space(byte(text, at + 3))
}

/// The offset of the next byte that `is_stop`, or else the end. It tests sixteen bytes at a time,
/// which takes a few vector instructions where `is_stop` has no branch.
#[inline(always)]
fn find(text: &str, mut at: usize, is_stop: impl Fn(u8) -> bool) -> usize {
    while let Some(chunk) = text.as_bytes().get(at..at + 16) {
        let mut stops = [0; 16];
        for (stop, byte) in stops.iter_mut().zip(chunk) {
            *stop = if is_stop(*byte) { 0xff } else { 0 };
        }
        match u128::from_le_bytes(stops) {
            0 => at += 16,
            stops => return at + stops.trailing_zeros() as usize / 8,
        }
    }
    skip_while(text, at, |byte| !is_stop(byte))
}

/// The offset of the next colon, white space or control character.
#[inline(always)]
pub(super) fn word_end(text: &str, at: usize) -> usize {
    find(text, at, |byte| (byte <= b' ') | (byte == b':'))
}

/// The end of an unquoted scalar's text on one line, and the offset of what stops it.
#[inline(always)]
pub(super) fn plain_line(text: &str, start: usize, in_flow: bool) -> (usize, usize) {
    let may_stop = |byte| (byte == b'\n') | (byte == b'\r') | (byte == b':') | (byte == b'#');
    let stops_in_flow = |byte| matches!(byte, b',' | b'?' | b'[' | b']' | b'{' | b'}');
    let mut stop = start;
    loop {
        stop = match in_flow {
            true => skip_while(text, stop, |byte| !may_stop(byte) && !stops_in_flow(byte)),
            false => find(text, stop, may_stop),
        };
        match byte(text, stop) {
            b':' if !is_space(byte(text, stop + 1)) => stop += 1,
            b'#' if stop > start && !is_space(byte(text, stop - 1)) => stop += 1,
            _ => return (start + text.as_bytes()[start..stop].trim_ascii_end().len(), stop),
        }
    }
}

/// The end of an unquoted scalar, and the end of the white space after it.
pub(super) fn plain(
    text: &str,
    start: usize,
    min_indent: usize,
    in_flow: bool,
) -> Read<(usize, usize)> {
    let (mut end, mut at) = plain_line(text, start, in_flow);
    while at < text.len() && is_break(byte(text, at)) {
        let line = after_break(text, at);
        at = skip_spaces(text, line);
        let is_outdented = at - line < min_indent;
        if is_outdented && byte(text, at) == b'\t' {
            return Err(Cause::Tab.at_offset(at));
        }
        at = skip_blanks(text, at);
        if is_break(byte(text, at)) {
            continue;
        }
        if is_outdented && !in_flow || is_end_marker(text, line) {
            break;
        }
        let (line_end, stop) = plain_line(text, at, in_flow);
        if line_end > at {
            end = line_end;
        }
        at = stop;
    }
    Ok((end, at))
}

/// The value of an unquoted scalar that spans lines.
pub(super) fn fold_plain(raw: &str) -> String {
    let mut value = String::with_capacity(raw.len());
    let mut at = 0;
    while at < raw.len() {
        let end = line_end(raw, at);
        value.push_str(raw[at..end].trim_ascii_end());
        at = if end < raw.len() { fold_breaks(raw, end, " ", &mut value) } else { end };
    }
    value
}

/// Passes the line break at `at`, which becomes `joint` unless empty lines follow it.
fn fold_breaks(text: &str, mut at: usize, joint: &str, value: &mut String) -> usize {
    let mut breaks = 0;
    while at < text.len() && is_break(byte(text, at)) {
        at = skip_blanks(text, skip_spaces(text, after_break(text, at)));
        breaks += 1;
    }
    match breaks {
        0 | 1 => value.push_str(joint),
        _ => value.extend(repeat_n('\n', breaks - 1)),
    }
    at
}

/// The end of the quoted scalar at `start`, and its value, borrowed where it is as written.
#[inline]
pub(super) fn quoted(text: &str, start: usize) -> Read<(usize, Cow<'_, str>)> {
    let quote = byte(text, start);
    let escape = if quote == b'"' { b'\\' } else { quote };
    let is_stop = |byte| (byte == quote) | (byte == escape) | (byte == b'\n') | (byte == b'\r');
    let mut value = String::new();
    let mut at = start + 1;
    loop {
        let stop = find(text, at, is_stop);
        let run = &text[at..stop];
        if stop == text.len() {
            return Err(Cause::UnclosedQuote.at_offset(start));
        }
        let (found, next) = (byte(text, stop), byte(text, stop + 1));
        if found == quote && (quote == b'"' || next != quote) {
            return Ok((stop + 1, if at == start + 1 { run.into() } else { (value + run).into() }));
        }
        value.push_str(if is_break(found) { run.trim_ascii_end() } else { run });
        at = match found {
            b'\'' => {
                value.push('\'');
                stop + 2
            }
            b'\\' if is_break(next) => fold_breaks(text, stop + 1, "", &mut value),
            b'\\' => {
                let (character, end) =
                    unescape(text, stop).ok_or_else(|| Cause::BadEscape.at_offset(stop))?;
                value.push(character);
                end
            }
            _ => fold_breaks(text, stop, " ", &mut value),
        };
        if is_break(byte(text, at - 1)) && is_end_marker(text, at) {
            return Err(Cause::UnclosedQuote.at_offset(start));
        }
    }
}

fn unescape(text: &str, backslash: usize) -> Option<(char, usize)> {
    let end = backslash + 2;
    let hex = |length: usize| {
        let digits = text.get(end..end + length).filter(|digits| !digits.starts_with('+'))?;
        Some((char::from_u32(u32::from_str_radix(digits, 16).ok()?)?, end + length))
    };
    let character = match byte(text, backslash + 1) {
        b'x' => return hex(2),
        b'u' => return hex(4),
        b'U' => return hex(8),
        same @ (b' ' | b'\t' | b'"' | b'\'' | b'\\') => same.into(),
        b'0' => '\0',
        b'a' => '\x07',
        b'b' => '\x08',
        b't' => '\t',
        b'n' => '\n',
        b'v' => '\x0b',
        b'f' => '\x0c',
        b'r' => '\r',
        b'e' => '\x1b',
        b'N' => '\u{85}',
        b'_' => '\u{a0}',
        b'L' => '\u{2028}',
        b'P' => '\u{2029}',
        _ => return None,
    };
    Some((character, end))
}

/// A `|` or `>` scalar.
pub(super) struct Block {
    /// From the indicator to the end of the last line of text.
    pub span: Span,
    /// The start of the first line that is no part of it.
    pub next_line: usize,
}

/// Reads the `|` or `>` scalar at `start`, and appends its value to `value`.
pub(super) fn block(
    text: &str,
    start: usize,
    min_indent: usize,
    value: &mut String,
) -> Read<Block> {
    let header = BlockHeader::read(text, start)?;
    let mut line = after_break(text, header.line_end);
    let indent = match header.indent {
        Some(extra) => min_indent.saturating_sub(1) + extra,
        None => first_indent(text, line)?.max(min_indent).max(1),
    };
    let mut end = header.end;
    let mut breaks = 0;
    let mut last_line_folds = false;
    while line < text.len() {
        let at = skip_spaces(text, line).min(line + indent);
        match byte(text, at) {
            b'\n' | b'\r' => {
                breaks += 1;
                line = after_break(text, at);
                continue;
            }
            b'\t' if at < line + indent => return Err(Cause::Tab.at_offset(at)),
            _ if at < line + indent => break,
            _ => {}
        }
        let folds = header.folds && !is_space(byte(text, at));
        match (folds && last_line_folds, breaks) {
            (true, 1) => value.push(' '),
            (true, _) => value.extend(repeat_n('\n', breaks - 1)),
            (false, _) => value.extend(repeat_n('\n', breaks)),
        }
        end = line_end(text, at);
        value.push_str(&text[at..end]);
        (line, breaks, last_line_folds) = (after_break(text, end), 1, folds);
    }
    let kept_breaks = match header.chomping {
        Some(b'+') => breaks,
        Some(_) => 0,
        None => usize::from(end != header.end),
    };
    value.extend(repeat_n('\n', kept_breaks));
    Ok(Block { span: Span::new(start, end), next_line: line })
}

/// The widest indentation up to and including the first line with text.
fn first_indent(text: &str, mut line: usize) -> Read<usize> {
    let mut widest = 0;
    loop {
        let at = skip_spaces(text, line);
        widest = widest.max(at - line);
        match byte(text, at) {
            b'\t' => return Err(Cause::Tab.at_offset(at)),
            b'\n' | b'\r' if at < text.len() => line = after_break(text, at),
            _ => return Ok(widest),
        }
    }
}

struct BlockHeader {
    folds: bool,
    chomping: Option<u8>,
    indent: Option<usize>,
    end: usize,
    line_end: usize,
}

impl BlockHeader {
    fn read(text: &str, start: usize) -> Read<Self> {
        let (mut chomping, mut indent, mut end) = (None, None, start + 1);
        loop {
            match byte(text, end) {
                sign @ (b'+' | b'-') if chomping.is_none() => chomping = Some(sign),
                digit @ b'1'..=b'9' if indent.is_none() => indent = Some(usize::from(digit - b'0')),
                _ => break,
            }
            end += 1;
        }
        let rest = skip_blanks(text, end);
        if !matches!(byte(text, rest), b'#' | b'\n' | b'\r') {
            return Err(Cause::BadBlockHeader.at_offset(start));
        }
        let folds = byte(text, start) == b'>';
        Ok(Self { folds, chomping, indent, end, line_end: line_end(text, rest) })
    }
}
