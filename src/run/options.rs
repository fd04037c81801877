//! What a caller asks of a run, and what it gets back.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use crate::deploy::render::Rendering;
use crate::object::Release;
use crate::report::coverage::Coverage;
use crate::report::{self, Format, Report};
use crate::source::{Disk, STDIN, Seen, Source};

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
    /// Files and folders with what every cluster already holds, such as its admission policies.
    pub policies: Vec<PathBuf>,
    pub release: Option<Release>,
    pub base: Option<Base>,
    /// Takes the very commit that [`Base::Revision`] names, as after a force push.
    pub exact_base: bool,
    /// Reports only the findings that the base lacks.
    pub only_new: bool,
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
    /// Has the report list each cluster and unit, with what is not checked in it.
    pub lists_units: bool,
    /// Corrected texts that stand in for their files.
    pub(crate) unsaved: foldhash::HashMap<PathBuf, Arc<Source>>,
    /// Lifts the limit on the findings of one file, for a caller that acts on them.
    pub(crate) keeps_all_findings: bool,
    /// Takes the paths that the run asks about.
    pub(crate) seen: Option<Arc<Seen>>,
    /// Whether the program ends soon after this run.
    pub(crate) is_last: bool,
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
    /// `None` where the run stopped before it had checked anything.
    pub(crate) coverage: Option<Coverage>,
    /// The branches that Flux's and Argo CD's sources name.
    pub(crate) followed_branches: Vec<String>,
    pub(crate) deny_warnings: bool,
}

impl Options {
    /// Freeing what a run has made takes a tenth of its time, and the system does it at once.
    /// It must own no process, and only a render has temporary folders.
    pub(crate) fn let_go<T>(&self, made: T) {
        if self.is_last && self.render.is_none() {
            std::mem::forget(made);
        }
    }

    /// The texts that stand in for files: an editor's buffer, and then what `--fix` has corrected.
    pub(super) fn unsaved_texts(&self) -> impl Iterator<Item = Arc<Source>> {
        let buffer = self.stdin_filename.clone().zip(self.stdin.clone());
        let buffer = buffer.and_then(|(name, bytes)| {
            crate::source::decode(crate::source::paths::without_leading_dot(name), bytes).ok()
        });
        buffer.map(Arc::new).into_iter().chain(self.unsaved.values().cloned())
    }

    /// The path that says which repository and project a run is about.
    pub(super) fn first_place(&self) -> &Path {
        match self.paths.first() {
            Some(path) if path != Path::new(STDIN) => path,
            Some(_) => self.stdin_filename.as_deref().unwrap_or(Path::new(".")),
            None => Path::new("."),
        }
    }

    /// The working tree, bounded by the checked repositories and the paths that are named here.
    pub(crate) fn disk(&self) -> Disk {
        let here = Path::new(".");
        let stdin = self.stdin_filename.as_deref().unwrap_or(here);
        let place = |path| if path == Path::new(STDIN) { stdin } else { path };
        let mut checked: Vec<_> = self.paths.iter().map(PathBuf::as_path).map(place).collect();
        // A pipe is checked with the config of the working directory.
        if checked.iter().all(|path| path.exists() && !path.is_file() && !path.is_dir()) {
            checked.push(here);
        }
        let mut named: Vec<_> = self
            .crds
            .iter()
            .chain(&self.packs)
            .chain(&self.policies)
            .map(PathBuf::as_path)
            .collect();
        for location in &self.schemas {
            named.extend(match location.split_once("{{") {
                Some((fixed, _)) => fixed.rsplit_once('/').map(|(folder, _)| Path::new(folder)),
                None => Some(Path::new(location)),
            });
        }
        if let Some(Base::Folder(folder)) = &self.base {
            named.push(folder);
        }
        if let ConfigChoice::File(config) = &self.config {
            named.extend(config.ancestors().take(2));
        }
        Disk::new(&checked, &named).noting(self.seen.clone())
    }
}

impl Outcome {
    /// The outcome of a run that stopped before it had checked anything.
    pub(crate) fn of_failure(failure: String) -> Self {
        Self { failures: vec![failure], ..Self::default() }
    }

    /// A copy of what it says beside its report.
    pub(super) fn remarks(&self) -> Self {
        let (failures, notices, trace) =
            (self.failures.clone(), self.notices.clone(), self.trace.clone());
        Self { failures, notices, trace, ..Self::default() }
    }

    /// Writes the report, and with it the failures that make it incomplete.
    pub fn write(
        &self,
        format: Format,
        options: &report::Options,
        out: &mut dyn Write,
    ) -> io::Result<()> {
        self.report.write_with(&self.failures, self.coverage.as_ref(), format, options, out)
    }

    /// As [`Self::write`], in Markdown, for the file that `GITHUB_STEP_SUMMARY` names.
    pub fn write_job_summary(
        &self,
        options: &report::Options,
        out: &mut dyn Write,
    ) -> io::Result<()> {
        self.report.write_job_summary_with(&self.failures, self.coverage.as_ref(), options, out)
    }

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
        self.report.findings.sort_by(crate::finding::Finding::order);
        self.failures.extend(other.failures);
        self.notices.extend(other.notices);
        self.trace.extend(other.trace);
        if let Some(more) = other.coverage {
            self.coverage.get_or_insert_default().append(more);
        }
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
        self.advance_by(1);
    }

    pub(super) fn advance_by(&self, steps: usize) {
        self.done.fetch_add(steps, Ordering::Relaxed);
    }
}
