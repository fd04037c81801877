//! The job summary of GitHub Actions: every finding, where annotations stop at ten.

use std::io::{self, Write};

use super::coverage::Coverage;
use super::entry::worst_first;
use super::{Options, Report, words};

/// GitHub drops a summary of more than 1 MiB. The rest is room for the last line.
const MAX_BYTES: usize = 1_000_000;
const MAX_FAILURES: usize = 50;

pub fn write(
    report: &Report,
    failures: &[String],
    coverage: Option<&Coverage>,
    options: &Options,
    out: &mut dyn Write,
) -> io::Result<()> {
    let mut page = format!("## crdlint\n\n{}\n\n", report.summary.sentence(failures));
    for (sort, count) in coverage.iter().flat_map(|coverage| coverage.gaps.iter()) {
        let (gap, remedy) = (escaped(&sort.sentence(count)), with_code(sort.wording().remedy));
        page.push_str(&format!("- {gap} ({remedy})\n\n"));
    }
    for failure in failures.iter().take(MAX_FAILURES) {
        page.push_str(&format!("- {}\n\n", with_code(&words::line(failure))));
    }
    let entries = worst_first(report, options);
    if !entries.is_empty() {
        page.push_str("| Severity | Place | Rule | Finding |\n|---|---|---|---|\n");
    }
    for (listed, entry) in entries.iter().enumerate() {
        let row = format!(
            "| {} | <code>{}</code> | `{}` | {} |\n",
            entry.finding.severity.name(),
            escaped(&entry.site.label),
            entry.finding.rule.id(),
            with_code(&entry.sentence()),
        );
        if page.len() + row.len() > MAX_BYTES {
            let rest = crate::text::counted(entries.len() - listed, "more finding");
            page.push_str(&format!("\n{rest} did not fit here. The log has the full list.\n"));
            break;
        }
        page.push_str(&row);
    }
    writeln!(out, "{page}")
}

/// Escapes a message, and sets what it has in backticks as code.
fn with_code(message: &str) -> String {
    if !message.matches('`').count().is_multiple_of(2) {
        return escaped(message);
    }
    let parts = message.split('`').map(escaped).enumerate();
    parts.map(|(i, part)| if i % 2 == 1 { format!("<code>{part}</code>") } else { part }).collect()
}

fn escaped(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    for character in text.chars() {
        match character {
            '<' => escaped.push_str("&lt;"),
            '|' => escaped.push_str("&#124;"),
            // Mentions and mail addresses are linked after escapes are read; a word joiner stops that.
            '@' => escaped.push_str("@&#8288;"),
            ',' | '-' | '/' | '"' | '\'' | ';' => escaped.push(character),
            _ if character.is_ascii_punctuation() => escaped.extend(['\\', character]),
            _ => escaped.push(character),
        }
    }
    escaped
}
