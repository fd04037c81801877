//! Fetches some paths of a git repository.

use std::path::{Component, Path};

use tempfile::TempDir;

use crate::error::Result;
use crate::source::{self, paths, program};

/// A stranger's links stay plain files, and its files keep their bytes.
const SETTINGS: [&str; 3] =
    ["core.symlinks=false", "core.autocrlf=false", "advice.detachedHead=false"];
const MAX_LINKS: usize = 1000;

pub struct Checkout {
    pub folder: TempDir,
    pub commit: String,
    /// Those that were asked for, and then those that links in them lead to.
    pub paths: Vec<String>,
}

/// Checks out `paths`, or else everything, of one revision.
pub fn checkout(url: &str, revision: &str, paths: &[String]) -> Result<Checkout> {
    // The copy must name its objects as the remote does, whatever the user's default is.
    match checkout_into(scratch(url, "sha1")?, url, revision, paths) {
        Err(error) if error.to_string().contains("mismatched algorithms") => {
            checkout_into(scratch(url, "sha256")?, url, revision, paths)
        }
        result => result,
    }
}

fn checkout_into(folder: TempDir, url: &str, revision: &str, paths: &[String]) -> Result<Checkout> {
    let git = |arguments: &[&str]| run(folder.path(), arguments);
    let refusal = |reason| format!("cannot fetch `{revision}` from {url}: {reason}");
    let wanted = match git(&[
        "fetch",
        "--quiet",
        "--depth=1",
        "--filter=blob:none",
        "--end-of-options",
        "origin",
        revision,
    ]) {
        Ok(_) => "FETCH_HEAD",
        // A server gives a commit only for its full id, and some not even then.
        Err(_) if revision.len() >= 7 && revision.bytes().all(|byte| byte.is_ascii_hexdigit()) => {
            git(&["fetch", "--quiet", "--tags", "--filter=blob:none", "origin"])
                .map_err(refusal)?;
            revision
        }
        Err(reason) => return Err(refusal(reason).into()),
    };
    let commit =
        git(&["rev-parse", "--verify", &format!("{wanted}^{{commit}}")]).map_err(refusal)?;
    let mut paths = paths.to_vec();
    paths.extend(link_targets(folder.path(), &commit, &paths).map_err(refusal)?);
    if !paths.is_empty() {
        let patterns: Vec<_> = paths.iter().map(|path| format!("/{path}")).collect();
        let arguments = ["sparse-checkout", "set", "--no-cone"]
            .into_iter()
            .chain(patterns.iter().map(String::as_str));
        git(&arguments.collect::<Vec<_>>()).map_err(refusal)?;
    }
    git(&["checkout", "--quiet", "--detach", &commit]).map_err(refusal)?;
    Ok(Checkout { folder, commit, paths })
}

/// The manifests and folders of the repository that the links at or below `paths` lead to.
fn link_targets(
    folder: &Path,
    commit: &str,
    paths: &[String],
) -> std::result::Result<Vec<String>, String> {
    let (mut targets, mut pending) = (Vec::new(), paths.to_vec());
    while !pending.is_empty() && targets.len() < MAX_LINKS {
        let mut arguments = vec!["--literal-pathspecs", "ls-tree", "-r", "-z", commit, "--"];
        arguments.extend(pending.iter().map(String::as_str));
        let listed = run(folder, &arguments)?;
        pending.clear();
        let links =
            listed.split('\0').filter_map(|it| it.strip_prefix("120000 blob ")?.split_once('\t'));
        for (id, link) in links.take(MAX_LINKS) {
            let written = run(folder, &["cat-file", "blob", id])?;
            let target = paths::normalized(&Path::new(link).with_file_name(written));
            let is_inside = target.components().all(|part| matches!(part, Component::Normal(_)));
            let may_hold_crds = source::is_manifest_name(&target) || target.extension().is_none();
            let target = target.to_string_lossy().replace('\\', "/");
            if is_inside && may_hold_crds && !target.is_empty() && !targets.contains(&target) {
                targets.push(target.clone());
                pending.push(target);
            }
        }
    }
    Ok(targets)
}

/// The tag of the newest release, among those that begin with `prefix`.
pub fn newest_release(url: &str, prefix: &str) -> Result<Option<String>> {
    let listed = run(scratch(url, "sha1")?.path(), &["ls-remote", "--tags", "--refs", "origin"]);
    let listed = listed.map_err(|reason| format!("cannot list the releases of {url}: {reason}"))?;
    let tags = listed.lines().filter_map(|line| Some(line.split_once("refs/tags/")?.1));
    let releases = tags.filter_map(|tag| {
        release(tag).filter(|(own, _)| *own == prefix).map(|(_, numbers)| (numbers, tag))
    });
    Ok(releases.max().map(|(_, tag)| tag.to_owned()))
}

/// The prefix and numbers of a tag such as `v1.2.3` or `api/v1.2.3`. A pre-release is none.
pub fn release(tag: &str) -> Option<(&str, [u64; 3])> {
    let prefix = tag.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.');
    let numbers: Vec<_> =
        tag[prefix.len()..].split('.').map(|number| number.parse().ok()).collect::<Option<_>>()?;
    Some((prefix.strip_suffix('v').unwrap_or(prefix), numbers.try_into().ok()?))
}

fn scratch(url: &str, hash: &str) -> Result<TempDir> {
    let folder =
        tempfile::tempdir().map_err(|error| format!("cannot make a temporary folder: {error}"))?;
    run(folder.path(), &["init", "--quiet", "--template=", &format!("--object-format={hash}")])?;
    run(folder.path(), &["remote", "add", "--", "origin", url])?;
    Ok(folder)
}

fn run(folder: &Path, arguments: &[&str]) -> std::result::Result<String, String> {
    let mut command = program::fetching_git();
    command.current_dir(folder).env("GIT_LFS_SKIP_SMUDGE", "1").env("LC_ALL", "C");
    // Inside a hook, these would point every command at the user's own repository.
    for variable in
        ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY"]
    {
        command.env_remove(variable);
    }
    command.args(SETTINGS.iter().flat_map(|setting| ["-c", setting])).args(arguments);
    let output = command.output().map_err(|error| format!("cannot run git: {error}"))?;
    let text = |bytes| String::from_utf8_lossy(bytes).trim().to_owned();
    if output.status.success() {
        return Ok(text(&output.stdout));
    }
    // A warning, such as that a server cannot filter, is not why git failed.
    let said = text(&output.stderr);
    let reasons: Vec<_> = said.lines().filter(|line| !line.starts_with("warning:")).collect();
    Err(if reasons.is_empty() {
        "git failed, and gave no reason".into()
    } else {
        reasons.join("\n")
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_full_version_is_a_release() {
        assert_eq!(release("v1.10.2"), Some(("", [1, 10, 2])));
        assert_eq!(release("api/v0.3.1"), Some(("api/", [0, 3, 1])));
        for tag in ["v1.2.3-rc.1", "v1.2", "main"] {
            assert_eq!(release(tag), None, "{tag}");
        }
    }
}
