//! Text to a tree with byte spans, typed as Kubernetes types it.

mod compare;
mod describe;
mod edit;
mod node;
mod tree;

use std::path::PathBuf;
use std::sync::Arc;

pub use describe::{code, quoted};
pub use edit::Edit;
pub use node::{Node, Nodes, Value};
pub use tree::{Document, NodeId, Style};

use crate::finding::{Finding, Findings};
use crate::source::{Source, Span};

/// Turns a file's bytes into text.
pub fn decode(path: PathBuf, bytes: Vec<u8>) -> Result<Source, Box<Finding>> {
    Ok(Source::new(path, String::from_utf8_lossy(&bytes)))
}

/// The documents of a stream, found without parsing them.
pub fn split(text: &str) -> Vec<Span> {
    vec![Span::new(0, text.len())]
}

/// Reads one document. There is none where it is empty or broken.
pub fn parse(source: &Arc<Source>, span: Span, findings: &mut Findings) -> Option<Document> {
    None
}

/// The only document of a test's text.
#[cfg(test)]
pub fn document(text: &str) -> Document {
    let source = Arc::new(Source::new("test.yaml", text));
    parse(&source, source.whole(), &mut Findings::default()).expect("the text is valid YAML")
}
