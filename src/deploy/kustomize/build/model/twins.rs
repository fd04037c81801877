//! A label that one step adds in several places of an object is one node in Kustomize. Whatever
//! later sets it in one of them, such as the object's own labels, sets it in the selector too.
//!
//! Upstream: api/filters/filtersutil/setters.go.

use crate::finding::Location;
use crate::tree::{Document, New, Node, NodeId};

#[derive(Clone)]
pub struct Twins {
    /// The key in the kustomization, which all of them have for their own.
    pub key: Location,
    pub value: serde_json::Value,
}

impl Twins {
    /// Gives all of them the value that one has got.
    pub fn align(&mut self, document: &mut Document) {
        let mut all = Vec::new();
        self.collect(document.root(), &mut all);
        let changed =
            all.iter().map(|id| document.node(*id)).rfind(|it| it.to_json() != self.value);
        let Some(changed) = changed.map(Node::to_document) else { return };
        self.value = changed.root().to_json();
        all.into_iter().for_each(|id| document.set(id, New::Copy(changed.root())));
    }

    fn collect(&self, node: Node, all: &mut Vec<NodeId>) {
        if node.key_span() == Some(self.key.span) && node.key_source().path == self.key.source.path
        {
            all.push(node.id());
        } else {
            node.children().for_each(|child| self.collect(child, all));
        }
    }
}
