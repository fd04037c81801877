//! Kustomize's build, in process. Each node of a built object keeps the place that wrote it.
//!
//! `read` turns files into documents. A `layer` gathers one kustomization's objects and runs its
//! `steps` on them. `finish` is what happens once, to the outermost kustomization's objects.
//!
//! Upstream: api/krusty/kustomizer.go.

mod cache;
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

pub use self::read::described::kustomization_schema;

use self::cache::Cache;
use self::graph::Graph;
use self::layer::{Context, Layer, Layered};
use self::model::object::Object;
use self::read::Reader;
use self::read::kustomization::Kustomization;
use super::FILE_NAMES;
use crate::finding::{Finding, Location, Place, Rule};
use crate::source::Files;
use crate::tree::{Document, Node};

/// Builds kustomizations, and remembers each one's result and each parsed file.
pub struct Builder<'a> {
    reader: Reader<'a>,
    graph: Graph,
    layers: Cache<(PathBuf, Context), Arc<Layered>>,
}

pub struct Build {
    /// What Kustomize prints, typed as kubectl then reads it.
    pub objects: Vec<BuiltObject>,
    /// With an error, Kustomize fails.
    pub findings: Vec<Finding>,
    /// With any, the build is partial.
    pub left_out: Vec<LeftOut>,
    /// The strategic merge patches that met no object.
    pub unapplied_patches: Vec<Document>,
}

pub struct BuiltObject {
    /// The same `Arc` in every build in which no layer changes the object.
    pub document: Arc<Document>,
    /// As it stands in its file, or as it was first generated. Its root's place identifies it.
    pub written: Arc<Document>,
    /// Whether a step that was left out, or that failed, might have changed it.
    pub is_uncertain: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct LeftOut {
    pub location: Location,
    pub reason: Reason,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Reason {
    Remote,
    Chart,
    Plugin,
    NotCheckedOut,
    /// By git-crypt or Git LFS.
    Filtered,
    Outside,
    /// `${VAR}` or `{{` in a path, or a kustomization that is a template.
    Placeholder,
    /// Absent, but git ignores it or Helm prints it.
    Generated,
}

impl Reason {
    pub fn words(self) -> &'static str {
        match self {
            Self::Remote => "a remote base or file",
            Self::Chart => "a Helm chart",
            Self::Plugin => "a plugin",
            Self::NotCheckedOut => "a path that is not checked out",
            Self::Filtered => "a file that git-crypt or Git LFS holds",
            Self::Outside => "a file outside the repository",
            Self::Placeholder => "a template or a path with a placeholder",
            Self::Generated => "a file that is made before the build",
        }
    }
}

impl<'a> Builder<'a> {
    pub fn new(files: &'a dyn Files) -> Self {
        Self { reader: Reader::new(files), graph: Graph::default(), layers: Cache::default() }
    }

    /// Builds a kustomization file, whose path is absolute. A component is applied to unknown objects.
    pub fn build(&self, file: &Path) -> Build {
        let kustomization = self.root(file);
        if !kustomization.is_component {
            return self.build_root(&kustomization);
        }
        let mut layer = Layer::new(self, kustomization.file.clone(), Context::default());
        layer.is_open = true;
        layer.apply(&kustomization);
        finish::finish(self, &kustomization, &layer.close())
    }

    /// As `kustomize build` does, which applies a component to no objects.
    pub fn build_alone(&self, file: &Path) -> Build {
        self.build_root(&self.root(file))
    }

    /// Applies settings in a kustomization's form to one object among unknown others. Paths start
    /// at `folder`, and failures are ignored. `None` if the object is deleted.
    pub fn overlaid(&self, object: &Document, settings: Node, folder: &Path) -> Option<Document> {
        let file: Arc<Path> = folder.join(FILE_NAMES[0]).into();
        let written = read::scalars::typed(&Arc::new(object.clone()));
        let mut layer = Layer::new(self, file.clone(), Context::default());
        layer.is_open = true;
        layer.objects.push(Arc::new(Object::new(written, file)));
        layer.overlay(settings);
        let object = layer.objects.get(0)?;
        Some(Document::clone(&finish::printed::printed(object).document))
    }

    fn root(&self, file: &Path) -> Arc<Kustomization> {
        let folder = self.reader.files.real_folder(file.parent().unwrap_or(file));
        let kustomization =
            self.reader.kustomization(&folder.join(file.file_name().unwrap_or_default()));
        self.graph.explore(&self.reader, &kustomization);
        kustomization
    }

    fn build_root(&self, kustomization: &Kustomization) -> Build {
        let layered = self.layered(kustomization, &Context::of_root(kustomization));
        finish::finish(self, kustomization, &layered)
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
