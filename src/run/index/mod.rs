//! The index stage: what objects are checked against. Nothing in it changes from here on.

pub mod base;

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use foldhash::{HashMap, HashSet};

use self::base::BaseState;
use super::build::BuiltRoot;
use super::plan::{Plan, Unit};
use super::scan::{Definitions, DefinitionsByInput, Scan};
use super::workers::on_spare_workers;
use super::{Outcome, Run};
use crate::catalog::{CrdSet, TreeCrds};
use crate::config;
use crate::deploy::flux::FluxKustomization;
use crate::deploy::kustomize::{Builder, Graph};
use crate::error::Result;
use crate::finding::Rule;
use crate::source::{self, Ignored, Source, paths};

pub struct Index<'a> {
    run: Run<'a>,
    scan: &'a Scan,
    pub base: BaseState,
    /// Whether any object's references are to be followed, so that all objects' names are needed.
    pub follows_references: bool,
    /// Whether a Flux Kustomization may apply a checked file.
    pub may_have_flux: bool,
    pub builder: &'a Builder<'a>,
    /// The folders whose objects a scanned Flux Kustomization changes or recreates.
    flux_folders: HashSet<PathBuf>,
    /// What the scan found, until `whole` takes it.
    scanned: Mutex<Definitions>,
    /// An editor or a hook checks a few files of a repository. Most need nothing from the others,
    /// so those are searched only when an object first asks.
    whole: OnceLock<Whole>,
}

struct Whole {
    crds: CrdSet,
    /// By the folder that they apply.
    flux: HashMap<PathBuf, Vec<FluxKustomization>>,
    failure: Option<String>,
}

impl<'a> Index<'a> {
    pub fn new(
        run: Run<'a>,
        scan: &'a Scan,
        builder: &'a Builder<'a>,
        plan: &Plan,
        roots: &[BuiltRoot],
        of_files: DefinitionsByInput,
        outcome: &mut Outcome,
    ) -> Result<Self> {
        let units = &plan.units;
        // What a render covers is taken from its output.
        let of_files =
            of_files.into_iter().filter(|(input, _)| units[*input].role.holds_whole_objects());
        let texts = units
            .iter()
            .filter_map(|unit| unit.rendered.as_ref())
            .chain(unscanned_sources(plan, roots));
        let of_builds = texts.map(|text| Definitions::of(text, run.files));
        let scanned = of_files
            .map(|(_, found)| found)
            .chain(of_builds)
            .fold(Definitions::default(), Definitions::and);
        let changing = scanned.flux.iter().filter(|flux| flux.settings.is_some() || flux.forces);
        let is_partial =
            run.scope.is_partial() || named_file(scan).is_some() || run.files.variant().is_some();
        let wants_references =
            |unit: &Unit| unit.input.profile.suppressions.requests(Rule::DanglingReference);
        Ok(Self {
            run,
            scan,
            base: BaseState::read(run, scan, units, roots, outcome)?,
            follows_references: !run.scope.is_partial() && units.iter().any(wants_references),
            may_have_flux: is_partial || !scanned.flux.is_empty(),
            builder,
            flux_folders: changing.map(|flux| flux.folder.clone()).collect(),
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

    pub fn is_verbose(&self) -> bool {
        self.run.options.verbose
    }

    /// The Flux Kustomizations whose path holds a file.
    pub fn flux_over(&self, file: &Path) -> Vec<&FluxKustomization> {
        if !self.may_have_flux {
            return Vec::new();
        }
        let file = paths::absolute(file);
        file.ancestors().filter_map(|folder| self.whole().flux.get(folder)).flatten().collect()
    }

    pub fn is_under_flux_settings(&self, absolute: &Path) -> bool {
        absolute.ancestors().any(|folder| self.flux_folders.contains(folder))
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
            let (all, failure) = match self.search_unchecked() {
                Ok(unchecked) => (scanned.and(unchecked), None),
                Err(error) => {
                    (scanned, Some(format!("cannot search the repository for CRDs: {error}")))
                }
            };
            let mut flux: HashMap<_, Vec<_>> = HashMap::default();
            for applier in all.flux {
                flux.entry(applier.folder.clone()).or_default().push(applier);
            }
            Whole { crds: all.crds.into_iter().collect(), flux, failure }
        })
    }

    fn search_unchecked(&self) -> Result<Definitions> {
        let Self { run, scan, .. } = *self;
        let borrowed = run.files.borrowed();
        if !run.scope.is_partial() && borrowed.is_empty() && named_file(scan).is_none() {
            return Ok(Definitions::default());
        }
        on_spare_workers(|| {
            let neighbours = neighbours(run, scan);
            let out_of_scope = scan.inputs.files.iter().filter(|input| !run.scope.reads(input));
            let others = out_of_scope.map(|input| &input.path).chain(&neighbours).chain(&borrowed);
            let others = others
                .map(PathBuf::as_path)
                .filter(|path| scan.layout.role(path).holds_whole_objects());
            Definitions::of_unchecked(others.collect(), run.files)
        })
    }
}

impl TreeCrds for Index<'_> {
    fn crds(&self) -> &CrdSet {
        &self.whole().crds
    }
}

/// The files that builds take objects from, and that are not among the checked ones.
fn unscanned_sources<'r>(plan: &Plan, roots: &'r [BuiltRoot]) -> Vec<&'r Arc<Source>> {
    let mut seen = HashSet::default();
    let sources =
        roots.iter().flat_map(|built| &built.build.objects).map(|object| object.written.source());
    let distinct = sources.filter(|source| seen.insert(Arc::as_ptr(source)));
    distinct
        .filter(|source| {
            source.is_rendered || !plan.touched.contains(&paths::absolute(&source.path))
        })
        .collect()
}

/// The first single file that the command line names.
fn named_file(scan: &Scan) -> Option<&Path> {
    let mut arguments = scan.inputs.arguments.iter();
    Some(&arguments.find(|argument| !argument.is_folder && !argument.is_placeless)?.path)
}

/// The other manifests of a named file's repository.
fn neighbours(run: Run, scan: &Scan) -> Vec<PathBuf> {
    let Some(named) = named_file(scan) else { return Vec::new() };
    let configured = || config::find_above(run.files, named, source::CONFIG_FILE);
    let Some(root) = paths::repository_root(named).or_else(configured) else { return Vec::new() };
    let checked: HashSet<_> =
        scan.inputs.files.iter().map(|input| paths::absolute(&input.path)).collect();
    let mut files = run.files.walk(&paths::relative(&root), Ignored::Skip).files;
    files
        .retain(|path| source::is_manifest_name(path) && !checked.contains(&paths::absolute(path)));
    files
}
