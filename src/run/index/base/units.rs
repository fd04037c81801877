//! The base's own Flux and Argo CD units, and which of today's each one is.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use foldhash::{HashMap, HashSet};
use rayon::prelude::*;

use super::{BaseState, Earlier, EarlierBuild, FileBase, Locator};
use crate::deploy::discover::Layout;
use crate::deploy::follow::{self, ClusterKey, Deployment, Repository};
use crate::deploy::helm::{self, Charts, Owner, Release};
use crate::deploy::kustomize::Builder;
use crate::deploy::sources::DeclaredSource;
use crate::deploy::{Tool, Unit};
use crate::object::Identity;
use crate::run::Run;
use crate::run::follow::Followed;
use crate::run::scan::{Scan, controllers};
use crate::source::{Ignored, paths};
use crate::tree::New;

pub struct EarlierDeployment {
    pub deployment: Deployment,
    /// For each of today's clusters and units, its position in the base.
    clusters: Vec<Option<usize>>,
    units: Vec<Option<usize>>,
    /// The files that its units build.
    covered: HashSet<PathBuf>,
    /// By owner, namespace and name.
    releases: HashMap<(Owner, Option<String>, String), Release>,
}

/// What a unit is known by within its cluster.
#[derive(PartialEq, Eq, Hash)]
struct UnitKey<'a> {
    home: Option<usize>,
    cluster: Option<usize>,
    tool: Tool,
    namespace: Option<&'a str>,
    name: &'a str,
    /// Where its name or its cluster is not known, its folder tells it from its siblings.
    folder: Option<PathBuf>,
}

impl EarlierDeployment {
    /// `charts` is given where Helm releases are to be compared. `None` where today's files have neither those nor a unit.
    pub(super) fn follow(
        run: Run,
        earlier: Earlier,
        charts: Option<&Charts>,
        scan: &Scan,
        followed: &Followed,
        builder: &Builder,
        locate: &Locator,
    ) -> Option<Self> {
        if followed.deployment.units.is_empty() && charts.is_none() {
            return None;
        }
        let files = builder.files();
        if charts.is_none()
            && let Some(same) = Self::with_same_definitions(followed, builder)
        {
            return Some(same);
        }
        let (top, ignored) = match earlier {
            Earlier::Commit(_) => (scan.top.clone()?, Ignored::Skip),
            Earlier::Folder(folder) => {
                (Some(paths::absolute(folder)).filter(|it| files.is_folder(it))?, Ignored::Keep)
            }
        };
        let listed = files.walk(&paths::relative(&top), ignored).files;
        let mut marked =
            controllers::marked_among(listed.iter(), files, |path| files.manifest(path));
        let layout =
            Layout::read(files, &[], &listed.iter().map(PathBuf::as_path).collect::<Vec<_>>(), &[]);
        marked
            .retain(|source| !source.is_outside && layout.role(&source.path).holds_whole_objects());
        let moved = |source: &DeclaredSource| DeclaredSource {
            root: source.root.as_deref().map(locate),
            ..source.clone()
        };
        let repository = Repository {
            builder,
            layout: &layout,
            marked: &marked,
            top: Some(&top),
            excluded: &followed.excluded.iter().map(|it| locate(it)).collect(),
            sources: &followed.sources.iter().map(moved).collect::<Vec<_>>(),
            entry_points: &followed.entry_points.iter().map(|it| locate(it)).collect::<Vec<_>>(),
            needed: followed.needed.as_ref(),
        };
        let (deployment, _) = follow::follow(&repository, files);
        let mut releases = charts.map(|_| helm::find(&repository, &deployment)).unwrap_or_default();
        if let Some(charts) = charts.filter(|_| run.renders_a_commit()) {
            releases.extend(helm::of_unused_charts(&layout, charts, &releases));
        }
        let key = |it: &Release| {
            (it.owner.clone(), it.namespace.as_ref().map(|(name, _)| name.clone()), it.name.clone())
        };
        let releases = releases.into_iter().map(|release| (key(&release), release)).collect();
        Some(Self { releases, ..Self::pair(deployment, &followed.deployment, locate) })
    }

    /// A push has a focus only if it changes no definition, so the base need not be searched for its own.
    fn with_same_definitions(followed: &Followed, builder: &Builder) -> Option<Self> {
        followed.needed.as_ref()?;
        let deployment = followed.deployment.with_files_of(builder, followed.located.as_ref()?)?;
        let [clusters, units] = [deployment.clusters.len(), deployment.units.len()]
            .map(|count| (0..count).map(Some).collect());
        Some(Self {
            covered: covered_by(&deployment),
            deployment,
            clusters,
            units,
            releases: HashMap::default(),
        })
    }

    fn pair(deployment: Deployment, today: &Deployment, locate: &Locator) -> Self {
        let positions: HashMap<_, _> = deployment.clusters.iter().zip(0..).collect();
        let find = |cluster: usize| {
            let key = match &today.clusters[cluster] {
                ClusterKey::Entry(folder) => ClusterKey::Entry(locate(folder)),
                named => named.clone(),
            };
            // A commit that renames a cluster's folder renames the files in it.
            let by_file = || {
                let entry = today
                    .units
                    .iter()
                    .find(|it| it.parent.is_none() && it.home == Some(cluster))?;
                let file = locate(&paths::absolute(&entry.written.source.path));
                let was = deployment
                    .units
                    .iter()
                    .find(|it| {
                        it.parent.is_none() && paths::absolute(&it.written.source.path) == file
                    })?
                    .home?;
                (!today.clusters.contains(&deployment.clusters[was])).then_some(was)
            };
            positions.get(&key).copied().or_else(by_file)
        };
        let clusters: Vec<_> = (0..today.clusters.len()).map(find).collect();
        let earlier: HashMap<_, _> =
            deployment.units.iter().map(|it| UnitKey::of(it, Path::to_owned)).zip(0..).collect();
        let find = |unit| {
            let key = UnitKey::of(unit, locate);
            let then =
                |cluster: Option<usize>| cluster.map_or(Some(None), |it| clusters[it].map(Some));
            earlier
                .get(&UnitKey { home: then(key.home)?, cluster: then(key.cluster)?, ..key })
                .copied()
        };
        let units = today.units.par_iter().map(find).collect();
        let covered = covered_by(&deployment);
        Self { deployment, clusters, units, covered, releases: HashMap::default() }
    }

    pub(super) fn builds_anything(&self) -> bool {
        !self.covered.is_empty() || !self.releases.is_empty()
    }

    pub(super) fn release(&self, today: &Release, locate: &Locator) -> Option<&Release> {
        let owner = match &today.owner {
            Owner::Unit(position) => Owner::Unit(self.units[*position]?),
            Owner::File(file) => Owner::File(locate(file)),
        };
        self.releases.get(&(
            owner,
            today.namespace.as_ref().map(|(name, _)| name.clone()),
            today.name.clone(),
        ))
    }

    pub fn cluster(&self, today: usize) -> Option<usize> {
        self.clusters[today]
    }

    pub fn unit(&self, today: usize) -> Option<&Unit> {
        Some(&self.deployment.units[self.units[today]?])
    }
}

fn covered_by(deployment: &Deployment) -> HashSet<PathBuf> {
    let inputs = deployment.units.iter().filter(|it| !it.is_stand_in).map(|unit| &unit.inputs);
    inputs.flat_map(|it| it.kustomizations.iter().chain(&it.manifests)).cloned().collect()
}

impl<'a> UnitKey<'a> {
    fn of(unit: &'a Unit, locate: impl Fn(&Path) -> PathBuf) -> Self {
        let is_vague = unit.cluster.is_none()
            || unit
                .definition
                .root()
                .get("metadata")
                .is_some_and(|it| it.get("name").is_some_and(|name| name.is_opaque()));
        let folder = unit.inputs.folders.first().filter(|_| is_vague).map(|folder| locate(folder));
        Self {
            home: unit.home,
            cluster: unit.cluster,
            tool: unit.tool,
            namespace: unit.namespace(),
            name: &unit.name,
            folder,
        }
    }
}

impl BaseState {
    /// The earlier objects of a unit that the base lacks, if it takes files as they are, and no other
    /// unit took those.
    pub(super) fn of_unit_files(
        &self,
        unit: &Unit,
        locate: &Locator,
        of_kustomization: &dyn Fn(&Path) -> Option<EarlierBuild>,
    ) -> Option<EarlierBuild> {
        let inputs = &unit.inputs;
        let was_covered = |file: &PathBuf| {
            self.deployed.as_ref().is_some_and(|it| it.covered.contains(&locate(file)))
        };
        if unit.changes_objects()
            || inputs.kustomizations.iter().chain(&inputs.manifests).any(was_covered)
        {
            return None;
        }
        let mut earlier = EarlierBuild::default();
        for build in inputs.kustomizations.iter().filter_map(|file| of_kustomization(file)) {
            earlier.objects.extend(build.objects);
            earlier.failures.extend(build.failures);
        }
        for object in &unit.build.objects {
            let (Some(identity), written) = (Identity::of(object.document.root()), &object.written)
            else {
                continue;
            };
            let old = match self.of_file(&written.source().path) {
                FileBase::Changed(old)
                    if inputs.manifests.contains(&paths::absolute(&written.source().path)) =>
                {
                    Identity::of(written.root()).and_then(|it| old.get(&it))
                }
                // Argo CD gives an object the destination's namespace.
                _ => earlier.objects.get(&identity.without_namespace()),
            };
            if let Some(mut old) = old.cloned() {
                if let (Some(namespace), Some(metadata)) = (
                    object.document.root().at(&["metadata", "namespace"]),
                    old.root().get("metadata").filter(|it| it.is_map()).map(|it| it.id()),
                ) {
                    Arc::make_mut(&mut old).set_field(metadata, "namespace", New::Copy(namespace));
                }
                earlier.objects.entry(identity).or_insert(old);
            }
        }
        Some(earlier)
    }
}
