//! Which kustomizations build on which. All paths here are absolute.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::{LazyLock, OnceLock};

use foldhash::{HashMap, HashSet};
use rayon::prelude::*;

use super::{FILE_NAMES, FluxKustomization, Kustomization, PatchUse, Transformers};
use crate::deploy::discover::Role;
use crate::finding::Findings;
use crate::object::list_items;
use crate::source::{self, Files, paths};
use crate::tree::{Document, Node};
use crate::yaml;

/// A component cannot be applied alone, and whoever takes it up is likely to set a namespace.
static UNKNOWN_USER: LazyLock<Transformers> =
    LazyLock::new(|| Transformers { namespace: Some("default".into()), ..Transformers::default() });

#[derive(Default)]
pub struct Graph {
    by_path: BTreeMap<PathBuf, Kustomization>,
    /// For a resource, a patch or a kustomization, the kustomizations that name it.
    includers: HashMap<PathBuf, Vec<PathBuf>>,
    /// What each resource file holds, once a patch has asked.
    objects: HashMap<PathBuf, OnceLock<Option<Vec<Document>>>>,
    /// The `vars` of all kustomizations, since one that any layer declares holds in the whole build.
    variables: Transformers,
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
                let patches = kustomization.files.iter().filter(|(_, role)| role.is_patch());
                let switched_off = commented_files(&kustomization);
                let named = children.chain(resources(&kustomization)).chain(&switched_off);
                for included in named.chain(patches.map(|(path, _)| path)) {
                    graph
                        .includers
                        .entry(included.clone())
                        .or_default()
                        .push(kustomization.path.clone());
                }
                let objects = resources(&kustomization).map(|path| (path.clone(), OnceLock::new()));
                graph.objects.extend(objects);
                graph.variables.variables.extend_from_slice(&kustomization.changes.variables);
                graph.by_path.insert(kustomization.path.clone(), kustomization);
            }
        }
        graph.variables.variables.sort();
        graph.variables.variables.dedup();
        graph
    }

    pub fn is_empty(&self) -> bool {
        self.by_path.is_empty()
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
    pub fn changes_to<'a>(
        &'a self,
        file: &Path,
        flux: &'a [FluxKustomization],
    ) -> Vec<&'a Transformers> {
        let (mut layers, flux) = self.layers_over(file, flux);
        let is_unused = |layer: &&Kustomization| {
            layer.is_component && !self.includers.contains_key(&layer.path)
        };
        let unknown_user = layers.iter().any(is_unused).then(|| &*UNKNOWN_USER);
        let variables =
            Some(&self.variables).filter(|all| !layers.is_empty() && !all.variables.is_empty());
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
            .chain(unknown_user)
            .chain(variables)
            .collect()
    }

    /// Where a patch, from a file or inline, is applied.
    pub fn uses_of<'a>(&'a self, patch: Node, files: &'a dyn Files) -> Vec<PatchUse<'a>> {
        let path = paths::absolute(&patch.source().path);
        let owners = self.includers.get(&path).into_iter().flatten().chain([&path]);
        let is_it = |known: &Document| {
            known.root().span() == patch.span() && paths::absolute(&known.source().path) == path
        };
        let uses = owners.filter_map(|owner| self.get(owner)).flat_map(|owner| {
            let patches = owner.changes.patches.iter().filter(|known| is_it(&known.document));
            patches.map(move |patch| PatchUse { patch, owner, graph: self, files })
        });
        uses.collect()
    }

    /// The objects of a resource file, or `None` where some cannot be read.
    pub fn objects_in(&self, path: &Path, files: &dyn Files) -> Option<&[Document]> {
        let read = || {
            let source = files.text(&paths::relative(path)).ok()?;
            let mut syntax = Findings::default();
            let mut objects = yaml::documents(&source, &mut syntax);
            let items: Vec<_> = objects.iter().flat_map(|one| list_items(one.root())).collect();
            objects.extend(items);
            (!syntax.has_errors()).then_some(objects)
        };
        self.objects.get(path)?.get_or_init(read).as_deref()
    }

    /// The kustomizations that build on a file or on another kustomization, nearest first.
    pub fn above(&self, file: &Path) -> Vec<&Kustomization> {
        self.layers_over(file, &[]).0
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
    pub fn flux_over<'a>(
        &self,
        file: &Path,
        flux: &'a [FluxKustomization],
    ) -> Vec<&'a FluxKustomization> {
        self.layers_over(file, flux).1
    }

    fn layers_over<'f>(
        &self,
        file: &Path,
        flux: &'f [FluxKustomization],
    ) -> (Vec<&Kustomization>, Vec<&'f FluxKustomization>) {
        if self.is_empty() && flux.is_empty() {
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
            flux.iter().filter(applies).collect(),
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

/// A file whose entry is commented out will get what its neighbours get, once it is switched on.
fn commented_files(kustomization: &Kustomization) -> Vec<PathBuf> {
    let lines = kustomization.source.text.lines().map(str::trim);
    let entries = lines.filter_map(|line| line.strip_prefix('#')?.trim_start().strip_prefix("- "));
    let files = entries.filter_map(|entry| entry.split_whitespace().next()).map(Path::new);
    files
        .filter(|file| source::is_manifest_name(file))
        .map(|file| paths::normalized(&kustomization.folder().join(file)))
        .collect()
}

fn resources(kustomization: &Kustomization) -> impl Iterator<Item = &PathBuf> {
    kustomization.files.iter().filter(|(_, role)| *role == Role::Resource).map(|(path, _)| path)
}
