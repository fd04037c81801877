//! From files to the objects that a cluster is sent.

pub mod discover;
pub mod flux;
pub mod kustomize;
pub mod render;
