//! The earlier state of the checked files. Only files that differ from it are parsed for it.

mod folder;
mod renaming;
mod revision;

use std::path::PathBuf;
use std::sync::Arc;

use foldhash::HashMap;
use rayon::prelude::*;

pub use revision::Comparison;

use self::renaming::Renaming;
use crate::apply::Operation;
use crate::apply::{self, Objects};
use crate::deploy::discover::{self, Layout, Role, Shape};
use crate::error::Result;
use crate::finding::Findings;
use crate::object::Identity;
use crate::run::plan::Unit;
use crate::run::scan::Scan;
use crate::run::scan::inputs::{Input, Inputs};
use crate::run::{Base, Outcome, Run, build};
use crate::source::{Files, Source};
use crate::tree::{Document, Node};
use crate::yaml;

#[derive(Default)]
pub struct BaseState {
    /// The earlier objects of each input that differs from the base. `None` without a base.
    changed: Option<HashMap<PathBuf, HashMap<Identity, Document>>>,
}

/// What the base says of one file.
#[derive(Clone, Copy)]
pub enum FileBase<'a> {
    NoBase,
    Same,
    Changed(&'a HashMap<Identity, Document>),
}

/// How the checked files differ from a base. Keys name a file in terms that both sides share.
#[derive(Default)]
struct Difference<'a> {
    old: Vec<(PathBuf, Arc<Source>)>,
    new: Vec<(PathBuf, &'a Unit<'a>)>,
    /// From a new key to an old one.
    renames: HashMap<PathBuf, PathBuf>,
    /// Whether the base may hold kustomizations or charts.
    has_roots: bool,
}

impl BaseState {
    pub fn read(run: Run, scan: &Scan, units: &[Unit], outcome: &mut Outcome) -> Result<Self> {
        let (Run { options, files, comparison, .. }, Scan { inputs, layout }) = (run, scan);
        let mut difference = match (comparison, &options.base) {
            (Some(comparison), _) => comparison.difference(inputs, units)?,
            (None, Some(Base::Folder(folder))) => folder::difference(folder, inputs, units, files)?,
            (None, _) => return Ok(Self::default()),
        };
        outcome.notices.extend(comparison.into_iter().flat_map(Comparison::notices));
        // A folder of plain manifests, such as a cluster dump, is the earlier self of rendered objects too.
        let (Some(rendering), true) = (&options.render, difference.has_roots) else {
            let state = Self::new(difference, files, layout);
            if let Some(Base::Folder(folder)) = &options.base
                && state.knows_nothing_of(inputs)
            {
                outcome.notices.push(format!(
                    "{} has none of these objects, so nothing is compared; they pair by group, kind, namespace and name",
                    folder.display()
                ));
            }
            return Ok(state);
        };
        let keys: HashMap<_, _> = difference
            .new
            .extract_if(.., |(_, unit)| unit.rendered.is_some())
            .map(|(key, unit)| (&unit.input.path, key))
            .collect();
        let export = match comparison {
            Some(comparison) if !keys.is_empty() => Some(comparison.export()?),
            _ => None,
        };
        let earlier_root = |input: &Input| {
            let key = keys.get(&input.path)?;
            let key = difference.renames.get(key).unwrap_or(key);
            Some(export.as_ref().map_or(key.clone(), |export| export.path().join(key)))
        };
        let rendered = build::render_base(rendering, units, earlier_root, outcome);
        let mut state = Self::new(difference, files, layout);
        // One overlay's objects are never another's, so each is paired on its own.
        for (unit, old) in rendered {
            let old = old.map(|old| (PathBuf::new(), old)).into_iter().collect();
            let alone =
                Difference { old, new: vec![(PathBuf::new(), unit)], ..Difference::default() };
            state
                .changed
                .get_or_insert_default()
                .extend(Self::new(alone, files, layout).changed.unwrap_or_default());
        }
        Ok(state)
    }

    fn new(difference: Difference, files: &dyn Files, layout: &Layout) -> Self {
        let renaming = Renaming::new(&difference, &layout.kustomizations);
        let Difference { old, new, renames, .. } = difference;
        let old = old
            .into_par_iter()
            .map(|(file, source)| Objects { file, objects: objects_in(&source, |object| object) });
        let identities = |(file, unit): &(PathBuf, &Unit)| {
            if unit.rendered.is_none() && matches!(layout.role(&unit.input.path), Role::Skipped(_))
            {
                return None;
            }
            let source = unit.text(files).ok()?;
            Some(Objects { file: file.clone(), objects: objects_in(&source, drop) })
        };
        let mut old: Vec<_> = old.collect();
        let identities: Vec<_> = new.par_iter().filter_map(identities).collect();
        apply::stored::match_namespaces(&mut old, &identities);
        let mut pairs = apply::pair(old, &identities, &renames);
        let changed = new.iter().map(|(key, Unit { input, .. })| {
            let mut old = pairs.remove(key).unwrap_or_default();
            if renaming.covers(&input.path) {
                // Kustomize never renames a CRD.
                old.retain(|identity, _| identity.parts()[1] == "CustomResourceDefinition");
            }
            (input.path.clone(), old)
        });
        Self { changed: Some(changed.collect()) }
    }

    fn knows_nothing_of(&self, inputs: &Inputs) -> bool {
        let is_new = |input| matches!(self.of(input), FileBase::Changed(old) if old.is_empty());
        inputs.files.iter().all(is_new)
    }

    pub fn of(&self, input: &Input) -> FileBase<'_> {
        match &self.changed {
            None => FileBase::NoBase,
            Some(changed) => changed.get(&input.path).map_or(FileBase::Same, FileBase::Changed),
        }
    }
}

impl<'a> FileBase<'a> {
    pub fn operation(self, object: Node) -> Operation<'a> {
        match self {
            Self::NoBase => Operation::Create,
            Self::Same => Operation::Unchanged,
            Self::Changed(old) => Identity::of(object)
                .and_then(|identity| old.get(&identity))
                .map_or(Operation::Create, Operation::Update),
        }
    }
}

/// A file's named objects. What is wrong with the file is no concern here.
fn objects_in<T>(source: &Arc<Source>, keep: impl Fn(Document) -> T) -> Vec<(Identity, T)> {
    let mut documents = yaml::documents(source, &mut Findings::default());
    documents.iter_mut().for_each(discover::mask_placeholders);
    let mut objects = Vec::new();
    while let Some(document) = documents.pop() {
        match discover::classify(document.root(), Role::Unlisted) {
            // A CRD may define a kind that looks like a List, so it counts as both.
            Shape::List => documents.extend(crate::object::list_items(document.root())),
            Shape::Object(_) => {}
            _ => continue,
        }
        objects.extend(Identity::of(document.root()).map(|identity| (identity, keep(document))));
    }
    objects
}
