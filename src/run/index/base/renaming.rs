//! Kustomizations that now give their objects other names, so that those are new to a cluster.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use super::Difference;
use crate::deploy::kustomize::{self, Graph, Kustomization};
use crate::finding::Findings;
use crate::source::{Source, paths};
use crate::yaml;

const NAMING_KEYS: [&str; 3] = ["namePrefix", "nameSuffix", "namespace"];

pub struct Renaming<'a> {
    graph: &'a Graph,
    renamers: HashSet<&'a PathBuf>,
}

impl<'a> Renaming<'a> {
    pub(super) fn new(difference: &Difference, graph: &'a Graph) -> Self {
        let old = difference.old.iter().filter(|(key, _)| kustomize::is_file_name(key));
        let old: HashMap<_, _> = old.map(|(key, source)| (key, source)).collect();
        let renamers = difference.new.iter().filter_map(|(key, unit)| {
            let before = old.get(difference.renames.get(key).unwrap_or(key))?;
            let after = graph.get(&paths::absolute(&unit.input.path))?;
            (naming(before) != naming(&after.source)).then_some(&after.path)
        });
        Self { graph, renamers: renamers.collect() }
    }

    /// Whether every overlay that builds on a file has renamed its objects.
    pub fn covers(&self, file: &Path) -> bool {
        if self.renamers.is_empty() {
            return false;
        }
        let layers = self.graph.above(file);
        let renamers = layers.iter().filter(|layer| self.renamers.contains(&layer.path));
        let reached: HashSet<_> = renamers
            .flat_map(|layer| self.graph.above(&layer.path).into_iter().chain([*layer]))
            .map(|layer| &layer.path)
            .collect();
        let is_top = |layer: &&&Kustomization| self.graph.above(&layer.path).is_empty();
        !reached.is_empty() && layers.iter().filter(is_top).all(|top| reached.contains(&top.path))
    }
}

fn naming(source: &Arc<Source>) -> [Option<String>; 3] {
    let documents = yaml::documents(source, &mut Findings::default());
    NAMING_KEYS.map(|key| Some(documents.first()?.root().str_at(&[key])?.to_owned()))
}
