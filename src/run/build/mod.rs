//! The build stage: from units and roots to their objects.
//!
//! Kustomizations, releases and charts are built here all at once, since the index needs their CRDs. A loose
//! file becomes objects only as `admit` asks for them, so that one document's tree is held at a time.

mod documents;
mod render;

use std::path::Path;
use std::sync::Arc;

use foldhash::{HashMap, HashSet};
use rayon::prelude::*;

pub use documents::{Built, Documents};
pub use render::{render_base, rendered_objects};

use super::follow::Followed;
use super::plan::{Plan, Root, RootOf};
use super::{Outcome, Run};
use crate::catalog::defined::{Definer, crds_made_of};
use crate::catalog::{Crd, CrdSet};
use crate::deploy::discover::{Layout, Role};
use crate::deploy::helm;
use crate::deploy::kustomize::{self, Builder};
use crate::deploy::{Build, BuiltObject};
use crate::object::{self, TypeMeta};
use crate::source::{self, Source};
use crate::tree::Node;

pub struct BuiltRoot<'a> {
    pub root: Root<'a>,
    /// Its position among the roots.
    pub id: usize,
    pub build: Arc<Build>,
    /// Whether the real Kustomize has supplied what the build left out.
    pub is_rendered: bool,
    /// The CRDs whose schemas the build has patched.
    pub changed_crds: CrdSet,
    /// The files of all its CRDs, by kind and group. They win over those that are merely near an object.
    crd_files: HashMap<String, Vec<(String, Arc<Source>)>>,
    /// Why a release's objects are not all there.
    pub gap: Option<helm::Gap>,
}

/// Takes the roots out of `plan`.
pub fn build<'a>(
    run: Run,
    layout: &Layout,
    followed: &Followed,
    builder: &Builder,
    plan: &mut Plan<'a>,
    outcome: &mut Outcome,
) -> Vec<BuiltRoot<'a>> {
    run.options.progress.expect(plan.roots.len());
    builder.read_ahead(&resources_of(&plan.roots, layout));
    let build = |(id, root): (usize, Root<'a>)| {
        let (build, gap) = match root.of {
            RootOf::Kustomization(kustomization) => (builder.build(&kustomization.path), None),
            RootOf::Unit(_, unit) => (unit.build.clone(), None),
            RootOf::Release(release, _) => {
                let (build, gap) =
                    followed.setup.helm.build(release, root.profile.cluster().release, builder);
                (Arc::new(build), gap)
            }
        };
        run.options.progress.advance();
        BuiltRoot {
            root,
            id,
            changed_crds: changed_crds(&build),
            crd_files: crd_files(&build),
            build,
            gap,
            is_rendered: false,
        }
    };
    let mut built: Vec<_> = std::mem::take(&mut plan.roots)
        .into_par_iter()
        .with_max_len(1)
        .enumerate()
        .map(build)
        .collect();
    if let Some(rendering) = run.options.render.as_ref().filter(|_| !run.renders_a_commit()) {
        render::render(run, rendering, layout, &mut plan.units, &mut built, outcome);
    }
    built
}

/// The files from which the kustomizations among some roots take objects.
fn resources_of<'l>(roots: &[Root<'l>], layout: &'l Layout) -> Vec<&'l Path> {
    let mut seen = HashSet::default();
    let tops = roots.iter().filter_map(Root::kustomization);
    let files = tops
        .flat_map(|top| layout.kustomizations.add_below(top, &mut seen))
        .flat_map(|it| &it.files);
    let resources = files.filter(|(file, role)| {
        *role == Role::Resource && source::is_manifest_name(file) && !kustomize::is_file_name(file)
    });
    resources.map(|(file, _)| file.as_path()).collect()
}

impl BuiltRoot<'_> {
    pub fn has_crds(&self) -> bool {
        !self.crd_files.is_empty() || !self.changed_crds.is_empty()
    }

    pub fn crd_file(&self, meta: TypeMeta) -> Option<&Arc<Source>> {
        let (_, file) =
            self.crd_files.get(meta.kind)?.iter().find(|(group, _)| group == meta.group)?;
        Some(file)
    }
}

fn crd_files(build: &Build) -> HashMap<String, Vec<(String, Arc<Source>)>> {
    let mut files: HashMap<_, Vec<_>> = HashMap::default();
    for built in &build.objects {
        for (group, kind) in kinds_defined_by(built.document.root()) {
            files.entry(kind).or_default().push((group, built.written.source().clone()));
        }
    }
    files
}

fn changed_crds(build: &Build) -> CrdSet {
    let changed = build.objects.iter().filter(|object| is_changed_crd(object));
    changed.flat_map(|object| Crd::of_built(&object.document)).collect()
}

pub fn is_changed_crd(object: &BuiltObject) -> bool {
    let (built, written) = (object.document.root(), object.written.root());
    if Arc::ptr_eq(&object.document, &object.written) {
        return false;
    }
    if Definer::of(built).is_some() {
        return built.get("spec") != written.get("spec");
    }
    built.str_at(&["kind"]) == Some("CustomResourceDefinition")
        && ["versions", "validation", "names", "scope"]
            .iter()
            .any(|key| built.at(&["spec", key]) != written.at(&["spec", key]))
}

/// Each group and kind.
pub fn kinds_defined_by(object: Node) -> Vec<(String, String)> {
    let names = |crd: Node| {
        Some((
            crd.str_at(&["spec", "group"])?.into(),
            crd.str_at(&["spec", "names", "kind"])?.into(),
        ))
    };
    if object::is_crd(object) {
        return names(object).into_iter().collect();
    }
    crds_made_of(object).iter().filter_map(|crd| names(crd.root())).collect()
}
