//! Checks what the roots build.

use std::sync::Arc;

use foldhash::{HashMap, HashSet};
use rayon::prelude::*;

use super::generated_secrets::GeneratedSecrets;
use super::kept::Kept;
use super::object::{Checked, ObjectChecker, allow_for_unknown_changes};
use super::tally;
use super::tasks::{self, Task, crds_of_chart};
use super::{blame, build_findings, stamps, variables};
use crate::apply::Operation;

use crate::cluster::Facts;
use crate::deploy::discover::{self, Role, Shape};

use crate::deploy::{Standing, Tool, Unit, argocd};
use crate::finding::{Finding, Findings, Location, Resource, Rule, Severity};
use crate::object::{DocumentKind, TypeMeta};
use crate::run::Run;
use crate::run::build::BuiltRoot;
use crate::run::index::Index;

use crate::run::plan::Plan;
use crate::run::results::{RunResults, Written};
use crate::workers::contained;

use crate::tree::Document;

/// A few CRDs in a row may take as long as all else, so the work is divided finely.
pub const OBJECTS_PER_JOB: usize = 16;

/// The outer error says why the check broke off, and the inner one why the object is none.
pub type Verdict = (Result<Result<Checked, &'static str>, &'static str>, Facts);

/// Leaves its findings in `results.written`, since the files that they lie in decide what is ignored.
pub fn check(
    run: Run,
    plan: &Plan,
    index: &Index,
    roots: &[BuiltRoot],
    kept: Option<&Kept>,
    results: &mut RunResults,
) {
    let besides_objects = || {
        let of_patches = build_findings::of_unapplied_patches(plan, index, roots);
        (build_findings::of_builds(run, plan, index, roots), of_patches)
    };
    let ((), (of_roots, of_patches)) =
        rayon::join(|| check_objects(run, plan, index, roots, kept, results), besides_objects);
    // A Helm release's findings join those of the object that defines it.
    let definitions: HashSet<_> = of_roots.iter().filter_map(|(place, _)| *place).collect();
    let mut positions = HashMap::default();
    for (position, written) in results.written.iter().enumerate() {
        let definition = written.place.as_ref().and_then(|place| definitions.get(place));
        positions.extend(definition.map(|place| (*place, position)));
    }
    let mut of_builds = Written::new(None);
    for (definition, finding) in of_roots {
        match definition.and_then(|place| positions.get(place)) {
            Some(position) => results.written[*position].findings.push(finding),
            None => of_builds.findings.push(finding),
        }
    }
    of_builds.findings.extend(of_patches);
    // Where the empty value is refused, that finding already names the variable.
    let refused: HashSet<_> = results
        .written
        .iter()
        .flat_map(|it| &it.findings)
        .filter(|it| it.severity == Severity::Error)
        .map(|it| it.location.clone())
        .collect();
    of_builds
        .findings
        .retain(|it| it.rule != Rule::UndefinedVariable || !refused.contains(&it.location));
    results.written.push(of_builds);
    results
        .written
        .par_iter_mut()
        .filter(|it| it.findings.len() > 1)
        .for_each(Written::merge_repeats);
}

fn check_objects(
    run: Run,
    plan: &Plan,
    index: &Index,
    roots: &[BuiltRoot],
    kept: Option<&Kept>,
    results: &mut RunResults,
) {
    let tasks = tasks::all(run, plan, index, roots);
    run.options.progress.expect(tasks.len());
    let judge = |task: &Task| -> Arc<Verdict> {
        let mut facts = Facts::default();
        let checked = contained(|| check_task(task, index, &mut facts));
        run.options.progress.advance();
        Arc::new((checked, facts))
    };
    let outcomes: Vec<_> = match kept {
        Some(kept) => kept.verdicts(&tasks, judge),
        None => tasks.par_iter().with_max_len(OBJECTS_PER_JOB).map(judge).collect(),
    };

    tally::add(&tasks, &outcomes, roots.len(), index.is_verbose(), results);
    run.options.let_go(outcomes);
}

/// Flux has settled the variables of its units' objects.
pub fn masked(document: &Document, unit: Option<&Unit>) -> Document {
    let mut masked = document.clone();
    match unit.filter(|unit| unit.tool == Tool::Flux && !unit.is_stand_in) {
        Some(_) => discover::mask_all_but_variables(&mut masked),
        None => discover::mask_placeholders(&mut masked),
    }
    masked
}

fn check_task(task: &Task, index: &Index, facts: &mut Facts) -> Result<Checked, &'static str> {
    let (root, written) = (&task.roots[0].root, &task.object.written);
    let unit = root.applier();
    let mut object = masked(&task.object.document, unit);
    if let Shape::Foreign(reason) = discover::classify(object.root(), Role::Resource) {
        return Err(reason);
    }
    let old = task
        .old
        .filter(|old| old.root() != task.object.document.root())
        .map(|old| masked(old, unit));
    let operation = match (&old, task.old) {
        (Some(old), _) => Operation::Update(old),
        (None, Some(_)) => Operation::Unchanged,
        (None, None) => Operation::Create,
    };
    let profile = root.profile_of(written.source());
    let (meta, own_crds) = (TypeMeta::of(task.object.document.root()), &task.roots[0].changed_crds);
    let has_own_crd = own_crds.named(meta.kind).next().is_some();
    let of_cluster =
        root.host().filter(|_| !has_own_crd).and_then(|unit| index.cluster_crds.find(unit, meta));
    let own_crds = crds_of_chart(root, meta, index).filter(|_| !has_own_crd).unwrap_or(own_crds);
    let lookup = &match of_cluster {
        Some(crd) => profile.catalog.lookup(index, &crd.source.path).in_build(&crd.changed),
        None => {
            let near = task.roots[0].crd_file(meta).unwrap_or(written.source());
            profile.catalog.lookup(index, &near.path).in_build(own_crds)
        }
    };
    let policies =
        index.policies.policies(index.policies.scope_of_root(task.roots[0]), profile, lookup);
    let stamps = policies.as_ref().and_then(|_| stamps::of(root));
    let is_installed_by_helm = root.release().is_some() && unit.is_none();
    let checker = ObjectChecker {
        index,
        profile,
        lookup,
        unit,
        is_installed_by_helm,
        stamps: stamps.as_ref(),
        policies: policies.as_deref(),
    };
    if task.due_to.is_some() && !checker.meets_policies(object.root()) {
        return Err("neither it nor a policy for it has changed");
    }
    let mut checked =
        checker.check(&mut object, DocumentKind::Object, Role::Resource, operation, facts)?;
    if let Some(unit) = unit {
        variables::explain(
            &mut checked.findings,
            &task.roots[0].build.substitutions,
            &task.object.document,
            checker,
        );
        allow_for_doubt(&mut checked.findings, unit);
        drop_faults_of_template(&mut checked.findings, unit);
    }
    if task.object.is_uncertain && unit.is_some_and(|unit| unit.tool == Tool::ApplicationSet) {
        allow_for_unknown_changes(&mut checked.findings, Standing::IF_GENERATED);
    } else if task.object.is_uncertain {
        allow_for_unknown_changes(
            &mut checked.findings,
            "a step of the build that is left out, or that fails, may change this",
        );
    } else if !root.is_final {
        allow_for_unknown_changes(
            &mut checked.findings,
            "no overlay that is checked uses it, and the one that does may change this",
        );
    }

    let mut forbidden = forbidden_by_projects(task, index, checked.is_namespaced);
    if let Some(changed) = task.due_to {
        checked.keep_what_is_due_to(changed, object.root());
        forbidden.clear();
    }
    let shared_warning =
        checked.missing_schema.as_mut().and_then(|missing| missing.shared_warning.as_mut());
    if checked.findings.is_empty() && forbidden.is_empty() && shared_warning.is_none() {
        return Ok(checked);
    }
    let (origin, written) = (index.origin(written.source()), masked(written, None));
    let resource = Resource::of(written.root());
    if let Some(warning) = shared_warning {
        warning.resource = Some(resource.clone());
        origin.iter().for_each(|origin| origin.relocate(warning, None));
    }
    if checked.findings.is_empty() && forbidden.is_empty() {
        return Ok(checked);
    }
    let secrets = GeneratedSecrets::of(&task.roots[0].build, index);
    let built_name = secrets.public_name(object.root(), written.root());
    for finding in checked.findings.iter_mut() {
        secrets.hide_in(finding, &written);
        blame::vet_rename(finding, index, unit);
        blame::place(finding, &written, checker);
        finding.units = task.roots.iter().map(|built| built.root.reference(built_name)).collect();
    }
    for (built, mut finding) in forbidden {
        finding.units = vec![built.root.reference(built_name)];
        checked.findings.push(finding);
    }
    checked.findings.iter_mut().for_each(|finding| finding.resource = Some(resource.clone()));
    if let Some(origin) = origin {
        let earlier = task.old.and_then(|old| index.origin(old.source()));
        for finding in checked.findings.iter_mut() {
            origin.relocate(finding, earlier.as_deref());
        }
    }
    Ok(checked)
}

/// Each Application has its own project, though several may build one object.
fn forbidden_by_projects<'t>(
    task: &Task<'t>,
    index: &Index,
    is_namespaced: Option<bool>,
) -> Vec<(&'t BuiltRoot<'t>, Finding)> {
    let mut findings = Vec::new();
    for built in &task.roots {
        let Some(unit) = built.root.applier().filter(|unit| unit.tool == Tool::Application) else {
            continue;
        };
        let (application, projects) =
            (unit.definition.root(), index.projects.for_application(unit));
        if let Some(mut finding) =
            argocd::check_object(application, &projects, task.object.document.root(), is_namespaced)
        {
            if !unit.is_applied() || unit.doubt.is_some() || task.object.is_uncertain {
                finding.downgrade(
                    "this holds if Argo CD gets the Application and the object as they are here",
                );
            }
            findings.push((*built, finding));
        }
    }
    findings
}

/// The set's own check reports the keys and types of its template.
fn drop_faults_of_template(findings: &mut Findings, unit: &Unit) {
    if unit.tool != Tool::ApplicationSet {
        return;
    }
    let patch = unit.definition.root().at(&["spec", "templatePatch"]);
    let is_in_patch = |place: &Location| {
        patch.is_some_and(|it| {
            it.source().path == place.source.path
                && it.span().range().contains(&place.span.range().start)
        })
    };
    findings.retain(|it| {
        !matches!(it.rule, Rule::UnknownField | Rule::TypeMismatch) || is_in_patch(&it.location)
    });
}

/// What a unit's own settings cause is no surer than they are.
pub(super) fn allow_for_doubt(findings: &mut Findings, unit: &Unit) {
    let Some(doubt) = unit.doubt.filter(|_| !unit.is_stand_in) else { return };
    let is_of_settings = |finding: &Finding| {
        unit.definition.sources().any(|it| it.path == finding.location.source.path)
    };
    if unit.standing == Standing::Foreign {
        findings.retain(|finding| !is_of_settings(finding));
    }
    for finding in
        findings.iter_mut().filter(|it| it.severity == Severity::Error && is_of_settings(it))
    {
        finding.downgrade(doubt);
    }
}
