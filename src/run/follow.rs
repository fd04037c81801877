//! Follows a repository's Flux and Argo CD objects to their units, with what the config says of them.

use std::path::{Path, PathBuf};

use foldhash::HashSet;

use super::scan::Scan;
use super::{Profiles, Run};
use crate::config::DeclaredCluster;
use crate::deploy::Unit;
use crate::deploy::follow::{self, Deployment, Repository};
use crate::deploy::kustomize::Builder;
use crate::deploy::sources::DeclaredSource;
use crate::error::Result;
use crate::object::Release;
use crate::source::paths;

#[derive(Default)]
pub struct Followed {
    pub deployment: Deployment,
    /// One for each of the deployment's clusters.
    pub clusters: Vec<NamedCluster>,
    /// From the config, for the base to be followed alike.
    pub sources: Vec<DeclaredSource>,
    pub entry_points: Vec<PathBuf>,
    pub excluded: HashSet<PathBuf>,
}

pub struct NamedCluster {
    pub name: String,
    pub release: Option<Release>,
}

pub fn follow(
    run: Run,
    scan: &Scan,
    builder: &Builder,
    profiles: &mut Profiles,
) -> Result<Followed> {
    if scan.marked.is_empty() {
        return Ok(Followed::default());
    }
    let project = profiles.project_at(run.options.first_place())?;
    let config = profiles.project(project).config.as_ref();
    let (declared, sources) =
        config.map(|it| (it.clusters.clone(), it.sources.clone())).unwrap_or_default();
    let entry_points: Vec<_> = declared.iter().filter_map(|it| it.entry.clone()).collect();
    let excluded = excluded(scan, profiles);
    let deployment = follow::follow(&Repository {
        builder,
        layout: &scan.layout,
        marked: &scan.marked,
        top: scan.top.as_deref(),
        excluded: &excluded,
        sources: &sources,
        entry_points: &entry_points,
    });
    let name = |key| {
        let declared: Option<&DeclaredCluster> = declared.iter().find(|it| it.is(key));
        let name = declared.and_then(|it| it.name.clone()).unwrap_or_else(|| key.name());
        NamedCluster { name, release: declared.and_then(|it| it.release) }
    };
    let clusters = deployment.clusters.iter().map(name).collect();
    Ok(Followed { deployment, clusters, sources, entry_points, excluded })
}

/// What is excluded starts no cluster, and nor does scaffolding.
fn excluded(scan: &Scan, profiles: &mut Profiles) -> HashSet<PathBuf> {
    let marked: Vec<_> = scan.marked.iter().map(|source| paths::absolute(&source.path)).collect();
    let users = scan.layout.kustomizations.reached_by(marked.iter().map(PathBuf::as_path));
    let checked: HashSet<_> =
        scan.inputs.files.iter().map(|it| paths::absolute(&it.path)).collect();
    let mut is_excluded = |file: &Path| {
        // Another project's config need not be sound for this one's files to be checked.
        super::plan::is_scaffold(file, scan)
            || !checked.contains(file)
                && scan.inputs.excludes(&paths::relative(file), profiles).unwrap_or(true)
    };
    marked
        .iter()
        .chain(users.iter().map(|it| &it.path))
        .filter(|file| is_excluded(file))
        .cloned()
        .collect()
}

impl Followed {
    pub fn cluster_of(&self, unit: &Unit) -> Option<&NamedCluster> {
        Some(&self.clusters[unit.cluster?])
    }
}
