//! The Flux and Argo CD objects of a repository as their files have them, before any build.

use std::path::Path;
use std::sync::{Arc, LazyLock};

use foldhash::HashMap;
use memchr::memmem::Finder;
use rayon::prelude::*;

use super::discover;
use crate::finding::Findings;
use crate::object::{TypeMeta, list_items};
use crate::source::{Source, paths};
use crate::tree::{Document, Node, NodeId};
use crate::yaml;

/// Every file that holds such an object has one of these in it.
pub const MARKS: [&str; 2] = ["fluxcd.io/v", "argoproj.io/v"];
static FINDERS: LazyLock<[Finder; 2]> = LazyLock::new(|| MARKS.map(Finder::new));

pub fn is_marked(text: &str) -> bool {
    FINDERS.iter().any(|finder| finder.find(text.as_bytes()).is_some())
}

#[derive(Default)]
pub struct WrittenObjects {
    all: Vec<Arc<Document>>,
    by_name: HashMap<String, Vec<usize>>,
    /// What ArtifactGenerators make, by name.
    artifacts: HashMap<String, (usize, NodeId)>,
}

impl WrittenObjects {
    pub fn read(sources: &[Arc<Source>]) -> Self {
        let mut written =
            Self { all: sources.par_iter().flat_map_iter(objects_in).collect(), ..Self::default() };
        for (position, object) in written.all.iter().enumerate() {
            let root = object.root();
            let name = root.str_at(&["metadata", "name"]).unwrap_or_default();
            written.by_name.entry(name.into()).or_default().push(position);
            if root.str_at(&["kind"]) == Some("ArtifactGenerator") {
                for artifact in root.at(&["spec", "artifacts"]).into_iter().flat_map(Node::items) {
                    let name = artifact.str_at(&["name"]).unwrap_or_default();
                    written.artifacts.insert(name.into(), (position, artifact.id()));
                }
            }
        }
        written
    }

    pub fn iter(&self) -> impl Iterator<Item = &Arc<Document>> {
        self.all.iter()
    }

    /// Of the objects of a kind and name, the one that is written nearest to a file.
    pub fn nearest(&self, kind: &str, name: &str, file: &Path) -> Option<Node<'_>> {
        let namesakes = self.by_name.get(name)?.iter().map(|position| self.all[*position].root());
        let file = paths::absolute(file);
        namesakes.filter(|object| object.str_at(&["kind"]) == Some(kind)).max_by_key(|object| {
            paths::shared_depth(&paths::absolute(&object.source().path), &file)
        })
    }

    pub fn artifact(&self, name: &str) -> Option<Node<'_>> {
        self.artifacts.get(name).map(|(position, id)| self.all[*position].node(*id))
    }
}

/// What is wrong with a file is for its own check to say.
fn objects_in(source: &Arc<Source>) -> Vec<Arc<Document>> {
    let spans =
        yaml::split(&source.text).into_iter().filter(|span| is_marked(&source.text[span.range()]));
    let mut objects = Vec::new();
    for document in spans.filter_map(|span| yaml::parse(source, span, &mut Findings::default())) {
        if document.root().str_at(&["kind"]) == Some("List") {
            objects.extend(list_items(document.root()));
        } else {
            objects.push(document);
        }
    }
    objects.retain(|object| {
        let group = TypeMeta::of(object.root()).group;
        group.ends_with(".fluxcd.io") || group == "argoproj.io"
    });
    objects.iter_mut().for_each(discover::mask_placeholders);
    objects.into_iter().map(Arc::new).collect()
}
