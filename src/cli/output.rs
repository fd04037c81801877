//! Where a run's words go: the report to standard output and files, all else to standard error.

use std::fs::OpenOptions;
use std::io::{self, IsTerminal, Write};
use std::path::Path;

use clap::ColorChoice;

use super::COULD_NOT_RUN;
use super::args::OutputArgs;
use super::report_file::ReportFile;
use crate::error::{Error, Result};
use crate::report::{self, Format};
use crate::run::Outcome;
use crate::source::paths;
use crate::text::for_terminal;

/// Refuses a report's file before any work is done, and before `--fix` changes anything.
pub fn vet_files(args: &OutputArgs) -> Result<()> {
    for (_, path) in &args.files {
        ReportFile::at(path).map_err(|error| unwritable(path, &error))?;
    }
    Ok(())
}

/// Writes everything that a run has to say, and returns its exit status.
pub fn present(outcome: &Outcome, args: &OutputArgs) -> u8 {
    outcome.trace.iter().for_each(|(file, what)| say("", &format!("{}: {what}", file.display())));
    let unwritten = write_reports(outcome, args);
    outcome.notices.iter().for_each(|notice| say_lines("note: ", notice));
    outcome.failures.iter().chain(&unwritten).for_each(|failure| say_lines("error: ", failure));
    if unwritten.is_empty() { outcome.exit_code() } else { COULD_NOT_RUN }
}

/// Says why a run stopped, to the person and in every report that was asked for.
pub fn present_error(error: Error, args: &OutputArgs) {
    let failure = match &error {
        Error::Message(message) => message.clone(),
        Error::Located(finding) => report::obstacle_line(finding),
    };
    show_error(error, args.color);
    report_failure(failure, args);
}

/// Puts a failure that the person has been told of in the reports, so that none from an earlier
/// run passes for this one's.
pub fn report_failure(failure: String, args: &OutputArgs) {
    let outcome = Outcome::of_failure(failure);
    let unwritten = write_reports(&outcome, args);
    let news = unwritten.iter().filter(|reason| !outcome.failures.contains(reason));
    news.for_each(|reason| say_lines("error: ", reason));
}

/// Writes as many of the reports as it can, and says why it could not write the others.
fn write_reports(outcome: &Outcome, args: &OutputArgs) -> Vec<String> {
    let options = report::Options { colour: false, root: paths::repository_root(Path::new(".")) };
    let mut unwritten = Vec::new();
    let report = &outcome.report;
    let has_only_failures =
        !outcome.failures.is_empty() && report.summary.resources == 0 && report.findings.is_empty();
    // A person reads those on standard error.
    if !(has_only_failures && args.format == Format::Pretty) {
        let colour = wants_colour(args.color, &io::stdout());
        let for_screen = report::Options { colour, ..options.clone() };
        let printed = print_with(|out| outcome.write(args.format, &for_screen, out));
        unwritten.extend(printed.err().map(|error| error.to_string()));
    }
    for (format, path) in &args.files {
        let written = ReportFile::at(path)
            .and_then(|file| file.write(|out| outcome.write(*format, &options, out)));
        unwritten.extend(written.err().map(|error| unwritable(path, &error)));
    }
    let summary = std::env::var_os("GITHUB_STEP_SUMMARY").filter(|path| !path.is_empty());
    if let (Format::Github, Some(path)) = (args.format, summary) {
        let file = OpenOptions::new().append(true).create(true).open(&path);
        let written = file.and_then(|mut file| outcome.write_job_summary(&options, &mut file));
        unwritten.extend(written.err().map(|error| unwritable(path.as_ref(), &error)));
    }
    unwritten
}

fn unwritable(path: &Path, error: &io::Error) -> String {
    format!("cannot write {}: {error}", path.display())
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
