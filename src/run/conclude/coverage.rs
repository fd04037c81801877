//! Counts what was and was not checked.

use std::collections::BTreeMap;

use foldhash::HashSet;

use super::notices;
use crate::deploy::helm::Owner;
use crate::deploy::{LeftOut, Reason, Standing, Tool, Unit, kustomize};
use crate::report::coverage::{Checked, ClusterCoverage, Coverage, Gaps, Unchecked, UnitCoverage};
use crate::run::Run;
use crate::run::build::BuiltRoot;
use crate::run::follow::Followed;
use crate::run::plan::RootOf;
use crate::run::results::RunResults;
use crate::run::scan::inputs::Inputs;
use crate::source::paths;

pub fn of(
    run: Run,
    inputs: &Inputs,
    followed: &Followed,
    roots: &[BuiltRoot],
    absent_submodules: usize,
    results: &RunResults,
) -> Coverage {
    let roots: Vec<_> = roots
        .iter()
        .filter(|it| it.root.is_reached || results.of_roots.contains_key(&it.id))
        .collect();
    let mut gaps = results.gaps_of_built.clone();
    gaps.append(&results.of_loose_files.gaps);
    gaps.append(&left_out(&roots));
    gaps.add(Unchecked::WithheldFile, results.filtered.len());
    gaps.add(Unchecked::ChartTemplates, notices::unrendered_charts(run, inputs));
    gaps.add(Unchecked::Submodule, absent_submodules);
    let clusters: HashSet<_> = roots.iter().filter_map(|built| built.root.cluster).collect();
    Coverage {
        checked: Checked {
            objects: results.judged,
            units: roots.iter().filter(|it| it.root.release().is_none()).count(),
            clusters: clusters.len(),
        },
        gaps,
        clusters: run.options.lists_units.then(|| tree(followed, &roots, results)),
    }
}

/// One entry is one gap, however many builds meet it. A unit that is left out whole is one of its own.
fn left_out(roots: &[&BuiltRoot]) -> Gaps {
    let mut distinct = HashSet::default();
    for built in roots {
        // The release of an Application's chart says for itself what is not checked.
        let has_releases = built.root.unit().is_some_and(|unit| !unit.inputs.charts.is_empty());
        let is_release = |it: &LeftOut| {
            has_releases
                && it.reason == Reason::Chart
                && !kustomize::is_file_name(&it.location.source.path)
        };
        for left_out in built.build.left_out.iter().filter(|it| !is_release(it)) {
            let is_whole_unit = matches!(left_out.reason, Reason::OtherSource | Reason::Absent);
            distinct.insert((left_out, is_whole_unit.then_some(built.id)));
        }
    }
    let mut gaps = Gaps::default();
    gaps.extend(roots.iter().filter_map(|built| built.gap).map(Unchecked::Release));
    let open =
        roots.iter().filter(|built| built.root.unit().is_some_and(|unit| unit.may_get_variables));
    let has_unknown = |built: &&&BuiltRoot| {
        built.build.objects.iter().any(|it| it.document.root().holds_opaque())
    };
    gaps.add(Unchecked::SuppliedElsewhere, open.filter(has_unknown).count());
    gaps.extend(distinct.into_iter().map(|(left_out, _)| Unchecked::LeftOut(left_out.reason)));
    gaps
}

fn tree(followed: &Followed, roots: &[&BuiltRoot], results: &RunResults) -> Vec<ClusterCoverage> {
    // Units with no known cluster come last, and a child comes under its parent.
    let mut by_cluster: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for built in roots.iter().filter(|built| built.root.unit().is_none_or(|unit| !unit.is_stand_in))
    {
        let cluster = built.root.cluster;
        by_cluster
            .entry((cluster.is_none(), cluster))
            .or_default()
            .push((lineage(built, followed), *built));
    }
    if results.of_loose_files.objects > 0 {
        by_cluster.entry((true, None)).or_default();
    }
    let mut clusters = Vec::new();
    for ((_, name), mut members) in by_cluster {
        members.sort_by(|(one, _), (other, _)| one.cmp(other));
        let release = members
            .first()
            .filter(|_| name.is_some())
            .map(|(_, it)| it.root.profile.cluster().release);
        let mut units: Vec<_> = members
            .iter()
            .map(|(lineage, built)| of_root(built, lineage.len() - 1, followed, results))
            .collect();
        if name.is_none() && results.of_loose_files.objects > 0 {
            let counts = results.of_loose_files.clone();
            units.push(UnitCoverage {
                name: "loose files".into(),
                kind: "files",
                path: None,
                parent: None,
                depth: 0,
                remark: None,
                objects: counts.objects,
                gaps: counts.gaps,
            });
        }
        clusters.push(ClusterCoverage {
            name: name.map(String::from),
            kubernetes_version: release.map(|it| it.to_string()),
            units,
        });
    }
    clusters
}

/// The names of a root's forebears in its own cluster, and then its own.
fn lineage<'a>(built: &'a BuiltRoot, followed: &'a Followed) -> Vec<(&'a str, usize)> {
    let (own, units) = ((built.root.name.as_str(), built.id), &followed.deployment.units);
    match (built.root.of, built.root.release().map(|release| &release.owner)) {
        (RootOf::Unit(position, _), _) => lineage_of_unit(position, units),
        (RootOf::Release(_, Some(host)), Some(Owner::Unit(position))) if !host.is_stand_in => {
            [lineage_of_unit(*position, units), vec![own]].concat()
        }
        _ => vec![own],
    }
}

fn lineage_of_unit(position: usize, units: &[Unit]) -> Vec<(&str, usize)> {
    let unit = &units[position];
    let parent = |child: &usize| {
        units[*child]
            .parent
            .filter(|parent| units[*parent].cluster == unit.cluster && !units[*parent].is_stand_in)
    };
    let mut lineage: Vec<_> = std::iter::successors(Some(position), parent)
        .map(|it| (units[it].name.as_str(), it))
        .collect();
    lineage.reverse();
    lineage
}

fn of_root(
    built: &BuiltRoot,
    depth: usize,
    followed: &Followed,
    results: &RunResults,
) -> UnitCoverage {
    let mut counts = results.of_roots.get(&built.id).cloned().unwrap_or_default();
    counts.gaps.append(&left_out(&[built]));
    let unit = built.root.unit();
    let folder =
        unit.filter(|it| it.tool != Tool::ApplicationSet).and_then(|it| it.inputs.folders.first());
    UnitCoverage {
        name: built.root.name.clone(),
        kind: match built.root.of {
            RootOf::Kustomization(_) => "kustomization",
            RootOf::Unit(_, unit) => unit.tool.name(),
            RootOf::Release(..) => "Helm release",
        },
        path: folder.map(|folder| paths::relative(folder).display().to_string()),
        parent: unit
            .map_or(built.root.host(), |it| Some(&followed.deployment.units[it.parent?]))
            .filter(|it| !it.is_stand_in)
            .map(|it| it.name.clone()),
        depth,
        remark: unit.and_then(remark),
        objects: counts.objects,
        gaps: counts.gaps,
    }
}

fn remark(unit: &Unit) -> Option<&'static str> {
    match unit.standing {
        Standing::Applied => None,
        Standing::Possible => Some("if Argo CD has such a cluster"),
        Standing::Dormant => Some("no unit lists it"),
        Standing::Foreign => Some("perhaps of another repository"),
    }
}
