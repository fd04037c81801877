//! `--watch`.

mod inputs;

use std::io::{self, IsTerminal};
use std::path::PathBuf;
use std::sync::{Arc, mpsc};
use std::time::{Duration, SystemTime};

use notify::{Event, EventKind, RecommendedWatcher, Watcher};

use self::inputs::Inputs;
use super::args::OutputArgs;
use super::output;
use crate::error::Result;
use crate::run::{self, Options};
use crate::source::{Seen, paths};

/// An editor saves in several steps, so a check waits until files have been still this long.
const CALM: Duration = Duration::from_millis(15);
const CLEAR_SCREEN: &str = "\x1b[2J\x1b[H";

/// A changed path, or `None` where the system has lost track of changes.
type Change = Option<PathBuf>;

/// Ends only when it cannot go on. An editor's task reads the two status lines.
pub fn watch(options: &Options, args: &OutputArgs) -> Result<u8> {
    let seen = Arc::new(Seen::default());
    let options = &Options { seen: Some(seen.clone()), ..options.clone() };
    let reports: Vec<_> = args.files.iter().map(|(_, path)| paths::absolute(path)).collect();
    let (sender, changes) = mpsc::channel();
    let mut watcher = None;
    loop {
        if io::stdout().is_terminal() {
            output::print(CLEAR_SCREEN)?;
        }
        output::say("crdlint: ", "checking");
        let start = SystemTime::now();
        match run::check(options) {
            Ok(outcome) => drop(output::present(outcome, args)),
            Err(error) => output::present_error(error, args),
        }
        let inputs = Inputs::new(seen.take(), options, &reports);
        // A folder that is made again needs a new watch. The old one lasts until that stands.
        watcher.replace(start_watcher(&inputs, sender.clone())?);
        output::say("crdlint: ", "watching for changes");
        let matters = |change: &Change| change.as_ref().is_none_or(|path| inputs.include(path));
        if !inputs.have_changed_since(start) {
            changes.iter().find(matters);
        }
        while changes.recv_timeout(CALM).is_ok_and(|change| matters(&change)) {}
        changes.try_iter().for_each(drop);
    }
}

fn start_watcher(inputs: &Inputs, sender: mpsc::Sender<Change>) -> Result<RecommendedWatcher> {
    let failed = |error: notify::Error| format!("cannot watch for changes: {error}");
    let mut watcher =
        notify::recommended_watcher(move |event: notify::Result<Event>| match event {
            Ok(event) if event.need_rescan() => drop(sender.send(None)),
            Ok(event) if !matches!(event.kind, EventKind::Access(_)) => {
                event.paths.into_iter().for_each(|path| drop(sender.send(Some(path))));
            }
            _ => {}
        })
        .map_err(failed)?;
    for (folder, mode) in inputs.folders() {
        // A folder that has just gone is a change in its parent, and one that is barred was not read.
        match watcher.watch(&folder, mode) {
            Err(error) if matches!(error.kind, notify::ErrorKind::MaxFilesWatch) => {
                return Err(failed(error).into());
            }
            _ => {}
        }
    }
    Ok(watcher)
}
