//! The relate stage: the findings that no single object can give.

use foldhash::HashSet;

use super::Profiles;
use super::index::Index;
use super::results::RunResults;
use crate::catalog::CrdSet;
use crate::cluster::{crd_names, duplicate_objects};
use crate::finding::{Finding, Rule, Severity};

/// Takes the facts out of `results`.
pub fn findings(results: &mut RunResults, index: &Index, profiles: &Profiles) -> Vec<Finding> {
    let facts = std::mem::take(&mut results.facts);
    let mut findings = duplicate_objects::in_files(&facts.objects);
    findings.extend(crd_names::name_conflicts(&facts.crd_names));
    findings.extend(facts.references.dangling());
    findings.extend(facts.schema_problems);
    findings.extend(unusable_crds(results, index, profiles));
    findings.extend(profiles.of_imports.iter().cloned());
    // The report need not wait while a long stream's are freed.
    rayon::spawn(|| drop(facts.objects));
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
