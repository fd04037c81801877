//! Revisions, read through the `git` program with no checkout.

mod blobs;
mod checkout;
mod diff;
mod export;
pub mod lfs;
mod revision;

use std::collections::BTreeSet;
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

pub(super) use checkout::Checkouts;
pub use checkout::{Absence, absent_submodules};
pub use diff::{Change, Changes};
pub use revision::Revision;

use super::{paths, program};

/// An error says what git could not do, and gives the remedy.
type Result<T> = std::result::Result<T, String>;

const SUBMODULE_MODE: &[u8] = b"160000";
const REFETCH: &str = "run `git fetch --refetch --no-filter`, or clone without a filter";

#[derive(Clone, Debug)]
pub struct Repository {
    /// The top of the work tree, with links resolved. A bare repository is its own top.
    pub root: PathBuf,
    /// Where git would not find it from `root`.
    git_dir: Option<PathBuf>,
}

impl Repository {
    pub fn containing(path: &Path) -> Result<Self> {
        let path = paths::absolute(path);
        let folder = path.ancestors().find(|folder| folder.is_dir()).unwrap_or(&path);
        let folder = paths::resolved(folder);
        // No commit can hold a `.git`, so git never starts in a folder of a stranger's making.
        let top = paths::repository_root(&folder);
        // A hook gets `GIT_DIR` alone, which would make any folder the top.
        let is_set = |name| std::env::var_os(name).is_some();
        if (is_set("GIT_WORK_TREE") || is_set("GIT_DIR") && top.is_none())
            && let Ok(named) = Self::of_environment()
            && folder.starts_with(&named.root)
        {
            return Ok(named);
        }
        let refusal = |reason| format!("{} is in no git work tree ({reason})", folder.display());
        let top = top.ok_or_else(|| refusal("neither it nor a folder above has a .git".into()))?;
        let root = printed_path(Self::at(&top).command().args(["rev-parse", "--show-toplevel"]))?;
        Ok(Self::at(&root.map_err(refusal)?))
    }

    /// The work tree whose `.git` is in `top`.
    pub fn at(top: &Path) -> Self {
        Self { root: top.to_owned(), git_dir: None }
    }

    /// The repository that git runs a hook for. It may be bare, or named by `--git-dir`.
    pub fn of_environment() -> Result<Self> {
        let ask = |option| {
            let mut git = program::git();
            // Outside a work tree, the user has gone into a bare repository on purpose.
            if paths::repository_root(Path::new(".")).is_none() {
                git.args(["-c", "safe.bareRepository=all"]);
            }
            printed_path(git.args(["rev-parse", option]))
        };
        let git_dir = ask("--absolute-git-dir")?
            .map_err(|reason| format!("there is no git repository here ({reason})"))?;
        let root = ask("--show-toplevel")?.unwrap_or_else(|_| git_dir.clone());
        Ok(Self { root, git_dir: Some(git_dir) })
    }

    /// The submodule at a path from the top, if it is checked out.
    fn submodule(&self, folder: &Path) -> Option<Self> {
        let top = self.root.join(folder);
        (top.join(".git").exists() && paths::resolved(&top) == top).then(|| Self::at(&top))
    }

    fn command(&self) -> Command {
        let mut command = program::git();
        command.current_dir(&self.root);
        // A hook's own settings would tie every command to the folder that the hook began in.
        command.env_remove("GIT_DIR").env_remove("GIT_WORK_TREE").env_remove("GIT_INDEX_FILE");
        if let Some(git_dir) = &self.git_dir {
            command.env("GIT_DIR", git_dir);
            if *git_dir != self.root {
                command.env("GIT_WORK_TREE", &self.root);
            }
        }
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
        let name = arguments.iter().find(|word| !word.starts_with('-') && !word.contains('='));
        let mut message = format!("git {} failed: {}", name.unwrap_or(&""), reason.trim());
        if self.ask(&["config", "--get-regexp", r"^remote\..*\.promisor$"])?.is_some() {
            message.push_str(&format!("\nthis is a partial clone; {REFETCH}"));
        }
        Err(message)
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

    /// Whether the index holds a file or a link, in any case, since a file system may ignore that.
    pub fn tracks(&self, path: &Path) -> Result<bool> {
        let folder = paths::resolved(path.parent().unwrap_or(path));
        let mut pathspec = OsString::from(":(literal,icase)");
        pathspec.push(folder.join(path.file_name().unwrap_or_default()));
        let mut git = self.command();
        git.args(["--no-literal-pathspecs", "ls-files", "--error-unmatch", "--"]);
        // Only 1 says that it is not there.
        let status = output_of(git.arg(pathspec))?.status;
        Ok(status.code() != Some(1))
    }

    /// All that the index holds, from the top.
    pub fn tracked(&self) -> Result<BTreeSet<PathBuf>> {
        Ok(entries(&self.run(&["ls-files", "-z"])?).map(path_from).collect())
    }

    /// Where git looks for a hook. It honours `core.hooksPath` and linked worktrees.
    pub fn hook_path(&self, name: &str) -> Result<PathBuf> {
        let output = self.run(&["config", "--type=path", "--get-all", "-z", "core.hooksPath"])?;
        let mut values: Vec<_> = entries(&output).collect();
        // The last value wins, but crdlint's own override comes after the user's.
        values.pop_if(|last| *last == program::NO_HOOKS.as_bytes());
        let folder = match values.last() {
            Some(configured) => path_from(configured),
            None => {
                let git_dir = self.run(&["rev-parse", "--git-common-dir"])?;
                path_from(git_dir.trim_ascii_end()).join("hooks")
            }
        };
        Ok(self.root.join(folder).join(name))
    }

    pub fn is_shallow(&self) -> Result<bool> {
        Ok(self.ask(&["rev-parse", "--is-shallow-repository"])?.as_deref() == Some("true"))
    }

    pub fn is_ancestor(&self, earlier: &str, later: &str) -> Result<bool> {
        Ok(self.ask(&["merge-base", "--is-ancestor", earlier, later])?.is_some())
    }

    /// The commit that `name` leads to, with a remedy where this clone lacks it.
    pub fn exact_base(&self, name: &str) -> Result<String> {
        match self.commit(name)? {
            Some(commit) => Ok(commit),
            None => Err(self.unusable_base(name, None)?),
        }
    }

    /// Where `HEAD` left `name`.
    pub fn merge_base(&self, name: &str) -> Result<String> {
        let commit = self.exact_base(name)?;
        match self.ask(&["merge-base", &commit, "HEAD"])? {
            Some(base) => Ok(base),
            None => Err(self.unusable_base(name, Some(&commit))?),
        }
    }

    fn unusable_base(&self, name: &str, commit: Option<&str>) -> Result<String> {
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
        Ok(format!("{problem}; {remedy}"))
    }
}

/// What a command prints with `-z`, which ends each entry with a zero.
fn entries(output: &[u8]) -> impl Iterator<Item = &[u8]> {
    output.split_inclusive(|byte| *byte == 0).filter_map(|entry| entry.strip_suffix(b"\0"))
}

fn output_of(command: &mut Command) -> Result<Output> {
    command.output().map_err(|error| format!("cannot run git: {error}"))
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
