//! Reading a document.

use std::sync::Arc;

use super::storage::{Data, Flag, NO_PARENT, Origin, Slot};
use super::{Document, NodeId, Style};
use crate::go::quantity::Quantity;
use crate::source::{Source, Span};
use crate::text::same_bytes;

/// A cheap handle on one value of a [`Document`].
#[derive(Clone, Copy)]
pub struct Node<'a> {
    pub(crate) document: &'a Document,
    pub(crate) index: u32,
}

/// What a node holds. Whole floats such as `5.0` are `Int`, as they are after Kubernetes' JSON step.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Value<'a> {
    Null,
    Bool(bool),
    Int(i64),
    Float(f64),
    Str(&'a str),
    List,
    Map,
}

/// The children of a collection, in the order written.
#[derive(Clone)]
pub struct Nodes<'a> {
    document: &'a Document,
    indexes: std::ops::Range<u32>,
}

impl<'a> Node<'a> {
    #[inline]
    pub(crate) fn slot(self) -> &'a Slot {
        &self.document.slots[self.index as usize]
    }

    pub fn id(self) -> NodeId {
        NodeId(self.index)
    }

    pub fn document(self) -> &'a Document {
        self.document
    }

    /// The file that the value is written in.
    pub fn source(self) -> &'a Arc<Source> {
        self.origin().map_or(&self.document.source, |origin| &origin.value)
    }

    /// The file that the key is written in.
    pub fn key_source(self) -> &'a Arc<Source> {
        self.origin().map_or(&self.document.source, |origin| &origin.key)
    }

    fn origin(self) -> Option<&'a Origin> {
        self.document.origins.get(usize::from(self.slot().origin).checked_sub(1)?)
    }

    #[inline]
    pub fn value(self) -> Value<'a> {
        match self.slot().data {
            Data::Null => Value::Null,
            Data::Bool(value) => Value::Bool(value),
            Data::Int(value) => Value::Int(value),
            Data::Float(value) => Value::Float(value),
            Data::Str(text) => Value::Str(self.document.text(text)),
            Data::List(_) => Value::List,
            Data::Map(_) => Value::Map,
        }
    }

    pub fn is_null(self) -> bool {
        matches!(self.slot().data, Data::Null)
    }

    pub fn is_str(self) -> bool {
        matches!(self.slot().data, Data::Str(_))
    }

    pub fn is_map(self) -> bool {
        matches!(self.slot().data, Data::Map(_))
    }

    pub fn is_list(self) -> bool {
        matches!(self.slot().data, Data::List(_))
    }

    #[inline]
    pub fn as_str(self) -> Option<&'a str> {
        if let Value::Str(text) = self.value() { Some(text) } else { None }
    }

    pub fn as_bool(self) -> Option<bool> {
        if let Data::Bool(value) = self.slot().data { Some(value) } else { None }
    }

    pub fn as_int(self) -> Option<i64> {
        if let Data::Int(value) = self.slot().data { Some(value) } else { None }
    }

    /// The value of an integer or a float.
    pub fn as_number(self) -> Option<f64> {
        match self.slot().data {
            Data::Int(value) => Some(value as f64),
            Data::Float(value) => Some(value),
            _ => None,
        }
    }

    /// A string or a number, read as the server reads a `resource.Quantity`.
    pub fn as_quantity(self) -> Option<Quantity> {
        match self.value() {
            Value::Str(text) => Quantity::decode(text),
            Value::Int(number) => Some(number.into()),
            Value::Float(number) if number.is_finite() => Quantity::parse(&number.to_string()),
            _ => None,
        }
    }

    /// The items of a list or the values of a map; nothing for a scalar.
    pub fn children(self) -> Nodes<'a> {
        let children = self.slot().children();
        Nodes { document: self.document, indexes: children.first..children.first + children.len }
    }

    /// The items of a list; nothing for any other value.
    pub fn items(self) -> Nodes<'a> {
        self.children_if(self.is_list())
    }

    /// The values of a map, each of which knows its [`key`](Self::key); nothing for any other value.
    pub fn fields(self) -> Nodes<'a> {
        self.children_if(self.is_map())
    }

    fn children_if(self, wanted: bool) -> Nodes<'a> {
        if wanted { self.children() } else { Nodes { document: self.document, indexes: 0..0 } }
    }

    /// A map's value, null or not. It searches, so iterate instead of calling it for each key.
    #[inline]
    pub fn get(self, key: &str) -> Option<Node<'a>> {
        self.get_inlined(key)
    }

    /// For the few keys that every object is asked for again and again. A constant is quicker to compare.
    #[inline(always)]
    pub fn get_inlined(self, key: &str) -> Option<Node<'a>> {
        let Data::Map(children) = self.slot().data else { return None };
        for (index, slot) in (children.first..).zip(&self.document.slots[children.range()]) {
            if slot.key.len as usize == key.len()
                && same_bytes(self.document.bytes(slot.key), key.as_bytes())
            {
                return Some(Node { index, ..self });
            }
        }
        None
    }

    /// Follows several keys.
    #[inline]
    pub fn at(self, keys: &[&str]) -> Option<Node<'a>> {
        keys.iter().try_fold(self, |node, key| node.get(key))
    }

    #[inline]
    pub fn str_at(self, keys: &[&str]) -> Option<&'a str> {
        self.at(keys)?.as_str()
    }

    pub fn parent(self) -> Option<Node<'a>> {
        let index = self.slot().parent;
        (index != NO_PARENT).then_some(Node { index, ..self })
    }

    /// This node, its parent, and so on up to the root.
    pub fn ancestors(self) -> impl Iterator<Item = Node<'a>> {
        std::iter::successors(Some(self), |node| node.parent())
    }

    /// The key under which a map holds this node; empty for a list item or the root.
    #[inline]
    pub fn key(self) -> &'a str {
        self.document.text(self.slot().key)
    }

    /// As [`key`](Self::key), for a comparison. It reads no text.
    #[inline]
    pub(crate) fn key_bytes(self) -> &'a [u8] {
        self.document.bytes(self.slot().key)
    }

    /// The index at which a list holds this node.
    pub fn position(self) -> Option<usize> {
        let list = self.parent().filter(|parent| parent.is_list())?;
        Some((self.index - list.slot().children().first) as usize)
    }

    /// Where the value is written, quotes and brackets included.
    pub fn span(self) -> Span {
        self.slot().span
    }

    pub fn key_span(self) -> Option<Span> {
        Some(self.slot().key_span).filter(|span| !span.is_empty())
    }

    /// The value as written, such as `no` for a false or `1.10` for 1.1.
    pub fn raw(self) -> &'a str {
        self.source().text.get(self.span().range()).unwrap_or_default()
    }

    /// The key as written, quotes included.
    pub fn raw_key(self) -> &'a str {
        self.key_source().text.get(self.slot().key_span.range()).unwrap_or_default()
    }

    pub fn style(self) -> Style {
        self.slot().style
    }

    /// Whether the node came through an alias or a merge key, so that its text is shared.
    pub fn is_aliased(self) -> bool {
        self.ancestors().any(|node| node.slot().has(Flag::Aliased))
    }

    /// Whether the value cannot be judged: it is a placeholder (`${VAR}`, SOPS), or a mistake in
    /// it has been reported already. Findings that rest on such a value are dropped.
    pub fn is_opaque(self) -> bool {
        self.slot().has(Flag::Opaque)
    }

    /// Whether this node or any below it is opaque.
    pub fn holds_opaque(self) -> bool {
        self.slot().has(Flag::HoldsOpaque)
    }

    /// Whether the value has the right type and has failed a check, so that later checks need not
    /// report it again.
    pub fn is_failed(self) -> bool {
        self.slot().has(Flag::Failed)
    }
}

impl<'a> Iterator for Nodes<'a> {
    type Item = Node<'a>;

    #[inline]
    fn next(&mut self) -> Option<Node<'a>> {
        self.indexes.next().map(|index| Node { document: self.document, index })
    }

    fn nth(&mut self, n: usize) -> Option<Node<'a>> {
        self.indexes.nth(n).map(|index| Node { document: self.document, index })
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        self.indexes.size_hint()
    }
}

impl ExactSizeIterator for Nodes<'_> {}

impl std::fmt::Debug for Node<'_> {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.to_json().fmt(formatter)
    }
}
