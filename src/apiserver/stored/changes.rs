//! Changes to an object, each of which makes the maps on its way.

use std::collections::BTreeMap;

use serde_json::{Value as Json, json};

use crate::object::Field;
use crate::tree::{Document, Edit, Node, NodeId};

/// They are collected while the object is read, so none sees the effect of another.
pub struct Changes {
    edits: Vec<Edit>,
    /// By the map that lacks a key. Without a key, the value takes the place of a null.
    added: BTreeMap<(NodeId, Option<String>), Json>,
}

impl Changes {
    /// Says whether anything was changed.
    pub fn make(object: &mut Document, collect: impl FnOnce(Node, &mut Self)) -> bool {
        let mut changes = Self { edits: Vec::new(), added: BTreeMap::new() };
        collect(object.root(), &mut changes);
        let Self { mut edits, added } = changes;
        edits.extend(added.into_iter().map(|((node, key), value)| match key {
            Some(key) => Edit::Insert(node, key, value),
            None => Edit::Replace(node, value),
        }));
        let has_changed = !edits.is_empty();
        object.apply(edits);
        has_changed
    }

    pub fn set(&mut self, mut node: Node, path: &[&str], value: impl Into<Json>) {
        for (depth, key) in path.iter().enumerate() {
            let (target, rest) = match node.get(key) {
                _ if node.is_opaque() => return,
                Some(child) => {
                    node = child;
                    continue;
                }
                None if node.is_map() => (Some(key.to_string()), &path[depth + 1..]),
                None if node.is_null() => (None, &path[depth..]),
                None => return,
            };
            let mut slot = self.added.entry((node.id(), target)).or_default();
            for key in rest {
                if !slot.is_object() {
                    *slot = json!({});
                }
                slot = &mut slot[*key];
            }
            *slot = value.into();
            return;
        }
        self.edits.push(Edit::Replace(node.id(), value.into()));
    }

    /// Sets a field that Go holds by value, so that its zero is unset.
    pub fn default(&mut self, node: Node, path: &[&str], value: impl Into<Json>) {
        let field = node.at(path);
        if field.is_none_or(|field| Field::from(field).is_zero() && !field.is_opaque()) {
            self.set(node, path, value);
        }
    }

    /// Sets a field that Go holds by pointer, so that its zero stays.
    pub fn default_pointer(&mut self, node: Node, path: &[&str], value: impl Into<Json>) {
        if node.at(path).is_none_or(|field| field.is_null() && !field.is_opaque()) {
            self.set(node, path, value);
        }
    }

    /// Sets a field to the value of another, which may be one that cannot be judged.
    pub fn copy(&mut self, node: Node, path: &[&str], from: Node) {
        if !from.holds_opaque() {
            return self.set(node, path, from.to_json());
        }
        let Some((last, outer)) = path.split_last() else { return };
        match node.at(outer).filter(|map| map.is_map()) {
            Some(map) => self.assign(map, last),
            None => self.hide(node),
        }
    }

    /// Adds a field of another document, with its place there.
    pub fn adopt(&mut self, map: Node, field: Node) {
        self.edits.push(Edit::InsertAt(map.id(), usize::MAX, field.to_subtree()));
    }

    /// Adds items to the end of a list.
    pub fn append(&mut self, map: Node, key: &str, items: Vec<Json>) {
        let Some(list) = map.get(key).filter(|list| list.is_list()) else {
            return self.set(map, &[key], items);
        };
        for item in &items {
            let item = Document::supplied(item).root().to_subtree();
            self.edits.push(Edit::InsertAt(list.id(), usize::MAX, item));
        }
    }

    pub fn remove(&mut self, node: Option<Node>) {
        self.edits.extend(node.map(|node| Edit::Remove(node.id())));
    }

    /// Makes a value one that cannot be judged.
    pub fn hide(&mut self, node: Node) {
        self.edits.push(Edit::MarkOpaque(node.id()));
    }

    /// Says that the server gives a field a value of its own choice.
    pub fn assign(&mut self, map: Node, key: &str) {
        self.remove(map.get(key));
        if map.is_map() {
            self.edits.push(Edit::InsertOpaque(map.id(), key.into()));
        }
    }

    /// As [`assign`](Self::assign), where the field may also be absent.
    pub fn may_assign(&mut self, map: Node, key: &str) {
        self.remove(map.get(key));
        let mut unknown = Document::supplied(&Json::Null);
        unknown.apply(vec![Edit::MarkOpaque(unknown.root().id())]);
        if map.is_map() {
            let field = unknown.root().to_subtree().with_key(key);
            self.edits.push(Edit::InsertAt(map.id(), usize::MAX, field));
        }
    }
}
