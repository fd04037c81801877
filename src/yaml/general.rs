//! The general parser: all of YAML, through `granit-parser`'s events.

use std::borrow::Cow;

use base64::Engine;
use foldhash::HashMap;
use granit_parser::{Event, Parser, ScalarStyle, StrInput, StructureStyle, Tag};

use super::Style;
use super::build::{Builder, Key};
use super::limits::MAX_DEPTH;
use super::problem::{Cause, Read};
use super::scalar::{self, Plain};
use super::tree::{Data, Slot, Text};
use crate::source::Span;

/// Reads the first value in `span`. Kubernetes ignores whatever follows it.
pub(super) fn read(text: &str, span: Span, builder: &mut Builder) -> Read<Option<Slot>> {
    let options = granit_parser::options! {
        emit_comments: false,
        flow_nesting_limit: MAX_DEPTH + 1,
        block_nesting_limit: MAX_DEPTH + 1,
    };
    let events = Parser::new_from_str_with_options(&text[span.range()], options);
    let offset = span.start as usize;
    let mut reader = Reader { text, offset, events, builder, anchors: HashMap::default() };
    loop {
        match reader.next()? {
            (Event::StreamEnd { .. }, _) => return Ok(None),
            (event, span) if event.is_node() => return reader.node(event, span).map(Some),
            _ => {}
        }
    }
}

struct Reader<'a> {
    text: &'a str,
    offset: usize,
    events: Parser<'a, StrInput<'a>>,
    builder: &'a mut Builder,
    anchors: HashMap<usize, Anchored>,
}

#[derive(Clone, Copy)]
enum Anchored {
    Scalar(Scalar),
    Collection(Slot),
}

#[derive(Clone, Copy)]
struct Scalar {
    plain: Plain,
    text: Text,
    span: Span,
    style: Style,
}

impl Scalar {
    fn slot(self) -> Read<Slot> {
        Ok(Slot::new(Builder::value(self.plain, self.text, self.span)?, self.span, self.style))
    }
}

impl<'a> Reader<'a> {
    fn next(&mut self) -> Read<(Event<'a>, Span)> {
        let offset = self.offset;
        let at = |marker: &granit_parser::Marker| offset + marker.byte_offset().unwrap_or(0);
        match self.events.next_event() {
            Some(Ok((event, span))) => Ok((event, Span::new(at(&span.start), at(&span.end)))),
            Some(Err(error)) => {
                let at = at(error.marker());
                Err(Cause::Grammar(error.kind().clone()).at(Span::new(at, at)))
            }
            None => Err(Cause::Grammar(granit_parser::ErrorKind::UnexpectedEof)
                .at(Span::new(offset, offset))),
        }
    }

    fn node(&mut self, event: Event<'a>, span: Span) -> Read<Slot> {
        let style_of =
            |style| if style == StructureStyle::Flow { Style::Flow } else { Style::Plain };
        let (slot, anchor) = match event {
            Event::Scalar { value, style, anchor_id, tag, .. } => {
                return self.scalar(&value, style, anchor_id, tag, span)?.slot();
            }
            Event::Alias { anchor_id, .. } => {
                let anchored = match self.anchored(anchor_id, span)? {
                    Anchored::Scalar(scalar) => scalar.slot()?,
                    Anchored::Collection(slot) => slot,
                };
                return self.builder.alias(anchored, span);
            }
            Event::SequenceStart { style, anchor_id, .. } => {
                (self.list(span, style_of(style))?, anchor_id)
            }
            Event::MappingStart { style, anchor_id, .. } => {
                (self.map(span, style_of(style))?, anchor_id)
            }
            _ => return Err(Cause::Grammar(granit_parser::ErrorKind::ExpectedNodeContent).at(span)),
        };
        if anchor != 0 {
            self.anchors.insert(anchor, Anchored::Collection(slot));
        }
        Ok(slot)
    }

    fn anchored(&self, anchor: usize, alias: Span) -> Read<Anchored> {
        self.anchors.get(&anchor).copied().ok_or_else(|| Cause::RecursiveAlias.at(alias))
    }

    fn list(&mut self, start: Span, style: Style) -> Read<Slot> {
        let list = self.builder.open(start.start as usize, style)?;
        loop {
            let (event, span) = self.next()?;
            if matches!(event, Event::SequenceEnd { .. }) {
                let end = (style == Style::Flow).then_some(span.start as usize + 1);
                return Ok(self.builder.close_list(list, end));
            }
            let item = self.node(event, span)?;
            self.builder.push_item(item)?;
        }
    }

    fn map(&mut self, start: Span, style: Style) -> Read<Slot> {
        let mut map = self.builder.open(start.start as usize, style)?;
        let has_braces = style == Style::Flow && self.text[start.start as usize..].starts_with('{');
        loop {
            let (event, span) = self.next()?;
            if matches!(event, Event::MappingEnd { .. }) {
                let end = has_braces.then_some(span.start as usize + 1);
                return Ok(self.builder.close_map(map, end));
            }
            let is_merge = is_merge_key(&event);
            let key = self.key(event, span)?;
            let (event, span) = self.next()?;
            let mut value = self.node(event, span)?;
            if matches!(value.data, Data::Null) && value.span.is_empty() {
                value.span = Span { start: key.span.end, end: key.span.end };
            }
            if is_merge {
                self.builder.merge(&mut map, key.span, value)?;
            } else {
                self.builder.push_field(key, value)?;
            }
        }
    }

    fn key(&mut self, event: Event<'a>, span: Span) -> Read<Key> {
        let scalar = match event {
            Event::Scalar { value, style, anchor_id, tag, .. } => {
                self.scalar(&value, style, anchor_id, tag, span)?
            }
            Event::Alias { anchor_id, .. } => match self.anchored(anchor_id, span)? {
                Anchored::Scalar(scalar) => Scalar { span, ..scalar },
                Anchored::Collection(_) => return Err(Cause::CollectionKey.at(span)),
            },
            _ => return Err(Cause::CollectionKey.at(span)),
        };
        self.builder.key(scalar.plain, scalar.text, scalar.span)
    }

    fn scalar(
        &mut self,
        value: &str,
        style: ScalarStyle,
        anchor: usize,
        tag: Option<Cow<Tag>>,
        mut span: Span,
    ) -> Read<Scalar> {
        let style = match style {
            ScalarStyle::Plain { .. } => Style::Plain,
            ScalarStyle::SingleQuoted { .. } | ScalarStyle::DoubleQuoted { .. } => Style::Quoted,
            _ => Style::Block,
        };
        let raw = self.text.get(span.range()).unwrap_or_default();
        let is_omitted = style == Style::Plain && (value.is_empty() || value == "~" && raw != "~");
        let mut value = Cow::Borrowed(if is_omitted { "" } else { value });
        if is_omitted {
            span.end = span.start;
        }
        let plain = match tag {
            Some(tag) => {
                tagged(&tag, &mut value, style).ok_or_else(|| Cause::TagMismatch.at(span))?
            }
            None if style == Style::Plain => scalar::resolve(&value),
            None => Plain::Str,
        };
        let start = span.start as usize + usize::from(style == Style::Quoted);
        let text = match self.text.get(start..start + value.len()) {
            Some(written) if written == value => {
                Text::in_source(Span::new(start, start + value.len()))
            }
            _ => self.builder.own(&value),
        };
        let scalar = Scalar { plain, text, span, style };
        if anchor != 0 {
            self.anchors.insert(anchor, Anchored::Scalar(scalar));
        }
        Ok(scalar)
    }
}

fn standard_name(tag: &Tag) -> Option<Cow<'_, str>> {
    tag.suffix_in_namespace("tag:yaml.org,2002:")
}

fn is_merge_key(event: &Event) -> bool {
    match (event.scalar(), event.tag()) {
        (Some(("<<", style)), None) => matches!(style, ScalarStyle::Plain { .. }),
        (Some(("<<", _)), Some(tag)) => standard_name(tag).as_deref() == Some("merge"),
        _ => false,
    }
}

/// The type of a scalar with a tag, or nothing where the text does not fit the tag.
fn tagged(tag: &Tag, value: &mut Cow<str>, _style: Style) -> Option<Plain> {
    match (standard_name(tag).as_deref().unwrap_or_default(), scalar::resolve(value)) {
        ("null", plain @ Plain::Null)
        | ("bool", plain @ Plain::Bool(_))
        | ("int", plain @ (Plain::Int(_) | Plain::Unsigned(_)))
        | ("float", plain @ Plain::Float(_)) => Some(plain),
        ("float", Plain::Int(value)) => Some(Plain::Float(value as f64)),
        ("null" | "bool" | "int" | "float", _) => None,
        ("binary", _) => {
            let bytes =
                base64::engine::general_purpose::STANDARD.decode(value.replace(['\r', '\n'], ""));
            *value = String::from_utf8_lossy(&bytes.ok()?).into_owned().into();
            Some(Plain::Str)
        }
        _ => Some(Plain::Str),
    }
}
