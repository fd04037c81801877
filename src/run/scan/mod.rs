//! The scan stage: which files there are, what each one is, and what they define for the others.

pub mod controllers;
pub mod inputs;
pub mod rules;

use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock};

use rayon::prelude::*;

use self::inputs::{Input, Inputs};
use super::{Outcome, Profiles, Run};
use crate::catalog::{Crd, DEFINING_KINDS, embedded};
use crate::deploy::discover::Layout;
use crate::deploy::written;
use crate::error::Result;
use crate::finding::Findings;
use crate::source::{self, Files, Source, paths};
use crate::text::Marks;
use crate::workers::contained;

pub struct Scan {
    pub inputs: Inputs,
    pub layout: Layout,
    /// The files of the whole repository that mention Flux or Argo CD.
    pub marked: Vec<Arc<Source>>,
    /// Those that mention a policy, or anything else that sets rules for admission.
    pub with_rules: Vec<Arc<Source>>,
    /// The manifests of the repository that are no inputs.
    pub others: Vec<PathBuf>,
    /// Absolute. That of the repository, or else of the project.
    pub top: Option<PathBuf>,
}

/// For each file that holds CRDs, its position among the inputs and those.
pub type CrdsByInput = Vec<(usize, Vec<Crd>)>;

/// A thread that is done can take over only whole tasks.
const FILES_PER_TASK: usize = 32;

/// Most files have none of the words that the scan looks for, and one search shows that.
static ANY_MARK: LazyLock<Marks> =
    LazyLock::new(|| Marks::new(&[&controllers::marks()[..], &DEFINING_KINDS].concat()));

pub fn scan(
    run: Run,
    profiles: &mut Profiles,
    outcome: &mut Outcome,
) -> Result<(Scan, CrdsByInput)> {
    // Its config counts even where no file is checked.
    profiles.project_at(run.options.first_place())?;
    let collect = || inputs::collect(run.options, run.files, profiles, outcome);
    let mut inputs = rayon::join(collect, || read_ahead(run)).0?;
    let (top, rest) = controllers::rest_of_repository(run, &mut inputs);

    let in_scope = inputs.files.iter().enumerate().filter(|(_, input)| run.scope.reads(input));
    let in_scope: Vec<_> = in_scope.collect();
    run.options.progress.expect(in_scope.len());
    run.files.prefetch(&mut in_scope.iter().map(|(_, input)| input.path.as_path()));
    let read = |path: &Path| inputs.read_listed(path, run.files);
    let scan_file = |&(position, input): &(usize, &Input)| {
        run.options.progress.advance();
        // What keeps a file from being scanned is reported when it is checked.
        let scanned = contained(|| {
            let source =
                input.content.as_deref().cloned().unwrap_or_else(|| read(&input.path)).ok()?;
            input.remember(&source, run.options);
            if !ANY_MARK.are_in(&source.text) {
                return None;
            }
            let crds = crds_in(&source);
            let marked = controllers::is_marked(&source.text).then_some(source);
            (!crds.is_empty() || marked.is_some()).then_some(((position, crds), marked))
        });
        scanned.ok().flatten()
    };
    let (crds, marked): (CrdsByInput, Vec<_>) =
        in_scope.par_iter().with_max_len(FILES_PER_TASK).filter_map(scan_file).unzip();

    let unread = inputs.files.iter().filter(|input| !run.scope.reads(input)).map(|it| &it.path);
    let mut marked: Vec<_> = marked.into_iter().flatten().collect();
    marked.extend(controllers::marked_among(unread.chain(&rest), run.files, read));
    let with_rules =
        marked.par_iter().filter(|source| rules::are_mentioned(&source.text)).cloned().collect();
    let is_placeless = |source: &Source| {
        inputs.arguments.iter().any(|it| it.is_placeless && it.path == source.path)
    };
    let may_define_units =
        |source: &Arc<Source>| written::is_marked(&source.text) && !is_placeless(source);
    let mut marked: Vec<_> = marked.into_par_iter().filter(may_define_units).collect();
    // A unit may apply any folder, so with units every kustomization counts.
    let layout = inputs.layout(run.files, &rest, !marked.is_empty());
    marked.retain(|source| !source.is_outside && layout.role(&source.path).holds_whole_objects());
    let others = rest.into_iter().filter(|path| source::is_manifest_name(path)).collect();
    Ok((Scan { inputs, layout, marked, with_rules, others, top }, crds))
}

/// What one thread does while another finds the inputs and loads their CRDs.
fn read_ahead(run: Run) {
    embedded::prepare();
    LazyLock::force(&ANY_MARK);
    // Reading one large file takes a while, and cannot be shared among threads.
    if let [only] = &run.options.paths[..]
        && source::is_manifest_name(only)
        && !run.options.force_exclude
        && run.files.is_on_disk(only)
        && run.files.is_file(only)
    {
        // A failure is kept too, and reported when the file is checked.
        let _ = contained(|| run.files.manifest(&paths::without_leading_dot(only.clone())));
    }
}

/// They are found by a search, with little parsing. A checked file's own check reports their faults.
pub fn crds_in(source: &Arc<Source>) -> Vec<Crd> {
    Crd::all_in(source, &mut Findings::default())
}

pub fn crds_of_unchecked(mut paths: Vec<&Path>, files: &dyn Files) -> Vec<Crd> {
    files.narrow(&mut paths, &DEFINING_KINDS);
    files.prefetch(&mut paths.iter().copied());
    let sources = paths.par_iter().filter_map(|path| files.manifest(path).ok());
    sources.flat_map_iter(|source| crds_in(&source)).collect()
}
