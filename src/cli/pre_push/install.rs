//! `crdlint pre-push --install`.

use std::fs;
use std::path::Path;

use crate::error::Result;
use crate::source::{self, Repository, git, paths};

const HEADER: &str = "#!/bin/sh\n# Written by `crdlint pre-push --install`.\n";

/// Writes the hook, and says what it did.
pub fn install(repository: &Repository) -> Result<String> {
    // git's answer honours core.hooksPath and linked worktrees.
    let hook = git::path_from(
        repository.run(&["rev-parse", "--git-path", "hooks/pre-push"])?.trim_ascii_end(),
    );
    let hook = paths::relative(&repository.root.join(hook));
    let script = script();
    let is_ours =
        |text: String| text.starts_with(HEADER) && text.lines().count() == script.lines().count();
    if hook.symlink_metadata().is_ok() && !fs::read_to_string(&hook).is_ok_and(is_ours) {
        let hook = hook.display();
        return Err(format!("{hook} exists and is left as it is; add this line to it, before anything reads standard input:\ncrdlint pre-push \"$@\" || exit").into());
    }
    source::write_atomically(&hook, |out| out.write_all(script.as_bytes()))
        .and_then(|()| make_executable(&hook))
        .map_err(|error| format!("cannot write {}: {error}", hook.display()))?;
    Ok(format!("installed {}", hook.display()))
}

/// A graphical git client often has another PATH, so the script tries this very program first.
fn script() -> String {
    let program = std::env::current_exe()
        .map_or("crdlint".into(), |path| path.to_string_lossy().into_owned());
    let arguments = std::env::args_os().skip(1).filter(|argument| argument != "--install");
    let arguments: Vec<_> = arguments.map(|argument| quoted(&argument.to_string_lossy())).collect();
    format!(
        "{HEADER}crdlint={}\n[ -x \"$crdlint\" ] || crdlint=crdlint\nexec \"$crdlint\" {} -- \"$@\"\n",
        quoted(&program),
        arguments.join(" ")
    )
}

fn quoted(word: &str) -> String {
    let is_plain =
        !word.is_empty() && word.chars().all(|c| c.is_ascii_alphanumeric() || "-_./=".contains(c));
    if is_plain { word.into() } else { format!("'{}'", word.replace('\'', r"'\''")) }
}

#[cfg(unix)]
fn make_executable(path: &Path) -> std::io::Result<()> {
    fs::set_permissions(path, std::os::unix::fs::PermissionsExt::from_mode(0o755))
}

#[cfg(not(unix))]
fn make_executable(_: &Path) -> std::io::Result<()> {
    Ok(())
}
