//! Says what each file and document is: an object, a List, a patch, or none of ours.

mod document;
mod fragments;
pub mod kustomize;
mod layout;
mod placeholders;
mod template;
mod tools;

pub use document::{
    CRD_KIND, NO_OBJECT, Shape, TypeMeta, classify, is_crd, list_items, looks_like_manifest,
};
pub use fragments::{first_object, untyped_document, untyped_item};
pub use layout::{Layout, Role};
pub use placeholders::mask_placeholders;
pub use template::{TemplateMarks, is_template};
