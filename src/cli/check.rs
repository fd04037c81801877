//! `crdlint PATH...`.

use std::path::Path;

use super::args::CheckArgs;
use super::{COULD_NOT_RUN, output, progress, watch};
use crate::error::Result;
use crate::fix::FileFix;
use crate::run::{self, Options};
use crate::source::STDIN;
use crate::text::counted;

pub fn check(args: &CheckArgs) -> u8 {
    run(args).unwrap_or_else(|error| {
        output::present_error(error, &args.output);
        COULD_NOT_RUN
    })
}

fn run(args: &CheckArgs) -> Result<u8> {
    output::vet_files(&args.output)?;
    let mut options = args.options();
    if options.paths.is_empty() && options.stdin_filename.is_some() {
        options.paths.push(STDIN.into());
    }
    if options.paths.iter().any(|path| path == Path::new(STDIN)) {
        if args.fix || args.watch {
            return Err(String::from(
                "--fix and --watch need files; for standard input, --diff shows the corrections",
            )
            .into());
        }
        options.stdin = Some(super::read_stdin()?);
    } else if options.stdin_filename.is_some() {
        return Err(
            String::from("--stdin-filename names standard input, so add `-` to the paths").into()
        );
    }
    match (args.watch, args.fix, args.diff) {
        (true, ..) => watch::watch(&options, &args.output),
        (_, true, _) => fix(&options, args),
        (.., true) => diff(&options),
        _ => {
            options.is_last = true;
            let mut outcome = progress::showing(&options.progress, || run::check(&options))?;
            let status = output::present(&mut outcome, &args.output);
            options.let_go(outcome);
            Ok(status)
        }
    }
}

fn fix(options: &Options, args: &CheckArgs) -> Result<u8> {
    let corrections = progress::showing(&options.progress, || run::plan_fixes(options))?;
    let (mut written, mut failures) = (Vec::new(), Vec::new());
    let disk = options.disk();
    for file in corrections.files {
        match file.write(&disk) {
            Ok(()) => written.push(file),
            Err(error) => failures.push(error.to_string()),
        }
    }
    // A file that could not be written still has its mistakes.
    let mut outcome = if failures.is_empty() {
        corrections.after.unwrap_or(corrections.before)
    } else {
        run::check(options)?
    };
    outcome.failures.extend(failures);
    outcome.notices.extend((!written.is_empty()).then(|| format!("fixed {}", extent(&written))));
    Ok(output::present(&mut outcome, &args.output))
}

fn diff(options: &Options) -> Result<u8> {
    let corrections = progress::showing(&options.progress, || run::plan_fixes(options))?;
    output::print(&corrections.files.iter().map(crate::report::diff).collect::<String>())?;
    let errors_left =
        corrections.after.as_ref().unwrap_or(&corrections.before).report.summary.errors;
    output::say(
        "note: ",
        &format!(
            "--fix would correct {}, and leave {}",
            extent(&corrections.files),
            counted(errors_left, "error")
        ),
    );
    corrections.before.failures.iter().for_each(|failure| output::say("error: ", failure));
    Ok(corrections.before.exit_code())
}

fn extent(files: &[FileFix]) -> String {
    format!(
        "{} in {}",
        counted(files.iter().map(FileFix::count).sum(), "mistake"),
        counted(files.len(), "file")
    )
}
