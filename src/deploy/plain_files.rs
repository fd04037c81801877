//! Manifests that are applied with no kustomization. Each folder is listed and each file is parsed once.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use foldhash::HashSet;

use crate::cache::Cache;
use crate::finding::{Finding, Findings, Severity};
use crate::object::list_items;
use crate::source::{Absence, Entry, Files, Ignored, ReadError, Source, paths};
use crate::tree::Document;
use crate::yaml;

const FEW: usize = 16;

pub struct PlainFiles<'a> {
    files: &'a dyn Files,
    listings: Cache<(PathBuf, Depth), Arc<[PathBuf]>>,
    parsed: Cache<PathBuf, Result<Arc<PlainFile>, ReadError>>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Depth {
    Folder,
    Tree,
}

pub struct PlainFile {
    pub source: Arc<Source>,
    /// A List's items stand in its place.
    pub documents: Vec<Arc<Document>>,
    pub findings: Vec<Finding>,
    /// Whether a document could not be read.
    pub is_broken: bool,
}

impl<'a> PlainFiles<'a> {
    pub fn new(files: &'a dyn Files) -> Self {
        Self { files, listings: Cache::default(), parsed: Cache::default() }
    }

    /// The YAML, JSON and Jsonnet files and the kustomizations of a folder, by their absolute paths.
    pub fn listing(&self, folder: &Path, depth: Depth) -> Arc<[PathBuf]> {
        self.listings.get((folder.to_owned(), depth), || {
            let mut found = files_in(self.files, folder, depth);
            found.retain(|file| {
                let extension = file.extension().and_then(|it| it.to_str());
                matches!(extension, Some("yaml" | "yml" | "json" | "jsonnet"))
                    || file.ends_with("Kustomization")
            });
            // One walk costs less than asking of many files in turn.
            let mut walked = HashSet::default();
            if found.len() > FEW {
                walked.extend(self.files.walk(folder, Ignored::Skip).files);
            }
            found.retain(|file| walked.contains(file) || is_committable(self.files, file));
            found.into()
        })
    }

    pub fn parsed(&self, file: &Path) -> Result<Arc<PlainFile>, ReadError> {
        self.parsed.get(file.to_owned(), || {
            Ok(Arc::new(PlainFile::of(self.files.manifest(&paths::relative(file))?)))
        })
    }

    pub fn forget(&self, edited: &[PathBuf]) {
        self.parsed.forget(|file| edited.contains(file));
    }
}

impl PlainFile {
    fn of(source: Arc<Source>) -> Self {
        let (mut documents, mut all, mut is_broken) = (Vec::new(), Vec::new(), false);
        for span in yaml::split(&source.text) {
            let mut findings = Findings::default();
            match yaml::parse(&source, span, &mut findings) {
                Some(list) if is_list(&list) => {
                    documents.extend(list_items(list.root()).map(Arc::new));
                }
                Some(document) => documents.push(Arc::new(document)),
                None => is_broken |= findings.iter().any(|it| it.severity == Severity::Error),
            }
            all.extend(findings);
        }
        Self { source, documents, findings: all, is_broken }
    }
}

fn is_list(document: &Document) -> bool {
    let root = document.root();
    let is_bare = root.get("spec").is_none() && root.get("status").is_none();
    root.get("kind").is_some()
        && root.get("items").is_some_and(|items| items.is_list() || items.is_null() && is_bare)
}

/// The files of a folder, whatever their names, in the order of a walk.
pub fn files_in(files: &dyn Files, folder: &Path, depth: Depth) -> Vec<PathBuf> {
    let mut found = Vec::new();
    for (name, entry) in files.list(folder) {
        let path = folder.join(&name);
        if entry == Entry::File {
            found.push(path);
        } else if depth == Depth::Tree && name != ".git" && is_committable_folder(files, &path) {
            found.extend(files_in(files, &path, depth));
        }
    }
    found
}

/// A controller sees a commit, which lacks what git ignores and does not track.
pub fn is_committable(files: &dyn Files, file: &Path) -> bool {
    let is_of_commit = files.variant().is_some();
    is_of_commit || files.absence(file) != Some(Absence::Ignored)
}

pub fn is_committable_folder(files: &dyn Files, folder: &Path) -> bool {
    let holds = |name: &OsStr| is_committable(files, &folder.join(name));
    // Git is asked of each name in an ignored folder, so only the first few are tried.
    holds("any".as_ref()) || files.list(folder).iter().take(FEW).any(|(name, _)| holds(name))
}
