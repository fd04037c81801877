//! `crdlint pre-push --install`.

use std::fs;
use std::path::Path;

use crate::error::Result;
use crate::run::{ConfigChoice, Options};
use crate::source::{self, Repository, git, paths};

const HEADER: &str = "#!/bin/sh\n# Written by `crdlint pre-push --install`.\n";

/// Writes the hook, and says what it did.
pub fn install(repository: &Repository, options: &Options) -> Result<String> {
    if let Some(path) = relative_path_in(options)
        && paths::absolute(Path::new(".")) != repository.root
    {
        let (path, top) = (path.display(), repository.root.display());
        return Err(format!(
            "git runs a hook in {top}, so install it from there, with the path from there to {path}"
        )
        .into());
    }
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

fn relative_path_in(options: &Options) -> Option<&Path> {
    let config = match &options.config {
        ConfigChoice::File(path) => Some(path),
        _ => None,
    };
    let files = options.crds.iter().chain(&options.packs).chain(config).map(Path::new);
    files.chain(options.schemas.iter().map(Path::new)).find(|path| path.is_relative())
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
