//! What a repository deploys, for the commands that check nothing.

use std::path::Path;

use super::follow::{self, Followed};
use super::helm_setup::HelmSetup;
use super::report_scope::ReportScope;
use super::{Options, Outcome, Profiles, Run, scan};
use crate::deploy::helm::{self, Charts};
use crate::deploy::kustomize::Builder;
use crate::deploy::{Build, Unit};
use crate::error::Result;
use crate::object::Release;
use crate::source::{ReadOnce, paths};
use crate::text::{code, listed, nearest};
use crate::workers::on_workers;

/// The objects of one unit, as its controller would apply them. `wanted` is `[CLUSTER:][NAMESPACE/]NAME`.
pub fn build_unit(options: &Options, wanted: &str) -> Result<Build> {
    with_followed(options, |followed| Ok(Build::clone(&find(followed, wanted, options)?.build)))
}

/// Hands over every Helm release, with the Kubernetes release that is checked against.
pub fn with_releases<T: Send>(
    options: &Options,
    take: impl FnOnce(&[helm::Release], &Charts, Release) -> Result<T> + Send,
) -> Result<T> {
    with_followed(options, |followed| {
        take(&followed.releases, &followed.setup.helm.charts, followed.setup.kubernetes)
    })
}

fn with_followed<T: Send>(
    options: &Options,
    take: impl FnOnce(&Followed) -> Result<T> + Send,
) -> Result<T> {
    on_workers(|| {
        let files = &ReadOnce::new(options.disk());
        let run = Run { options, files, comparison: None, scope: &ReportScope::Everything };
        let (mut profiles, mut outcome) = (Profiles::new(options, files), Outcome::default());
        let (scan, crds) = scan::scan(run, &mut profiles, &mut outcome)?;
        if let Some(failure) = outcome.failures.pop() {
            return Err(failure.into());
        }
        let setup = HelmSetup::new(run, &crds, &mut profiles)?;
        take(&follow::follow(run, &scan, None, &Builder::new(files), &setup, &mut profiles)?)
    })
}

fn find<'a>(followed: &'a Followed, wanted: &str, options: &Options) -> Result<&'a Unit> {
    let units = || followed.deployment.units.iter().filter(|unit| !unit.is_stand_in);
    let mut found: Vec<_> =
        units().filter(|unit| names(unit, followed).iter().any(|it| it == wanted)).collect();
    // Of namesakes, one that the paths hold is meant, and then one that is applied.
    let is_named = |file: &Path| {
        options.paths.iter().any(|it| paths::absolute(file).starts_with(paths::absolute(it)))
    };
    let is_in_paths = |unit: &Unit| {
        let entry = unit.home.and_then(|home| followed.deployment.clusters[home].entry());
        is_named(&unit.written.source.path)
            || entry.is_some_and(is_named)
            || unit.inputs.folders.iter().any(|it| is_named(it))
    };
    let preferences: [&dyn Fn(&Unit) -> bool; 2] = [&is_in_paths, &Unit::is_applied];
    for is_preferred in preferences {
        if found.iter().any(|unit| is_preferred(unit)) {
            found.retain(|unit| is_preferred(unit));
        }
    }
    match found[..] {
        [unit] => Ok(unit),
        [] => {
            let help = match nearest(wanted, units().map(|unit| unit.name.as_str())) {
                Some(near) => format!("did you mean {}?", code(near.word)),
                None => "--coverage lists the units".into(),
            };
            Err(format!("there is no unit {}; {help}", code(wanted)).into())
        }
        _ => {
            let choices = found
                .iter()
                .filter_map(|unit| names(unit, followed).pop())
                .map(|it| format!("`{it}`"));
            Err(format!(
                "several units are called {}; write {}",
                code(wanted),
                listed(choices, "or")
            )
            .into())
        }
    }
}

/// The fullest comes last.
fn names(unit: &Unit, followed: &Followed) -> Vec<String> {
    let mut names = vec![unit.name.clone()];
    names.extend(unit.namespace().map(|namespace| format!("{namespace}/{}", unit.name)));
    if let Some(cluster) = followed.cluster_of(unit) {
        names.extend(names.clone().iter().map(|name| format!("{}:{name}", cluster.name)));
    }
    names
}
