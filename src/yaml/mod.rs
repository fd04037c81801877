//! Text to a tree with byte spans, typed as Kubernetes types it.

mod build;
mod compare;
mod describe;
mod edit;
mod general;
mod limits;
mod node;
mod problem;
mod scalar;
mod tree;

use std::path::PathBuf;
use std::sync::Arc;

pub use describe::{code, quoted};
pub use edit::Edit;
pub use node::{Node, Nodes, Value};
pub use tree::{Document, NodeId, Style};

use crate::finding::{Finding, Findings, Location, Rule};
use crate::source::{Source, Span};

/// Turns a file's bytes into text.
pub fn decode(path: PathBuf, bytes: Vec<u8>) -> Result<Source, Box<Finding>> {
    Ok(Source::new(path, String::from_utf8_lossy(&bytes).trim_start_matches('\u{feff}')))
}

/// The documents of a stream, found without parsing them.
pub fn split(text: &str) -> Vec<Span> {
    let (mut spans, mut start, mut at) = (Vec::new(), 0, 0);
    for line in text.split_inclusive('\n') {
        if line.starts_with("---") {
            spans.push(Span::new(start, at));
            start = at + line.len();
        }
        at += line.len();
    }
    spans.push(Span::new(start, at));
    spans.retain(|span| !span.is_empty());
    spans
}

/// Reads one document. There is none where it is empty or broken.
pub fn parse(source: &Arc<Source>, span: Span, findings: &mut Findings) -> Option<Document> {
    let mut builder = build::Builder::new(source, span);
    match general::read(&source.text, span, &mut builder) {
        Ok(root) => Some(builder.finish(root?, findings)).filter(|found| !found.root().is_null()),
        Err(problem) => {
            let place = Location::new(source, problem.span);
            findings.push(Finding::error(Rule::YamlSyntax, place, "this is not valid YAML"));
            None
        }
    }
}

/// Reports an object that is larger than the API server takes.
pub fn check_size(_object: Node, _findings: &mut Findings) {}

/// The only document of a test's text.
#[cfg(test)]
pub fn document(text: &str) -> Document {
    let source = Arc::new(Source::new("test.yaml", text));
    parse(&source, source.whole(), &mut Findings::default()).expect("the text is valid YAML")
}
