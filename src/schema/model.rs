//! The one model of a schema, whether it came from a CRD, OpenAPI or JSON Schema.

use std::any::Any;
use std::sync::{Arc, OnceLock};

use serde_json::Value as Json;

use super::{Compiled, Facts, Properties, Recursion, Validation};
use crate::finding::Location;
use crate::source::Span;
use crate::tree::Node;

/// What one version of a kind looks like, and how the server treats it.
// Threads share one, so its reference counts get a cache line of their own.
#[derive(Debug, Default)]
#[repr(align(64))]
pub struct KindSchema {
    pub group: String,
    pub version: String,
    pub kind: String,
    /// The resource's name in a URL, as in `deployments`. A JSON Schema does not give it, and a
    /// kind that is only sent to a subresource has none.
    pub plural: Option<String>,
    /// `None` where the schema's source does not say.
    pub namespaced: Option<bool>,
    pub root: Arc<Schema>,
    /// A JSON Schema that says more than `root` can.
    pub whole: Option<super::json_schema::WholeSchema>,
    pub origin: Origin,
    /// A v1beta1 CRD keeps unknown fields and nulls unless it says otherwise.
    pub keeps_unknown_fields: bool,
    pub has_status_subresource: bool,
    /// The versions that the kind's CRD serves.
    pub served_versions: Vec<String>,
    pub has_conversion_webhook: bool,
    /// Where the scale subresource finds its values.
    pub scale: Option<Scale>,
    /// The labels of the CRD, by which packs tell a vendor's families apart.
    pub crd_labels: Vec<(String, String)>,
    /// What `pack` has found of the embedded rules for it.
    pub embedded_rules: OnceLock<Box<dyn Any + Send + Sync>>,
}

/// Paths from the root, each as its keys.
#[derive(Debug, Default)]
pub struct Scale {
    pub replicas: Vec<Vec<String>>,
    pub label_selector: Option<Vec<String>>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Origin {
    #[default]
    Crd,
    BuiltIn,
    OpenApi,
    JsonSchema,
    /// A file that a tool reads and no cluster gets, such as a kustomization.
    Tool,
}

/// The fields that every check reads come first and stay in this order, so that they share cache lines.
#[derive(Debug, Default)]
#[repr(C)]
pub struct Schema {
    /// `None` takes any type.
    pub ty: Option<Type>,
    pub nullable: bool,
    pub int_or_string: bool,
    pub preserves_unknown_fields: bool,
    pub embedded_resource: bool,
    /// Whether this node or any below it has rules.
    pub holds_rules: bool,
    /// Whether the value is a `resource.Quantity`, of which `1Gi` equals `1024Mi`.
    pub is_quantity: bool,
    /// Whether this stands for a value as an admission policy sees it, with no types at all.
    pub is_unstructured: bool,
    /// Most nodes have none.
    pub constraints: Option<Box<Constraints>>,
    /// Read through [`Schema::facts`].
    pub facts: OnceLock<Option<Box<Facts>>>,
    pub format: Option<Box<str>>,
    pub properties: Properties,
    pub additional: Additional,
    pub items: Option<Arc<Schema>>,
    pub required: Vec<Box<str>>,
    pub list_type: ListType,
    /// Whether server-side apply replaces this map, or each map in this list, as a whole.
    pub has_atomic_maps: bool,
    pub patch_strategy: PatchStrategy,
    /// Set where a Go type contains itself. The node is otherwise one that takes anything.
    pub recursion: Option<Box<Recursion>>,
    pub description: Option<Box<str>>,
    pub default: Option<Json>,
    pub rules: Vec<Validation>,
    /// The key that opens this schema in its file. Built-in schemas have none.
    pub location: Option<Location>,
    /// Where in that file the keywords that limit a value are written.
    pub keyword_spans: Vec<(&'static str, Span)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    Object,
    Array,
    String,
    Integer,
    Number,
    Boolean,
}

/// What a map allows beside its properties.
#[derive(Debug, Default)]
pub enum Additional {
    #[default]
    Unstated,
    Forbidden,
    Allowed,
    Schema(Arc<Schema>),
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum ListType {
    #[default]
    Atomic,
    Set,
    /// Items are told apart by these keys.
    Map(Vec<Box<str>>),
}

/// What a strategic merge patch does to a list. Only the embedded schemas say.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum PatchStrategy {
    #[default]
    Replace,
    /// A list of scalars gains those that it lacks.
    Merge,
    /// Items with the same value under this key are merged.
    MergeByKey(&'static str),
}

/// Limits on a value, and combinators.
#[derive(Debug, Default)]
pub struct Constraints {
    pub allowed: Vec<Json>,
    pub pattern: Option<Box<str>>,
    pub minimum: Option<f64>,
    pub maximum: Option<f64>,
    pub exclusive_minimum: bool,
    pub exclusive_maximum: bool,
    pub multiple_of: Option<f64>,
    pub min_length: Option<u64>,
    pub max_length: Option<u64>,
    pub min_items: Option<u64>,
    pub max_items: Option<u64>,
    pub min_properties: Option<u64>,
    pub max_properties: Option<u64>,
    pub unique_items: bool,
    pub all_of: Vec<Arc<Schema>>,
    pub any_of: Vec<Arc<Schema>>,
    pub one_of: Vec<Arc<Schema>>,
    pub not: Option<Arc<Schema>>,
    pub compiled: Compiled,
}

impl Type {
    /// Reads the value of a `type` keyword.
    pub fn from_keyword(keyword: &str) -> Option<Self> {
        let all =
            [Self::Object, Self::Array, Self::String, Self::Integer, Self::Number, Self::Boolean];
        all.into_iter().find(|ty| ty.keyword() == keyword)
    }

    pub fn keyword(self) -> &'static str {
        match self {
            Self::Object => "object",
            Self::Array => "array",
            Self::String => "string",
            Self::Integer => "integer",
            Self::Number => "number",
            Self::Boolean => "boolean",
        }
    }

    /// The type as a message names it: "a list".
    pub fn in_words(self) -> &'static str {
        match self {
            Self::Object => "a map",
            Self::Array => "a list",
            Self::String => "a string",
            Self::Integer => "an integer",
            Self::Number => "a number",
            Self::Boolean => "a boolean",
        }
    }
}

impl Schema {
    /// The line that holds a keyword, or else the one that opens the schema.
    pub fn location_of(&self, keyword: &str) -> Option<Location> {
        let Location { source, span } = self.location.as_ref()?;
        let written = self.keyword_spans.iter().find(|(name, _)| *name == keyword);
        Some(Location::new(source, written.map_or(*span, |(_, span)| *span)))
    }

    /// Whether this is a map whose keys are the user's, as `labels` is, and not a struct.
    pub fn is_free_form_map(&self) -> bool {
        self.properties.is_empty() && matches!(self.additional, Additional::Schema(_))
    }

    /// Whether this is a map of quantities, as `limits` is.
    pub fn is_quantity_map(&self) -> bool {
        matches!(&self.additional, Additional::Schema(values) if values.is_quantity)
    }

    /// The schema of a node in a document whose root this schema describes.
    pub fn at(&self, node: Node) -> Option<&Self> {
        self.descendant(node.document().root(), node)
    }

    /// The schema of `node`, where this schema describes `top`, which is that node or holds it.
    pub fn descendant(&self, top: Node, node: Node) -> Option<&Self> {
        if node.id() == top.id() {
            return Some(self);
        }
        let schema = self.descendant(top, node.parent()?)?.child(node)?;
        Some(schema.recursion.as_deref().map_or(schema, Recursion::schema))
    }

    /// The schema of a field or an item of the value that this schema describes.
    #[inline]
    pub fn child(&self, child: Node) -> Option<&Arc<Schema>> {
        if child.parent().is_some_and(Node::is_list) {
            return self.items.as_ref();
        }
        self.of_field(child)
    }

    /// As [`child`](Self::child), for a node that is known to be in a map.
    #[inline]
    pub fn of_field(&self, field: Node) -> Option<&Arc<Schema>> {
        self.properties.get_bytes(field.key_bytes()).or_else(|| self.other_fields())
    }

    /// The schema of a map's value: its property, or else that of all other keys.
    #[inline]
    pub fn field(&self, key: &str) -> Option<&Arc<Schema>> {
        self.properties.get(key).or_else(|| self.other_fields())
    }

    pub(super) fn other_fields(&self) -> Option<&Arc<Schema>> {
        match &self.additional {
            Additional::Schema(schema) => Some(schema),
            _ => None,
        }
    }
}
