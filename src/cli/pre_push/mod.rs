//! `crdlint pre-push`.

mod base;
mod install;
mod protocol;

use super::args::PrePushArgs;
use super::{COULD_NOT_RUN, output, progress};
use crate::error::Result;
use crate::report::Format;
use crate::run::{self, Options, Outcome};
use crate::source::Repository;

const SKIP: &str = "skip the check with `git push --no-verify`";

pub fn pre_push(args: &PrePushArgs) -> Result<u8> {
    let repository = Repository::of_hook()?;
    let options =
        Options { verbose: args.output.verbose, ..args.strictness.tighten(args.schemas.options()) };
    if args.install {
        output::say("", &install::install(&repository, &options)?);
        return Ok(0);
    }
    let status = check(args, &options, &repository).unwrap_or_else(|error| {
        output::show_error(error, args.output.color);
        COULD_NOT_RUN
    });
    match status {
        0 => {}
        COULD_NOT_RUN => output::say(
            "note: ",
            &format!("the push is stopped unchecked; put that right, or {SKIP}"),
        ),
        _ => output::say("note: ", &format!("the push is stopped; commit a correction, or {SKIP}")),
    }
    Ok(status)
}

fn check(args: &PrePushArgs, options: &Options, repository: &Repository) -> Result<u8> {
    let mut outcome = Outcome::default();
    for push in protocol::pushes(repository, args.remote.as_deref())? {
        outcome = outcome.merge(progress::showing(&options.progress, || {
            run::check_push(options, repository, &push)
        })?);
    }
    let has_no_news = outcome.report.summary.resources == 0
        && outcome.report.findings.is_empty()
        && outcome.failures.is_empty();
    if has_no_news
        && args.output.format == Format::Pretty
        && args.output.files.is_empty()
        && !args.output.verbose
    {
        return Ok(0);
    }
    output::present(&outcome, &args.output)
}
