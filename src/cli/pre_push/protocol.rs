//! What is being pushed, as git or pre-commit tells a hook, and what the remote has of it.

use std::io::{self, IsTerminal};

use crate::error::Result;
use crate::run::Push;
use crate::source::Repository;

const USUAL_DEFAULT_BRANCHES: [&str; 3] = ["HEAD", "main", "master"];

/// One ref of a push.
#[derive(Debug, PartialEq, Eq)]
struct Update {
    local: String,
    remote_ref: Option<String>,
    /// `None` where the remote lacks the ref.
    remote: Option<String>,
}

pub fn pushes(repository: &Repository, remote: Option<&str>) -> Result<Vec<Push>> {
    let variable = |name| std::env::var(name).ok().filter(|value| !value.is_empty());
    let remote = remote.map(str::to_owned).or(variable("PRE_COMMIT_REMOTE_NAME"));
    let updates = if let Some(local) =
        variable("PRE_COMMIT_TO_REF").or(variable("PRE_COMMIT_LOCAL_BRANCH"))
    {
        vec![Update {
            local,
            remote_ref: variable("PRE_COMMIT_REMOTE_BRANCH"),
            remote: variable("PRE_COMMIT_FROM_REF"),
        }]
    } else if remote.is_none() && (io::stdin().is_terminal() || variable("PRE_COMMIT").is_some()) {
        // Run by hand, it judges what `git push` would send.
        vec![Update {
            local: "HEAD".into(),
            remote_ref: None,
            remote: repository.commit("@{push}")?,
        }]
    } else {
        parse(&String::from_utf8_lossy(&crate::cli::read_stdin()?))?
    };
    let mut pushes = Vec::new();
    for update in updates {
        // A tag may name a blob or a tree, which no cluster is synced from.
        let Some(commit) = repository.commit(&update.local)? else {
            repository
                .run(&["cat-file", "-e", "--end-of-options", &update.local])
                .map_err(|_| format!("`{}` is not in this clone", update.local))?;
            continue;
        };
        let push = Push {
            base: base(repository, remote.as_deref().unwrap_or("origin"), &update, &commit)?,
            commit,
        };
        if push.base.as_ref() != Some(&push.commit) && !pushes.contains(&push) {
            pushes.push(push);
        }
    }
    Ok(pushes)
}

/// Each line is `LOCAL-REF LOCAL-ID REMOTE-REF REMOTE-ID`. Deletions are left out.
fn parse(input: &str) -> Result<Vec<Update>> {
    let id = |text: &str| text.bytes().any(|byte| byte != b'0').then(|| text.to_owned());
    let mut updates = Vec::new();
    for line in input.lines().filter(|line| !line.trim().is_empty()) {
        // The local ref may be an expression with spaces in it, so fields count from the right.
        let [remote, remote_ref, local, _] =
            line.trim_end().rsplitn(4, ' ').collect::<Vec<_>>()[..]
        else {
            return Err(String::from("standard input is not what git gives a pre-push hook; `crdlint pre-push --install` sets it up").into());
        };
        updates.extend(id(local).map(|local| Update {
            local,
            remote_ref: Some(remote_ref.into()),
            remote: id(remote),
        }));
    }
    Ok(updates)
}

fn base(
    repository: &Repository,
    remote: &str,
    update: &Update,
    commit: &str,
) -> Result<Option<String>> {
    if let Some(id) = &update.remote {
        // A force push may replace commits that were never fetched. The last fetch is then the best there is.
        let branch = update.remote_ref.as_deref().and_then(|name| name.strip_prefix("refs/heads/"));
        for name in [id.clone()]
            .into_iter()
            .chain(branch.map(|branch| format!("refs/remotes/{remote}/{branch}")))
        {
            if let Some(known) = repository.commit(&name)? {
                return Ok(Some(known));
            }
        }
    }
    for branch in USUAL_DEFAULT_BRANCHES {
        let Some(default) = repository.commit(&format!("refs/remotes/{remote}/{branch}"))? else {
            continue;
        };
        return match repository.ask(&["merge-base", &default, commit])? {
            None if repository.is_shallow()? => {
                Err(format!("the clone is too shallow to show where this branch left {remote}; run `git fetch --unshallow`").into())
            }
            fork => Ok(fork),
        };
    }
    newest_shared_commit(repository, remote, commit)
}

/// Where a commit's history leaves all that the remote is known to have.
fn newest_shared_commit(
    repository: &Repository,
    remote: &str,
    commit: &str,
) -> Result<Option<String>> {
    // A push to an address has no tracking refs of its own.
    let is_named = repository.ask(&["config", "--get", &format!("remote.{remote}.url")])?.is_some();
    let known = if is_named { format!("--remotes={remote}") } else { "--remotes".into() };
    let listed =
        repository.run(&["rev-list", "--topo-order", "--boundary", commit, "--not", &known])?;
    if listed.is_empty() {
        return Ok(Some(commit.into()));
    }
    Ok(String::from_utf8_lossy(&listed)
        .lines()
        .find_map(|line| line.strip_prefix('-'))
        .map(str::to_owned))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn zeros_of_any_length_mean_absent() {
        let updates = parse(
            "(delete) 0000 refs/heads/old abcd\nHEAD@{1 day ago} beef refs/heads/new 00000000\n",
        )
        .unwrap();
        assert_eq!(
            updates,
            [Update {
                local: "beef".into(),
                remote_ref: Some("refs/heads/new".into()),
                remote: None
            }]
        );
    }
}
