//! The earlier state of the checked files, and of each root's build.

mod folder;
mod loose;
mod revision;
mod units;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use foldhash::{HashMap, HashSet};
use rayon::prelude::*;

pub use revision::Comparison;
pub use units::EarlierDeployment;

use crate::apply::{Delivery, Operation};
use crate::deploy::Build;
use crate::deploy::helm::Helm;
use crate::deploy::kustomize::Builder;
use crate::error::Result;
use crate::finding::{Rule, Severity};
use crate::object::Identity;
use crate::run::build::{self, BuiltRoot};
use crate::run::follow::Followed;
use crate::run::plan::{RootOf, Unit};
use crate::run::scan::Scan;
use crate::run::{Base, Outcome, Run};
use crate::source::{Files, Source, paths};
use crate::text::listed;
use crate::tree::{Document, Node};

/// Gives the path that a file had in the base.
type Locator<'a> = Box<dyn Fn(&Path) -> PathBuf + Sync + 'a>;
type EarlierObjects = HashMap<Identity, Arc<Document>>;

#[derive(Default)]
pub struct BaseState {
    /// The earlier objects of each input that differs from the base. `None` without a base.
    of_files: Option<HashMap<PathBuf, EarlierObjects>>,
    /// By the id of each root that the base has.
    of_roots: HashMap<usize, EarlierBuild>,
    /// The kinds and names of the objects that a changed file or a build has lost.
    pub removed: HashSet<(String, String)>,
    /// The base's own units and clusters.
    pub deployed: Option<EarlierDeployment>,
}

#[derive(Default)]
struct EarlierBuild {
    objects: EarlierObjects,
    /// What kept it from building, each with the text that it points at.
    failures: HashSet<(Rule, String)>,
}

/// What the base says of one file or root.
#[derive(Clone, Copy)]
pub enum FileBase<'a> {
    NoBase,
    Same,
    Changed(&'a EarlierObjects),
}

/// How the checked files differ from a base. Keys name a file in terms that both sides share.
#[derive(Default)]
struct Difference<'a> {
    old: Vec<(PathBuf, Arc<Source>)>,
    new: Vec<(PathBuf, &'a Unit<'a>)>,
    /// From a new key to an old one.
    renames: HashMap<PathBuf, PathBuf>,
    /// Whether the base may hold kustomizations or charts.
    has_roots: bool,
}

/// Where the base's files are.
#[derive(Clone, Copy)]
enum Earlier<'a> {
    Commit(&'a Comparison),
    Folder(&'a Path),
}

impl BaseState {
    pub fn read(
        run: Run,
        scan: &Scan,
        followed: &Followed,
        units: &[Unit],
        roots: &[BuiltRoot],
        outcome: &mut Outcome,
    ) -> Result<Self> {
        let (earlier, mut difference) = match (run.comparison, &run.options.base) {
            (Some(comparison), _) => {
                (Earlier::Commit(comparison), comparison.difference(&scan.inputs, units)?)
            }
            (None, Some(Base::Folder(folder))) => (
                Earlier::Folder(folder),
                folder::difference(folder, &scan.inputs, units, run.files)?,
            ),
            (None, _) => return Ok(Self::default()),
        };
        outcome.notices.extend(run.comparison.into_iter().flat_map(Comparison::notices));
        let (files, locate): (&dyn Files, Locator) = match earlier {
            Earlier::Commit(comparison) => (comparison.files(), Box::new(comparison.locator())),
            Earlier::Folder(folder) => (run.files, Box::new(folder::locator(folder, &scan.inputs))),
        };
        let setup = followed.setup;
        let helm = Helm {
            charts: setup.helm.charts.earlier(files),
            renderer: setup.helm.renderer.clone(),
        };
        let inflate = |entry: Node, file: &Path| helm.inflate(entry, file, setup.kubernetes);
        let builder = Builder::new(files).inflating(&inflate);
        let charts =
            roots.iter().any(|built| built.root.release().is_some()).then_some(&helm.charts);
        let deployed =
            EarlierDeployment::follow(run, earlier, charts, scan, followed, &builder, &locate);
        let mut state = if difference.has_roots
            || deployed.as_ref().is_some_and(EarlierDeployment::builds_anything)
        {
            let charts = difference.new.extract_if(.., |(_, unit)| unit.rendered.is_some());
            let charts: Vec<_> = charts.map(|(_, chart)| chart).collect();
            let mut state = Self { deployed, ..loose::pair(difference, &[], run.files) };
            state.add_own_builds(&builder, &locate, roots);
            outcome.notices.extend(state.add_releases(&helm, &builder, &locate, roots));
            state.add_renders(run, earlier, &locate, &charts, roots, outcome)?;
            state
        } else {
            // Plain manifests, such as a cluster dump, are the earlier selves of built objects too.
            difference.new.retain(|(_, unit)| !unit.is_part_of_builds());
            loose::pair(difference, roots, run.files)
        };
        state.note_losses_of(roots);
        if let Earlier::Folder(folder) = earlier
            && state.knows_nothing_of(units)
        {
            outcome.notices.push(format!(
                "{} has none of these objects, so nothing is compared; they pair by group, kind, namespace and name",
                folder.display()
            ));
        }
        Ok(state)
    }

    /// One overlay's objects are never another's, so each is compared with its own earlier build.
    fn add_own_builds(&mut self, builder: &Builder, locate: &Locator, roots: &[BuiltRoot]) {
        let of_kustomization = |file: &Path| {
            let then = locate(file);
            builder.files().is_file(&then).then(|| EarlierBuild::of(&builder.build(&then)))
        };
        let earlier_build = |built: &BuiltRoot| match built.root.of {
            _ if built.is_rendered => None,
            RootOf::Release(..) => None,
            RootOf::Kustomization(kustomization) => of_kustomization(&kustomization.path),
            RootOf::Unit(position, unit) => {
                match self.deployed.as_ref().and_then(|it| it.unit(position)) {
                    Some(earlier) => Some(EarlierBuild::of(&earlier.build)),
                    // A new unit may take over files that were applied in some other way.
                    None => self.of_unit_files(unit, locate, &of_kustomization),
                }
            }
        };
        let of_roots: Vec<_> =
            roots.par_iter().filter_map(|built| Some((built.id, earlier_build(built)?))).collect();
        self.of_roots = of_roots.into_iter().collect();
    }

    /// The result names the releases that are rendered today, and could not be in the base.
    fn add_releases(
        &mut self,
        helm: &Helm,
        builder: &Builder,
        locate: &Locator,
        roots: &[BuiltRoot],
    ) -> Option<String> {
        let deployed = self.deployed.as_ref()?;
        let of_root = |built: &BuiltRoot| {
            let earlier = deployed.release(built.root.release()?, locate)?;
            Some((built.id, helm.build(earlier, built.root.profile.cluster().release, builder).0))
        };
        let builds: Vec<_> = roots.par_iter().filter_map(of_root).collect();
        let is_lost = |(id, build): &&(usize, Build)| {
            build.objects.is_empty() && !roots[*id].build.objects.is_empty()
        };
        let lost: BTreeSet<_> =
            builds.iter().filter(is_lost).map(|(id, _)| roots[*id].root.name.clone()).collect();
        self.of_roots.extend(builds.iter().map(|(id, build)| (*id, EarlierBuild::of(build))));
        lost.first()?;
        Some(format!(
            "the base does not render, or its chart is not in the cache, so the objects of these releases count as new: {}",
            listed(lost, "and")
        ))
    }

    fn add_renders(
        &mut self,
        run: Run,
        earlier: Earlier,
        locate: &Locator,
        charts: &[&Unit],
        roots: &[BuiltRoot],
        outcome: &mut Outcome,
    ) -> Result<()> {
        let Some(rendering) = run.options.render.as_ref().filter(|_| !run.renders_a_commit())
        else {
            return Ok(());
        };
        let rendered: Vec<_> = roots.iter().filter(|built| built.is_rendered).collect();
        let of_roots = rendered
            .iter()
            .filter_map(|it| Some((&it.root.kustomization()?.source.path, &it.root.profile)));
        let jobs: Vec<_> = charts
            .iter()
            .map(|chart| (&chart.input.path, &chart.input.profile))
            .chain(of_roots)
            .collect();
        let export = match earlier {
            Earlier::Commit(comparison) if !jobs.is_empty() => Some(comparison.export()?),
            _ => None,
        };
        let texts: Vec<_> = jobs
            .par_iter()
            .map(|(file, profile)| {
                let then = locate(&paths::absolute(file));
                let then = export.as_ref().map_or(then.clone(), |export| export.path_of(&then));
                then.is_file()
                    .then(|| build::render_base(rendering, &then, file, profile.cluster().release))
            })
            .collect();
        for (position, ((file, _), text)) in jobs.into_iter().zip(texts).enumerate() {
            let mut objects = EarlierObjects::default();
            match text {
                Some(Ok(text)) if position < charts.len() => {
                    objects = loose::objects_in(&text).into_iter().collect()
                }
                Some(Ok(text)) => objects = by_identity(build::rendered_objects(&text)),
                Some(Err(notice)) => outcome.notices.push(notice),
                None => {}
            }
            if position < charts.len() {
                self.of_files.get_or_insert_default().insert(file.clone(), objects);
            } else {
                self.of_roots.insert(
                    rendered[position - charts.len()].id,
                    EarlierBuild { objects, ..EarlierBuild::default() },
                );
            }
        }
        Ok(())
    }

    fn note_losses_of(&mut self, roots: &[BuiltRoot]) {
        for built in roots {
            let Some(earlier) = self.of_roots.get(&built.id) else { continue };
            let objects = built.build.objects.iter();
            let kept: HashSet<_> =
                objects.filter_map(|it| Identity::of(it.document.root())).collect();
            // A build that fails has lost nothing for sure.
            if built.build.findings.iter().all(|finding| finding.severity < Severity::Error) {
                self.removed.extend(
                    earlier.objects.keys().filter(|it| !kept.contains(it)).map(kind_and_name),
                );
            }
        }
    }

    fn knows_nothing_of(&self, units: &[Unit]) -> bool {
        let is_new = |unit: &Unit| {
            unit.is_part_of_builds()
                || matches!(self.of_file(&unit.input.path), FileBase::Changed(old) if old.is_empty())
        };
        units.iter().all(is_new) && self.of_roots.values().all(|build| build.objects.is_empty())
    }

    pub fn of_file(&self, input: &Path) -> FileBase<'_> {
        match &self.of_files {
            None => FileBase::NoBase,
            Some(changed) => changed.get(input).map_or(FileBase::Same, FileBase::Changed),
        }
    }

    /// What a root's earlier build held in the place of an object.
    pub fn in_build(&self, root: usize, object: &Document) -> Option<&Arc<Document>> {
        self.of_roots.get(&root)?.objects.get(&Identity::of(object.root())?)
    }

    /// Whether a unit sends an object in another way than it did in the base.
    pub fn is_delivered_otherwise(&self, built: &BuiltRoot, object: Node) -> bool {
        let RootOf::Unit(position, unit) = built.root.of else { return false };
        let earlier = self.deployed.as_ref().and_then(|deployed| deployed.unit(position));
        Delivery::of(earlier, object) != Delivery::of(Some(unit), object)
    }

    /// Whether a root's earlier build failed in this way too.
    pub fn build_failed_with(&self, root: usize, rule: Rule, text: &str) -> bool {
        self.of_roots
            .get(&root)
            .is_some_and(|build| build.failures.contains(&(rule, text.to_owned())))
    }
}

impl EarlierBuild {
    fn of(build: &Build) -> Self {
        let errors = build.findings.iter().filter(|finding| finding.severity == Severity::Error);
        let certain = build.objects.iter().filter(|object| !object.is_uncertain);
        Self {
            objects: by_identity(certain.map(|object| object.document.clone())),
            failures: errors.map(|error| (error.rule, error.location.text().to_owned())).collect(),
        }
    }
}

fn kind_and_name(identity: &Identity) -> (String, String) {
    let [_, kind, _, name] = identity.parts();
    (kind.into(), name.into())
}

fn by_identity(documents: impl IntoIterator<Item = Arc<Document>>) -> EarlierObjects {
    documents
        .into_iter()
        .filter_map(|document| Some((Identity::of(document.root())?, document)))
        .collect()
}

impl<'a> FileBase<'a> {
    pub fn operation(self, object: Node) -> Operation<'a> {
        match self {
            Self::NoBase => Operation::Create,
            Self::Same => Operation::Unchanged,
            Self::Changed(old) => {
                match Identity::of(object).and_then(|identity| old.get(&identity)) {
                    Some(old) => Operation::Update(old),
                    None => Operation::Create,
                }
            }
        }
    }
}
