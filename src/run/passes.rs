//! Checks all files in parallel, reading most of them once.
//!
//! Any file may hold a CRD that another needs, or a Flux Kustomization that completes another's
//! objects. The first pass gathers those, and settles every file that needs neither. The second
//! checks the files that had to wait.

use std::path::{Path, PathBuf};

use rayon::prelude::*;

use super::inputs::{Input, Inputs};
use super::ledger::Ledger;
use super::tally::Tally;
use super::workers::contained;
use super::{Run, file};
use crate::catalog::{Crd, CrdSet};
use crate::config;
use crate::deploy::discover::Role;
use crate::deploy::kustomize::FluxKustomization;
use crate::finding::{Finding, Findings, Severity};
use crate::object::CRD_KIND;
use crate::source::{self, Ignored, ReadError, paths};

/// Searching a file of this size takes long enough to be done beside its check.
const LARGE_FILE_BYTES: usize = 1 << 20;

#[derive(Default)]
struct Pass<'a> {
    tally: Tally,
    crds: Vec<Crd>,
    flux: Vec<FluxKustomization>,
    waiting: Vec<&'a Input>,
    /// Files with findings, which stand unless Flux turns out to apply them.
    faulted: Vec<(&'a Input, Tally)>,
}

/// Returns what was found, and the CRDs of the tree.
pub fn check_all(run: &mut Run, inputs: &Inputs) -> (Tally, CrdSet) {
    let (read, unread): (Vec<_>, Vec<_>) =
        inputs.files.iter().partition(|input| run.focus.reads(input));
    let Pass { mut tally, mut crds, mut flux, mut waiting, faulted } = pass(run, &read, None);
    let mut found =
        faulted.iter().flat_map(|(_, found)| &found.groups).flat_map(|group| &group.findings);
    if !waiting.is_empty() || found.any(|finding| finding.severity == Severity::Error) {
        let neighbours = [neighbours(run, inputs), run.files.borrowed()].concat();
        let others = unread
            .iter()
            .map(|input| input.path.as_path())
            .chain(neighbours.iter().map(AsRef::as_ref));
        let others = survey(
            run,
            others.filter(|path| run.layout.role(path).holds_whole_objects()).collect(),
        );
        crds.extend(others.crds);
        flux.extend(others.flux);
    }
    run.layout.kustomizations.add_flux(flux);
    for (input, found) in faulted {
        if run.layout.kustomizations.flux_over(&input.path).is_empty() {
            tally.absorb(found);
        } else {
            waiting.push(input);
        }
    }
    let tree = crds.into_iter().collect();
    tally.absorb(pass(run, &waiting, Some(&tree)).tally);
    (tally, tree)
}

fn pass<'a>(run: &Run, inputs: &[&'a Input], tree: Option<&CrdSet>) -> Pass<'a> {
    run.options.progress.expect(inputs.len());
    run.files.prefetch(&mut inputs.iter().map(|input| input.path.as_path()));
    let visit = |mut pass: Box<Pass<'a>>, input: &&'a Input| {
        if let Err(reason) = contained(|| pass.visit(run, input, tree)) {
            pass.tally.failures.push(format!("cannot check {}: {reason}", input.path.display()));
        }
        run.options.progress.advance();
        pass
    };
    inputs.par_iter().fold(Box::default, visit).map(|pass| *pass).reduce(Pass::default, Pass::merge)
}

/// Gathers from files that are not checked, so that their faults are nobody's concern.
fn survey<'a>(run: &Run, mut paths: Vec<&Path>) -> Pass<'a> {
    run.files.narrow(&mut paths, &[CRD_KIND, FluxKustomization::MARK]);
    run.files.prefetch(&mut paths.iter().copied());
    let visit = |mut pass: Pass<'a>, path: &&Path| {
        if let Ok(source) = source::read(&**run.files, path) {
            pass.gather(run, &source, true);
        }
        pass
    };
    paths.par_iter().fold(Pass::default, visit).reduce(Pass::default, Pass::merge)
}

impl<'a> Pass<'a> {
    fn visit(&mut self, run: &Run, input: &'a Input, tree: Option<&CrdSet>) {
        let role = match input {
            Input { is_rendered: true, .. } => Role::Resource,
            Input { is_covered: true, .. } => {
                Role::Skipped("it is checked as part of what is rendered from it")
            }
            _ => run.layout.role(&input.path),
        };
        let read = match role {
            Role::Skipped(reason) => {
                return self.settle_unread(run, input, |ledger| ledger.skip(reason));
            }
            _ => input.read(&**run.files),
        };
        let source = match read {
            Ok(source) => source,
            Err(ReadError::Io { message, .. }) => return self.tally.failures.push(message),
            Err(ReadError::Filtered { path, state }) => {
                if run.focus.covers(&path) {
                    self.tally.filtered.insert((state, path));
                }
                return self
                    .settle_unread(run, input, |ledger| ledger.skip(&format!("it is {state}")));
            }
            Err(error) => {
                let finding = Finding::of_unreadable(&error);
                return self.settle_unread(run, input, |ledger| ledger.enter(finding));
            }
        };
        let check = || file::check(run, input, role, &source, tree);
        let mut gather = || {
            if tree.is_none() && role.holds_whole_objects() {
                self.gather(run, &source, input.content.is_none());
            }
        };
        let ((), checked) = if source.text.len() > LARGE_FILE_BYTES {
            rayon::join(gather, check)
        } else {
            (gather(), check())
        };
        match checked {
            Some(tally) if tree.is_none() && !tally.groups.is_empty() => {
                self.faulted.push((input, tally))
            }
            Some(tally) => self.tally.absorb(tally),
            None => self.waiting.push(input),
        }
    }

    fn settle_unread(&mut self, run: &Run, input: &Input, say: impl FnOnce(&mut Ledger)) {
        let mut ledger = Ledger::new(run, input);
        say(&mut ledger);
        ledger.tally.files = usize::from(run.focus.covers(&input.path));
        self.tally.absorb(ledger.tally);
    }

    fn gather(&mut self, run: &Run, source: &std::sync::Arc<source::Source>, can_reread: bool) {
        // A checked file's own check reports what is wrong with its CRDs.
        self.crds.extend(Crd::all_in(
            source,
            can_reread.then_some(run.files),
            &mut Findings::default(),
        ));
        self.flux.extend(FluxKustomization::all_in(source, &**run.files));
    }

    fn merge(mut self, later: Self) -> Self {
        self.tally.absorb(later.tally);
        self.crds.extend(later.crds);
        self.flux.extend(later.flux);
        self.waiting.extend(later.waiting);
        self.faulted.extend(later.faulted);
        self
    }
}

/// An editor or a hook names single files, whose CRDs are elsewhere in their repository.
fn neighbours(run: &Run, inputs: &Inputs) -> Vec<PathBuf> {
    let named =
        inputs.arguments.iter().find(|argument| !argument.is_folder && !argument.is_placeless);
    let home = |path: &Path| {
        paths::repository_root(path)
            .or_else(|| config::find_above(&**run.files, path, source::CONFIG_FILE))
    };
    let Some(root) = named.and_then(|argument| home(&argument.path)) else { return Vec::new() };
    let checked: foldhash::HashSet<_> =
        inputs.files.iter().map(|input| paths::absolute(&input.path)).collect();
    let mut files = run.files.walk(&paths::relative(&root), Ignored::Skip).files;
    files
        .retain(|path| source::is_manifest_name(path) && !checked.contains(&paths::absolute(path)));
    files
}
