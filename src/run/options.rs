//! What a caller asks of a run, and what it gets back.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use crate::release::Release;
use crate::render::Rendering;
use crate::report::Report;
use crate::source::Source;

/// The argument that stands for standard input.
pub const STDIN: &str = "-";

/// What to check, and against what. Each setting wins over the config's.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Options {
    /// Files and folders. `-` is `stdin`, and none is the working directory.
    pub paths: Vec<PathBuf>,
    pub stdin: Option<Vec<u8>>,
    /// Where `stdin` would live, for the config, CRDs and messages.
    pub stdin_filename: Option<PathBuf>,
    pub crds: Vec<PathBuf>,
    pub schemas: Vec<String>,
    pub packs: Vec<PathBuf>,
    pub release: Option<Release>,
    pub base: Option<Base>,
    /// Checks what Kustomize and Helm produce, by running them.
    pub render: Option<Rendering>,
    pub config: ConfigChoice,
    pub baseline: BaselineUse,
    /// Patterns as in `.gitignore`, from the working directory.
    pub exclude: Vec<String>,
    /// Whether excludes hold for files that are named, as a hook needs.
    pub force_exclude: bool,
    pub require_schemas: bool,
    pub deny_warnings: bool,
    pub check_references: bool,
    /// Keeps findings of severity `info`, and fills [`Outcome::trace`].
    pub verbose: bool,
    pub progress: Arc<Progress>,
    /// Corrected texts that stand in for their files.
    pub(crate) unsaved: foldhash::HashMap<PathBuf, Arc<Source>>,
}

/// The earlier state that objects are updates of.
#[derive(Clone, Debug)]
pub enum Base {
    /// The merge base of this git revision and `HEAD`.
    Revision(String),
    /// A folder that mirrors the checked one, or a file such as a cluster dump.
    Folder(PathBuf),
}

#[derive(Clone, Debug, Default)]
pub enum ConfigChoice {
    /// Each file's nearest `crdlint.toml`.
    #[default]
    Nearest,
    File(PathBuf),
    None,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum BaselineUse {
    /// Findings in the project's baseline are left out.
    #[default]
    Apply,
    Ignore,
    /// This run's findings become the baseline.
    Write,
}

/// How far a run has come, for another thread to show.
#[derive(Debug, Default)]
pub struct Progress {
    done: AtomicUsize,
    total: AtomicUsize,
}

#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Outcome {
    pub report: Report,
    /// Why the run is incomplete, such as a file that cannot be read.
    pub failures: Vec<String>,
    /// What a person should hear, though nothing is wrong.
    pub notices: Vec<String>,
    /// What was done with each file and object, and why.
    pub trace: Vec<(PathBuf, String)>,
    /// The API groups and kinds that met no schema.
    pub missing_kinds: Vec<(String, String)>,
    pub(crate) deny_warnings: bool,
}

impl Outcome {
    /// 0 where the manifests pass, 1 where they fail, and 2 where the run could not do its job.
    pub fn exit_code(&self) -> u8 {
        let summary = &self.report.summary;
        if !self.failures.is_empty() {
            return 2;
        }
        u8::from(summary.errors > 0 || self.deny_warnings && summary.warnings > 0)
    }

    /// Adds the outcome of another run, such as that for a second pushed branch.
    pub(crate) fn merge(mut self, other: Self) -> Self {
        let (sum, more) = (&mut self.report.summary, other.report.summary);
        sum.files += more.files;
        sum.resources += more.resources;
        sum.valid += more.valid;
        sum.invalid += more.invalid;
        sum.skipped += more.skipped;
        sum.errors += more.errors;
        sum.warnings += more.warnings;
        sum.ignored += more.ignored;
        sum.omitted += more.omitted;
        self.report.findings.extend(other.report.findings);
        self.report.findings.sort_by(crate::Finding::order);
        self.failures.extend(other.failures);
        self.notices.extend(other.notices);
        self.trace.extend(other.trace);
        self.deny_warnings |= other.deny_warnings;
        self
    }
}

impl Progress {
    /// The steps that are done, and all that are known so far.
    pub fn steps(&self) -> (usize, usize) {
        (self.done.load(Ordering::Relaxed), self.total.load(Ordering::Relaxed))
    }

    pub(super) fn expect(&self, steps: usize) {
        self.total.fetch_add(steps, Ordering::Relaxed);
    }

    pub(super) fn advance(&self) {
        self.done.fetch_add(1, Ordering::Relaxed);
    }
}
