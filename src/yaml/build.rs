//! Assembling a tree from what a parser reads: typing, keys, merges, aliases and limits.
//!
//! Upstream: go.yaml.in/yaml/v2/decode.go and sigs.k8s.io/yaml/yaml.go (convertToJSONableObject).

use std::borrow::Cow;
use std::mem::{Discriminant, discriminant};
use std::sync::Arc;

use foldhash::{HashMap, HashSet, HashSetExt};

use super::explain;
use super::limits::{self, MAX_ALIAS_BYTES, MAX_ALIAS_NODES, MAX_DEPTH, MAX_NODES};
use super::problem::{Cause, Limit, Read};
use super::scalar::{self, Plain};
use crate::finding::{Finding, Findings, Location, MAX_HELD_FINDINGS, Place, Rule, Severity};
use crate::source::{Source, Span};
use crate::text::{code, same_bytes};
use crate::tree::storage::{Children, Data, Flag, Slot, Text};
use crate::tree::{Document, NodeId, Style};

/// Above this many keys, an index finds repeats sooner than a search does.
const SEARCHED_KEYS: usize = 24;
/// What an aliased value counts for beside its text, so that numbers and empty values count too.
const PUNCTUATION_BYTES: u32 = 4;

pub(super) struct Builder {
    document: Document,
    /// The children of the collections that are still open.
    pending: Vec<Slot>,
    depth: usize,
    /// Keys and values as written, and those that aliases stand for.
    written_nodes: usize,
    alias_nodes: usize,
    /// The types of the keys that are not strings, in the order of their offsets.
    key_types: Vec<(u32, Discriminant<Plain>)>,
    duplicates: Vec<Duplicate>,
    /// Where text starts that Kubernetes passes over.
    pub ignored: Option<usize>,
}

/// A collection whose children are being read.
pub(super) struct Open {
    first: usize,
    start: u32,
    style: Style,
    /// Which children a merge key brought in, counted from the first.
    merged: Vec<std::ops::Range<usize>>,
}

/// A scalar that may yet become a key or a value.
#[derive(Clone, Copy)]
pub(super) struct Scalar {
    pub meaning: Plain,
    pub text: Text,
    pub span: Span,
    pub style: Style,
}

impl Scalar {
    #[inline]
    pub fn plain(value: &str, text: Text, span: Span) -> Self {
        Self { meaning: scalar::resolve(value), text, span, style: Style::Plain }
    }

    pub fn string(text: Text, span: Span, style: Style) -> Self {
        Self { meaning: Plain::Str, text, span, style }
    }

    #[inline]
    pub fn into_slot(self) -> Read<Slot> {
        let data = match self.meaning {
            Plain::Str => Data::Str(self.text),
            Plain::Null => Data::Null,
            Plain::Bool(value) => Data::Bool(value),
            Plain::Int(value) => Data::Int(value),
            Plain::Unsigned(value) => Data::Float(value as f64),
            Plain::Float(value) if !value.is_finite() => return Err(Cause::NotFinite.at(self.span)),
            Plain::Float(value) => scalar::whole(value).map_or(Data::Float(value), Data::Int),
        };
        Ok(Slot::new(data, self.span, self.style))
    }
}

#[derive(Clone, Copy)]
pub(super) struct Key {
    pub text: Text,
    pub span: Span,
}

impl Key {
    /// Where the null of a key without a value lies.
    pub fn omitted_value(self) -> Span {
        Span { start: self.span.end, end: self.span.end }
    }
}

struct Duplicate {
    kept: NodeId,
    earlier: Span,
    later: Span,
    severity: Severity,
}

const MAX_RESERVED_NODES: usize = 1 << 15;
const USUAL_PENDING_NODES: usize = 40;

impl Builder {
    pub fn new(source: &Arc<Source>, lines: usize) -> Self {
        let mut document = Document::empty(source.clone());
        // Most lines hold one node. A line of comment holds none, so a guess has a bound.
        document.slots = Vec::with_capacity((lines + lines / 4).min(MAX_RESERVED_NODES) + 16);
        let pending = Vec::with_capacity(USUAL_PENDING_NODES);
        Self {
            document,
            pending,
            depth: 0,
            written_nodes: 2,
            alias_nodes: 0,
            key_types: Vec::new(),
            duplicates: Vec::new(),
            ignored: None,
        }
    }

    pub fn own(&mut self, text: &str) -> Text {
        self.document.own(text)
    }

    /// Keeps a value. A borrowed one is written in the source at `start`.
    #[inline]
    pub fn keep(&mut self, value: Cow<str>, start: usize) -> Text {
        match value {
            Cow::Borrowed(value) => Text::in_source(Span::new(start, start + value.len())),
            Cow::Owned(value) => self.own(&value),
        }
    }

    pub fn write<T>(&mut self, append: impl FnOnce(&mut String) -> T) -> (T, Text) {
        self.document.write(append)
    }

    /// A key that is a string as it is written.
    #[inline]
    pub fn string_key(&mut self, span: Span) -> Key {
        self.written_nodes += 1;
        Key { text: Text::in_source(span), span }
    }

    /// JSON has only string keys, so Kubernetes prints the others: `on` becomes `true`.
    pub fn key(&mut self, Scalar { meaning, text, span, .. }: Scalar) -> Read<Key> {
        self.written_nodes += 1;
        let printed = match meaning {
            Plain::Str => return Ok(Key { text, span }),
            Plain::Null => return Err(Cause::NullKey.at(span)),
            Plain::Unsigned(_) => return Err(Cause::HugeKey.at(span)),
            Plain::Bool(value) => value.to_string(),
            Plain::Int(value) => value.to_string(),
            Plain::Float(value) => scalar::float_key(value),
        };
        self.key_types.push((span.start, discriminant(&meaning)));
        Ok(Key { text: self.own(&printed), span })
    }

    #[inline]
    pub fn open(&mut self, start: usize, style: Style) -> Read<Open> {
        self.depth += 1;
        if self.depth > MAX_DEPTH {
            return Err(Cause::Limit(Limit::Depth).at_offset(start));
        }
        Ok(Open { first: self.pending.len(), start: start as u32, style, merged: Vec::new() })
    }

    #[inline]
    pub fn push_item(&mut self, item: Slot) -> Read<()> {
        self.written_nodes += 1;
        self.push(item)
    }

    #[inline]
    fn push(&mut self, item: Slot) -> Read<()> {
        if self.document.slots.len() + self.pending.len() >= MAX_NODES {
            return Err(Cause::Limit(Limit::Nodes).at(item.span));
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
            Data::List(items) if !value.has(Flag::Aliased) => {
                self.document.slots[items.range()].to_vec()
            }
            _ => vec![value],
        };
        let first = self.pending.len() - map.first;
        for source in sources.iter().rev() {
            let Data::Map(fields) = source.data else { return Err(Cause::MergeOfNonMap.at(key)) };
            for index in fields.range() {
                let field = self.document.slots[index];
                let mut field = field;
                if source.has(Flag::Aliased) {
                    field.set(Flag::Aliased);
                }
                self.push(field)?;
            }
        }
        map.merged.push(first..self.pending.len() - map.first);
        Ok(())
    }

    /// A copy of an anchored value, for the alias at `span`.
    pub fn alias(&mut self, anchored: Slot, span: Span) -> Read<Slot> {
        let mut copy = self.copy(anchored, span)?;
        if limits::is_excessive_aliasing(self.alias_nodes, self.alias_nodes + self.written_nodes) {
            return Err(Cause::Limit(Limit::Aliases).at(span));
        }
        copy.set(Flag::Aliased);
        Ok(copy)
    }

    /// Counts text that an alias repeats.
    pub fn count_aliased(&mut self, bytes: u32, alias: Span) -> Read<()> {
        self.document.alias_bytes += bytes as usize;
        if self.alias_nodes > MAX_ALIAS_NODES || self.document.alias_bytes > MAX_ALIAS_BYTES {
            return Err(Cause::Limit(Limit::Aliases).at(alias));
        }
        Ok(())
    }

    fn copy(&mut self, mut slot: Slot, alias: Span) -> Read<Slot> {
        self.alias_nodes += if slot.key_span.is_empty() { 1 } else { 2 };
        let length = if let Data::Str(text) = slot.data { text.len } else { 0 };
        self.count_aliased(slot.key.len + length + PUNCTUATION_BYTES, alias)?;
        if let Data::List(children) | Data::Map(children) = &mut slot.data {
            let open = self.open(alias.start as usize, slot.style)?;
            for index in children.range() {
                let child = self.copy(self.document.slots[index], alias)?;
                self.push(child)?;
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
        if self.repeats_a_key(&self.pending[map.first..]) {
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

    fn repeats_a_key(&self, fields: &[Slot]) -> bool {
        let same = |a: Text, b: Text| {
            a.len == b.len && same_bytes(self.document.bytes(a), self.document.bytes(b))
        };
        if fields.len() > SEARCHED_KEYS {
            let mut keys = HashSet::with_capacity(fields.len());
            return !fields.iter().all(|field| keys.insert(self.document.text(field.key)));
        }
        // Most keys differ in length from all before them.
        let mut lengths = 0u64;
        for (index, field) in fields.iter().enumerate() {
            let length = 1 << (field.key.len % u64::BITS);
            if lengths & length != 0 && fields[..index].iter().any(|it| same(it.key, field.key)) {
                return true;
            }
            lengths |= length;
        }
        false
    }

    fn keep_last_of_each_key(&mut self, map: &Open) {
        let fields = self.pending.split_off(map.first);
        let mut is_merged = vec![false; fields.len()];
        map.merged.iter().for_each(|range| is_merged[range.clone()].fill(true));
        let key = |field: &Slot| self.document.text(field.key);
        let last: HashMap<_, _> = fields.iter().enumerate().map(|(i, f)| (key(f), i)).collect();
        let mut ids = vec![0; fields.len()];
        for (index, field) in fields.iter().enumerate().filter(|(i, f)| last[key(f)] == *i) {
            ids[index] = self.document.slots.len() + self.pending.len() - map.first;
            self.pending.push(*field);
        }
        let mut written = HashMap::default();
        for (field, _) in fields.iter().zip(is_merged).filter(|(_, is_merged)| !is_merged) {
            if let Some(earlier) = written.insert(key(field), *field)
                && self.duplicates.len() <= MAX_HELD_FINDINGS
            {
                let kept = NodeId(ids[last[key(field)]] as u32);
                let is_harmless =
                    self.document.source.is_rendered && self.are_alike(&earlier, field);
                let (earlier, later) = (earlier.key_span, field.key_span);
                // The server takes `1` beside `"1"`, and keeps either.
                let same_type = self.key_type(earlier) == self.key_type(later);
                let severity =
                    if same_type && !is_harmless { Severity::Error } else { Severity::Warning };
                self.duplicates.push(Duplicate { kept, earlier, later, severity });
            }
        }
    }

    /// Helm keeps the last of a key that a template repeats, so with one value nothing is lost.
    fn are_alike(&self, one: &Slot, other: &Slot) -> bool {
        let items = |children: Children| {
            &self.document.slots[children.first as usize..][..children.len as usize]
        };
        match (one.data, other.data) {
            (Data::Null, Data::Null) => true,
            (Data::Bool(one), Data::Bool(other)) => one == other,
            (Data::Int(one), Data::Int(other)) => one == other,
            (Data::Float(one), Data::Float(other)) => one == other,
            (Data::Str(one), Data::Str(other)) => {
                self.document.text(one) == self.document.text(other)
            }
            (Data::List(one), Data::List(other)) | (Data::Map(one), Data::Map(other)) => {
                let is_alike = |(one, other): (&Slot, &Slot)| {
                    self.document.text(one.key) == self.document.text(other.key)
                        && self.are_alike(one, other)
                };
                one.len == other.len && items(one).iter().zip(items(other)).all(is_alike)
            }
            _ => false,
        }
    }

    fn key_type(&self, key: Span) -> Discriminant<Plain> {
        let found = self.key_types.binary_search_by_key(&key.start, |(start, _)| *start);
        found.map_or(discriminant(&Plain::Str), |index| self.key_types[index].1)
    }

    pub fn finish(self, root: Slot, findings: &mut Findings) -> Document {
        let document = self.document.finish(root);
        let joined = second_object(&self.duplicates, &document);
        let repeats = (self.duplicates.iter())
            .filter(|duplicate| joined.is_none() || !duplicate.is_at_top(&document));
        findings.extend(repeats.map(|duplicate| duplicate.report(&document)));
        findings.extend(joined);
        findings.extend(self.ignored.map(|at| ignored_text(document.source(), at)));
        document
    }
}

/// Where both `apiVersion` and `kind` are repeated, the mistake is a missing separator.
fn second_object(duplicates: &[Duplicate], document: &Document) -> Option<Finding> {
    let at_top = || duplicates.iter().filter(|duplicate| duplicate.is_at_top(document));
    let repeats = |key| at_top().any(|duplicate| document.node(duplicate.kept).key() == key);
    let first = at_top().next().filter(|_| repeats("apiVersion") && repeats("kind"))?;
    let mut finding = first.report(document).help("put a line with `---` between the objects");
    finding.message = "another object starts here, and overwrites the one above".into();
    Some(finding)
}

impl Duplicate {
    fn is_at_top(&self, document: &Document) -> bool {
        document.node(self.kept).parent().is_some_and(|map| map.parent().is_none())
    }

    fn report(&self, document: &Document) -> Finding {
        let (kept, source) = (document.node(self.kept), document.source());
        let mut place = Place::key(kept);
        place.location.span = self.later;
        let mut message = format!("{} is set twice", code(kept.key()));
        let bare = |span: Span| source.text[span.range()].trim_matches(['"', '\'']);
        if bare(self.earlier) != bare(self.later) {
            message += ": YAML reads both keys as that";
        }
        Finding::new(self.severity, Rule::DuplicateKey, place, message)
            .related(Location::new(source, self.earlier), "this earlier value is lost")
            .help("remove one of the two, or join their values under one key")
    }
}

fn ignored_text(source: &Arc<Source>, at: usize) -> Finding {
    let place = Location::new(source, explain::visible(&source.text, Span::new(at, at)));
    let message = "the document has ended before this, so kubectl ignores the rest of it";
    Finding::warning(Rule::YamlSyntax, place, message)
        .help("start another document with `---`, or line this up with the document's first key")
}
