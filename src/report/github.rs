//! GitHub Actions annotations.

use std::fmt::Write as _;
use std::io::{self, Write};

use super::coverage::Coverage;
use super::entry::{Entry, worst_first};
use super::{Options, Report, words};
use crate::finding::Severity;
use crate::text::for_terminal;

/// The runner cuts a message at 4,096 characters.
const MAX_MESSAGE: usize = 4000;

pub fn write(
    report: &Report,
    failures: &[String],
    coverage: Option<&Coverage>,
    options: &Options,
    out: &mut dyn Write,
) -> io::Result<()> {
    // A step shows only its first ten errors.
    for failure in failures {
        let message = escape_data(&words::line(failure));
        writeln!(out, "::error title=crdlint could not check everything::{message}")?;
    }
    for entry in worst_first(report, options) {
        let level = match entry.finding.severity {
            Severity::Error => "error",
            Severity::Warning => "warning",
            Severity::Info => "notice",
        };
        // The log shows only the message, so it repeats the place.
        let message = escape_data(&words::clipped(&entry.paragraph(), MAX_MESSAGE));
        writeln!(out, "::{level} {}::{message}", properties(&entry))?;
    }
    writeln!(out, "{}", report.summary.sentence(failures))?;
    coverage.and_then(Coverage::line).map_or(Ok(()), |line| writeln!(out, "{line}"))
}

fn properties(entry: &Entry) -> String {
    let file =
        escape_data(&for_terminal(&entry.site.file())).replace(':', "%3A").replace(',', "%2C");
    let mut properties = format!("file={file},line={}", entry.site.line());
    let _ = match entry.site.region {
        // The runner drops the columns of a range that has several lines.
        Some((start, end)) if start.line != end.line => write!(properties, ",endLine={}", end.line),
        Some((start, end)) => {
            write!(
                properties,
                ",col={},endLine={},endColumn={}",
                start.column, end.line, end.column
            )
        }
        None => Ok(()),
    };
    format!("{properties},title=crdlint {}", entry.finding.rule.id())
}

fn escape_data(text: &str) -> String {
    text.replace('%', "%25").replace('\n', "%0A")
}
