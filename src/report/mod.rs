//! The result of a run, and a file for each format.

mod escape;
mod json;
mod position;
mod short;

use std::io::{self, Write};
use std::path::PathBuf;

pub use escape::for_terminal;

use crate::finding::Finding;

/// What a run found.
#[derive(Debug, Default)]
pub struct Report {
    /// Sorted by file, position and rule.
    pub findings: Vec<Finding>,
    pub summary: Summary,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize)]
pub struct Summary {
    pub files: usize,
    pub resources: usize,
    pub valid: usize,
    pub invalid: usize,
    /// Objects that met no schema.
    pub skipped: usize,
    pub errors: usize,
    pub warnings: usize,
    /// Findings that a comment, the config or the baseline silences.
    pub ignored: usize,
    /// Findings past the limit for one file. They count in `errors` and `warnings`.
    pub omitted: usize,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    /// Source snippets, for people
    #[default]
    Pretty,
    /// One line for each finding, for editors
    Short,
    /// The versioned report, for scripts
    Json,
    /// SARIF 2.1.0, for code scanning
    Sarif,
    /// GitHub Actions annotations and a job summary
    Github,
    /// GitLab Code Quality
    Gitlab,
    /// JUnit XML
    Junit,
}

/// How a report is written.
#[derive(Clone, Debug, Default)]
pub struct Options {
    pub colour: bool,
    /// The repository's top folder, from which the CI formats give paths.
    pub root: Option<PathBuf>,
}

impl Report {
    pub fn write(&self, format: Format, options: &Options, out: &mut dyn Write) -> io::Result<()> {
        let mut out = io::BufWriter::new(out);
        match format {
            Format::Json => json::write(self, &mut out),
            _ => short::write(self, &mut out),
        }?;
        out.flush()
    }
}
