//! Builds units a wave at a time: those that are known, and then those that they define.

use std::path::PathBuf;
use std::sync::Arc;

use foldhash::{HashMap, HashSet};
use rayon::prelude::*;

use super::Repository;
use super::applications::{self, Applications, Built};
use super::clusters::{ClusterKey, Clusters};
use super::entries::Entry;
use super::variables::ClusterVariables;
use crate::deploy::flux::source::{Artifact, BuiltSources, Known};
use crate::deploy::flux::{self, Controller, IgnoreFiles};
use crate::deploy::sources::Sources;
use crate::deploy::written::WrittenObjects;
use crate::deploy::{Build, BuiltObject, LeftOut, Reason, Standing, Tool, Unit, discover};
use crate::finding::{Finding, Location, Rule};
use crate::source::paths;
use crate::tree::{Document, Node};

/// Units that define each other can multiply without end.
const MAX_UNITS: usize = 50_000;

pub struct Follower<'a> {
    repository: &'a Repository<'a>,
    written: &'a WrittenObjects,
    sources: &'a Sources<'a>,
    ignore_files: IgnoreFiles,
    applications: Applications,
    pub units: Vec<Unit>,
    pub clusters: Clusters,
    pub covered: HashSet<PathBuf>,
    /// By the cluster that holds the Kustomizations.
    variables: HashMap<Option<usize>, ClusterVariables>,
    built_sources: HashMap<Option<usize>, BuiltSources>,
    /// A cluster has one unit of a name, however many builds define it.
    names: HashSet<Name>,
    unbuilt: Vec<Unbuilt>,
}

/// A unit's home, tool, standing, and namespace and name.
type Name = (usize, Tool, Standing, String);

struct Child {
    /// `None` where it or the cluster is not known.
    name: Option<Name>,
    definition: BuiltObject,
}

struct Unbuilt {
    unit: usize,
    written: Arc<Document>,
    /// For a stand-in, the file that it builds.
    fostered: Option<PathBuf>,
}

impl<'a> Follower<'a> {
    pub fn new(
        repository: &'a Repository,
        written: &'a WrittenObjects,
        sources: &'a Sources,
    ) -> Self {
        let (
            ignore_files,
            applications,
            units,
            clusters,
            covered,
            variables,
            built_sources,
            names,
            unbuilt,
        ) = Default::default();
        Self {
            repository,
            written,
            sources,
            ignore_files,
            applications,
            units,
            clusters,
            covered,
            variables,
            built_sources,
            names,
            unbuilt,
        }
    }

    pub fn start(&mut self, entry: &Entry, home: Option<ClusterKey>, standing: Standing) {
        let home = home.map(|key| self.clusters.position(key));
        for source in &entry.sources {
            self.built_sources.entry(home).or_default().add(&source.document);
        }
        for definition in &entry.definitions {
            self.names.extend(name_of(definition.document.root(), home, standing));
            self.add(definition, None, home, standing);
        }
    }

    pub fn start_as_if_listed(&mut self, entry: &Entry, parent: usize) {
        let (definition, home) =
            (self.units[parent].definition.clone(), self.units[parent].cluster);
        let object =
            BuiltObject { document: definition.clone(), written: definition, is_uncertain: false };
        self.add(&object, None, home, Standing::Dormant);
        if let (Some(unit), Some(unbuilt)) = (self.units.last_mut(), self.unbuilt.last_mut()) {
            (unit.name, unit.is_stand_in) =
                (paths::relative(&entry.file).display().to_string(), true);
            unbuilt.fostered = Some(entry.file.clone());
        }
    }

    fn add(
        &mut self,
        object: &BuiltObject,
        parent: Option<usize>,
        home: Option<usize>,
        standing: Standing,
    ) {
        let (definition, written) = (object.document.root(), object.written.root());
        let Some(tool) = Tool::of(definition) else { return };
        let is_generated =
            parent.is_some_and(|parent| self.units[parent].tool == Tool::ApplicationSet);
        let (standing, doubt) = match (standing, object.is_uncertain) {
            (Standing::Dormant | Standing::Foreign, _) => (
                standing,
                Some("no unit is known to apply this one, and the one that does may change it"),
            ),
            (_, true) if is_generated => (Standing::Possible, None),
            (_, true) => (
                standing,
                Some("a step that is left out of its parent's build may change the unit"),
            ),
            (_, false) => (standing, None),
        };
        let cluster = self.clusters.target(tool, definition, home);
        self.unbuilt.push(Unbuilt {
            unit: self.units.len(),
            written: object.written.clone(),
            fostered: None,
        });
        self.units.push(Unit {
            tool,
            name: definition.str_at(&["metadata", "name"]).unwrap_or_default().into(),
            definition: object.document.clone(),
            written: Location::new(written.source(), written.span()),
            parent,
            home,
            cluster,
            standing,
            is_stand_in: false,
            doubt,
            may_get_variables: false,
            build: Arc::default(),
            inputs: Arc::default(),
            recipe: Default::default(),
            variable_files: Vec::new(),
        });
    }

    /// Builds all that has been started, and all that it leads to.
    pub fn run(&mut self) {
        let mut waiting = Vec::new();
        while !self.unbuilt.is_empty() || !waiting.is_empty() {
            let unbuilt = std::mem::take(&mut self.unbuilt);
            self.build_all(&unbuilt);
            waiting.extend(unbuilt.iter().map(|it| it.unit));
            let ready = self.take_ready(&mut waiting);
            self.substitute(&ready);
            let children: Vec<_> = ready.par_iter().map(|unit| self.children_of(*unit)).collect();
            for (unit, children) in ready.into_iter().zip(children) {
                self.keep_supplies(unit);
                self.start_children(unit, children);
            }
        }
    }

    fn build_all(&mut self, unbuilt: &[Unbuilt]) {
        let (of_argo_cd, others): (Vec<_>, Vec<_>) =
            unbuilt.iter().partition(|it| self.units[it.unit].tool == Tool::Application);
        let units: Vec<_> = of_argo_cd.iter().map(|it| &self.units[it.unit]).collect();
        let built = self.applications.build_all(&units, self.repository, self.sources);
        for (unbuilt, built) in of_argo_cd.iter().zip(built) {
            self.take_build(unbuilt.unit, built, false);
        }
        let built: Vec<_> = others.par_iter().map(|it| self.build(it)).collect();
        for (unbuilt, (built, artifact, is_foreign)) in others.iter().zip(built) {
            self.units[unbuilt.unit].recipe.artifact = artifact;
            self.take_build(unbuilt.unit, built, is_foreign);
        }
    }

    /// Also says whether the unit is of [`Standing::Foreign`].
    fn build(
        &self,
        Unbuilt { unit, written, fostered }: &Unbuilt,
    ) -> (Built, Option<Artifact>, bool) {
        let (Unit { tool, definition, home, .. }, builder) =
            (&self.units[*unit], self.repository.builder);
        let graph = &self.repository.layout.kustomizations;
        let controller = Controller { builder, graph, ignore_files: &self.ignore_files };
        if *tool == Tool::ApplicationSet {
            return (
                applications::generate(definition, written, builder, self.sources),
                None,
                false,
            );
        }
        let (mut artifact, mut foreign) = (None, None);
        let (mut build, inputs) = match fostered {
            Some(file) => controller.build_as_if_listed(file, definition.root()),
            None => {
                artifact = flux::source::artifact(
                    definition.root(),
                    Known { built: self.built_sources.get(home), written: self.written },
                    self.sources,
                );
                if artifact.is_none() {
                    foreign = self.lookalike(definition.root());
                }
                controller.build(definition.root(), artifact.as_ref().or(foreign.as_ref()))
            }
        };
        if foreign.is_some() {
            build.left_out.push(LeftOut {
                location: Location::of_key(definition.root()),
                reason: Reason::OtherSource,
            });
        }
        ((Arc::new(build), Arc::new(inputs)), artifact, foreign.is_some())
    }

    /// A mirror's address is not known, and without the unit's settings its folder here might seem faulty.
    fn lookalike(&self, kustomization: Node) -> Option<Artifact> {
        if !flux::changes_objects(kustomization) && kustomization.at(&["spec", "force"]).is_none() {
            return None;
        }
        let (path, file) = (
            kustomization.str_at(&["spec", "path"])?,
            paths::absolute(&kustomization.source().path),
        );
        Some(Artifact { root: self.sources.nearest_with(path, &file)?, ignore: None, doubt: None })
    }

    fn take_build(&mut self, position: usize, (build, inputs): Built, is_foreign: bool) {
        let unit = &mut self.units[position];
        self.covered.extend(inputs.kustomizations.iter().chain(&inputs.manifests).cloned());
        (unit.build, unit.inputs) = (build, inputs);
        if is_foreign {
            (unit.standing, unit.doubt) =
                (Standing::Foreign, Some("the unit's source may be another repository"));
        }
        if unit.tool == Tool::Flux {
            let variables = self.variables.entry(unit.home).or_default();
            if let Some(entry_point) = unit.home.and_then(|home| self.clusters.keys[home].entry())
                && flux::variables::references(unit.definition.root()).next().is_some()
            {
                variables.read_entry_point(self.repository.builder.files(), entry_point);
            }
            if unit.is_applied() {
                variables.count(unit);
            }
        }
    }

    /// A unit waits for the ConfigMaps that others may build. Where all wait, suppliers and
    /// then parents go on with what is known.
    fn take_ready(&self, waiting: &mut Vec<usize>) -> Vec<usize> {
        let has_all = |unit: &Unit| {
            let variables = self.variables.get(&unit.home);
            unit.tool != Tool::Flux
                || variables.is_none_or(|it| it.built.has_all_for(unit.definition.root()))
        };
        let is_parent = |unit: &Unit| {
            unit.build.objects.iter().any(|it| Tool::of(it.document.root()).is_some())
        };
        let references = waiting
            .iter()
            .flat_map(|it| flux::variables::references(self.units[*it].definition.root()));
        let wanted: HashSet<_> = references.filter_map(|it| it.str_at(&["name"])).collect();
        let is_supplier = |unit: &Unit| {
            let mut names = unit
                .build
                .objects
                .iter()
                .filter_map(|it| flux::variables::supplied_name(it.document.root()));
            names.any(|name| wanted.contains(name))
        };
        let tests: [&dyn Fn(&Unit) -> bool; 3] = [&has_all, &is_supplier, &is_parent];
        for is_ready in tests {
            let (ready, rest): (Vec<_>, Vec<_>) =
                waiting.iter().partition(|unit| is_ready(&self.units[**unit]));
            if !ready.is_empty() {
                *waiting = rest;
                return ready;
            }
        }
        std::mem::take(waiting)
    }

    fn substitute(&mut self, ready: &[usize]) {
        let ready: HashSet<_> = ready.iter().collect();
        let of_flux = self.units.par_iter_mut().enumerate().filter(|(position, unit)| {
            unit.tool == Tool::Flux && !unit.is_stand_in && ready.contains(position)
        });
        of_flux.for_each(|(_, unit)| {
            let Some(of_cluster) = self.variables.get(&unit.home) else { return };
            let variables = of_cluster.of(unit);
            unit.may_get_variables = of_cluster.may_complete(unit);
            let mut build = Arc::unwrap_or_clone(std::mem::take(&mut unit.build));
            unit.variable_files =
                variables.known.values().map(|it| it.place.source.clone()).collect();
            unit.recipe.variables = variables;
            finish_as_flux(&mut build, unit);
            unit.build = Arc::new(build);
            unit.variable_files.sort_by_key(Arc::as_ptr);
            unit.variable_files.dedup_by_key(|source| Arc::as_ptr(source));
        });
    }

    /// Keeps a finished unit's ConfigMaps, Secrets and sources for the others in its cluster.
    fn keep_supplies(&mut self, position: usize) {
        let Unit { build, cluster, standing, .. } = &self.units[position];
        if *standing != Standing::Applied || cluster.is_none() {
            return;
        }
        for object in build.objects.iter().filter(|object| !object.is_uncertain) {
            let root = object.document.root();
            if flux::variables::supplied_name(root).is_some() {
                self.variables.entry(*cluster).or_default().built.add(&object.document);
            }
            if flux::source::is_source(root) {
                self.built_sources.entry(*cluster).or_default().add(&object.document);
            }
        }
    }

    /// The units that a finished one defines.
    fn children_of(&self, position: usize) -> Vec<Child> {
        let Unit { build, cluster, standing, .. } = &self.units[position];
        let mut children = Vec::new();
        for object in &build.objects {
            let root = object.document.root();
            if Tool::of(root).is_some() && !self.is_forebear(object, position) {
                let name = name_of(root, *cluster, *standing);
                children.push(Child { name, definition: object.clone() });
            }
        }
        children
    }

    fn start_children(&mut self, parent: usize, children: Vec<Child>) {
        let Unit { cluster, standing, tool, is_stand_in, .. } = self.units[parent];
        let has_settled_variables = tool == Tool::Flux && !is_stand_in;
        for Child { name, mut definition } in children {
            if name.is_some_and(|name| !self.names.insert(name)) {
                continue;
            }
            if self.units.len() >= MAX_UNITS {
                let message = format!("the repository defines more than {MAX_UNITS} units");
                let place = Location::of_key(definition.document.root());
                let finding = Finding::error(Rule::LimitExceeded, place, message);
                let findings = &mut Arc::make_mut(&mut self.units[parent].build).findings;
                return findings.push(finding.help("check its clusters in runs of their own"));
            }
            // This may copy the document, so it comes after the limit.
            if !has_settled_variables {
                discover::mask_shared(&mut definition.document);
            }
            self.add(&definition, Some(parent), cluster, standing);
        }
    }

    /// A prefix can give a unit a new name each time that it builds its own definition.
    fn is_forebear(&self, object: &BuiltObject, parent: usize) -> bool {
        let written = object.written.root();
        let (tool, place) =
            (Tool::of(object.document.root()), Location::new(written.source(), written.span()));
        let mut forebears = std::iter::successors(Some(&self.units[parent]), |unit| {
            Some(&self.units[unit.parent?])
        });
        forebears.any(|unit| Some(unit.tool) == tool && unit.written == place && !unit.is_stand_in)
    }
}

pub fn finish_as_flux(build: &mut Build, unit: &Unit) {
    let definition = unit.definition.root();
    flux::post_build(build, definition, &unit.recipe.variables);
    if unit.doubt.is_none() {
        build.findings.extend(flux::undecrypted_secrets(build, definition));
    }
}

/// `None` where the name or the cluster is not known.
fn name_of(definition: Node, home: Option<usize>, standing: Standing) -> Option<Name> {
    let namespace = definition.str_at(&["metadata", "namespace"]).unwrap_or_default();
    let name = definition.at(&["metadata", "name"]).filter(|name| !name.is_opaque())?.as_str()?;
    Some((home?, Tool::of(definition)?, standing, format!("{namespace}/{name}")))
}
