//! The objects that a patch is applied to.

use std::path::Path;

use super::{FluxKustomization, Graph, Kustomization, Patch, Target, Transformers, completed};
use crate::deploy::discover::mask_placeholders;
use crate::finding::{Finding, Rule};
use crate::object::TypeMeta;
use crate::source::Files;
use crate::text::{self, code, quoted};
use crate::tree::{Document, Node};

/// A patch as one kustomization applies it.
#[derive(Clone, Copy)]
pub struct PatchUse<'a> {
    pub patch: &'a Patch,
    pub owner: &'a Kustomization,
    pub graph: &'a Graph,
    pub files: &'a dyn Files,
}

impl<'a> PatchUse<'a> {
    /// The objects of a kind that the patch can reach, each with its file.
    pub fn candidates(self, kind: &str) -> impl Iterator<Item = (&'a Path, &'a Document)> {
        let objects = self.graph.resources_around(self.owner).into_iter().flat_map(move |path| {
            self.graph
                .objects_in(path, self.files)
                .into_iter()
                .flatten()
                .map(move |one| (path, one))
        });
        objects.filter(move |(_, object)| TypeMeta::of(object.root()).kind == kind)
    }

    /// Each target of this kind, with the patch and all that other layers may supply.
    pub fn patched(
        self,
        kind: &str,
        flux: &'a [FluxKustomization],
    ) -> impl Iterator<Item = Document> {
        let target = self.patch.target.clone();
        let target = target.unwrap_or_else(|| Target::of_patch(self.patch.document.root()));
        let targets = self
            .candidates(kind)
            .filter(move |(_, object)| target.matches(kind, &[name_of(object.root()).to_owned()]));
        targets.map(move |(path, object)| {
            // The owner and those above it come once more, so that no sibling has the last word.
            let mut layers = self.graph.changes_to(path, flux);
            layers.push(&self.owner.changes);
            layers.extend(self.graph.changes_to(&self.owner.path, flux));
            let mut object = object.clone();
            mask_placeholders(&mut object);
            let mut patched = completed(&object, &layers);
            mask_placeholders(&mut patched);
            patched
        })
    }

    /// Kustomize stops at a patch that names an object which is not there. `written` is the patch.
    pub fn missing_target(self, written: Node) -> Option<Finding> {
        let (kind, node) = (TypeMeta::of(written).kind, written.at(&["metadata", "name"])?);
        // Generators make objects of these kinds.
        if self.patch.target.is_some() || matches!(kind, "ConfigMap" | "Secret" | "Namespace") {
            return None;
        }
        let name = self.patch.document.root().str_at(&["metadata", "name"])?;
        let layers = self.graph.below(self.owner);
        let has_affix = layers
            .iter()
            .skip(1)
            .any(|layer| !layer.changes.prefix.is_empty() || !layer.changes.suffix.is_empty());
        let names = || self.candidates(kind).map(|(_, object)| name_of(object.root()));
        if names().any(|known| known == name || has_affix && name.contains(known))
            || !self.knows_every_name(&layers)
        {
            return None;
        }
        let owner = self.owner.source.path.display();
        let message = format!("{owner} has no {kind} named {} to patch", quoted(name));
        let shown = self.candidates(kind).filter(|(_, object)| !object.source().is_outside);
        let help = match text::nearest(name, shown.map(|(_, object)| name_of(object.root()))) {
            Some(nearest) => format!("did you mean {}?", code(nearest.word)),
            None => {
                "correct the patch's `kind` and `name`, or add the object to `resources`".into()
            }
        };
        Some(Finding::error(Rule::UndefinedName, node, message).help(help))
    }

    fn knows_every_name(self, layers: &[&Kustomization]) -> bool {
        let is_known = |layer: &&Kustomization| {
            !layer.is_open
                && !sets_identity(&layer.changes)
                && layer.children().all(|child| self.graph.get(child).is_some())
        };
        let is_read = |path: &Path| self.graph.objects_in(path, self.files).is_some();
        !self.owner.is_component
            && layers.iter().all(is_known)
            && self.graph.resources_around(self.owner).into_iter().all(is_read)
    }
}

fn sets_identity(changes: &Transformers) -> bool {
    let operations = changes.patches.iter().flat_map(|patch| patch.document.root().items());
    let mut pointers = operations.filter_map(|operation| operation.str_at(&["path"]));
    pointers.any(|pointer| matches!(pointer, "/kind" | "/metadata" | "/metadata/name"))
        || changes.replacements.iter().any(|(_, steps)| *steps == ["metadata", "name"])
}

fn name_of(object: Node<'_>) -> &str {
    object.str_at(&["metadata", "name"]).unwrap_or_default()
}
