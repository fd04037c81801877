//! The scan stage: which files there are, what each one is, and what they define for the others.

pub mod inputs;

use std::path::Path;
use std::sync::Arc;

use rayon::prelude::*;

use self::inputs::{Input, Inputs};
use super::workers::contained;
use super::{Outcome, Profiles, Run};
use crate::catalog::Crd;
use crate::deploy::discover::Layout;
use crate::deploy::flux::FluxKustomization;
use crate::error::Result;
use crate::finding::Findings;
use crate::source::{Files, Source};

pub struct Scan {
    pub inputs: Inputs,
    pub layout: Layout,
}

/// What objects in other files are checked against. It is found by a search, with little parsing.
#[derive(Default)]
pub struct Definitions {
    pub crds: Vec<Crd>,
    pub flux: Vec<FluxKustomization>,
}

/// For each file that defines anything, its position among the inputs and what it defines.
pub type DefinitionsByInput = Vec<(usize, Definitions)>;

pub fn scan(
    run: Run,
    profiles: &mut Profiles,
    outcome: &mut Outcome,
) -> Result<(Scan, DefinitionsByInput)> {
    // Its config counts even where no file is checked.
    profiles.project_at(run.options.first_place())?;
    let inputs = inputs::collect(run.options, run.files, profiles, outcome)?;
    let layout = inputs.layout(run.files);

    let in_scope = inputs.files.iter().enumerate().filter(|(_, input)| run.scope.reads(input));
    let in_scope: Vec<_> = in_scope.collect();
    run.options.progress.expect(in_scope.len());
    run.files.prefetch(&mut in_scope.iter().map(|(_, input)| input.path.as_path()));
    let scan_file = |&(position, input): &(usize, &Input)| {
        run.options.progress.advance();
        if !layout.role(&input.path).holds_whole_objects() {
            return None;
        }
        // What keeps a file from being scanned is reported when it is checked.
        let scanned =
            contained(|| input.read(run.files).map(|text| Definitions::of(&text, run.files)));
        let Ok(Ok(found)) = scanned else { return None };
        (!found.crds.is_empty() || !found.flux.is_empty()).then_some((position, found))
    };
    let definitions = in_scope.par_iter().filter_map(scan_file).collect();
    Ok((Scan { inputs, layout }, definitions))
}

impl Definitions {
    pub fn of(source: &Arc<Source>, files: &dyn Files) -> Self {
        // A checked file's own check reports what is wrong with its CRDs.
        let crds = Crd::all_in(source, &mut Findings::default());
        Self { crds, flux: FluxKustomization::all_in(source, files) }
    }

    /// Those of files that are not checked, so that their faults are nobody's concern.
    pub fn of_unchecked(mut paths: Vec<&Path>, files: &dyn Files) -> Self {
        files.narrow(&mut paths, &[crate::object::CRD_KIND, FluxKustomization::MARK]);
        files.prefetch(&mut paths.iter().copied());
        let sources = paths.par_iter().filter_map(|path| files.text(path).ok());
        sources.map(|source| Self::of(&source, files)).reduce(Self::default, Self::and)
    }

    pub fn and(mut self, later: Self) -> Self {
        self.crds.extend(later.crds);
        self.flux.extend(later.flux);
        self
    }
}
