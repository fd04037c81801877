//! Which of Flux's and Argo CD's units a run checks, and the files that they take over.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use super::{Root, RootOf, Unit};
use crate::deploy::discover::Role;
use crate::deploy::follow::Deployment;
use crate::deploy::kustomize::Kustomization;
use crate::deploy::{self, Tool};
use crate::error::Result;
use crate::run::follow::Followed;
use crate::run::scan::Scan;
use crate::run::{Profiles, Run};
use crate::source::{Source, paths};

pub fn roots<'a>(
    run: Run,
    scan: &Scan,
    followed: &'a Followed,
    reached: &[&Kustomization],
    touched: &HashSet<PathBuf>,
    profiles: &mut Profiles,
) -> Result<Vec<Root<'a>>> {
    let reached: HashSet<_> = reached.iter().map(|kustomization| &kustomization.path).collect();
    let touched_folders: HashSet<_> = touched.iter().flat_map(|file| file.ancestors()).collect();
    let has_touched = |source: &Arc<Source>| touched.contains(&paths::absolute(&source.path));
    let (mut roots, mut are_touched) = (Vec::new(), Vec::<bool>::new());
    for (position, unit) in followed.deployment.units.iter().enumerate() {
        let inputs = &unit.inputs;
        // It defines no unit, so no other asks about it.
        if inputs.is_passed_over {
            are_touched.push(false);
            continue;
        }
        let is_defined_here = !unit.is_stand_in
            && (unit.definition.sources().chain(&unit.variable_files).any(has_touched)
                // A folder stands for all that it leads to, and a file only for what it changes.
                || unit.parent.is_some_and(|parent| are_touched[parent]) && scan.inputs.folders().next().is_some());
        are_touched.push(is_defined_here);
        let is_touched =
            is_defined_here || inputs.kustomizations.iter().any(|it| touched.contains(it));
        let is_reached = is_touched
            || inputs.kustomizations.iter().any(|it| reached.contains(it))
            || inputs.manifests.iter().chain(&inputs.ignored).any(|it| touched.contains(it))
            || run.scope.is_partial()
                && inputs.folders.iter().any(|it| touched_folders.contains(it.as_path()));
        if !is_reached && !run.scope.is_partial() {
            continue;
        }
        let place = place_of(unit);
        if !touched.contains(&paths::absolute(&place)) && scan.inputs.excludes(&place, profiles)? {
            continue;
        }
        let cluster = followed.cluster_of(unit);
        let release = cluster.and_then(|cluster| cluster.release);
        let profile = profiles.in_cluster(&place, release)?;
        let mut file_profiles = HashMap::default();
        if !inputs.manifests.is_empty() || inputs.kustomizations.len() > 1 {
            let sources: HashSet<_> =
                unit.build.objects.iter().map(|it| &it.written.source().path).collect();
            let is_own = |path: &&PathBuf| {
                inputs.folders.first().is_some_and(|it| paths::absolute(path).starts_with(it))
            };
            for path in sources.into_iter().filter(is_own) {
                let own = profiles.in_cluster(path, release)?;
                file_profiles.extend((!Arc::ptr_eq(&own, &profile)).then(|| (path.clone(), own)));
            }
        }
        roots.push(Root {
            of: RootOf::Unit(position, unit),
            name: unit.name.clone(),
            cluster: cluster.filter(|_| unit.may_be_applied()).map(|it| it.name.as_str()),
            profile,
            file_profiles,
            is_final: true,
            is_reached,
            is_touched,
        });
    }
    Ok(roots)
}

/// The path whose config holds for a unit: its folder's kustomization, whether that exists or not.
fn place_of(unit: &deploy::Unit) -> PathBuf {
    let inputs = &unit.inputs;
    let own = inputs
        .kustomizations
        .iter()
        .find(|file| inputs.folders.first().is_none_or(|it| file.parent() == Some(it)));
    match (unit.tool, own.or(inputs.manifests.first()), inputs.folders.first()) {
        (Tool::ApplicationSet, ..) | (_, None, None) => unit.written.source.path.clone(),
        (_, Some(file), _) if own.is_some() || inputs.folders.is_empty() => paths::relative(file),
        (_, _, Some(folder)) if !unit.build.objects.is_empty() => {
            paths::relative(&folder.join(deploy::kustomize::FILE_NAMES[0]))
        }
        _ => unit.written.source.path.clone(),
    }
}

/// The kustomizations that units build, which so need no build of their own. `--render` can run
/// only a kustomization as it is written, so one that needs it stays a root too.
pub fn kustomizations<'s>(run: Run, scan: &'s Scan, roots: &[Root]) -> HashSet<&'s Path> {
    let (graph, mut applied) = (&scan.layout.kustomizations, HashSet::default());
    let mut to_render = Vec::new();
    for unit in roots.iter().filter_map(Root::unit) {
        let tops = unit.inputs.kustomizations.iter().filter_map(|file| graph.get(file));
        for top in tops {
            graph.add_below(top, &mut applied);
            if run.options.render.is_some()
                && !run.renders_a_commit()
                && !top.is_component
                && unit.build.needs_kustomize()
            {
                to_render.push(top.path.as_path());
            }
        }
    }
    to_render.iter().for_each(|top| _ = applied.remove(top));
    applied
}

/// A plain file that a unit takes is checked in its build, and one that the unit passes over is not checked.
pub fn assign_files(roots: &[Root], deployment: &Deployment, files: &mut [Unit]) {
    let inputs = || roots.iter().filter_map(Root::unit).map(|unit| &unit.inputs);
    let taken: HashSet<_> = inputs().flat_map(|it| &it.manifests).collect();
    let ignored: HashSet<_> = inputs().flat_map(|it| &it.ignored).collect();
    if taken.is_empty() && ignored.is_empty() {
        return;
    }
    for file in files
        .iter_mut()
        .filter(|it| matches!(it.role, Role::Unlisted | Role::SwitchedOff | Role::UnappliedPatch))
    {
        let path = paths::absolute(&file.input.path);
        if taken.contains(&path) {
            file.role = Role::Resource;
        } else if ignored.contains(&path) && !deployment.entry_files.contains(&path) {
            file.role = Role::Skipped("the unit that applies its folder passes it over");
        }
    }
}
