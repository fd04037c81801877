//! The Flux and Argo CD objects of a repository as their files have them, before any build.

use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock};

use foldhash::HashMap;

use rayon::prelude::*;

use super::discover;
use crate::finding::Findings;
use crate::object::{TypeMeta, list_items};
use crate::source::{Source, paths};
use crate::text::Marks;
use crate::tree::{Document, Node, NodeId};
use crate::yaml;

/// Every file that holds such an object has one of these in it.
pub const MARKS: [&str; 2] = ["fluxcd.io/v", "argoproj.io/v"];

const ANY_NAMESPACE: &str = "*";

pub fn is_marked(text: &str) -> bool {
    static SEARCH: LazyLock<Marks> = LazyLock::new(|| Marks::new(&MARKS));
    SEARCH.are_in(text)
}

#[derive(Default)]
pub struct WrittenObjects {
    all: Vec<Arc<Document>>,
    /// By kind, name and namespace, in the order of their absolute paths.
    by_name: HashMap<[String; 3], Vec<(PathBuf, usize)>>,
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
            let kind = root.str_at(&["kind"]).unwrap_or_default();
            let namespace = root
                .at(&["metadata", "namespace"])
                .filter(|it| !it.is_opaque())
                .and_then(Node::as_str);
            for namespace in [namespace.unwrap_or_default(), ANY_NAMESPACE] {
                let namesakes =
                    written.by_name.entry([kind, name, namespace].map(String::from)).or_default();
                namesakes.push((paths::absolute(&root.source().path), position));
            }
            if root.str_at(&["kind"]) == Some("ArtifactGenerator") {
                for artifact in root.at(&["spec", "artifacts"]).into_iter().flat_map(Node::items) {
                    let name = artifact.str_at(&["name"]).unwrap_or_default();
                    written.artifacts.insert(name.into(), (position, artifact.id()));
                }
            }
        }
        written.by_name.values_mut().for_each(|namesakes| namesakes.sort());
        written
    }

    pub fn iter(&self) -> impl Iterator<Item = &Arc<Document>> {
        self.all.iter()
    }

    /// Of the objects that a reference may name, the one that is written nearest to a file. One with no
    /// namespace may be given any by a build.
    pub fn nearest(
        &self,
        kind: &str,
        namespace: Option<&str>,
        name: &str,
        file: &Path,
    ) -> Option<Node<'_>> {
        let of = |namespace| self.by_name.get(&[kind, name, namespace].map(String::from));
        let namesakes = match namespace {
            Some(namespace) => of(namespace).or_else(|| of(""))?,
            None => of(ANY_NAMESPACE)?,
        };
        let file = paths::absolute(file);
        let after = namesakes.partition_point(|(path, _)| *path < file);
        let neighbours = namesakes[after.saturating_sub(1)..].iter().take(2);
        let (_, position) = neighbours.max_by_key(|(path, _)| paths::shared_depth(path, &file))?;
        Some(self.all[*position].root())
    }

    /// The branches that sources name, of whichever repository.
    pub fn branches(&self) -> impl Iterator<Item = &str> {
        self.all.iter().flat_map(|object| branches_in(object.root()))
    }

    pub fn artifact_names(&self) -> impl Iterator<Item = &str> {
        self.artifacts.keys().map(String::as_str)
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

pub fn branches_in(object: Node<'_>) -> Vec<&str> {
    let (mut branches, mut open) = (Vec::new(), vec![object]);
    while let Some(node) = open.pop() {
        let is_git_ref =
            || node.parent().is_some_and(|it| it.key() == "ref") || node.key() == "ref";
        match node.as_str() {
            Some(name) if node.key() == "targetRevision" || is_git_ref() => {
                branches.push(name.trim_start_matches("refs/heads/"))
            }
            _ => open.extend(node.children()),
        }
    }
    branches
}
