//! GitLab's Code Quality report.

use std::io::{self, Write};

use serde_json::{Value, json};

use super::entry::{Entry, entries};
use super::{Options, Report, fingerprints, json};
use crate::finding::Severity;

pub fn write(report: &Report, options: &Options, out: &mut dyn Write) -> io::Result<()> {
    let fingerprints = fingerprints(&report.findings, options.root.as_deref());
    let entries = entries(report, options);
    let issues: Vec<_> = entries.iter().zip(&fingerprints).map(|(e, id)| issue(e, id)).collect();
    json::write_value(&issues, out)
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
