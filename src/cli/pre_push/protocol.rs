//! What is being pushed, as git or pre-commit tells a hook.

use std::io::{self, IsTerminal};

use super::base::Remote;
use crate::cli::output;
use crate::error::Result;
use crate::run::Push;
use crate::source::Repository;

/// One ref of a push.
#[derive(Debug, PartialEq, Eq)]
pub struct Update {
    local: String,
    pub remote_ref: Option<String>,
    /// `None` where the remote lacks the ref.
    pub remote: Option<String>,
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
    } else if io::stdin().is_terminal() || remote.is_none() && variable("PRE_COMMIT").is_some() {
        // Run by hand, it judges what `git push` would send.
        vec![Update {
            local: "HEAD".into(),
            remote_ref: None,
            remote: repository.commit("@{push}")?,
        }]
    } else {
        let input = crate::cli::read_stdin()?;
        // git always names the remote.
        if input.is_empty() && remote.is_none() {
            let advice = "run it from a terminal, or use `crdlint --base @{push}`";
            output::say(
                "note: ",
                &format!("no ref came on standard input, so nothing is checked; {advice}"),
            );
        }
        parse(&String::from_utf8_lossy(&input))?
    };
    let remote = Remote { repository, name: remote.as_deref().unwrap_or("origin") };
    let mut pushes = Vec::new();
    for update in updates {
        // A tag may name a blob or a tree, which no cluster is synced from.
        let Some(commit) = repository.commit(&update.local)? else {
            repository
                .run(&["cat-file", "-e", "--end-of-options", &update.local])
                .map_err(|_| format!("`{}` is not in this clone", update.local))?;
            continue;
        };
        let base = remote.base(&update, &commit)?;
        let branch_point = remote.branch_point(&update, &commit)?;
        let is_repeat = |push: &Push| {
            push.commit == commit && push.base == base && push.branch_point == branch_point
        };
        if base.as_ref() != Some(&commit) && !pushes.iter().any(is_repeat) {
            let target =
                update.remote_ref.and_then(|name| Some(name.splitn(3, '/').nth(2)?.into()));
            pushes.push(Push { target, commit, base, branch_point });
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
