//! `crdlint import`.

use std::path::Path;

use super::args::ImportArgs;
use super::output;
use crate::error::Result;
use crate::import::{self, Account, Request};
use crate::run::{self, BaselineUse, Options};
use crate::source::{Disk, STDIN, paths};

pub fn import(args: &ImportArgs) -> Result<()> {
    if args.list {
        return output::print(
            &import::project_names().into_iter().flat_map(|name| [name, "\n"]).collect::<String>(),
        );
    }
    let root = crate::config::project_root(&Disk::default(), Path::new("."));
    let options = Options {
        paths: vec![paths::relative(&root)],
        baseline: BaselineUse::Ignore,
        ..Options::default()
    };
    let mut failures = Vec::new();
    if args.charts {
        // First, since the charts' own CRDs leave fewer kinds missing.
        let account = run::with_releases(&options, |releases, charts, kubernetes| {
            import::import_charts(releases, charts, kubernetes, &root, args.update)
        })?;
        failures.extend(tell(account)?);
    }
    if !args.charts || args.missing {
        failures.extend(tell(import_crds(args, &options, &root)?)?);
    }
    if failures.is_empty() { Ok(()) } else { Err(failures.join("\n").into()) }
}

fn import_crds(args: &ImportArgs, options: &Options, root: &Path) -> Result<Account> {
    let missing = || -> Result<_> { Ok(run::check(options)?.missing_kinds.into_iter().collect()) };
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
    crate::workers::on_workers(|| import::import(&request, root))
}

/// Prints what was done, and gives back what failed.
fn tell(account: Account) -> Result<Vec<String>> {
    let lines = account.lines.iter().map(|line| format!("{}\n", crate::text::for_terminal(line)));
    output::print(&lines.collect::<String>())?;
    Ok(account.failures)
}
