//! From files to the objects that a cluster is sent.

pub mod argocd;
mod built;
pub mod discover;
pub mod flux;
pub mod follow;
pub mod helm;
pub mod kustomize;
mod plain_files;
pub mod render;
pub mod sources;
mod unit;
pub mod written;

pub use built::{Build, BuiltObject, ChartSource, Inputs, LeftOut, Reason};
pub use unit::{Standing, Tool, Unit};
