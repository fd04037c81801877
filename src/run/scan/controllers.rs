//! Finds the files that define Flux and Argo CD objects. They lie anywhere in the repository, and
//! often far from the folders that they apply.

use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock};

use foldhash::HashSet;
use rayon::prelude::*;

use super::inputs::{Content, Inputs};
use crate::apiserver::RULE_MARKS;
use crate::config;
use crate::deploy::written;
use crate::run::{Base, Run};
use crate::source::{self, Files, Listing, Source, paths};
use crate::text::Marks;
use crate::workers::contained;

/// The top of the repository, and its files that the command line does not lead to.
pub fn rest_of_repository(run: Run, inputs: &mut Inputs) -> (Option<PathBuf>, Vec<PathBuf>) {
    let Some(first) = inputs.arguments.iter().find(|it| !it.is_placeless) else {
        return Default::default();
    };
    let configured = || config::find_above(run.files, &first.path, source::CONFIG_FILE);
    let Some(top) = paths::repository_root(&first.path).or_else(configured) else {
        return Default::default();
    };
    if inputs.folders().any(|folder| paths::absolute(folder) == top) {
        return (Some(top), Vec::new());
    }
    let known = inputs.files.iter().map(|input| &input.path).chain(&inputs.unchecked);
    let known: HashSet<_> = known.map(|path| paths::identity(path)).collect();
    let base = match &run.options.base {
        Some(Base::Folder(base)) => {
            Some(paths::absolute(base)).filter(|base| !top.starts_with(base))
        }
        _ => None,
    };
    let Listing { files: mut rest, links, .. } = run.files.walk_in_parallel(&paths::relative(&top));
    let is_in_base =
        |path: &Path| base.as_ref().is_some_and(|it| paths::absolute(path).starts_with(it));
    rest.retain(|path| !known.contains(&paths::identity(path)) && !is_in_base(path));
    inputs.links_and_named.extend(links);
    (Some(top), rest)
}

/// Policies lie anywhere too, and one search serves for both.
pub fn is_marked(text: &str) -> bool {
    static MARKS: LazyLock<Marks> = LazyLock::new(|| Marks::new(&marks()));
    MARKS.are_in(text)
}

pub fn marks() -> Vec<&'static str> {
    [&written::MARKS[..], &RULE_MARKS].concat()
}

pub fn marked_among<'p>(
    listed: impl Iterator<Item = &'p PathBuf>,
    files: &dyn Files,
    read: impl Fn(&Path) -> Content + Sync,
) -> Vec<Arc<Source>> {
    let mut paths: Vec<_> =
        listed.map(PathBuf::as_path).filter(|it| source::is_manifest_name(it)).collect();
    files.narrow(&mut paths, &marks());
    files.prefetch(&mut paths.iter().copied());
    let sources = paths
        .par_iter()
        .with_max_len(super::FILES_PER_TASK)
        .filter_map(|path| contained(|| read(path)).ok()?.ok());
    sources.filter(|source| is_marked(&source.text)).collect()
}
