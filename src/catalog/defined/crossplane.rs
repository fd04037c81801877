//! The CRDs of an XRD's composite resource, and of its claim.
//!
//! Upstream: github.com/crossplane/crossplane-runtime/pkg/xcrd/crd.go.

use std::sync::LazyLock;

use serde_json::{Value as Json, json};

use super::part::{self, Part};
use crate::finding::{Finding, Findings, Rule};
use crate::object::TypeMeta;
use crate::tree::{Document, Node};

/// A name is also the value of a label.
const MAX_NAME_LENGTH: i64 = 63;

static ADDED: LazyLock<Json> =
    LazyLock::new(|| part::data(include_str!("../../../rules/kinds/crossplane.yaml")));

pub fn crds(xrd: Node, findings: &mut Findings) -> Vec<Document> {
    let Some(spec) = xrd.get("spec").filter(|spec| spec.is_map()) else { return Vec::new() };
    let default = if TypeMeta::of(xrd).version == "v1" { "LegacyCluster" } else { "Namespaced" };
    let (scope, added) = match spec.str_at(&["scope"]).unwrap_or(default) {
        "LegacyCluster" => ("Cluster", &ADDED["legacy"]),
        "Cluster" => ("Cluster", &ADDED["modern"]),
        _ => ("Namespaced", &ADDED["modern"]),
    };
    let scope = Part::from(json!(scope)).due_to(spec.get("scope").unwrap_or(spec));
    let composite = crd_spec(spec, scope, added).with_copies(Some(spec), &["names"]);
    let mut crds = vec![part::crd(xrd, xrd.at(&["metadata", "name"]).map(Part::from), composite)];

    if let Some(names) = spec.get("claimNames").filter(|names| names.is_map()) {
        findings.extend(shared_name(spec, names));
        let name = format!(
            "{}.{}",
            names.str_at(&["plural"]).unwrap_or_default(),
            spec.str_at(&["group"]).unwrap_or_default()
        );
        let claim =
            crd_spec(spec, json!("Namespaced").into(), &ADDED["claim"]).with("names", names);
        crds.push(part::crd(xrd, Some(json!(name).into()), claim));
    }
    crds
}

/// The usual help for a deprecated version names the next, which cannot hold a legacy XRD.
pub fn advise_on_version(object: Node, findings: &mut Findings) {
    for finding in findings.iter_mut().filter(|finding| finding.rule == Rule::DeprecatedApi) {
        let meta = TypeMeta::of(object);
        let is_legacy = object.str_at(&["spec", "scope"]).is_none_or(|it| it == "LegacyCluster");
        if meta.kind != super::XRD_KIND || meta.version != "v1" || !is_legacy {
            return;
        }
        finding.help = Some(match object.at(&["spec", "claimNames"]) {
            Some(_) => "keep `v1` while the XRD has `claimNames`, since `v2` refuses claims".into(),
            None => {
                "use `v2` only for a new XRD: it has other scopes, and a scope cannot change".into()
            }
        });
    }
}

fn shared_name(spec: Node, claim_names: Node) -> Option<Finding> {
    ["kind", "plural", "singular", "listKind"].into_iter().find_map(|key| {
        let (claim, composite) = (claim_names.get(key)?, spec.at(&["names", key])?);
        if claim != composite || claim.as_str().is_none_or(str::is_empty) {
            return None;
        }
        let message = format!("the claim and its composite resource have the same `{key}`");
        let finding = Finding::error(Rule::InvalidCrd, claim, message);
        Some(finding.related(composite, "the composite's").help("give the claim names of its own"))
    })
}

fn crd_spec<'a>(spec: Node<'a>, scope: Part<'a>, added: &Json) -> Part<'a> {
    let crd_spec = Part::map(vec![("scope".into(), scope)])
        .with_copies(Some(spec), &["group", "conversion", "versions"])
        .due_to(spec);
    let Some(versions) = spec.get("versions").filter(|it| it.is_list()) else { return crd_spec };
    let entries = versions.items().map(|entry| version(entry, added));
    crd_spec.with("versions", Part::list(entries.collect()).due_to(versions))
}

fn version<'a>(entry: Node<'a>, added: &Json) -> Part<'a> {
    if !entry.is_map() {
        return entry.into();
    }
    let kept = ["name", "served", "deprecated", "deprecationWarning", "additionalPrinterColumns"];
    let subresources =
        Part::from(json!({"status": {}})).with_copies(entry.get("subresources"), &["scale"]);
    let mut version = Part::map(Vec::new())
        .with_copies(Some(entry), &kept)
        .with("subresources", subresources)
        .due_to(entry);
    if let Some(referenceable) = entry.get("referenceable") {
        version = version.with("storage", referenceable);
    }
    if let Some(written) = entry.at(&["schema", "openAPIV3Schema"]) {
        let schema = Part::map(vec![("openAPIV3Schema".into(), root(written, added))]);
        version = version.with("schema", schema);
    }
    version
}

/// Crossplane takes only some keywords of the written schema's top two levels.
fn root<'a>(written: Node<'a>, added: &Json) -> Part<'a> {
    let [spec, status] = ["spec", "status"].map(|key| written.at(&["properties", key]));
    let name_limit = written.at(&["properties", "metadata", "properties", "name", "maxLength"]);
    let max_length = name_limit.and_then(Node::as_int).unwrap_or(i64::MAX).min(MAX_NAME_LENGTH);
    let name = json!({"type": "string", "maxLength": max_length});
    let properties = Part::from(json!({
        "apiVersion": {"type": "string"},
        "kind": {"type": "string"},
        "metadata": {"type": "object", "properties": {"name": name}},
    }))
    .with("spec", section(spec, added).with_copies(spec, &["x-kubernetes-preserve-unknown-fields"]))
    .with("status", section(status, &ADDED["status"]));
    Part::from(json!({"type": "object", "required": ["spec"]}))
        .with_copies(Some(written), &["description", "x-kubernetes-validations"])
        .with("properties", properties)
        .due_to(written)
}

fn section<'a>(written: Option<Node<'a>>, added: &Json) -> Part<'a> {
    let properties = match written.and_then(|written| written.get("properties")) {
        Some(properties) if !properties.is_null() => Part::opened(properties),
        _ => Part::map(Vec::new()),
    };
    let section = Part::from(json!({"type": "object"}))
        .with_copies(written, &["description", "required", "oneOf", "x-kubernetes-validations"])
        .with("properties", properties.with_all(added));
    match written {
        Some(written) => section.due_to(written),
        None => section,
    }
}
