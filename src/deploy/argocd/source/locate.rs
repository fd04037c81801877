//! Where a source's `path` leads, and what to say where it leads nowhere.
//!
//! Upstream: util/app/path/path.go in Argo CD.

use std::path::{Path, PathBuf};

use super::SourceBuild;
use crate::deploy::Reason;
use crate::deploy::argocd::setting::Setting;
use crate::deploy::kustomize::FILE_NAMES;
use crate::deploy::sources::{is_default_branch, similar};
use crate::finding::{Finding, Rule};
use crate::source::{Absence, Entry, Files, paths};
use crate::tree::Node;

pub const OTHER_REVISION: &str = "the revision that `targetRevision` names may have it";

pub struct Found {
    pub root: PathBuf,
    /// With its links followed.
    pub folder: PathBuf,
}

/// Whether a revision is one that the checked files are on their way to. Any other may hold other files.
pub fn follows_default_branch(source: Node, key: &str) -> bool {
    let revision = Setting::at(source, &[key]).text();
    revision.is_some_and(|it| is_default_branch(it.trim_start_matches("refs/heads/")))
}

/// A path from the repository's real root, unless it leaves the repository.
pub fn inside(files: &dyn Files, root: &Path, path: &str) -> Option<PathBuf> {
    let real = files.real_folder(&paths::normalized(&root.join(path)));
    real.starts_with(root).then_some(real)
}

impl SourceBuild<'_, '_> {
    /// The real root of a source's repository, if it is this one.
    pub(super) fn root(&self, source: Node, evidence: Option<&str>) -> Result<PathBuf, Reason> {
        let url = Setting::at(source, &["repoURL"]).text().ok_or(Reason::Placeholder)?;
        let root = (self.root_of)(url, evidence).ok_or(Reason::OtherSource)?;
        Ok(self.files().real_folder(&root))
    }

    pub(super) fn locate(&mut self, source: Node, path: Node) -> Option<Found> {
        let text = Setting::of(path).text();
        let (root, text) = match (self.root(source, text), text) {
            (Ok(root), Some(text)) => (root, text),
            (Ok(_), None) => {
                self.leave_out(path, Reason::Placeholder);
                return None;
            }
            (Err(reason), _) => {
                self.leave_out(source.get("repoURL").unwrap_or(source), reason);
                return None;
            }
        };
        let folder = inside(self.files(), &root, text).filter(|_| !text.starts_with('/'));
        let Some(folder) = folder else {
            let message = format!("{} is not a path within the repository", path.show());
            let help = "write the way from the repository's top, with no `/` before it";
            self.build.findings.push(Finding::error(Rule::InvalidValue, path, message).help(help));
            return None;
        };
        self.inputs.folders.push(folder.clone());
        match self.files().entry(&folder) {
            // A submodule that is not checked out leaves an empty folder.
            Ok(Entry::Folder) if !self.is_hollow(&folder) => return Some(Found { root, folder }),
            Ok(Entry::File | Entry::Stream) => {
                let message = format!("{} is a file, where Argo CD needs a folder", path.show());
                let help = "name its folder, and choose the file with `directory.include`";
                self.build
                    .findings
                    .push(Finding::error(Rule::MissingFile, path, message).help(help));
            }
            _ if (self.is_needed)(&folder.join(FILE_NAMES[0])) => {
                self.report_missing(source, path, &folder)
            }
            _ => {
                self.inputs.is_passed_over = true;
                self.leave_out(path, Reason::Absent);
            }
        }
        None
    }

    fn is_hollow(&self, folder: &Path) -> bool {
        // The last question may start git.
        self.kustomization_in(folder).is_none()
            && self.files().list(folder).is_empty()
            && self.files().absence(folder) == Some(Absence::Submodule)
    }

    /// `entry` names `missing` in the repository of `source`.
    pub(super) fn report_missing(&mut self, source: Node, entry: Node, missing: &Path) {
        let message = format!("{} does not exist in this repository", entry.show());
        let mut finding = Finding::error(Rule::MissingFile, entry, message);
        let otherwise = "add it, or correct the path; Argo CD cannot build without it";
        finding = finding.help(similar(self.files(), missing).unwrap_or(otherwise.into()));
        match self.files().absence(missing) {
            Some(Absence::Ignored) => {
                finding.downgrade("git ignores it, so something else may put it in the repository");
                self.leave_out(entry, Reason::Generated);
            }
            Some(absence) => {
                let message = format!("{} is not checked out, so it is not checked", entry.show());
                finding =
                    Finding::warning(Rule::MissingFile, entry, message).help(absence.explanation());
                self.leave_out(entry, Reason::NotCheckedOut);
            }
            None if !follows_default_branch(source, "targetRevision") => {
                finding.downgrade(OTHER_REVISION);
                self.leave_out(entry, Reason::Absent);
            }
            None => self.leave_out(entry, Reason::Absent),
        }
        self.build.findings.push(finding);
    }
}
