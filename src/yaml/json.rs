//! Strict JSON. kubectl tries it first on a file that starts with `{`, and it allows what YAML
//! does not: `\/`, surrogate pairs, long keys and tabs anywhere.
//!
//! Upstream: k8s.io/apimachinery/pkg/util/yaml/decoder.go (YAMLOrJSONDecoder).

use std::borrow::Cow;

use super::build::{Builder, Scalar};
use super::problem::{Cause, Read};
use super::scan::{self, is_space};
use crate::source::Span;
use crate::tree::Style;
use crate::tree::storage::{Slot, Text};

/// Reads the value that runs from `start` to the end of `text`.
pub(super) fn read(text: &str, start: usize, builder: &mut Builder) -> Read<Option<Slot>> {
    let mut reader = Reader { text, at: start, builder };
    reader.advance(0);
    let root = reader.value()?;
    if reader.at < text.len() { reader.give_up() } else { Ok(Some(root)) }
}

struct Reader<'a> {
    text: &'a str,
    at: usize,
    builder: &'a mut Builder,
}

impl Reader<'_> {
    fn give_up<T>(&self) -> Read<T> {
        Err(Cause::Unusual.at_offset(self.at))
    }

    fn peek(&self) -> u8 {
        scan::byte(self.text, self.at)
    }

    fn advance(&mut self, length: usize) {
        self.at = scan::skip_while(self.text, self.at + length, is_space);
    }

    fn expect(&mut self, wanted: u8) -> Read<()> {
        if self.peek() != wanted {
            return self.give_up();
        }
        self.advance(1);
        Ok(())
    }

    fn value(&mut self) -> Read<Slot> {
        match self.peek() {
            b'{' => self.collection(b'}'),
            b'[' => self.collection(b']'),
            b'"' => self.string()?.into_slot(),
            _ => self.literal()?.into_slot(),
        }
    }

    fn collection(&mut self, closer: u8) -> Read<Slot> {
        let open = self.builder.open(self.at, Style::Flow)?;
        self.advance(1);
        let mut has_more = self.peek() != closer;
        while has_more {
            if closer == b']' {
                let item = self.value()?;
                self.builder.push_item(item)?;
            } else {
                let key = self.string()?;
                let key = self.builder.key(key)?;
                self.expect(b':')?;
                let value = self.value()?;
                self.builder.push_field(key, value)?;
            }
            has_more = self.peek() == b',';
            self.advance(has_more.into());
        }
        let end = Some(self.at + 1);
        self.expect(closer)?;
        Ok(match closer {
            b']' => self.builder.close_list(open, end),
            _ => self.builder.close_map(open, end),
        })
    }

    fn literal(&mut self) -> Read<Scalar> {
        let is_part = |byte: u8| byte.is_ascii_alphanumeric() || b"+-.".contains(&byte);
        let span = Span::new(self.at, scan::skip_while(self.text, self.at, is_part));
        let raw = &self.text[span.range()];
        if serde_json::from_str::<serde::de::IgnoredAny>(raw).is_err() {
            return self.give_up();
        }
        self.advance(raw.len());
        Ok(Scalar::plain(raw, Text::in_source(span), span))
    }

    fn string(&mut self) -> Read<Scalar> {
        let start = self.at;
        let Some((end, value)) = string(self.text, start) else { return self.give_up() };
        let text = self.builder.keep(value, start + 1);
        self.advance(end - start);
        Ok(Scalar::string(text, Span::new(start, end), Style::Quoted))
    }
}

/// The end and the value of a string. serde_json would refuse the lone surrogates that Go replaces.
fn string(text: &str, start: usize) -> Option<(usize, Cow<'_, str>)> {
    let mut at = (scan::byte(text, start) == b'"').then_some(start + 1)?;
    let mut value = String::new();
    loop {
        let stop = scan::skip_while(text, at, |byte| !matches!(byte, b'"' | b'\\' | ..b' '));
        let run = &text[at..stop];
        match scan::byte(text, stop) {
            b'"' if at == start + 1 => return Some((stop + 1, run.into())),
            b'"' => return Some((stop + 1, (value + run).into())),
            b'\\' => value.push_str(run),
            _ => return None,
        }
        at = unescape(text, stop, &mut value)?;
    }
}

fn unescape(text: &str, backslash: usize, value: &mut String) -> Option<usize> {
    const UNIT_LENGTH: usize = r"\u0000".len();
    let unit = |at: usize| {
        let digits = text.get(at..at + UNIT_LENGTH)?.strip_prefix(r"\u")?;
        u16::from_str_radix(digits, 16).ok().filter(|_| !digits.starts_with('+'))
    };
    let units: Vec<_> = (backslash..).step_by(UNIT_LENGTH).map_while(unit).collect();
    if !units.is_empty() {
        value.push_str(&String::from_utf16_lossy(&units));
        return Some(backslash + units.len() * UNIT_LENGTH);
    }
    value.push(match scan::byte(text, backslash + 1) {
        same @ (b'"' | b'\\' | b'/') => same.into(),
        b'b' => '\x08',
        b'f' => '\x0c',
        b'n' => '\n',
        b'r' => '\r',
        b't' => '\t',
        _ => return None,
    });
    Some(backslash + 2)
}
