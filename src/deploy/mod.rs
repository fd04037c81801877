//! From files to the objects that a cluster is sent.

mod built;
pub mod discover;
pub mod flux;
pub mod kustomize;
pub mod render;

pub use built::{Build, BuiltObject, Inputs, LeftOut, Reason};
