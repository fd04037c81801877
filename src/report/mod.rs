//! The result of a run, and a file for each format.

pub mod coverage;
pub mod coverage_tree;
mod diff;
mod entry;
mod fingerprint;
mod fold;
mod github;
mod gitlab;
mod json;
mod junit;
mod markdown;
mod position;
mod pretty;
mod recognize;
mod repository;
mod sarif;
mod short;
mod snippet;
#[cfg(test)]
mod tests;
mod words;

use std::borrow::Cow;
use std::io::{self, Write};
use std::path::PathBuf;

pub use diff::diff;
pub use fingerprint::fingerprints;
pub use recognize::is_report;
pub use repository::{RepositoryPaths, slashed};

use self::coverage::Coverage;
use crate::finding::Finding;
use crate::secrets::Secrets;

/// What a run found.
#[derive(Clone, Debug, Default)]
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

/// Writes a mistake that stopped the run. It has no summary, since nothing was checked.
pub fn write_obstacle(finding: Finding, options: &Options, out: &mut dyn Write) -> io::Result<()> {
    let mut secrets = Secrets::default();
    let finding = secrets.redacted(&finding).unwrap_or(finding);
    pretty::write_findings(&[finding], options, &mut secrets, out).map(drop)
}

/// The same mistake on one line, as a failure of the run.
pub fn obstacle_line(finding: &Finding) -> String {
    let finding = Secrets::default().redacted(finding).unwrap_or_else(|| finding.clone());
    let line = position::Positions::default().start(&finding.location).line;
    let help = finding.help.map(|help| format!("; {help}")).unwrap_or_default();
    format!("{}:{line}: {}{help}", finding.location.source.path.display(), finding.message)
}

impl Report {
    /// Writes the findings alone. [`Outcome::write`] also says what failed.
    pub fn write(&self, format: Format, options: &Options, out: &mut dyn Write) -> io::Result<()> {
        self.write_with(&[], None, format, options, out)
    }

    /// Writes every finding in Markdown, for the file that `GITHUB_STEP_SUMMARY` names.
    pub fn write_job_summary(&self, options: &Options, out: &mut dyn Write) -> io::Result<()> {
        self.write_job_summary_with(&[], None, options, out)
    }

    pub(crate) fn write_with(
        &self,
        failures: &[String],
        coverage: Option<&Coverage>,
        format: Format,
        options: &Options,
        out: &mut dyn Write,
    ) -> io::Result<()> {
        let mut secrets = Secrets::around(self.findings.iter().map(|finding| &finding.location));
        let mut report = self.redacted(&mut secrets);
        if matches!(format, Format::Pretty | Format::Github)
            && let Some(folded) = fold::missing_schemas(&report)
        {
            report = Cow::Owned(folded);
        }
        let out = &mut io::BufWriter::new(out);
        match format {
            Format::Pretty => {
                pretty::write(&report, failures, coverage, options, &mut secrets, out)
            }
            Format::Short => short::write(&report, failures, out),
            Format::Json => json::write(&report, failures, coverage, out),
            Format::Sarif => sarif::write(&report, failures, options, out),
            Format::Github => github::write(&report, failures, coverage, options, out),
            Format::Gitlab => gitlab::write(&report, failures, options, out),
            Format::Junit => junit::write(&report, failures, options, out),
        }?;
        out.flush()
    }

    pub(crate) fn write_job_summary_with(
        &self,
        failures: &[String],
        coverage: Option<&Coverage>,
        options: &Options,
        out: &mut dyn Write,
    ) -> io::Result<()> {
        markdown::write(&self.redacted(&mut Secrets::default()), failures, coverage, options, out)
    }

    fn redacted(&self, secrets: &mut Secrets) -> Cow<'_, Self> {
        let mut report = Cow::Borrowed(self);
        for (index, finding) in self.findings.iter().enumerate() {
            if let Some(redacted) = secrets.redacted(finding) {
                report.to_mut().findings[index] = redacted;
            }
        }
        report
    }
}
