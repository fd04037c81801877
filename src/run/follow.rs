//! Follows a repository's Flux and Argo CD objects to their units and Helm releases, with what the config says of them.

use std::path::{Path, PathBuf};

use foldhash::HashSet;

use super::focus::Focus;
use super::helm_setup::HelmSetup;
use super::scan::Scan;
use super::{Profiles, Run};
use crate::config::DeclaredCluster;
use crate::deploy::Unit;
use crate::deploy::discover::Role;
use crate::deploy::follow::{self, Deployment, Repository};
use crate::deploy::helm;
use crate::deploy::kustomize::Builder;
use crate::deploy::sources::{DeclaredSource, Sources};
use crate::error::Result;
use crate::object::Release;
use crate::source::paths;

pub struct Followed<'a> {
    pub deployment: Deployment,
    /// `None` where there is no unit.
    pub located: Option<Sources<'a>>,
    pub releases: Vec<helm::Release>,
    pub setup: &'a HelmSetup<'a>,
    /// One for each of the deployment's clusters.
    pub clusters: Vec<NamedCluster>,
    /// From the config, for the base to be followed alike.
    pub sources: Vec<DeclaredSource>,
    pub entry_points: Vec<PathBuf>,
    pub excluded: HashSet<PathBuf>,
    /// Where Applications were passed over, the kustomizations that were not.
    pub needed: Option<HashSet<PathBuf>>,
}

pub struct NamedCluster {
    pub name: String,
    pub release: Option<Release>,
}

pub fn follow<'a>(
    run: Run<'a>,
    scan: &Scan,
    mut focus: Option<Focus>,
    builder: &Builder,
    setup: &'a HelmSetup<'a>,
    profiles: &mut Profiles,
) -> Result<Followed<'a>> {
    let project = profiles.project_at(run.options.first_place())?;
    let config = profiles.project(project).config.as_ref();
    let (declared, sources) =
        config.map(|it| (it.clusters.clone(), it.sources.clone())).unwrap_or_default();
    let entry_points: Vec<_> = declared.iter().filter_map(|it| it.entry.clone()).collect();
    let excluded = excluded(run, scan, profiles);
    let whole = Repository {
        builder,
        layout: &scan.layout,
        marked: &scan.marked,
        top: scan.top.as_deref(),
        excluded: &excluded,
        sources: &sources,
        entry_points: &entry_points,
        needed: None,
    };
    let (mut deployment, mut located) = (Deployment::default(), None);
    if !scan.marked.is_empty() {
        let mut found = follow::follow(
            &Repository { needed: focus.as_ref().map(|it| &it.needed), ..whole },
            run.files,
        );
        if focus.take_if(|it| it.bears_on_definitions(&found.0)).is_some() {
            found = follow::follow(&whole, run.files);
        }
        (deployment, located) = (found.0, Some(found.1));
    }
    let mut releases = helm::find(&whole, &deployment);
    if run.renders_a_commit() {
        releases.extend(helm::of_unused_charts(&scan.layout, &setup.helm.charts, &releases));
    }
    let name = |key| {
        let declared: Option<&DeclaredCluster> = declared.iter().find(|it| it.is(key));
        let name = declared.and_then(|it| it.name.clone()).unwrap_or_else(|| key.name());
        NamedCluster { name, release: declared.and_then(|it| it.release) }
    };
    let clusters = deployment.clusters.iter().map(name).collect();
    let needed = focus.map(|it| it.needed);
    Ok(Followed {
        deployment,
        located,
        releases,
        setup,
        clusters,
        sources,
        entry_points,
        excluded,
        needed,
    })
}

/// What is excluded starts no cluster, and nor does scaffolding.
fn excluded(run: Run, scan: &Scan, profiles: &mut Profiles) -> HashSet<PathBuf> {
    if scan.marked.is_empty() {
        return HashSet::default();
    }
    let marked: Vec<_> = scan.marked.iter().map(|source| paths::absolute(&source.path)).collect();
    let graph = &scan.layout.kustomizations;
    let users = graph.reached_by(marked.iter().map(PathBuf::as_path));
    let checked: HashSet<_> =
        scan.inputs.files.iter().map(|it| paths::absolute(&it.path)).collect();
    let mut is_excluded = |file: &Path| {
        // Another project's config need not be sound for this one's files to be checked.
        super::plan::is_scaffold(file, scan)
            || !checked.contains(file)
                && scan.inputs.excludes(&paths::relative(file), profiles).unwrap_or(true)
    };
    // Finding a file's config is slow, so what a kustomization lists is skipped: it is no entry
    // point. In the base it may be unlisted.
    let has_base = run.options.base.is_some() || run.comparison.is_some();
    let files = marked.iter().filter(|file| has_base || scan.layout.role(file) != Role::Resource);
    let users = users.iter().map(|it| &it.path);
    let users = users.filter(|file| has_base || graph.includers(file).next().is_none());
    files.chain(users).filter(|file| is_excluded(file)).cloned().collect()
}

impl Followed<'_> {
    pub fn cluster_of(&self, unit: &Unit) -> Option<&NamedCluster> {
        Some(&self.clusters[unit.cluster?])
    }
}
