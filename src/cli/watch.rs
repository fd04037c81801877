//! `--watch`.

use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};
use std::sync::mpsc;
use std::time::Duration;

use notify::{Event, EventKind, RecursiveMode, Watcher};

use super::args::OutputArgs;
use super::output;
use crate::config;
use crate::error::Result;
use crate::run::{self, Base, ConfigChoice, Options};
use crate::source::{self, paths};

/// An editor saves in several steps, so a check waits until files have been still this long.
const CALM: Duration = Duration::from_millis(80);
/// Extensions of packs, of the lock file and of a chart's helpers.
const OTHER_INPUTS: [&str; 3] = ["toml", "lock", "tpl"];
const CLEAR_SCREEN: &str = "\x1b[2J\x1b[H";

/// Ends only when it cannot go on. An editor's task reads the two status lines.
pub fn watch(options: &Options, args: &OutputArgs) -> Result<u8> {
    let failed = |error: notify::Error| format!("cannot watch for changes: {error}");
    let reports: Vec<_> = args.files.iter().map(|(_, path)| paths::absolute(path)).collect();
    let (sender, changes) = mpsc::channel();
    let mut watcher = notify::recommended_watcher(move |event: notify::Result<Event>| {
        if event.is_ok_and(|event| matters(&event, &reports)) {
            let _ = sender.send(());
        }
    })
    .map_err(failed)?;
    for (folder, mode) in watched(options) {
        watcher.watch(&folder, mode).map_err(failed)?;
    }
    loop {
        if io::stdout().is_terminal() {
            output::print(CLEAR_SCREEN)?;
        }
        output::say("crdlint: ", "checking");
        match run::check(options) {
            Ok(outcome) => drop(output::present(outcome, args)),
            Err(error) => output::present_error(error, args),
        }
        output::say("crdlint: ", "watching for changes");
        changes.recv().map_err(|_| String::from("the watch has ended"))?;
        while changes.recv_timeout(CALM).is_ok() {}
    }
}

/// Folders, not files, since an editor replaces the file that it saves.
fn watched(options: &Options) -> Vec<(PathBuf, RecursiveMode)> {
    let here = [PathBuf::from(".")];
    let checked = if options.paths.is_empty() { &here[..] } else { &options.paths };
    let base = options
        .base
        .iter()
        .filter_map(|base| if let Base::Folder(folder) = base { Some(folder) } else { None });
    let config = if let ConfigChoice::File(path) = &options.config { Some(path) } else { None };
    let given = checked.iter().chain(&options.crds).chain(&options.packs).chain(base).chain(config);
    let given = given.cloned().chain(options.schemas.iter().map(PathBuf::from));
    let disk = options.disk();
    let root = config::project_root(&disk, &checked[0]);
    let configs =
        checked.iter().filter_map(|path| config::find_above(&disk, path, source::CONFIG_FILE));
    let steering = configs.chain([root.clone()]).map(|folder| folder.join(source::CONFIG_FILE));
    let mut folders: Vec<_> = given
        .chain(steering)
        .chain([root.join(source::STATE_FOLDER)])
        .filter_map(folder_of)
        .collect();
    // Of two watches on one folder the later holds, so the wider goes last.
    folders.sort_by_key(|(_, mode)| *mode == RecursiveMode::Recursive);
    folders
}

fn folder_of(path: PathBuf) -> Option<(PathBuf, RecursiveMode)> {
    let path = paths::absolute(&path);
    if path.is_dir() {
        return Some((path, RecursiveMode::Recursive));
    }
    path.parent()
        .filter(|folder| folder.is_dir())
        .map(|folder| (folder.to_owned(), RecursiveMode::NonRecursive))
}

fn matters(event: &Event, reports: &[PathBuf]) -> bool {
    let is_input = |path: &Path| {
        let is_folder = path.extension().is_none()
            && !path.is_file()
            && !path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."));
        source::is_of_interest(path)
            || is_folder
            || path.ends_with(".gitignore")
            || OTHER_INPUTS.iter().any(|extension| path.extension() == Some(extension.as_ref()))
    };
    let is_ours = |path: &PathBuf| reports.contains(path) || path.iter().any(|part| part == ".git");
    !matches!(event.kind, EventKind::Access(_))
        && event.paths.iter().any(|path| is_input(path) && !is_ours(path))
}
