//! A cluster's OpenAPI document, of version 2 or 3.

use std::sync::Arc;

use super::json_schema::{self, Dialect, Files};
use super::{KindSchema, Origin, Schema};
use crate::finding::Finding;
use crate::tree::{Document, Node};

const KIND_KEY: &str = "x-kubernetes-group-version-kind";

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct KindId {
    pub group: String,
    pub version: String,
    pub kind: String,
}

impl KindId {
    /// The kinds that a schema or an operation says it is about.
    pub fn declared_by(node: Node) -> impl Iterator<Item = Self> {
        let declared = node.get(KIND_KEY).into_iter();
        declared.flat_map(|one_or_list| one_or_list.items().chain([one_or_list])).filter_map(|id| {
            let text = |key| id.str_at(&[key]).map(str::to_owned);
            Some(Self {
                group: text("group").unwrap_or_default(),
                version: text("version")?,
                kind: text("kind")?,
            })
        })
    }

    /// A schema for this kind, of which nothing else is known.
    pub fn with_root(&self, root: Arc<Schema>, origin: Origin) -> KindSchema {
        let Self { group, version, kind } = self.clone();
        KindSchema { group, version, kind, root, origin, ..KindSchema::default() }
    }
}

pub struct OpenApi {
    document: Arc<Document>,
    /// The position of each kind among the definitions.
    kinds: foldhash::HashMap<KindId, usize>,
}

impl OpenApi {
    /// `None` where the document is no OpenAPI.
    pub fn index(document: Arc<Document>) -> Option<Self> {
        document.root().get("swagger").or(document.root().get("openapi"))?;
        let kinds = definitions(document.root())
            .enumerate()
            .flat_map(|(position, definition)| {
                KindId::declared_by(definition).map(move |id| (id, position))
            })
            .collect();
        Some(Self { document, kinds })
    }

    pub fn is_empty(&self) -> bool {
        self.kinds.is_empty()
    }

    pub fn is_v2(&self) -> bool {
        self.document.root().get("swagger").is_some()
    }

    /// `is_builtin` says that Kubernetes itself serves the kind's group.
    pub fn read(
        &self,
        id: &KindId,
        is_builtin: bool,
        files: &Files,
    ) -> Option<Result<KindSchema, Box<Finding>>> {
        let root = self.document.root();
        let definition = definitions(root).nth(*self.kinds.get(id)?)?;
        // The server names a CRD's schema after its group, and a Go type after its package.
        let reversed_group: Vec<_> = id.group.rsplit('.').collect();
        let is_crd = id.group.contains('.')
            && definition.key().starts_with(&format!("{}.", reversed_group.join(".")));
        let (dialect, origin) = match definition.key() {
            _ if is_builtin && !is_crd => (Dialect::Go, Origin::BuiltIn),
            name if !is_crd && (name.starts_with("com.github.") || name.starts_with("io.k8s.")) => {
                (Dialect::Go, Origin::OpenApi)
            }
            _ if self.is_v2() => (Dialect::OpenApiV2, Origin::OpenApi),
            _ => (Dialect::OpenApiV3, Origin::OpenApi),
        };
        let paths: Vec<_> = paths_of(root, id).collect();
        let plural = paths.iter().find_map(|path| path.strip_suffix("/{name}")?.rsplit('/').next());
        Some(json_schema::read(definition, dialect, files).map(|schema| KindSchema {
            plural: plural.map(String::from),
            namespaced:
                (!paths.is_empty()).then(|| paths.iter().any(|path| path.contains("{namespace}"))),
            has_status_subresource: paths.iter().any(|path| path.ends_with("/status")),
            ..id.with_root(schema, origin)
        }))
    }
}

fn definitions(root: Node) -> impl Iterator<Item = Node> {
    root.get("definitions")
        .or(root.at(&["components", "schemas"]))
        .into_iter()
        .flat_map(Node::fields)
}

fn paths_of<'a>(root: Node<'a>, id: &KindId) -> impl Iterator<Item = &'a str> {
    let serves =
        move |path: &Node| path.fields().flat_map(KindId::declared_by).any(|served| served == *id);
    root.get("paths").into_iter().flat_map(Node::fields).filter(serves).map(Node::key)
}
