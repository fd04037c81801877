//! Flux's Kustomization objects, each of which is one more layer on the folder that it applies.

use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock};

use memchr::memmem::Finder;

use super::{FILE_NAMES, Transformers};
use crate::finding::Findings;
use crate::object::TypeMeta;
use crate::source::{Files, Source, paths};
use crate::tree::Node;
use crate::yaml;

const GROUP: &str = "kustomize.toolkit.fluxcd.io";
static MENTION: LazyLock<Finder> = LazyLock::new(|| Finder::new(FluxKustomization::MARK));

/// All paths in it are absolute.
pub struct FluxKustomization {
    pub name: String,
    pub folder: PathBuf,
    /// Whether it recreates an object whose immutable field changes.
    pub forces: bool,
    /// Their kustomization files.
    pub components: Vec<PathBuf>,
    pub changes: Transformers,
}

impl FluxKustomization {
    /// What every file that holds one has in it.
    pub const MARK: &str = "kustomize.toolkit.fluxcd.io/v";

    pub fn all_in(source: &Arc<Source>, files: &dyn Files) -> Vec<Self> {
        let mentions = |text: &str| MENTION.find(text.as_bytes()).is_some();
        if !mentions(&source.text) {
            return Vec::new();
        }
        let spans = yaml::split(&source.text)
            .into_iter()
            .filter(|span| mentions(&source.text[span.range()]));
        let documents =
            spans.filter_map(|span| yaml::parse(source, span, &mut Findings::default()));
        documents.filter_map(|document| Self::read(document.root(), files)).collect()
    }

    fn read(object: Node, files: &dyn Files) -> Option<Self> {
        let meta = TypeMeta::of(object);
        let spec =
            object.get("spec").filter(|_| meta.group == GROUP && meta.kind == "Kustomization")?;
        let folder = applied_folder(
            &object.source().path,
            spec.str_at(&["path"]).unwrap_or_default(),
            files,
        )?;
        let components =
            spec.get("components").into_iter().flat_map(Node::items).filter_map(Node::as_str);
        let components = components.flat_map(|component| {
            FILE_NAMES.map(|name| paths::normalized(&folder.join(component).join(name)))
        });
        let mut changes = Transformers::default();
        changes.read(spec);
        Some(Self {
            name: object.str_at(&["metadata", "name"]).unwrap_or_default().into(),
            forces: spec.get("force").and_then(Node::as_bool) == Some(true),
            components: components.collect(),
            folder,
            changes,
        })
    }
}

/// `path` starts at the top of a source that may be another repository, so it counts only where it exists here.
fn applied_folder(file: &Path, path: &str, files: &dyn Files) -> Option<PathBuf> {
    let path = paths::normalized(Path::new(path.trim_start_matches('/')));
    let tops = match paths::repository_root(file) {
        Some(top) => vec![top],
        None if path == Path::new("") => Vec::new(),
        None => paths::absolute(file).ancestors().skip(1).map(Path::to_owned).collect(),
    };
    tops.iter()
        .map(|top| paths::normalized(&top.join(&path)))
        .find(|folder| files.is_folder(folder))
}
