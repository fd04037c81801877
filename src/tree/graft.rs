//! Copies of nodes, which keep the places where they were written.

use std::sync::Arc;

use serde_json::Value as Json;

use super::storage::{Data, Flag, Origin, Slot, Text};
use super::{Document, Node, Style};
use crate::source::{Source, Span};

/// One step from a collection to a child, and where it is written. A list's step has no key.
pub type Step<'a> = (Option<&'a str>, Span);

/// A node with its key, on its way into another document.
#[derive(Clone, Debug)]
pub struct Subtree(pub(super) Box<Document>);

impl Subtree {
    /// The same value under a key that is written nowhere.
    pub fn with_key(mut self, key: &str) -> Self {
        let key = self.0.own(key);
        let root = &mut self.0.slots[self.0.root as usize];
        (root.key, root.key_span) = (key, Span::default());
        self
    }
}

impl Document {
    /// A document whose values are written nowhere.
    pub fn supplied(value: &Json) -> Self {
        let mut document = Self::empty(Arc::new(Source::new("", "")));
        let root = document.supply(value);
        document.finish(root)
    }

    /// Stores all that lies below a node, and returns the node's own slot.
    pub(super) fn copy(&mut self, node: Node) -> Slot {
        let mut slot = *node.slot();
        slot.key = self.adopt(node.document, slot.key);
        self.set_origin(&mut slot, node.key_source(), node.source());
        let children: Vec<_> = node.children().map(|child| self.copy(child)).collect();
        match &mut slot.data {
            Data::Str(text) => *text = self.adopt(node.document, *text),
            Data::List(stored) | Data::Map(stored) => *stored = self.store(&children),
            _ => {}
        }
        slot
    }

    /// Only this document's own source is pointed into, which keeps reading a string quick.
    fn adopt(&mut self, from: &Document, text: Text) -> Text {
        if !text.is_owned() && Arc::ptr_eq(&self.source, &from.source) {
            return text;
        }
        self.own(from.text(text))
    }

    /// Says which files a slot's spans lie in.
    pub(super) fn set_origin(&mut self, slot: &mut Slot, key: &Arc<Source>, value: &Arc<Source>) {
        let key = if slot.key_span.is_empty() { &self.source } else { key };
        let value = if slot.span == Span::default() { &self.source } else { value };
        slot.origin = 0;
        if Arc::ptr_eq(key, &self.source) && Arc::ptr_eq(value, &self.source) {
            return;
        }
        let is_it =
            |known: &Origin| Arc::ptr_eq(&known.key, key) && Arc::ptr_eq(&known.value, value);
        let index = self.origins.iter().rposition(is_it).unwrap_or(self.origins.len());
        let Ok(origin) = u16::try_from(index + 1) else {
            // With no room to say where it is written, a finding falls to its parent.
            (slot.key_span, slot.span) = Default::default();
            return;
        };
        if index == self.origins.len() {
            self.origins.push(Origin { key: key.clone(), value: value.clone() });
        }
        slot.origin = origin;
    }
}

impl Node<'_> {
    /// A copy of this node as a document of its own, without what earlier edits have left unused.
    pub fn to_document(self) -> Document {
        let mut document = *self.to_subtree().0;
        document.slots[document.root as usize].key = Text::default();
        document
    }

    pub fn to_subtree(self) -> Subtree {
        let mut document = Document::empty(self.document.source.clone());
        document.alias_bytes = self.document.alias_bytes;
        let mut root = document.copy(self);
        if self.is_aliased() {
            root.set(Flag::Aliased);
        }
        Subtree(Box::new(document.finish(root)))
    }

    /// A document that holds a copy of this node at the end of `steps`, and nothing else. The
    /// steps are written in the source of this node's document.
    pub fn nested_at(self, steps: &[Step]) -> Document {
        let mut document = self.to_document();
        let mut slot = *document.root().slot();
        for (key, span) in steps.iter().rev() {
            (slot.key, slot.key_span) = match key {
                Some(key) => (document.own(key), *span),
                None => Default::default(),
            };
            let children = document.store(&[slot]);
            let data = if key.is_some() { Data::Map(children) } else { Data::List(children) };
            slot = Slot::new(data, *span, Style::Supplied);
            if self.holds_opaque() {
                slot.set(Flag::HoldsOpaque);
            }
        }
        document.finish(slot)
    }
}
