//! One set of parameters, which gives one Application.

use std::sync::Arc;

use crate::go::template::{Map, Origin, Value};
use crate::tree::{self, Node};

/// A dotted key repeats those above it, so long ones multiply.
const MAX_KEY_BYTES: usize = 512;

pub const MAY_NOT_EXIST: &str =
    "whether Argo CD generates that Application cannot be told from this repository";

#[derive(Clone)]
pub struct Row {
    /// For a Go template they are nested. For the older style they are strings with dotted keys.
    pub parameters: Arc<Map>,
    pub certainty: Certainty,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Certainty {
    Sure,
    Possible,
    /// It stands for any cluster that a merge does not name, and there may well be none.
    Remainder,
}

impl Row {
    pub fn sure(parameters: Map) -> Self {
        Self { parameters: Arc::new(parameters), certainty: Certainty::Sure }
    }

    pub fn possible(parameters: Map) -> Self {
        Self { parameters: Arc::new(parameters), certainty: Certainty::Possible }
    }

    /// It may have any parameter.
    pub fn unknown() -> Self {
        Self::possible(Map { is_open: true, ..Map::default() })
    }

    pub fn bytes(&self) -> usize {
        self.parameters.entries.keys().map(|key| key.len() + size_of::<(String, Value)>()).sum()
    }
}

/// The parameter with a dotted key, or `None` where there surely is none.
pub fn flat_parameter<'a>(parameters: &'a Map, key: &str) -> Option<&'a Value> {
    let is_of_cluster = (key.starts_with("metadata.labels.")
        || key.starts_with("metadata.annotations."))
        && matches!(parameters.entries.get("metadata"), Some(Value::Unknown));
    parameters.get(key).or(is_of_cluster.then_some(&Value::Unknown))
}

pub fn origin(node: Node) -> Option<Origin> {
    Some(Origin { source: node.source().clone(), span: node.span() })
        .filter(|it| !it.span.is_empty())
}

/// As Go decodes it from JSON.
pub fn value_of(node: Node) -> Value {
    match node.value() {
        _ if node.is_opaque() => Value::Unknown,
        tree::Value::Null => Value::Nil,
        tree::Value::Bool(value) => Value::Bool(value),
        tree::Value::Int(number) => Value::Float(number as f64),
        tree::Value::Float(number) => Value::Float(number),
        tree::Value::Str(text) => Value::Str(text.into(), origin(node)),
        tree::Value::List => node.items().map(value_of).collect(),
        tree::Value::Map => map_of(node).into(),
    }
}

pub fn map_of(node: Node) -> Map {
    let entries = node.fields().map(|field| (field.key().to_owned(), value_of(field))).collect();
    Map { entries, is_open: node.is_opaque(), holds_strings: false }
}

/// Each scalar as a string, under the dotted way to it.
pub fn flattened(nested: &Map) -> Map {
    fn add(flat: &mut Map, key: String, value: &Value) {
        match value {
            _ if key.len() > MAX_KEY_BYTES => flat.is_open = true,
            Value::Map(map) => {
                flat.is_open |= map.is_open;
                map.entries
                    .iter()
                    .for_each(|(inner, value)| add(flat, format!("{key}.{inner}"), value));
            }
            Value::List(items) => {
                items
                    .iter()
                    .enumerate()
                    .for_each(|(index, item)| add(flat, format!("{key}.{index}"), item));
            }
            Value::Str(..) | Value::Unknown => flat.insert(key, value.clone()),
            other => flat.insert(key, other.to_string()),
        }
    }
    let mut flat = Map { is_open: nested.is_open, ..Map::default() };
    nested.entries.iter().for_each(|(key, value)| add(&mut flat, key.clone(), value));
    flat
}
