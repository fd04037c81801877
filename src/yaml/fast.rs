//! The fast path: the plain block style in which nearly all manifests are written.
//!
//! It builds the same tree as the general parser, spans included, or it gives up. It leaves
//! anchors, tags, merge keys, brackets that span lines and every mistake to that parser.

use std::borrow::Cow;

use super::build::{Builder, Key, Scalar};
use super::limits::MAX_KEY_CHARS;
use super::problem::{Cause, Read};
use super::scalar::{self, Plain};
use super::scan::{self, is_space};
use crate::source::Span;
use crate::tree::Style;
use crate::tree::storage::{Data, Slot, Text};

/// Reads the document that runs from `start` to the end of `text`.
pub(super) fn read(text: &str, start: usize, builder: &mut Builder) -> Read<Option<Slot>> {
    let mut reader = Reader { text, at: start, line: start, builder };
    reader.find_content(start);
    if reader.column().is_none() {
        return Ok(None);
    }
    let root = reader.block_node(0)?;
    if reader.column().is_some() { reader.give_up() } else { Ok(Some(root)) }
}

/// After each value that ends a line, the reader stands at the next line's first character.
struct Reader<'a> {
    text: &'a str,
    at: usize,
    /// The start of the line that holds `at`.
    line: usize,
    builder: &'a mut Builder,
}

/// The first line, from the one at `line` on, with more than a comment, and its first character.
#[inline(always)]
fn next_content(text: &str, mut line: usize) -> (usize, usize) {
    loop {
        let at = scan::skip_spaces(text, line);
        if !matches!(text.as_bytes().get(at), Some(b'\n' | b'\r' | b'#')) {
            return (line, at);
        }
        line = scan::after_break(text, scan::line_end(text, at));
    }
}

impl Reader<'_> {
    #[cold]
    fn give_up<T>(&self) -> Read<T> {
        Err(Cause::Unusual.at_offset(self.at))
    }

    #[inline]
    fn peek(&self, ahead: usize) -> u8 {
        scan::byte(self.text, self.at + ahead)
    }

    /// The column, or nothing at the end of the document.
    #[inline]
    fn column(&self) -> Option<usize> {
        (self.at < self.text.len()).then_some(self.at - self.line)
    }

    #[inline]
    fn at_dash(&self) -> bool {
        self.peek(0) == b'-' && is_space(self.peek(1))
    }

    #[inline]
    fn at_colon(&self) -> bool {
        self.peek(0) == b':' && is_space(self.peek(1))
    }

    #[inline]
    fn at_line_end(&self) -> bool {
        matches!(self.peek(0), b'\n' | b'\r' | b'#')
    }

    /// Moves past `length` bytes and the spaces after them.
    #[inline]
    fn advance(&mut self, length: usize) {
        self.at = scan::skip_spaces(self.text, self.at + length);
    }

    #[inline(always)]
    fn find_content(&mut self, line: usize) {
        (self.line, self.at) = next_content(self.text, line);
    }

    #[inline(always)]
    fn finish_line(&mut self) -> Read<()> {
        let end = match self.peek(0) {
            b'\n' | b'\r' => self.at,
            b'#' => scan::line_end(self.text, self.at),
            _ => return self.give_up(),
        };
        self.find_content(scan::after_break(self.text, end));
        Ok(())
    }

    /// A value at a place where an indented collection may start.
    fn block_node(&mut self, min_indent: usize) -> Read<Slot> {
        let column = self.at - self.line;
        if let Some(key) = self.usual_key() {
            return self.map(column, key);
        }
        if self.at_dash() {
            return self.list(column);
        }
        self.other_node(column, min_indent)
    }

    #[inline(never)]
    fn other_node(&mut self, column: usize, min_indent: usize) -> Read<Slot> {
        if matches!(self.peek(0), b'[' | b'{' | b'|' | b'>') {
            return self.value(min_indent);
        }
        let scalar = self.scalar(false)?;
        if self.at_colon() {
            let key = self.key(scalar)?;
            self.map(column, key)
        } else {
            self.finish_scalar(scalar, min_indent)
        }
    }

    fn list(&mut self, column: usize) -> Read<Slot> {
        let list = self.builder.open(self.at, Style::Plain)?;
        while self.column() == Some(column) && self.at_dash() {
            self.advance(1);
            if self.at_line_end() {
                self.finish_line()?;
                if self.column() <= Some(column) {
                    return self.give_up();
                }
            }
            let item = self.block_node(column + 1)?;
            self.builder.push_item(item)?;
        }
        Ok(self.builder.close_list(list, None))
    }

    fn map(&mut self, column: usize, mut key: Key) -> Read<Slot> {
        let map = self.builder.open(key.span.start as usize, Style::Plain)?;
        loop {
            if let Some(span) = self.usual_string(column + 1) {
                let value = Slot::new(Data::Str(Text::in_source(span)), span, Style::Plain);
                self.builder.push_field(key, value)?;
            } else {
                let value = self.field_value(column, key)?;
                self.builder.push_field(key, value)?;
            }
            if self.column() < Some(column) {
                return Ok(self.builder.close_map(map, None));
            }
            if self.column() > Some(column) {
                return self.give_up();
            }
            key = match self.usual_key() {
                Some(key) => key,
                None => self.scalar(false).and_then(|scalar| self.key(scalar))?,
            };
        }
    }

    /// Reads a key that is one word, as nearly all are, and its colon. For any other it stays in place.
    #[inline(always)]
    fn usual_key(&mut self) -> Option<Key> {
        let (text, start) = (self.text, self.at);
        if !self.peek(0).is_ascii_alphabetic() {
            return None;
        }
        let end = scan::word_end(text, start);
        let is_usual = matches!(text.as_bytes().get(end..end + 2), Some(b": " | b":\n"))
            && end - start <= MAX_KEY_CHARS
            && matches!(scalar::word(&text.as_bytes()[start..end]), Plain::Str);
        if !is_usual {
            return None;
        }
        self.at = scan::skip_spaces(text, end + 1);
        Some(self.builder.string_key(Span::new(start, end)))
    }

    /// Reads an unquoted string that starts with a letter and ends with its line, as most values
    /// do. For any other it stays in place.
    #[inline(always)]
    fn usual_string(&mut self, min_indent: usize) -> Option<Span> {
        let (text, start) = (self.text, self.at);
        if !self.peek(0).is_ascii_alphabetic() {
            return None;
        }
        let (end, stop) = scan::plain_line(text, start, false);
        let is_usual = text.as_bytes().get(stop) == Some(&b'\n')
            && matches!(scalar::word(&text.as_bytes()[start..end]), Plain::Str);
        if !is_usual {
            return None;
        }
        let (line, at) = next_content(text, stop + 1);
        if at < text.len() && at - line >= min_indent {
            return None;
        }
        (self.line, self.at) = (line, at);
        Some(Span::new(start, end))
    }

    /// Takes the scalar just read as a key, and moves past its colon.
    fn key(&mut self, scalar: Scalar) -> Read<Key> {
        let start = scalar.span.start as usize;
        if !self.at_colon() || start < self.line || self.at - start > MAX_KEY_CHARS {
            return self.give_up();
        }
        self.advance(1);
        self.builder.key(scalar)
    }

    #[inline(always)]
    fn field_value(&mut self, column: usize, key: Key) -> Read<Slot> {
        if !self.at_line_end() {
            return self.value(column + 1);
        }
        self.finish_line()?;
        if self.column() > Some(column) {
            self.block_node(column + 1)
        } else if self.column() == Some(column) && self.at_dash() {
            self.list(column)
        } else {
            Ok(Slot::new(Data::Null, key.omitted_value(), Style::Plain))
        }
    }

    /// Any value but an indented collection.
    #[inline(never)]
    fn value(&mut self, min_indent: usize) -> Read<Slot> {
        match self.peek(0) {
            b'[' | b'{' => {
                let collection = self.flow_node()?;
                self.finish_line()?;
                Ok(collection)
            }
            b'|' | b'>' => {
                let (block, text) =
                    self.builder.write(|value| scan::block(self.text, self.at, min_indent, value));
                let block = block?;
                self.find_content(block.next_line);
                Ok(Slot::new(Data::Str(text), block.span, Style::Block))
            }
            _ => {
                let scalar = self.scalar(false)?;
                self.finish_scalar(scalar, min_indent)
            }
        }
    }

    /// Ends the line of a scalar, and reads the lines that continue an unquoted one.
    fn finish_scalar(&mut self, scalar: Scalar, min_indent: usize) -> Read<Slot> {
        self.finish_line()?;
        if scalar.style == Style::Plain && self.column() >= Some(min_indent) {
            return self.folded_scalar(scalar.span.start as usize, min_indent);
        }
        scalar.into_slot()
    }

    fn folded_scalar(&mut self, start: usize, min_indent: usize) -> Read<Slot> {
        let (end, _) = scan::plain(self.text, start, min_indent, false)?;
        let value = scan::fold_plain(&self.text[start..end]);
        let scalar = Scalar::plain(&value, self.builder.own(&value), Span::new(start, end));
        self.at = scan::skip_spaces(self.text, end);
        self.finish_line()?;
        scalar.into_slot()
    }

    /// A quoted scalar, or the first line of an unquoted one.
    fn scalar(&mut self, in_flow: bool) -> Read<Scalar> {
        let start = self.at;
        match self.peek(0) {
            b'"' | b'\'' => return self.quoted(),
            b'-' if is_space(self.peek(1)) => return self.give_up(),
            b'.' if scan::is_end_marker(self.text, start) => return self.give_up(),
            b'<' if self.peek(1) == b'<' => return self.give_up(),
            b'\t' | b'\n' | b'\r' | b'?' | b':' | b',' | b'[' | b']' | b'{' | b'}' | b'#'
            | b'&' | b'*' | b'!' | b'|' | b'>' | b'%' | b'@' | b'`' => return self.give_up(),
            _ => {}
        }
        let (end, stop) = scan::plain_line(self.text, start, in_flow);
        self.at = stop;
        let span = Span::new(start, end);
        Ok(Scalar::plain(&self.text[start..end], Text::in_source(span), span))
    }

    fn quoted(&mut self) -> Read<Scalar> {
        let start = self.at;
        let (end, value) = scan::quoted(self.text, start)?;
        if matches!(value, Cow::Owned(_)) {
            let last_break = memchr::memrchr2(b'\n', b'\r', &self.text.as_bytes()[start..end]);
            self.line = last_break.map_or(self.line, |offset| start + offset + 1);
        }
        let text = self.builder.keep(value, start + 1);
        self.advance(end - start);
        Ok(Scalar::string(text, Span::new(start, end), Style::Quoted))
    }

    /// A value in brackets that close on the same line.
    fn flow_node(&mut self) -> Read<Slot> {
        let closer = match self.peek(0) {
            b'[' => b']',
            b'{' => b'}',
            _ => return self.scalar(true)?.into_slot(),
        };
        let open = self.builder.open(self.at, Style::Flow)?;
        self.advance(1);
        while self.peek(0) != closer {
            if closer == b']' {
                let item = self.flow_node()?;
                self.builder.push_item(item)?;
            } else {
                let key = self.scalar(true)?;
                let key = self.key(key)?;
                let value = self.flow_node()?;
                self.builder.push_field(key, value)?;
            }
            match self.peek(0) {
                b',' => self.advance(1),
                other if other != closer => return self.give_up(),
                _ => {}
            }
        }
        let end = Some(self.at + 1);
        self.advance(1);
        Ok(match closer {
            b']' => self.builder.close_list(open, end),
            _ => self.builder.close_map(open, end),
        })
    }
}
