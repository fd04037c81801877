//! The objects in a file.
//!
//! Upstream: api/resource/factory.go.

use std::collections::VecDeque;
use std::sync::Arc;

use super::parsed::Parsed;
use super::scalars::{is_empty, text_at, typed};
use crate::deploy::kustomize::build::model::object::Object;
use crate::deploy::kustomize::build::notes::Notes;
use crate::deploy::kustomize::build::{Step, failure, lacking};
use crate::finding::{Finding, Location, Place, Rule, Severity};
use crate::tree::Node;

pub struct Resources {
    pub objects: Vec<Arc<Object>>,
    pub notes: Arc<Notes>,
    /// As patches, in which a repeated key is no failure.
    pub patch_notes: Arc<Notes>,
    /// Whether it holds something that is no object.
    pub is_damaged: bool,
}

impl Resources {
    pub(super) fn of(parsed: &Parsed) -> Self {
        let mut findings = parsed.notes.findings.clone();
        let (mut objects, mut is_damaged) = (Vec::new(), parsed.is_broken);
        let documents: Vec<_> = parsed.documents.iter().map(typed).collect();
        let mut pending: VecDeque<_> = documents.iter().map(|it| (it.root(), Some(it))).collect();
        while let Some((node, whole)) = pending.pop_front() {
            if is_empty(node) {
                continue;
            }
            if let Err(finding) = check(node) {
                findings.push(*finding);
                is_damaged = true;
            } else if let Some(items) = list_items(node) {
                pending.extend(items.items().map(|item| (item, None)));
            } else {
                let document = whole.cloned().unwrap_or_else(|| Arc::new(node.to_document()));
                objects.push(Arc::new(Object::new(document, parsed.path.clone())));
            }
        }
        let patch_notes = Arc::new(Notes::of(findings.clone()));
        // Kustomize rewrites an object's own annotations, and refuses any other key that is repeated.
        for finding in findings.iter_mut().filter(|finding| finding.rule == Rule::DuplicateKey) {
            if !finding.path.as_ref().is_some_and(|path| path.starts_with("metadata.annotations["))
            {
                finding.severity = Severity::Error;
            }
        }
        Self { objects, notes: Arc::new(Notes::of(findings)), patch_notes, is_damaged }
    }
}

fn list_items(node: Node<'_>) -> Option<Node<'_>> {
    if text_at(node, &["kind"]).ends_with("List") { node.get("items") } else { None }
}

fn check(node: Node) -> Step {
    if !node.is_map() {
        let message = format!("this is {}, where Kustomize needs an object", node.type_name());
        let help = "write an object with `apiVersion`, `kind` and `metadata.name`, or do not list the file";
        return Err(failure(Location::of_key(node), message, help).into());
    }
    if let Some(items) = list_items(node).filter(|items| !items.is_list() && !items.is_null()) {
        let message = format!("`items` must be a list, but is {}", items.type_name());
        let finding = Finding::error(Rule::TypeMismatch, Place::key(items), message);
        return Err(finding.help("start each object with `- `").into());
    }
    check_identity(node)
}

pub fn check_identity(node: Node) -> Step {
    let kind = text_at(node, &["kind"]);
    if kind.is_empty() {
        return Err(lacking(node, "kind", "the object").into());
    }
    if kind.ends_with("List") || !text_at(node, &["metadata", "name"]).is_empty() {
        return Ok(());
    }
    let Some(metadata) = node.get("metadata") else {
        return Err(lacking(node, "metadata", "the object").help("add it, with a `name`").into());
    };
    let mut finding = lacking(metadata, "name", "`metadata`");
    if metadata.get("generateName").is_some() {
        finding = finding.help("Kustomize needs a `name`, even beside `generateName`");
    }
    Err(finding.into())
}
