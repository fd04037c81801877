//! Says what each file and document is: an object, a List, a patch, or none of ours.

mod document;
mod layout;

pub use document::{CRD_KIND, Shape, TypeMeta, classify, is_crd, list_items, looks_like_manifest};
pub use layout::{Layout, Role};
