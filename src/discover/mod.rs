//! Says what each file and document is: an object, a List, a patch, or none of ours.

mod document;
pub mod kustomize;
mod layout;
mod placeholders;
mod tools;

pub use document::{
    CRD_KIND, Shape, TypeMeta, classify, is_crd, is_template, list_items, looks_like_manifest,
};
pub use layout::{Layout, Role};
pub use placeholders::mask_placeholders;
