//! The index stage: what objects are checked against. Nothing in it changes from here on.

pub mod base;
mod chart_crds;
mod cluster_crds;
pub mod policies;

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use foldhash::HashSet;

use self::base::BaseState;
use self::chart_crds::ChartCrds;
pub use self::cluster_crds::ClusterCrds;
use self::policies::PolicyIndex;
use super::build::BuiltRoot;
use super::follow::Followed;
use super::plan::{Plan, Unit};
use super::scan::{self, CrdsByInput, Scan};
use super::{Outcome, Run};
use crate::catalog::{Crd, CrdSet, TreeCrds};
use crate::cluster::units::Projects;
use crate::deploy::helm::Origin;
use crate::deploy::kustomize::Graph;
use crate::error::Result;
use crate::finding::Rule;
use crate::object::TypeMeta;
use crate::source::{Source, paths};
use crate::workers::on_spare_workers;

pub struct Index<'a> {
    run: Run<'a>,
    scan: &'a Scan,
    pub followed: &'a Followed<'a>,
    pub base: BaseState,
    /// Whether any object's references are to be followed, so that all objects' names are needed.
    pub follows_references: bool,
    pub cluster_crds: ClusterCrds,
    pub chart_crds: ChartCrds<'a>,
    /// The files in which releases were found.
    release_files: HashSet<&'a Path>,
    pub projects: Projects,
    /// What Flux has taken from Secrets, today or in the base.
    pub substituted_secrets: Vec<String>,
    pub policies: PolicyIndex,
    /// What the scan found, until `whole` takes it.
    scanned: Mutex<Vec<Crd>>,
    /// An editor or a hook checks a few files of a repository. Most need no CRD from the others,
    /// so those are searched only when an object first asks.
    whole: OnceLock<Whole>,
}

struct Whole {
    crds: CrdSet,
    failure: Option<String>,
}

impl<'a> Index<'a> {
    pub fn new(
        run: Run<'a>,
        scan: &'a Scan,
        followed: &'a Followed<'a>,
        plan: &Plan,
        roots: &[BuiltRoot],
        of_files: CrdsByInput,
        outcome: &mut Outcome,
    ) -> Result<Self> {
        let units = &plan.units;
        // What a render covers is taken from its output.
        let of_files =
            of_files.into_iter().filter(|(input, _)| units[*input].role.holds_whole_objects());
        let cluster_crds = ClusterCrds::of(&followed.deployment);
        let rendered = units.iter().filter_map(|unit| unit.rendered.as_ref());
        let texts = rendered.chain(unscanned_sources(plan, roots, &cluster_crds));
        let scanned =
            of_files.flat_map(|(_, crds)| crds).chain(texts.flat_map(scan::crds_in)).collect();
        let wants_references =
            |unit: &Unit| unit.input.profile.suppressions.requests(Rule::DanglingReference);
        let base = BaseState::read(run, scan, followed, units, roots, outcome)?;
        let deployments =
            base.deployed.iter().map(|it| &it.deployment).chain([&followed.deployment]);
        let substitutions =
            deployments.flat_map(|it| &it.units).map(|unit| &unit.build.substitutions);
        Ok(Self {
            substituted_secrets: substitutions.flat_map(|it| it.secrets.clone()).collect(),
            run,
            scan,
            followed,
            policies: PolicyIndex::new(run, scan, followed, plan, roots, &base),
            base,
            follows_references: !run.scope.is_partial() && units.iter().any(wants_references),
            cluster_crds,
            chart_crds: ChartCrds::of(followed),
            release_files: followed
                .releases
                .iter()
                .filter_map(|it| Some(it.resource.as_ref()?.1.source.path.as_path()))
                .collect(),
            projects: Projects::of(&followed.deployment),
            scanned: Mutex::new(scanned),
            whole: OnceLock::new(),
        })
    }

    pub fn graph(&self) -> &Graph {
        &self.scan.layout.kustomizations
    }

    pub fn text(&self, absolute: &Path) -> Option<Arc<Source>> {
        self.run.files.text(&paths::relative(absolute)).ok()
    }

    /// Whether the HelmReleases in a text are checked as releases. One that is piped in or rendered is not.
    pub fn has_releases_of(&self, source: &Source) -> bool {
        !source.is_rendered && self.release_files.contains(source.path.as_path())
    }

    /// What a release's rendered text was made from.
    pub fn origin(&self, source: &Arc<Source>) -> Option<Arc<Origin>> {
        self.followed.setup.helm.renderer.as_ref()?.origin(source)
    }

    pub fn is_verbose(&self) -> bool {
        self.run.options.verbose
    }

    /// The CRDs of the tree, if any object has asked for them.
    pub fn consulted_crds(&self) -> Option<&CrdSet> {
        Some(&self.whole.get()?.crds)
    }

    /// Why the unchecked files could not be searched.
    pub fn failure(&self) -> Option<String> {
        self.whole.get()?.failure.clone()
    }

    fn whole(&self) -> &Whole {
        self.whole.get_or_init(|| {
            let scanned =
                std::mem::take(&mut *self.scanned.lock().unwrap_or_else(PoisonError::into_inner));
            let (unchecked, failure) = match self.search_unchecked() {
                Ok(unchecked) => (unchecked, None),
                Err(error) => {
                    (Vec::new(), Some(format!("cannot search the repository for CRDs: {error}")))
                }
            };
            Whole { crds: scanned.into_iter().chain(unchecked).collect(), failure }
        })
    }

    fn search_unchecked(&self) -> Result<Vec<Crd>> {
        let Self { run, scan, .. } = *self;
        let borrowed = run.files.borrowed();
        let names_a_file = scan.inputs.arguments.iter().any(|it| !it.is_folder && !it.is_placeless);
        if !run.scope.is_partial() && borrowed.is_empty() && !names_a_file {
            return Ok(Vec::new());
        }
        on_spare_workers(|| {
            let neighbours = scan.others.iter().filter(|_| names_a_file);
            let out_of_scope = scan.inputs.files.iter().filter(|input| !run.scope.reads(input));
            let others = out_of_scope.map(|input| &input.path).chain(neighbours).chain(&borrowed);
            let others = others
                .map(PathBuf::as_path)
                .filter(|path| scan.layout.role(path).holds_whole_objects());
            scan::crds_of_unchecked(others.collect(), run.files)
        })
    }
}

impl TreeCrds for Index<'_> {
    fn crds(&self) -> &CrdSet {
        &self.whole().crds
    }

    fn installed_by_chart(&self, meta: TypeMeta) -> Option<&CrdSet> {
        self.chart_crds.installed(None, meta)
    }

    fn offered_by_chart(&self, meta: TypeMeta) -> Option<&CrdSet> {
        self.chart_crds.offered(meta)
    }
}

/// The files that builds take objects from, or clusters CRDs, and that are not among the checked ones.
fn unscanned_sources<'r>(
    plan: &Plan,
    roots: &'r [BuiltRoot],
    crds: &'r ClusterCrds,
) -> Vec<&'r Arc<Source>> {
    let mut seen = HashSet::default();
    let objects =
        roots.iter().filter(|built| built.root.is_reached).flat_map(|built| &built.build.objects);
    let sources = objects.map(|object| object.written.source()).chain(crds.sources());
    let distinct = sources.filter(|source| seen.insert(Arc::as_ptr(source)));
    distinct
        .filter(|source| {
            source.is_rendered || !plan.touched.contains(&paths::absolute(&source.path))
        })
        .collect()
}
