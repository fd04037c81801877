//! Bridges two dialects: Kubernetes reads YAML 1.1 in libyaml's way, and granit reads YAML 1.2.
//!
//! One pass over the tokens refuses what Kubernetes refuses, and respells in a copy what granit
//! would refuse or read differently. The copy keeps every offset.
//!
//! Upstream: go.yaml.in/yaml/v2/scannerc.go and go.yaml.in/yaml/v2/parserc.go.

use std::collections::VecDeque;

use foldhash::{HashMap, HashSet};

use super::limits::{MAX_DEPTH, MAX_KEY_CHARS};
use super::problem::{Cause, Limit, Problem, Read};
use super::scan::{self, is_break, is_space};
use crate::source::Span;
use crate::tree::Style;

/// A document as granit is to read it.
#[derive(Default)]
pub(super) struct Translation {
    pub text: String,
    /// The tokens that another scalar stands in for, by their offset.
    pub masked: HashMap<u32, Masked>,
    /// The first dash of each indented list, in order. granit's events do not give it.
    pub list_starts: VecDeque<usize>,
    /// The `|` and `>` scalars, in order. granit's spans leave out their headers.
    pub block_spans: VecDeque<Span>,
    /// The keys in brackets that directly follow a `?`, which is blanked: `[?x]` holds a map.
    pub glued_keys: HashSet<u32>,
    /// Where text starts that Kubernetes passes over, because the root value has ended.
    pub ignored: Option<usize>,
    /// The first mistake. `text` then stops at the start of its line.
    pub problem: Option<Box<Problem>>,
}

pub(super) enum Masked {
    Scalar {
        value: String,
        span: Span,
        style: Style,
    },
    Alias {
        anchor_id: usize,
        span: Span,
    },
    /// An alias to the unquoted string at `value`.
    Copy {
        value: Span,
        span: Span,
    },
}

/// Translates the document that runs from `start` to the end of `text`.
pub(super) fn translate(text: &str, start: usize) -> Translation {
    let mut pass = Pass {
        text,
        start,
        at: start,
        line: start,
        copy: text.as_bytes()[start..].to_vec(),
        key_allowed: true,
        ..Pass::default()
    };
    let problem = pass.run().err();
    let Pass { mut copy, translation, at, line, .. } = pass;
    copy.truncate(if problem.is_some() { line } else { at } - start);
    if !copy.ends_with(b"\n") {
        copy.push(b'\n');
    }
    // Only whole characters are overwritten, and only with ASCII.
    Translation { text: String::from_utf8(copy).unwrap_or_default(), problem, ..translation }
}

#[derive(Default)]
struct Pass<'a> {
    text: &'a str,
    start: usize,
    at: usize,
    /// The start of the line that holds `at`.
    line: usize,
    /// The start of the spaces and comments before the current token, where a value is due.
    gap: Option<usize>,
    copy: Vec<u8>,
    translation: Translation,
    indents: Vec<Indent>,
    brackets: Vec<Bracket>,
    /// Whether a key may start here.
    key_allowed: bool,
    /// The start of what a colon would make a key.
    key: Option<Candidate>,
    /// granit numbers anchors from 1, in the order written.
    anchors: HashMap<&'a str, usize>,
    anchor_count: usize,
    /// The anchors that granit is not shown, each with the place of its unquoted value.
    hidden_anchors: HashMap<&'a str, Span>,
    root_has_ended: bool,
}

struct Indent {
    column: usize,
    in_list: bool,
}

struct Bracket {
    at: usize,
    outer_key: Option<Candidate>,
    /// Whether the current entry began with `?`.
    has_explicit_key: bool,
}

#[derive(Clone, Copy)]
struct Candidate {
    at: usize,
    /// It lines up with the keys around it, so it has to be one.
    is_required: bool,
}

impl<'a> Pass<'a> {
    fn run(&mut self) -> Read<()> {
        loop {
            self.skip_to_token()?;
            let column = self.at - self.line;
            let at_marker = column == 0 && scan::is_end_marker(self.text, self.at);
            let at_end = at_marker || self.at == self.text.len();
            if let Some(key) = self.key.filter(|key| key.is_required)
                && (at_end || key.at < self.line)
            {
                return Err(Cause::MissingColon.at_offset(key.at));
            }
            if let Some(bracket) = self.brackets.last().filter(|_| at_end) {
                return Err(Cause::UnclosedBracket.at_offset(bracket.at));
            }
            while !self.in_flow() && self.indents.pop_if(|open| open.column > column).is_some() {
                (self.root_has_ended, self.gap) = (self.indents.is_empty(), None);
            }
            if at_end || self.root_has_ended {
                self.note_ignored_text(at_marker);
                return Ok(());
            }
            let awaits_value = match self.peek(0) {
                b':' | b'-' => is_space(self.peek(1)),
                first => matches!(first, b'&' | b'!'),
            };
            self.token(column)?;
            self.gap = awaits_value.then_some(self.at);
        }
    }

    fn note_ignored_text(&mut self, at_marker: bool) {
        let mut at = if at_marker { self.at + "...".len() } else { self.at };
        loop {
            at = scan::skip_while(self.text, at, is_space);
            if scan::byte(self.text, at) != b'#' {
                break;
            }
            at = scan::line_end(self.text, at);
        }
        self.translation.ignored = (at < self.text.len()).then_some(at);
    }

    fn peek(&self, ahead: usize) -> u8 {
        scan::byte(self.text, self.at + ahead)
    }

    fn in_flow(&self) -> bool {
        !self.brackets.is_empty()
    }

    fn min_indent(&self) -> usize {
        self.indents.last().map_or(0, |indent| indent.column + 1)
    }

    fn fail(&self, cause: Cause) -> Read<()> {
        Err(cause.at_offset(self.at))
    }

    fn overwrite(&mut self, from: usize, to: usize, filler: u8) {
        self.copy[from - self.start..to - self.start].fill(filler);
    }

    /// Puts a short scalar in the place of a token.
    fn mask(&mut self, end: usize, token: Masked) {
        self.overwrite(self.at, end, b' ');
        let (length, filler) = if end - self.at < 2 { (1, b'x') } else { (2, b'\'') };
        self.overwrite(self.at, self.at + length, filler);
        self.translation.masked.insert(self.at as u32, token);
    }

    /// Moves forward over text that may hold line breaks.
    fn move_to(&mut self, to: usize) {
        if let Some(offset) = memchr::memrchr2(b'\n', b'\r', &self.text.as_bytes()[self.at..to]) {
            self.line = self.at + offset + 1;
        }
        self.at = to;
    }

    fn skip_to_token(&mut self) -> Read<()> {
        while self.at < self.text.len() {
            match self.peek(0) {
                b' ' => self.at = scan::skip_spaces(self.text, self.at),
                b'\t' if self.key_allowed && !self.in_flow() => return self.fail(Cause::Tab),
                b'\t' => {
                    self.overwrite(self.at, self.at + 1, b' ');
                    self.at += 1;
                }
                b'#' => self.comment(),
                b'\n' | b'\r' => {
                    self.move_to(self.at + 1);
                    self.key_allowed |= !self.in_flow();
                }
                _ => break,
            }
        }
        Ok(())
    }

    fn comment(&mut self) {
        let end = scan::line_end(self.text, self.at);
        // granit wants a space before a comment.
        if self.at > self.line && !is_space(scan::byte(self.text, self.at - 1)) {
            self.overwrite(self.at, end, b' ');
        }
        self.at = end;
    }

    fn token(&mut self, column: usize) -> Read<()> {
        let stands_alone = is_space(self.peek(1));
        match self.peek(0) {
            b'[' | b'{' => self.open_bracket(),
            b']' | b'}' | b',' if self.in_flow() => self.end_entry(),
            b'-' if stands_alone => self.dash(column),
            b'?' if stands_alone || self.in_flow() => self.explicit_key(column),
            b':' if stands_alone || self.in_flow() => self.colon(column),
            b'&' | b'*' => self.anchor_or_alias(),
            b'!' => self.tag(),
            b'|' | b'>' if !self.in_flow() => self.block_scalar(),
            b'"' | b'\'' => self.quoted(),
            b'%' if column == 0 => self.fail(Cause::Directive),
            first @ (b']' | b'}' | b',' | b'|' | b'>' | b'%' | b'@' | b'`') => {
                self.fail(Cause::ReservedStart(first.into()))
            }
            _ => self.plain(),
        }
    }

    fn start_node(&mut self) {
        if std::mem::take(&mut self.key_allowed) {
            let is_required = !self.in_flow() && self.min_indent() == self.at - self.line + 1;
            self.key = Some(Candidate { at: self.at, is_required });
        }
    }

    /// The root ends with a scalar or a bracket, unless a colon makes that a key.
    fn end_node(&mut self) {
        self.root_has_ended = self.indents.is_empty()
            && !self.in_flow()
            && scan::byte(self.text, scan::skip_blanks(self.text, self.at)) != b':';
    }

    /// Notes an entry of an indented collection.
    fn indent(&mut self, column: usize, in_list: bool) -> Read<()> {
        let sibling = self.indents.pop_if(|indent| indent.column >= column);
        if in_list && !sibling.is_some_and(|sibling| sibling.in_list) {
            self.translation.list_starts.push_back(self.at);
        }
        self.indents.push(Indent { column, in_list });
        self.check_depth()
    }

    fn check_depth(&self) -> Read<()> {
        let is_too_deep = self.indents.len() + self.brackets.len() > MAX_DEPTH;
        if is_too_deep { self.fail(Cause::Limit(Limit::Depth)) } else { Ok(()) }
    }

    fn open_bracket(&mut self) -> Read<()> {
        self.start_node();
        let outer_key = self.key.take();
        self.brackets.push(Bracket { at: self.at, outer_key, has_explicit_key: false });
        self.check_depth()?;
        (self.at, self.key_allowed) = (self.at + 1, true);
        Ok(())
    }

    fn end_entry(&mut self) -> Read<()> {
        let is_comma = self.peek(0) == b',';
        (self.at, self.key_allowed, self.key) = (self.at + 1, is_comma, None);
        match self.brackets.pop() {
            Some(open) if is_comma => {
                self.brackets.push(Bracket { has_explicit_key: false, ..open })
            }
            closed => self.key = closed.and_then(|closed| closed.outer_key),
        }
        self.end_node();
        Ok(())
    }

    fn dash(&mut self, column: usize) -> Read<()> {
        if self.in_flow() || !self.key_allowed {
            return self.fail(Cause::MisplacedDash);
        }
        self.indent(column, true)?;
        (self.at, self.key) = (self.at + 1, None);
        Ok(())
    }

    fn explicit_key(&mut self, column: usize) -> Read<()> {
        match self.brackets.last_mut() {
            Some(bracket) if self.key_allowed => bracket.has_explicit_key = true,
            None if self.key_allowed => self.indent(column, false)?,
            _ => return self.fail(Cause::ReservedStart('?')),
        }
        if matches!(self.peek(1), b',' | b']' | b'}' | b':') {
            return self.fail(Cause::ReservedStart('?'));
        }
        if !is_space(self.peek(1)) {
            self.overwrite(self.at, self.at + 1, b' ');
            self.translation.glued_keys.insert(self.at as u32 + 1);
        }
        (self.at, self.key, self.key_allowed) = (self.at + 1, None, !self.in_flow());
        Ok(())
    }

    fn colon(&mut self, column: usize) -> Read<()> {
        let key = self.key.take();
        let key_on_line = key.filter(|key| key.at >= self.line);
        match (key_on_line, self.brackets.last()) {
            (Some(key), _) if self.text[key.at..self.at].chars().nth(MAX_KEY_CHARS).is_some() => {
                return Err(Cause::LongKey.at_offset(key.at));
            }
            (Some(key), None) => self.indent(key.at - self.line, false)?,
            (Some(_), Some(_)) => {}
            (None, Some(bracket)) if bracket.has_explicit_key => {}
            (None, Some(_)) if self.key_allowed => return self.fail(Cause::ReservedStart(':')),
            (None, Some(_)) => {
                return Err(self.unexpected_colon(Cause::MissingComma, Cause::MissingComma));
            }
            (None, None) if self.key_allowed => self.indent(column, false)?,
            (None, None) => {
                return Err(self.unexpected_colon(Cause::KeyBelowValue, Cause::ColonInValue));
            }
        }
        (self.at, self.key_allowed) = (self.at + 1, key_on_line.is_none() && !self.in_flow());
        Ok(())
    }

    /// A colon without a key is blamed on the word before it, if that is the first on its line.
    fn unexpected_colon(&self, at_word: Cause, at_colon: Cause) -> Box<Problem> {
        let first = scan::skip_blanks(self.text, self.line);
        if scan::plain_line(self.text, first, self.in_flow()).1 == self.at {
            at_word.at(Span::new(first, self.at))
        } else {
            at_colon.at_offset(self.at)
        }
    }

    fn anchor_or_alias(&mut self) -> Read<()> {
        self.start_node();
        let is_name = |byte: u8| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-');
        let end = scan::skip_while(self.text, self.at + 1, is_name);
        let (name, next) = (&self.text[self.at + 1..end], scan::byte(self.text, end));
        if name.is_empty() {
            return self.fail(Cause::ReservedStart(self.peek(0).into()));
        }
        let is_well_ended = is_space(next) || b"?:,]}%@`".contains(&next);
        if self.peek(0) == b'&' {
            if !is_well_ended {
                return Err(Cause::BadAnchorName.at_offset(end));
            }
            if matches!(next, b':' | b'?') {
                // granit would take the value for a part of the name, so the anchor has to go.
                self.overwrite(self.at, end, b' ');
                if !self.in_flow() && !is_space(scan::byte(self.text, end + 1)) {
                    let (value_end, _) = scan::plain(self.text, end, self.min_indent(), false)?;
                    self.hidden_anchors.insert(name, Span::new(end, value_end));
                }
            } else {
                self.anchor_count += 1;
                self.anchors.insert(name, self.anchor_count);
                self.hidden_anchors.remove(name);
            }
        } else if let Some(&value) = self.hidden_anchors.get(name).filter(|_| is_well_ended) {
            self.mask(end, Masked::Copy { value, span: Span::new(self.at, end) });
        } else {
            let Some(&anchor_id) = self.anchors.get(name).filter(|_| is_well_ended) else {
                return self.fail(Cause::UnknownAnchor);
            };
            // granit would take the colon for a part of the name.
            if next == b':' {
                self.mask(end, Masked::Alias { anchor_id, span: Span::new(self.at, end) });
            }
        }
        self.at = end;
        Ok(())
    }

    fn tag(&mut self) -> Read<()> {
        self.start_node();
        let is_part =
            |byte: u8| byte.is_ascii_alphanumeric() || b"_-;/?:@&=+$,.!~*'()[]%".contains(&byte);
        let is_verbatim = self.peek(1) == b'<';
        let name = self.at + 1 + usize::from(is_verbatim);
        let mut end = scan::skip_while(self.text, name, is_part);
        end += usize::from(is_verbatim && scan::byte(self.text, end) == b'>');
        if !is_space(scan::byte(self.text, end)) {
            return self.fail(Cause::BadTag);
        }
        for at in (name..end).filter(|_| !is_verbatim) {
            if matches!(scan::byte(self.text, at), b',' | b'[' | b']') {
                self.overwrite(at, at + 1, b'.');
            }
        }
        self.at = end;
        Ok(())
    }

    fn block_scalar(&mut self) -> Read<()> {
        let mut value = String::new();
        let block = scan::block(self.text, self.at, self.min_indent(), &mut value)?;
        let header_end = scan::line_end(self.text, self.at);
        let (end, is_root) = (block.span.end as usize, self.indents.is_empty());
        let is_outdented = self.at - self.line < self.min_indent();
        let lines_up_with_key = is_outdented && end > header_end;
        if let Some(gap) = self.gap.filter(|_| is_outdented && !lines_up_with_key) {
            // It leaves no room for an indented stand-in, so that joins the line of its key.
            self.overwrite(gap, self.at, b' ');
        }
        // The dialects differ over a scalar without text, at the root, or as far left as its key.
        if end <= header_end || is_root || lines_up_with_key {
            let end = end.max(header_end);
            self.overwrite(self.at, end, b' ');
            self.at += usize::from(lines_up_with_key);
            self.mask(end, Masked::Scalar { value, span: block.span, style: Style::Block });
        } else {
            self.translation.block_spans.push_back(block.span);
            let comment = self.text[self.at..header_end].find('#');
            self.overwrite(comment.map_or(header_end, |offset| self.at + offset), header_end, b' ');
        }
        self.move_to(block.next_line);
        (self.key, self.key_allowed) = (None, true);
        self.skip_to_token()?;
        if !is_root && self.at < self.text.len() && self.at - self.line >= self.min_indent() {
            return self.fail(Cause::OutdentedBlockLine);
        }
        self.end_node();
        Ok(())
    }

    fn quoted(&mut self) -> Read<()> {
        self.start_node();
        let start = self.at;
        let (end, value) = scan::quoted(self.text, start)?;
        if self.peek(0) == b'"' && self.text[start..end].contains(r"\'") {
            let (value, span) = (value.into_owned(), Span::new(start, end));
            self.overwrite(start + 1, end - 1, b'x');
            let masked = Masked::Scalar { value, span, style: Style::Quoted };
            self.translation.masked.insert(span.start, masked);
        }
        self.move_to(end);
        let after = scan::skip_blanks(self.text, end);
        let may_follow: &[u8] = if self.in_flow() { b"#:,]}" } else { b"#:" };
        match scan::byte(self.text, after) {
            next if is_break(next) || may_follow.contains(&next) => {}
            _ if start < self.line => return Err(Cause::UnclosedQuote.at_offset(start)),
            b'"' if self.in_flow() => return Err(Cause::MissingComma.at_offset(after)),
            _ => return Err(Cause::TextAfterQuote.at_offset(after)),
        }
        self.end_node();
        Ok(())
    }

    fn plain(&mut self) -> Read<()> {
        self.start_node();
        let (end, next) = scan::plain(self.text, self.at, self.min_indent(), self.in_flow())?;
        let raw = &self.text[self.at..end];
        // Before a bracket or a comma, granit takes these for indicators.
        if self.in_flow() && (raw == "-" || raw.ends_with(':')) {
            let (value, span) = (scan::fold_plain(raw), Span::new(self.at, end));
            self.mask(end, Masked::Scalar { value, span, style: Style::Plain });
        }
        let gap = &mut self.copy[end - self.start..next - self.start];
        gap.iter_mut().filter(|byte| **byte == b'\t').for_each(|tab| *tab = b' ');
        self.move_to(next);
        self.key_allowed = self.line > end && !self.in_flow();
        self.end_node();
        Ok(())
    }
}
