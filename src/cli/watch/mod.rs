//! `--watch`.

mod inputs;

use std::collections::BTreeSet;
use std::io::{self, IsTerminal};
use std::path::PathBuf;
use std::sync::{Arc, mpsc};
use std::time::{Duration, SystemTime};

use notify::{Event, EventKind, RecommendedWatcher, Watcher};

use self::inputs::Inputs;
use super::args::OutputArgs;
use super::output;
use crate::error::Result;
use crate::run::{self, Next, Options};
use crate::source::{Seen, paths};

/// An editor saves in several steps, so a check waits until files have been still this long.
const CALM: Duration = Duration::from_millis(5);
const CLEAR_SCREEN: &str = "\x1b[2J\x1b[H";

/// A changed path, or `None` where the system has lost track of changes.
type Change = Option<PathBuf>;

/// Ends only when it cannot go on. An editor's task reads the two status lines.
pub fn watch(options: &Options, args: &OutputArgs) -> Result<u8> {
    let seen = Arc::new(Seen::default());
    let options = &Options { seen: Some(seen.clone()), ..options.clone() };
    let reports: Vec<_> = args.files.iter().map(|(_, path)| paths::absolute(path)).collect();
    let (sender, changes) = mpsc::channel();
    let mut waiter = Waiter {
        options,
        seen: &seen,
        reports: &reports,
        sender,
        changes,
        watched: None,
        is_stale: true,
        start: SystemTime::now(),
    };
    waiter.announce_check()?;
    loop {
        let mut failure = None;
        let ended = run::watch(options, |mut outcome| {
            output::present(&mut outcome, args);
            waiter.wait().unwrap_or_else(|error| {
                failure = Some(error);
                Next::Anew
            })
        });
        if let Some(error) = failure {
            return Err(error);
        }
        if let Err(error) = ended {
            output::present_error(error, args);
            waiter.wait()?;
        }
    }
}

struct Waiter<'a> {
    options: &'a Options,
    seen: &'a Seen,
    reports: &'a [PathBuf],
    sender: mpsc::Sender<Change>,
    changes: mpsc::Receiver<Change>,
    watched: Option<(Inputs<'a>, RecommendedWatcher)>,
    /// A folder that is made again needs a new watch.
    is_stale: bool,
    /// That of the latest check.
    start: SystemTime,
}

impl Waiter<'_> {
    fn announce_check(&mut self) -> Result<()> {
        if io::stdout().is_terminal() {
            output::print(CLEAR_SCREEN)?;
        }
        output::say("crdlint: ", "checking");
        self.start = SystemTime::now();
        Ok(())
    }

    /// From the end of one report to the start of the next check.
    fn wait(&mut self) -> Result<Next> {
        let unwatched = match &mut self.watched {
            Some((inputs, _)) if !self.is_stale => inputs.add(self.seen.take()),
            _ => Some(self.seen.take()),
        };
        let mut has_missed_a_change = false;
        if let Some(paths) = unwatched {
            let inputs = Inputs::new(paths, self.options, self.reports);
            // The old watch lasts until the new one stands.
            let watcher = start_watcher(&inputs, self.sender.clone())?;
            has_missed_a_change = inputs.have_changed_since(self.start);
            self.watched = Some((inputs, watcher));
        }
        output::say("crdlint: ", "watching for changes");
        let edited = if has_missed_a_change { None } else { self.next_edits() };
        if edited.is_none() {
            self.changes.try_iter().for_each(drop);
        }
        self.is_stale = edited.is_none();
        self.announce_check()?;
        Ok(edited.map_or(Next::Anew, Next::Edited))
    }

    /// Waits for a change. `None` where it is more than an edit to plain manifests.
    fn next_edits(&self) -> Option<Vec<PathBuf>> {
        let (inputs, _) = self.watched.as_ref()?;
        let matters = |change: &Change| change.as_ref().is_none_or(|path| inputs.include(path));
        let mut changed = BTreeSet::from_iter(self.changes.iter().find(matters));
        while let Some(change) = self.changes.recv_timeout(CALM).ok().filter(matters) {
            changed.insert(change);
        }
        changed.extend(self.changes.try_iter().filter(matters));
        changed
            .into_iter()
            .map(|change| change.filter(|path| inputs.is_plain_manifest(path)))
            .collect()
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
