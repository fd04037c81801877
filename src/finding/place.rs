//! Where a finding points.

use std::hash::{Hash, Hasher};
use std::path::Path;
use std::sync::Arc;

use crate::source::{Source, Span};
use crate::tree::{Node, NodeId};

/// A range in a file. Lines and columns are computed only when reporting.
#[derive(Clone, Debug)]
pub struct Location {
    pub source: Arc<Source>,
    pub span: Span,
}

/// A location, and the field that is written there.
#[derive(Clone, Debug)]
pub struct Place {
    pub location: Location,
    pub path: Option<String>,
    /// Whether the value there cannot be judged.
    pub(super) opaque: bool,
    /// The value, where the place is a value's.
    pub(super) node: Option<NodeId>,
}

impl Location {
    pub fn new(source: &Arc<Source>, span: Span) -> Self {
        Self { source: source.clone(), span }
    }

    /// A file as a whole.
    pub(crate) fn of_file(path: &Path) -> Self {
        Self::new(&Arc::new(Source::new(path, "")), Span::default())
    }

    /// What is written there.
    pub(crate) fn text(&self) -> &str {
        self.source.text.get(self.span.range()).unwrap_or_default()
    }

    /// A node's key, or else the first thing written in it, or else its nearest written parent.
    pub fn of_key(node: Node) -> Self {
        let nowhere = || Self::new(node.document().source(), Span::default());
        node.ancestors().find_map(heading).unwrap_or_else(nowhere)
    }

    /// A scalar's text. A collection may fill pages, so its key stands for it.
    pub fn of_value(node: Node) -> Self {
        let is_short =
            node.children().len() == 0 || node.key_span().is_none() && !node.raw().contains('\n');
        if is_short
            && !node.span().is_empty()
            && (node.key_span().is_none() || !node.is_map() && !node.is_list())
        {
            Self::new(node.source(), node.span())
        } else {
            Self::of_key(node)
        }
    }
}

/// A file may have been read more than once, so its name stands for it.
impl PartialEq for Location {
    fn eq(&self, other: &Self) -> bool {
        let (one, another) = (&self.source, &other.source);
        self.span == other.span
            && one.path.as_os_str() == another.path.as_os_str()
            && one.variant == another.variant
    }
}

impl Eq for Location {}

impl Hash for Location {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (self.span, self.source.path.as_os_str()).hash(state);
    }
}

fn heading(node: Node) -> Option<Location> {
    if let Some(key) = node.key_span() {
        return Some(Location::new(node.key_source(), key));
    }
    if let Some(of_first_child) = node.children().next().and_then(heading) {
        return Some(of_first_child);
    }
    (!node.span().is_empty()).then(|| Location::new(node.source(), node.span()))
}

impl Place {
    /// A node's key. What is wrong with a key holds even where its value is opaque.
    pub fn key(node: Node) -> Self {
        let opaque = node.ancestors().skip(1).any(Node::is_opaque);
        Self { location: Location::of_key(node), path: Some(node.path()), opaque, node: None }
    }

    /// A field that `parent` lacks.
    pub fn missing(parent: Node, key: &str) -> Self {
        Self {
            path: Some(parent.path_of_field(key)),
            location: Location::of_key(parent),
            node: None,
            ..parent.into()
        }
    }
}

impl From<Node<'_>> for Place {
    fn from(node: Node) -> Self {
        let opaque = node.ancestors().any(Node::is_opaque);
        Self {
            location: Location::of_value(node),
            path: Some(node.path()),
            opaque,
            node: Some(node.id()),
        }
    }
}

impl From<Location> for Place {
    fn from(location: Location) -> Self {
        Self { location, path: None, opaque: false, node: None }
    }
}
