//! Nulls and defaults in a custom resource.
//!
//! Upstream: k8s.io/apiextensions-apiserver/pkg/apiserver/schema/defaulting/algorithm.go, and
//! prunenulls.go beside it.

use super::structural::{Keeps, Structural};
use super::walk::{Decoder, Reading};
use crate::finding::{Finding, Place, Rule};
use crate::object::DocumentKind;
use crate::schema::Schema;
use crate::tree::{Edit, Node};

impl Decoder<'_> {
    /// Gives a map the defaults of the fields that it lacks. It does not lack those in `corrected`.
    pub fn add_defaults(
        &mut self,
        map: Node,
        schema: &Schema,
        corrected: &[String],
        structural: Structural,
    ) {
        if self.document_kind == DocumentKind::Patch || !structural.is_stored {
            return;
        }
        for (key, default) in &schema.facts().defaults {
            let is_there = map.get(key).is_some() || corrected.iter().any(|meant| *meant == **key);
            if !is_there && !structural.drops(schema, key) {
                self.edits.push(Edit::Insert(map.id(), key.to_string(), default.clone()));
            }
        }
    }

    /// Replaces a null with its default, and says whether it has one.
    pub fn default_null(&mut self, null: Node, schema: &Schema) -> bool {
        if schema.nullable {
            return false;
        }
        let Some(default) = schema.full_default() else { return false };
        self.edits.push(Edit::Replace(null.id(), default));
        true
    }

    /// A null in a map is kept, defaulted or dropped.
    pub fn null_field(
        &mut self,
        field: Node,
        schema: &Schema,
        map: &Schema,
        structural: Structural,
    ) {
        if self.document_kind == DocumentKind::Patch || !structural.is_stored || schema.nullable {
            return;
        }
        if structural.kind.keeps_unknown_fields {
            return self.value(field, schema, Reading::Structural(structural));
        }
        if self.default_null(field, schema) {
            return;
        }
        self.edits.push(Edit::Remove(field.id()));
        // A required field is reported as missing instead.
        let is_required = map.required.iter().any(|key| **key == *field.key());
        if !is_required && structural.keeps != Keeps::Metadata && schema.ty.is_some() {
            let message = format!("{} has no value", field.name());
            self.findings.push(
                Finding::warning(Rule::TypeMismatch, Place::key(field), message)
                    .help("give it a value, or remove it")
                    .note("`kubectl apply` drops it, but server-side apply refuses it")
                    .failing_server_side(),
            );
        }
    }
}
