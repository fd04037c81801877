//! The relate stage: the findings that no single object can give.

use foldhash::{HashMap, HashSet};

use super::admit::GeneratedSecrets;
use super::build::BuiltRoot;
use super::index::Index;
use super::plan::{Plan, RootOf};
use super::results::RunResults;
use super::{Profiles, Run};
use crate::catalog::CrdSet;
use crate::cluster::{crd_names, duplicate_objects, members, units};
use crate::finding::{Finding, Rule, Severity};
use crate::source::paths;

/// Takes the facts out of `results`. `of_units` are those of [`between_units`].
pub fn findings(
    run: Run,
    index: &Index,
    profiles: &Profiles,
    of_units: Vec<Finding>,
    results: &mut RunResults,
) -> Vec<Finding> {
    let facts = std::mem::take(&mut results.facts);
    let mut findings = duplicate_objects::in_files(&facts.objects);
    findings.extend(crd_names::name_conflicts(&facts.crd_names));
    findings.extend(facts.references.dangling());
    findings.extend(without_foreseen(of_units, results));
    findings.extend(facts.schema_problems);
    findings.extend(unusable_crds(results, index, profiles));
    findings.extend(profiles.of_imports.iter().cloned());
    run.options.let_go(facts.objects);
    findings
}

/// A unit's warning that a name may fail says nothing more where an object has failed by it.
fn without_foreseen(mut of_units: Vec<Finding>, results: &RunResults) -> Vec<Finding> {
    let of_objects = results.written.iter().flat_map(|written| &written.findings);
    let failed =
        of_objects.filter(|it| it.rule == Rule::InvalidName && it.severity == Severity::Error);
    let failed: HashSet<_> = failed.map(|it| &it.location).collect();
    of_units.retain(|it| it.rule != Rule::InvalidName || !failed.contains(&it.location));
    of_units
}

/// A push is told only of what its base lacks, and any other run only of what its files reach.
pub fn between_units(run: Run, plan: &Plan, roots: &[BuiltRoot], index: &Index) -> Vec<Finding> {
    let deployment = &index.followed.deployment;
    let (mut by_unit, mut builds) = (HashMap::default(), deployment.builds());
    for BuiltRoot { root, build, .. } in roots {
        if let RootOf::Unit(position, _) = root.of {
            by_unit.insert(position, root);
            // `--watch` may have built it anew.
            builds[position] = build;
        }
    }
    if by_unit.is_empty() {
        return Vec::new();
    }
    let earlier = index.base.deployed.as_ref();
    let earlier_members = earlier
        .map(|it| members::by_cluster(&it.deployment, &it.deployment.builds()))
        .unwrap_or_default();
    let earlier_objects = |cluster| {
        Some(earlier_members[earlier?.cluster(cluster)?].iter().map(|it| it.object).collect())
    };
    let key = |finding: &Finding| {
        (finding.rule, finding.resource.clone(), finding.location.text().to_owned())
    };
    let known = earlier
        .filter(|_| run.scope.is_partial())
        .map(|it| units::findings(&it.deployment, &it.deployment.builds(), &|_| true, &|_| None));
    let known: HashSet<_> = known.iter().flatten().map(|(_, finding)| key(finding)).collect();
    let (secrets, mut findings) = (GeneratedSecrets::substituted(index), Vec::new());
    let is_checked = |unit| by_unit.contains_key(&unit);
    for (unit, mut finding) in units::findings(deployment, &builds, &is_checked, &earlier_objects) {
        let Some(root) = by_unit.get(&unit) else { continue };
        let places = finding.related.iter().map(|it| &it.location).chain([&finding.location]);
        let is_touched =
            places.into_iter().any(|it| plan.touched.contains(&paths::absolute(&it.source.path)));
        let is_wanted = if run.scope.is_partial() {
            !known.contains(&key(&finding))
        } else {
            is_touched || root.is_touched
        };
        if is_wanted {
            secrets.hide_values_in(&mut finding);
            finding.units = vec![root.reference(None)];
            findings.push(finding);
        }
    }
    findings
}

/// What is wrong with the CRDs that were given, or that objects needed.
fn unusable_crds(results: &RunResults, index: &Index, profiles: &Profiles) -> Vec<Finding> {
    let sets = profiles.loaded().map(|loaded| &loaded.crds).chain(index.consulted_crds());
    let of_loading = profiles.loaded().flat_map(|loaded| &loaded.findings);
    let mut problems: Vec<_> = sets.flat_map(CrdSet::problems).chain(of_loading).collect();
    if !problems.is_empty() {
        // A CRD that is checked too has its mistake reported already.
        let errors = results
            .findings()
            .chain(results.written.iter().flat_map(|written| &written.findings))
            .filter(|it| it.severity == Severity::Error && it.rule != Rule::RemovedApi);
        let faulty: HashSet<_> = errors.map(|error| &error.location.source.path).collect();
        problems.retain(|problem| !faulty.contains(&problem.location.source.path));
    }
    problems.into_iter().map(|problem| problem.clone().fix(None)).collect()
}
