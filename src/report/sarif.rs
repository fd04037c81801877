//! SARIF 2.1.0, within the limits of GitHub's code scanning.

use std::collections::BTreeSet;
use std::io::{self, Write};
use std::path::Path;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_encode};
use serde_json::{Value, json};

use super::entry::{Entry, Site, entries};
use super::fingerprint::{ALGORITHM, fingerprints};
use super::repository::slashed;
use super::{Options, Report, json, words};
use crate::finding::{Rule, Severity};

const SCHEMA: &str =
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";
/// GitHub refuses a run with more results, and a longer description.
const MAX_RESULTS: usize = 25_000;
const MAX_DESCRIPTION: usize = 1000;
const ENCODED_IN_URI: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_').remove(b'~');

pub fn write(
    report: &Report,
    failures: &[String],
    options: &Options,
    out: &mut dyn Write,
) -> io::Result<()> {
    let fingerprints = fingerprints(&report.findings, options.root.as_deref());
    let mut entries: Vec<_> = entries(report, options).into_iter().zip(fingerprints).collect();
    let left_out = entries.len().saturating_sub(MAX_RESULTS) + report.summary.omitted;
    if entries.len() > MAX_RESULTS {
        entries.sort_by_key(|(entry, _)| std::cmp::Reverse(entry.finding.severity));
        entries.truncate(MAX_RESULTS);
    }
    let rules: BTreeSet<Rule> = entries.iter().map(|(entry, _)| entry.finding.rule).collect();
    let failure =
        |failure: &String| json!({"level": "error", "message": message(&words::line(failure))});
    let mut notifications: Vec<_> = failures.iter().map(failure).collect();
    if left_out > 0 {
        let text = format!("the report leaves out {}", crate::text::counted(left_out, "finding"));
        notifications.push(json!({"message": {"text": text}}));
    }
    let mut invocation = json!({"executionSuccessful": failures.is_empty()});
    if !notifications.is_empty() {
        invocation["toolExecutionNotifications"] = notifications.into();
    }
    let mut log = json!({
        "$schema": SCHEMA,
        "version": "2.1.0",
        "runs": [{
            "tool": {"driver": {
                "name": "crdlint",
                "version": env!("CARGO_PKG_VERSION"),
                "rules": rules.into_iter().map(descriptor).collect::<Value>(),
            }},
            "columnKind": "unicodeCodePoints",
            "invocations": [invocation],
        }],
    });
    log["runs"][0]["results"] = entries.iter().map(|(entry, id)| result(entry, id)).collect();
    json::write_value(&log, out)
}

fn descriptor(rule: Rule) -> Value {
    let introduction = rule.page().split("\n## ").next().unwrap_or_default();
    let description = introduction.lines().skip(2).filter(|line| !line.is_empty());
    let description = description.collect::<Vec<_>>().join(" ");
    json!({
        "id": rule.id(),
        "shortDescription": {"text": rule.summary()},
        "fullDescription": {"text": words::clipped(&description, MAX_DESCRIPTION)},
        "help": {"text": rule.page(), "markdown": rule.page()},
    })
}

fn result(entry: &Entry, fingerprint: &str) -> Value {
    let related = entry.related.iter().enumerate().map(|(id, (related, site))| {
        let text = words::line(&words::citation(related, &site.label));
        json!({"id": id, "physicalLocation": physical_location(site), "message": message(&text)})
    });
    let mut location = json!({"physicalLocation": physical_location(&entry.site)});
    if let Some(path) = entry.finding.path.as_deref().filter(|path| !path.is_empty()) {
        location["logicalLocations"] = json!([{"fullyQualifiedName": words::line(path)}]);
    }
    json!({
        "ruleId": entry.finding.rule.id(),
        "level": match entry.finding.severity {
            Severity::Error => "error",
            Severity::Warning => "warning",
            Severity::Info => "note",
        },
        "message": message(&entry.sentence()),
        "locations": [location],
        "relatedLocations": related.collect::<Value>(),
        // GitHub's upload action adds `primaryLocationLineHash`, and warns about any other value there.
        "partialFingerprints": {ALGORITHM: fingerprint},
    })
}

/// SARIF reads `{0}` as a placeholder and `[text](target)` as a link, even in plain text.
fn message(text: &str) -> Value {
    let mut text = text.replace('{', "{{").replace('}', "}}");
    if text.contains("](") {
        text = text.replace('\\', "\\\\").replace('[', "\\[").replace(']', "\\]");
    }
    json!({"text": text})
}

fn physical_location(site: &Site) -> Value {
    let [start_line, start_column, end_line, end_column] = match site.region {
        Some((start, end)) => [start.line, start.column, end.line, end.column],
        None => [1; 4],
    };
    json!({
        "artifactLocation": {"uri": uri(&site.path)},
        "region": {
            "startLine": start_line,
            "startColumn": start_column,
            "endLine": end_line,
            "endColumn": end_column,
        },
    })
}

fn uri(path: &Path) -> String {
    let encoded = percent_encode(&slashed(path), ENCODED_IN_URI).to_string();
    if path.is_absolute() {
        format!("file:///{}", encoded.trim_start_matches('/'))
    } else {
        encoded
    }
}
