//! Revisions, read through the `git` program with no checkout.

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
    /// The top of the work tree, with links resolved.
    pub root: PathBuf,
}

impl Repository {
    pub fn containing(path: &Path) -> Result<Self> {
        let path = super::paths::absolute(path);
        let folder = path.ancestors().find(|folder| folder.is_dir()).unwrap_or(&path);
        let output = Self { root: folder.to_owned() }.output(["rev-parse", "--show-toplevel"])?;
        if !output.status.success() {
            let reason = String::from_utf8_lossy(&output.stderr);
            let reason = reason.lines().next().unwrap_or_default();
            return Err(format!("{} is in no git work tree ({reason})", folder.display()).into());
        }
        Ok(Self { root: path_from(output.stdout.trim_ascii_end()) })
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
        command
    }

    fn output(&self, arguments: impl IntoIterator<Item: AsRef<OsStr>>) -> Result<Output> {
        Ok(self
            .command()
            .args(arguments)
            .output()
            .map_err(|error| format!("cannot run git: {error}"))?)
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
        } else if self.commit(&format!("origin/{name}"))?.is_some() {
            format!("try --base origin/{name}")
        } else {
            "check its name, or fetch it with `git fetch`".into()
        };
        Err(format!("{problem}; {remedy}").into())
    }
}

#[cfg(unix)]
pub fn path_from(bytes: &[u8]) -> PathBuf {
    <OsStr as std::os::unix::ffi::OsStrExt>::from_bytes(bytes).into()
}

#[cfg(not(unix))]
pub fn path_from(bytes: &[u8]) -> PathBuf {
    Path::new(&*String::from_utf8_lossy(bytes)).components().collect()
}
