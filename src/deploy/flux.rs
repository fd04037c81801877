//! Flux's Kustomization objects, each of which is one more layer on the folder that it applies.

use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock};

use memchr::memmem::Finder;

use super::kustomize;
use crate::finding::Findings;
use crate::object::TypeMeta;
use crate::source::{Files, Source, paths};
use crate::tree::{Document, Edit, Node};
use crate::yaml;

const GROUP: &str = "kustomize.toolkit.fluxcd.io";
static MENTION: LazyLock<Finder> = LazyLock::new(|| Finder::new(FluxKustomization::MARK));

/// All paths in it are absolute.
pub struct FluxKustomization {
    pub name: String,
    pub folder: PathBuf,
    /// Whether it recreates an object whose immutable field changes.
    pub forces: bool,
    /// What it does to the objects, in a kustomization's own form. `None` where it does nothing.
    pub settings: Option<Document>,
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

    pub fn may_select_by_version(&self) -> bool {
        self.settings
            .as_ref()
            .is_some_and(|settings| kustomize::may_select_by_version(settings.root()))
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
        Some(Self {
            name: object.str_at(&["metadata", "name"]).unwrap_or_default().into(),
            forces: spec.get("force").and_then(Node::as_bool) == Some(true),
            folder,
            settings: settings(spec),
        })
    }
}

fn settings(spec: Node) -> Option<Document> {
    const KEPT: [&str; 7] = [
        "components",
        "images",
        "namePrefix",
        "nameSuffix",
        "patches",
        "patchesJson6902",
        "targetNamespace",
    ];
    let mut settings = spec.to_document();
    let mut edits = Vec::new();
    for field in settings.root().fields() {
        if !KEPT.contains(&field.key()) {
            edits.push(Edit::Remove(field.id()));
        } else if field.key() == "targetNamespace" {
            edits.push(Edit::Rename(field.id(), "namespace".into()));
        }
    }
    settings.apply(edits);
    (settings.root().fields().len() > 0).then_some(settings)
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
