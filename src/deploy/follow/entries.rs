//! Where following starts: the root kustomizations and the loose files that define units.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use foldhash::{HashMap, HashSet};
use rayon::prelude::*;

use super::Repository;
use super::clusters::{ClusterKey, IN_CLUSTER};
use crate::deploy::discover::{self, Role};
use crate::deploy::flux::source::Known;
use crate::deploy::kustomize::{self, FILE_NAMES};
use crate::deploy::sources::{self, Claim, Sources};
use crate::deploy::written::WrittenObjects;
use crate::deploy::{BuiltObject, Tool, argocd, flux};
use crate::source::paths;
use crate::tree::Node;

/// A file that no kustomization lists. All paths here are absolute.
pub struct Entry {
    pub file: PathBuf,
    pub definitions: Vec<BuiltObject>,
    /// The AppProjects beside them.
    pub projects: Vec<BuiltObject>,
    /// The Flux sources beside them.
    pub sources: Vec<BuiltObject>,
    pub is_switched_off: bool,
    /// The folders that its units apply, as far as its own text says.
    folders: Vec<PathBuf>,
}

impl Entry {
    fn new(file: PathBuf, objects: Vec<BuiltObject>, is_switched_off: bool) -> Self {
        let (definitions, others): (Vec<_>, Vec<_>) =
            objects.into_iter().partition(|object| Tool::of(object.document.root()).is_some());
        let (sources, projects) =
            others.into_iter().partition(|it| flux::source::is_source(it.document.root()));
        Self { file, definitions, projects, sources, is_switched_off, folders: Vec::new() }
    }

    pub fn folder(&self) -> &Path {
        self.file.parent().unwrap_or(&self.file)
    }

    pub fn has_flux(&self) -> bool {
        self.definitions.iter().any(|it| flux::is_kustomization(it.document.root()))
    }
}

pub fn find(repository: &Repository, written: &WrittenObjects) -> Vec<Entry> {
    let layout = repository.layout;
    let mut by_file: BTreeMap<PathBuf, Vec<BuiltObject>> = BTreeMap::new();
    for document in written.iter() {
        if is_of_a_controller(document.root()) {
            let object = BuiltObject {
                document: document.clone(),
                written: document.clone(),
                is_uncertain: false,
            };
            by_file.entry(paths::absolute(&document.source().path)).or_default().push(object);
        }
    }
    let graph = &layout.kustomizations;
    let mut roots = graph.reached_by(by_file.keys().map(PathBuf::as_path));
    roots.retain(|root| {
        !root.is_component
            && graph.includers(&root.path).next().is_none()
            && !repository.excluded.contains(&root.path)
    });
    let of_root = |root: &&kustomize::Kustomization| {
        let mut objects = repository.builder.build(&root.path).objects.clone();
        objects.retain(|it| {
            is_of_a_controller(it.document.root()) || flux::source::is_source(it.document.root())
        });
        objects.iter_mut().for_each(|it| discover::mask_shared(&mut it.document));
        Entry::new(root.path.clone(), objects, false)
    };
    let mut entries: Vec<_> = roots.par_iter().map(of_root).collect();
    for (file, objects) in by_file {
        let role = layout.role(&file);
        if matches!(role, Role::Unlisted | Role::SwitchedOff)
            && !repository.excluded.contains(&file)
        {
            entries.push(Entry::new(file, objects, role == Role::SwitchedOff));
        }
    }
    entries.sort_by(|one, other| one.file.cmp(&other.file));
    entries
}

fn is_of_a_controller(object: Node) -> bool {
    flux::is_kustomization(object) || argocd::kind_of(object).is_some()
}

/// The paths that a definition names in its sources.
pub fn claims(definition: Node, written: &WrittenObjects) -> Vec<Claim> {
    if flux::is_kustomization(definition) {
        return flux::source::claim(definition, Known { written, built: None })
            .into_iter()
            .collect();
    }
    let file = paths::absolute(&definition.source().path);
    let claim = |(url, path)| Claim {
        name: None,
        url: Some(url),
        is_git: true,
        is_guessable: true,
        path,
        file: file.clone(),
    };
    argocd::claims(definition).into_iter().map(claim).collect()
}

pub fn locate_folders(entries: &mut [Entry], written: &WrittenObjects, sources: &Sources) {
    entries.par_iter_mut().for_each(|entry| {
        let mut all = Vec::new();
        for definition in entry.definitions.iter().map(|it| it.document.root()) {
            // A set's path that is all template says nothing of where it leads.
            let is_set = Tool::of(definition) == Some(Tool::ApplicationSet);
            all.extend(
                claims(definition, written).into_iter().filter(|it| !is_set || !it.path.is_empty()),
            );
        }
        let folder =
            |claim: Claim| Some(sources::below(&sources.locate(&claim)?.root, &claim.path));
        entry.folders = all.into_iter().filter_map(folder).collect();
    });
}

/// For each entry, the others in whose units' folders it lies.
pub fn likely_parents(entries: &[Entry]) -> Vec<Vec<usize>> {
    let mut claimants: HashMap<&Path, Vec<usize>> = HashMap::default();
    for (position, entry) in entries.iter().enumerate() {
        for folder in entry.folders.iter().collect::<HashSet<_>>() {
            claimants.entry(folder).or_default().push(position);
        }
    }
    let parents = |(position, entry): (usize, &Entry)| {
        let above = entry.file.ancestors().filter_map(|folder| claimants.get(folder));
        above.flatten().copied().filter(|parent| *parent != position).collect()
    };
    entries.iter().enumerate().map(parents).collect()
}

/// Tells the cluster that an entry's definitions are in.
pub struct Homes<'a> {
    repository: &'a Repository<'a>,
    /// The folders that Flux has been started on so far.
    flux_folders: HashSet<PathBuf>,
    /// Whether loose Applications are of several Argo CDs, as namesakes among them show.
    has_several_argo_cds: bool,
}

impl<'a> Homes<'a> {
    pub fn new(repository: &'a Repository, entries: &[Entry]) -> Self {
        let mut names = HashSet::default();
        let loose =
            entries.iter().filter(|it| !it.has_flux() && !kustomize::is_file_name(&it.file));
        let mut definitions =
            loose.flat_map(|entry| &entry.definitions).map(|it| it.document.root());
        let has_several_argo_cds =
            definitions.any(|it| !names.insert((it.get("kind"), it.at(&["metadata", "name"]))));
        Self { repository, flux_folders: HashSet::default(), has_several_argo_cds }
    }

    /// Entries must come with the outermost first.
    pub fn of(&mut self, entry: &Entry) -> ClusterKey {
        let declared = entry
            .file
            .ancestors()
            .find(|folder| self.repository.entry_points.iter().any(|it| it == folder));
        if let Some(folder) = declared {
            return ClusterKey::Entry(folder.into());
        }
        if !entry.has_flux() {
            if kustomize::is_file_name(&entry.file) || self.has_several_argo_cds {
                return ClusterKey::Entry(entry.folder().into());
            }
            return ClusterKey::Destination(IN_CLUSTER.into());
        }
        // A bootstrapped Flux applies the folder that holds its own definition.
        let own = entry.folders.iter().find(|folder| entry.file.starts_with(folder));
        let folder = own
            .map(PathBuf::as_path)
            .or_else(|| self.enclosing(entry))
            .unwrap_or(entry.folder())
            .to_owned();
        self.flux_folders.insert(folder.clone());
        ClusterKey::Entry(folder)
    }

    /// Flux takes all that lies below an entry point with no kustomization.
    fn enclosing<'e>(&self, entry: &'e Entry) -> Option<&'e Path> {
        let files = self.repository.builder.files();
        let folder =
            entry.folder().ancestors().find(|folder| self.flux_folders.contains(*folder))?;
        let holds_everything = entry.folders.iter().any(|applied| applied.starts_with(folder))
            && Some(folder) == self.repository.top;
        let has_kustomization = FILE_NAMES.iter().any(|name| files.is_file(&folder.join(name)));
        (!holds_everything && !has_kustomization).then_some(folder)
    }
}
