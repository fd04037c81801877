//! What is special in decoding a CustomResourceDefinition: the depths at which the server is lax,
//! and remedies for what people bring along from JSON Schema and from v1beta1.
//!
//! Upstream: k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1/marshal.go.

use std::sync::Arc;

use super::misplaced::Outermost;
use super::walk::{Decoder, Reading};
use super::wording::{surplus_field, unknown_field};
use crate::catalog::embedded;
use crate::finding::{Finding, Rule, Severity};
use crate::object::{CRD_GROUP, CRD_KIND, Release, TypeMeta};
use crate::schema::{KindSchema, Schema, Type};
use crate::tree::{Edit, Node};

/// Where in a CRD the walk is.
#[derive(Clone, Copy)]
pub struct Crd<'a> {
    kind: &'a KindSchema,
    release: Release,
    /// Below `items` and `additionalProperties`, the server drops unknown keys without a word.
    is_strict: bool,
}

/// Where a field exists that this CRD's schema lacks.
#[derive(Clone, Copy)]
enum Elsewhere {
    Since(Release),
    InV1,
    InV1beta1,
}

/// The embedded schema for a CRD. One whose API version is not served is still decoded.
pub fn schema(crd: Node, release: Release) -> Arc<KindSchema> {
    let version = if TypeMeta::of(crd).version == "v1beta1" { "v1beta1" } else { "v1" };
    embedded::in_nearest_release(TypeMeta { group: CRD_GROUP, version, kind: CRD_KIND }, release)
        .expect("the table has both versions of CustomResourceDefinition")
}

impl<'a> Crd<'a> {
    pub fn new(kind: &'a KindSchema, release: Release) -> Self {
        Self { kind, release, is_strict: true }
    }

    pub fn lax(self) -> Self {
        Self { is_strict: false, ..self }
    }

    /// The name that the Go type around a field has in another API version.
    fn holder_in(self, version: &str, field: Node) -> Option<String> {
        let name = embedded::type_name(field.parent()?, self.kind)?.rsplit('.').next()?;
        Some(format!("apiextensions.{version}.{name}"))
    }

    fn elsewhere(self, field: Node) -> Option<Elsewhere> {
        let releases_in =
            |version| embedded::releases_with(&self.holder_in(version, field)?, field.key());
        match releases_in("v1") {
            Some(releases) if *releases.start() > Release::OLDEST => {
                Some(Elsewhere::Since(*releases.start()))
            }
            Some(_) => Some(Elsewhere::InV1),
            None => releases_in("v1beta1").map(|_| Elsewhere::InV1beta1),
        }
    }

    /// Schemas nest deeply and share their keywords, so an unknown key's home is sought only in the
    /// next map out.
    fn outermost<'n>(self, field: Node<'n>) -> Option<Outermost<'n>>
    where
        'a: 'n,
    {
        let node = field.ancestors().skip(2).find(|node| node.is_map())?;
        Some(Outermost { node, schema: self.kind.root.at(node)? })
    }
}

impl Decoder<'_> {
    #[cold]
    pub fn unknown_in_crd(&mut self, field: Node, map: &Schema, crd: Crd) {
        if !crd.is_strict && is_vendor_extension(field.key()) {
            return self.edits.push(Edit::Remove(field.id()));
        }
        let elsewhere = crd.elsewhere(field);
        // The table's v1beta1 ends with its removal, which is no reason to refuse a later field.
        if let Some(Elsewhere::Since(_)) = elsewhere
            && let Some(holder) = crd.holder_in("v1", field)
            && let Some(schema) = embedded::field_schema(&holder, field.key(), crd.release)
        {
            return self.value(field, &schema, Reading::Crd(crd));
        }
        let mut edits = Vec::new();
        let mut finding = if self.findings.is_full() {
            surplus_field(field, &mut edits)
        } else {
            unknown_field(field, map, crd.outermost(field), &mut edits)
        };
        let is_renamed = edits.iter().any(|edit| matches!(edit, Edit::Rename(..)));
        if !is_renamed && let Some(help) = remedy_for_key(field.key(), elsewhere) {
            finding.help = Some(help);
        }
        if !crd.is_strict {
            finding.severity = Severity::Warning;
            finding = finding.note("at this depth the server drops the key without a word");
            edits = vec![Edit::Remove(field.id())];
        }
        self.edits.extend(edits);
        self.findings.push(finding);
    }
}

/// Fits the finding for a value that Go cannot read to a CRD.
pub fn adapt_mistake(finding: &mut Finding, node: Node, schema: &Schema) {
    if finding.rule != Rule::TypeMismatch {
        finding.rule = Rule::InvalidValue;
        return;
    }
    // Go reads an `items` that is neither a map nor a list as unset, which only an array minds.
    let is_items =
        schema.recursion.as_ref().is_some_and(|own| own.alternative == Some(Type::Array));
    if is_items && node.parent().and_then(|map| map.str_at(&["type"])) != Some("array") {
        finding.severity = Severity::Warning;
    }
    if let Some(help) = remedy_for_value(node, schema) {
        finding.help = Some(help.into());
    }
}

fn remedy_for_value(node: Node, schema: &Schema) -> Option<&'static str> {
    let is_property = schema.recursion.as_ref().is_some_and(|own| own.alternative.is_none())
        && node.parent().is_some_and(|map| map.key() == "properties");
    Some(match (node.key(), schema.ty) {
        ("type", Some(Type::String)) if node.is_list() => {
            "write one type; `nullable` and `x-kubernetes-int-or-string` allow more"
        }
        ("exclusiveMinimum" | "exclusiveMaximum", Some(Type::Boolean)) => {
            "put the number in `minimum` or `maximum`, and write `true` here"
        }
        ("required", Some(Type::Array)) if node.as_bool().is_some() => {
            "list the field's name in the `required` of the object that holds it"
        }
        _ if is_property => "each key in `properties` names a field, and holds that field's schema",
        _ => return None,
    })
}

fn remedy_for_key(key: &str, elsewhere: Option<Elsewhere>) -> Option<String> {
    let help = match (elsewhere, key) {
        (Some(Elsewhere::Since(first)), _) => {
            return Some(format!("this field was added in Kubernetes {first}"));
        }
        (Some(Elsewhere::InV1), _) => "this field belongs to apiextensions.k8s.io/v1",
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
        _ if is_vendor_extension(key) => {
            "remove it: a CRD takes no extensions but `x-kubernetes-*`"
        }
        _ => return None,
    };
    Some(help.into())
}

fn is_vendor_extension(key: &str) -> bool {
    key.starts_with("x-") && !key.starts_with("x-k")
}
