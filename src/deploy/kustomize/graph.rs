//! Which kustomizations build on which. All paths here are absolute.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use foldhash::{HashMap, HashSet};
use rayon::prelude::*;

use super::file::as_heading;
use super::{FILE_NAMES, Kustomization};
use crate::deploy::discover::Role;
use crate::source::Files;

/// Links can give one folder endless names, so only this many are followed.
const MAX_NAMES_OF_A_FOLDER: usize = 8;

#[derive(Default)]
pub struct Graph {
    /// In the order of their paths.
    all: Vec<Kustomization>,
    /// Paths have one spelling here, so their bytes serve as keys, which is quicker.
    positions: HashMap<OsString, usize>,
    /// For a file or a kustomization, the kustomizations that name it.
    includers: HashMap<OsString, Vec<usize>>,
}

impl Graph {
    /// Reads these kustomizations, and all that they lead to.
    pub fn read(files: &dyn Files, mut unread: Vec<PathBuf>) -> Self {
        let mut graph = Self::default();
        let mut seen: HashSet<OsString> = unread.iter().map(OsString::from).collect();
        let mut names_by_folder: HashMap<_, usize> = HashMap::default();
        while !unread.is_empty() {
            files.prefetch(&mut unread.iter().map(PathBuf::as_path));
            let read: Vec<_> =
                unread.par_drain(..).filter_map(|path| Kustomization::read(files, &path)).collect();
            for kustomization in read {
                for child in kustomization.children.iter().filter(|child| seen.insert(child.into()))
                {
                    let names = names_by_folder
                        .entry(files.real_folder(child.parent().unwrap_or(child)))
                        .or_default();
                    *names += 1;
                    if *names <= MAX_NAMES_OF_A_FOLDER {
                        unread.push(child.clone());
                    }
                }
                graph.all.push(kustomization);
            }
        }
        graph.all.par_sort_by(|one, other| one.path.cmp(&other.path));
        graph.positions.reserve(graph.all.len());
        graph.includers.reserve(graph.all.iter().map(|one| one.files.len() + 1).sum());
        for (position, one) in graph.all.iter().enumerate() {
            graph.positions.insert(one.path.clone().into(), position);
            for path in one.files.iter().map(|(path, _)| path).chain(&one.children) {
                graph.includers.entry(path.into()).or_default().push(position);
            }
        }
        graph
    }

    pub fn is_empty(&self) -> bool {
        self.all.is_empty()
    }

    /// In the order of their paths.
    pub fn iter(&self) -> impl Iterator<Item = &Kustomization> {
        self.all.iter()
    }

    pub fn get(&self, path: &Path) -> Option<&Kustomization> {
        Some(&self.all[*self.positions.get(path.as_os_str())?])
    }

    pub fn roles(&self) -> impl ParallelIterator<Item = (PathBuf, Role)> {
        self.all.par_iter().flat_map_iter(|one| {
            let switched_off = one.switched_off().map(|path| (path, Role::SwitchedOff));
            one.files
                .iter()
                .cloned()
                .chain(switched_off)
                .chain([(one.path.clone(), Role::Kustomization)])
        })
    }

    /// Whether a file that nothing lists is a patch that has been switched off: its kustomization
    /// names it in a comment, or it lies below one and is called a patch.
    pub fn is_unlisted_patch(&self, path: &Path) -> bool {
        let kustomization =
            |folder: &Path| FILE_NAMES.iter().find_map(|name| self.get(&folder.join(name)));
        let Some(nearest) = path.ancestors().skip(1).find_map(kustomization) else { return false };
        let name = path.strip_prefix(nearest.folder()).unwrap_or(path).to_string_lossy();
        let text = &nearest.source.text;
        let is_commented_patch = text.find(&*name).is_some_and(|start| {
            let heading = text[..start].lines().rev().find_map(as_heading);
            heading.is_some_and(|heading| heading.starts_with("patches"))
        });
        is_commented_patch
            || name
                .split(['/', '\\', '-', '_', '.'])
                .any(|word| matches!(word, "patch" | "patches"))
    }

    /// The kustomizations that name a file or another kustomization.
    pub fn includers(&self, path: &Path) -> impl Iterator<Item = &Kustomization> {
        self.positions_of_includers(path).iter().map(|position| &self.all[*position])
    }

    fn positions_of_includers(&self, path: &Path) -> &[usize] {
        self.includers.get(path.as_os_str()).map_or(&[], Vec::as_slice)
    }

    /// The kustomizations that are among these files or build on one, in the order of their paths.
    pub fn reached_by<'p>(&self, files: impl IntoIterator<Item = &'p Path>) -> Vec<&Kustomization> {
        let mut open: Vec<usize> = Vec::new();
        for file in files {
            open.extend(
                self.positions
                    .get(file.as_os_str())
                    .into_iter()
                    .chain(self.positions_of_includers(file)),
            );
        }
        let mut reached = BTreeSet::new();
        while let Some(position) = open.pop() {
            if reached.insert(position) {
                open.extend(self.positions_of_includers(&self.all[position].path));
            }
        }
        reached.into_iter().map(|position| &self.all[position]).collect()
    }

    /// Adds a kustomization and all that it builds on to `found`, and returns those that are new.
    pub fn add_below<'a>(
        &'a self,
        top: &'a Kustomization,
        found: &mut HashSet<&'a Path>,
    ) -> Vec<&'a Kustomization> {
        let (mut open, mut added) = (vec![top], Vec::new());
        while let Some(kustomization) = open.pop() {
            if found.insert(&kustomization.path) {
                open.extend(kustomization.children.iter().filter_map(|child| self.get(child)));
                added.push(kustomization);
            }
        }
        added
    }
}
