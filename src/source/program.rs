//! The one place where a program is started. Nothing in a checked repository chooses what runs.

use std::env;
use std::process::{Command, Stdio};

/// The `core.hooksPath` of every git command.
pub const NO_HOOKS: &str = "/dev/null";

/// Settings through which git would run a command of a repository's choice.
const GIT_SETTINGS: [(&str, &str); 4] = [
    // Ordinary committed files can make up a bare repository, with a config of its own.
    ("safe.bareRepository", "explicit"),
    ("core.fsmonitor", "false"),
    ("core.hooksPath", NO_HOOKS),
    ("protocol.ext.allow", "never"),
];

/// A program on the user's `PATH`, with no input.
#[allow(clippy::disallowed_methods)]
pub fn command(name: &str) -> Command {
    let mut command = Command::new(name);
    // An entry such as `.` or `node_modules/.bin` leads into the repository.
    if let Some(path) = env::var_os("PATH")
        && env::split_paths(&path).any(|folder| folder.is_relative())
    {
        let absolute = env::split_paths(&path).filter(|folder| folder.is_absolute());
        let path = env::join_paths(absolute).unwrap_or_default();
        // An empty `PATH` stands for the working directory.
        command.env("PATH", if path.is_empty() { "/nonexistent".into() } else { path });
    }
    command.stdin(Stdio::null());
    command
}

/// git for `import`, which may fetch.
pub fn fetching_git() -> Command {
    let mut git = command("git");
    for (key, value) in GIT_SETTINGS {
        git.arg("-c").arg(format!("{key}={value}"));
    }
    git
}

/// git for a check, which neither uses the network nor writes.
pub fn git() -> Command {
    let mut git = fetching_git();
    // A partial clone would otherwise fetch what it lacks. Before 2.45, only the second stops it.
    git.env("GIT_NO_LAZY_FETCH", "1").env("GIT_ALLOW_PROTOCOL", "");
    git.env("GIT_OPTIONAL_LOCKS", "0");
    git
}
