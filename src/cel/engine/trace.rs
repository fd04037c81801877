//! What an evaluation has read, so that a finding can point at it.

use std::cell::{Cell, RefCell};

use super::{List, Map, Run, Value};
use crate::object::TYPE_KEYS;
use crate::secrets::looks_like_a_secret;
use crate::tree::{Document, Node};

const MAX_TRACED: usize = 8;

/// Extra care for a policy, and for the second run of a CRD's rule that has failed.
#[derive(Debug, Default)]
pub struct Trace<'a> {
    /// The document whose failed values count as unknown, since their mistakes are reported already.
    pub judged: Option<&'a Document>,
    /// The first few distinct scalars that were read.
    pub read: RefCell<Vec<Node<'a>>>,
    pub has_read_secret: Cell<bool>,
    /// The field of `judged` that was read last. An expression stops at what decides it.
    pub last: Cell<Option<Touch<'a>>>,
    /// The value that could not be judged, if one was read.
    pub unknown: Cell<Option<Node<'a>>>,
}

#[derive(Clone, Copy, Debug)]
pub enum Touch<'a> {
    Read(Node<'a>),
    /// This map lacks this key.
    Lacked(Node<'a>, &'a str),
}

impl<'a> Trace<'a> {
    /// Notes that a node is read, and says whether a mistake in it is reported already.
    #[cold]
    pub(super) fn doubts(&self, node: Node<'a>) -> bool {
        self.touch(node);
        if node.is_map() || node.is_list() {
            return false;
        }
        let mut read = self.read.borrow_mut();
        if !read.iter().any(|other| is_same_node(*other, node)) {
            // A string may hold a Secret's whole manifest.
            let is_secret = || node.is_secret() || node.as_str().is_some_and(looks_like_a_secret);
            self.has_read_secret.set(self.has_read_secret.get() || is_secret());
            if read.len() < MAX_TRACED {
                read.push(node);
            }
        }
        self.is_judged(node) && node.is_failed() && !node.span().is_empty()
    }

    pub(super) fn touch(&self, node: Node<'a>) {
        // A policy for several kinds asks for the kind, which is never what is wrong.
        if self.is_judged(node) && node.parent().is_some() && !TYPE_KEYS.contains(&node.key()) {
            self.last.set(Some(Touch::Read(node)));
        }
    }

    fn is_judged(&self, node: Node) -> bool {
        self.judged.is_some_and(|judged| std::ptr::eq(judged, node.document()))
    }
}

impl<'a> Run<'a> {
    pub fn last_touch(&self) -> Option<Touch<'a>> {
        self.trace.as_ref()?.last.get()
    }

    pub fn set_last_touch(&self, touch: Option<Touch<'a>>) {
        if let Some(trace) = &self.trace {
            trace.last.set(touch);
        }
    }

    #[cold]
    pub(super) fn note_lookup(&self, map: Node<'a>, key: &str, found: Option<Node<'a>>) {
        let Some(trace) = self.trace.as_ref().filter(|trace| trace.is_judged(map)) else { return };
        match (found, self.text(key)) {
            (Some(node), _) => trace.touch(node),
            (None, Ok(key)) => trace.last.set(Some(Touch::Lacked(map, key))),
            (None, Err(_)) => {}
        }
    }

    #[cold]
    pub(super) fn note_unknown(&self, node: Node<'a>) {
        if let Some(trace) = &self.trace {
            trace.unknown.set(Some(node));
        }
    }

    /// A loop that went through all of several items was decided by none of them in particular.
    pub(super) fn note_whole_range(&self, range: Value<'a>) {
        let Some(trace) = &self.trace else { return };
        let collection = match range {
            Value::List(List::Written(view)) | Value::Map(Map::Written(view)) => Some(view.node),
            Value::List(List::Computed(([Value::Map(Map::Written(first)), ..], _))) => {
                first.node.parent()
            }
            _ => None,
        };
        collection.inspect(|collection| trace.touch(*collection));
    }
}

fn is_same_node(one: Node, other: Node) -> bool {
    one.id() == other.id() && std::ptr::eq(one.document(), other.document())
}
