//! Makes an object what the server would store: pruned, without stray nulls, typed and defaulted.

use super::decode_metadata_within;
use super::wording::{
    Outermost, surplus_field, type_mismatch, unknown_field, unknown_field_or_block,
};
use crate::finding::{Finding, Findings, Place, Rule, Severity};
use crate::object::DocumentKind;
use crate::schema::{Additional, KindSchema, Origin, Schema, Type};
use crate::tree::{Document, Edit, Node, Value};

const PATCH_DIRECTIVES: [&str; 4] =
    ["$patch", "$retainKeys", "$setElementOrder/", "$deleteFromPrimitiveList/"];

/// Reports unknown fields and wrong types, then prunes and defaults.
pub fn decode(
    object: &mut Document,
    kind: &KindSchema,
    extent: DocumentKind,
    findings: &mut Findings,
) {
    let root = object.root();
    let outermost = Outermost { node: root, schema: &kind.root };
    let mut decoder = Decoder { kind, outermost, extent, edits: Vec::new(), findings };
    decoder.map(root, &kind.root, Scope { keeps: Keeps::Declared, is_stored: true });
    let edits = decoder.edits;
    if !edits.is_empty() {
        object.apply(edits);
    }
}

/// Reports only the unknown fields of a value, which is left as it is.
pub fn unknown_fields(value: Node, schema: &Schema, kind: &KindSchema, findings: &mut Findings) {
    let outermost = Outermost { node: value, schema };
    let mut decoder =
        Decoder { kind, outermost, extent: DocumentKind::Object, edits: Vec::new(), findings };
    decoder.value(value, schema, Scope { keeps: Keeps::Declared, is_stored: false });
}

struct Decoder<'a> {
    kind: &'a KindSchema,
    outermost: Outermost<'a>,
    extent: DocumentKind,
    edits: Vec<Edit>,
    findings: &'a mut Findings,
}

#[derive(Clone, Copy)]
struct Scope {
    keeps: Keeps,
    /// False for a value that the server prunes and then throws away unjudged.
    is_stored: bool,
}

/// Which keys of a map survive pruning.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Keeps {
    Declared,
    /// The map preserves unknown fields, or is an item of a list that does.
    Undeclared,
    /// All of them at any depth: this is `metadata`, whose keys ObjectMeta decides.
    Metadata,
}

impl<'a> Decoder<'a> {
    fn value(&mut self, node: Node, schema: &'a Schema, scope: Scope) {
        if node.is_opaque() {
            return;
        }
        if scope.is_stored && scope.keeps != Keeps::Metadata && !self.has_type(node, schema) {
            return self.edits.push(Edit::MarkOpaque(node.id()));
        }
        if node.is_map() {
            self.map(node, schema, scope);
        } else if node.is_list() {
            self.list(node, schema, scope);
        }
    }

    fn has_type(&mut self, node: Node, schema: &Schema) -> bool {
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

    fn list(&mut self, list: Node, schema: &'a Schema, scope: Scope) {
        let scope = scope.within(schema);
        for item in list.items() {
            match &schema.items {
                _ if self.extent == DocumentKind::Patch && item.get("$patch").is_some() => {}
                Some(items) if item.is_null() && self.default_null(item, items) => {}
                Some(items) => self.value(item, items, scope),
                None if scope.keeps == Keeps::Declared => self.undescribed(item),
                None => {}
            }
        }
    }

    fn map(&mut self, map: Node, schema: &'a Schema, scope: Scope) {
        let scope = scope.within(schema);
        let is_root = std::ptr::eq(schema, &*self.kind.root);
        let (mut corrected, mut nulls) = (Vec::new(), Vec::new());
        for field in map.fields() {
            let (key, declared) = (field.key(), schema.field(field.key()));
            let mut inner = scope;
            if inner.keeps == Keeps::Undeclared {
                inner.keeps = Keeps::Declared;
            }
            if is_root && key == "status" && self.kind.has_status_subresource {
                inner.is_stored = false;
                self.edits.push(Edit::Remove(field.id()));
            }
            let is_resource = is_root || schema.embedded_resource;
            if is_resource && key == "metadata" {
                decode_metadata_within(self.outermost, field, &mut self.edits, self.findings);
                if !is_root && scope.is_stored && self.extent == DocumentKind::Object {
                    self.drop_empty_metadata(field, declared.map(AsRef::as_ref));
                }
                inner.keeps = Keeps::Metadata;
            }
            match declared {
                Some(declared) if field.is_null() => nulls.push((field, declared, inner)),
                Some(declared) => self.value(field, declared, inner),
                None if is_resource && matches!(key, "apiVersion" | "kind" | "metadata") => {}
                None => corrected.extend(self.undeclared(field, schema, scope)),
            }
        }
        for (field, declared, inner) in nulls {
            if !corrected.iter().any(|key| key == field.key()) {
                self.null(field, declared, schema, inner);
            }
        }
        if self.extent == DocumentKind::Object && scope.is_stored {
            for (key, default) in &schema.facts().defaults {
                let is_dropped = is_root && &**key == "status" && self.kind.has_status_subresource;
                if !is_dropped && map.get(key).is_none() && !corrected.contains(&key.to_string()) {
                    self.edits.push(Edit::Insert(map.id(), key.to_string(), default.clone()));
                }
            }
        }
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

    /// Judges a key that has no schema. Gives the key of its map that it was meant as, or meant for.
    fn undeclared(&mut self, field: Node, schema: &Schema, scope: Scope) -> Option<String> {
        let is_directive = || PATCH_DIRECTIVES.iter().any(|start| field.key().starts_with(start));
        let severity = match schema.additional {
            _ if scope.keeps == Keeps::Metadata => return None,
            _ if self.extent == DocumentKind::Patch && is_directive() => return None,
            Additional::Forbidden if scope.is_stored => Severity::Error,
            Additional::Unstated if scope.keeps == Keeps::Undeclared => return None,
            Additional::Unstated if !self.kind.keeps_unknown_fields => Severity::Error,
            Additional::Unstated if !schema.properties.is_empty() => Severity::Warning,
            _ => {
                self.undescribed(field);
                return None;
            }
        };
        let mut edits = Vec::new();
        let finding = match self.findings.is_full() {
            true => Some(surplus_field(field, &mut edits)),
            false => unknown_field_or_block(field, schema, self.outermost, &mut edits),
        };
        if severity == Severity::Warning {
            let note = "this CRD keeps unknown fields, so the API server stores it unchecked";
            self.findings.extend(finding.map(|mut finding| {
                finding.severity = severity;
                finding.note(note)
            }));
            return None;
        }
        self.findings.extend(finding);
        let map = field.parent()?;
        let corrected = edits.iter().find_map(|edit| match edit {
            Edit::Rename(_, key) => Some(key.clone()),
            Edit::InsertOpaque(into, key) if *into == map.id() => Some(key.clone()),
            Edit::MarkOpaque(id) => {
                map.fields().find(|holder| holder.id() == *id).map(|holder| holder.key().into())
            }
            _ => None,
        });
        self.edits.extend(edits);
        corrected
    }

    /// A value that is allowed but has no schema: the server keeps no key inside it.
    fn undescribed(&mut self, node: Node) {
        if self.kind.origin != Origin::Crd || self.kind.keeps_unknown_fields || node.is_opaque() {
            return;
        }
        node.items().for_each(|item| self.undescribed(item));
        for field in node.fields() {
            self.findings.push(unknown_field(field, &Schema::default(), None, &mut self.edits));
        }
    }

    fn default_null(&mut self, null: Node, schema: &Schema) -> bool {
        let default = schema.full_default().filter(|_| !schema.nullable);
        default.map(|default| self.edits.push(Edit::Replace(null.id(), default))).is_some()
    }

    /// A null in a map is kept, defaulted or dropped.
    fn null(&mut self, field: Node, schema: &'a Schema, map: &Schema, scope: Scope) {
        if self.extent == DocumentKind::Patch || !scope.is_stored || schema.nullable {
            return;
        }
        if self.kind.keeps_unknown_fields {
            return self.value(field, schema, scope);
        }
        if self.default_null(field, schema) {
            return;
        }
        self.edits.push(Edit::Remove(field.id()));
        // A required field is reported as missing instead.
        let is_required = map.required.iter().any(|key| **key == *field.key());
        if !is_required && scope.keeps != Keeps::Metadata && schema.ty.is_some() {
            let message = format!("{} has no value", field.name());
            self.findings.push(
                Finding::warning(Rule::TypeMismatch, Place::key(field), message)
                    .help("give it a value, or remove it")
                    .note("`kubectl apply` drops it, but server-side apply refuses it"),
            );
        }
    }
}

impl Scope {
    fn within(self, schema: &Schema) -> Self {
        match self.keeps {
            Keeps::Declared if schema.preserves_unknown_fields => {
                Self { keeps: Keeps::Undeclared, ..self }
            }
            _ => self,
        }
    }
}
