//! The CRD of a ConstraintTemplate's constraints.
//!
//! Upstream: github.com/open-policy-agent/frameworks/constraint/pkg/client/crds/crds.go and
//! schema.go, and constraint/pkg/schema/transform.go.

use std::sync::LazyLock;

use serde_json::{Value as Json, json};

use super::part::{self, Part};
use crate::finding::{Finding, Findings, Rule, replace_value};
use crate::object::TypeMeta;
use crate::text::quoted;
use crate::tree::{Document, Node};

const GROUP: &str = "constraints.gatekeeper.sh";
const PRESERVES: &str = "x-kubernetes-preserve-unknown-fields";

static ADDED: LazyLock<Json> =
    LazyLock::new(|| part::data(include_str!("../../../rules/kinds/gatekeeper.yaml")));

pub fn crds(template: Node, findings: &mut Findings) -> Vec<Document> {
    let Some(kind) = template.at(&["spec", "crd", "spec", "names", "kind"]) else {
        return Vec::new();
    };
    let plural = kind.as_str().unwrap_or_default().to_lowercase();
    findings.extend(wrong_name(template, kind, &plural));
    let names = Part::map(vec![("kind".into(), kind.into())])
        .with("plural", Part::from(json!(plural)).due_to(kind))
        .with_copies(kind.parent(), &["shortNames"]);
    let schema = Part::map(vec![("openAPIV3Schema".into(), root(template))]);
    let versions = [("v1beta1", true), ("v1alpha1", false)].map(|(name, storage)| {
        let version = json!({
            "name": name, "served": true, "storage": storage, "subresources": {"status": {}},
        });
        Part::from(version).with("schema", schema.clone())
    });
    let spec = Part::from(json!({"group": GROUP, "scope": "Cluster"}))
        .with("names", names)
        .with("versions", Part::list(versions.into()));
    let name = Part::from(json!(format!("{plural}.{GROUP}"))).due_to(kind);
    vec![part::crd(template, Some(name), spec)]
}

fn wrong_name(template: Node, kind: Node, wanted: &str) -> Option<Finding> {
    let name = template.at(&["metadata", "name"])?;
    if name.as_str()?.eq_ignore_ascii_case(wanted) {
        return None;
    }
    let message = "a ConstraintTemplate's name must be its kind in lower case";
    Some(
        Finding::error(Rule::InvalidCrd, name, message)
            .related(kind, "the kind")
            .help(format!("name it {}", quoted(wanted)))
            .fix(replace_value(name, wanted.into(), false)),
    )
}

fn root(template: Node) -> Part {
    let validation = template.at(&["spec", "crd", "spec", "validation"]);
    let field = |key| validation?.get(key).filter(|field| !field.is_null());
    let is_legacy = match field("legacySchema").and_then(Node::as_bool) {
        Some(is_legacy) => is_legacy,
        None => TypeMeta::of(template).version != "v1",
    };
    let mut fields = Part::from(ADDED["spec"].clone());
    match (field("openAPIV3Schema"), is_legacy) {
        (Some(schema), true) => fields = fields.with("parameters", legacy(schema)),
        (Some(schema), false) => fields = fields.with("parameters", schema),
        (None, true) => fields = fields.with("parameters", json!({PRESERVES: true})),
        (None, false) => {}
    }
    let name = json!({"type": "string", "maxLength": 63});
    let properties = Part::from(json!({
        "metadata": {"type": "object", "properties": {"name": name}},
        "status": {PRESERVES: true},
    }))
    .with("spec", Part::from(json!({"type": "object"})).with("properties", fields));
    Part::from(json!({"type": "object"})).with("properties", properties)
}

/// A legacy schema need not be structural, so each of its maps keeps unknown fields.
fn legacy(schema: Node) -> Part {
    let mut part = Part::opened(schema);
    match schema.str_at(&["type"]).unwrap_or_default() {
        "" | "object" => part = part.with(PRESERVES, json!(true)),
        "array" if !schema.get("items").is_some_and(|it| it.is_map() || it.is_list()) => {
            part = part.with("items", json!({PRESERVES: true}));
        }
        _ => {}
    }
    for keyword in schema.fields().filter(|keyword| keyword.is_map()) {
        let inner = match keyword.key() {
            "items" | "additionalProperties" => legacy(keyword),
            "properties" => {
                let fields = keyword.fields().map(|field| (field.key().into(), legacy(field)));
                Part::map(fields.collect()).due_to(keyword)
            }
            _ => continue,
        };
        part = part.with(keyword.key(), inner);
    }
    part
}
