//! `crdlint import`.

use std::path::Path;

use super::args::ImportArgs;
use super::output;
use crate::error::Result;
use crate::import::{self, Request};
use crate::run::{self, BaselineUse, Options};
use crate::source::{Disk, STDIN, paths};

pub fn import(args: &ImportArgs) -> Result<()> {
    if args.list {
        return output::print(
            &import::project_names().into_iter().flat_map(|name| [name, "\n"]).collect::<String>(),
        );
    }
    let root = crate::config::project_root(&Disk::default(), Path::new("."));
    let missing = || -> Result<_> {
        let options = Options {
            paths: vec![paths::relative(&root)],
            baseline: BaselineUse::Ignore,
            ..Options::default()
        };
        Ok(run::check(&options)?.missing_kinds.into_iter().collect())
    };
    let request = Request {
        sources: args.sources.clone(),
        reference: args.reference.clone(),
        paths: args.paths.clone(),
        stdin: args
            .sources
            .iter()
            .any(|source| source == STDIN)
            .then(super::read_stdin)
            .transpose()?,
        missing: args.missing.then(missing).transpose()?,
        update: args.update,
    };
    let account = run::on_workers(|| import::import(&request, &root))?;
    output::print(
        &account
            .lines
            .iter()
            .map(|line| format!("{}\n", crate::text::for_terminal(line)))
            .collect::<String>(),
    )?;
    if account.failures.is_empty() { Ok(()) } else { Err(account.failures.join("\n").into()) }
}
