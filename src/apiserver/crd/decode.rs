//! Unknown fields and wrong types in a CRD. Nulls are removed, as the server reads them as unset.

use std::sync::Arc;

use base64::Engine;
use base64::engine::{GeneralPurpose, general_purpose::PAD};

use super::Crd;
use super::layout::{DEFINITION, Fields, KEYWORDS, Kind};
use crate::apiserver::decode::decode_metadata;
use crate::apiserver::decode::wording::{self, surplus_field};
use crate::finding::{Finding, Findings, Rule, Severity};
use crate::go;
use crate::object::Release;
use crate::schema::{Schema, Type};
use crate::tree::{Document, Edit, Node, Value};

pub fn decode(document: &mut Document, release: Release, findings: &mut Findings) {
    let is_v1beta1 = Crd::new(document.root()).is_v1beta1;
    let mut decoder = Decoder { release, is_v1beta1, edits: Vec::new(), findings };
    decoder.value(document.root(), DEFINITION, Around { outer: &[], is_strict: true });
    let edits = decoder.edits;
    document.apply(edits);
}

/// Reads base64 as Go does, which skips line breaks.
pub fn base64_bytes(text: &str) -> Option<Vec<u8>> {
    let config = PAD.with_decode_allow_trailing_bits(true);
    let engine = GeneralPurpose::new(&base64::alphabet::STANDARD, config);
    engine.decode(text.replace(['\r', '\n'], "")).ok()
}

struct Decoder<'f> {
    release: Release,
    is_v1beta1: bool,
    edits: Vec<Edit>,
    findings: &'f mut Findings,
}

#[derive(Clone, Copy)]
struct Around {
    /// The fields of the enclosing map, if it has fixed ones.
    outer: &'static Fields,
    /// Below `items` and `additionalProperties`, the server drops unknown keys without a word.
    is_strict: bool,
}

impl Decoder<'_> {
    fn value(&mut self, node: Node, kind: Kind, around: Around) {
        if node.is_opaque() {
            return;
        }
        let lax = Around { is_strict: false, ..around };
        match (kind, node.value()) {
            (Kind::Metadata, _) => decode_metadata(node, &mut self.edits, self.findings),
            (Kind::Any, _)
            | (_, Value::Null)
            | (Kind::Text, Value::Str(_))
            | (Kind::Bool | Kind::SchemaOrBool, Value::Bool(_))
            | (Kind::Int64 | Kind::Number, Value::Int(_))
            | (Kind::Number, Value::Float(_))
            | (Kind::Bytes | Kind::Items, Value::List) => {}
            (Kind::Int32, Value::Int(number)) => {
                self.demand(node, i32::try_from(number).is_ok(), "fit in 32 bits");
            }
            (Kind::Bytes, Value::Str(text)) => {
                self.demand(node, base64_bytes(text).is_some(), "be base64");
            }
            (Kind::Time, Value::Str(text)) => {
                let is_time = go::time::parse_rfc3339(text).is_some();
                self.demand(node, is_time, "be a time such as \"2030-01-31T12:00:00Z\"");
            }
            (Kind::Struct(fields), Value::Map) => self.fields(node, fields, around),
            (Kind::Schema, Value::Map) => self.fields(node, KEYWORDS, around),
            (Kind::SchemaOrBool | Kind::Items, Value::Map) => self.fields(node, KEYWORDS, lax),
            (Kind::List(inner), Value::List) => {
                node.items().for_each(|item| self.value(item, *inner, around));
            }
            (Kind::Map(inner), Value::Map) => {
                let around = Around { outer: &[], ..around };
                node.fields().for_each(|field| self.value(field, *inner, around));
            }
            _ => self.mismatch(node, kind),
        }
    }

    fn fields(&mut self, map: Node, fields: &'static Fields, around: Around) {
        for field in map.fields() {
            let declared = fields.iter().find(|(key, _)| *key == field.key());
            match declared.and_then(|(_, kind)| self.available(*kind)) {
                Some(_) if field.is_null() => self.edits.push(Edit::Remove(field.id())),
                Some(kind) => self.value(field, kind, Around { outer: fields, ..around }),
                None => self.unknown(field, fields, declared.map(|(_, kind)| *kind), around),
            }
        }
    }

    fn available(&self, kind: Kind) -> Option<Kind> {
        match kind {
            Kind::Since(minor, inner) => self.release.since(minor).then_some(*inner),
            Kind::V1(inner) => (!self.is_v1beta1).then_some(*inner),
            Kind::V1beta1(inner) => self.is_v1beta1.then_some(*inner),
            other => Some(other),
        }
    }

    fn demand(&mut self, node: Node, holds: bool, demand: &str) {
        if !holds {
            let message = format!("{} must {demand}, but is {}", node.name(), node.show());
            self.findings.push(Finding::error(Rule::InvalidValue, node, message));
            self.edits.push(Edit::MarkOpaque(node.id()));
        }
    }

    fn mismatch(&mut self, node: Node, kind: Kind) {
        let mut finding = wording::type_mismatch(node, &self.outline(kind, 0));
        let is_in_list = || node.parent().and_then(|map| map.str_at(&["type"])) == Some("array");
        if matches!(kind, Kind::Items) && !is_in_list() {
            finding.severity = Severity::Warning;
        }
        let help = match (node.key(), kind) {
            ("type", Kind::Text) if node.is_list() => {
                Some("write one type; `nullable` and `x-kubernetes-int-or-string` allow more")
            }
            ("exclusiveMinimum" | "exclusiveMaximum", Kind::Bool) => {
                Some("put the number in `minimum` or `maximum`, and write `true` here")
            }
            ("required", Kind::List(_)) if node.as_bool().is_some() => {
                Some("list the field's name in the `required` of the object that holds it")
            }
            (_, Kind::Schema) if node.parent().is_some_and(|map| map.key() == "properties") => {
                Some("each key in `properties` names a field, and holds that field's schema")
            }
            _ => None,
        };
        finding.help = help.map(String::from).or(finding.help);
        self.findings.push(finding);
        self.edits.push(Edit::MarkOpaque(node.id()));
    }

    /// `gated` is the field's kind in another release or API version.
    fn unknown(
        &mut self,
        field: Node,
        fields: &'static Fields,
        gated: Option<Kind>,
        around: Around,
    ) {
        let is_vendors = field.key().starts_with("x-") && !field.key().starts_with("x-k");
        if !around.is_strict && is_vendors {
            return self.edits.push(Edit::Remove(field.id()));
        }
        if !around.is_strict && self.findings.is_full() {
            let mut finding = surplus_field(field, &mut self.edits);
            finding.severity = Severity::Warning;
            return self.findings.push(finding);
        }
        let [own, outer] = [fields, around.outer].map(|known| self.outline(Kind::Struct(known), 2));
        let mut edits = Vec::new();
        let outer_map = field.ancestors().skip(2).find(|node| node.is_map());
        let outermost = outer_map.map(|node| wording::Outermost { node, schema: &outer });
        let mut finding = wording::unknown_field(field, &own, outermost, &mut edits);
        let is_renamed = edits.iter().any(|edit| matches!(edit, Edit::Rename(..)));
        if !is_renamed && let Some(help) = remedy(field.key(), gated, is_vendors) {
            finding.help = Some(help);
        }
        if !around.is_strict {
            finding.severity = Severity::Warning;
            finding = finding.note("at this depth the server drops the key without a word");
            edits = vec![Edit::Remove(field.id())];
        }
        self.edits.extend(edits);
        self.findings.push(finding);
    }

    /// As much of a schema as the shared wording needs.
    fn outline(&self, kind: Kind, depth: usize) -> Schema {
        let mut schema = Schema::default();
        schema.ty = Some(match kind {
            Kind::Text | Kind::Bytes | Kind::Time => Type::String,
            Kind::Bool => Type::Boolean,
            Kind::Int32 | Kind::Int64 => Type::Integer,
            Kind::Number => Type::Number,
            Kind::List(item) => {
                schema.items = Some(Arc::new(self.outline(*item, depth)));
                Type::Array
            }
            Kind::Struct(fields) if depth > 0 => {
                let field = |(key, kind): &(&str, Kind)| {
                    Some(((*key).into(), Arc::new(self.outline(self.available(*kind)?, depth - 1))))
                };
                schema.properties = fields.iter().filter_map(field).collect();
                Type::Object
            }
            _ => Type::Object,
        });
        schema
    }
}

fn remedy(key: &str, gated: Option<Kind>, is_vendors: bool) -> Option<String> {
    let help = match (gated, key) {
        (Some(Kind::Since(minor, _)), _) => {
            return Some(format!("this field was added in Kubernetes {}", Release(minor)));
        }
        (Some(Kind::V1(_)), _) => "this field belongs to apiextensions.k8s.io/v1",
        (Some(_), "version") => "this is v1beta1's field; list the version in `versions`",
        (Some(_), "validation") => "this is v1beta1's field; give each of `versions` a `schema`",
        (Some(_), "webhookClientConfig" | "conversionReviewVersions") => {
            "this is v1beta1's field; write `webhook`, with `clientConfig` and \
             `conversionReviewVersions` in it"
        }
        (Some(_), _) => "this is v1beta1's place for it; move it into each of `versions`",
        (None, "const") => "a CRD has no `const`; write an `enum` with one value",
        (None, "examples") => "a CRD takes a single `example`",
        (None, "if" | "then" | "else" | "contains" | "propertyNames" | "dependentRequired") => {
            "a CRD lacks this keyword; write a rule in `x-kubernetes-validations`"
        }
        _ if is_vendors => "remove it: a CRD takes no extensions but `x-kubernetes-*`",
        _ => return None,
    };
    Some(help.into())
}
