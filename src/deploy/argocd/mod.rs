//! Argo CD: what an ApplicationSet generates, what an Application builds, and what a project forbids.
//!
//! All of it is a pure function of objects and [`Files`](crate::source::Files).

mod application;
mod claims;
mod destination;
mod merge_patch;
mod project;
mod set;
mod setting;
mod source;
mod sync_options;
#[cfg(test)]
mod tests;

use std::path::PathBuf;

pub use application::check_application;
pub use claims::claims;
pub use destination::{Destination, destination};
pub use project::check_object;
pub use set::{Generated, expand};
pub use source::{build, skips_file};
pub use sync_options::{SyncOptions, sync_options};

use crate::object::{self, TypeMeta};
use crate::tree::Node;

const GROUP: &str = "argoproj.io";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Application,
    ApplicationSet,
    AppProject,
}

/// Where a repository URL lies on disk, if it is this repository. It is given the URL and, as
/// evidence, a path in it.
pub type RootOf<'a> = &'a (dyn Fn(&str, Option<&str>) -> Option<PathBuf> + Sync);

pub fn kind_of(object: Node) -> Option<Kind> {
    let kind = match object::kind_of(object) {
        "Application" => Kind::Application,
        "ApplicationSet" => Kind::ApplicationSet,
        "AppProject" => Kind::AppProject,
        _ => return None,
    };
    (TypeMeta::of(object).group == GROUP).then_some(kind)
}
