//! A field of a built-in object, read as the server's Go code reads it.

use crate::finding::Place;
use crate::go::quantity::Quantity;
use crate::tree::{Node, Nodes, Value};

/// A field that may be absent. Null is absent, and an absent field has its type's zero value.
#[derive(Clone, Copy)]
pub struct Field<'a> {
    /// The field itself, or the nearest map that is written.
    nearest: Node<'a>,
    /// The key that `nearest` lacks.
    missing: Option<&'a str>,
    /// Whether `missing` names a map around the field, and not the field itself.
    lacks_parent: bool,
}

impl<'a> Field<'a> {
    #[inline]
    pub fn get(self, key: &'a str) -> Self {
        if self.missing.is_some() {
            return self.lacking(key);
        }
        match self.nearest.get(key) {
            Some(node) => node.into(),
            None => self.lacking(key),
        }
    }

    /// Several fields of one map.
    #[inline(always)]
    pub fn fields<const N: usize>(self, keys: [&'a str; N]) -> [Self; N] {
        // `map` would hide from the compiler that the keys are constants.
        let mut fields = [self; N];
        for (field, key) in fields.iter_mut().zip(keys) {
            *field = self.get(key);
        }
        fields
    }

    /// The field `key`, which this map is known to lack.
    pub fn lacking(self, key: &'a str) -> Self {
        Self { missing: self.missing.or(Some(key)), lacks_parent: self.missing.is_some(), ..self }
    }

    /// Whether the map that would hold the field is absent too.
    pub fn lacks_parent(self) -> bool {
        self.lacks_parent
    }

    /// The field's key; for an absent one, the outermost key that is absent.
    pub fn key(self) -> &'a str {
        self.missing.unwrap_or_else(|| self.nearest.key())
    }

    /// The map or list that holds the field, or would.
    pub fn parent(self) -> Option<Node<'a>> {
        if self.missing.is_some() { Some(self.nearest) } else { self.nearest.parent() }
    }

    pub fn at(self, keys: &[&'a str]) -> Self {
        keys.iter().fold(self, |field, key| field.get(key))
    }

    #[inline]
    pub fn node(self) -> Option<Node<'a>> {
        (self.missing.is_none() && !self.nearest.is_null()).then_some(self.nearest)
    }

    /// Go's `!= nil`.
    pub fn is_set(self) -> bool {
        self.node().is_some()
    }

    /// Whether the key is there, if only with a null.
    pub fn is_written(self) -> bool {
        self.missing.is_none()
    }

    /// Set, and neither an empty string nor an empty list. `{}`, `0` and `false` are filled.
    pub fn is_filled(self) -> bool {
        self.node().is_some_and(|node| match node.value() {
            Value::Str(text) => !text.is_empty(),
            Value::List => node.children().len() > 0,
            _ => true,
        })
    }

    /// Whether the field holds what Go gives one that is left out: `""`, `0`, `false` or nothing.
    pub fn is_zero(self) -> bool {
        self.node().is_none_or(|node| match node.value() {
            Value::List | Value::Map => node.children().len() == 0,
            value => matches!(value, Value::Str("") | Value::Int(0) | Value::Bool(false)),
        })
    }

    pub fn is_true(self) -> bool {
        self.bool() == Some(true)
    }

    /// The number of a list's items or a map's entries.
    pub fn len(self) -> usize {
        self.node().map_or(0, |node| node.children().len())
    }

    /// The text, or the default that the server gives an empty one.
    pub fn str_or(self, default: &'a str) -> &'a str {
        Some(self.str()).filter(|text| !text.is_empty()).unwrap_or(default)
    }

    /// The field, for `if let` on what Go holds by pointer.
    pub fn present(self) -> Option<Self> {
        self.is_set().then_some(self)
    }

    #[inline]
    pub fn str(self) -> &'a str {
        self.node().and_then(Node::as_str).unwrap_or_default()
    }

    pub fn int(self) -> Option<i64> {
        self.node()?.as_int()
    }

    pub fn quantity(self) -> Option<Quantity> {
        self.node()?.as_quantity()
    }

    pub fn bool(self) -> Option<bool> {
        self.node()?.as_bool()
    }

    pub fn items(self) -> impl ExactSizeIterator<Item = Field<'a>> + Clone {
        self.only_if_set(self.nearest.items())
    }

    /// A map's keys and values.
    pub fn entries(self) -> impl ExactSizeIterator<Item = (&'a str, Field<'a>)> + Clone {
        self.only_if_set(self.nearest.fields()).map(|field| (field.nearest.key(), field))
    }

    fn only_if_set(self, nodes: Nodes<'a>) -> impl ExactSizeIterator<Item = Field<'a>> + Clone {
        nodes.take(if self.is_set() { usize::MAX } else { 0 }).map(Field::from)
    }

    /// Whether anything that this field's value depends on cannot be judged. A rule that reads one
    /// field to judge another asks this of the first.
    pub fn is_unknown(self) -> bool {
        self.missing.is_none() && self.nearest.holds_opaque()
            || self.nearest.ancestors().any(Node::is_opaque)
    }

    /// What a message calls the field, in backticks.
    pub fn name(self) -> String {
        self.missing.map_or_else(|| self.nearest.name(), crate::text::code)
    }

    /// See [`Node::show`].
    pub fn show(self) -> String {
        self.node().map_or_else(|| "unset".into(), Node::show)
    }

    /// See [`Node::show_against`].
    pub fn show_against(self, other: Self) -> String {
        match self.node().zip(other.node()) {
            Some((node, other)) => node.show_against(other),
            None => self.show(),
        }
    }

    /// The field's key, where the finding is about its being there.
    pub fn key_place(self) -> Place {
        if self.missing.is_some() { self.into() } else { Place::key(self.nearest) }
    }
}

impl<'a> From<Node<'a>> for Field<'a> {
    fn from(nearest: Node<'a>) -> Self {
        Self { nearest, missing: None, lacks_parent: false }
    }
}

impl From<Field<'_>> for Place {
    fn from(field: Field) -> Self {
        match field.missing {
            Some(key) => Place::missing(field.nearest, key),
            None => field.nearest.into(),
        }
    }
}
