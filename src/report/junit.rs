//! JUnit XML: a suite for each file, and a case for each finding.

use std::collections::HashMap;
use std::io::{self, Write};

use super::entry::{Entry, entries};
use super::recognize::INCOMPLETE_RUN;
use super::{Options, Report, words};
use crate::finding::Severity;

pub fn write(
    report: &Report,
    failures: &[String],
    options: &Options,
    out: &mut dyn Write,
) -> io::Result<()> {
    let entries = entries(report, options);
    writeln!(out, r#"<?xml version="1.0" encoding="UTF-8"?>"#)?;
    writeln!(out, r#"<testsuites name="crdlint" {}>"#, counts(&entries, failures))?;
    if !failures.is_empty() {
        write_failures(failures, out)?;
    } else if entries.is_empty() {
        // CI systems take a report with no case for a broken one.
        writeln!(out, r#"  <testsuite name="crdlint" {}>"#, counts(&[], &[]))?;
        writeln!(out, r#"    <testcase classname="crdlint" name="manifests"/>"#)?;
        writeln!(out, "  </testsuite>")?;
    }
    let mut names = HashMap::new();
    for in_file in entries.chunk_by(|a, b| a.site.path == b.site.path) {
        let file = escaped(&words::line(&in_file[0].site.file()));
        writeln!(out, r#"  <testsuite name="{file}" {}>"#, counts(in_file, &[]))?;
        for entry in in_file {
            write_case(entry, &file, &unique_name(entry, &mut names), out)?;
        }
        writeln!(out, "  </testsuite>")?;
    }
    writeln!(out, "</testsuites>")
}

/// JUnit calls a finding a failure, and a failure of the run an error.
fn counts(entries: &[Entry], run_failures: &[String]) -> String {
    let failures = entries.iter().filter(|entry| entry.finding.severity == Severity::Error).count();
    let errors = run_failures.len();
    let tests = (entries.len() + errors).max(1);
    format!(r#"tests="{tests}" failures="{failures}" errors="{errors}""#)
}

fn write_failures(failures: &[String], out: &mut dyn Write) -> io::Result<()> {
    writeln!(out, r#"  <testsuite name="crdlint" {}>"#, counts(&[], failures))?;
    for (number, failure) in (1..).zip(failures) {
        let text = escaped(&words::line(failure));
        writeln!(out, r#"    <testcase classname="crdlint" name="{INCOMPLETE_RUN} ({number})">"#)?;
        writeln!(out, r#"      <error type="{INCOMPLETE_RUN}" message="{text}">{text}</error>"#)?;
        writeln!(out, "    </testcase>")?;
    }
    writeln!(out, "  </testsuite>")
}

/// GitLab keeps only the first case of a name, and follows a case between runs by its name.
fn unique_name(entry: &Entry, names: &mut HashMap<(String, String), usize>) -> String {
    let finding = entry.finding;
    let resource = finding.resource.iter().map(|resource| format!(" in {resource}"));
    let path =
        finding.path.iter().filter(|path| !path.is_empty()).map(|path| format!(" at {path}"));
    let name = words::line(&resource.chain(path).fold(finding.rule.id().to_owned(), |a, b| a + &b));
    let uses = names.entry((entry.site.file(), name.clone())).or_default();
    *uses += 1;
    if *uses == 1 { name } else { format!("{name} ({uses})") }
}

fn write_case(entry: &Entry, file: &str, name: &str, out: &mut dyn Write) -> io::Result<()> {
    let (name, line, text) = (escaped(name), entry.site.line(), escaped(&entry.paragraph()));
    writeln!(
        out,
        r#"    <testcase classname="{file}" name="{name}" file="{file}" line="{line}">"#
    )?;
    match entry.finding.severity {
        Severity::Error => {
            let (rule, message) = (entry.finding.rule.id(), escaped(&entry.headline()));
            writeln!(out, r#"      <failure type="{rule}" message="{message}">{text}</failure>"#)?;
        }
        other => writeln!(out, "      <system-out>{}: {text}</system-out>", other.name())?,
    }
    writeln!(out, "    </testcase>")
}

/// For text that `words::line` has rid of the characters that XML forbids.
fn escaped(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}
