//! An object as it comes out: Kustomize rewrites its annotations, and prints it by way of JSON.
//!
//! Upstream: api/resource/resource.go.

use std::sync::Arc;

use crate::deploy::kustomize::build::model::object::{Object, Printed};
use crate::deploy::kustomize::build::read::folded::{is_folded, refolded};
use crate::deploy::kustomize::build::read::scalars::{is_stable_string, plain, text, timestamp};
use crate::deploy::kustomize::build::{Step, failure};
use crate::finding::{Fix, Place};
use crate::text::code;
use crate::tree::{Document, Node, NodeId, Style, Value};

/// The annotations that Kustomize takes for its own, and removes.
fn is_internal(key: &str) -> bool {
    let name = key.strip_prefix("internal.").unwrap_or(key).strip_prefix("config.kubernetes.io/");
    matches!(name, Some("path" | "index"))
        || matches!(key, "config.k8s.io/id" | "internal.config.kubernetes.io/id")
}

fn is_build_metadata(field: Node) -> bool {
    field.style() != Style::Supplied
        && matches!(
            field.key(),
            "config.kubernetes.io/origin" | "alpha.config.kubernetes.io/transformations"
        )
}

pub fn printed(object: &Object) -> &Printed {
    object.printed.get_or_init(|| {
        let mut document = object.document().clone();
        if let Some(annotations) = object.root().at(&["metadata", "annotations"]) {
            let is_kept = |field: &Node| !is_internal(field.key()) && !is_build_metadata(*field);
            let kept: Vec<_> = annotations.fields().filter(is_kept).map(Node::id).collect();
            let is_strings = annotations.fields().all(is_stable_string);
            if !is_strings || kept.is_empty() || kept.len() < annotations.fields().len() {
                let document = Arc::make_mut(&mut document);
                document.set_children(annotations.id(), &kept);
                stringify(document, object.root().id(), "annotations");
            }
        }
        let before = document.clone();
        retype(before.root(), &mut document);
        let checked = if object.is_reformatted { Ok(()) } else { check_keys(document.root()) };
        Printed { document, findings: checked.err().map(|it| *it).into_iter().collect() }
    })
}

/// Makes strings of the values of a map in an object's `metadata`, and removes it if it has none.
pub fn stringify(document: &mut Document, object: NodeId, key: &str) {
    let Some(map) = document.node(object).at(&["metadata", key]) else { return };
    if map.fields().len() == 0 {
        return document.remove(map.id());
    }
    let others = map.fields().filter(|field| !is_stable_string(*field));
    let texts: Vec<_> = others.map(|field| (field.id(), text(field).into_owned())).collect();
    texts.iter().for_each(|(id, text)| document.retype(*id, Value::Str(text)));
}

/// A date without quotes becomes a full time, and a value that is left out in braces an empty string.
fn retype(holder: Node, document: &mut Arc<Document>) {
    for node in holder.children() {
        match node.value() {
            Value::Map | Value::List => retype(node, document),
            Value::Str(text) if is_folded(node) => {
                if let Some(text) = refolded(text) {
                    Arc::make_mut(document).retype(node.id(), Value::Str(&text));
                }
            }
            _ if node.style() != Style::Plain => {}
            Value::Null if holder.style() == Style::Flow && node.span().is_empty() => {
                Arc::make_mut(document).retype(node.id(), Value::Str(""));
            }
            Value::Str(text) => {
                // In brackets, a colon gets it quotes before it is read as a time.
                let is_quoted = holder.style() == Style::Flow && text.contains(':');
                if let Some(time) = timestamp(text).filter(|time| time != text)
                    && !is_quoted
                {
                    Arc::make_mut(document).retype(node.id(), Value::Str(&time));
                }
            }
            _ => {}
        }
    }
}

/// Below the top, Kustomize cannot print a key that is not a string.
pub fn check_keys(node: Node) -> Step {
    for child in node.children() {
        let key = child.key();
        // The test that few keys pass comes first.
        if node.is_map()
            && (!matches!(plain(key), Value::Str(_)) || timestamp(key).is_some())
            && child.key_span().is_some()
            && child.raw_key() == key
            && node.parent().is_some()
        {
            let message =
                format!("Kustomize takes only strings as keys, and {} is none", code(key));
            let (source, replacement) = (child.key_source().clone(), format!("\"{key}\""));
            let fix = child.key_span().map(|span| Fix { source, span, replacement, is_safe: true });
            return Err(failure(Place::key(child), message, "put the key in quotes")
                .fix(fix)
                .into());
        }
        check_keys(child)?;
    }
    Ok(())
}
