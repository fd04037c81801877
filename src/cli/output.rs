//! Where a run's words go: the report to standard output and files, all else to standard error.

use std::fs::OpenOptions;
use std::io::{self, IsTerminal, Write};
use std::path::Path;

use clap::ColorChoice;

use super::args::OutputArgs;
use crate::error::{Error, Result};
use crate::report::{self, Format, for_terminal};
use crate::run::Outcome;
use crate::source::{self, paths};

/// Writes everything that a run has to say, and returns its exit status.
pub fn present(outcome: &Outcome, args: &OutputArgs) -> Result<u8> {
    outcome.trace.iter().for_each(|(file, what)| say("", &format!("{}: {what}", file.display())));
    let options = report::Options { colour: false, root: paths::repository_root(Path::new(".")) };
    let report = &outcome.report;
    let for_screen =
        report::Options { colour: wants_colour(args.color, &io::stdout()), ..options.clone() };
    // "No problems" would mislead a reader where nothing could be checked.
    let has_nothing_to_show =
        !outcome.failures.is_empty() && report.summary.resources == 0 && report.findings.is_empty();
    if !(has_nothing_to_show && matches!(args.format, Format::Pretty | Format::Github)) {
        print_with(|out| report.write(args.format, &for_screen, out))?;
    }
    for (format, path) in &args.files {
        write_file(path, |out| report.write(*format, &options, out))?;
    }
    if let Some(path) = std::env::var_os("GITHUB_STEP_SUMMARY")
        .filter(|path| args.format == Format::Github && !has_nothing_to_show && !path.is_empty())
    {
        let file = OpenOptions::new().append(true).create(true).open(&path);
        file.and_then(|mut file| report.write_job_summary(&options, &mut file))
            .map_err(|error| unwritable(path.as_ref(), &error))?;
    }
    outcome.notices.iter().for_each(|notice| say_lines("note: ", notice));
    outcome.failures.iter().for_each(|failure| say_lines("error: ", failure));
    Ok(outcome.exit_code())
}

fn write_file(path: &Path, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
    // A device or a pipe must be written to, not replaced.
    let written = if path.exists() && !path.is_file() {
        OpenOptions::new().write(true).open(path).and_then(|mut stream| write(&mut stream))
    } else {
        source::write_atomically(path, write)
    };
    written.map_err(|error| unwritable(path, &error))
}

fn unwritable(path: &Path, error: &io::Error) -> Error {
    format!("cannot write {}: {error}", path.display()).into()
}

/// Writes to standard output. A reader that has gone is no failure, so the verdict stands.
pub fn print_with(write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
    let mut out = io::stdout().lock();
    match write(&mut out).and_then(|()| out.flush()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(format!("cannot write the output: {error}").into())
        }
        _ => Ok(()),
    }
}

pub fn print(text: &str) -> Result<()> {
    print_with(|out| out.write_all(text.as_bytes()))
}

/// One line on standard error.
pub fn say(prefix: &str, text: &str) {
    let _ = io::stderr().write_all(format!("{prefix}{}\n", for_terminal(text)).as_bytes());
}

/// A message that may quote a program's own lines.
fn say_lines(prefix: &str, text: &str) {
    let prefixes = std::iter::once(prefix).chain(std::iter::repeat("  | "));
    prefixes.zip(text.lines()).for_each(|(prefix, line)| say(prefix, line));
}

pub fn show_error(error: Error, colour: ColorChoice) {
    match error {
        Error::Message(message) => say_lines("error: ", &message),
        Error::Located(finding) => {
            let options =
                report::Options { colour: wants_colour(colour, &io::stderr()), root: None };
            let _ = report::write_obstacle(*finding, &options, &mut io::stderr());
        }
    }
}

fn wants_colour(choice: ColorChoice, stream: &impl IsTerminal) -> bool {
    let is_set = |name| std::env::var_os(name).is_some_and(|value| !value.is_empty());
    match choice {
        ColorChoice::Always => true,
        ColorChoice::Never => false,
        ColorChoice::Auto => {
            stream.is_terminal()
                && !is_set("NO_COLOR")
                && std::env::var_os("TERM").is_none_or(|term| term != "dumb")
        }
    }
}
