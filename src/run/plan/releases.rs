//! Which Helm releases a run checks.

use std::path::PathBuf;

use foldhash::{HashMap, HashSet};

use super::{Root, RootOf};
use crate::deploy::helm::{ChartRef, Owner, Release};
use crate::deploy::kustomize::Kustomization;
use crate::error::Result;
use crate::run::follow::Followed;
use crate::run::scan::Scan;
use crate::run::{Profiles, Run};
use crate::source::paths;

/// `reached` are the kustomizations that a touched file reaches, and `of_units` the roots of the units.
pub fn roots<'a>(
    run: Run,
    scan: &Scan,
    followed: &'a Followed,
    (reached, of_units): (&[&Kustomization], &[Root<'a>]),
    touched: &HashSet<PathBuf>,
    profiles: &mut Profiles,
) -> Result<Vec<Root<'a>>> {
    if followed.releases.is_empty() {
        return Ok(Vec::new());
    }
    let (charts, is_push) = (&followed.setup.helm.charts, run.scope.is_partial());
    let touched_folders: HashSet<_> = touched.iter().flat_map(|file| file.ancestors()).collect();
    let mut owners: HashSet<_> = reached
        .iter()
        .filter(|it| is_push || touched.contains(&it.path))
        .map(|it| Owner::File(it.path.clone()))
        .collect();
    for root in of_units.iter().filter(|root| root.is_touched || is_push && root.is_reached) {
        if let RootOf::Unit(position, _) = root.of {
            owners.insert(Owner::Unit(position));
        }
    }
    let has_new_pins = touched.contains(&paths::absolute(&charts.places.lock()));
    let is_chart_touched = |release: &Release| match &release.chart {
        ChartRef::Local(folder) => {
            let folders =
                charts.described(&release.chart).map(|it| it.folders.clone()).unwrap_or_default();
            has_new_pins
                || folders.iter().chain([folder]).any(|it| touched_folders.contains(it.as_path()))
        }
        ChartRef::Remote(_) => has_new_pins,
        ChartRef::Unknown => false,
    };
    let mut roots = Vec::new();
    for release in &followed.releases {
        let is_reached = owners.contains(&release.owner)
            || release.files.iter().any(|file| touched.contains(file))
            || is_chart_touched(release);
        let place =
            &release.resource.as_ref().map_or(&release.place, |(_, place)| place).source.path;
        // What a push changes in a policy or a CRD bears on rendered objects too.
        if !is_reached && (run.options.render.is_none() || !run.scope.reaches_everything())
            || !touched.contains(&paths::absolute(place))
                && scan.inputs.excludes(place, profiles)?
            || super::is_scaffold(&paths::absolute(place), scan)
        {
            continue;
        }
        let host = release.host(&followed.deployment.units);
        let cluster = host.and_then(|unit| followed.cluster_of(unit));
        roots.push(Root {
            of: RootOf::Release(release, host),
            name: release.name.clone(),
            cluster: cluster
                .filter(|_| host.is_some_and(|it| it.may_be_applied()))
                .map(|it| it.name.as_str()),
            profile: profiles.in_cluster(place, cluster.and_then(|cluster| cluster.release))?,
            file_profiles: HashMap::default(),
            is_final: true,
            is_reached,
            is_touched: is_reached,
        });
    }
    Ok(roots)
}
