//! The plan stage: from files to the units that are checked.

mod controlled;
mod releases;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use foldhash::{HashMap, HashSet};
use rayon::prelude::*;

use super::follow::Followed;
use super::profile::Profile;
use super::scan::Scan;
use super::scan::inputs::Input;
use super::{Outcome, Profiles, Run};
use crate::deploy;
use crate::deploy::discover::Role;
use crate::deploy::helm::{self, ReleaseTool};
use crate::deploy::kustomize::Kustomization;
use crate::error::Result;
use crate::finding::UnitRef;
use crate::source::{Files, ReadError, Source, paths};
use crate::text::listed;

pub struct Plan<'a> {
    /// One for each input, in their order.
    pub units: Vec<Unit<'a>>,
    pub roots: Vec<Root<'a>>,
    /// The checked files, or all that a push has changed. Absolute, and empty with nothing to build.
    pub touched: HashSet<PathBuf>,
}

/// The objects of one file, or all that one chart renders.
pub struct Unit<'a> {
    pub input: &'a Input,
    pub role: Role,
    /// What Helm made of `input`, where `--render` has built it.
    pub rendered: Option<Arc<Source>>,
}

/// What is built and checked together, because a touched file reaches it: a controller's unit, a
/// Helm release, or a kustomization that neither a unit nor another kustomization builds on.
pub struct Root<'a> {
    pub of: RootOf<'a>,
    /// A unit's own, or a kustomization's folder from the working directory.
    pub name: String,
    pub cluster: Option<&'a str>,
    pub profile: Arc<Profile>,
    /// Where a unit takes plain files, the profiles of those whose config differs.
    pub file_profiles: HashMap<PathBuf, Arc<Profile>>,
    /// Whether it is applied as it is. If not, something that is not built may complete it.
    pub is_final: bool,
    /// Whether a touched file is among its inputs. A push checks every unit against its base.
    pub is_reached: bool,
    /// Whether its own settings are touched, which bears on all of its objects.
    pub is_touched: bool,
}

#[derive(Clone, Copy)]
pub enum RootOf<'a> {
    Kustomization(&'a Kustomization),
    /// With its position in the deployment.
    Unit(usize, &'a deploy::Unit),
    /// With the unit whose cluster gets its objects.
    Release(&'a helm::Release, Option<&'a deploy::Unit>),
}

impl<'a> Root<'a> {
    pub fn unit(&self) -> Option<&'a deploy::Unit> {
        match self.of {
            RootOf::Unit(_, unit) => Some(unit),
            RootOf::Kustomization(_) | RootOf::Release(..) => None,
        }
    }

    pub fn release(&self) -> Option<&'a helm::Release> {
        match self.of {
            RootOf::Release(release, _) => Some(release),
            RootOf::Kustomization(_) | RootOf::Unit(..) => None,
        }
    }

    /// The unit whose cluster gets its objects.
    pub fn host(&self) -> Option<&'a deploy::Unit> {
        match self.of {
            RootOf::Release(_, host) => host,
            _ => self.unit(),
        }
    }

    /// The unit that applies its objects. Argo CD applies what it renders, and Flux leaves that to Helm.
    pub fn applier(&self) -> Option<&'a deploy::Unit> {
        self.host().filter(|_| self.release().is_none_or(|it| it.tool == ReleaseTool::ArgoCd))
    }

    pub fn kustomization(&self) -> Option<&'a Kustomization> {
        match self.of {
            RootOf::Kustomization(kustomization) => Some(kustomization),
            RootOf::Unit(..) | RootOf::Release(..) => None,
        }
    }

    /// How a finding names it. `object` is the built name of the object that the finding is about.
    pub fn reference(&self, object: Option<&str>) -> UnitRef {
        UnitRef {
            name: self.name.clone(),
            cluster: self.cluster.map(String::from),
            object: object.map(String::from),
            is_folder: self.release().is_none() && self.unit().is_none_or(|unit| unit.is_stand_in),
        }
    }

    pub fn profile_of(&self, source: &Source) -> &Arc<Profile> {
        self.file_profiles.get(&source.path).unwrap_or(&self.profile)
    }
}

pub fn plan<'a>(
    run: Run,
    scan: &'a Scan,
    followed: &'a Followed,
    profiles: &mut Profiles,
    outcome: &mut Outcome,
) -> Result<Plan<'a>> {
    let unit =
        |input: &'a Input| Unit { input, role: scan.layout.role(&input.path), rendered: None };
    let mut units: Vec<_> = scan.inputs.files.par_iter().map(unit).collect();
    let deployment = &followed.deployment;
    if scan.layout.kustomizations.is_empty()
        && deployment.units.is_empty()
        && followed.releases.is_empty()
    {
        return Ok(Plan { units, roots: Vec::new(), touched: HashSet::default() });
    }
    let touched: HashSet<_> = match run.scope.changed_files() {
        Some(changed) => changed.iter().map(|path| paths::absolute(path)).collect(),
        None => scan.inputs.files.iter().map(|input| paths::absolute(&input.path)).collect(),
    };
    let graph = &scan.layout.kustomizations;
    let reached = if run.scope.reaches_everything() {
        graph.iter().collect()
    } else {
        graph.reached_by(touched.iter().map(PathBuf::as_path))
    };
    let of_units = controlled::roots(run, scan, followed, &reached, &touched, profiles)?;
    let of_releases =
        releases::roots(run, scan, followed, (&reached, &of_units), &touched, profiles)?;
    let applied = controlled::kustomizations(run, scan, &of_units);
    let (scaffolds, reached): (Vec<_>, Vec<_>) = reached
        .into_iter()
        .filter(|one| !applied.contains(one.path.as_path()))
        .partition(|one| is_scaffold(&one.path, scan));
    let mut roots = roots(&reached, scan, &touched, profiles)?;
    outcome.notices.extend(unbuilt_scaffolds(&scaffolds, &roots, scan));
    controlled::assign_files(&of_units, deployment, &mut units);
    skip_loose_scaffolding(&scaffolds, &mut units);
    roots.extend(of_units);
    roots.extend(of_releases);
    Ok(Plan { units, roots, touched })
}

fn roots<'a>(
    reached: &[&'a Kustomization],
    scan: &'a Scan,
    touched: &HashSet<PathBuf>,
    profiles: &mut Profiles,
) -> Result<Vec<Root<'a>>> {
    let graph = &scan.layout.kustomizations;
    let inputs = scan
        .inputs
        .files
        .iter()
        .filter(|input| crate::deploy::kustomize::is_file_name(&input.path));
    let checked: HashMap<_, _> =
        inputs.map(|input| (paths::absolute(&input.path), &input.profile)).collect();
    let mut wanted = HashMap::default();
    for kustomization in reached {
        let profile = match checked.get(&kustomization.path) {
            Some(profile) => Some(Arc::clone(profile)),
            None => scan.inputs.profile_unless_excluded(&kustomization.source.path, profiles)?,
        };
        wanted.extend(profile.map(|profile| (&kustomization.path, profile)));
    }
    let has_user = |one: &Kustomization| {
        graph.includers(&one.path).any(|user| wanted.contains_key(&user.path))
    };
    // In a cycle every kustomization has a user, so one of those has to serve as its root.
    let (used, unused): (Vec<&Kustomization>, Vec<_>) =
        reached.iter().partition(|one| has_user(one));
    let (mut roots, mut built) = (Vec::new(), HashSet::default());
    for kustomization in unused.into_iter().chain(used) {
        let Some(profile) = wanted.get(&kustomization.path) else { continue };
        if graph.add_below(kustomization, &mut built).is_empty() {
            continue;
        }
        let has_unbuilt_user =
            graph.includers(&kustomization.path).any(|user| !is_scaffold(&user.path, scan));
        roots.push(Root {
            of: RootOf::Kustomization(kustomization),
            cluster: None,
            file_profiles: HashMap::default(),
            is_reached: true,
            is_touched: touched.contains(&kustomization.path),
            name: paths::relative(kustomization.folder()).display().to_string(),
            profile: profile.clone(),
            is_final: !kustomization.is_component && !has_unbuilt_user,
        });
    }
    Ok(roots)
}

/// A script copies what lies under `templates/` and fills it in, unless the user names that folder.
pub fn is_scaffold(file: &Path, scan: &Scan) -> bool {
    let Some(templates) = templates_folder(file) else {
        return false;
    };
    let top = paths::repository_root(templates).unwrap_or_else(|| paths::absolute(Path::new(".")));
    templates.starts_with(&top)
        && templates != top
        && !scan.inputs.folders().any(|named| paths::absolute(named).starts_with(templates))
}

fn templates_folder(file: &Path) -> Option<&Path> {
    file.ancestors().find(|folder| folder.ends_with("templates"))
}

/// The script fills in the other files of such a folder too.
fn skip_loose_scaffolding(scaffolds: &[&Kustomization], units: &mut [Unit]) {
    let folders: HashSet<_> =
        scaffolds.iter().filter_map(|one| templates_folder(&one.path)).collect();
    if folders.is_empty() {
        return;
    }
    for unit in units.iter_mut().filter(|unit| {
        matches!(unit.role, Role::Unlisted | Role::UnappliedPatch) && !unit.input.is_named
    }) {
        if paths::absolute(&unit.input.path).ancestors().any(|folder| folders.contains(folder)) {
            unit.role = Role::Skipped("it lies among scaffolding");
        }
    }
}

fn unbuilt_scaffolds(scaffolds: &[&Kustomization], roots: &[Root], scan: &Scan) -> Option<String> {
    scaffolds.first()?;
    let mut built = HashSet::default();
    for root in roots.iter().filter_map(Root::kustomization) {
        scan.layout.kustomizations.add_below(root, &mut built);
    }
    let unbuilt = scaffolds.iter().filter(|scaffold| !built.contains(scaffold.path.as_path()));
    let names: Vec<_> =
        unbuilt.map(|scaffold| paths::relative(scaffold.folder()).display().to_string()).collect();
    names.first()?;
    Some(format!(
        "a kustomization under templates/ is taken for scaffolding, and is checked only if you name its folder: {}",
        listed(names, "and")
    ))
}

impl Unit<'_> {
    pub fn text(&self, files: &dyn Files) -> std::result::Result<Arc<Source>, ReadError> {
        match &self.rendered {
            Some(rendered) => Ok(rendered.clone()),
            None => self.input.read(files),
        }
    }

    /// Whether its objects are checked in the builds of roots, and not on their own.
    pub fn is_part_of_builds(&self) -> bool {
        self.rendered.is_none()
            && matches!(self.role, Role::Setting | Role::Resource | Role::Kustomization)
    }
}
