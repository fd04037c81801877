//! The storage of the one tree that every check reads.

use std::sync::Arc;

use super::Node;
use crate::source::{Source, Span};

/// One YAML or JSON document, typed as Kubernetes types it. It owns its nodes, and a
/// collection's children lie side by side, so a node's path follows from its position.
#[derive(Clone, Debug)]
pub struct Document {
    /// The file that it was read from.
    pub(crate) source: Arc<Source>,
    /// The other files that its nodes were written in.
    pub(super) origins: Vec<Origin>,
    pub(crate) slots: Vec<Slot>,
    /// Strings that differ from their source text: escapes, folded lines, defaults.
    pub(crate) strings: String,
    pub(crate) root: u32,
    /// About how much text the aliases stand for.
    pub(crate) alias_bytes: usize,
}

/// The files of a node's key and of its value. A patch puts its own value under a base's key.
#[derive(Clone, Debug)]
pub(super) struct Origin {
    pub key: Arc<Source>,
    pub value: Arc<Source>,
}

/// Names a node between a read of its document and the next [`Document::apply`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct NodeId(pub(crate) u32);

/// How a value was written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Style {
    /// A bare scalar, or an indented collection.
    Plain,
    Quoted,
    /// A `|` or `>` scalar.
    Block,
    /// A collection in brackets or braces.
    Flow,
    /// Not written at all: a default, or a value that a tool supplies.
    Supplied,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Slot {
    pub data: Data,
    pub key: Text,
    pub key_span: Span,
    pub span: Span,
    pub parent: u32,
    pub style: Style,
    pub flags: u8,
    /// A position in `Document::origins`, from 1. With 0, both spans lie in `Document::source`.
    pub origin: u16,
}

#[derive(Clone, Copy)]
pub(crate) enum Flag {
    Opaque = 1,
    HoldsOpaque = 2,
    /// Reached through an alias or a merge key, so its spans lie at the anchor.
    Aliased = 4,
    Failed = 8,
    /// A tool holds it in quotes, or without, however it is written.
    InQuotes = 16,
    Bare = 32,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Data {
    Null,
    Bool(bool),
    Int(i64),
    Float(f64),
    Str(Text),
    List(Children),
    Map(Children),
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Children {
    pub first: u32,
    pub len: u32,
}

/// A string in the source or, with [`Text::OWNED`] set in `start`, in `Document::strings`.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Text {
    pub start: u32,
    pub len: u32,
}

pub(crate) const NO_PARENT: u32 = u32::MAX;

impl Text {
    const OWNED: u32 = 1 << 31;

    pub fn is_owned(self) -> bool {
        self.start & Self::OWNED != 0
    }

    pub fn in_source(span: Span) -> Self {
        Self { start: span.start, len: span.end - span.start }
    }
}

impl Children {
    pub fn range(self) -> std::ops::Range<usize> {
        self.first as usize..(self.first + self.len) as usize
    }
}

impl Slot {
    pub fn new(data: Data, span: Span, style: Style) -> Self {
        Self {
            data,
            key: Text::default(),
            key_span: Span::default(),
            span,
            parent: NO_PARENT,
            style,
            flags: 0,
            origin: 0,
        }
    }

    pub fn has(&self, flag: Flag) -> bool {
        self.flags & flag as u8 != 0
    }

    pub fn set(&mut self, flag: Flag) {
        self.flags |= flag as u8;
    }

    pub fn children(&self) -> Children {
        match self.data {
            Data::List(children) | Data::Map(children) => children,
            _ => Children::default(),
        }
    }
}

impl Document {
    pub(crate) fn empty(source: Arc<Source>) -> Self {
        Self {
            source,
            origins: Vec::new(),
            slots: Vec::new(),
            strings: String::new(),
            root: 0,
            alias_bytes: 0,
        }
    }

    pub fn root(&self) -> Node<'_> {
        self.node(NodeId(self.root))
    }

    pub fn node(&self, id: NodeId) -> Node<'_> {
        Node { document: self, index: id.0 }
    }

    /// The file that it was read from. A grafted node has its own.
    pub fn source(&self) -> &Arc<Source> {
        &self.source
    }

    /// Every file that has written a part of it. One may come more than once.
    pub fn sources(&self) -> impl Iterator<Item = &Arc<Source>> {
        std::iter::once(&self.source)
            .chain(self.origins.iter().flat_map(|origin| [&origin.key, &origin.value]))
    }

    /// A bound on its size as JSON, which reads no string. `<` grows most, to `\u003c`.
    pub fn most_json_bytes(&self) -> usize {
        const LONGEST_NUMBER: usize = 32;
        let bytes = |slot: &Slot| {
            slot.key.len as usize
                + if let Data::Str(text) = slot.data { text.len as usize } else { 0 }
        };
        self.slots.iter().map(bytes).sum::<usize>() * r"\u003c".len()
            + self.slots.len() * LONGEST_NUMBER
    }

    /// A bound on how many of its maps have a key. Edits leave old copies behind, which count too.
    pub fn most_uses_of_key(&self, key: &str) -> usize {
        let is_wanted = |slot: &&Slot| {
            slot.key.len as usize == key.len() && self.bytes(slot.key) == key.as_bytes()
        };
        self.slots.iter().filter(is_wanted).count()
    }

    /// Searches all its keys and strings at once, along with whatever lies between them.
    pub fn may_hold(&self, is_wanted: impl Fn(&[u8]) -> bool) -> bool {
        let (mut start, mut end) = (u32::MAX, 0);
        for slot in &self.slots {
            let value = if let Data::Str(text) = slot.data { text } else { Text::default() };
            for text in [slot.key, value] {
                if text.len > 0 && !text.is_owned() {
                    (start, end) = (start.min(text.start), end.max(text.start + text.len));
                }
            }
        }
        let written = self.source.text.as_bytes().get(start as usize..end as usize);
        is_wanted(self.strings.as_bytes()) || written.is_some_and(is_wanted)
    }

    #[inline]
    pub(crate) fn text(&self, text: Text) -> &str {
        let home = if text.is_owned() { &self.strings } else { &self.source.text };
        let start = (text.start & !Text::OWNED) as usize;
        &home[start..start + text.len as usize]
    }

    /// As [`text`](Self::text), without the checks of character boundaries.
    #[inline]
    pub(crate) fn bytes(&self, text: Text) -> &[u8] {
        let home = if text.is_owned() { &self.strings } else { &self.source.text };
        let start = (text.start & !Text::OWNED) as usize;
        &home.as_bytes()[start..start + text.len as usize]
    }

    pub(crate) fn own(&mut self, text: &str) -> Text {
        self.write(|strings| strings.push_str(text)).1
    }

    /// Keeps the string that `append` adds.
    pub(crate) fn write<T>(&mut self, append: impl FnOnce(&mut String) -> T) -> (T, Text) {
        let start = self.strings.len();
        let result = append(&mut self.strings);
        (
            result,
            Text { start: start as u32 | Text::OWNED, len: (self.strings.len() - start) as u32 },
        )
    }

    /// Stores the children of one collection, and tells their own children where they went.
    pub(crate) fn store(&mut self, children: &[Slot]) -> Children {
        let first = self.slots.len();
        self.slots.extend_from_slice(children);
        for (index, child) in (first..).zip(children) {
            self.claim(child.children(), index as u32);
        }
        Children { first: first as u32, len: children.len() as u32 }
    }

    pub(crate) fn claim(&mut self, children: Children, parent: u32) {
        for child in &mut self.slots[children.range()] {
            child.parent = parent;
        }
    }

    pub(crate) fn finish(mut self, root: Slot) -> Self {
        self.root = self.store(&[Slot { parent: NO_PARENT, ..root }]).first;
        self
    }
}
