//! What a path in a kustomization leads to, and what to say where it leads nowhere.
//!
//! Upstream: api/internal/loader/fileloader.go, api/internal/git/repospec.go.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::Reader;
use super::settings::string;
use crate::deploy::kustomize::build::notes::Notes;
use crate::deploy::kustomize::build::{FILE_NAMES, LeftOut, Reason, failure};
use crate::finding::{Finding, Location, Rule};
use crate::source::{Absence, Entry, Ignored, ReadError, is_stand_in, paths, unreadable};
use crate::text::{code, nearest, quoted};
use crate::tree::Node;

/// Past so many findings, no similar name is looked for.
const SUGGESTED: usize = 20;

pub enum Included {
    File(PathBuf),
    /// The file of a folder, by the folder's real path.
    Kustomization(Arc<Path>),
}

#[derive(Clone)]
pub enum Unread {
    LeftOut(Reason),
    Missing(PathBuf),
    NoKustomization(PathBuf),
    NotAFile,
    AbsoluteFolder,
    Unreadable(ReadError),
}

type Explanation = (Option<Finding>, Option<Reason>);

impl Reader<'_> {
    /// The file or the folder that an entry of `resources` or the like names.
    pub fn locate(&self, folder: &Path, entry: Node) -> Result<Included, Unread> {
        let text = string(entry);
        match self.file(folder, &text) {
            Ok(path) => Ok(Included::File(path)),
            Err(unread) if text.is_empty() => Err(unread),
            Err(_) if is_repository(&text) => Err(Unread::LeftOut(Reason::Remote)),
            Err(Unread::NotAFile) if Path::new(&*text).is_absolute() => Err(Unread::AbsoluteFolder),
            Err(Unread::NotAFile) => {
                let folder = self.files.real_folder(&paths::normalized(&folder.join(&*text)));
                let mut files = FILE_NAMES.iter().map(|name| folder.join(name));
                match files.find(|file| self.files.is_file(file)) {
                    Some(file) => Ok(Included::Kustomization(file.into())),
                    None => Err(Unread::NoKustomization(folder)),
                }
            }
            Err(unread) => Err(unread),
        }
    }

    pub fn file(&self, folder: &Path, text: &str) -> Result<PathBuf, Unread> {
        if has_prefix(text, "https://") || has_prefix(text, "http://") {
            return Err(Unread::LeftOut(Reason::Remote));
        }
        let path = paths::normalized(&folder.join(text));
        match self.files.entry(&path) {
            Ok(Entry::File) => Ok(path),
            Ok(_) => Err(Unread::NotAFile),
            Err(_) if text.contains("${") || text.contains("{{") => {
                Err(Unread::LeftOut(Reason::Placeholder))
            }
            Err(_) => Err(Unread::Missing(path)),
        }
    }

    pub fn bytes(&self, folder: &Path, text: &str) -> Result<Vec<u8>, Unread> {
        let path = paths::relative(&self.file(folder, text)?);
        match self.files.read(&path) {
            Ok(content) if content.is_outside => Err(Unread::LeftOut(Reason::Outside)),
            Ok(content) if is_stand_in(&content.bytes) => Err(Unread::LeftOut(Reason::Filtered)),
            Ok(content) => Ok(content.bytes),
            Err(error) => {
                let message = unreadable(&path, &error);
                Err(Unread::Unreadable(ReadError::Io { kind: error.kind(), message }))
            }
        }
    }

    /// Notes why an entry of the kustomization `file` gives nothing.
    pub fn explain(&self, unread: &Unread, entry: Node, file: &Path, notes: &mut Notes) {
        let missing = |message: String| Finding::error(Rule::MissingFile, entry, message);
        let (finding, reason) = match unread {
            Unread::LeftOut(reason) => (None, Some(*reason)),
            Unread::Missing(path) => self.explain_missing(path, entry, file, notes),
            Unread::NoKustomization(folder) => {
                match self.files.absence(&folder.join(FILE_NAMES[0])) {
                    Some(absence @ (Absence::Submodule | Absence::Sparse)) => {
                        not_checked_out(entry, absence)
                    }
                    _ => {
                        let message =
                            format!("the folder {} has no kustomization.yaml", entry.show());
                        (
                            Some(
                                missing(message)
                                    .help("add one there, or list the folder's files here"),
                            ),
                            None,
                        )
                    }
                }
            }
            Unread::NotAFile => {
                let finding = missing("this is not a file".into());
                (Some(finding.help("name a file; a folder cannot stand here")), None)
            }
            Unread::AbsoluteFolder => {
                let help = "write the way to it from this kustomization's folder";
                (Some(failure(entry, "Kustomize takes no absolute path to a folder", help)), None)
            }
            Unread::Unreadable(error) => {
                let other =
                    || failure(entry, error.to_string(), "make it readable, or remove this entry");
                (Some(Finding::of_unreadable(error).unwrap_or_else(other)), None)
            }
        };
        notes.findings.extend(finding);
        let location = Location::of_value(entry);
        notes.left_out.extend(reason.map(|reason| LeftOut { location, reason }));
    }

    fn explain_missing(&self, path: &Path, entry: Node, file: &Path, notes: &Notes) -> Explanation {
        let absence = self.files.absence(path);
        if let Some(absence @ (Absence::Submodule | Absence::Sparse)) = absence {
            return not_checked_out(entry, absence);
        }
        let text = string(entry);
        // A literal that has slipped among a generator's files has its value after the `=`.
        let message = match text.split_once('=') {
            Some(_) => "the file that this entry names does not exist".into(),
            None => format!("{} does not exist", quoted(&text)),
        };
        if notes.findings.len() < SUGGESTED
            && let Some(name) = self.similar_file(path, file)
        {
            let help = format!("did you mean {}?", code(&name));
            return (Some(Finding::error(Rule::MissingFile, entry, message).help(help)), None);
        }
        // Beside a chart, a kustomization is there to rework what Helm will print into that file.
        if self.files.is_file(&file.with_file_name("Chart.yaml")) {
            return (None, Some(Reason::Generated));
        }
        if absence == Some(Absence::Ignored) {
            let finding = Finding::warning(Rule::MissingFile, entry, message);
            return (Some(finding.help(Absence::Ignored.explanation())), Some(Reason::Generated));
        }
        let finding = Finding::error(Rule::MissingFile, entry, message);
        (Some(finding.help("add the file, or remove this entry")), None)
    }

    fn similar_file(&self, path: &Path, kustomization: &Path) -> Option<String> {
        let own = kustomization.parent()?;
        let folder = path.parent().filter(|folder| folder.starts_with(own))?;
        let names = self.listings.get(folder.to_owned(), || {
            let files = self.files.walk(folder, Ignored::Keep).files;
            let files = files.iter().filter(|file| file.parent() == Some(folder));
            Arc::new(
                files.filter_map(|file| Some(file.file_name()?.to_str()?.to_owned())).collect(),
            )
        });
        Some(
            nearest(path.file_name()?.to_str()?, names.iter().map(String::as_str))?.word.to_owned(),
        )
    }
}

fn not_checked_out(entry: Node, absence: Absence) -> Explanation {
    let message = format!("{} is not checked out, so it is not checked", entry.show());
    let finding = Finding::warning(Rule::MissingFile, entry, message).help(absence.explanation());
    (Some(finding), Some(Reason::NotCheckedOut))
}

fn has_prefix(text: &str, prefix: &str) -> bool {
    text.get(..prefix.len()).is_some_and(|start| start.eq_ignore_ascii_case(prefix))
}

/// Whether Kustomize would clone it. It tries that before a folder of the same name.
fn is_repository(text: &str) -> bool {
    const STARTS: [&str; 7] =
        ["git::", "ssh://", "https://", "http://", "file://", "github.com/", "github.com:"];
    let is_scp_style = text.split_once('@').is_some_and(|(user, rest)| {
        user.starts_with(|c: char| c.is_ascii_alphabetic())
            && user.chars().all(|c| c.is_ascii_alphanumeric() || c == '-')
            && (rest.matches([':', '/']).count() > 1 || rest.contains(':') && rest.contains(".git"))
    });
    is_scp_style || STARTS.iter().any(|start| has_prefix(text, start))
}
