//! `crdlint pre-push`.

mod base;
mod install;
mod protocol;

use self::install::Installation;
use super::args::PrePushArgs;
use super::{COULD_NOT_RUN, output, progress};
use crate::error::Result;
use crate::report::Format;
use crate::run::{self, Options, Outcome};
use crate::source::Repository;

const SKIP: &str = "skip the check with `git push --no-verify`";

pub fn pre_push(args: &PrePushArgs) -> Result<u8> {
    let render = args.render.then(|| args.schemas.rendering());
    let options = Options {
        verbose: args.output.verbose,
        render,
        ..args.strictness.tighten(args.schemas.options())
    };
    if args.install {
        return install(&options);
    }
    let status = check(args, &options).unwrap_or_else(|error| {
        output::present_error(error, &args.output);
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

fn install(options: &Options) -> Result<u8> {
    match install::install(&Repository::of_environment()?, options)? {
        Installation::Done(account) => {
            account.lines().for_each(|line| output::say("", line));
            Ok(0)
        }
        Installation::Occupied { hook, line } => {
            let advice = "add this line to it, before anything reads standard input:";
            output::say(
                "error: ",
                &format!("{} exists and is left as it is; {advice}", hook.display()),
            );
            // On a line of its own, to be copied.
            output::say("", &line);
            Ok(COULD_NOT_RUN)
        }
    }
}

fn check(args: &PrePushArgs, options: &Options) -> Result<u8> {
    output::vet_files(&args.output)?;
    let repository = &Repository::of_environment()?;
    if let Some(warning) = install::warning_for_hook(repository) {
        output::say("warning: ", &warning);
    }
    let mut outcome = Outcome::default();
    let pushes = protocol::pushes(repository, args.remote.as_deref())?;
    let options = &Options { is_last: pushes.len() == 1, ..options.clone() };
    for push in pushes {
        outcome = outcome.merge(progress::showing(&options.progress, || {
            run::check_push(options, repository, &push)
        })?);
    }
    let has_no_news = outcome.report.summary.resources == 0
        && outcome.report.findings.is_empty()
        && outcome.notices.is_empty()
        && outcome.failures.is_empty();
    if has_no_news
        && args.output.format == Format::Pretty
        && args.output.files.is_empty()
        && !args.output.verbose
    {
        return Ok(0);
    }
    Ok(output::present(&mut outcome, &args.output))
}
