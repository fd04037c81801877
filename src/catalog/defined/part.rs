//! A CRD in the making, of values that an object holds and values that an operator adds.

use std::sync::Arc;

use serde_json::{Value as Json, json};

use crate::finding::Findings;
use crate::object::CRD_KIND;
use crate::source::{Source, Span};
use crate::tree::{Document, New, Node, NodeId, Spot, Value};
use crate::yaml;

#[derive(Clone)]
pub struct Part<'a> {
    shape: Shape<'a>,
    /// What the user wrote that gives rise to it.
    origin: Option<Node<'a>>,
}

#[derive(Clone)]
enum Shape<'a> {
    Written(Node<'a>),
    Scalar(Json),
    List(Vec<Part<'a>>),
    Map(Vec<(String, Part<'a>)>),
}

impl<'a> Part<'a> {
    pub fn map(fields: Vec<(String, Self)>) -> Self {
        Self { shape: Shape::Map(fields), origin: None }
    }

    pub fn list(items: Vec<Self>) -> Self {
        Self { shape: Shape::List(items), origin: None }
    }

    /// A written map's fields, so that others can join them. Any other value stays as it is.
    pub fn opened(node: Node<'a>) -> Self {
        if !node.is_map() {
            return node.into();
        }
        Self::map(node.fields().map(|field| (field.key().into(), field.into())).collect())
            .due_to(node)
    }

    /// Places it, and all in it that has no place, at what the user wrote.
    pub fn due_to(mut self, origin: Node<'a>) -> Self {
        self.origin = Some(origin);
        self
    }

    /// Sets a map's field.
    pub fn with(mut self, key: &str, value: impl Into<Self>) -> Self {
        if let Shape::Map(fields) = &mut self.shape {
            fields.retain(|(known, _)| known != key);
            fields.push((key.into(), value.into()));
        }
        self
    }

    /// Sets those of `keys` that a written map has.
    pub fn with_copies(mut self, from: Option<Node<'a>>, keys: &[&str]) -> Self {
        for field in keys.iter().filter_map(|key| from?.get(key)) {
            self = self.with(field.key(), field);
        }
        self
    }

    /// Sets all fields of a map that the operator supplies.
    pub fn with_all(self, fields: &Json) -> Self {
        let fields = fields.as_object().into_iter().flatten();
        fields.fold(self, |map, (key, value)| map.with(key, value.clone()))
    }

    pub fn get(&self, key: &str) -> Option<&Self> {
        let Shape::Map(fields) = &self.shape else { return None };
        fields.iter().find(|(known, _)| known == key).map(|(_, value)| value)
    }

    pub fn as_str(&self) -> Option<&str> {
        let Shape::Scalar(value) = &self.shape else { return None };
        value.as_str()
    }

    /// `around` stands in for a part that has no origin of its own.
    fn add_to(&self, document: &mut Document, around: Option<Node<'a>>) -> NodeId {
        let source = document.source().clone();
        // A map or a list has parts of its own to point at, and what is added to it lies nowhere.
        let within = self.origin.or(around).filter(|origin| origin.as_str().is_some());
        let spot = match self.origin.or(around) {
            Some(origin) => origin.spot(),
            None => Spot { source: &source, span: Span::default() },
        };
        let value = match &self.shape {
            Shape::Written(node) => return document.add(New::Copy(*node)),
            Shape::Scalar(value) => scalar(value),
            Shape::List(_) => Value::List,
            Shape::Map(_) => Value::Map,
        };
        let mut children = Vec::new();
        if let Shape::List(items) = &self.shape {
            children.extend(items.iter().map(|item| item.add_to(document, within)));
        }
        if let Shape::Map(fields) = &self.shape {
            for (key, field) in fields {
                let child = field.add_to(document, within);
                document.set_key(child, key, field.origin.and_then(Node::key_spot));
                children.push(child);
            }
        }
        let id = document.add(New::Supplied(value, spot));
        if !children.is_empty() {
            document.set_children(id, &children);
        }
        id
    }
}

fn scalar(value: &Json) -> Value<'_> {
    match value {
        Json::Bool(value) => Value::Bool(*value),
        Json::String(text) => Value::Str(text),
        Json::Number(number) => match number.as_i64() {
            Some(whole) => Value::Int(whole),
            None => Value::Float(number.as_f64().unwrap_or_default()),
        },
        _ => Value::Null,
    }
}

impl<'a> From<Node<'a>> for Part<'a> {
    fn from(node: Node<'a>) -> Self {
        Self { shape: Shape::Written(node), origin: Some(node) }
    }
}

impl From<Json> for Part<'_> {
    fn from(value: Json) -> Self {
        match value {
            Json::Array(items) => Self::list(items.into_iter().map(Self::from).collect()),
            Json::Object(fields) => {
                Self::map(fields.into_iter().map(|(key, value)| (key, value.into())).collect())
            }
            value => Self { shape: Shape::Scalar(value), origin: None },
        }
    }
}

/// The CRD with this name and `spec`, as a document in the file of the object that defines it.
pub fn crd(object: Node, name: Option<Part>, spec: Part) -> Document {
    let metadata = name.map(|name| ("name".to_owned(), name));
    // The server wants an approval for a group of Kubernetes' own.
    let annotations = object.at(&["spec", "metadata"]);
    let metadata =
        Part::map(metadata.into_iter().collect()).with_copies(annotations, &["annotations"]);
    let crd = Part::from(json!({"apiVersion": "apiextensions.k8s.io/v1", "kind": CRD_KIND}))
        .with("metadata", metadata)
        .with("spec", spec)
        .due_to(object);
    let mut document = Document::map_at(object.spot());
    let built = crd.add_to(&mut document, None);
    document.put(document.root().id(), built);
    document
}

/// Reads a file of `rules/kinds/`.
pub fn data(text: &str) -> Json {
    let source = Arc::new(Source::new("", text));
    let document = yaml::parse(&source, source.whole(), &mut Findings::default());
    document.expect("tests use the embedded schemas").root().to_json()
}
