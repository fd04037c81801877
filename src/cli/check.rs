//! `crdlint PATH...`.

use std::path::Path;

use super::args::CheckArgs;
use super::{output, progress};
use crate::error::Result;
use crate::run::{self, STDIN};
use crate::source;

pub fn check(args: &CheckArgs) -> Result<u8> {
    let mut options = args.options();
    if options.paths.is_empty() && options.stdin_filename.is_some() {
        options.paths.push(STDIN.into());
    }
    if options.paths.iter().any(|path| path == Path::new(STDIN)) {
        let bytes = source::read_limited(std::io::stdin().lock(), Vec::new());
        options.stdin =
            Some(bytes.map_err(|error| source::unreadable(Path::new("standard input"), &error))?);
    } else if options.stdin_filename.is_some() {
        return Err(
            String::from("--stdin-filename names standard input, so add `-` to the paths").into()
        );
    }
    let outcome = progress::showing(&options.progress, || run::check(&options))?;
    output::present(&outcome, &args.output)
}
