//! A node of the document as a CEL value, typed by its schema.
//!
//! Upstream: k8s.io/apiserver/pkg/cel/common/valuesunstructured.go (UnstructuredToVal).

use std::sync::{Arc, LazyLock};

use super::{List, Map, Outcome, Run, Status, Stop, Value};
use crate::go::base64;
use crate::go::time::{self, Time};
use crate::schema::{Additional, Schema, Type, parse_duration};
use crate::tree;
use crate::tree::Node;

/// The schema of a value that has none. Such a value has the type that YAML gives it.
pub static UNTYPED: LazyLock<Schema> = LazyLock::new(Schema::default);

/// As [`UNTYPED`], for what a policy sees: a null is there, and no name is escaped.
pub static UNSTRUCTURED: LazyLock<Schema> =
    LazyLock::new(|| Schema { is_unstructured: true, ..Schema::default() });

#[derive(Clone, Copy, Debug)]
pub struct View<'a> {
    pub node: Node<'a>,
    pub schema: &'a Schema,
}

impl<'a> View<'a> {
    #[inline]
    pub fn item(self, node: Node<'a>) -> Self {
        Self { node, schema: self.schema.items.as_deref().unwrap_or_else(|| self.fallback()) }
    }

    #[inline]
    pub fn child(self, node: Node<'a>) -> Self {
        Self {
            node,
            schema: self.schema.field(node.key()).map_or_else(|| self.fallback(), Arc::as_ref),
        }
    }

    /// The schema of a child that has none.
    fn fallback(self) -> &'a Schema {
        if self.schema.is_unstructured { self.schema } else { &UNTYPED }
    }

    /// Whether the keys are the user's, where an object's are the schema's.
    #[inline]
    pub fn has_free_keys(self) -> bool {
        self.schema.is_unstructured
            || matches!(self.schema.additional, Additional::Schema(_))
                && self.schema.properties.is_empty()
    }

    #[inline]
    pub fn read(self, run: &Run<'a>) -> Outcome<'a> {
        if self.node.is_opaque() || run.trace.as_ref().is_some_and(|trace| trace.doubts(self.node))
        {
            run.note_unknown(self.node);
            return Err(Stop::Unknown);
        }
        Ok(match (self.node.value(), self.schema.ty) {
            (tree::Value::Str(text), Some(Type::String)) => match &self.schema.format {
                None => Value::Str(text),
                Some(format) => return formatted(text, format, run),
            },
            (tree::Value::Map, Some(Type::Object)) => Value::Map(Map::Written(self)),
            (tree::Value::List, Some(Type::Array)) => Value::List(List::Written(self)),
            (tree::Value::Bool(value), Some(Type::Boolean)) => Value::Bool(value),
            (tree::Value::Int(value), Some(Type::Integer)) => Value::Int(value),
            (tree::Value::Int(value), Some(Type::Number)) => Value::Double(value as f64),
            (tree::Value::Float(value), Some(Type::Number)) => Value::Double(value),
            _ => return self.read_dynamic(run),
        })
    }

    fn read_dynamic(self, run: &Run<'a>) -> Outcome<'a> {
        run.is_dynamic.set(true);
        let Schema { ty, int_or_string, nullable, .. } = *self.schema;
        Ok(match self.node.value() {
            tree::Value::Null if nullable || ty.is_none() => Value::Null,
            // The schema's own check lets a number pass that is very nearly whole.
            tree::Value::Float(_) if int_or_string || ty == Some(Type::Integer) => {
                return Err(run.error(format!("{} is not an integer", self.node.show())));
            }
            _ if ty.is_some() && !int_or_string => return Err(Stop::Unknown),
            tree::Value::Null => return Err(Stop::Unknown),
            tree::Value::Bool(value) => Value::Bool(value),
            tree::Value::Int(value) => Value::Int(value),
            tree::Value::Float(value) => Value::Double(value),
            tree::Value::Str(text) => Value::Str(text),
            tree::Value::List => Value::List(List::Written(self)),
            tree::Value::Map => Value::Map(Map::Written(self)),
        })
    }

    /// The value under a key. A null in an object counts as absent.
    #[inline]
    pub fn field(self, key: &str, run: &Run<'a>) -> Outcome<'a, Option<Value<'a>>> {
        self.find(key, run)?.map(|node| self.child(node).read(run)).transpose()
    }

    #[inline]
    pub fn has(self, key: &str, run: &Run<'a>) -> Outcome<'a, bool> {
        match self.find(key, run)? {
            // A placeholder may turn out empty, and a respelled key is only a guess.
            Some(node) if run.trace.is_some() && node.is_opaque() && self.may_lack(node) => {
                run.note_unknown(node);
                Err(Stop::Unknown)
            }
            // The server converts a string to its format even to say that it is there.
            Some(node) if node.as_str().is_some() && self.child(node).schema.format.is_some() => {
                self.child(node).read(run).map(|_| true)
            }
            found => Ok(found.is_some()),
        }
    }

    #[inline]
    pub fn find(self, key: &str, run: &Run<'a>) -> Outcome<'a, Option<Node<'a>>> {
        if self.is_status(key, run) {
            return if run.status == Status::Dropped { Ok(None) } else { Err(Stop::Unknown) };
        }
        let found = run.find(self.node, key);
        if self.schema.is_unstructured {
            run.note_lookup(self.node, key, found);
        }
        match found {
            Some(node) if node.is_null() && !node.is_opaque() && !self.has_free_keys() => Ok(None),
            // Its absence has been reported. Only a rule that fails needs to know that.
            None if run.trace.is_some() && self.requires(key) => Err(Stop::Unknown),
            found => Ok(found),
        }
    }

    /// A policy can count on a collection being there, and on what the server assigns.
    fn may_lack(self, opaque: Node) -> bool {
        let is_placeholder = opaque.children().len() == 0 && !opaque.span().is_empty();
        !self.schema.is_unstructured || opaque.is_null() || is_placeholder
    }

    fn requires(self, key: &str) -> bool {
        self.schema.required.iter().any(|required| **required == *key)
    }

    /// Whether this is the `status` that the server takes out of the manifest.
    #[inline]
    pub fn is_status(self, key: &str, run: &Run) -> bool {
        key == "status" && run.status != Status::AsWritten && self.node.parent().is_none()
    }

    /// Why a rule that selects `key` stops, where this map lacks it.
    #[cold]
    pub fn lacks(self, key: &'a str, run: &Run<'a>) -> Stop<'a> {
        let is_undeclared = !self.schema.properties.is_empty()
            && self.schema.field(key).is_none()
            && !["apiVersion", "kind", "metadata", "name", "generateName"].contains(&key);
        if is_undeclared {
            let reason = format!("it reads {}, which the schema lacks", crate::text::code(key));
            run.text(&reason).map_or_else(|stop| stop, Stop::Unsupported)
        } else {
            Stop::Missing(run.keep((self.node, key)))
        }
    }
}

fn formatted<'a>(text: &'a str, format: &str, run: &Run<'a>) -> Outcome<'a> {
    let in_utc = |local: chrono::NaiveDateTime| Time { utc: local.and_utc(), offset: 0 };
    let (value, what) = match format {
        "duration" => (parse_duration(text).map(Value::Duration), "a duration"),
        "date" => {
            (time::parse_date(text).map(|day| Value::Timestamp(in_utc(day.into()))), "a date")
        }
        "date-time" => {
            let local = || time::split_local_time(text).filter(|(_, zone)| zone.is_empty());
            let time = time::parse_rfc3339(text).or_else(|| Some(in_utc(local()?.0)));
            (time.map(Value::Timestamp), "a time with an upper-case `T` and `Z`")
        }
        "byte" => {
            // The server validates with the standard alphabet, and decodes with this one.
            let bytes = base64::decode_url(text).map(|bytes| run.bytes(&bytes)).transpose()?;
            (bytes, "base64 in the URL alphabet, which has no `+` or `/`")
        }
        _ => return Ok(Value::Str(text)),
    };
    run.work(text.len() / 8)?;
    value.ok_or_else(|| run.not_a(text, what))
}
