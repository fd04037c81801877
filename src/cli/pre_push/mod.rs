//! `crdlint pre-push`.

mod install;
mod protocol;

use std::path::Path;

use super::args::PrePushArgs;
use super::{output, progress};
use crate::error::Result;
use crate::report::Format;
use crate::run::{self, Options, Outcome};
use crate::source::Repository;

pub fn pre_push(args: &PrePushArgs) -> Result<u8> {
    let repository = Repository::containing(Path::new("."))?;
    if args.install {
        output::say("", &install::install(&repository)?);
        return Ok(0);
    }
    let options =
        Options { verbose: args.output.verbose, ..args.strictness.tighten(args.schemas.options()) };
    let mut outcome = Outcome::default();
    for push in protocol::pushes(&repository, args.remote.as_deref())? {
        outcome = outcome.merge(progress::showing(&options.progress, || {
            run::check_push(&options, &repository, &push)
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
    if outcome.exit_code() == 1 {
        outcome.notices.push("the push is stopped; commit a correction, or skip the check with `git push --no-verify`".into());
    }
    output::present(&outcome, &args.output)
}
