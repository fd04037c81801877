//! Kustomizations: which files they name, which build on which, and what they build.

mod build;
mod file;
mod graph;

use std::path::Path;

pub use build::{Builder, Inflated, embedded_document, is_cluster_scoped, kustomization_schema};
pub use file::{Kustomization, may_select_by_version};
pub use graph::Graph;

pub const FILE_NAMES: [&str; 3] = ["kustomization.yaml", "kustomization.yml", "Kustomization"];

pub fn is_file_name(path: &Path) -> bool {
    FILE_NAMES.iter().any(|name| crate::source::paths::is_called(path, name))
}
