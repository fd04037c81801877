//! The general parser: all of YAML, through `granit-parser`'s events.

use std::borrow::Cow;

use foldhash::HashMap;
use granit_parser::{ErrorKind, Event, Parser, ScalarStyle, StrInput, StructureStyle, Tag};

use super::build::{Builder, Key, Scalar};
use super::dialect::{self, Masked, Translation};
use super::limits::MAX_DEPTH;
use super::problem::{Cause, Problem, Read};
use super::scalar::{self, Plain};
use super::scan;
use crate::source::Span;
use crate::tree::Style;
use crate::tree::storage::{Data, Slot};

/// Reads the document that runs from `start` to the end of `text`.
pub(super) fn read(text: &str, start: usize, builder: &mut Builder) -> Read<Option<Slot>> {
    let mut translation = dialect::translate(text, start);
    let (translated, problem) = (std::mem::take(&mut translation.text), translation.problem.take());
    builder.ignored = translation.ignored;
    let options = granit_parser::options! {
        emit_comments: false,
        bom_inside_document_as_content: true,
        flow_nesting_limit: MAX_DEPTH + 1,
        block_nesting_limit: MAX_DEPTH + 1,
    };
    let events = Parser::new_from_str_with_options(&translated, options);
    let mut reader =
        Reader { text, start, events, translation, builder, anchors: HashMap::default() };
    match (reader.root(), problem) {
        (Err(earlier), Some(later)) if precedes(&earlier, &later) => Err(earlier),
        (_, Some(problem)) => Err(problem),
        (root, None) => root,
    }
}

/// Whether a problem in the lines before `later` is real, and not due to the text stopping there.
fn precedes(earlier: &Problem, later: &Problem) -> bool {
    earlier.span.start < later.span.start
        && matches!(
            earlier.cause,
            Cause::Grammar(
                ErrorKind::ExpectedBlockMappingKey | ErrorKind::ExpectedBlockSequenceEntry
            ) | Cause::CollectionKey
        )
}

struct Reader<'a> {
    text: &'a str,
    start: usize,
    events: Parser<'a, StrInput<'a>>,
    translation: Translation,
    builder: &'a mut Builder,
    anchors: HashMap<usize, Anchored>,
}

#[derive(Clone, Copy)]
enum Anchored {
    Scalar(Scalar),
    Collection(Slot),
}

impl<'a> Reader<'a> {
    fn root(&mut self) -> Read<Option<Slot>> {
        loop {
            match self.next()? {
                (Event::StreamEnd { .. }, _) => return Ok(None),
                (event, span) if event.is_node() => return self.node(event, span).map(Some),
                _ => {}
            }
        }
    }

    fn next(&mut self) -> Read<(Event<'a>, Span)> {
        let (start, end) = (self.start, self.text.len());
        let at = |mark: &granit_parser::Marker| (start + mark.byte_offset().unwrap_or(0)).min(end);
        match self.events.next_event() {
            Some(Ok((event, span))) => Ok((event, Span::new(at(&span.start), at(&span.end)))),
            Some(Err(error)) => {
                Err(Cause::Grammar(error.kind().clone()).at_offset(at(error.marker())))
            }
            None => Err(Cause::Grammar(ErrorKind::UnexpectedEof).at_offset(end)),
        }
    }

    fn node(&mut self, event: Event<'a>, span: Span) -> Read<Slot> {
        let style_of =
            |style| if style == StructureStyle::Flow { Style::Flow } else { Style::Plain };
        let (slot, anchor) = match event {
            Event::Scalar { value, style, anchor_id, tag, .. } => {
                return self.scalar(&value, style, anchor_id, tag, span)?.into_slot();
            }
            Event::Alias { anchor_id, .. } => {
                let anchored = match self.anchored(anchor_id, span)? {
                    Anchored::Scalar(scalar) => scalar.into_slot()?,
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
            _ => return Err(Cause::Grammar(ErrorKind::ExpectedNodeContent).at(span)),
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
        let dash = self.translation.list_starts.pop_front_if(|_| style == Style::Plain);
        let list = self.builder.open(dash.unwrap_or(start.start as usize), style)?;
        loop {
            let (event, span) = self.next()?;
            if matches!(event, Event::SequenceEnd { .. }) {
                let end = (style == Style::Flow).then_some(span.start as usize + 1);
                return Ok(self.builder.close_list(list, end));
            }
            let is_key =
                event.scalar().is_some() && self.translation.glued_keys.contains(&span.start);
            let item =
                if is_key { self.map_of_one_key(event, span)? } else { self.node(event, span)? };
            self.builder.push_item(item)?;
        }
    }

    fn map_of_one_key(&mut self, event: Event<'a>, span: Span) -> Read<Slot> {
        let map = self.builder.open(span.start as usize, Style::Flow)?;
        let key = self.key(event, span)?;
        self.builder.push_field(key, Slot::new(Data::Null, key.omitted_value(), Style::Plain))?;
        Ok(self.builder.close_map(map, None))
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
                value.span = key.omitted_value();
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
            Event::Alias { anchor_id, .. } => self.aliased_scalar(anchor_id, span)?,
            _ => return Err(Cause::CollectionKey.at(span)),
        };
        self.builder.key(scalar)
    }

    /// The scalar that an alias stands for as a key.
    fn aliased_scalar(&mut self, anchor: usize, span: Span) -> Read<Scalar> {
        let Anchored::Scalar(scalar) = self.anchored(anchor, span)? else {
            return Err(Cause::CollectionKey.at(span));
        };
        self.builder.count_aliased(scalar.text.len, span)?;
        Ok(Scalar { span, ..scalar })
    }

    fn scalar(
        &mut self,
        value: &str,
        style: ScalarStyle,
        anchor: usize,
        tag: Option<Cow<Tag>>,
        span: Span,
    ) -> Read<Scalar> {
        let (mut value, span, style): (Cow<str>, _, _) = match style {
            ScalarStyle::Plain { implicit: true, .. } => {
                ("".into(), Span { end: span.start, ..span }, Style::Plain)
            }
            ScalarStyle::Literal { .. } | ScalarStyle::Folded { .. } => (
                value.into(),
                self.translation.block_spans.pop_front().unwrap_or(span),
                Style::Block,
            ),
            _ => match self.translation.masked.remove(&span.start) {
                Some(Masked::Scalar { value, span, style }) => (value.into(), span, style),
                Some(Masked::Alias { anchor_id, span }) => {
                    return self.aliased_scalar(anchor_id, span);
                }
                Some(Masked::Copy { value, span }) => {
                    self.builder.count_aliased(value.end - value.start, span)?;
                    (scan::fold_plain(&self.text[value.range()]).into(), span, Style::Plain)
                }
                None if matches!(style, ScalarStyle::Plain { .. }) => {
                    (value.into(), span, Style::Plain)
                }
                None => (value.into(), span, Style::Quoted),
            },
        };
        let meaning = match tag {
            Some(tag) => tagged(&tag, &mut value).ok_or_else(|| Cause::TagMismatch.at(span))?,
            None if style == Style::Plain => scalar::resolve(&value),
            None => Plain::Str,
        };
        let start = span.start as usize + usize::from(style == Style::Quoted);
        let written =
            self.text.get(start..start + value.len()).filter(|written| **written == *value);
        let text = self
            .builder
            .keep(written.map_or_else(|| value.into_owned().into(), Cow::Borrowed), start);
        let scalar = Scalar { meaning, text, span, style };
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
fn tagged(tag: &Tag, value: &mut Cow<str>) -> Option<Plain> {
    match (standard_name(tag).as_deref().unwrap_or_default(), scalar::resolve(value)) {
        ("null", plain @ Plain::Null)
        | ("bool", plain @ Plain::Bool(_))
        | ("int", plain @ (Plain::Int(_) | Plain::Unsigned(_)))
        | ("float", plain @ Plain::Float(_)) => Some(plain),
        ("float", Plain::Int(value)) => Some(Plain::Float(value as f64)),
        ("null" | "bool" | "int" | "float", _) => None,
        ("timestamp", _) => {
            let date = value.split(['T', 't', ' ']).next()?;
            chrono::NaiveDate::parse_from_str(date, "%Y-%m-%d").is_ok().then_some(Plain::Str)
        }
        ("binary", _) => {
            let bytes = crate::go::base64::decode(value)?;
            *value = String::from_utf8_lossy(&bytes).into_owned().into();
            Some(Plain::Str)
        }
        _ => Some(Plain::Str),
    }
}
