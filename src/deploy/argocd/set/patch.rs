//! `templatePatch`, a template of YAML that is merged into each Application.
//!
//! Upstream: applicationset/controllers/template/patch.go in Argo CD.

use super::render::Target;
use super::row::Row;
use super::{Expander, embedded};
use crate::deploy::argocd::merge_patch::merge_patch;
use crate::finding::{Finding, Location, Rule};
use crate::go::template::{Output, UNKNOWN};
use crate::tree::{Document, Edit, Node};

/// What a patch that cannot be evaluated may change, by the word that it would then hold.
const CHANGEABLE: [(&str, [&str; 2]); 5] = [
    ("metadata", ["metadata", "name"]),
    ("source", ["spec", "source"]),
    ("sources", ["spec", "sources"]),
    ("destination", ["spec", "destination"]),
    ("syncPolicy", ["spec", "syncPolicy"]),
];

impl Expander<'_> {
    pub(super) fn apply_patch(&mut self, application: &mut Document, row: &Row) {
        let string = self.set.at(&["spec", "templatePatch"]);
        let Some(string) = string.filter(|it| it.as_str().is_some()) else { return };
        let Some(output) = self.render(string, row, Target::Patch).filter(has_known_shape) else {
            return mark_changeable(application, string);
        };
        let mut patch = match embedded::parse(string, &output.text) {
            Ok(Some(patch)) if patch.root().is_map() => patch,
            Ok(None) => return,
            _ if output.has_unknown => return mark_changeable(application, string),
            Ok(Some(other)) => {
                let message = format!(
                    "`templatePatch` must give a map, but gives {}",
                    other.root().type_name()
                );
                let finding = Finding::error(Rule::TypeMismatch, Location::of_key(string), message);
                return self.report(finding.help("start it with `metadata:` or `spec:`"));
            }
            Err(finding) => {
                self.report(*finding);
                return mark_changeable(application, string);
            }
        };
        // A patch cannot move an Application to another project.
        let project = patch.root().at(&["spec", "project"]);
        let mut edits: Vec<_> = project.map(|it| Edit::Remove(it.id())).into_iter().collect();
        if output.has_unknown {
            mark_unknown(patch.root(), &mut edits);
        }
        patch.apply(edits);
        let root = application.root().id();
        merge_patch(application, root, patch.root());
    }
}

/// An unknown value that starts a line, or follows a colon directly, may be many lines of YAML.
fn has_known_shape(output: &Output) -> bool {
    let may_be_block =
        |line: &str| line.trim() == UNKNOWN || line.ends_with(&format!(":{UNKNOWN}"));
    !output.has_unknown || !output.text.lines().any(may_be_block)
}

fn mark_unknown(node: Node, edits: &mut Vec<Edit>) {
    for child in node.children() {
        if child.key().contains(UNKNOWN) {
            edits.push(Edit::Remove(child.id()));
        } else if child.as_str().is_some_and(|text| text.contains(UNKNOWN)) {
            edits.push(Edit::MarkOpaque(child.id()));
        } else {
            mark_unknown(child, edits);
        }
    }
}

fn mark_changeable(application: &mut Document, patch: Node) {
    let text = patch.as_str().unwrap_or_default();
    let words: Vec<_> = text.split(|c: char| !c.is_alphanumeric() && c != '.').collect();
    // With none of the words, all of it comes from parameters.
    let may_change_all =
        patch.is_opaque() || !CHANGEABLE.iter().any(|(word, _)| words.contains(word));
    let mut edits = Vec::new();
    for (word, [parent, key]) in CHANGEABLE {
        let is_named = words.contains(&word) && words.contains(&key);
        let Some(parent) = application.root().get(parent).filter(|it| it.is_map()) else {
            continue;
        };
        match parent.get(key) {
            Some(field) if is_named || may_change_all => edits.push(Edit::MarkOpaque(field.id())),
            None if is_named || may_change_all && key == "syncPolicy" => {
                edits.push(Edit::InsertOpaque(parent.id(), key.into()));
            }
            _ => {}
        }
    }
    application.apply(edits);
}
