//! Changing a document one node at a time, where each change depends on the one before.
//!
//! A [`NodeId`] holds until a child is added to its parent or removed from it. A node that was
//! added is in no collection until it is put in one.

use std::sync::Arc;

use super::storage::{Children, Data, Flag, NO_PARENT, Slot, Text};
use super::{Document, Node, NodeId, Style, Value};
use crate::source::{Source, Span};

/// Where something is written.
#[derive(Clone, Copy)]
pub struct Spot<'a> {
    pub source: &'a Arc<Source>,
    pub span: Span,
}

/// A value on its way into a document.
#[derive(Clone, Copy)]
pub enum New<'a> {
    /// A node of another document, with its key and all its places.
    Copy(Node<'a>),
    /// A scalar or an empty collection that is due to what is written at a spot.
    Supplied(Value<'a>, Spot<'a>),
}

impl<'a> Node<'a> {
    pub fn spot(self) -> Spot<'a> {
        Spot { source: self.source(), span: self.span() }
    }

    pub fn key_spot(self) -> Option<Spot<'a>> {
        Some(Spot { source: self.key_source(), span: self.key_span()? })
    }

    /// Whether the tool that put it here holds it in quotes, if that has been said.
    pub fn quotes(self) -> Option<bool> {
        let has_quotes = self.slot().has(Flag::InQuotes);
        (has_quotes || self.slot().has(Flag::Bare)).then_some(has_quotes)
    }

    /// How many levels of collections lie below it.
    pub fn height(self) -> usize {
        self.children().map(|child| child.height() + 1).max().unwrap_or(0)
    }
}

impl Document {
    /// An empty map that is due to what is written at a spot.
    pub fn map_at(spot: Spot) -> Self {
        let root = Slot::new(Data::Map(Children::default()), spot.span, Style::Supplied);
        Self::empty(spot.source.clone()).finish(root)
    }

    /// About how much memory it takes, with what edits have left unused.
    pub fn footprint(&self) -> usize {
        self.slots.len() * size_of::<Slot>() + self.strings.len()
    }

    pub fn add(&mut self, new: New) -> NodeId {
        let slot = match new {
            New::Copy(node) => {
                let mut slot = self.copy(node);
                if node.is_aliased() {
                    slot.set(Flag::Aliased);
                }
                slot
            }
            New::Supplied(value, spot) => {
                let mut slot = Slot::new(self.data_of(value), spot.span, Style::Supplied);
                self.set_origin(&mut slot, spot.source, spot.source);
                slot
            }
        };
        NodeId(self.store(&[Slot { parent: NO_PARENT, ..slot }]).first)
    }

    /// As [`add`](Self::add), under a key that is written nowhere.
    pub fn add_field(&mut self, key: &str, new: New) -> NodeId {
        let added = self.add(new);
        self.set_key(added, key, None);
        added
    }

    fn data_of(&mut self, value: Value) -> Data {
        match value {
            Value::Null => Data::Null,
            Value::Bool(value) => Data::Bool(value),
            Value::Int(value) => Data::Int(value),
            Value::Float(value) => Data::Float(value),
            Value::Str(text) => Data::Str(self.own(text)),
            Value::List => Data::List(Children::default()),
            Value::Map => Data::Map(Children::default()),
        }
    }

    /// Gives a node another value, and leaves its place.
    pub fn retype(&mut self, id: NodeId, value: Value) {
        let data = self.data_of(value);
        let slot = &mut self.slots[id.0 as usize];
        (slot.data, slot.style) = (data, Style::Supplied);
    }

    pub fn restyle(&mut self, id: NodeId, style: Style) {
        self.slots[id.0 as usize].style = style;
    }

    /// See [`Node::quotes`].
    pub fn set_quotes(&mut self, id: NodeId, has_quotes: bool) {
        let slot = &mut self.slots[id.0 as usize];
        slot.flags &= !(Flag::InQuotes as u8 | Flag::Bare as u8);
        slot.set(if has_quotes { Flag::InQuotes } else { Flag::Bare });
    }

    pub fn set_key(&mut self, id: NodeId, key: &str, spot: Option<Spot>) {
        let (mut slot, source) = (self.slots[id.0 as usize], self.node(id).source().clone());
        slot.key = self.own(key);
        slot.key_span = spot.map(|spot| spot.span).unwrap_or_default();
        self.set_origin(&mut slot, spot.map_or(&source, |spot| spot.source), &source);
        self.slots[id.0 as usize] = slot;
    }

    /// Moves the value of `from`, with its place, to `id`. The key stays.
    pub fn put(&mut self, id: NodeId, from: NodeId) {
        let (old, mut slot) = (self.slots[id.0 as usize], self.slots[from.0 as usize]);
        let key_source = self.node(id).key_source().clone();
        let source = self.node(from).source().clone();
        (slot.key, slot.key_span, slot.parent) = (old.key, old.key_span, old.parent);
        self.set_origin(&mut slot, &key_source, &source);
        self.claim(slot.children(), id.0);
        self.slots[id.0 as usize] = slot;
        if slot.has(Flag::HoldsOpaque) {
            self.mark_holder(id);
        }
    }

    pub fn set(&mut self, id: NodeId, new: New) {
        let added = self.add(new);
        self.put(id, added);
        // Nothing points at the added slot any more.
        self.slots.pop();
    }

    /// Makes these nodes, wherever they are now, all that a collection holds.
    pub fn set_children(&mut self, id: NodeId, children: &[NodeId]) {
        let mut slots: Vec<_> = children.iter().map(|child| self.slots[child.0 as usize]).collect();
        if self.node(id).is_list() {
            slots.iter_mut().for_each(|slot| (slot.key, slot.key_span) = Default::default());
        }
        let stored = self.store(&slots);
        self.claim(stored, id.0);
        if let Data::List(held) | Data::Map(held) = &mut self.slots[id.0 as usize].data {
            *held = stored;
        }
        if slots.iter().any(|slot| slot.has(Flag::HoldsOpaque)) {
            self.mark_holder(id);
        }
    }

    pub fn child_ids(&self, id: NodeId) -> Vec<NodeId> {
        self.node(id).children().map(Node::id).collect()
    }

    /// Puts a node in a collection, before the one at `position` or else at the end.
    pub fn insert(&mut self, collection: NodeId, position: usize, child: NodeId) -> NodeId {
        let mut children = self.child_ids(collection);
        let position = position.min(children.len());
        children.insert(position, child);
        self.set_children(collection, &children);
        NodeId(self.node(collection).slot().children().first + position as u32)
    }

    /// Sets a map's field. A key that is there already keeps its place.
    pub fn set_field(&mut self, map: NodeId, key: &str, new: New) -> NodeId {
        if let Some(field) = self.node(map).get(key).map(Node::id) {
            self.set(field, new);
            return field;
        }
        let added = self.add_field(key, new);
        self.insert(map, usize::MAX, added)
    }

    /// Takes a node out of its collection. Its id still names it, so it can be put elsewhere.
    pub fn remove(&mut self, id: NodeId) {
        let Some(parent) = self.node(id).parent().map(Node::id) else { return };
        let mut children = self.child_ids(parent);
        children.retain(|child| *child != id);
        self.set_children(parent, &children);
    }

    /// The same values, with every key and value placed at one spot.
    pub fn embedded_whole_at(&self, spot: Spot) -> Self {
        let mut moved = self.embedded_at(spot, |_| None);
        moved.origins.clear();
        moved.slots.iter_mut().for_each(|slot| (slot.origin, slot.key_span) = (0, spot.span));
        moved
    }

    /// The same values, where the text that they were read from is a string at `spot`. `place`
    /// gives the span that has the same text there, if one has.
    pub fn embedded_at(&self, spot: Spot, place: impl Fn(Span) -> Option<Span>) -> Self {
        let mut moved = Self { source: spot.source.clone(), ..self.clone() };
        for (index, old) in self.slots.iter().enumerate() {
            let mut own = |text: Text| moved.own(self.text(text));
            let mut slot = Slot { key: own(old.key), ..*old };
            if let Data::Str(text) = &mut slot.data {
                *text = own(*text);
            }
            if !slot.key_span.is_empty() {
                slot.key_span = place(slot.key_span).unwrap_or_default();
            }
            match place(slot.span) {
                Some(span) => slot.span = span,
                None => (slot.span, slot.style) = (spot.span, Style::Supplied),
            }
            moved.slots[index] = slot;
        }
        moved
    }
}
