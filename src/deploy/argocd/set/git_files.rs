//! The git generator's `files`, each of which holds parameters.
//!
//! Upstream: applicationset/generators/git.go and util/git/client.go (LsFiles) in Argo CD.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use super::Expander;
use super::embedded::first_document;
use super::git::Pattern;
use super::row::{Certainty, MAY_NOT_EXIST, Row, flattened, map_of};
use crate::deploy::argocd::source::inside;
use crate::deploy::plain_files::{Depth, files_in, is_committable};
use crate::deploy::{LeftOut, Reason, kustomize};
use crate::finding::{Finding, Findings, Location, Rule};
use crate::go::glob::{Glob, literal_folders};
use crate::go::template::Map;
use crate::source::{ReadError, paths};
use crate::tree::Node;

impl Expander<'_> {
    /// A flag of the controller chooses between two ways of matching. Where they differ, a row is uncertain.
    pub(super) fn file_rows(&mut self, git: Node, root: &Path, patterns: &[Pattern]) -> Vec<Row> {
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
            if !by_default && !by_flag || !is_committable(self.files, &file) {
                continue;
            }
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
        let first = first_document(&source, &mut findings);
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
