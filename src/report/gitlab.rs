//! GitLab's Code Quality report.

use std::io::{self, Write};

use serde_json::{Value, json};

use super::entry::{Entry, entries};
use super::fingerprint::of_failure;
use super::recognize::INCOMPLETE_RUN;
use super::{Options, Report, fingerprints, json, words};
use crate::finding::Severity;

pub fn write(
    report: &Report,
    failures: &[String],
    options: &Options,
    out: &mut dyn Write,
) -> io::Result<()> {
    let fingerprints = fingerprints(&report.findings, options.root.as_deref());
    let entries = entries(report, options);
    let issues = entries.iter().zip(&fingerprints).map(|(entry, id)| issue(entry, id));
    let issues: Vec<_> = failures.iter().map(|failure| blocker(failure)).chain(issues).collect();
    json::write_value(&issues, out)
}

/// The format has no other way to say that a run failed, and every issue needs a place.
fn blocker(failure: &str) -> Value {
    json!({
        "description": format!("crdlint could not check everything: {}", words::line(failure)),
        "check_name": INCOMPLETE_RUN,
        "fingerprint": of_failure(failure),
        "severity": "blocker",
        "location": {"path": ".", "lines": {"begin": 1}},
    })
}

fn issue(entry: &Entry, fingerprint: &str) -> Value {
    let rule = entry.finding.rule.id();
    json!({
        // GitLab does not show `check_name`.
        "description": format!("{rule}: {}", entry.sentence()),
        "check_name": rule,
        "fingerprint": fingerprint,
        "severity": match entry.finding.severity {
            Severity::Error => "major",
            Severity::Warning => "minor",
            Severity::Info => "info",
        },
        "location": {"path": entry.site.file(), "lines": {"begin": entry.site.line()}},
    })
}
