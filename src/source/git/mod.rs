//! Revisions, read through the `git` program with no checkout.

mod blobs;
mod diff;
mod revision;

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};

pub use diff::Change;
pub use revision::Revision;

use crate::error::Result;

#[derive(Clone, Debug)]
pub struct Repository {
    /// The top of the work tree, with links resolved. A bare repository is its own top.
    pub root: PathBuf,
    /// Where git would not find it from `root`.
    git_dir: Option<PathBuf>,
}

impl Repository {
    pub fn containing(path: &Path) -> Result<Self> {
        let path = super::paths::absolute(path);
        let folder = path.ancestors().find(|folder| folder.is_dir()).unwrap_or(&path);
        let here = Self { root: folder.to_owned(), git_dir: None };
        let root = printed_path(here.command().args(["rev-parse", "--show-toplevel"]))?
            .map_err(|reason| format!("{} is in no git work tree ({reason})", folder.display()))?;
        Ok(Self { root, git_dir: None })
    }

    /// The repository that git runs a hook for. It may be bare, or named by `--git-dir`.
    pub fn of_hook() -> Result<Self> {
        let ask = |option| printed_path(Command::new("git").args(["rev-parse", option]));
        let git_dir = ask("--absolute-git-dir")?
            .map_err(|reason| format!("there is no git repository here ({reason})"))?;
        let root = ask("--show-toplevel")?.unwrap_or_else(|_| git_dir.clone());
        Ok(Self { root, git_dir: Some(git_dir) })
    }

    pub fn command(&self) -> Command {
        let mut command = Command::new("git");
        // A partial clone would otherwise fetch what it lacks, and a check never uses the network.
        command
            .current_dir(&self.root)
            .env("GIT_NO_LAZY_FETCH", "1")
            .env("GIT_OPTIONAL_LOCKS", "0");
        // A hook's own settings would tie every command to the folder that the hook began in.
        command.env_remove("GIT_DIR").env_remove("GIT_WORK_TREE").stdin(Stdio::null());
        command.envs(self.git_dir.iter().map(|git_dir| ("GIT_DIR", git_dir)));
        command
    }

    fn output(&self, arguments: impl IntoIterator<Item: AsRef<OsStr>>) -> Result<Output> {
        output_of(self.command().args(arguments))
    }

    /// What a command prints. Its failure is an error.
    pub fn run(&self, arguments: &[&str]) -> Result<Vec<u8>> {
        let output = self.output(arguments)?;
        if output.status.success() {
            return Ok(output.stdout);
        }
        let reason = String::from_utf8_lossy(&output.stderr);
        Err(format!("git {} failed: {}", arguments.first().unwrap_or(&""), reason.trim()).into())
    }

    /// What a command prints, or `None` where it answers no.
    pub fn ask(&self, arguments: &[&str]) -> Result<Option<String>> {
        let output = self.output(arguments)?;
        Ok(output
            .status
            .success()
            .then(|| String::from_utf8_lossy(&output.stdout).trim().to_owned()))
    }

    /// The id of the commit that a name leads to, if this clone has it.
    pub fn commit(&self, name: &str) -> Result<Option<String>> {
        self.ask(&[
            "rev-parse",
            "--verify",
            "--quiet",
            "--end-of-options",
            &format!("{name}^{{commit}}"),
        ])
    }

    pub fn is_shallow(&self) -> Result<bool> {
        Ok(self.ask(&["rev-parse", "--is-shallow-repository"])?.as_deref() == Some("true"))
    }

    pub fn is_ancestor(&self, earlier: &str, later: &str) -> Result<bool> {
        Ok(self.ask(&["merge-base", "--is-ancestor", earlier, later])?.is_some())
    }

    /// Where `HEAD` left `name`.
    pub fn merge_base(&self, name: &str) -> Result<String> {
        let commit = self.commit(name)?;
        if let Some(commit) = &commit
            && let Some(base) = self.ask(&["merge-base", commit, "HEAD"])?
        {
            return Ok(base);
        }
        let problem = match commit {
            Some(_) => format!("the base `{name}` has no commit in common with HEAD"),
            None => format!("the base `{name}` is not in this clone"),
        };
        let remedy = if self.is_shallow()? {
            "the clone is shallow: run `git fetch --unshallow`, or set `fetch-depth: 0` on actions/checkout".into()
        } else if let Some((start, _)) = name.split_once("..") {
            format!("--base takes one revision and no range: try --base {start}")
        } else if commit.is_some() {
            "name the branch that this one started from, or use --base-dir".into()
        } else if self.commit(&format!("origin/{name}"))?.is_some() {
            format!("try --base origin/{name}")
        } else {
            "check its name, or fetch it with `git fetch`".into()
        };
        Err(format!("{problem}; {remedy}").into())
    }
}

fn output_of(command: &mut Command) -> Result<Output> {
    Ok(command.output().map_err(|error| format!("cannot run git: {error}"))?)
}

/// The path that a command prints, or the first line of its complaint.
fn printed_path(command: &mut Command) -> Result<std::result::Result<PathBuf, String>> {
    let Output { status, stdout, stderr } = output_of(command)?;
    Ok(if status.success() {
        Ok(path_from(stdout.strip_suffix(b"\n").unwrap_or(&stdout)))
    } else {
        Err(String::from_utf8_lossy(&stderr).lines().next().unwrap_or_default().into())
    })
}

#[cfg(unix)]
pub fn path_from(bytes: &[u8]) -> PathBuf {
    <OsStr as std::os::unix::ffi::OsStrExt>::from_bytes(bytes).into()
}

#[cfg(not(unix))]
pub fn path_from(bytes: &[u8]) -> PathBuf {
    Path::new(&*String::from_utf8_lossy(bytes)).components().collect()
}
