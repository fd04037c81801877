//! The one walk over an object and its schema.
//!
//! Upstream: k8s.io/apimachinery/pkg/runtime/serializer/json/json.go.

use super::crd::{self, Crd};
use super::go_scalars;
use super::misplaced::Outermost;
use super::structural::Structural;
use super::wording::type_mismatch;
use crate::catalog::embedded::object_meta;
use crate::finding::{Finding, Findings};
use crate::object::{DocumentKind, Release};
use crate::schema::{KindSchema, Recursion, Schema, Type};
use crate::tree::{Edit, Node, Value};

/// How the server reads a part of an object. All but the last are read as Go's types.
#[derive(Clone, Copy)]
pub enum Reading<'a> {
    BuiltIn(&'a KindSchema, Release),
    /// The `metadata` of any other object.
    Metadata,
    /// A CustomResourceDefinition.
    Crd(Crd<'a>),
    /// A custom resource, which is pruned and defaulted.
    Structural(Structural<'a>),
}

pub struct Decoder<'a> {
    /// Where the search for a misplaced key's home ends.
    pub outermost: Outermost<'a>,
    pub document_kind: DocumentKind,
    pub edits: Vec<Edit>,
    pub findings: &'a mut Findings,
}

impl<'a> Decoder<'a> {
    pub fn new(
        outermost: Outermost<'a>,
        document_kind: DocumentKind,
        findings: &'a mut Findings,
    ) -> Self {
        Self { outermost, document_kind, edits: Vec::new(), findings }
    }

    #[inline(always)]
    pub fn value(&mut self, node: Node, schema: &Schema, reading: Reading) {
        if node.is_opaque() || is_plain_string(node, schema) {
            return;
        }
        match reading {
            Reading::Structural(structural) => self.structural_value(node, schema, structural),
            _ => self.go_value(node, schema, reading),
        }
    }

    fn structural_value(&mut self, node: Node, schema: &Schema, structural: Structural) {
        if structural.checks_types() && !self.check_structural_type(node, schema) {
            self.edits.push(Edit::MarkOpaque(node.id()));
        } else if node.is_map() {
            self.structural_map(node, schema, structural);
        } else if node.is_list() {
            self.list(node, schema, Reading::Structural(structural));
        }
    }

    fn go_value(&mut self, node: Node, schema: &Schema, reading: Reading) {
        match (node.value(), schema.ty) {
            // Null leaves a Go value at zero, as an item or a map's value too.
            (Value::Null, _) => {}
            (Value::Map, Some(Type::Object)) => self.go_map(node, schema, reading),
            (Value::List, Some(Type::Array)) => self.list(node, schema, reading),
            _ => {
                if let Some(recursion) = &schema.recursion {
                    self.recursive_value(node, schema, recursion, reading);
                } else if let Some(finding) = go_scalars::mistake(node, schema) {
                    self.refuse(node, schema, finding, reading);
                }
            }
        }
    }

    fn recursive_value(
        &mut self,
        node: Node,
        schema: &Schema,
        recursion: &Recursion,
        reading: Reading,
    ) {
        match (node.value(), recursion.alternative, reading) {
            (Value::Map, Some(_), Reading::Crd(crd)) => {
                self.go_map(node, recursion.schema(), Reading::Crd(crd.lax()))
            }
            (Value::Map, ..) => self.go_map(node, recursion.schema(), reading),
            (Value::Bool(_), Some(Type::Boolean), _) | (Value::List, Some(Type::Array), _) => {}
            _ => {
                let any_map = Schema { ty: Some(Type::Object), ..Schema::default() };
                self.refuse(node, schema, type_mismatch(node, &any_map), reading);
            }
        }
    }

    fn go_map(&mut self, map: Node, schema: &Schema, reading: Reading) {
        let is_crd = matches!(reading, Reading::Crd(_));
        for field in map.fields() {
            if self.is_patch_directive(field) {
                continue;
            }
            if is_crd && is_own_metadata(field) {
                self.value(field, object_meta(), Reading::Metadata);
                continue;
            }
            match schema.of_field(field) {
                None => self.undeclared_in_struct(field, schema, reading),
                Some(declared) if !field.is_null() => self.value(field, declared, reading),
                // The rules for a CRD then need not tell a null from a field that is unset.
                Some(_) if is_crd && !schema.is_free_form_map() => {
                    self.edits.push(Edit::Remove(field.id()));
                }
                Some(_) => {}
            }
        }
    }

    pub fn structural_map(&mut self, map: Node, schema: &Schema, structural: Structural) {
        let outer = structural.within(schema);
        // A null waits for the unknown keys, since a badly indented one may be its value.
        let (mut corrected, mut nulls) = (Vec::new(), Vec::new());
        for field in map.fields() {
            if self.is_patch_directive(field) {
                continue;
            }
            let inner = self.enter_field(field, schema, outer);
            match schema.of_field(field) {
                None => corrected.extend(self.prune(field, schema, outer)),
                Some(declared) if field.is_null() => nulls.push((field, declared, inner)),
                Some(declared) => self.value(field, declared, Reading::Structural(inner)),
            }
        }
        for (field, declared, inner) in nulls {
            if !corrected.iter().any(|key| key == field.key()) {
                self.null_field(field, declared, schema, inner);
            }
        }
        self.add_defaults(map, schema, &corrected, outer);
    }

    fn is_patch_directive(&self, field: Node) -> bool {
        self.document_kind == DocumentKind::Patch && is_directive_key(field.key())
    }

    fn list(&mut self, list: Node, schema: &Schema, reading: Reading) {
        let reading = match reading {
            Reading::Structural(outer) => Reading::Structural(outer.within(schema)),
            other => other,
        };
        for item in list.items() {
            if self.document_kind == DocumentKind::Patch && is_patch_item(item, reading) {
                continue;
            }
            match (&schema.items, reading) {
                (Some(items), Reading::Structural(_)) if item.is_null() => {
                    if !self.default_null(item, items) {
                        self.value(item, items, reading);
                    }
                }
                (Some(items), _) => self.value(item, items, reading),
                (None, Reading::Structural(structural)) => self.undescribed_item(item, structural),
                (None, _) => {}
            }
        }
    }

    /// Reports a value that Go cannot read as its type.
    #[cold]
    fn refuse(&mut self, node: Node, schema: &Schema, mut finding: Finding, reading: Reading) {
        if let Reading::Crd(_) = reading {
            crd::adapt_mistake(&mut finding, node, schema);
        }
        self.edits.push(Edit::MarkOpaque(node.id()));
        self.findings.push(finding);
    }
}

/// Most values are such, and every reading takes them.
fn is_plain_string(node: Node, schema: &Schema) -> bool {
    node.is_str() && schema.ty == Some(Type::String) && schema.format.is_none()
}

fn is_own_metadata(field: Node) -> bool {
    field.key() == "metadata" && !field.is_null() && field.ancestors().count() == 2
}

fn is_directive_key(key: &str) -> bool {
    matches!(key, "$patch" | "$retainKeys")
        || key.starts_with("$setElementOrder/")
        || key.starts_with("$deleteFromPrimitiveList/")
}

/// Whether an item of a list in a patch is an instruction, and no value. In a built-in kind, the
/// merge key beside a directive still has a type to be checked.
fn is_patch_item(item: Node, reading: Reading) -> bool {
    item.get("$patch").is_some()
        && (matches!(reading, Reading::Structural(_)) || item.fields().len() == 1)
}
