//! Gathers a repository's releases from its units, its root kustomizations and its loose files.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use foldhash::{HashMap, HashSet};
use rayon::prelude::*;

use super::flux::{HelmController, is_helm_release};
use super::neighbours::Neighbours;
use super::release::items;
use super::{ChartRef, Charts, Owner, Release, ReleaseTool, argo_cd, helm_charts};
use crate::deploy::discover::{self, Layout, Role};
use crate::deploy::follow::{Deployment, Repository};
use crate::deploy::kustomize::Kustomization;
use crate::deploy::sources::Sources;
use crate::deploy::{BuiltObject, Tool, Unit, argocd};
use crate::finding::{Findings, Location};
use crate::source::{self, Entry, Files, Span, paths};
use crate::tree::{Document, Node};
use crate::yaml;

struct Finder<'a> {
    repository: &'a Repository<'a>,
    deployment: &'a Deployment,
    sources: Sources<'a>,
}

pub fn find(repository: &Repository, deployment: &Deployment) -> Vec<Release> {
    let files = repository.builder.files();
    let finder = Finder {
        repository,
        deployment,
        sources: Sources::new(files, repository.top, repository.sources, Vec::new()),
    };
    let mut releases = finder.of_units();
    let written = deployment.written.iter().filter(|object| is_helm_release(object.root()));
    let mut by_file: BTreeMap<PathBuf, Vec<&Arc<Document>>> = BTreeMap::new();
    written.for_each(|object| {
        by_file.entry(paths::absolute(&object.source().path)).or_default().push(object)
    });
    releases.extend(finder.of_roots(&by_file));
    releases.extend(finder.of_loose_files(&by_file));
    let inflating = repository.layout.kustomizations.iter().filter(|it| it.inflates_charts);
    let inflating = Vec::from_iter(inflating).into_par_iter();
    releases.par_extend(inflating.flat_map_iter(|it| of_helm_charts(it, files)));
    for release in &mut releases {
        release.files.extend_from_slice(&release.values.files);
    }
    releases
}

pub fn may_define_release(object: Node) -> bool {
    if argocd::kind_of(object).is_none() {
        return is_helm_release(object);
    }
    let spec = object.at(&["spec", "template", "spec"]).or(object.get("spec"));
    let has_chart = |spec: Node| {
        items(spec, &["sources"])
            .chain(spec.get("source"))
            .any(|it| it.get("helm").is_some() || it.get("chart").is_some())
    };
    spec.is_some_and(has_chart)
}

/// A release with default values for each chart that none of `releases` names, and that is no part of another.
pub fn of_unused_charts(layout: &Layout, charts: &Charts, releases: &[Release]) -> Vec<Release> {
    let used: HashSet<_> = releases.iter().map(|release| &release.chart).collect();
    let mut folders: Vec<_> = layout.charts.iter().filter(|it| !layout.is_subchart(it)).collect();
    folders.sort();
    let of_folder = |folder: &PathBuf| {
        let (chart, file) = (ChartRef::Local(folder.clone()), folder.join(discover::CHART_FILE));
        if used.contains(&chart) || charts.described(&chart).ok()?.chart.is_library() {
            return None;
        }
        let source = charts.files.text(&paths::relative(&file)).ok()?;
        let place = Location::new(&source, Span::new(0, source.text.lines().next()?.len()));
        Some(Release { chart, ..Release::new(ReleaseTool::Defaults, Owner::File(file), place) })
    };
    folders.into_iter().filter_map(of_folder).collect()
}

impl Finder<'_> {
    fn files(&self) -> &dyn Files {
        self.repository.builder.files()
    }

    fn of_units(&self) -> Vec<Release> {
        let units = &self.deployment.units;
        let mut members: HashMap<usize, Vec<&BuiltObject>> = HashMap::default();
        let has_release =
            |objects: &[BuiltObject]| objects.iter().any(|it| is_helm_release(it.document.root()));
        if units
            .par_iter()
            .all(|unit| unit.inputs.charts.is_empty() && !has_release(&unit.build.objects))
        {
            return Vec::new();
        }
        for unit in units.iter().filter(|unit| unit.is_applied()) {
            unit.cluster.into_iter().for_each(|cluster| {
                members.entry(cluster).or_default().extend(&unit.build.objects)
            });
        }
        let of_clusters: HashMap<_, _> =
            members.into_par_iter().map(|(cluster, it)| (cluster, Neighbours::of(it))).collect();
        let of_unit = |(position, unit): (usize, &Unit)| {
            if unit.inputs.charts.is_empty() && !has_release(&unit.build.objects) {
                return Vec::new();
            }
            let of_cluster = unit.cluster.and_then(|cluster| of_clusters.get(&cluster));
            let own = (!unit.is_applied() || of_cluster.is_none())
                .then(|| Neighbours::of(&unit.build.objects));
            let Some(neighbours) = own.as_ref().or(of_cluster) else { return Vec::new() };
            let is_substituted = unit.tool == Tool::Flux && !unit.is_stand_in;
            let mut releases = self.of_objects(
                &unit.build.objects,
                neighbours,
                &Owner::Unit(position),
                is_substituted,
            );
            releases.iter_mut().for_each(|it| {
                it.values.secrets.extend_from_slice(&unit.build.substitutions.secrets)
            });
            for chart in &unit.inputs.charts {
                let mut release = argo_cd::release(
                    position,
                    unit,
                    unit.parent.map(|it| &units[it]),
                    chart,
                    self.files(),
                );
                release.api_groups = of_cluster.unwrap_or(neighbours).api_groups.clone();
                releases.push(release);
            }
            releases
        };
        units.par_iter().enumerate().flat_map_iter(of_unit).collect()
    }

    fn of_objects(
        &self,
        objects: &[BuiltObject],
        neighbours: &Neighbours,
        owner: &Owner,
        is_substituted: bool,
    ) -> Vec<Release> {
        let mut releases = Vec::new();
        for object in objects.iter().filter(|it| is_helm_release(it.document.root())) {
            let mut masked = Document::clone(&object.document);
            match is_substituted {
                true => discover::mask_all_but_variables(&mut masked),
                false => discover::mask_placeholders(&mut masked),
            }
            let controller = HelmController {
                files: self.files(),
                sources: &self.sources,
                written: &self.deployment.written,
                neighbours,
            };
            let mut release = controller.release(&masked, &object.written, owner.clone());
            if object.is_uncertain {
                release.values.add_unknown();
            }
            releases.push(release);
        }
        releases
    }

    /// Those of the kustomizations that neither a unit nor another kustomization builds.
    fn of_roots(&self, by_file: &BTreeMap<PathBuf, Vec<&Arc<Document>>>) -> Vec<Release> {
        let graph = &self.repository.layout.kustomizations;
        let applied: HashSet<_> =
            self.deployment.units.iter().flat_map(|it| &it.inputs.kustomizations).collect();
        let mut roots = graph.reached_by(by_file.keys().map(PathBuf::as_path));
        roots.retain(|root| {
            !applied.contains(&root.path)
                && graph.includers(&root.path).next().is_none()
                && !self.repository.excluded.contains(&root.path)
        });
        let of_root = |root: &&Kustomization| {
            let build = self.repository.builder.build(&root.path);
            let mut releases = self.of_objects(
                &build.objects,
                &Neighbours::of(&build.objects),
                &Owner::File(root.path.clone()),
                false,
            );
            // Whoever uses a component may complete its values.
            releases.iter_mut().for_each(|release| release.values.is_open |= root.is_component);
            releases
        };
        roots.par_iter().flat_map_iter(of_root).collect()
    }

    fn of_loose_files(&self, by_file: &BTreeMap<PathBuf, Vec<&Arc<Document>>>) -> Vec<Release> {
        let inputs = self.deployment.units.iter().map(|unit| &unit.inputs);
        let taken: HashSet<_> =
            inputs.flat_map(|it| it.manifests.iter().chain(&it.ignored)).collect();
        let (mut releases, mut folders) = (Vec::new(), HashMap::default());
        for (file, written) in by_file {
            let role = self.repository.layout.role(file);
            if !matches!(role, Role::Unlisted | Role::SwitchedOff)
                || taken.contains(file)
                || self.repository.excluded.contains(file)
            {
                continue;
            }
            let folder = file.parent().unwrap_or(file);
            let neighbours =
                folders.entry(folder).or_insert_with(|| Neighbours::of(&self.objects_in(folder)));
            let objects: Vec<_> = written.iter().map(|it| as_built(Arc::clone(it))).collect();
            let mut found =
                self.of_objects(&objects, neighbours, &Owner::File(file.clone()), false);
            found
                .iter_mut()
                .for_each(|release| release.values.is_open |= role == Role::SwitchedOff);
            releases.extend(found);
        }
        releases
    }

    fn objects_in(&self, folder: &Path) -> Vec<BuiltObject> {
        let names =
            self.files().list(folder).into_iter().filter(|(_, entry)| *entry == Entry::File);
        let manifests = names
            .map(|(name, _)| paths::relative(&folder.join(name)))
            .filter(|it| source::is_manifest_name(it));
        let sources =
            manifests.filter_map(|file| self.files().text(&file).ok()).filter(|it| !it.is_outside);
        sources
            .flat_map(|it| yaml::documents(&it, &mut Findings::default()))
            .map(|it| as_built(Arc::new(it)))
            .collect()
    }
}

fn as_built(document: Arc<Document>) -> BuiltObject {
    BuiltObject { written: document.clone(), document, is_uncertain: false }
}

fn of_helm_charts(kustomization: &Kustomization, files: &dyn Files) -> Vec<Release> {
    let documents = yaml::documents(&kustomization.source, &mut Findings::default());
    let entries =
        documents.iter().take(1).flat_map(|settings| items(settings.root(), &["helmCharts"]));
    entries
        .filter(|entry| entry.is_map())
        .map(|entry| helm_charts::release(entry, &kustomization.path, files))
        .collect()
}
