//! Builds a document around a value, for a patch that says in a path where the value goes.

use super::storage::{Data, Slot};
use super::{Document, Node, Style};
use crate::source::Span;

/// One step from a collection to a child, and where it is written. A list's step has no key.
pub type Step<'a> = (Option<&'a str>, Span);

impl Node<'_> {
    /// A document that holds a copy of this node at the end of `steps`, and nothing else.
    pub fn grafted(self, steps: &[Step]) -> Document {
        let mut document = self.to_document();
        let mut slot = *document.root().slot();
        for (key, span) in steps.iter().rev() {
            (slot.key, slot.key_span) =
                key.map(|key| (document.own(key), *span)).unwrap_or_default();
            let children = document.store(&[slot]);
            slot = Slot::new(
                if key.is_some() { Data::Map(children) } else { Data::List(children) },
                *span,
                Style::Supplied,
            );
            slot.holds_opaque = self.holds_opaque();
        }
        document.finish(slot)
    }
}
