//! Changing a document: pruning, defaulting, and marking values that cannot be judged.

use std::cmp::Reverse;

use serde_json::Value as Json;

use super::storage::{Data, NO_PARENT, Slot};
use super::{Document, Node, NodeId, Style, Value};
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
    /// Gives a node another key. It keeps its place in the file.
    Rename(NodeId, String),
    /// See [`Node::is_opaque`].
    MarkOpaque(NodeId),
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
        self.slots[id.0 as usize].opaque = true;
        self.mark_holder(id);
    }

    fn mark_holder(&mut self, id: NodeId) {
        let mut index = id.0;
        while index != NO_PARENT {
            self.slots[index as usize].holds_opaque = true;
            index = self.slots[index as usize].parent;
        }
    }

    fn replace(&mut self, id: NodeId, value: &Json) {
        let supplied = self.supply(value);
        self.claim(supplied.children(), id.0);
        let slot = &mut self.slots[id.0 as usize];
        (slot.data, slot.style) = (supplied.data, Style::Supplied);
    }

    fn reshape<'e>(&mut self, id: NodeId, edits: impl Iterator<Item = &'e Edit>) {
        let before = self.slots[id.0 as usize].children();
        let mut children: Vec<_> = self.slots[before.range()].iter().copied().map(Some).collect();
        for edit in edits {
            match edit {
                Edit::Remove(child) if before.range().contains(&(child.0 as usize)) => {
                    children[(child.0 - before.first) as usize] = None;
                }
                Edit::Insert(_, key, value) => children.push(Some(self.supply_field(key, value))),
                Edit::InsertOpaque(_, key) => {
                    let field = self.supply_field(key, &"".into());
                    children.push(Some(Slot { opaque: true, holds_opaque: true, ..field }));
                }
                _ => {}
            }
        }
        let after = self.store(&children.into_iter().flatten().collect::<Vec<_>>());
        self.claim(after, id.0);
        if let Data::List(children) | Data::Map(children) = &mut self.slots[id.0 as usize].data {
            *children = after;
        }
    }

    fn supply_field(&mut self, key: &str, value: &Json) -> Slot {
        Slot { key: self.own(key), ..self.supply(value) }
    }

    fn supply(&mut self, value: &Json) -> Slot {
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

    fn copy(&mut self, node: Node) -> Slot {
        let mut slot = *node.slot();
        slot.key = self.adopt(node.document, slot.key);
        let children: Vec<_> = node.children().map(|child| self.copy(child)).collect();
        match &mut slot.data {
            Data::Str(text) => *text = self.adopt(node.document, *text),
            Data::List(stored) | Data::Map(stored) => *stored = self.store(&children),
            _ => {}
        }
        slot
    }
}

impl Node<'_> {
    /// A copy of this subtree as a document of its own, with the same spans.
    pub fn to_document(self) -> Document {
        let mut document = Document::empty(self.source().clone());
        document.alias_bytes = self.document.alias_bytes;
        let root = document.copy(self);
        document.finish(Slot { key: Default::default(), aliased: self.is_aliased(), ..root })
    }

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
