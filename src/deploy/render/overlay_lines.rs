//! Finds the resource, patch or setting of an overlay that wrote a rendered field.

use super::provenance::RenderedNode;
use crate::catalog::embedded;
use crate::deploy::discover::Role;
use crate::deploy::kustomize::{Graph, Kustomization, Patch, Target};
use crate::finding::{Findings, Location};
use crate::object::TypeMeta;
use crate::source::{Files, paths};
use crate::tree::{Document, Node, json_pointer};
use crate::yaml;

pub struct OverlaySources<'a> {
    /// The one that is applied last comes first.
    patches: Vec<&'a Patch>,
    resources: Vec<Document>,
    kustomizations: Vec<Document>,
}

impl<'a> OverlaySources<'a> {
    pub fn read(graph: &'a Graph, root: &'a Kustomization, files: &dyn Files) -> Self {
        let layers = graph.below(root);
        let parse = |source: &_| yaml::documents(source, &mut Findings::default());
        let listed = layers
            .iter()
            .flat_map(|layer| &layer.files)
            .filter(|(_, role)| *role == Role::Resource);
        let sources = listed.filter_map(|(path, _)| files.text(&paths::relative(path)).ok());
        let mut resources: Vec<_> = sources.flat_map(|source| parse(&source)).collect();
        let items: Vec<_> = resources
            .iter()
            .flat_map(|document| crate::object::list_items(document.root()))
            .collect();
        resources.extend(items);
        let patches = layers.iter().flat_map(|layer| layer.changes.patches.iter().rev());
        Self {
            patches: patches
                .filter(|patch| patch.document.source().path.file_name().is_some())
                .collect(),
            kustomizations: layers.iter().flat_map(|layer| parse(&layer.source)).collect(),
            resources,
        }
    }

    pub fn origin(&self, spot: RenderedNode) -> Option<Location> {
        let mut trail: Vec<_> = spot.node.ancestors().collect();
        let object = trail.pop()?;
        trail.reverse();
        let (kind, name) = (TypeMeta::of(object).kind, name_of(object));
        // Layers only add to a name, so the longest one within it is the original.
        let candidates = self
            .resources
            .iter()
            .map(Document::root)
            .filter(|root| TypeMeta::of(*root).kind == kind && name.contains(name_of(*root)));
        let longest = candidates.clone().map(|root| name_of(root).len()).max();
        let bases: Vec<_> =
            candidates.filter(|root| Some(name_of(*root).len()) == longest).collect();
        let names: Vec<_> =
            bases.iter().map(|base| name_of(*base)).chain([name]).map(str::to_owned).collect();

        let is_for_object = |patch: &&&Patch| {
            patch
                .target
                .clone()
                .unwrap_or_else(|| Target::of_patch(patch.document.root()))
                .matches(kind, &names)
        };
        let is_identity =
            matches!(spot.node.path().as_str(), "apiVersion" | "kind" | "metadata.name");
        let patches = || self.patches.iter().filter(|_| !is_identity).filter(is_for_object);
        let in_patches =
            || patches().find_map(|patch| in_patch(patch.document.root(), &trail, spot));
        let in_base = || bases.iter().find_map(|base| written(*base, &trail, spot));
        let found = if spot.prefers_base {
            in_base().or_else(in_patches)
        } else {
            in_patches().or_else(in_base)
        };
        let renamed = || {
            bases
                .first()
                .filter(|_| is_identity)
                .and_then(|base| Some(spot.on(follow(*base, &trail)?)))
        };
        found
            .or_else(|| {
                self.kustomizations.iter().find_map(|document| setting(document.root(), spot))
            })
            .or_else(renamed)
    }
}

fn name_of(object: Node<'_>) -> &str {
    object.str_at(&["metadata", "name"]).unwrap_or_default()
}

fn in_patch(patch: Node, trail: &[Node], spot: RenderedNode) -> Option<Location> {
    if !patch.is_list() {
        return written(patch, trail, spot);
    }
    let operations: Vec<_> = patch.items().collect();
    operations.into_iter().rev().find_map(|operation| {
        let (pointer, value) = (operation.get("path")?, operation.get("value")?);
        let steps: Vec<_> = pointer.as_str()?.split('/').skip(1).collect();
        let leads_to = |(step, node): (&&str, &Node)| match node.position() {
            Some(position) => *step == "-" && value == *node || step.parse() == Ok(position),
            None => json_pointer::unescape(step) == node.key(),
        };
        if !steps.iter().zip(trail).all(leads_to) {
            return None;
        }
        match trail.get(steps.len()..)? {
            [] if spot.is_key => Some(Location::of_value(pointer)),
            rest => written(value, rest, spot),
        }
    })
}

/// Where a written node has the rendered spot, with the same value if that is what is wrong.
fn written(root: Node, trail: &[Node], spot: RenderedNode) -> Option<Location> {
    let node = follow(root, trail)?;
    let is_collection = spot.node.is_map() || spot.node.is_list();
    (node == spot.node
        || spot.is_key && !node.is_null()
        || is_collection && node.value() == spot.node.value())
    .then(|| spot.on(node))
}

fn follow<'a>(root: Node<'a>, trail: &[Node]) -> Option<Node<'a>> {
    trail.iter().try_fold(root, |node, step| match step.position() {
        None => node.get(step.key()),
        Some(position) => {
            let same_key = |key: &str| {
                step.get(key)
                    .and_then(|value| node.items().find(|item| item.get(key) == Some(value)))
            };
            let keyed = embedded::merge_key(step.parent()?).filter(|key| step.get(key).is_some());
            let by_position = || node.items().nth(position).filter(|_| keyed.is_none());
            node.items().find(|item| item == step).or_else(|| same_key(keyed?)).or_else(by_position)
        }
    })
}

/// A kustomization's own setting with the spot's key and value, such as a namespace or a label.
fn setting(node: Node, spot: RenderedNode) -> Option<Location> {
    let is_count = node.key() == "count" && spot.node.key() == "replicas";
    if (is_count || !node.key().is_empty() && node.key() == spot.node.key()) && node == spot.node {
        return Some(spot.on(node));
    }
    node.children().find_map(|child| setting(child, spot))
}
