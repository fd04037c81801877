//! Assembling a tree from what a parser reads: typing, keys, merges, aliases and limits.

use std::sync::Arc;

use foldhash::HashMap;

use super::limits::{MAX_ALIAS_NODES, MAX_DEPTH, MAX_NODES};
use super::problem::{Cause, Read};
use super::scalar::{self, Plain};
use super::tree::{Children, Data, Slot, Text};
use super::{Document, NodeId, Style};
use crate::finding::{Finding, Findings, Location, MAX_FINDINGS_PER_FILE, Place, Rule};
use crate::source::{Source, Span};

/// Above this many keys, an index finds repeats sooner than a search does.
const SEARCHED_KEYS: usize = 24;

pub(super) struct Builder {
    document: Document,
    /// The children of the collections that are still open.
    pending: Vec<Slot>,
    depth: usize,
    alias_nodes: usize,
    duplicates: Vec<Duplicate>,
}

/// A collection whose children are being read.
pub(super) struct Open {
    first: usize,
    start: u32,
    style: Style,
    /// Which children a merge key brought in, counted from the first.
    merged: Vec<std::ops::Range<usize>>,
}

#[derive(Clone, Copy)]
pub(super) struct Key {
    pub text: Text,
    pub span: Span,
}

struct Duplicate {
    kept: NodeId,
    earlier: Span,
    later: Span,
}

impl Builder {
    pub fn new(source: &Arc<Source>, span: Span) -> Self {
        let mut document = Document::empty(source.clone());
        document.slots.reserve((span.range().len() / 24).min(1 << 12) + 4);
        let pending = Vec::with_capacity(16);
        Self { document, pending, depth: 0, alias_nodes: 0, duplicates: Vec::new() }
    }

    pub fn own(&mut self, text: &str) -> Text {
        self.document.own(text)
    }

    pub fn text(&self, text: Text) -> &str {
        self.document.text(text)
    }

    /// The value of a scalar that is typed as `plain`.
    #[inline]
    pub fn value(plain: Plain, text: Text, span: Span) -> Read<Data> {
        Ok(match plain {
            Plain::Str => Data::Str(text),
            Plain::Null => Data::Null,
            Plain::Bool(value) => Data::Bool(value),
            Plain::Int(value) => Data::Int(value),
            Plain::Unsigned(value) => Data::Float(value as f64),
            Plain::Float(value) if !value.is_finite() => return Err(Cause::NotFinite.at(span)),
            Plain::Float(value) => scalar::whole(value).map_or(Data::Float(value), Data::Int),
        })
    }

    /// JSON has only string keys, so Kubernetes prints the others: `on` becomes `true`.
    #[inline]
    pub fn key(&mut self, plain: Plain, text: Text, span: Span) -> Read<Key> {
        let text = match plain {
            Plain::Str => text,
            Plain::Null => return Err(Cause::NullKey.at(span)),
            Plain::Unsigned(_) => return Err(Cause::HugeKey.at(span)),
            Plain::Bool(value) => self.own(&value.to_string()),
            Plain::Int(value) => self.own(&value.to_string()),
            Plain::Float(value) => self.own(&scalar::float_key(value)),
        };
        Ok(Key { text, span })
    }

    #[inline]
    pub fn open(&mut self, start: usize, style: Style) -> Read<Open> {
        self.depth += 1;
        if self.depth > MAX_DEPTH {
            return Err(Cause::TooDeep.at(Span::new(start, start + 1)));
        }
        Ok(Open { first: self.pending.len(), start: start as u32, style, merged: Vec::new() })
    }

    #[inline]
    pub fn push_item(&mut self, item: Slot) -> Read<()> {
        if self.document.slots.len() + self.pending.len() >= MAX_NODES {
            return Err(Cause::TooManyNodes.at(item.span));
        }
        self.pending.push(item);
        Ok(())
    }

    #[inline]
    pub fn push_field(&mut self, key: Key, value: Slot) -> Read<()> {
        self.push_item(Slot { key: key.text, key_span: key.span, ..value })
    }

    /// Adds the fields of a map, or of a list of maps in which the first to set a key wins.
    pub fn merge(&mut self, map: &mut Open, key: Span, value: Slot) -> Read<()> {
        let sources = match value.data {
            Data::List(items) if !value.aliased => self.document.slots[items.range()].to_vec(),
            _ => vec![value],
        };
        let first = self.pending.len() - map.first;
        for source in sources.iter().rev() {
            let Data::Map(fields) = source.data else { return Err(Cause::MergeOfNonMap.at(key)) };
            for index in fields.range() {
                let field = self.document.slots[index];
                self.push_item(Slot { aliased: field.aliased || source.aliased, ..field })?;
            }
        }
        map.merged.push(first..self.pending.len() - map.first);
        Ok(())
    }

    /// A copy of an anchored value, for the alias at `span`.
    pub fn alias(&mut self, anchored: Slot, span: Span) -> Read<Slot> {
        Ok(Slot { aliased: true, ..self.copy(anchored, span)? })
    }

    fn copy(&mut self, mut slot: Slot, alias: Span) -> Read<Slot> {
        self.alias_nodes += 1;
        if self.alias_nodes > MAX_ALIAS_NODES {
            return Err(Cause::TooManyAliasNodes.at(alias));
        }
        if let Data::List(children) | Data::Map(children) = &mut slot.data {
            let open = self.open(alias.start as usize, slot.style)?;
            for index in children.range() {
                let child = self.copy(self.document.slots[index], alias)?;
                self.push_item(child)?;
            }
            *children = self.store(&open);
        }
        Ok(slot)
    }

    /// Ends a list. An indented one has no bracket, and ends with its last item.
    #[inline]
    pub fn close_list(&mut self, list: Open, bracket_end: Option<usize>) -> Slot {
        let span = self.span(&list, bracket_end);
        Slot::new(Data::List(self.store(&list)), span, list.style)
    }

    #[inline]
    pub fn close_map(&mut self, map: Open, brace_end: Option<usize>) -> Slot {
        let span = self.span(&map, brace_end);
        if self.may_repeat_a_key(&self.pending[map.first..]) {
            self.keep_last_of_each_key(&map);
        }
        Slot::new(Data::Map(self.store(&map)), span, map.style)
    }

    fn span(&self, open: &Open, end: Option<usize>) -> Span {
        let last = self.pending[open.first..].last();
        let last_end = last.map_or(0, |last| last.span.end.max(last.key_span.end));
        Span { start: open.start, end: end.map_or(last_end.max(open.start), |end| end as u32) }
    }

    fn store(&mut self, open: &Open) -> Children {
        self.depth -= 1;
        let children = self.document.store(&self.pending[open.first..]);
        self.pending.truncate(open.first);
        children
    }

    fn may_repeat_a_key(&self, fields: &[Slot]) -> bool {
        let same = |a: Text, b: Text| a.len == b.len && self.text(a) == self.text(b);
        fields.len() > SEARCHED_KEYS
            || (1..fields.len()).any(|i| fields[..i].iter().any(|f| same(f.key, fields[i].key)))
    }

    fn keep_last_of_each_key(&mut self, map: &Open) {
        let fields = self.pending.split_off(map.first);
        let mut is_merged = vec![false; fields.len()];
        map.merged.iter().for_each(|range| is_merged[range.clone()].fill(true));
        let key = |field: &Slot| self.document.text(field.key);
        let last: HashMap<_, _> = fields.iter().enumerate().map(|(i, f)| (key(f), i)).collect();
        if last.len() == fields.len() {
            return self.pending.extend(fields);
        }
        let mut ids = vec![0; fields.len()];
        for (index, field) in fields.iter().enumerate().filter(|(i, f)| last[key(f)] == *i) {
            ids[index] = self.document.slots.len() + self.pending.len() - map.first;
            self.pending.push(*field);
        }
        let mut written = HashMap::default();
        for (field, _) in fields.iter().zip(is_merged).filter(|(_, is_merged)| !is_merged) {
            if let Some(earlier) = written.insert(key(field), field.key_span)
                && self.duplicates.len() <= MAX_FINDINGS_PER_FILE
            {
                let kept = NodeId(ids[last[key(field)]] as u32);
                self.duplicates.push(Duplicate { kept, earlier, later: field.key_span });
            }
        }
    }

    pub fn finish(self, root: Slot, findings: &mut Findings) -> Document {
        let document = self.document.finish(root);
        findings.extend(self.duplicates.iter().map(|duplicate| duplicate.report(&document)));
        document
    }
}

impl Duplicate {
    fn report(&self, document: &Document) -> Finding {
        let (kept, source) = (document.node(self.kept), document.source());
        let mut place = Place::key(kept);
        place.location.span = self.later;
        Finding::error(Rule::DuplicateKey, place, format!("{} is set twice", kept.name()))
            .related(Location::new(source, self.earlier), "this earlier value is lost")
            .help("remove one of the two, or join their values under one key")
    }
}
