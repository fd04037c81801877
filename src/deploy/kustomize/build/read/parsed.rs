//! The documents of one file, or of one inline string.

use std::path::Path;
use std::sync::{Arc, OnceLock};

use super::resources::Resources;
use crate::deploy::kustomize::build::model::openapi::OpenApi;
use crate::deploy::kustomize::build::notes::Notes;
use crate::finding::{Findings, Location, Severity};
use crate::source::Source;
use crate::tree::{Document, Node, Style, Value};
use crate::yaml;

pub struct Parsed {
    /// The file that it is written in, absolute.
    pub path: Arc<Path>,
    /// All of its text.
    pub location: Location,
    /// Typed as kubectl types them, which is also how Kustomize reads its settings.
    pub documents: Vec<Arc<Document>>,
    /// What is wrong with it as settings, in which the last of a repeated key counts.
    pub notes: Arc<Notes>,
    /// Whether a document could not be read.
    pub is_broken: bool,
    /// A JSON patch that opens with a bracket is not read as YAML.
    pub is_false_json: bool,
    resources: OnceLock<Resources>,
    openapi: OnceLock<Option<OpenApi>>,
}

impl Parsed {
    pub fn of(source: &Arc<Source>, path: Arc<Path>) -> Self {
        let (mut documents, mut all, mut is_broken) = (Vec::new(), Vec::new(), false);
        for span in yaml::split(&source.text) {
            let mut findings = Findings::default();
            match yaml::parse(source, span, &mut findings) {
                Some(mut document) => {
                    if span.range().end == source.text.len() {
                        drop_unwritten_line_break(&mut document);
                    }
                    documents.push(Arc::new(document));
                    findings
                        .iter_mut()
                        .for_each(|it| it.severity = it.severity.min(Severity::Warning));
                }
                None => is_broken |= findings.has_errors(),
            }
            all.extend(findings);
        }
        let is_false_json = source.text.starts_with('[')
            && serde_json::from_str::<serde::de::IgnoredAny>(&source.text).is_err();
        Self {
            path,
            location: Location::new(source, source.whole()),
            documents,
            notes: Arc::new(Notes::of(all)),
            is_broken,
            is_false_json,
            resources: OnceLock::new(),
            openapi: OnceLock::new(),
        }
    }

    /// Kustomize reads only the first document of a file of settings.
    pub fn root(&self) -> Option<Node<'_>> {
        self.documents.first().map(|document| document.root())
    }

    pub fn resources(&self) -> &Resources {
        self.resources.get_or_init(|| Resources::of(self))
    }

    pub fn openapi(&self) -> Option<OpenApi> {
        self.openapi.get_or_init(|| self.documents.first().map(OpenApi::new)).clone()
    }
}

/// kubectl ends a file's last line, and Kustomize does not. A `|` string on that line shows it.
fn drop_unwritten_line_break(document: &mut Document) {
    let last_line = document.source().text.rsplit('\n').next().unwrap_or_default().trim_start();
    let mut node = document.root();
    while let Some(last) = node.children().last() {
        node = last;
    }
    if node.style() == Style::Block
        && !last_line.is_empty()
        && let Some(text) = node.as_str().and_then(|text| text.strip_suffix('\n'))
        && text.ends_with(last_line)
    {
        let (id, text) = (node.id(), text.to_owned());
        document.retype(id, Value::Str(&text));
        document.restyle(id, Style::Block);
    }
}
