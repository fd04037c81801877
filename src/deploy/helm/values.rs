//! The values that a release is given, laid over each other. Each keeps the place that wrote it.
//!
//! Upstream: pkg/cli/values/options.go in Helm.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::deploy::{discover, kustomize};
use crate::finding::{Finding, Findings, Location, Rule, Severity};
use crate::source::{Files, Source, paths};
use crate::text::code;
use crate::tree::{Document, Edit, New, Node, NodeId, Spot};
use crate::yaml;

/// A Secret's value of no more bytes than this may lie in another string by chance.
const SHORT: usize = 5;

#[derive(Clone)]
pub struct Values {
    pub document: Document,
    /// Whether something that is not known may set more.
    pub is_open: bool,
    /// The strings that Secrets have supplied.
    pub secrets: Vec<String>,
    /// What `--set` gave as whole numbers, by path. From a file, Helm would read them as floats.
    pub integers: BTreeMap<String, i64>,
    /// What keeps a layer from being read.
    pub findings: Vec<Finding>,
    /// The absolute paths of the files that were read.
    pub files: Vec<PathBuf>,
}

impl Values {
    pub fn new(place: &Location) -> Self {
        let document = Document::map_at(Spot { source: &place.source, span: place.span });
        Self {
            document,
            is_open: false,
            secrets: Vec::new(),
            integers: BTreeMap::new(),
            findings: Vec::new(),
            files: Vec::new(),
        }
    }

    pub(super) fn add(&mut self, layer: Node) {
        if layer.is_opaque() || !layer.is_map() && !layer.is_null() {
            return self.add_unknown();
        }
        let root = self.document.root().id();
        overlay(&mut self.document, root, layer);
    }

    /// A layer that is not known may replace any value so far.
    pub(super) fn add_unknown(&mut self) {
        fn mark(node: Node, edits: &mut Vec<Edit>) {
            match node.is_map() {
                true => node.fields().for_each(|field| mark(field, edits)),
                false => edits.push(Edit::MarkOpaque(node.id())),
            }
        }
        let mut edits = Vec::new();
        mark(self.document.root(), &mut edits);
        self.document.apply(edits);
        self.is_open = true;
    }

    pub(super) fn add_file(&mut self, files: &dyn Files, file: &Path) {
        self.files.push(file.into());
        match files.text(&paths::relative(file)) {
            Ok(source) if !source.is_outside => {
                let document = self.parse(&source);
                self.add_document(document);
            }
            _ => self.add_unknown(),
        }
    }

    /// As [`Self::add_file`], for a file that `entry` names and that must exist.
    pub(super) fn add_required_file(&mut self, files: &dyn Files, file: &Path, entry: Node) {
        if !files.is_file(file) && files.absence(file).is_none() {
            self.findings.push(missing_file(Location::of_value(entry)));
        }
        self.add_file(files, file);
    }

    /// Whether a Secret has supplied a scalar, or a part of it.
    pub(super) fn is_secret(&self, scalar: Node) -> bool {
        let text = text_of(scalar);
        // What Flux has made of a Secret is recorded with the quotes that it was printed in.
        let is_in_text = |secret: &String| {
            secret.trim_matches(['"', '\'']) == text
                || secret.len() > SHORT && text.contains(secret)
        };
        !text.is_empty() && self.secrets.iter().any(is_in_text)
    }

    /// YAML that is written in a string. Where a generator has copied it from a file, that file's lines count.
    pub(super) fn add_text(&mut self, files: &dyn Files, string: Node, text: &str) {
        let Some(file) = generated_from(string, files) else {
            let (document, findings) = kustomize::embedded_document(string, text);
            self.note(findings);
            return self.add_document(document);
        };
        self.files.push(paths::absolute(&file.path));
        let mut document = self.parse(&file);
        if let Some(written) = document.as_mut().filter(|_| file.text != text) {
            // Flux has filled in variables since.
            let (filled, findings) = kustomize::embedded_document(string, text);
            self.note(findings);
            let mut edits = Vec::new();
            filled.iter().for_each(|filled| differences(written.root(), filled.root(), &mut edits));
            written.apply(edits);
        }
        self.add_document(document);
    }

    fn parse(&mut self, source: &Arc<Source>) -> Option<Document> {
        let mut findings = Findings::default();
        let document = yaml::documents(source, &mut findings).into_iter().next();
        self.note(findings.into_iter().collect());
        document
    }

    /// Helm takes the last of a repeated key.
    fn note(&mut self, findings: Vec<Finding>) {
        for mut finding in findings {
            if finding.rule != Rule::YamlSyntax {
                finding.severity = finding.severity.min(Severity::Warning);
            }
            self.is_open |= finding.severity == Severity::Error;
            self.findings.push(finding);
        }
    }

    fn add_document(&mut self, document: Option<Document>) {
        let Some(mut document) = document else { return };
        discover::mask_placeholders(&mut document);
        self.add(document.root());
    }
}

pub(super) fn missing_file(entry: Location) -> Finding {
    let message =
        format!("the values file {} does not exist", code(entry.text().trim_matches(['"', '\''])));
    Finding::error(Rule::MissingFile, entry, message).help("correct the path, or add the file")
}

/// Maps are merged, and any other value replaces what was there.
fn overlay(values: &mut Document, map: NodeId, layer: Node) {
    for field in layer.fields() {
        match values.node(map).get(field.key()) {
            Some(known) if known.is_map() && field.is_map() && !field.is_opaque() => {
                overlay(values, known.id(), field)
            }
            known => {
                if let Some(known) = known.map(Node::id) {
                    values.remove(known);
                }
                let added = values.add(New::Copy(field));
                values.insert(map, usize::MAX, added);
            }
        }
    }
}

/// A generator's value lies on its entry, `values.yaml` or `key=values.yaml`.
fn generated_from(string: Node, files: &dyn Files) -> Option<Arc<Source>> {
    let kustomization = &string.source().path;
    let entry = string.raw().trim_matches(['"', '\'']);
    if !kustomize::is_file_name(kustomization) || entry.contains('\n') {
        return None;
    }
    let file = paths::normalized(
        &kustomization.with_file_name(entry.split_once('=').map_or(entry, |(_, path)| path)),
    );
    files
        .is_file(&file)
        .then(|| files.text(&file).ok())
        .flatten()
        .filter(|source| !source.is_outside)
}

fn differences(written: Node, filled: Node, edits: &mut Vec<Edit>) {
    let is_same_shape = written.value() == filled.value()
        && written.children().map(Node::key).eq(filled.children().map(Node::key));
    if !is_same_shape {
        return edits.push(Edit::Replace(written.id(), filled.to_json()));
    }
    written
        .children()
        .zip(filled.children())
        .for_each(|(written, filled)| differences(written, filled, edits));
}

/// All the strings and numbers below a node.
pub fn scalars(node: Node<'_>) -> Vec<Node<'_>> {
    if node.is_map() || node.is_list() {
        node.children().flat_map(scalars).collect()
    } else {
        vec![node]
    }
}

/// A scalar as a template would print it.
pub fn text_of(node: Node) -> String {
    node.as_str().map_or_else(|| node.to_json().to_string(), String::from)
}
