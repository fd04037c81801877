//! Says what each file and document is: an object, a List, a patch, or none of ours.

mod document;
mod fragments;
mod layout;
mod placeholders;
mod tools;

pub use document::{NO_OBJECT, Shape, classify, looks_like_manifest};
pub use fragments::{first_object, untyped_document, untyped_item};
pub use layout::{CHART_FILE, Layout, Role};
pub use placeholders::{is_script, mask_all_but_variables, mask_placeholders, mask_shared};
