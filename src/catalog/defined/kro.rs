//! The CRD of a ResourceGraphDefinition's instances.
//!
//! Upstream: github.com/kubernetes-sigs/kro/pkg/graph/crd/crd.go.

use serde_json::json;

use super::part::{self, Part};
use super::simple_schema;
use crate::finding::Findings;
use crate::object::plural_of;
use crate::tree::{Document, Node};

pub fn crds(graph: Node, findings: &mut Findings) -> Vec<Document> {
    let Some(schema) = graph.at(&["spec", "schema"]) else { return Vec::new() };
    let (Some(kind), Some(version)) = (schema.get("kind"), schema.get("apiVersion")) else {
        return Vec::new();
    };
    let plural = plural_of(kind.as_str().unwrap_or_default());
    let name = format!("{plural}.{}", schema.str_at(&["group"]).unwrap_or("kro.run"));
    let names = Part::map(vec![("kind".into(), kind.into())])
        .with("plural", Part::from(json!(plural)).due_to(kind))
        .with_copies(Some(schema), &["shortNames", "categories"]);

    // The types of `status` follow from expressions over other objects, and nobody applies it.
    let properties = Part::from(json!({
        "apiVersion": {"type": "string"},
        "kind": {"type": "string"},
        "metadata": {"type": "object"},
        "status": {"type": "object", "x-kubernetes-preserve-unknown-fields": true},
    }))
    .with("spec", simple_schema::expand(schema.get("spec"), schema.get("types"), findings));
    let root = Part::from(json!({"type": "object"})).with("properties", properties);
    let version =
        Part::from(json!({"served": true, "storage": true, "subresources": {"status": {}}}))
            .with("name", version)
            .with("schema", Part::map(vec![("openAPIV3Schema".into(), root)]))
            .with_copies(Some(schema), &["additionalPrinterColumns"]);
    let spec = Part::from(json!({"group": "kro.run", "scope": "Namespaced"}))
        .with_copies(Some(schema), &["group", "scope"])
        .with("names", names)
        .with("versions", Part::list(vec![version]))
        .due_to(schema);
    vec![part::crd(graph, Some(Part::from(json!(name)).due_to(kind)), spec)]
}
