//! `crdlint pre-push --install`.

use std::fs;
use std::path::{Path, PathBuf};

use sha2::{Digest, Sha256};

use crate::error::Result;
use crate::run::{ConfigChoice, Options};
use crate::source::{Destination, Repository, paths};

const HEADER: &str = "#!/bin/sh\n# Written by `crdlint pre-push --install`.\n";
/// Starts the hook's last line, which tells whether anyone has edited the lines above it.
const CHECKSUM: &str = "# Checksum: ";
const FALLBACK: &str = r#"[ -x "$crdlint" ] || crdlint=crdlint"#;
/// git gives the refs once, so the line reads them into a file that it and the hook both open.
const SAVE_INPUT: &str =
    r#"refs=$(mktemp) && cat >"$refs" && exec <"$refs" 9<"$refs" && rm "$refs""#;
/// A line that leaves no input for the commands after it.
const GREEDY_LINE: &str = r#"crdlint pre-push "$@" || exit"#;

pub enum Installation {
    /// With an account of what was done.
    Done(String),
    /// The user has a hook there, and can add this line to it.
    Occupied { hook: PathBuf, line: String },
}

pub fn install(repository: &Repository, options: &Options) -> Result<Installation> {
    if let Some(path) = relative_path_in(options)
        && paths::absolute(Path::new(".")) != repository.root
    {
        let (path, top) = (path.display(), repository.root.display());
        return Err(format!(
            "git runs a hook in {top}, so install it from there, with the path from there to {path}"
        )
        .into());
    }
    let hook = paths::relative(&repository.hook_path("pre-push")?);
    if hook.symlink_metadata().is_ok()
        && !fs::read_to_string(&hook).is_ok_and(|it| is_unedited(&it))
    {
        return Ok(Installation::Occupied { hook, line: shared_line(&arguments()) });
    }
    Destination::named(&hook)
        .and_then(|destination| destination.replace(|out| out.write_all(script().as_bytes())))
        .and_then(|()| make_executable(&hook))
        .map_err(|error| format!("cannot write {}: {error}", hook.display()))?;
    let mut account = format!("installed {}", hook.display());
    if is_for_every_repository(repository, &hook)? {
        account.push_str("\nnote: git's global core.hooksPath names that folder, so the hook runs in every repository");
    }
    Ok(Installation::Done(account))
}

/// Warns of a hook in which crdlint takes the refs away from a later command, such as git-lfs.
pub fn warning_for_hook(repository: &Repository) -> Option<String> {
    let hook = paths::relative(&repository.hook_path("pre-push").ok()?);
    let text = fs::read_to_string(&hook).ok()?;
    let commands = text.lines().map(str::trim).filter(|it| !it.is_empty() && !it.starts_with('#'));
    commands.skip_while(|line| *line != GREEDY_LINE).nth(1)?;
    Some(format!(
        "the commands after crdlint in {} get no input, so git-lfs would upload nothing; replace crdlint's line with: {}",
        hook.display(),
        shared_line("pre-push")
    ))
}

/// The line for a hook that runs other commands too.
fn shared_line(arguments: &str) -> String {
    format!(r#"{SAVE_INPUT} && crdlint {arguments} -- "$@" <&9 || exit"#)
}

fn is_for_every_repository(repository: &Repository, hook: &Path) -> Result<bool> {
    let local = repository.ask(&["config", "--local", "--includes", "core.hooksPath"])?;
    let git_dir = repository.ask(&["rev-parse", "--git-common-dir"])?.unwrap_or_default();
    let own = [repository.root.clone(), repository.root.join(git_dir)];
    Ok(local.is_none()
        && !own.iter().any(|folder| paths::absolute(hook).starts_with(paths::absolute(folder))))
}

fn is_unedited(hook: &str) -> bool {
    match hook.rsplit_once(CHECKSUM) {
        Some((body, sum)) => sum.trim_end() == checksum(body),
        None => hook.strip_prefix(HEADER).is_some_and(is_without_checksum),
    }
}

/// The hook of release 0.1.0 has none, so every word of it must be one that it could have written.
fn is_without_checksum(body: &str) -> bool {
    let [program, FALLBACK, call] = body.lines().collect::<Vec<_>>()[..] else { return false };
    let arguments =
        call.strip_prefix(r#"exec "$crdlint" "#).and_then(|it| it.strip_suffix(r#" -- "$@""#));
    // Outside its quotes there are only plain words.
    let is_literal = |text: &str| {
        let bare = text.split('\'').step_by(2);
        bare.flat_map(str::chars).all(|c| is_plain(c) || c == ' ' || c == '\\')
    };
    program.strip_prefix("crdlint=").is_some_and(is_literal) && arguments.is_some_and(is_literal)
}

fn checksum(body: &str) -> String {
    Sha256::digest(body)[..8].iter().map(|byte| format!("{byte:02x}")).collect()
}

fn relative_path_in(options: &Options) -> Option<&Path> {
    let config = match &options.config {
        ConfigChoice::File(path) => Some(path),
        _ => None,
    };
    let files = options
        .crds
        .iter()
        .chain(&options.packs)
        .chain(&options.policies)
        .chain(config)
        .map(Path::new);
    files.chain(options.schemas.iter().map(Path::new)).find(|path| path.is_relative())
}

/// A graphical git client often has another PATH, so the script tries this very program first.
fn script() -> String {
    let program = std::env::current_exe()
        .map_or("crdlint".into(), |path| path.to_string_lossy().into_owned());
    let (program, arguments) = (quoted(&program), arguments());
    let body =
        format!("{HEADER}crdlint={program}\n{FALLBACK}\nexec \"$crdlint\" {arguments} -- \"$@\"\n");
    format!("{body}{CHECKSUM}{}\n", checksum(&body))
}

/// This command line without `--install`, for a shell.
fn arguments() -> String {
    let arguments = std::env::args_os().skip(1).filter(|argument| argument != "--install");
    arguments.map(|argument| quoted(&argument.to_string_lossy())).collect::<Vec<_>>().join(" ")
}

fn quoted(word: &str) -> String {
    if !word.is_empty() && word.chars().all(is_plain) {
        return word.into();
    }
    format!("'{}'", word.replace('\'', r"'\''"))
}

fn is_plain(character: char) -> bool {
    character.is_ascii_alphanumeric() || "-_./=".contains(character)
}

#[cfg(unix)]
fn make_executable(path: &Path) -> std::io::Result<()> {
    fs::set_permissions(path, std::os::unix::fs::PermissionsExt::from_mode(0o755))
}

#[cfg(not(unix))]
fn make_executable(_: &Path) -> std::io::Result<()> {
    Ok(())
}
