//! The plan stage: from files to the units that are checked.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use foldhash::{HashMap, HashSet};
use rayon::prelude::*;

use super::profile::Profile;
use super::scan::Scan;
use super::scan::inputs::Input;
use super::{Outcome, Profiles, Run};
use crate::deploy::discover::Role;
use crate::deploy::kustomize::Kustomization;
use crate::error::Result;
use crate::source::{Files, ReadError, Source, paths};
use crate::text::listed;

pub struct Plan<'a> {
    /// One for each input, in their order.
    pub units: Vec<Unit<'a>>,
    pub roots: Vec<Root<'a>>,
    /// The checked files, or all that a push has changed. Absolute, and empty with no kustomization.
    pub touched: HashSet<PathBuf>,
}

/// The objects of one file, or all that one chart renders.
pub struct Unit<'a> {
    pub input: &'a Input,
    pub role: Role,
    /// What Helm made of `input`, where `--render` has built it.
    pub rendered: Option<Arc<Source>>,
}

/// A kustomization that is built, because a touched file reaches it and no other builds on it.
pub struct Root<'a> {
    pub kustomization: &'a Kustomization,
    /// Its folder, from the working directory.
    pub name: String,
    pub profile: Arc<Profile>,
    /// Whether it is applied as it is. If not, something that is not built may complete it.
    pub is_final: bool,
}

pub fn plan<'a>(
    run: Run,
    scan: &'a Scan,
    profiles: &mut Profiles,
    outcome: &mut Outcome,
) -> Result<Plan<'a>> {
    let unit =
        |input: &'a Input| Unit { input, role: scan.layout.role(&input.path), rendered: None };
    let mut units: Vec<_> = scan.inputs.files.par_iter().map(unit).collect();
    if scan.layout.kustomizations.is_empty() {
        return Ok(Plan { units, roots: Vec::new(), touched: HashSet::default() });
    }
    let touched: HashSet<_> = match run.scope.changed_files() {
        Some(changed) => changed.iter().map(|path| paths::absolute(path)).collect(),
        None => scan.inputs.files.iter().map(|input| paths::absolute(&input.path)).collect(),
    };
    let graph = &scan.layout.kustomizations;
    let reached = if run.scope.has_changed_crds() {
        graph.iter().collect()
    } else {
        graph.reached_by(touched.iter().map(PathBuf::as_path))
    };
    let (scaffolds, reached): (Vec<_>, Vec<_>) =
        reached.into_iter().partition(|one| is_scaffold(one, scan));
    let roots = roots(&reached, scan, profiles)?;
    outcome.notices.extend(unbuilt_scaffolds(&scaffolds, &roots, scan));
    skip_loose_scaffolding(&scaffolds, &mut units);
    Ok(Plan { units, roots, touched })
}

fn roots<'a>(
    reached: &[&'a Kustomization],
    scan: &'a Scan,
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
            graph.includers(&kustomization.path).any(|user| !is_scaffold(user, scan));
        roots.push(Root {
            kustomization,
            name: paths::relative(kustomization.folder()).display().to_string(),
            profile: profile.clone(),
            is_final: !kustomization.is_component && !has_unbuilt_user,
        });
    }
    Ok(roots)
}

/// A script copies what lies under `templates/` and fills it in, unless the user names that folder.
fn is_scaffold(kustomization: &Kustomization, scan: &Scan) -> bool {
    let Some(templates) = templates_folder(kustomization) else {
        return false;
    };
    let top = paths::repository_root(templates).unwrap_or_else(|| paths::absolute(Path::new(".")));
    templates.starts_with(&top)
        && templates != top
        && !scan.inputs.folders().any(|named| paths::absolute(named).starts_with(templates))
}

fn templates_folder(kustomization: &Kustomization) -> Option<&Path> {
    kustomization.path.ancestors().find(|folder| folder.ends_with("templates"))
}

/// The script fills in the other files of such a folder too.
fn skip_loose_scaffolding(scaffolds: &[&Kustomization], units: &mut [Unit]) {
    let folders: HashSet<_> = scaffolds.iter().filter_map(|one| templates_folder(one)).collect();
    if folders.is_empty() {
        return;
    }
    for unit in units.iter_mut().filter(|unit| unit.role == Role::Unlisted && !unit.input.is_named)
    {
        if paths::absolute(&unit.input.path).ancestors().any(|folder| folders.contains(folder)) {
            unit.role = Role::Skipped("it lies among scaffolding");
        }
    }
}

fn unbuilt_scaffolds(scaffolds: &[&Kustomization], roots: &[Root], scan: &Scan) -> Option<String> {
    scaffolds.first()?;
    let mut built = HashSet::default();
    for root in roots {
        scan.layout.kustomizations.add_below(root.kustomization, &mut built);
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
