//! Which built objects are checked. One that several roots build alike is checked once.

use std::hash::Hash;
use std::path::Path;
use std::sync::Arc;

use foldhash::{HashMap, HashMapExt, HashSet};
use rayon::prelude::*;

use crate::apply::Delivery;
use crate::catalog::CrdSet;
use crate::deploy::discover::Role;
use crate::deploy::kustomize::Kustomization;
use crate::deploy::{BuiltObject, Tool};
use crate::object::TypeMeta;
use crate::run::Run;
use crate::run::build::BuiltRoot;
use crate::run::index::Index;
use crate::run::index::policies::Changed;
use crate::run::plan::{Plan, Root};
use crate::source::{Source, paths};
use crate::tree::Document;

pub struct Task<'a> {
    pub object: &'a BuiltObject,
    pub old: Option<&'a Arc<Document>>,
    pub roots: Vec<&'a BuiltRoot<'a>>,
    /// What a push has changed in its policies, where that alone makes it worth checking.
    pub due_to: Option<&'a Changed>,
}

/// One object of one root.
struct Wanted<'a> {
    object: &'a BuiltObject,
    old: Option<&'a Arc<Document>>,
    due_to: Option<&'a Changed>,
    /// The addresses of its profile, and of the CRDs that its build, its cluster and its cluster's charts have for it.
    schemas: [usize; 4],
}

pub fn all<'a>(run: Run, plan: &Plan, index: &'a Index, roots: &'a [BuiltRoot]) -> Vec<Task<'a>> {
    let is_all_reached = |built: &BuiltRoot| !run.scope.is_partial() && built.root.is_touched;
    let reached = if roots.iter().all(is_all_reached) {
        HashSet::default()
    } else {
        reached_files(run, plan, index)
    };
    let of_root = |built: &'a BuiltRoot| {
        let unit = built.root.applier();
        // Flux's settings and variables differ from unit to unit.
        let of_flux = unit.filter(|unit| unit.tool == Tool::Flux).map(|_| built.id);
        let setting = (
            index.policies.scope_of_root(built),
            built.root.is_final,
            of_flux,
            unit.map(Delivery::settings_of),
        );
        (built, setting, wanted_in(run, index, built, &reached))
    };
    let of_roots: Vec<_> =
        roots.par_iter().filter(|built| !built.build.objects.is_empty()).map(of_root).collect();
    let most = of_roots.iter().map(|(.., wanted)| wanted.len()).sum();
    let (mut tasks, mut settings, mut positions) =
        (Vec::<Task>::with_capacity(most), HashMap::default(), HashMap::with_capacity(most));
    let mut rests = HashMap::default();
    for (built, setting, wanted) in of_roots {
        let setting = number_of(setting, &mut settings);
        let mut last = None;
        for Wanted { object, old, due_to, schemas } in wanted {
            // Few objects differ in these from the one before, and a number makes a smaller key.
            let rest = (object.is_uncertain, due_to.is_some(), setting, schemas);
            last.take_if(|(known, _)| *known != rest);
            let (_, rest) = *last.get_or_insert_with(|| (rest, number_of(rest, &mut rests)));
            let sameness =
                (Arc::as_ptr(&object.document), old.map_or(std::ptr::null(), Arc::as_ptr), rest);
            let position = *positions.entry(sameness).or_insert(tasks.len());
            if position == tasks.len() {
                tasks.push(Task { object, old, roots: Vec::new(), due_to });
            }
            tasks[position].roots.push(built);
        }
    }
    tasks
}

/// Equal values get the same number.
fn number_of<T: Eq + Hash>(value: T, known: &mut HashMap<T, usize>) -> usize {
    let next = known.len();
    *known.entry(value).or_insert(next)
}

fn wanted_in<'a>(
    run: Run,
    index: &'a Index,
    built: &'a BuiltRoot,
    reached: &HashSet<&Path>,
) -> Vec<Wanted<'a>> {
    let (root, mut all) = (&built.root, Vec::with_capacity(built.build.objects.len()));
    let is_reached =
        |source: &Arc<Source>| reached.contains(paths::absolute(&source.path).as_path());
    let changed_policies = index.policies.changed_in(index.policies.scope_of_root(built));
    // Without any, an object need not even be looked at.
    let has_own_schemas = built.has_crds()
        || root.host().is_some_and(|it| it.cluster.is_some())
        || !root.file_profiles.is_empty();
    for object in &built.build.objects {
        let new = || object.document.root();
        let old = index.base.in_build(built.id, &object.document);
        let is_wanted = if run.scope.is_partial() {
            // The base's build gives no earlier self of an uncertain object.
            old.map_or(root.is_reached || !object.is_uncertain, |old| {
                !Arc::ptr_eq(old, &object.document) && old.root() != new()
            }) || root.is_touched && index.base.is_delivered_otherwise(built, new())
                || is_reached(object.written.source())
                || run.scope.has_changed_crd_of(TypeMeta::of(new()))
        } else {
            root.is_touched || object.document.sources().any(is_reached)
        };
        let due_to = changed_policies.filter(|_| !is_wanted);
        if is_wanted || due_to.is_some() {
            let schemas = if has_own_schemas {
                schemas_for(object, built, index)
            } else {
                [address(Some(&*root.profile)), 0, 0, 0]
            };
            all.push(Wanted { object, old, due_to, schemas });
        }
    }
    all
}

fn schemas_for(object: &BuiltObject, built: &BuiltRoot, index: &Index) -> [usize; 4] {
    let (root, meta) = (&built.root, TypeMeta::of(object.document.root()));
    [
        address(Some(&**root.profile_of(object.written.source()))),
        match built.changed_crds.named(meta.kind).next() {
            Some(changed) => address(Some(changed)),
            None => address(built.crd_file(meta).map(Arc::as_ref)),
        },
        address(root.host().and_then(|unit| index.cluster_crds.find(unit, meta))),
        address(crds_of_chart(root, meta, index)),
    ]
}

fn address<T>(value: Option<&T>) -> usize {
    value.map_or(0, |value| std::ptr::from_ref(value).addr())
}

/// Those of the chart that installs a kind in a root's cluster.
pub fn crds_of_chart<'i>(root: &Root, meta: TypeMeta, index: &'i Index) -> Option<&'i CrdSet> {
    index.chart_crds.installed(Some(root.host()?.cluster?), meta)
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
