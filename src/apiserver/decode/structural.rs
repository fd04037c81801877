//! A custom resource under its structural schema: its types, and which of its parts are stored.
//!
//! Upstream: k8s.io/apiextensions-apiserver/pkg/apiserver/schema/pruning/algorithm.go, and
//! objectmeta/algorithm.go beside it.

use super::walk::{Decoder, Reading};
use super::wording::type_mismatch;
use crate::catalog::embedded::object_meta;
use crate::finding::Severity;
use crate::object::DocumentKind;
use crate::schema::{KindSchema, Schema, Type};
use crate::tree::{Edit, Node, Value};

/// Where in a custom resource the walk is.
#[derive(Clone, Copy)]
pub struct Structural<'a> {
    pub kind: &'a KindSchema,
    pub keeps: Keeps,
    /// False for a value that the server prunes and then throws away unjudged.
    pub is_stored: bool,
}

/// Which keys of a map survive pruning.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Keeps {
    Declared,
    /// The map preserves unknown fields, or is an item of a list that does.
    Undeclared,
    /// All of them at any depth: this is `metadata`, whose keys ObjectMeta decides.
    Metadata,
}

impl Structural<'_> {
    pub fn within(self, schema: &Schema) -> Self {
        match self.keeps {
            Keeps::Declared if schema.preserves_unknown_fields => {
                Self { keeps: Keeps::Undeclared, ..self }
            }
            _ => self,
        }
    }

    pub fn checks_types(self) -> bool {
        self.is_stored && self.keeps != Keeps::Metadata
    }

    /// Whether a map with this schema has `apiVersion`, `kind` and `metadata`, declared or not.
    pub fn is_resource(self, map: &Schema) -> bool {
        self.is_root(map) || map.embedded_resource
    }

    /// Whether `key` is a `status` that only the subresource can set.
    pub fn drops(self, map: &Schema, key: &str) -> bool {
        self.is_root(map) && key == "status" && self.kind.has_status_subresource
    }

    fn is_root(self, map: &Schema) -> bool {
        std::ptr::eq(map, &*self.kind.root)
    }
}

impl Decoder<'_> {
    /// Reports a value of the wrong type, and says whether the server takes it.
    pub fn check_structural_type(&mut self, node: Node, schema: &Schema) -> bool {
        let is_taken = schema.takes_type_of(node);
        let passes_by_format = || match (node.value(), schema.ty) {
            (Value::List, Some(ty)) => ty != Type::Array,
            (Value::Str(_), Some(ty)) => ty != Type::String && !schema.int_or_string,
            _ => false,
        };
        if is_taken && (schema.format.is_none() || !passes_by_format()) {
            return true;
        }
        let mut finding = type_mismatch(node, schema);
        if is_taken {
            finding.severity = Severity::Warning;
            finding = finding.note("the API server lets this pass, but no controller can read it");
        }
        self.findings.push(finding);
        is_taken
    }

    /// Deals with a resource's `status` and `metadata`, and says how a field's value is read.
    #[inline]
    pub fn enter_field<'k>(
        &mut self,
        field: Node,
        map: &Schema,
        outer: Structural<'k>,
    ) -> Structural<'k> {
        let mut inner = outer;
        if inner.keeps == Keeps::Undeclared {
            inner.keeps = Keeps::Declared;
        }
        if !outer.is_resource(map) {
            return inner;
        }
        if outer.drops(map, field.key()) {
            inner.is_stored = false;
            self.edits.push(Edit::Remove(field.id()));
        }
        if field.key() == "metadata" {
            self.value(field, object_meta(), Reading::Metadata);
            if !outer.is_root(map) && outer.is_stored && self.document_kind == DocumentKind::Object
            {
                self.drop_empty_metadata(field, map.field("metadata").map(AsRef::as_ref));
            }
            inner.keeps = Keeps::Metadata;
        }
        inner
    }

    /// The server passes an embedded resource's metadata through Go types that omit what is empty.
    fn drop_empty_metadata(&mut self, metadata: Node, schema: Option<&Schema>) {
        let is_empty = |field: &Node| match field.value() {
            Value::Null | Value::Str("") => true,
            Value::Int(0) => field.key() == "generation",
            Value::List | Value::Map => field.children().len() == 0,
            _ => false,
        };
        let has_default = |key| {
            schema.and_then(|schema| schema.field(key)).is_some_and(|own| own.default.is_some())
        };
        let empty = metadata.fields().filter(is_empty).filter(|field| !has_default(field.key()));
        self.edits.extend(empty.map(|field| Edit::Remove(field.id())));
    }
}
