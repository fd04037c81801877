//! Kustomize's build, in process. Each node of a built object keeps the place that wrote it.
//!
//! `read` turns files into documents. A `layer` gathers one kustomization's objects and runs its
//! `steps` on them. `finish` is what happens once, to the outermost kustomization's objects.
//!
//! Upstream: api/krusty/kustomizer.go.

mod finish;
mod graph;
mod layer;
mod limits;
mod model;
mod notes;
mod read;
mod steps;
#[cfg(test)]
mod tests;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use foldhash::HashSet;
use rayon::prelude::*;

pub use self::read::described::kustomization_schema;

use self::graph::Graph;
use self::layer::{Context, Layer, Layered};
use self::model::id::Gvk;
use self::model::object::Object;
use self::read::Reader;
use self::read::kustomization::Kustomization;
use super::FILE_NAMES;
use crate::cache::Cache;
use crate::deploy::plain_files::PlainFiles;
use crate::deploy::{Build, BuiltObject, LeftOut, Reason};
use crate::finding::{Finding, Place, Rule};
use crate::source::{Files, Source, paths};
use crate::tree::{Document, Node, Spot};

/// Their sizes differ a thousandfold, so the work is divided finely.
const FILES_PER_TASK: usize = 4;

/// Builds kustomizations, and remembers each one's result and each parsed file.
pub struct Builder<'a> {
    reader: Reader<'a>,
    graph: Graph,
    inflater: Option<Inflater<'a>>,
    layers: Cache<(PathBuf, Context), Arc<Layered>>,
    /// Those of the kustomizations that were built as they are.
    builds: Cache<PathBuf, Arc<Build>>,
    plain_files: PlainFiles<'a>,
}

/// Renders an entry of `helmCharts`, which the kustomization of an absolute path has. `None` leaves it out.
pub type Inflater<'a> = &'a (dyn Fn(Node, &Path) -> Option<Inflated> + Sync);

pub struct Inflated {
    pub text: Option<Arc<Source>>,
    pub is_uncertain: bool,
    pub finding: Option<Finding>,
}

impl<'a> Builder<'a> {
    pub fn new(files: &'a dyn Files) -> Self {
        Self {
            reader: Reader::new(files),
            graph: Graph::default(),
            inflater: None,
            layers: Cache::default(),
            builds: Cache::default(),
            plain_files: PlainFiles::new(files),
        }
    }

    /// Builds a kustomization file, whose path is absolute. A component is applied to unknown objects.
    pub fn build(&self, file: &Path) -> Arc<Build> {
        let kustomization = self.root(file);
        if !kustomization.is_component {
            return self.build_root(&kustomization);
        }
        let mut layer = Layer::new(self, kustomization.file.clone(), Context::default());
        layer.is_open = true;
        layer.apply(&kustomization);
        Arc::new(finish::finish(self, &kustomization, &layer.close()))
    }

    /// As `kustomize build` does, which applies a component to no objects.
    pub fn build_alone(&self, file: &Path) -> Arc<Build> {
        self.build_root(&self.root(file))
    }

    /// Builds a kustomization file as a controller does, which first changes its settings. The
    /// file may be absent or empty, and `edit` then starts from a map that is written at `spot`.
    pub fn build_edited(&self, file: &Path, spot: Spot, edit: impl FnOnce(&mut Document)) -> Build {
        let file = self.real_file(file);
        let written = self.reader.files.is_file(&file).then(|| self.root(&file));
        let edited = Kustomization::edited(&self.reader, &file, written.as_deref(), spot, edit);
        for child in &edited.children {
            self.graph.explore(&self.reader, &self.reader.kustomization(child));
        }
        let mut layer = Layer::new(self, edited.file.clone(), Context::of_root(&edited));
        layer.apply(&edited);
        finish::finish(self, &edited, &layer.close())
    }

    pub fn inflating(self, inflater: Inflater<'a>) -> Self {
        Self { inflater: Some(inflater), ..self }
    }

    /// Applies a kustomization's `patches` and `images` to the objects of a build.
    pub fn post_render(&self, build: &mut Build, settings: Node) {
        let file: Arc<Path> = paths::absolute(&settings.source().path).into();
        let mut layer = Layer::new(self, file.clone(), Context::default());
        for built in &build.objects {
            let mut object = Object::new(read::scalars::typed(&built.document), file.clone());
            (object.written, object.is_uncertain) = (built.written.clone(), built.is_uncertain);
            layer.objects.push(Arc::new(object));
        }
        layer.transform(settings);
        build.findings.extend(layer.notes.flattened().findings);
        let built = |object: Arc<Object>| BuiltObject {
            document: finish::printed::printed(&object).document.clone(),
            written: object.written.clone(),
            is_uncertain: object.is_uncertain,
        };
        build.objects = layer.objects.into_vec().into_iter().map(built).collect();
    }

    /// Parses files that builds will need. Otherwise threads wait in turn for one that parses a shared base.
    pub fn read_ahead(&self, files: &[&Path]) {
        files
            .par_iter()
            .with_max_len(FILES_PER_TASK)
            .for_each(|file| drop(self.reader.parsed(&self.real_file(file))));
    }

    /// Whether a build has used a kustomization that a test accepts.
    pub fn has_used(&self, is_wanted: impl Fn(&PathBuf) -> bool) -> bool {
        self.reader.has_read(is_wanted)
    }

    /// Forgets some edited files, and the kustomizations that `reach` them. The result is what
    /// those had built. All paths are absolute.
    pub fn forget(&self, edited: &[PathBuf], reach: &[&Path]) -> Vec<(PathBuf, Arc<Build>)> {
        let stale: HashSet<_> = reach.iter().map(|file| self.real_file(file)).collect();
        self.reader.forget(edited);
        self.plain_files.forget(edited);
        // An `openapi` file reaches down to the bases too.
        self.layers.forget(|(file, context)| stale.contains(file) || context.openapi.is_some());
        self.builds.forget(|file| stale.contains(file))
    }

    fn real_file(&self, file: &Path) -> PathBuf {
        self.reader
            .files
            .real_folder(file.parent().unwrap_or(file))
            .join(file.file_name().unwrap_or_default())
    }

    pub fn files(&self) -> &'a dyn Files {
        self.reader.files
    }

    /// For the folders that are applied with no kustomization.
    pub(in crate::deploy) fn plain_files(&self) -> &PlainFiles<'a> {
        &self.plain_files
    }

    fn root(&self, file: &Path) -> Arc<Kustomization> {
        let kustomization = self.reader.kustomization(&self.real_file(file));
        self.graph.explore(&self.reader, &kustomization);
        kustomization
    }

    fn build_root(&self, kustomization: &Kustomization) -> Arc<Build> {
        self.builds.get(kustomization.file.to_path_buf(), || {
            let layered = self.layered(kustomization, &Context::of_root(kustomization));
            Arc::new(finish::finish(self, kustomization, &layered))
        })
    }

    /// Waits for a thread that is building it. `graph` has cut the cycles, so the wait ends.
    fn layered(&self, kustomization: &Kustomization, context: &Context) -> Arc<Layered> {
        self.layers.get((kustomization.file.to_path_buf(), context.clone()), || {
            let mut layer = Layer::new(self, kustomization.file.clone(), context.clone());
            layer.apply(kustomization);
            Arc::new(layer.close())
        })
    }
}

/// Whether an object is of a built-in kind that Kustomize knows to have no namespace.
pub fn is_cluster_scoped(object: Node) -> bool {
    let text = |key| object.str_at(&[key]).unwrap_or_default();
    Gvk::new(text("apiVersion"), text("kind")).is_cluster_scoped()
}

/// The first document of YAML that is written in a string, placed on that string's lines.
pub fn embedded_document(string: Node, text: &str) -> (Option<Document>, Vec<Finding>) {
    let parsed = read::inline::parse(string, text, Path::new("").into());
    (parsed.documents.first().map(|it| Document::clone(it)), parsed.notes.findings.clone())
}

/// The outcome of something that Kustomize may refuse.
type Step<T = ()> = Result<T, Box<Finding>>;

#[track_caller]
fn failure(
    place: impl Into<Place>,
    message: impl Into<String>,
    help: impl Into<String>,
) -> Finding {
    Finding::error(Rule::FailedBuild, place, message).help(help)
}

/// A map lacks a field that Kustomize needs.
#[track_caller]
fn lacking(map: Node, key: &str, what: &str) -> Finding {
    Finding::error(Rule::MissingField, Place::missing(map, key), format!("{what} has no `{key}`"))
        .help(format!("add `{key}`; Kustomize needs it"))
}
