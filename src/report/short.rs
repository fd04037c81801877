//! One line for each finding, as editors read it.

use std::io::{self, Write};

use super::Report;
use super::escape::for_terminal;
use super::position::{Position, Positions};

pub fn write(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    let mut positions = Positions::default();
    for finding in &report.findings {
        let Position { line, column } = positions.start(&finding.location);
        let help = finding.help.as_ref().map(|help| format!("; {help}")).unwrap_or_default();
        let text = format!(
            "{}:{line}:{column}: {}: {}{help} [{}]",
            finding.location.source.path.display(),
            finding.severity.name(),
            finding.message,
            finding.rule.id(),
        );
        writeln!(out, "{}", for_terminal(&text))?;
    }
    Ok(())
}
