//! Which kustomizations build on which. All paths here are absolute.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use foldhash::{HashMap, HashSet};
use rayon::prelude::*;

use super::{Changes, FILE_NAMES, FluxKustomization, Kustomization};
use crate::discover::Role;
use crate::source::{Files, paths};

#[derive(Default)]
pub struct Graph {
    by_path: BTreeMap<PathBuf, Kustomization>,
    /// For a resource file or a kustomization, the kustomizations that name it.
    includers: HashMap<PathBuf, Vec<PathBuf>>,
    flux: Vec<FluxKustomization>,
}

impl Graph {
    /// Reads these kustomizations, and all that they lead to.
    pub fn read(files: &dyn Files, mut unread: Vec<PathBuf>) -> Self {
        let mut graph = Self::default();
        let mut seen: HashSet<_> = unread.iter().cloned().collect();
        while !unread.is_empty() {
            files.prefetch(&mut unread.iter().map(PathBuf::as_path));
            let read: Vec<_> =
                unread.par_drain(..).filter_map(|path| Kustomization::read(files, &path)).collect();
            for kustomization in read {
                let children = kustomization.children();
                unread.extend(
                    children.clone().filter(|child| seen.insert(child.to_path_buf())).cloned(),
                );
                for included in children.chain(resources(&kustomization)) {
                    graph
                        .includers
                        .entry(included.clone())
                        .or_default()
                        .push(kustomization.path.clone());
                }
                graph.by_path.insert(kustomization.path.clone(), kustomization);
            }
        }
        graph
    }

    pub fn add_flux(&mut self, layers: Vec<FluxKustomization>) {
        self.flux.extend(layers);
    }

    pub fn is_empty(&self) -> bool {
        self.by_path.is_empty() && self.flux.is_empty()
    }

    /// In the order of their paths.
    pub fn iter(&self) -> impl Iterator<Item = &Kustomization> {
        self.by_path.values()
    }

    pub fn get(&self, path: &Path) -> Option<&Kustomization> {
        self.by_path.get(path)
    }

    pub fn roles(&self) -> impl Iterator<Item = (PathBuf, Role)> {
        self.iter().flat_map(|one| {
            one.files.iter().cloned().chain([(one.path.clone(), Role::Kustomization)])
        })
    }

    /// Whether a file that nothing lists is a patch that has been switched off: its kustomization
    /// names it in a comment, or it lies below one and is called a patch.
    pub fn is_stray_patch(&self, path: &Path) -> bool {
        let kustomization =
            |folder: &Path| FILE_NAMES.iter().find_map(|name| self.get(&folder.join(name)));
        let Some(nearest) = path.ancestors().skip(1).find_map(kustomization) else { return false };
        let name = path.strip_prefix(nearest.folder()).unwrap_or(path).to_string_lossy();
        let text = &nearest.source.text;
        let is_commented_patch = text.find(&*name).is_some_and(|start| {
            let heading = text[..start]
                .lines()
                .rev()
                .map(|line| line.trim_start_matches('#').trim())
                .find(|line| line.ends_with(':') && !line.contains(' '));
            heading.is_some_and(|heading| heading.starts_with("patches"))
        });
        is_commented_patch
            || name
                .split(['/', '\\', '-', '_', '.'])
                .any(|word| matches!(word, "patch" | "patches"))
    }

    /// What every layer above a file does to its objects, nearest first.
    pub fn changes_to(&self, file: &Path) -> Vec<&Changes> {
        let (mut layers, flux) = self.layers_over(file);
        let mut seen: HashSet<_> = layers.iter().map(|layer| &layer.path).collect();
        let mut components: Vec<_> = layers.iter().flat_map(|layer| &layer.components).collect();
        components.extend(flux.iter().flat_map(|layer| &layer.components));
        while let Some(path) = components.pop() {
            if let Some(component) = self.get(path).filter(|_| seen.insert(path)) {
                components.extend(&component.components);
                layers.push(component);
            }
        }
        layers
            .iter()
            .map(|layer| &layer.changes)
            .chain(flux.iter().map(|layer| &layer.changes))
            .collect()
    }

    /// The kustomizations that build on a file or on another kustomization, nearest first.
    pub fn above(&self, file: &Path) -> Vec<&Kustomization> {
        self.layers_over(file).0
    }

    /// A kustomization and all that it builds on, the last to be applied first.
    pub fn below<'a>(&'a self, top: &'a Kustomization) -> Vec<&'a Kustomization> {
        let (mut layers, mut seen, mut next) = (vec![top], HashSet::default(), 0);
        while let Some(layer) = layers.get(next) {
            layers.extend(
                layer
                    .children()
                    .filter(|child| seen.insert(*child))
                    .filter_map(|child| self.get(child)),
            );
            next += 1;
        }
        layers
    }

    /// The resource files that a kustomization's patches can reach. A component's reach those of its users.
    pub fn resources_around<'a>(&'a self, owner: &'a Kustomization) -> BTreeSet<&'a Path> {
        let users = if owner.is_component { self.above(&owner.path) } else { Vec::new() };
        let layers = users.into_iter().take(1).chain([owner]).flat_map(|top| self.below(top));
        layers.flat_map(resources).map(PathBuf::as_path).collect()
    }

    /// The Flux Kustomizations that apply a file.
    pub fn flux_over(&self, file: &Path) -> Vec<&FluxKustomization> {
        self.layers_over(file).1
    }

    fn layers_over(&self, file: &Path) -> (Vec<&Kustomization>, Vec<&FluxKustomization>) {
        if self.is_empty() {
            return Default::default();
        }
        let file = paths::absolute(file);
        let mut reached = vec![&file];
        let mut seen = HashSet::default();
        let mut next = 0;
        while let Some(path) = reached.get(next) {
            reached.extend(
                self.includers
                    .get(*path)
                    .into_iter()
                    .flatten()
                    .filter(|includer| seen.insert(*includer)),
            );
            next += 1;
        }
        let applies =
            |layer: &&FluxKustomization| reached.iter().any(|path| path.starts_with(&layer.folder));
        (
            reached[1..].iter().filter_map(|path| self.get(path)).collect(),
            self.flux.iter().filter(applies).collect(),
        )
    }

    /// The resource files whose objects reach a kustomization under their own names.
    pub fn unrenamed_resources<'a>(&'a self, top: &'a Kustomization) -> BTreeSet<&'a Path> {
        let (mut files, mut open, mut seen) = (BTreeSet::new(), vec![top], HashSet::default());
        while let Some(kustomization) = open.pop() {
            files.extend(resources(kustomization).map(PathBuf::as_path));
            let bases = kustomization
                .bases
                .iter()
                .filter(|base| seen.insert(*base))
                .filter_map(|base| self.get(base));
            open.extend(
                bases.filter(|base| base.components.is_empty() && !base.changes.may_rename()),
            );
        }
        files
    }
}

fn resources(kustomization: &Kustomization) -> impl Iterator<Item = &PathBuf> {
    kustomization.files.iter().filter(|(_, role)| *role == Role::Resource).map(|(path, _)| path)
}
