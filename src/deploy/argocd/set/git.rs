//! The git generator, which gives a row for each folder or file that its patterns match.
//!
//! Upstream: applicationset/generators/git.go in Argo CD.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use foldhash::HashMap;

use super::Expander;
use super::generators::Nesting;
use super::row::{Certainty, MAY_NOT_EXIST, Row};
use crate::deploy::Reason;
use crate::deploy::argocd::setting::{Setting, is_true, items};
use crate::deploy::argocd::source::{follows_default_branch, inside};
use crate::deploy::plain_files::is_committable_folder;
use crate::deploy::sources::similar;
use crate::finding::{Finding, Location, Rule};
use crate::go::glob::{Glob, is_literal, literal_folders};
use crate::go::template::{Map, Value, normalize};
use crate::source::{Absence, Entry, Files};
use crate::tree::Node;

/// What has been read already, since a matrix runs its second generator once for each row.
#[derive(Default)]
pub struct Known {
    /// By root and pattern.
    folders: HashMap<(PathBuf, String), Arc<[String]>>,
    /// By the folder that they lie below.
    pub files: HashMap<PathBuf, Arc<[PathBuf]>>,
    pub parameters: HashMap<PathBuf, Arc<[Map]>>,
}

pub struct Pattern<'a> {
    node: Node<'a>,
    pub text: &'a str,
    pub excludes: bool,
}

impl Expander<'_> {
    pub(super) fn git_rows(&mut self, git: Node, nesting: Nesting) -> Vec<Row> {
        let lists_folders = items(git, "directories").next().is_some();
        let entries = items(git, if lists_folders { "directories" } else { "files" });
        let patterns: Option<Vec<_>> = entries.map(pattern).collect();
        let url = Setting::at(git, &["repoURL"]).text();
        let (Some(url), Some(patterns)) =
            (url, patterns.filter(|_| !git.fields().any(is_unknown_setting)))
        else {
            return self.unknown_rows(git, Reason::Placeholder);
        };
        let Some(first) = patterns.first() else {
            let message = "the git generator has neither `directories` nor `files`";
            self.report(
                Finding::error(Rule::MissingField, Location::of_key(git), message)
                    .help("list a `path` under one of them"),
            );
            return Vec::new();
        };
        let evidence = Some(literal_folders(first.text)).filter(|it| !it.is_empty());
        let Some(root) = (self.root_of)(url, evidence) else {
            return self.unknown_rows(git, Reason::OtherSource);
        };
        let root = self.files.real_folder(&root);
        let is_this_revision = follows_default_branch(git, "revision");
        for pattern in patterns.iter().filter(|pattern| !pattern.excludes) {
            self.note_start(&root, pattern, is_this_revision && !nesting.is_filled_in);
        }
        let before = self.expansion.findings.len();
        let found = if lists_folders {
            self.folder_rows(git, &root, &patterns)
        } else {
            self.file_rows(git, &root, &patterns)
        };
        let mut rows: Vec<_> = found.into_iter().map(|row| self.with_values(row, git)).collect();
        if !is_this_revision {
            rows.iter_mut().for_each(|row| row.certainty = Certainty::Possible);
            self.expansion.findings[before..].iter_mut().for_each(|it| it.downgrade(MAY_NOT_EXIST));
        }
        rows
    }

    /// Notes the folder that a pattern starts in, and says so if it is not there.
    fn note_start(&mut self, root: &Path, pattern: &Pattern, must_exist: bool) {
        let Some(start) = inside(self.files, root, literal_folders(pattern.text)) else { return };
        if matches!(self.files.absence(&start), Some(Absence::Submodule | Absence::Sparse))
            && self.files.list(&start).is_empty()
            && !self.files.is_file(&start)
        {
            self.leave_out(pattern.node, Reason::NotCheckedOut);
        } else if must_exist && self.files.entry(&start).is_err() {
            let message =
                format!("nothing matches {}, so it generates no Application", pattern.node.show());
            let help =
                similar(self.files, &start).unwrap_or("correct the path, or remove it".into());
            self.report(
                Finding::warning(Rule::MissingFile, Location::of_value(pattern.node), message)
                    .help(help),
            );
        }
        let folder =
            if self.files.is_file(&start) { start.parent().unwrap_or(root) } else { &start };
        self.expansion.inputs.folders.push(folder.to_owned());
    }

    fn folder_rows(&mut self, git: Node, root: &Path, patterns: &[Pattern]) -> Vec<Row> {
        let mut folders = BTreeSet::new();
        for pattern in patterns.iter().filter(|pattern| !pattern.excludes) {
            let known = self.git.folders.entry((root.to_owned(), pattern.text.to_owned()));
            folders.extend(
                known
                    .or_insert_with(|| matching_folders(self.files, root, pattern.text).into())
                    .iter()
                    .cloned(),
            );
        }
        folders.retain(|folder| {
            !patterns.iter().any(|it| it.excludes && Glob::Path.matches(it.text, folder))
        });
        folders
            .iter()
            .map(|folder| Row::sure(self.with_path(Map::default(), git, folder, None)))
            .collect()
    }

    /// Adds the parameters that say where a folder or a file lies.
    pub(super) fn with_path(
        &self,
        mut parameters: Map,
        git: Node,
        folder: &str,
        file: Option<&str>,
    ) -> Map {
        let mut parts = Map::default();
        let names = [("basename", folder.rsplit('/').next()), ("filename", file)];
        for (key, name) in names.into_iter().filter_map(|(key, name)| Some((key, name?))) {
            parts.insert(key, name);
            parts.insert(format!("{key}Normalized"), normalize(name));
        }
        let prefix = git.str_at(&["pathParamPrefix"]).filter(|prefix| !prefix.is_empty());
        if self.renderer.is_go {
            parts.insert("path", folder);
            parts.insert("segments", Value::from_iter(folder.split('/')));
            match prefix {
                Some(prefix) => {
                    let entries = [("path".to_owned(), parts.into())].into();
                    parameters.insert(prefix, Map { entries, ..Map::default() });
                }
                None => parameters.insert("path", parts),
            }
            return parameters;
        }
        let path = prefix.map_or("path".into(), |prefix| format!("{prefix}.path"));
        parameters
            .entries
            .extend(parts.entries.into_iter().map(|(key, value)| (format!("{path}.{key}"), value)));
        for (position, segment) in folder.split('/').enumerate() {
            parameters.insert(format!("{path}[{position}]"), segment);
        }
        parameters.insert(path, folder);
        parameters
    }
}

fn is_unknown_setting(field: Node) -> bool {
    field.is_opaque() && matches!(field.key(), "directories" | "files" | "pathParamPrefix")
}

fn pattern(entry: Node<'_>) -> Option<Pattern<'_>> {
    let node = entry.get("path").filter(|_| !entry.holds_opaque())?;
    Some(Pattern { node, text: Setting::of(node).text()?, excludes: is_true(entry, "exclude") })
}

/// Hidden folders are never matched, and git holds no empty ones.
fn matching_folders(files: &dyn Files, root: &Path, pattern: &str) -> Vec<String> {
    let mut ways = vec![String::new()];
    for step in pattern.split('/') {
        let mut deeper = Vec::new();
        for way in &ways {
            let folders = files
                .list(&root.join(way))
                .into_iter()
                .filter(|(_, entry)| *entry == Entry::Folder);
            let names = folders.filter_map(|(name, _)| name.into_string().ok());
            let names =
                names.filter(|name| !name.starts_with('.') && Glob::Path.matches(step, name));
            deeper.extend(
                names.map(|name| if way.is_empty() { name } else { format!("{way}/{name}") }),
            );
        }
        deeper.retain(|way| is_literal(step) || is_committable_folder(files, &root.join(way)));
        ways = deeper;
    }
    ways.retain(|way| {
        let folder = root.join(way);
        !files.list(&folder).is_empty() || files.absence(&folder) == Some(Absence::Submodule)
    });
    ways
}
