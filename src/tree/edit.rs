//! Changing a document: pruning, defaulting, patching, and marking values.

use std::cmp::Reverse;

use serde_json::Value as Json;

use super::storage::{Data, Flag, NO_PARENT, Slot};
use super::{Document, Node, NodeId, Style, Subtree, Value};
use crate::source::Span;

/// One change. A pass collects them while it reads, then calls [`Document::apply`].
#[derive(Clone, Debug)]
pub enum Edit {
    /// Takes a node out of its map or list.
    Remove(NodeId),
    /// Adds a key that a map lacks.
    Insert(NodeId, String, Json),
    /// Adds a key that a map lacks, with an opaque empty string as its value.
    InsertOpaque(NodeId, String),
    /// Gives a node another value. It keeps its place in the file.
    Replace(NodeId, Json),
    /// Gives a node another's value, with the place where that is written. The key stays.
    Graft(NodeId, Subtree),
    /// Adds a child before the one that is now at this position, or else at the end.
    InsertAt(NodeId, usize, Subtree),
    /// Gives a node another key. It keeps its place in the file.
    Rename(NodeId, String),
    /// See [`Node::is_opaque`].
    MarkOpaque(NodeId),
    /// See [`Node::is_failed`].
    MarkFailed(NodeId),
}

impl Document {
    /// Applies edits that all name nodes as they are now.
    pub fn apply(&mut self, edits: Vec<Edit>) {
        let mut reshaping = Vec::new();
        for edit in edits {
            match edit {
                Edit::MarkOpaque(id) => self.mark_opaque(id),
                Edit::Rename(id, key) => self.slots[id.0 as usize].key = self.own(&key),
                Edit::Replace(id, value) => self.replace(id, &value),
                Edit::MarkFailed(id) => self.slots[id.0 as usize].set(Flag::Failed),
                Edit::Graft(id, value) => self.graft(id, value.0.root()),
                Edit::InsertAt(collection, _, ref child) => {
                    if child.0.root().holds_opaque() {
                        self.mark_holder(collection);
                    }
                    reshaping.push((collection, edit));
                }
                Edit::Insert(map, ..) => reshaping.push((map, edit)),
                Edit::InsertOpaque(map, _) => {
                    self.mark_holder(map);
                    reshaping.push((map, edit));
                }
                Edit::Remove(id) => {
                    reshaping.extend(self.node(id).parent().map(|parent| (parent.id(), edit)))
                }
            }
        }
        // Reshaping a collection moves its children, so the deepest go first.
        reshaping.sort_by_cached_key(|(id, _)| (Reverse(self.node(*id).ancestors().count()), id.0));
        for edits in reshaping.chunk_by(|one, other| one.0 == other.0) {
            self.reshape(edits[0].0, edits.iter().map(|(_, edit)| edit));
        }
    }

    fn mark_opaque(&mut self, id: NodeId) {
        self.slots[id.0 as usize].set(Flag::Opaque);
        self.mark_holder(id);
    }

    pub(super) fn mark_holder(&mut self, id: NodeId) {
        let mut index = id.0;
        while index != NO_PARENT {
            self.slots[index as usize].set(Flag::HoldsOpaque);
            index = self.slots[index as usize].parent;
        }
    }

    fn replace(&mut self, id: NodeId, value: &Json) {
        let supplied = self.supply(value);
        self.claim(supplied.children(), id.0);
        let slot = &mut self.slots[id.0 as usize];
        (slot.data, slot.style) = (supplied.data, Style::Supplied);
    }

    fn graft(&mut self, id: NodeId, value: Node) {
        let old = *self.node(id).slot();
        let (key_source, old_source) =
            (self.node(id).key_source().clone(), self.node(id).source().clone());
        let mut slot = self.copy(value);
        (slot.key, slot.key_span, slot.parent) = (old.key, old.key_span, old.parent);
        if slot.span == Span::default() {
            // What is written nowhere takes the place of the value that it replaces.
            slot.span = old.span;
            self.set_origin(&mut slot, &key_source, &old_source);
        } else {
            self.set_origin(&mut slot, &key_source, value.source());
        }
        self.claim(slot.children(), id.0);
        self.slots[id.0 as usize] = slot;
        if value.holds_opaque() {
            self.mark_holder(id);
        }
    }

    fn reshape<'e>(&mut self, id: NodeId, edits: impl Iterator<Item = &'e Edit>) {
        let before = self.slots[id.0 as usize].children();
        let mut kept: Vec<_> = self.slots[before.range()].iter().copied().map(Some).collect();
        let mut added = Vec::new();
        for edit in edits {
            match edit {
                Edit::Remove(child) if before.range().contains(&(child.0 as usize)) => {
                    kept[(child.0 - before.first) as usize] = None;
                }
                Edit::Insert(_, key, value) => {
                    added.push((usize::MAX, self.supply_field(key, value)))
                }
                Edit::InsertOpaque(_, key) => {
                    let mut field = self.supply_field(key, &"".into());
                    field.set(Flag::Opaque);
                    field.set(Flag::HoldsOpaque);
                    added.push((usize::MAX, field));
                }
                Edit::InsertAt(_, position, child) => {
                    let mut slot = self.copy(child.0.root());
                    if self.node(id).is_list() {
                        (slot.key, slot.key_span) = Default::default();
                    }
                    added.push((*position, slot));
                }
                _ => {}
            }
        }
        added.sort_by_key(|(position, _)| *position);
        let mut added = added.into_iter().peekable();
        let mut children = Vec::with_capacity(kept.len() + added.len());
        for (index, child) in kept.into_iter().enumerate() {
            while let Some((_, slot)) = added.next_if(|(position, _)| *position <= index) {
                children.push(slot);
            }
            children.extend(child);
        }
        children.extend(added.map(|(_, slot)| slot));
        let after = self.store(&children);
        self.claim(after, id.0);
        if let Data::List(children) | Data::Map(children) = &mut self.slots[id.0 as usize].data {
            *children = after;
        }
    }

    fn supply_field(&mut self, key: &str, value: &Json) -> Slot {
        Slot { key: self.own(key), ..self.supply(value) }
    }

    pub(super) fn supply(&mut self, value: &Json) -> Slot {
        let data = match value {
            Json::Null => Data::Null,
            Json::Bool(value) => Data::Bool(*value),
            Json::Number(number) => number
                .as_i64()
                .map_or_else(|| Data::Float(number.as_f64().unwrap_or_default()), Data::Int),
            Json::String(text) => Data::Str(self.own(text)),
            Json::Array(items) => {
                let items: Vec<_> = items.iter().map(|item| self.supply(item)).collect();
                Data::List(self.store(&items))
            }
            Json::Object(fields) => {
                let fields: Vec<_> =
                    fields.iter().map(|(key, value)| self.supply_field(key, value)).collect();
                Data::Map(self.store(&fields))
            }
        };
        Slot::new(data, Span::default(), Style::Supplied)
    }
}

impl Node<'_> {
    pub fn to_json(self) -> Json {
        match self.value() {
            Value::Null => Json::Null,
            Value::Bool(value) => value.into(),
            Value::Int(value) => value.into(),
            Value::Float(value) => value.into(),
            Value::Str(value) => value.into(),
            Value::List => self.items().map(Node::to_json).collect(),
            Value::Map => self.fields().map(|field| (field.key(), field.to_json())).collect(),
        }
    }
}
