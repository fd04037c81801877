//! An object with all that its overlays may supply.
//!
//! This is no build: the changes of every overlay are put into one copy. The copy only clears
//! findings of the object as written and never adds one, so it may err toward supplying too much.

use serde_json::{Value as Json, json};

use super::{Patch, Target, Transformers};
use crate::catalog::embedded;
use crate::object::TypeMeta;
use crate::tree::{Document, Edit, Node, json_pointer};

pub fn completed(object: &Document, layers: &[&Transformers]) -> Document {
    let mut copy = object.clone();
    let kind = TypeMeta::of(object.root()).kind;
    let mut names =
        vec![object.root().str_at(&["metadata", "name"]).unwrap_or_default().to_owned()];
    for layer in layers.iter().filter(|layer| !layer.prefix.is_empty() || !layer.suffix.is_empty())
    {
        // Layers may be stacked or side by side, so both spellings count.
        let bare = [names[0].clone(), names[names.len() - 1].clone()];
        names.extend(bare.map(|name| format!("{}{name}{}", layer.prefix, layer.suffix)));
    }
    for layer in layers {
        for patch in layer.patches.iter().filter(|patch| is_for(patch, kind, &names)) {
            apply_patch(&mut copy, patch.document.root());
        }
        let whole = [
            layer.namespace.as_deref().map(|namespace| in_namespace(copy.root(), namespace)),
            labelled(kind, layer),
        ];
        whole.iter().flatten().for_each(|values| supply(&mut copy, values));
        if let Some(namespace) = &layer.namespace {
            edit(&mut copy, |root, edits| move_subjects(root, namespace, edits));
        }
        edit(&mut copy, |root, edits| mask_supplied(root, layer, edits));
        for (_, steps) in
            layer.replacements.iter().filter(|(target, _)| target.matches(kind, &names))
        {
            // The first round adds the field where it is absent, and the second finds and marks it.
            (0..2).for_each(|_| edit(&mut copy, |root, edits| mask_field(root, steps, edits)));
        }
        if layer.replicas.iter().any(|name| names.contains(name)) {
            supply(&mut copy, &json!({"spec": {"replicas": 1}}));
        }
    }
    if let Some(name) = names.get(1..).and_then(<[String]>::last).filter(|_| kind != "Namespace") {
        supply(&mut copy, &json!({"metadata": {"name": name}}));
    }
    copy
}

fn edit(document: &mut Document, plan: impl FnOnce(Node, &mut Vec<Edit>)) {
    let mut edits = Vec::new();
    plan(document.root(), &mut edits);
    document.apply(edits);
}

fn supply(object: &mut Document, values: &Json) {
    let patch = Document::supplied(values);
    edit(object, |root, edits| overlay(root, patch.root(), edits));
}

fn is_for(patch: &Patch, kind: &str, names: &[String]) -> bool {
    match &patch.target {
        Some(target) => target.matches(kind, names),
        None => Target::of_patch(patch.document.root()).matches(kind, names),
    }
}

fn apply_patch(object: &mut Document, patch: Node) {
    for operation in patch.items() {
        edit(object, |root, edits| edits.extend(operate(root, operation)));
    }
    if patch.is_map() {
        // These only say which object is meant.
        let naming: [&[&str]; 4] =
            [&["apiVersion"], &["kind"], &["metadata", "name"], &["metadata", "namespace"]];
        let mut patch = patch.to_document();
        edit(&mut patch, |root, edits| {
            edits.extend(naming.iter().filter_map(|keys| Some(Edit::Remove(root.at(keys)?.id()))));
        });
        edit(object, |root, edits| overlay(root, patch.root(), edits));
    }
}

/// A strategic merge.
fn overlay(node: Node, patch: Node, edits: &mut Vec<Edit>) {
    let append = |child: Node| Edit::InsertAt(node.id(), usize::MAX, child.to_subtree());
    if patch.get("$patch").is_some() && node.parent().is_some() {
        edits.push(Edit::MarkOpaque(node.id()));
    } else if patch.is_map() && node.is_map() {
        for value in patch.fields().filter(|field| !field.key().starts_with('$')) {
            match node.get(value.key()) {
                Some(field) if value.is_null() => edits.push(Edit::Remove(field.id())),
                Some(field) => overlay(field, value, edits),
                None if value.is_null() => {}
                None => edits.push(append(value)),
            }
        }
    } else if patch.is_list()
        && node.is_list()
        // Kustomize knows the merge keys of built-in kinds only, and replaces any other list whole.
        && let Some(key) = embedded::merge_key(node)
        && patch.items().all(|item| item.get(key).is_some())
    {
        for item in patch.items() {
            match node.items().find(|known| known.get(key) == item.get(key)) {
                Some(known) => overlay(known, item, edits),
                None => edits.push(append(item)),
            }
        }
    } else if node != patch {
        edits.push(Edit::Graft(node.id(), patch.to_subtree()));
    }
}

/// One operation of a JSON patch.
fn operate(root: Node, operation: Node) -> Option<Edit> {
    let steps = operation.str_at(&["path"])?.split('/').skip(1).map(json_pointer::unescape);
    let mut steps: Vec<_> = steps.collect();
    let last = steps.pop()?;
    fn child<'a>(node: Node<'a>, step: &str) -> Option<Node<'a>> {
        node.get(step).or_else(|| node.items().nth(step.parse().ok()?))
    }
    let parent = steps.iter().try_fold(root, |node, step| child(node, step))?;
    let value = operation.get("value").map(Node::to_subtree);
    Some(match (operation.str_at(&["op"])?, child(parent, &last), value) {
        ("test", ..) => return None,
        ("add", _, Some(value)) if parent.is_list() => {
            Edit::InsertAt(parent.id(), usize::MAX, value)
        }
        ("remove", Some(node), _) if parent.is_map() => Edit::Remove(node.id()),
        ("add" | "replace", Some(node), Some(value)) => Edit::Graft(node.id(), value),
        ("add" | "replace", None, Some(value)) if parent.is_map() => {
            Edit::InsertAt(parent.id(), usize::MAX, value.with_key(&last))
        }
        (_, node, _) => Edit::MarkOpaque(node.unwrap_or(parent).id()),
    })
}

/// The patch that moves an object, and what it says of its own namespace, to `namespace`.
fn in_namespace(object: Node, namespace: &str) -> Json {
    let service = json!({"service": {"namespace": namespace}});
    let items = |key| object.get(key).into_iter().flat_map(Node::items);
    match TypeMeta::of(object).kind {
        "Namespace" => json!({"metadata": {"name": namespace}}),
        "APIService" if object.at(&["spec", "service"]).is_some() => json!({"spec": service}),
        "CustomResourceDefinition"
            if object
                .at(&["spec", "conversion", "webhook", "clientConfig", "service"])
                .is_some() =>
        {
            json!({"spec": {"conversion": {"webhook": {"clientConfig": service}}}})
        }
        "MutatingWebhookConfiguration" | "ValidatingWebhookConfiguration" => {
            let served = items("webhooks")
                .filter(|webhook| webhook.at(&["clientConfig", "service"]).is_some());
            json!({"webhooks": served.map(|webhook| json!({"name": webhook.str_at(&["name"]), "clientConfig": service})).collect::<Vec<_>>()})
        }
        _ => json!({"metadata": {"namespace": namespace}}),
    }
}

/// `subjects` has no merge key, so no patch can move only its service accounts.
fn move_subjects(object: Node, namespace: &str, edits: &mut Vec<Edit>) {
    if !matches!(TypeMeta::of(object).kind, "RoleBinding" | "ClusterRoleBinding") {
        return;
    }
    let moved = Document::supplied(&json!({"namespace": namespace}));
    for subject in object.get("subjects").into_iter().flat_map(Node::items) {
        if subject.str_at(&["kind"]) == Some("ServiceAccount") {
            overlay(subject, moved.root(), edits);
        }
    }
}

/// The patch that gives a workload its layer's labels.
fn labelled(kind: &str, layer: &Transformers) -> Option<Json> {
    let pairs = |only_selectors: bool| -> Json {
        let labels = layer
            .labels
            .iter()
            .filter(|(.., reaches_selectors)| *reaches_selectors || !only_selectors);
        labels.map(|(key, value, _)| (key.as_str(), value.as_str())).collect()
    };
    let template = json!({"metadata": {"labels": pairs(false)}});
    match kind {
        _ if layer.labels.is_empty() => None,
        "Deployment" | "StatefulSet" | "DaemonSet" | "ReplicaSet" => {
            Some(json!({"spec": {"selector": {"matchLabels": pairs(true)}, "template": template}}))
        }
        "ReplicationController" => {
            Some(json!({"spec": {"selector": pairs(true), "template": template}}))
        }
        "Service" => Some(json!({"spec": {"selector": pairs(true)}})),
        _ => None,
    }
}

/// Marks the images that a layer replaces, and the texts that hold one of its variables.
fn mask_supplied(node: Node, layer: &Transformers, edits: &mut Vec<Edit>) {
    if let Some(text) = node.as_str() {
        let is_image = |name: &String| {
            text.strip_prefix(name.as_str())
                .is_some_and(|rest| rest.is_empty() || rest.starts_with([':', '@']))
        };
        let holds_variable = text.contains("$(")
            && layer.variables.iter().any(|name| text.contains(&format!("$({name})")));
        if holds_variable || node.key() == "image" && layer.images.iter().any(is_image) {
            edits.push(Edit::MarkOpaque(node.id()));
        }
    }
    node.children().for_each(|child| mask_supplied(child, layer, edits));
}

/// Marks the fields at a replacement's path, whose steps are keys, indexes, `*` or `[key=value]`.
fn mask_field(node: Node, steps: &[String], edits: &mut Vec<Edit>) {
    let Some((step, rest)) = steps.split_first() else {
        return edits.push(Edit::MarkOpaque(node.id()));
    };
    let step = step.trim_start_matches('[').trim_end_matches(']');
    if node.is_list() {
        let is_meant = |item: &Node| match step.split_once('=') {
            Some((key, value)) => {
                item.get(key).unwrap_or(*item).as_str().is_none_or(|text| text == value)
            }
            None => step == "*" || step.parse().ok() == item.position(),
        };
        return node.items().filter(is_meant).for_each(|item| mask_field(item, rest, edits));
    }
    match node.get(step) {
        Some(field) => mask_field(field, rest, edits),
        None if node.is_map() => {
            let value = rest.iter().rev().fold(json!("supplied"), |value, key| json!({key: value}));
            edits.push(Edit::Insert(node.id(), step.into(), value));
        }
        None => edits.push(Edit::MarkOpaque(node.id())),
    }
}
