//! Follows Flux and Argo CD from their entry points to every unit, and groups the units into clusters.
//!
//! `entries` finds where to start. `waves` builds units, and takes the definitions in their output
//! for units in turn.

mod applications;
mod clusters;
mod entries;
mod fostering;
mod rebuild;
mod variables;
mod waves;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use foldhash::HashSet;

pub use clusters::ClusterKey;
pub use rebuild::rebuild;

use self::entries::{Entry, Homes};
use self::fostering::FosterParents;
use self::waves::Follower;
use super::discover::Layout;
use super::kustomize::Builder;
use super::sources::{DeclaredSource, Sources};
use super::written::{self, WrittenObjects};
use super::{Build, Standing, Unit, flux};
use crate::source::{Files, Source};
use crate::tree::Document;

/// All paths here are absolute.
pub struct Repository<'a> {
    pub builder: &'a Builder<'a>,
    pub layout: &'a Layout,
    /// The files that mention Flux or Argo CD.
    pub marked: &'a [Arc<Source>],
    pub top: Option<&'a Path>,
    /// The files and the kustomizations that may be no entry point. It may omit those that a
    /// kustomization lists, which are none anyway.
    pub excluded: &'a HashSet<PathBuf>,
    /// From the config.
    pub sources: &'a [DeclaredSource],
    pub entry_points: &'a [PathBuf],
    /// Where a run is about a few files, the kustomizations whose objects may matter to it.
    pub needed: Option<&'a HashSet<PathBuf>>,
}

impl Repository<'_> {
    fn needs(&self, kustomization: &Path) -> bool {
        self.needed.is_none_or(|needed| {
            needed.contains(kustomization)
                || self.layout.kustomizations.get(kustomization).is_none()
                    && self.builder.files().is_file(kustomization)
        })
    }
}

#[derive(Default)]
pub struct Deployment {
    /// A parent comes before its children.
    pub units: Vec<Unit>,
    pub clusters: Vec<ClusterKey>,
    pub written: Arc<WrittenObjects>,
    /// The AppProjects that no unit builds.
    pub loose_projects: Vec<Arc<Document>>,
    /// The files and the kustomizations that define units, and that no unit builds.
    pub entry_files: HashSet<PathBuf>,
}

impl Deployment {
    pub fn builds(&self) -> Vec<&Build> {
        self.units.iter().map(|unit| &*unit.build).collect()
    }

    /// The branches that sources name, as they are written or as builds patch them.
    pub fn branches(&self) -> Vec<String> {
        let objects =
            self.units.iter().flat_map(|unit| &unit.build.objects).map(|it| it.document.root());
        let built = objects
            .filter(|it| flux::source::is_source(*it))
            .chain(self.units.iter().map(|it| it.definition.root()));
        let all: HashSet<_> =
            built.flat_map(written::branches_in).chain(self.written.branches()).collect();
        all.into_iter().map(String::from).collect()
    }
}

/// `files` are the builder's. The sources, which outlive that with them, serve to [`rebuild`] a unit.
pub fn follow<'a>(repository: &Repository, files: &'a dyn Files) -> (Deployment, Sources<'a>) {
    let written = WrittenObjects::read(repository.marked);
    let mut entries = entries::find(repository, &written);
    let definitions = entries.iter().flat_map(|entry| &entry.definitions).map(|it| &it.document);
    let claims =
        written.iter().chain(definitions).flat_map(|it| entries::claims(it.root(), &written));

    let sources = Sources::new(files, repository.top, repository.sources, claims.collect());
    entries::locate_folders(&mut entries, &written, &sources);

    let mut follower = Follower::new(repository, &written, &sources);
    let mut homes = Homes::new(repository, &entries);
    let parents = entries::likely_parents(&entries);
    let mut is_open: Vec<_> = entries.iter().map(|entry| !entry.definitions.is_empty()).collect();
    // Parents go first, since whatever they build is no entry point.
    let is_parent: HashSet<_> = parents.iter().flatten().copied().collect();
    let mut starts = outermost(&parents, &is_open);
    let first_folders: HashSet<_> = starts
        .iter()
        .filter(|it| is_parent.contains(*it))
        .map(|it| entries[*it].folder())
        .collect();
    if !first_folders.is_empty() {
        starts.retain(|start| first_folders.contains(entries[*start].folder()));
    }
    while !starts.is_empty() {
        starts.sort_by_key(|start| entries[*start].file.components().count());
        let mut foster_parents = FosterParents::default();
        for start in starts {
            is_open[start] = false;
            match foster_parents.of(&entries[start], &follower) {
                Some(parent) => follower.start_as_if_listed(&entries[start], parent),
                None => begin(&entries[start], &mut homes, &mut follower),
            }
        }
        follower.run();
        for (entry, is_open) in entries.iter().zip(&mut is_open) {
            *is_open &= !follower.covered.contains(&entry.file);
        }
        starts = outermost(&parents, &is_open);
    }
    let Follower { units, clusters, covered, .. } = follower;
    entries.retain(|entry| !covered.contains(&entry.file));
    let entry_files = entries.iter().map(|entry| entry.file.clone()).collect();
    let loose_projects =
        entries.into_iter().flat_map(|entry| entry.projects).map(|it| it.document).collect();
    (
        Deployment {
            units,
            clusters: clusters.keys,
            written: written.into(),
            loose_projects,
            entry_files,
        },
        sources,
    )
}

/// The open entries that no other open one may build. Of several that may build each other, the first.
fn outermost(parents: &[Vec<usize>], is_open: &[bool]) -> Vec<usize> {
    let open = || (0..is_open.len()).filter(|entry| is_open[*entry]);
    let free: Vec<_> =
        open().filter(|entry| parents[*entry].iter().all(|it| !is_open[*it])).collect();
    if !free.is_empty() {
        return free;
    }
    let is_parent = |entry: &usize| open().any(|other| parents[other].contains(entry));
    open().find(is_parent).into_iter().collect()
}

fn begin(entry: &Entry, homes: &mut Homes, follower: &mut Follower) {
    let (home, standing) = match entry.is_switched_off {
        true => (None, Standing::Dormant),
        false => (Some(homes.of(entry)), Standing::Applied),
    };
    follower.start(entry, home, standing);
}
