//! `--base-dir`: a folder that mirrors the checked one, or a dump of objects.

use std::path::{Component, Path, PathBuf};

use foldhash::{HashMap, HashSet};
use rayon::prelude::*;

use super::Difference;
use crate::deploy::kustomize;
use crate::error::{Error, Result};
use crate::run::plan::Unit;
use crate::run::scan::inputs::{self, Argument, Inputs};
use crate::source::{self, Disk, Entry, Files, Ignored, ReadError, paths};

pub fn difference<'a>(
    base: &Path,
    inputs: &Inputs,
    units: &'a [Unit<'a>],
    files: &dyn Files,
) -> Result<Difference<'a>> {
    let base = &paths::without_leading_dot(base.to_owned());
    let old_files = list(base, files.disk())?;
    let is_only = inputs.arguments.len() == 1;
    let mirrors: Vec<_> =
        inputs.arguments.iter().map(|argument| mirror(base, argument, is_only)).collect();
    let key = |input: &inputs::Input| {
        let below =
            input.path.strip_prefix(&inputs.arguments[input.argument].path).unwrap_or(&input.path);
        paths::normalized(&mirrors[input.argument].join(below))
    };
    let new: Vec<_> = units.iter().map(|unit| (key(unit.input), unit)).collect();
    let by_key: HashMap<_, _> = new.iter().map(|(key, unit)| (key.as_path(), *unit)).collect();

    let compare = |path: &PathBuf| -> Result<_> {
        let key = paths::normalized(path);
        let old = match files.disk().text(path) {
            Err(error @ ReadError::Io { .. }) => return Err(error.into()),
            old => old.ok(),
        };
        let new = by_key.get(key.as_path()).and_then(|unit| unit.text(files).ok());
        let is_same = old.as_ref().zip(new).is_some_and(|(old, new)| old.text == new.text);
        Ok((key, is_same, if is_same { None } else { old }))
    };
    let compared: Vec<_> = old_files.par_iter().map(compare).collect();
    let compared = compared.into_iter().collect::<Result<Vec<_>>>()?;
    let same: HashSet<_> =
        compared.iter().filter(|(_, is_same, _)| *is_same).map(|(key, ..)| key.clone()).collect();
    Ok(Difference {
        old: compared.into_iter().filter_map(|(key, _, old)| Some((key, old?))).collect(),
        new: new.into_iter().filter(|(key, _)| !same.contains(key)).collect(),
        renames: HashMap::default(),
        has_roots: old_files
            .iter()
            .any(|path| kustomize::is_file_name(path) || path.ends_with("Chart.yaml")),
    })
}

/// Tells where a file is in the base. Both paths are absolute.
pub fn locator(base: &Path, inputs: &Inputs) -> impl Fn(&Path) -> PathBuf + Sync + use<> {
    let is_only = inputs.arguments.len() == 1;
    let pair = |argument: &Argument| {
        (paths::absolute(&argument.path), paths::absolute(&mirror(base, argument, is_only)))
    };
    let mirrors: Vec<_> = inputs.arguments.iter().map(pair).collect();
    move |file| {
        // An overlay may lie beside what is checked, and then it lies beside the mirror too.
        let nearest = mirrors.iter().max_by_key(|(checked, _)| paths::shared_depth(checked, file));
        let Some((checked, mirror)) = nearest else { return PathBuf::new() };
        let shared = paths::shared_depth(checked, file);
        let above = mirror.ancestors().nth(checked.components().count() - shared).unwrap_or(mirror);
        let earlier: PathBuf = above.components().chain(file.components().skip(shared)).collect();
        // A file is not its own base.
        if earlier == file { PathBuf::new() } else { earlier }
    }
}

fn list(base: &Path, disk: &Disk) -> Result<Vec<PathBuf>> {
    let missing = |error| {
        format!(
            "{}; --base-dir takes the folder with the earlier manifests",
            source::unreadable(base, &error)
        )
    };
    if disk.entry(base).map_err(missing)? != Entry::Folder {
        return Ok(vec![base.to_owned()]);
    }
    let listing = disk.walk(base, Ignored::Keep);
    match listing.failures.into_iter().next() {
        Some(failure) => Err(Error::Message(failure)),
        None => {
            Ok(listing.files.into_iter().filter(|path| source::is_manifest_name(path)).collect())
        }
    }
}

/// Where an argument's earlier self is. A lone folder's is the base itself. Any other's is at the
/// longest tail of its path that the base has.
fn mirror(base: &Path, argument: &Argument, is_only: bool) -> PathBuf {
    if is_only && (argument.is_folder || !base.is_dir()) {
        return base.to_owned();
    }
    let path = paths::absolute(&argument.path);
    let names: Vec<_> =
        path.components().filter(|part| matches!(part, Component::Normal(_))).collect();
    let mut tails =
        (0..names.len()).map(|skipped| base.join(names[skipped..].iter().collect::<PathBuf>()));
    tails.find(|tail| tail.exists()).unwrap_or(path)
}
