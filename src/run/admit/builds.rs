//! Checks what the roots build. An object that several roots build alike is checked once.

use std::path::Path;
use std::sync::Arc;

use foldhash::{HashMap, HashSet};
use rayon::prelude::*;

use super::blame;
use super::generated_secrets::GeneratedSecrets;
use super::object::{Checked, ObjectChecker, allow_for_unknown_changes};
use crate::apply::Operation;
use crate::cluster::Facts;
use crate::deploy::BuiltObject;
use crate::deploy::discover::{self, Role, Shape};
use crate::deploy::kustomize::Kustomization;
use crate::finding::{Finding, Findings, Location, Resource, Rule, Severity, UnitRef};
use crate::object::{DocumentKind, TypeMeta};
use crate::run::Run;
use crate::run::build::BuiltRoot;
use crate::run::index::Index;
use crate::run::plan::Plan;
use crate::run::results::{RunResults, Written};
use crate::run::workers::contained;
use crate::source::paths;
use crate::tree::Document;

struct Task<'a> {
    object: &'a BuiltObject,
    old: Option<&'a Arc<Document>>,
    roots: Vec<&'a BuiltRoot<'a>>,
}

/// Leaves its findings in `results.written`, since the files that they lie in decide what is ignored.
pub fn check(run: Run, plan: &Plan, index: &Index, roots: &[BuiltRoot], results: &mut RunResults) {
    let tasks = tasks(run, plan, index, roots);
    run.options.progress.expect(tasks.len());
    let outcomes: Vec<_> = tasks
        .par_iter()
        .map(|task| {
            let mut facts = Facts::default();
            let checked = contained(|| check_task(task, index, &mut facts));
            run.options.progress.advance();
            (checked, facts)
        })
        .collect();

    let mut positions = HashMap::default();
    for (task, (checked, facts)) in tasks.iter().zip(outcomes) {
        results.facts.append(facts);
        let root = task.object.written.root();
        let place = Location::new(root.source(), root.span());
        match checked {
            Ok(Ok(checked)) => {
                let position = *positions.entry(place.clone()).or_insert(results.written.len());
                if position == results.written.len() {
                    results.written.push(Written::new(Some(place)));
                }
                results.written[position].add(checked);
            }
            Ok(Err(reason)) if index.is_verbose() => {
                results.trace.push((place.source.path.clone(), format!("skipped: {reason}")))
            }
            Ok(Err(_)) => {}
            Err(reason) => results
                .failures
                .push(format!("cannot check {}: {reason}", place.source.path.display())),
        }
    }
    let mut of_builds = Written::new(None);
    of_builds.findings = build_findings(run, plan, index, roots);
    of_builds.findings.extend(unapplied_patches(plan, index, roots));
    results.written.push(of_builds);
    results.written.par_iter_mut().for_each(Written::merge_repeats);
}

fn tasks<'a>(run: Run, plan: &Plan, index: &'a Index, roots: &'a [BuiltRoot]) -> Vec<Task<'a>> {
    let reached = reached_files(run, plan, index);
    let is_reached = |source: &Arc<crate::source::Source>| {
        reached.contains(paths::absolute(&source.path).as_path())
    };
    let (mut tasks, mut positions) = (Vec::<Task>::new(), HashMap::default());
    for built in roots {
        let root = &built.root.kustomization.path;
        let is_all_reached = !run.scope.is_partial() && plan.touched.contains(root);
        // Flux's settings differ from root to root.
        let applier = index.is_under_flux_settings(root).then_some(root);
        for object in &built.build.objects {
            let (new, old) =
                (object.document.root(), index.base.in_build(root, object.document.root()));
            let is_wanted = if run.scope.is_partial() {
                old.is_none_or(|old| old.root() != new)
                    || is_reached(object.written.source())
                    || run.scope.has_changed_crd_of(TypeMeta::of(new))
            } else {
                is_all_reached || object.document.sources().any(is_reached)
            };
            if !is_wanted {
                continue;
            }
            let sameness = (
                Arc::as_ptr(&object.document),
                old.map(Arc::as_ptr),
                Arc::as_ptr(&built.root.profile),
                object.is_uncertain,
                built.root.is_final,
                applier,
                built.changed_crds.named(TypeMeta::of(new).kind).next().map(|_| root),
            );
            let position = *positions.entry(sameness).or_insert(tasks.len());
            if position == tasks.len() {
                tasks.push(Task { object, old, roots: Vec::new() });
            }
            tasks[position].roots.push(built);
        }
    }
    tasks
}

/// The touched files and, outside a push, all that the touched kustomizations build on.
fn reached_files<'a>(run: Run, plan: &'a Plan, index: &'a Index) -> HashSet<&'a Path> {
    let mut reached: HashSet<_> = plan.touched.iter().map(AsRef::as_ref).collect();
    if !run.scope.is_partial() {
        let mut below = HashSet::default();
        for touched in plan.touched.iter().filter_map(|path| index.graph().get(path)) {
            for layer in index.graph().add_below(touched, &mut below) {
                reached.extend(layer.files.iter().map(|(path, _)| path.as_path()));
            }
        }
        reached.extend(below);
        // What a generator reads is placed on its entry.
        let reads_touched = |layer: &&Kustomization| {
            layer
                .files
                .iter()
                .any(|(path, role)| matches!(role, Role::Skipped(_)) && plan.touched.contains(path))
        };
        reached
            .extend(index.graph().iter().filter(reads_touched).map(|layer| layer.path.as_path()));
    }
    reached
}

fn masked(document: &Document) -> Document {
    let mut masked = document.clone();
    discover::mask_placeholders(&mut masked);
    masked
}

fn check_task(task: &Task, index: &Index, facts: &mut Facts) -> Result<Checked, &'static str> {
    let (root, written) = (&task.roots[0].root, &task.object.written);
    let mut object = masked(&task.object.document);
    if let Shape::Foreign(reason) = discover::classify(object.root(), Role::Resource) {
        return Err(reason);
    }
    let old =
        task.old.filter(|old| old.root() != task.object.document.root()).map(|old| masked(old));
    let operation = match (&old, task.old) {
        (Some(old), _) => Operation::Update(old),
        (None, Some(_)) => Operation::Unchanged,
        (None, None) => Operation::Create,
    };
    let lookup = root.profile.catalog.lookup(index, &written.source().path);
    let lookup = &lookup.in_build(&task.roots[0].changed_crds);
    let checker =
        ObjectChecker { index, profile: &root.profile, lookup, applied: &root.kustomization.path };
    let mut checked =
        checker.check(&mut object, DocumentKind::Object, Role::Resource, operation, facts)?;
    if task.object.is_uncertain {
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

    let shared_warning =
        checked.missing_schema.as_mut().and_then(|missing| missing.shared_warning.as_mut());
    if checked.findings.is_empty() && shared_warning.is_none() {
        return Ok(checked);
    }
    let written = masked(written);
    let resource = Resource::of(written.root());
    if let Some(warning) = shared_warning {
        warning.resource = Some(resource.clone());
    }
    let secrets = GeneratedSecrets::of(&task.roots[0].build);
    let built_name = secrets.public_name(object.root());
    for finding in checked.findings.iter_mut() {
        secrets.hide_in(finding, &written);
        blame::vet_rename(finding, index);
        blame::place(finding, &written, checker);
        finding.resource = Some(resource.clone());
        finding.units =
            task.roots.iter().map(|built| UnitRef::new(&built.root.name, built_name)).collect();
    }
    Ok(checked)
}

/// What keeps roots from building, and the settings that do nothing.
fn build_findings(run: Run, plan: &Plan, index: &Index, roots: &[BuiltRoot]) -> Vec<Finding> {
    let mut unused_in: HashMap<&Location, usize> = HashMap::default();
    for built in roots {
        let unused =
            built.build.findings.iter().filter(|finding| finding.rule == Rule::UnusedSetting);
        for place in unused.map(|finding| &finding.location).collect::<HashSet<_>>() {
            *unused_in.entry(place).or_default() += 1;
        }
    }
    // A setting of a base or a component is of use if any overlay has a use for it.
    unused_in.retain(|place, builds| {
        let layers = index.graph().reached_by([paths::absolute(&place.source.path).as_path()]);
        *builds
            >= layers
                .iter()
                .filter(|layer| index.graph().includers(&layer.path).next().is_none())
                .count()
    });
    let mut findings = Vec::new();
    for built in roots {
        let root = &built.root.kustomization.path;
        for finding in &built.build.findings {
            let is_touched = plan.touched.contains(&paths::absolute(&finding.location.source.path));
            let is_wanted = match (finding.severity, run.scope.is_partial()) {
                _ if finding.rule == Rule::UnusedSetting
                    && !unused_in.contains_key(&finding.location) =>
                {
                    false
                }
                (Severity::Error, true) => {
                    is_touched
                        || !index.base.build_failed_with(
                            root,
                            finding.rule,
                            finding.location.text(),
                        )
                }
                (Severity::Error, false) => true,
                (_, true) => is_touched,
                (_, false) => is_touched || plan.touched.contains(root),
            };
            if is_wanted {
                let mut finding = finding.clone();
                finding.units = vec![UnitRef::new(&built.root.name, None)];
                findings.push(finding);
            }
        }
    }
    findings
}

/// Where a patch's target is not known, its keys and types can still be checked.
fn unapplied_patches(plan: &Plan, index: &Index, roots: &[BuiltRoot]) -> Findings {
    let (mut seen, mut findings) = (HashSet::default(), Findings::default());
    for BuiltRoot { root, build, .. } in roots {
        for patch in &build.unapplied_patches {
            let place = Location::new(patch.root().source(), patch.root().span());
            if !plan.touched.contains(&paths::absolute(&place.source.path)) || !seen.insert(place) {
                continue;
            }
            let lookup = &root.profile.catalog.lookup(index, &root.kustomization.path);
            let checker = ObjectChecker {
                index,
                profile: &root.profile,
                lookup,
                applied: &root.kustomization.path,
            };
            let mut patch = masked(patch);
            let checked = checker.check(
                &mut patch,
                DocumentKind::Patch,
                Role::UnappliedPatch,
                Operation::Create,
                &mut Facts::default(),
            );
            for mut finding in checked.into_iter().flat_map(|checked| checked.findings) {
                finding.resource = Some(Resource::of(patch.root()));
                findings.push(finding);
            }
        }
    }
    findings
}
