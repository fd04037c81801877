//! A schema as CEL sees it: its type, the fields that rules can reach, and how large it can be.
//!
//! Upstream: k8s.io/apiserver/pkg/cel/common/schemas.go (SchemaDeclType).

use crate::cel::names::{escape, unescape};
use crate::finding::Location;
use crate::object::Release;
use crate::schema::{Additional, Constraints, Schema, Type as Declared};

/// Whatever has no bound of its own is bounded by the largest request.
const REQUEST_BYTES: u64 = 3 * 1024 * 1024;
/// What is left of a request inside one pair of quotes or brackets.
const CONTENT_BYTES: u64 = REQUEST_BYTES - 2;
const BYTES_PER_CHARACTER: u64 = 4;
const LONGEST_NAME: u64 = 253;

#[derive(Clone, Copy, Debug)]
pub struct Shape<'s> {
    pub(super) schema: &'s Schema,
    role: Role,
    release: Release,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Role {
    Declared,
    /// A resource whose `apiVersion`, `kind` and `metadata` the server supplies.
    Resource,
    /// The supplied `metadata` of the resource that `schema` describes.
    Metadata,
    /// A supplied string, and the most bytes that it can have.
    Text(u64),
}

pub(super) enum Form<'s> {
    Object,
    List(Shape<'s>),
    Map(Shape<'s>),
    Scalar(Scalar),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Scalar {
    IntOrString,
    Bool,
    Int,
    Double,
    String,
    Bytes,
    Duration,
    Date,
    DateTime,
}

impl<'s> Shape<'s> {
    pub fn new(schema: &'s Schema, is_root: bool, release: Release) -> Self {
        let is_resource = (is_root || schema.embedded_resource) && !declares_identity(schema);
        Self { schema, role: if is_resource { Role::Resource } else { Role::Declared }, release }
    }

    fn child(self, schema: &'s Schema) -> Self {
        Self::new(schema, false, self.release)
    }

    pub fn is(self, other: Self) -> bool {
        std::ptr::eq(self.schema, other.schema) && self.role == other.role
    }

    pub fn location(self) -> Option<Location> {
        self.schema.location.clone()
    }

    /// Whether rules can see the value at all. They cannot where the schema gives no type.
    pub fn is_typed(self) -> bool {
        self.form().is_some()
    }

    pub(super) fn form(self) -> Option<Form<'s>> {
        let typed = |schema| Some(self.child(schema)).filter(|shape| shape.is_typed());
        let scalar = match self.role {
            Role::Metadata => return Some(Form::Object),
            Role::Text(_) => Scalar::String,
            _ if self.schema.int_or_string => Scalar::IntOrString,
            _ => match self.schema.ty? {
                Declared::Array => return typed(self.schema.items.as_deref()?).map(Form::List),
                Declared::Object => {
                    return match &self.schema.additional {
                        Additional::Schema(values) => typed(values).map(Form::Map),
                        _ => Some(Form::Object),
                    };
                }
                Declared::Boolean => Scalar::Bool,
                Declared::Integer => Scalar::Int,
                Declared::Number => Scalar::Double,
                Declared::String => match self.schema.format.as_deref() {
                    Some("byte") => Scalar::Bytes,
                    Some("duration") => Scalar::Duration,
                    Some("date") => Scalar::Date,
                    Some("date-time") => Scalar::DateTime,
                    _ => Scalar::String,
                },
            },
        };
        Some(Form::Scalar(scalar))
    }

    /// A property by its name in the schema.
    pub fn property(self, name: &str) -> Option<Self> {
        let role = match (self.role, name) {
            (Role::Resource, "apiVersion" | "kind") => Role::Text(CONTENT_BYTES),
            (Role::Resource, "metadata") => Role::Metadata,
            (Role::Metadata, "name" | "generateName") => Role::Text(self.name_bytes(name)),
            (Role::Metadata | Role::Text(_), _) => return None,
            _ => return Some(self.child(self.schema.properties.get(name)?)),
        };
        Some(Self { role, ..self })
    }

    /// A property by its escaped name, if rules can reach it.
    pub(super) fn field(self, identifier: &str) -> Option<Self> {
        let name = unescape(identifier);
        let is_reachable =
            escape(&name).as_deref() == Some(identifier) && matches!(self.form()?, Form::Object);
        self.property(&name).filter(|field| is_reachable && field.is_typed())
    }

    pub(super) fn property_names(self) -> impl Iterator<Item = &'s str> {
        let supplied: &[&str] = match self.role {
            Role::Resource => &["apiVersion", "kind", "metadata"],
            Role::Metadata => &["name", "generateName"],
            _ => &[],
        };
        let declared = self.schema.properties.names().filter(move |_| !self.is_supplied());
        supplied.iter().copied().chain(declared)
    }

    /// Whether the server gives this value its type, whatever the schema says.
    pub(super) fn is_supplied(self) -> bool {
        matches!(self.role, Role::Metadata | Role::Text(_))
    }

    fn name_bytes(self, key: &str) -> u64 {
        if !self.release.since(37) {
            return CONTENT_BYTES;
        }
        let longest = LONGEST_NAME - u64::from(key == "generateName");
        let declared =
            self.schema.properties.get("metadata").and_then(|metadata| {
                metadata.properties.get(key)?.constraints.as_ref()?.max_length
            });
        declared.map_or(longest, |declared| declared.min(longest)) * BYTES_PER_CHARACTER
    }

    /// The keyword that limits this value's size, and its value if it is set.
    pub fn bound(self) -> Option<(&'static str, Option<u64>)> {
        let limit = |read: fn(&Constraints) -> Option<u64>| {
            self.schema.constraints.as_deref().and_then(read)
        };
        match self.form().filter(|_| !self.is_supplied())? {
            Form::List(_) => Some(("maxItems", limit(|limits| limits.max_items))),
            Form::Map(_) => Some(("maxProperties", limit(|limits| limits.max_properties))),
            Form::Scalar(Scalar::IntOrString) if !self.release.since(34) => None,
            Form::Scalar(Scalar::String | Scalar::Bytes | Scalar::IntOrString) => {
                Some(("maxLength", limit(|limits| limits.max_length)))
            }
            _ => None,
        }
    }

    /// The most items, entries or bytes that the server reckons with.
    pub(super) fn max_size(self) -> u64 {
        if let Role::Text(bytes) = self.role {
            return bytes;
        }
        let Some(form) = self.form() else { return 0 };
        match (form, self.bound().and_then(|(_, limit)| limit)) {
            (Form::Scalar(Scalar::String | Scalar::IntOrString), Some(limit)) => {
                limit.saturating_mul(BYTES_PER_CHARACTER)
            }
            (_, Some(limit)) => limit,
            (Form::List(item), None) => CONTENT_BYTES / (item.min_json_bytes() + 1),
            (Form::Map(value), None) => CONTENT_BYTES / (value.min_json_bytes() + 6),
            (Form::Scalar(Scalar::String), None) => self.longest_choice().unwrap_or(CONTENT_BYTES),
            (Form::Scalar(Scalar::Bytes | Scalar::IntOrString), None) => CONTENT_BYTES,
            (Form::Scalar(Scalar::Duration | Scalar::DateTime), None) => 32,
            (Form::Scalar(Scalar::Date), None) => 12,
            (Form::Object | Form::Scalar(Scalar::Bool | Scalar::Int | Scalar::Double), None) => 0,
        }
    }

    fn longest_choice(self) -> Option<u64> {
        let choices = self.schema.constraints.as_ref()?.allowed.iter();
        choices.map(|choice| choice.as_str().map_or(0, str::len) as u64).max()
    }

    /// How many such values fit in one request.
    pub fn max_occurrences(self) -> u64 {
        REQUEST_BYTES / (self.min_json_bytes() + 1)
    }

    fn min_json_bytes(self) -> u64 {
        match self.form() {
            Some(Form::Object) if !self.is_supplied() => 2 + self.min_required_bytes(),
            Some(Form::Scalar(Scalar::IntOrString | Scalar::Int | Scalar::Double)) => 1,
            Some(Form::Scalar(Scalar::Duration)) => 3,
            Some(Form::Scalar(Scalar::Bool)) => 4,
            Some(Form::Scalar(Scalar::Date)) => 12,
            Some(Form::Scalar(Scalar::DateTime)) => 21,
            _ => 2,
        }
    }

    fn min_required_bytes(self) -> u64 {
        let mut required: Vec<_> = self.schema.required.iter().collect();
        required.sort_unstable();
        required.dedup();
        let bytes = |name: &str| {
            let field = self.property(name).filter(|field| field.is_typed())?;
            let is_written = field.is_supplied() || field.schema.default.is_none();
            is_written.then(|| name.len() as u64 + field.min_json_bytes() + 4)
        };
        required.into_iter().filter_map(|name| bytes(name)).sum()
    }
}

/// Only a schema that declares all of these keeps its own `metadata` in rules.
fn declares_identity(schema: &Schema) -> bool {
    let declares = |schema: &Schema, key, ty| {
        schema.properties.get(key).is_some_and(|field| field.ty == Some(ty))
    };
    let is_text = |schema, key| declares(schema, key, Declared::String);
    is_text(schema, "apiVersion")
        && is_text(schema, "kind")
        && declares(schema, "metadata", Declared::Object)
        && schema
            .properties
            .get("metadata")
            .is_some_and(|metadata| is_text(metadata, "name") && is_text(metadata, "generateName"))
}
