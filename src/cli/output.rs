//! Where a run's words go: the report to standard output and files, all else to standard error.

use std::collections::BTreeSet;
use std::fs::OpenOptions;
use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};

use clap::ColorChoice;

use super::args::OutputArgs;
use super::report_file::ReportFile;
use crate::error::{Error, Result};
use crate::report::{self, Format};
use crate::run::Outcome;
use crate::source::paths;
use crate::text::for_terminal;

/// Refuses a report's file before any work is done, and before `--fix` changes anything.
pub fn vet_files(args: &OutputArgs) -> Result<()> {
    let mut seen = BTreeSet::new();
    for (_, path) in &args.files {
        let file = ReportFile::at(path).map_err(|error| unwritable(path, &error))?;
        if let ReportFile::File(destination) = file
            && !seen.insert(destination.path().to_owned())
        {
            let path = path.display();
            return Err(
                format!("--output names {path} twice; give each report its own file").into()
            );
        }
    }
    Ok(())
}

/// Writes everything that a run has to say, and returns its exit status.
pub fn present(outcome: &mut Outcome, args: &OutputArgs) -> u8 {
    outcome.trace.iter().for_each(|(file, what)| say("", &format!("{}: {what}", file.display())));
    write_reports(outcome, args);
    if let Some(coverage) =
        outcome.coverage.as_ref().filter(|_| !matches!(args.format, Format::Pretty | Format::Json))
    {
        let _ = report::coverage_tree::write(coverage, &mut io::stderr());
    }
    outcome.notices.iter().for_each(|notice| say_lines("note: ", notice));
    outcome.failures.iter().for_each(|failure| say_lines("error: ", failure));
    outcome.exit_code()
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
    let mut outcome = Outcome::of_failure(failure);
    write_reports(&mut outcome, args);
    outcome.failures[1..].iter().for_each(|reason| say_lines("error: ", reason));
}

/// Writes as many of the reports as it can. One that it cannot write is a failure of the run.
fn write_reports(outcome: &mut Outcome, args: &OutputArgs) {
    let options = report::Options { colour: false, root: paths::repository_root(Path::new(".")) };
    let (mut files, mut streams) = (Vec::new(), Vec::new());
    for (format, path) in &args.files {
        match ReportFile::at(path) {
            Ok(file @ ReportFile::File(_)) => files.push((*format, path, file)),
            Ok(stream) => streams.push((*format, path, stream)),
            Err(error) => add_failure(outcome, unwritable(path, &error)),
        }
    }
    let write_each = |targets: &[(Format, &PathBuf, ReportFile)], outcome: &mut Outcome| {
        for (format, path, target) in targets {
            if let Err(error) = target.write(|out| outcome.write(*format, &options, out)) {
                add_failure(outcome, unwritable(path, &error));
            }
        }
    };
    // Files come first, because only they can be corrected if a later report fails.
    let known = outcome.failures.len();
    write_each(&files, outcome);
    print_report(outcome, args, &options);
    write_each(&streams, outcome);
    write_job_summary(outcome, args, &options);
    if outcome.failures.len() > known {
        write_each(&files, outcome);
    }
}

fn add_failure(outcome: &mut Outcome, failure: String) {
    if !outcome.failures.contains(&failure) {
        outcome.failures.push(failure);
    }
}

fn print_report(outcome: &mut Outcome, args: &OutputArgs, options: &report::Options) {
    let report = &outcome.report;
    let has_only_failures =
        !outcome.failures.is_empty() && report.summary.resources == 0 && report.findings.is_empty();
    // A person reads those on standard error.
    if has_only_failures && args.format == Format::Pretty {
        return;
    }
    let colour = wants_colour(args.color, &io::stdout());
    let for_screen = report::Options { colour, ..options.clone() };
    if let Err(error) = print_with(|out| outcome.write(args.format, &for_screen, out)) {
        add_failure(outcome, error.to_string());
    }
}

fn write_job_summary(outcome: &mut Outcome, args: &OutputArgs, options: &report::Options) {
    let summary = std::env::var_os("GITHUB_STEP_SUMMARY").filter(|path| !path.is_empty());
    let (Format::Github, Some(path)) = (args.format, summary) else { return };
    let file = OpenOptions::new().append(true).create(true).open(&path);
    if let Err(error) = file.and_then(|mut file| outcome.write_job_summary(options, &mut file)) {
        add_failure(outcome, unwritable(path.as_ref(), &error));
    }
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
