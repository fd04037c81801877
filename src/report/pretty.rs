//! Diagnostics with source snippets, for people.

use std::io::{self, Write};

use codespan_reporting::diagnostic::{self, Diagnostic, Label};
use codespan_reporting::term::termcolor::{Buffer, Color, ColorSpec, WriteColor};
use codespan_reporting::term::{self, Config};

use super::coverage::Coverage;
use super::position::{Positions, is_whole_file};
use super::snippet::Snippets;
use super::words::{self, clipped, line};
use super::{Options, Report, Summary};
use crate::finding::{Finding, Fix, Location, Related, Severity};
use crate::fix::Fixable;
use crate::secrets::Secrets;

/// The most characters shown of an object's name, and of a fix's text.
const MAX_NAME: usize = 120;

struct Printer<'a> {
    positions: Positions,
    secrets: &'a mut Secrets,
    config: Config,
}

pub fn write(
    report: &Report,
    failures: &[String],
    coverage: Option<&Coverage>,
    options: &Options,
    secrets: &mut Secrets,
    out: &mut dyn Write,
) -> io::Result<()> {
    let fixes = write_findings(&report.findings, options, secrets, out)?;
    let mut buffer = new_buffer(options);
    if let Some(coverage) = coverage {
        super::coverage_tree::write(coverage, &mut buffer)?;
    }
    print_summary(&report.summary, failures, fixes, &mut buffer)?;
    if let Some(line) = coverage.and_then(Coverage::line) {
        writeln!(buffer, "{line}")?;
    }
    out.write_all(buffer.as_slice())
}

/// Returns how many of them `--fix` would correct.
pub fn write_findings(
    findings: &[Finding],
    options: &Options,
    secrets: &mut Secrets,
    out: &mut dyn Write,
) -> io::Result<usize> {
    let mut printer =
        Printer { positions: Positions::default(), secrets, config: Config::default() };
    let mut fixable = Fixable::default();
    let mut fixes = 0;
    for finding in findings {
        let is_fixable = fixable.fix_of(finding).is_some();
        fixes += usize::from(is_fixable);
        let text = printer.render(finding, is_fixable, new_buffer(options))?;
        // The renderer's name for our lowest severity is "note".
        let renames = usize::from(finding.severity == Severity::Info);
        writeln!(out, "{}\n", text.replacen("note[", "info[", renames).trim_end())?;
    }
    Ok(fixes)
}

fn new_buffer(options: &Options) -> Buffer {
    if options.colour { Buffer::ansi() } else { Buffer::no_color() }
}

impl Printer<'_> {
    fn render(
        &mut self,
        finding: &Finding,
        is_fixable: bool,
        mut out: Buffer,
    ) -> io::Result<String> {
        let owner = finding.resource.as_ref().map(|resource| resource.to_string());
        let owner = owner.filter(|owner| !owner.is_empty());
        let owner = owner.map(|owner| format!("in {}", clipped(&owner, MAX_NAME)));
        let has_snippet = !is_whole_file(&finding.location) && !finding.location.source.is_outside;
        let (shown, cited): (Vec<&Related>, Vec<&Related>) = (finding.related.iter())
            .partition(|it| has_snippet && !it.is_constraint && !is_whole_file(&it.location));

        let primary =
            has_snippet.then(|| (&finding.location, owner.as_deref().unwrap_or_default()));
        let secondary = shown.iter().map(|related| (&related.location, related.message.as_str()));
        let (locations, messages): (Vec<_>, Vec<_>) = primary.into_iter().chain(secondary).unzip();
        let (snippets, underlines) = Snippets::new(&locations, &mut self.positions, self.secrets);
        let labels = underlines.into_iter().zip(messages).enumerate();
        let labels = labels.map(|(order, (underline, message))| {
            let label = if order == 0 { Label::primary } else { Label::secondary };
            label(underline.excerpt, underline.range).with_message(line(message))
        });

        let mut notes = Vec::new();
        if !has_snippet {
            notes.push(format!("file: {}", self.place(&finding.location)));
        }
        notes.extend(finding.help.iter().map(|help| format!("help: {help}")));
        notes.extend(finding.fix.iter().map(|fix| self.fix_note(finding, fix, is_fixable)));
        notes.extend(finding.notes.iter().map(|note| format!("note: {note}")));
        for related in cited {
            notes.push(format!(
                "note: {}",
                words::citation(related, &self.place(&related.location))
            ));
        }

        let severity = match finding.severity {
            Severity::Error => diagnostic::Severity::Error,
            Severity::Warning => diagnostic::Severity::Warning,
            Severity::Info => diagnostic::Severity::Note,
        };
        let diagnostic = Diagnostic::new(severity)
            .with_code(finding.rule.id())
            .with_message(line(&finding.message))
            .with_labels(labels.collect())
            .with_notes(notes.iter().map(|note| line(note)).collect());
        term::emit_to_write_style(&mut out, &self.config, &snippets, &diagnostic)
            .map_err(io::Error::other)?;
        Ok(snippets.with_own_headings(String::from_utf8_lossy(out.as_slice()).into_owned()))
    }

    fn place(&mut self, location: &Location) -> String {
        let source = &location.source;
        if is_whole_file(location) {
            words::file_name(&source.path, source)
        } else {
            words::place(&source.path, source, self.positions.start(location).line)
        }
    }

    fn fix_note(&mut self, finding: &Finding, fix: &Fix, is_fixable: bool) -> String {
        let source = &finding.location.source;
        let old = clipped(source.text.get(fix.span.range()).unwrap_or_default().trim(), MAX_NAME);
        let new = clipped(fix.replacement.trim(), MAX_NAME);
        let change = match (old.is_empty(), new.is_empty()) {
            _ if !self.secrets.at(&Location::new(source, fix.span)).is_empty() => {
                "rewrite the hidden value".into()
            }
            (true, true) => "change the spacing".into(),
            (true, false) => format!("insert `{new}`"),
            (false, true) => format!("remove `{old}`"),
            (false, false) => format!("`{old}` → `{new}`"),
        };
        // What `--fix` does with the working copy cannot be told from a commit or a rendering.
        if source.variant.is_some() {
            return format!("fix: {change}");
        }
        format!("fix: {change} ({} by --fix)", if is_fixable { "applied" } else { "not applied" })
    }
}

fn print_summary(
    summary: &Summary,
    failures: &[String],
    fixable: usize,
    out: &mut Buffer,
) -> io::Result<()> {
    let colour = match (summary.errors, summary.warnings) {
        _ if !failures.is_empty() => Color::Red,
        (0, 0) => Color::Green,
        (0, _) => Color::Yellow,
        _ => Color::Red,
    };
    out.set_color(ColorSpec::new().set_bold(true).set_fg(Some(colour)))?;
    write!(out, "{}", summary.verdict(failures))?;
    out.reset()?;
    writeln!(out, " {}", summary.scope(fixable))
}
