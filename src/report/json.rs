//! The versioned report for scripts, and the writer that every JSON format uses.

use std::borrow::Cow;
use std::io::{self, Write};

use serde::Serialize;

use super::coverage::Coverage;
use super::position::Positions;
use super::{Report, Summary};
use crate::finding::{Finding, Location, Resource, Severity, UnitRef};
use crate::text::{is_unsafe, opens_command};

const VERSION: u32 = 1;

#[derive(Serialize)]
struct JsonReport<'a> {
    version: u32,
    findings: Vec<JsonFinding<'a>>,
    summary: Summary,
    #[serde(skip_serializing_if = "Option::is_none")]
    coverage: Option<&'a Coverage>,
    #[serde(skip_serializing_if = "<[String]>::is_empty")]
    failures: &'a [String],
}

#[derive(Serialize)]
struct JsonFinding<'a> {
    rule: &'static str,
    severity: Severity,
    message: &'a str,
    help: Option<&'a str>,
    #[serde(flatten)]
    start: Start<'a>,
    end_line: usize,
    end_column: usize,
    path: Option<&'a str>,
    resource: Option<&'a Resource>,
    #[serde(skip_serializing_if = "Option::is_none")]
    policy: Option<&'a str>,
    related: Vec<JsonRelated<'a>>,
    #[serde(skip_serializing_if = "<[String]>::is_empty")]
    notes: &'a [String],
    #[serde(skip_serializing_if = "<[UnitRef]>::is_empty")]
    units: &'a [UnitRef],
}

#[derive(Serialize)]
struct JsonRelated<'a> {
    #[serde(flatten)]
    start: Start<'a>,
    message: &'a str,
}

#[derive(Serialize)]
struct Start<'a> {
    file: Cow<'a, str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    variant: Option<&'a str>,
    line: usize,
    column: usize,
}

pub fn write(
    report: &Report,
    failures: &[String],
    coverage: Option<&Coverage>,
    out: &mut dyn Write,
) -> io::Result<()> {
    let mut positions = Positions::default();
    let findings = report.findings.iter().map(|f| JsonFinding::new(f, &mut positions)).collect();
    write_value(
        &JsonReport { version: VERSION, findings, summary: report.summary, coverage, failures },
        out,
    )
}

impl<'a> JsonFinding<'a> {
    fn new(finding: &'a Finding, positions: &mut Positions) -> Self {
        let end = positions.end(&finding.location);
        let start = Start::new(&finding.location, positions);
        let related = finding.related.iter().map(|related| JsonRelated {
            start: Start::new(&related.location, positions),
            message: &related.message,
        });
        Self {
            rule: finding.rule.id(),
            severity: finding.severity,
            message: &finding.message,
            help: finding.help.as_deref(),
            start,
            end_line: end.line,
            end_column: end.column,
            path: finding.path.as_deref(),
            resource: finding.resource.as_ref(),
            policy: finding.policy.as_ref().map(|policy| policy.name.as_str()),
            related: related.collect(),
            notes: &finding.notes,
            units: &finding.units,
        }
    }
}

impl<'a> Start<'a> {
    fn new(location: &'a Location, positions: &mut Positions) -> Self {
        let position = positions.start(location);
        Self {
            file: location.source.path.to_string_lossy(),
            variant: location.source.variant.as_deref(),
            line: position.line,
            column: position.column,
        }
    }
}

/// Writes JSON that is safe in a terminal and a CI log, and still decodes to the exact text.
pub fn write_value(value: &impl Serialize, out: &mut dyn Write) -> io::Result<()> {
    let json = serde_json::to_string_pretty(value)?;
    // Apart from the layout's line breaks, all of these can only stand in strings.
    let needs_escape = |&(offset, character): &(usize, char)| match character {
        '[' => opens_command(&json, offset),
        '\n' | ' '..='~' => false,
        _ => is_unsafe(character),
    };
    let mut written = 0;
    for (offset, character) in json.char_indices().filter(needs_escape) {
        write!(out, "{}\\u{:04x}", &json[written..offset], u32::from(character))?;
        written = offset + character.len_utf8();
    }
    writeln!(out, "{}", &json[written..])
}
