//! The commit that a pushed one is compared with.

use super::protocol::Update;
use crate::error::Result;
use crate::source::Repository;

const USUAL_DEFAULT_BRANCHES: [&str; 3] = ["HEAD", "main", "master"];

/// What this clone knows of a remote, which is a name or an address.
pub struct Remote<'a> {
    pub repository: &'a Repository,
    pub name: &'a str,
}

impl Remote<'_> {
    /// `None` for a first push.
    pub fn base(&self, update: &Update, commit: &str) -> Result<Option<String>> {
        match self.tip(update)? {
            Some(tip) => Ok(Some(self.rebased_onto(&tip, commit)?.unwrap_or(tip))),
            None => self.starting_point(commit),
        }
    }

    /// Where a commit leaves the default branch. `None` where it is pushed to that branch, or is part
    /// of it, as in a promotion to a branch that a cluster follows.
    pub fn branch_point(&self, update: &Update, commit: &str) -> Result<Option<String>> {
        let head = format!("refs/remotes/{}/HEAD", self.name);
        let default = self.repository.ask(&["symbolic-ref", "--quiet", &head])?;
        let Some(target) =
            update.remote_ref.as_deref().and_then(|it| it.strip_prefix("refs/heads/"))
        else {
            return Ok(None);
        };
        let is_default = match default {
            Some(default) => default == format!("refs/remotes/{}/{target}", self.name),
            None => USUAL_DEFAULT_BRANCHES.contains(&target),
        };
        match self.default_branch()?.filter(|_| !is_default) {
            Some(default) => Ok(self
                .repository
                .ask(&["merge-base", &default, commit])?
                .filter(|it| it != commit)),
            None => Ok(None),
        }
    }

    /// The commit that the push replaces.
    fn tip(&self, update: &Update) -> Result<Option<String>> {
        let Some(id) = &update.remote else { return Ok(None) };
        let branch = update.remote_ref.as_deref().and_then(|name| name.strip_prefix("refs/heads/"));
        match (self.repository.commit(id)?, branch) {
            // A force push may replace commits that were never fetched. The last fetch is then the best there is.
            (None, Some(branch)) => self.fetched(branch),
            (known, _) => Ok(known),
        }
    }

    fn fetched(&self, branch: &str) -> Result<Option<String>> {
        Ok(self.repository.commit(&format!("refs/remotes/{}/{branch}", self.name))?)
    }

    fn default_branch(&self) -> Result<Option<String>> {
        USUAL_DEFAULT_BRANCHES.iter().find_map(|name| self.fetched(name).transpose()).transpose()
    }

    /// Where a rebased branch now starts. What the default branch gained meanwhile is no change of its own.
    fn rebased_onto(&self, tip: &str, commit: &str) -> Result<Option<String>> {
        if self.repository.is_ancestor(tip, commit)? {
            return Ok(None);
        }
        let Some(default) = self.default_branch()? else { return Ok(None) };
        Ok(match self.repository.ask(&["merge-base", &default, commit])? {
            Some(start) if start != commit && !self.repository.is_ancestor(&start, tip)? => {
                Some(start)
            }
            _ => None,
        })
    }

    /// Where a new branch left the default one.
    fn starting_point(&self, commit: &str) -> Result<Option<String>> {
        let Some(default) = self.default_branch()? else { return self.newest_shared(commit) };
        match self.repository.ask(&["merge-base", &default, commit])? {
            None if self.repository.is_shallow()? => Err(format!(
                "the clone is too shallow to show where this branch left {}; run `git fetch --unshallow`",
                self.name
            )
            .into()),
            start => Ok(start),
        }
    }

    /// Where a commit's history leaves all that the remote is known to have.
    fn newest_shared(&self, commit: &str) -> Result<Option<String>> {
        let own = format!("--remotes={}", self.name);
        // An address has no tracking refs, nor has a fork that was just added. The other remotes stand in.
        let is_fetched = !self.repository.run(&["rev-parse", &own])?.is_empty();
        let known = if is_fetched { &own } else { "--remotes" };
        let listed = self.repository.run(&[
            "rev-list",
            "--topo-order",
            "--boundary",
            commit,
            "--not",
            known,
        ])?;
        if listed.is_empty() {
            // Where only another remote has the commit, it may be this one's first.
            return Ok((is_fetched || !self.is_named()?).then(|| commit.into()));
        }
        let listed = String::from_utf8_lossy(&listed);
        Ok(listed.lines().find_map(|line| line.strip_prefix('-')).map(str::to_owned))
    }

    fn is_named(&self) -> Result<bool> {
        Ok(self
            .repository
            .ask(&["config", "--get", &format!("remote.{}.url", self.name)])?
            .is_some())
    }
}
