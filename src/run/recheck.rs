//! For `--watch`: after an edit, builds and checks again only what it reaches.
//!
//! That is exact as long as the plan and the index still hold. So an edit that touches anything
//! with a say on other objects starts a new run, and so does any doubt.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use foldhash::HashSet;
use rayon::prelude::*;

use super::admit::Kept;
use super::build::BuiltRoot;
use super::given_policies::objects_in;
use super::plan::RootOf;
use super::scan::controllers;
use super::{Options, Outcome, Prepared, Profiles, on_working_tree, prepare};
use crate::catalog::{self, defined::Definer};
use crate::deploy::discover::Role;
use crate::deploy::kustomize::{self, Kustomization};
use crate::deploy::{Build, BuiltObject, Tool, Unit, argocd, flux, follow};
use crate::error::Result;
use crate::finding::Findings;
use crate::object::{self, TypeMeta};
use crate::source::{Disk, ReadOnce, Source, paths};
use crate::tree::Node;
use crate::workers::on_workers;
use crate::yaml;

/// What has happened since a report.
pub enum Next {
    /// Nothing but the content of these files has changed. They have one name each, which is
    /// absolute, and were read only through [`Files::manifest`](crate::source::Files::manifest).
    Edited(Vec<PathBuf>),
    Anew,
}

/// Checks, and hands the outcome to `report`, which waits for a change. It returns when a new run is due.
pub fn watch(options: &Options, mut report: impl FnMut(Outcome) -> Next + Send) -> Result<()> {
    on_workers(|| {
        on_working_tree(options, |run, files| {
            prepare(run, |prepared, roots, profiles| {
                let kept = Kept::default();
                while let Next::Edited(edited) =
                    report(prepared.judge(roots, profiles, Some(&kept))?)
                {
                    let recheck = Recheck::new(prepared, edited);
                    if !can_recheck(prepared, profiles)
                        || recheck.rebuild(files, roots, &kept).is_none()
                    {
                        break;
                    }
                }
                Ok(())
            })
        })
    })
}

fn can_recheck(Prepared { run, index, builder, .. }: &Prepared, profiles: &Profiles) -> bool {
    // It would stay in the report, though the edit may end the need for it.
    let mut crds = profiles.loaded().map(|loaded| &loaded.crds).chain(index.consulted_crds());
    let has_unusable_crd = crds.any(|it| it.problems().next().is_some());
    // A unit may name a folder that no walk lists, and then nothing says which files that reaches.
    let has_unlisted_kustomization = builder.has_used(|file| index.graph().get(file).is_none());
    run.options.base.is_none()
        && run.options.render.is_none()
        && !has_unusable_crd
        && !has_unlisted_kustomization
}

/// Each step gives `None` where a new run is needed.
struct Recheck<'a> {
    prepared: &'a Prepared<'a>,
    edited: Vec<PathBuf>,
    /// Flux takes variables and values from ConfigMaps and Secrets.
    has_flux: bool,
}

impl<'a> Recheck<'a> {
    fn new(prepared: &'a Prepared<'a>, edited: Vec<PathBuf>) -> Self {
        let mut written = prepared.index.followed.deployment.written.iter();
        let has_flux = written.any(|it| TypeMeta::of(it.root()).group.ends_with(".fluxcd.io"));
        Self { prepared, edited, has_flux }
    }

    fn rebuild(&self, files: &ReadOnce<Disk>, roots: &mut [BuiltRoot], kept: &Kept) -> Option<()> {
        let mut names = Vec::new();
        for file in &self.edited {
            let [old, new] = files.refresh(file)?;
            (self.is_plain_text(&old) && self.is_plain_text(&new) && self.keeps_its_part(file))
                .then_some(())?;
            names.push(new.path.clone());
        }
        let Prepared { builder, index, .. } = self.prepared;
        let reached = index.graph().reached_by(self.edited.iter().map(PathBuf::as_path));
        let reached: Vec<_> = reached.iter().map(|it| it.path.as_path()).collect();
        let forgotten = builder.forget(&self.edited, &reached);
        forgotten
            .par_iter()
            .all(|(file, old)| self.says_the_same(old, &builder.build_alone(file)))
            .then_some(())?;

        let reached: HashSet<_> = reached.into_iter().collect();
        let units = index.followed.deployment.units.par_iter().enumerate();
        let mut units: HashSet<_> = units
            .filter(|(_, unit)| self.reaches(unit, &reached))
            .map(|(position, _)| position)
            .collect();
        let stale: Vec<_> = (roots.iter_mut())
            .filter(|built| match built.root.of {
                RootOf::Kustomization(kustomization) => {
                    reached.contains(kustomization.path.as_path())
                }
                RootOf::Unit(position, _) => units.remove(&position),
                RootOf::Release(..) => false,
            })
            .collect();
        // A unit that is not checked may still share a cluster with one that is.
        units.is_empty().then_some(())?;
        kept.forget(&names, &stale.iter().map(|built| built.id).collect());
        stale.into_par_iter().try_for_each(|built| self.rebuild_root(built))
    }

    fn rebuild_root(&self, built: &mut BuiltRoot) -> Option<()> {
        let Prepared { builder, index, .. } = self.prepared;
        let build = match built.root.unit() {
            Some(unit) => {
                follow::rebuild(unit, builder, index.graph(), index.followed.located.as_ref()?)?
            }
            None => builder.build(&built.root.kustomization()?.path),
        };
        self.says_the_same(&built.build, &build).then(|| built.build = build)
    }

    fn reaches(&self, unit: &Unit, reached: &HashSet<&Path>) -> bool {
        let inputs = &unit.inputs;
        // Argo CD decides by a file's content whether to take it.
        let may_list =
            |folder: &PathBuf| self.edited.iter().any(|file| paths::below(file, folder).is_some());
        let takes_plain_files =
            unit.tool == Tool::Application && inputs.folders.len() > inputs.kustomizations.len();
        !inputs.is_passed_over
            && (inputs.kustomizations.iter().any(|file| reached.contains(file.as_path()))
                || inputs
                    .manifests
                    .iter()
                    .chain(&inputs.ignored)
                    .any(|file| self.edited.contains(file))
                || takes_plain_files && inputs.folders.iter().any(may_list)
                || inputs.has_further_files)
    }

    /// Whether neither the scan nor the index takes anything from it.
    fn is_plain_text(&self, source: &Arc<Source>) -> bool {
        let objects =
            || yaml::documents(source, &mut Findings::default()).into_iter().flat_map(objects_in);
        !controllers::is_marked(&source.text)
            && !catalog::mentions_crd(&source.text)
            && !objects().any(|it| self.has_say(it.root()))
    }

    /// Whether the other files keep their roles and their policies.
    fn keeps_its_part(&self, file: &Path) -> bool {
        let Prepared { run, scan, index, .. } = self.prepared;
        if !kustomize::is_file_name(file) {
            return scan.layout.role(file) != Role::Unlisted
                || !index.policies.compares_loose_files;
        }
        let versions = index.graph().get(file).zip(Kustomization::read(run.files, file));
        versions.is_some_and(|(old, new)| old.names_the_same_as(&new) && !new.inflates_charts)
    }

    /// Whether two builds differ only in objects that bear on no other.
    fn says_the_same(&self, old: &Build, new: &Build) -> bool {
        let files = |build: &Build| -> HashSet<PathBuf> {
            build.objects.iter().map(|it| it.written.source().path.clone()).collect()
        };
        let [old_voices, new_voices] = [old, new].map(|build| {
            build.objects.iter().filter(|it| self.has_say(it.document.root())).collect::<Vec<_>>()
        });
        let is_unchanged = |(old, new): (&&BuiltObject, &&BuiltObject)| {
            let mut sources = old.document.sources().chain(new.document.sources());
            Arc::ptr_eq(&old.document, &new.document) && old.is_uncertain == new.is_uncertain
                || (old.document.root(), old.is_uncertain)
                    == (new.document.root(), new.is_uncertain)
                    && !sources.any(|it| self.edited.contains(&paths::absolute(&it.path)))
        };
        files(old) == files(new)
            && old_voices.len() == new_voices.len()
            && old_voices.iter().zip(&new_voices).all(is_unchanged)
    }

    fn has_say(&self, object: Node) -> bool {
        let group = TypeMeta::of(object).group;
        object::is_crd(object)
            || Definer::of(object).is_some()
            || group.ends_with(".fluxcd.io")
            || argocd::kind_of(object).is_some()
            || self.has_flux && flux::variables::supplied_name(object).is_some()
            || self.prepared.index.policies.gives_say_to(object)
    }
}
