//! Helm releases: which chart each one installs, with which values, and what comes of that.
//!
//! `find` gathers the releases that Flux, Argo CD and Kustomize define. `check` holds their values to
//! the chart's schema, with no program. `render` runs Helm, and `placement` leads its findings home.

mod argo_cd;
mod capabilities;
mod chart;
mod chart_files;
mod charts;
mod check;
mod coalesce;
mod find;
mod flux;
mod helm_charts;
mod install;
mod lookup;
mod neighbours;
pub mod pins;
mod placement;
mod release;
mod render;
mod set_values;
mod values;

pub use capabilities::{ServedApis, without_unserved_apis};
pub use chart_files::{ChartFile, ChartFiles, helmignore, is_description};
pub use charts::{Charts, Loaded, Unavailable};
pub use find::{find, may_define_release, of_unused_charts};
pub use flux::is_helm_release;
pub use install::{Gap, Helm};
pub use placement::Origin;
pub use release::{ChartRef, Owner, Release, ReleaseTool, RemoteChart};
pub use render::{Failure, Renderer};
pub use values::Values;
