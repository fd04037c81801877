//! The git generator, which gives a row for each folder or file that its patterns match.
//!
//! Upstream: applicationset/generators/git.go and util/git/client.go (LsFiles) in Argo CD.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use foldhash::HashMap;

use super::Expander;
use super::generators::Nesting;
use super::row::{Certainty, MAY_NOT_EXIST, Row, flattened, map_of};
use crate::deploy::argocd::setting::{Setting, is_true, items};
use crate::deploy::argocd::source::{follows_default_branch, inside, similar};
use crate::deploy::plain_files::{Depth, files_in, is_committable_folder, retain_committable};
use crate::deploy::{LeftOut, Reason, kustomize};
use crate::finding::{Finding, Findings, Location, Rule};
use crate::go::glob::{Glob, is_literal, literal_folders};
use crate::go::template::{Map, Value, normalize};
use crate::source::{Absence, Entry, Files, ReadError, paths};
use crate::tree::Node;
use crate::yaml;

/// What has been read already, since a matrix runs its second generator once for each row.
#[derive(Default)]
pub struct Known {
    /// By root and pattern.
    folders: HashMap<(PathBuf, String), Arc<[String]>>,
    /// By the folder that they lie below.
    files: HashMap<PathBuf, Arc<[PathBuf]>>,
    parameters: HashMap<PathBuf, Arc<[Map]>>,
}

struct Pattern<'a> {
    node: Node<'a>,
    text: &'a str,
    excludes: bool,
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

    /// A flag of the controller chooses between two ways of matching. Where they differ, a row is uncertain.
    fn file_rows(&mut self, git: Node, root: &Path, patterns: &[Pattern]) -> Vec<Row> {
        let mut candidates = BTreeMap::new();
        for pattern in patterns.iter().filter(|pattern| !pattern.excludes) {
            let Some(start) = inside(self.files, root, literal_folders(pattern.text)) else {
                continue;
            };
            let files = self.files;
            let below = self.git.files.entry(start).or_insert_with_key(|start| {
                if files.is_file(start) {
                    [start.clone()].into()
                } else {
                    files_in(files, start, Depth::Tree).into()
                }
            });
            for file in below.iter() {
                let way =
                    file.strip_prefix(root).unwrap_or(file).to_string_lossy().replace('\\', "/");
                candidates.insert(way, file.clone());
            }
        }
        let mut rows = Vec::new();
        for (way, file) in candidates {
            let [by_default, by_flag] =
                [Glob::Pathspec, Glob::Doublestar].map(|glob| is_chosen(glob, patterns, &way));
            let mut kept = if by_default || by_flag { vec![file] } else { Vec::new() };
            retain_committable(self.files, &mut kept);
            let Some(file) = kept.pop() else { continue };
            let certainty =
                if by_default && by_flag { Certainty::Sure } else { Certainty::Possible };
            let (folder, name) = way.rsplit_once('/').unwrap_or((".", &way));
            for parameters in self.parameters_in(&file, certainty).iter() {
                let row = Row::sure(self.with_path(parameters.clone(), git, folder, Some(name)));
                if !self.has_room(rows.len(), row.bytes(), git) {
                    return rows;
                }
                rows.push(Row { certainty, ..row });
            }
        }
        rows
    }

    fn parameters_in(&mut self, file: &Path, certainty: Certainty) -> Arc<[Map]> {
        if let Some(known) = self.git.parameters.get(file) {
            return known.clone();
        }
        let before = self.expansion.findings.len();
        let mut maps = self
            .read_parameters(file)
            .unwrap_or_else(|| vec![Map { is_open: true, ..Map::default() }]);
        if !self.renderer.is_go {
            maps = maps.iter().map(flattened).collect();
        }
        if certainty != Certainty::Sure {
            self.expansion.findings[before..].iter_mut().for_each(|it| it.downgrade(MAY_NOT_EXIST));
        }
        self.git.parameters.entry(file.to_owned()).or_insert(maps.into()).clone()
    }

    /// `None` where they cannot be known.
    fn read_parameters(&mut self, file: &Path) -> Option<Vec<Map>> {
        let shown = paths::relative(file);
        let source = match self.files.text(&shown) {
            Ok(source) if !source.is_outside => source,
            unread => {
                let reason = if matches!(unread, Err(ReadError::Filtered { .. })) {
                    Reason::Filtered
                } else {
                    Reason::Outside
                };
                self.expansion
                    .left_out
                    .push(LeftOut { location: Location::of_file(&shown), reason });
                return None;
            }
        };
        let mut findings = Findings::default();
        let first = yaml::split(&source.text)
            .first()
            .and_then(|span| yaml::parse(&source, *span, &mut findings));
        let root = first.as_ref().map(|document| document.root());
        // A pattern may pick out folders by a manifest or a kustomization, which is still applied.
        let is_manifest =
            root.is_some_and(|root| root.get("apiVersion").is_some() && root.get("kind").is_some());
        if !is_manifest && !kustomize::is_file_name(file) {
            self.expansion.inputs.ignored.push(file.to_owned());
        }
        match root {
            None if findings.has_errors() => {
                self.expansion.findings.extend(findings);
                None
            }
            None => Some(vec![Map::default()]),
            Some(root) if root.is_map() => Some(vec![map_of(root)]),
            Some(root) if root.is_list() && root.items().all(|it| it.is_map() || it.is_null()) => {
                Some(root.items().map(map_of).collect())
            }
            Some(root) => {
                let message =
                    "a git generator reads this file, so it must hold a map or a list of maps";
                let finding = Finding::error(Rule::TypeMismatch, Location::of_key(root), message);
                self.report(
                    finding.help("write its parameters as a map, or narrow the generator's `path`"),
                );
                None
            }
        }
    }

    /// Adds the parameters that say where a folder or a file lies.
    fn with_path(&self, mut parameters: Map, git: Node, folder: &str, file: Option<&str>) -> Map {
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

fn is_chosen(glob: Glob, patterns: &[Pattern], file: &str) -> bool {
    let matches = |pattern: &Pattern| {
        let text = pattern.text.trim_start_matches("./");
        // To git, a folder's name stands for all that lies in it.
        glob.matches(text, file) || glob == Glob::Pathspec && Path::new(file).starts_with(text)
    };
    patterns.iter().any(|it| !it.excludes && matches(it))
        && !patterns.iter().any(|it| it.excludes && matches(it))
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
