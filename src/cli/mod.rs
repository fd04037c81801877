//! The `crdlint` program.

mod args;
mod build;
mod check;
mod completions;
mod explain;
mod import;
mod kubeconform_flags;
mod manual;
mod output;
mod pre_push;
mod progress;
mod report_file;
mod watch;

use std::ffi::OsString;
use std::process::ExitCode;

use clap::Parser;

use self::args::{Cli, Command, OutputArgs};
use crate::error::Result;
use crate::source;

const COULD_NOT_RUN: u8 = 2;

/// Runs the program on this process's arguments and streams.
pub fn main() -> ExitCode {
    // A panic's own message may quote the input, which may be a Secret.
    if std::env::var_os("RUST_BACKTRACE").is_none() {
        std::panic::set_hook(Box::new(|panic| {
            let place = panic.location().map(ToString::to_string).unwrap_or_default();
            output::say("error: ", &format!("crdlint panicked at {place}"));
        }));
    }
    let arguments: Vec<_> = std::env::args_os().collect();
    ExitCode::from(match Cli::try_parse_from(&arguments) {
        Ok(cli) => dispatch(&cli).unwrap_or_else(|error| {
            output::show_error(error, cli.check.output.color);
            COULD_NOT_RUN
        }),
        Err(error) if error.use_stderr() => {
            refuse_usage(&error, &arguments);
            COULD_NOT_RUN
        }
        Err(help) => {
            let _ = help.print();
            0
        }
    })
}

fn refuse_usage(error: &clap::Error, arguments: &[OsString]) {
    let text =
        kubeconform_flags::advice(arguments).map_or(error.to_string(), |it| format!("error: {it}"));
    // It quotes arguments, which a hook or a glob takes from the names of files.
    text.lines().for_each(|line| output::say("", line));
    let reason = text.lines().next().unwrap_or_default().trim_start_matches("error: ");
    output::report_failure(reason.into(), &OutputArgs::salvaged(arguments));
}

fn dispatch(cli: &Cli) -> Result<u8> {
    match &cli.command {
        None if cli.check.build => return build::build(&cli.check),
        None => return Ok(check::check(&cli.check)),
        Some(Command::PrePush(args)) => return pre_push::pre_push(args),
        Some(Command::Explain { subject, schemas }) => {
            output::print(&explain::explain(subject.as_deref(), &schemas.options())?)?;
        }
        Some(Command::Import(args)) => import::import(args)?,
        Some(Command::Completions { shell }) => output::print(&completions::script(*shell))?,
        Some(Command::Man) => output::print_with(manual::write)?,
    }
    Ok(0)
}

fn read_stdin() -> Result<Vec<u8>> {
    let bytes = source::read_limited(std::io::stdin().lock(), Vec::new());
    Ok(bytes.map_err(|error| source::unreadable("standard input".as_ref(), &error))?)
}
