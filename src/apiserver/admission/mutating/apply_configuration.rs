//! A patch that merges as server-side apply does: maps by key, and lists by their items' keys.
//!
//! Upstream: k8s.io/apiserver/pkg/admission/plugin/policy/mutating/patch/smd.go.

use serde_json::Value as Json;

use super::{Fault, within_bounds};
use crate::finding::Gap;
use crate::schema::{ListType, PatchStrategy, Schema};
use crate::text::code;
use crate::tree::{Document, New, Node, NodeId};

pub fn apply(object: &mut Document, patch: &Json, schema: &Schema) -> Result<(), Fault> {
    let patch = Document::supplied(patch);
    if !patch.root().is_map() {
        return Err(Fault::Refused("its result is no `Object`".into()));
    }
    refuse_atomics(patch.root(), Some(schema))?;
    merge(object, object.root().id(), patch.root(), Some(schema))
}

/// A custom resource's schema says nothing of its metadata.
fn schema_of<'s>(child: Node, holder: Option<&'s Schema>) -> Option<&'s Schema> {
    if child.key() == "metadata" && child.ancestors().count() == 2 {
        return Some(crate::catalog::embedded::object_meta());
    }
    holder?.child(child).map(AsRef::as_ref)
}

/// Such a list or map could only be replaced, which would drop what the manifest has put in it.
fn refuse_atomics(patch: Node, schema: Option<&Schema>) -> Result<(), Fault> {
    let is_atomic = match schema {
        None if patch.is_list() => return Err(Fault::Unknown(Gap::Unsupported)),
        Some(list) if patch.is_list() => {
            list.list_type == ListType::Atomic && list.patch_strategy == PatchStrategy::Replace
                || list.has_atomic_maps && patch.items().len() > 0
        }
        _ => patch.is_map() && schema.is_some_and(|map| map.has_atomic_maps),
    };
    if is_atomic {
        let path = code(&patch.path());
        return Err(Fault::Refused(format!(
            "an apply configuration cannot change {path}, which is atomic"
        )));
    }
    patch.children().try_for_each(|child| refuse_atomics(child, schema_of(child, schema)))
}

fn merge(
    object: &mut Document,
    target: NodeId,
    patch: Node,
    schema: Option<&Schema>,
) -> Result<(), Fault> {
    let node = object.node(target);
    let is_merged = node.is_map() && patch.is_map() || node.is_list() && patch.is_list();
    if node.is_opaque() && patch.children().len() > 0 {
        return Err(Fault::Unknown(Gap::Placeholder));
    }
    if !is_merged {
        if node != patch {
            object.set(target, New::Copy(patch));
        }
        return Ok(());
    }
    for child in patch.children() {
        let own_schema = schema_of(child, schema);
        let holder = object.node(target);
        let found = match schema {
            _ if patch.is_map() => holder.get(child.key()),
            Some(list) => holder.items().find(|item| is_same_item(*item, child, list)),
            None => None,
        };
        match found.map(Node::id) {
            Some(found) => merge(object, found, child, own_schema)?,
            None => {
                let added = object.add(New::Copy(child));
                object.insert(target, usize::MAX, added);
            }
        }
        within_bounds(object, 0)?;
    }
    Ok(())
}

fn is_same_item(one: Node, other: Node, list: &Schema) -> bool {
    let same_key = |key: &str| {
        let default = || list.items.as_ref()?.field(key)?.default.clone();
        let value = |item: Node| item.get(key).map(Node::to_json).or_else(default);
        value(one) == value(other)
    };
    match (&list.list_type, list.patch_strategy) {
        (ListType::Map(keys), _) => keys.iter().all(|key| same_key(key)),
        (_, PatchStrategy::MergeByKey(key)) => same_key(key),
        _ => one == other,
    }
}
