//! One line for each finding, as editors read it.

use std::io::{self, Write};

use super::Report;
use super::position::{Position, Positions};
use super::recognize::INCOMPLETE_RUN;
use crate::text::for_terminal;

pub fn write(report: &Report, failures: &[String], out: &mut dyn Write) -> io::Result<()> {
    let mut positions = Positions::default();
    for finding in &report.findings {
        let Position { mut line, mut column } = positions.start(&finding.location);
        let mut aside = String::new();
        // An editor would jump to that line of the file, which has no such line.
        if finding.location.source.is_rendered {
            aside = format!(" (line {line} of the rendered text)");
            (line, column) = (1, 1);
        }
        let help = finding.help.as_ref().map(|help| format!("; {help}")).unwrap_or_default();
        let text = format!(
            "{}:{line}:{column}: {}: {}{aside}{help} [{}]",
            finding.location.source.path.display(),
            finding.severity.name(),
            finding.message,
            finding.rule.id(),
        );
        writeln!(out, "{}", for_terminal(&text))?;
    }
    if !failures.is_empty() {
        // In the shape of a finding, which is all that an editor's matcher reads.
        writeln!(out, "crdlint:1:1: error: the run is incomplete [{INCOMPLETE_RUN}]")?;
    }
    Ok(())
}
