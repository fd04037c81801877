//! A JSON patch, put in a form that a schema can judge.

use std::sync::Arc;

use serde_json::json;

use super::PatchUse;
use crate::catalog::embedded::object_meta;
use crate::finding::{Finding, Rule};
use crate::object::TypeMeta;
use crate::schema::{KindSchema, Schema};
use crate::source::Span;
use crate::text;
use crate::tree::{Document, Edit, Node, Step, json_pointer};

const OPERATIONS: [&str; 6] = ["add", "remove", "replace", "move", "copy", "test"];

/// For each operation that sets a value, the merge patch that sets it. There are none where the
/// patch's targets are not all of one type. `schema_for` gives the schema of an object's kind.
pub fn as_merge_patches(
    operations: Node,
    usage: PatchUse,
    schema_for: impl Fn(Node) -> Option<Arc<KindSchema>>,
) -> Vec<Document> {
    let Some((api_version, kind)) = type_of(usage) else { return Vec::new() };
    let schema =
        schema_for(Document::supplied(&json!({"apiVersion": api_version, "kind": kind})).root());
    let merge_patch = |operation: Node| {
        operation.str_at(&["op"]).filter(|op| matches!(*op, "add" | "replace"))?;
        let steps = steps(operation.get("path")?, schema.as_ref().map(|kind| &*kind.root))?;
        let steps: Vec<Step> = steps.iter().map(|(key, span)| (key.as_deref(), *span)).collect();
        steps.first()?.0.filter(|first| !matches!(*first, "apiVersion" | "kind"))?;
        let mut patch = operation.get("value")?.nested_at(&steps);
        let typed = [("apiVersion", &api_version), ("kind", &kind)];
        patch.apply(
            typed
                .map(|(key, value)| {
                    Edit::Insert(patch.root().id(), key.into(), value.as_str().into())
                })
                .into(),
        );
        Some(patch)
    };
    // A patch may park a value under a made-up key, and move it from there.
    let moves = operations.items().any(|operation| operation.str_at(&["op"]) == Some("move"));
    operations.items().filter(|_| !moves).filter_map(merge_patch).collect()
}

/// Each step is a key, or `None` for an index.
fn steps(pointer: Node, mut schema: Option<&Schema>) -> Option<Vec<(Option<String>, Span)>> {
    let text = pointer.as_str().filter(|text| !text.contains("${") && text.len() < 1024)?;
    let written_at = pointer.raw().find(text).map(|offset| pointer.span().start as usize + offset);
    let (mut steps, mut offset) = (Vec::new(), 1);
    for step in text.strip_prefix('/')?.split('/') {
        let span = written_at
            .map_or(pointer.span(), |start| Span::new(start + offset, start + offset + step.len()));
        // The keys of a free-form map may be numbers.
        let is_index = (step == "-" || step.parse::<usize>().is_ok())
            && !schema.is_some_and(Schema::is_free_form_map);
        let is_resource = steps.is_empty() || schema.is_some_and(|map| map.embedded_resource);
        if is_index {
            schema = schema.and_then(|list| list.items.as_deref());
            steps.push((None, span));
        } else {
            let key = json_pointer::unescape(step);
            schema = if is_resource && key == "metadata" {
                Some(object_meta())
            } else {
                schema.and_then(|map| map.field(&key)).map(Arc::as_ref)
            };
            steps.push((Some(key), span));
        }
        offset += step.len() + 1;
    }
    Some(steps)
}

pub fn unknown_operations(operations: Node<'_>) -> impl Iterator<Item = Finding> {
    operations.items().filter_map(|operation| {
        let node = operation.get("op")?;
        let written = node.as_str().filter(|written| !OPERATIONS.contains(written))?;
        let help = match text::nearest(written, OPERATIONS) {
            Some(nearest) => format!("did you mean `{}`?", nearest.word),
            None => format!("use {}", text::listed(OPERATIONS.map(str::to_owned), "or")),
        };
        let message = format!("`op` cannot be {}", node.show());
        Some(Finding::error(Rule::InvalidEnumValue, node, message).help(help))
    })
}

fn type_of(usage: PatchUse) -> Option<(String, String)> {
    let target = usage.patch.target.as_ref()?;
    let kind = target.kind.as_deref()?;
    let of_group = usage.candidates(kind).map(|(_, object)| object.root()).filter(|object| {
        target.group.as_deref().is_none_or(|group| group == TypeMeta::of(*object).group)
    });
    let of_group: Vec<_> = of_group.collect();
    let mut versions: Vec<_> = of_group
        .iter()
        .filter(|object| {
            target
                .version
                .as_deref()
                .is_none_or(|version| version == TypeMeta::of(**object).version)
        })
        .filter_map(|object| object.str_at(&["apiVersion"]))
        .collect();
    versions.sort_unstable();
    versions.dedup();
    let api_version = match (versions.as_slice(), &target.group, &target.version) {
        ([only], ..) => (*only).to_owned(),
        // Where the objects have moved on to another version, the patch is applied to nothing.
        ([], Some(group), Some(version)) if of_group.is_empty() => format!("{group}/{version}"),
        _ => return None,
    };
    Some((api_version, kind.to_owned()))
}
