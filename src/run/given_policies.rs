//! Reads what `--policies` names: the objects that every cluster already holds.

use std::path::Path;

use crate::apiserver::{Held, Standing};
use crate::error::Result;
use crate::finding::{Findings, Severity};
use crate::object::{TypeMeta, list_items};
use crate::source::{self, Entry, Files, Ignored};
use crate::tree::Document;
use crate::yaml;

/// A file that cannot be read stops the run, since a policy in it would pass in silence.
pub fn load(files: &dyn Files, path: &Path) -> Result<Vec<Held>> {
    // A dump that git ignores is in no commit.
    let files = if files.entry(path).is_ok() { files } else { files.disk() };
    let mut paths = vec![path.to_owned()];
    if files.entry(path).map_err(|error| source::unreadable(path, &error))? == Entry::Folder {
        let listing = files.walk(path, Ignored::Keep);
        if let Some(failure) = listing.failures.into_iter().next() {
            return Err(failure.into());
        }
        paths = listing.files.into_iter().filter(|path| source::is_manifest_name(path)).collect();
    }
    let mut objects = Vec::new();
    for path in paths {
        let mut problems = Findings::default();
        let documents = yaml::documents(&files.text(&path)?, &mut problems);
        if let Some(error) = problems.into_iter().find(|it| it.severity == Severity::Error) {
            return Err(error.concealed().into());
        }
        objects.extend(documents.into_iter().flat_map(objects_in));
    }
    if objects.is_empty() {
        return Err(format!(
            "{} holds no Kubernetes object, so it gives no policy",
            path.display()
        )
        .into());
    }
    Ok(objects
        .into_iter()
        .map(|document| Held { document: document.into(), standing: Standing::Given })
        .collect())
}

/// The items of a List, as `kubectl get -o yaml` writes it, or else the object itself.
pub fn objects_in(document: Document) -> Vec<Document> {
    let root = document.root();
    match TypeMeta::of(root).kind {
        "" => Vec::new(),
        kind if kind.ends_with("List") && root.get("items").is_some() => list_items(root).collect(),
        _ => vec![document],
    }
}
