//! Kustomizations: which files they name, and what they do to the objects in them.

mod build;
mod file;
mod flux;
mod graph;
mod joined_overlays;
mod json_patch;
mod settings;
mod targets;
mod transformers;

use std::path::Path;

pub use build::{Build, Builder, BuiltObject, LeftOut, Reason};
pub use file::Kustomization;
pub use flux::FluxKustomization;
pub use graph::Graph;
pub use joined_overlays::completed;
pub use json_patch::{as_merge_patches, unknown_operations};
pub use targets::PatchUse;
pub use transformers::{Patch, Target, Transformers};

pub const FILE_NAMES: [&str; 3] = ["kustomization.yaml", "kustomization.yml", "Kustomization"];

pub fn is_file_name(path: &Path) -> bool {
    path.file_name().is_some_and(|name| FILE_NAMES.iter().any(|known| name == *known))
}
