//! How lists are merged: by the schemas that Kustomize has built in, or by those of `openapi`.
//!
//! Upstream: kyaml/openapi/openapi.go.

use std::hash::{Hash, Hasher};
use std::sync::Arc;

use foldhash::HashMap;

use super::id::{Gvk, Id};
use crate::catalog::embedded;
use crate::object::Release;
use crate::schema::{KindSchema, PatchStrategy, Schema};
use crate::tree::{Document, Node, NodeId};

/// The release whose schemas Kustomize has. It merges no list of a later kind or field.
const RELEASE: Release = Release(21);
const GVK: &str = "x-kubernetes-group-version-kind";
/// A reference to a reference is followed so often, which ends a ring of them.
const MAX_REFERENCES: usize = 16;

/// The file that `openapi.path` names.
#[derive(Clone)]
pub struct OpenApi(Arc<Indexed>);

struct Indexed {
    document: Arc<Document>,
    definitions: HashMap<String, NodeId>,
    kinds: HashMap<Gvk, NodeId>,
    is_namespaced: HashMap<Gvk, bool>,
}

/// What is known of one value.
#[derive(Clone, Copy)]
pub enum MergeSchema<'a> {
    Unknown,
    BuiltIn(&'a Schema),
    Custom(&'a OpenApi, Node<'a>),
}

pub fn built_in(gvk: &Gvk) -> Option<Arc<KindSchema>> {
    let api_version = gvk.api_version();
    let is_served = embedded::kinds(RELEASE).any(|served| served == (&api_version, &gvk.kind));
    if !is_served || gvk.version.contains("alpha") {
        return None;
    }
    embedded::by_name(&gvk.kind, Some(&api_version), RELEASE)
}

impl OpenApi {
    pub fn new(document: &Arc<Document>) -> Self {
        let fields = |key| document.root().get(key).into_iter().flat_map(Node::fields);
        let (mut kinds, mut is_namespaced) = (HashMap::default(), HashMap::default());
        for definition in fields("definitions") {
            let listed = definition.get(GVK).into_iter().flat_map(Node::items);
            kinds.extend(listed.map(|gvk| (Gvk::read(gvk), definition.id())));
        }
        for path in fields("paths") {
            if let Some(gvk) = path.at(&["get", GVK]) {
                *is_namespaced.entry(Gvk::read(gvk)).or_insert(false) |=
                    path.key().contains("namespaces/{namespace}");
            }
        }
        let definitions = fields("definitions").map(|it| (it.key().into(), it.id())).collect();
        Self(Arc::new(Indexed { document: document.clone(), definitions, kinds, is_namespaced }))
    }

    pub fn is_cluster_scoped(&self, id: &Id) -> bool {
        self.0.is_namespaced.get(&id.gvk) == Some(&false)
    }

    pub fn schema(&self, gvk: &Gvk) -> MergeSchema<'_> {
        self.resolved(self.0.kinds.get(gvk).map(|id| self.0.document.node(*id)))
    }

    fn resolved<'a>(&'a self, mut schema: Option<Node<'a>>) -> MergeSchema<'a> {
        for _ in 0..MAX_REFERENCES {
            let Some(node) = schema else { break };
            let Some(reference) = node.str_at(&["$ref"]) else {
                return MergeSchema::Custom(self, node);
            };
            let definition = self.0.definitions.get(reference.trim_start_matches("#/definitions/"));
            schema = definition.map(|id| self.0.document.node(*id));
        }
        MergeSchema::Unknown
    }
}

/// A file is parsed once, so its address stands for it.
impl PartialEq for OpenApi {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl Eq for OpenApi {}

impl Hash for OpenApi {
    fn hash<H: Hasher>(&self, state: &mut H) {
        Arc::as_ptr(&self.0).hash(state);
    }
}

impl<'a> MergeSchema<'a> {
    pub fn field(self, key: &str) -> Self {
        match self {
            Self::Unknown => self,
            Self::BuiltIn(schema) => {
                schema.properties.get(key).map_or(Self::Unknown, |it| Self::BuiltIn(it))
            }
            Self::Custom(openapi, node) => {
                openapi.resolved(node.at(&["properties", key]).or(node.get("additionalProperties")))
            }
        }
    }

    pub fn item(self) -> Self {
        match self {
            Self::BuiltIn(schema) => schema.items.as_deref().map_or(Self::Unknown, Self::BuiltIn),
            Self::Custom(openapi, node) if node.str_at(&["type"]) == Some("array") => {
                openapi.resolved(node.get("items"))
            }
            _ => Self::Unknown,
        }
    }

    /// The keys that tell a merged list's items apart: none for scalars. `None` if it is replaced.
    pub fn merge_keys(self) -> Option<Vec<&'a str>> {
        match self {
            Self::Unknown => None,
            Self::BuiltIn(schema) => match schema.patch_strategy {
                PatchStrategy::Replace => None,
                PatchStrategy::Merge => Some(Vec::new()),
                // Kustomize prefers a list's map keys, and these had a second one in that release.
                PatchStrategy::MergeByKey(key @ ("port" | "containerPort")) => {
                    Some(vec![key, "protocol"])
                }
                PatchStrategy::MergeByKey(key @ "topologyKey") => {
                    Some(vec![key, "whenUnsatisfiable"])
                }
                PatchStrategy::MergeByKey(key) => Some(vec![key]),
            },
            Self::Custom(_, node) => {
                node.str_at(&["x-kubernetes-patch-strategy"])?
                    .split(',')
                    .find(|it| *it == "merge")?;
                Some(match node.get("x-kubernetes-list-map-keys") {
                    Some(keys) => keys.items().filter_map(Node::as_str).collect(),
                    None => node.str_at(&["x-kubernetes-patch-merge-key"]).into_iter().collect(),
                })
            }
        }
    }
}
