//! An object on its way through the layers.
//!
//! Upstream: api/resource/resource.go, which keeps in annotations what is kept in fields here.

use std::path::Path;
use std::sync::{Arc, OnceLock};

use super::id::Id;
use super::twins::Twins;
use crate::finding::{Finding, Location, Resource, Rule};
use crate::tree::{Document, Node, NodeId};

/// What a small document may waste before it is worth compacting.
const SLACK_BYTES: usize = 16 << 10;

#[derive(Clone)]
pub struct Object {
    document: Arc<Document>,
    pub written: Arc<Document>,
    pub id: Arc<Id>,
    /// The ids that it has had, oldest first. Patches and references find it by them too.
    pub former_ids: Vec<Arc<Id>>,
    pub prefixes: Vec<Arc<str>>,
    pub suffixes: Vec<Arc<str>>,
    /// The vars whose value is read from it.
    pub vars: Vec<Arc<str>>,
    pub origin: Arc<Origin>,
    /// Kept only for `buildMetadata`.
    pub transformers: Vec<Arc<Origin>>,
    /// Whether Kustomize has put annotations of its own on it, other than for former ids.
    pub is_annotated: bool,
    pub needs_hash: bool,
    pub is_uncertain: bool,
    /// Whether a JSON patch has rewritten it, which drops the quotes that its strings do not need.
    pub is_reformatted: bool,
    pub twins: Vec<Twins>,
    /// Shared by all builds in which the document is the same.
    pub printed: Arc<OnceLock<Printed>>,
    is_edited: bool,
    compact_bytes: usize,
}

pub struct Printed {
    pub document: Arc<Document>,
    pub findings: Vec<Finding>,
}

/// The file that holds an object, or that configures the plugin which made or changed it.
pub struct Origin {
    pub file: Arc<Path>,
    pub plugin: Option<Arc<Id>>,
}

impl Object {
    pub fn new(document: Arc<Document>, file: Arc<Path>) -> Self {
        Self {
            id: Arc::new(Id::of(document.root())),
            written: document.clone(),
            compact_bytes: document.footprint(),
            document,
            former_ids: Vec::new(),
            prefixes: Vec::new(),
            suffixes: Vec::new(),
            vars: Vec::new(),
            origin: Arc::new(Origin { file, plugin: None }),
            transformers: Vec::new(),
            is_annotated: false,
            needs_hash: false,
            is_uncertain: false,
            is_reformatted: false,
            twins: Vec::new(),
            printed: Arc::default(),
            is_edited: false,
        }
    }

    pub fn document(&self) -> &Arc<Document> {
        &self.document
    }

    pub fn root(&self) -> Node<'_> {
        self.document.root()
    }

    pub fn node(&self, id: NodeId) -> Node<'_> {
        self.document.node(id)
    }

    /// The document, copied first if another build shares it.
    pub fn edit(&mut self) -> &mut Document {
        if !std::mem::replace(&mut self.is_edited, true) {
            self.printed = Arc::default();
        }
        Arc::make_mut(&mut self.document)
    }

    /// Drops what edits have left unused, if that is much. No node's id holds after it.
    fn compact(&mut self) {
        if self.document.footprint() > 2 * self.compact_bytes + SLACK_BYTES {
            self.document = Arc::new(self.root().to_document());
            self.compact_bytes = self.document.footprint();
        }
    }

    /// Ends a step, and brings the id up to date.
    pub fn settle(&mut self) {
        if !std::mem::take(&mut self.is_edited) {
            return;
        }
        for twins in &mut self.twins {
            twins.align(Arc::make_mut(&mut self.document));
        }
        self.compact();
        let mut id = Id::of(self.root());
        if id.gvk == self.id.gvk {
            id.is_cluster_scoped = self.id.is_cluster_scoped;
        } else {
            // Only a former kind is remembered, and not its group or version.
            for former in &mut self.former_ids {
                let gvk = &mut Arc::make_mut(former).gvk;
                (gvk.group, gvk.version) = (id.gvk.group.clone(), id.gvk.version.clone());
            }
        }
        if id.key() != self.id.key() || id.namespace != self.id.namespace {
            self.id = Arc::new(id);
        }
    }

    pub fn remember_id(&mut self) {
        if self.former_ids.iter().all(|former| former.key() != self.id.key()) {
            let mut former = self.id.clone();
            if former.namespace != former.effective_namespace() {
                Arc::make_mut(&mut former).namespace = self.id.effective_namespace().into();
            }
            self.former_ids.push(former);
        }
    }

    pub fn first_id(&self) -> &Arc<Id> {
        self.former_ids.first().unwrap_or(&self.id)
    }

    pub fn ids(&self) -> impl Iterator<Item = &Id> {
        self.former_ids.iter().chain([&self.id]).map(|id| &**id)
    }

    /// Where its name was first written.
    pub fn place(&self) -> Location {
        let root = self.written.root();
        root.at(&["metadata", "name"]).map_or_else(|| Location::of_key(root), Location::of_value)
    }

    /// An error on its name. It says which object that is, since a baseline goes by that.
    #[track_caller]
    pub fn error_on_name(&self, rule: Rule, message: String) -> Finding {
        let mut finding = Finding::error(rule, self.place(), message);
        finding.resource = Some(Resource::of(self.written.root()));
        finding.path = Some("metadata.name".into());
        finding
    }
}
