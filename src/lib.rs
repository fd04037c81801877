//! Tells you offline which Kubernetes manifests a cluster would refuse.
//!
//! ```
//! let mut options = crdlint::Options::default();
//! options.paths = vec!["-".into()];
//! options.stdin = Some(b"{apiVersion: v1, kind: ConfigMap, metadata: {name: Settings}}".to_vec());
//! let outcome = crdlint::check(&options)?;
//! assert_eq!(outcome.report.findings[0].rule.id(), "invalid-name");
//! # Ok::<(), crdlint::Error>(())
//! ```

mod apiserver;
mod apply;
mod cache;
mod catalog;
mod cel;
mod cluster;
mod config;
mod deploy;
mod error;
mod finding;
mod fix;
mod go;
mod import;
mod object;
mod operator;
mod pack;
mod report;
mod run;
mod schema;
mod secrets;
mod source;
mod text;
mod toml_file;
mod tree;
mod workers;
mod yaml;

#[doc(hidden)]
pub mod cli;
#[doc(hidden)]
pub mod fuzzing;

pub use deploy::render::Rendering;
pub use error::Error;
pub use finding::{Finding, Rule, Severity};
pub use object::Release;
pub use report::{Format, Options as ReportOptions, Report, Summary};
pub use run::{Base, BaselineUse, ConfigChoice, Options, Outcome, check};
