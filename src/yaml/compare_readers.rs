//! Holds the fast path against the general parser, for tests and fuzzing.

use std::fmt::Write;
use std::sync::Arc;

use super::{parse, parse_general, split};
use crate::finding::Findings;
use crate::source::Source;
use crate::tree::{Document, Node};

/// What the fast path and the general parser make of a text, where the two differ.
pub fn readers_disagree(text: &str) -> Option<(String, String)> {
    let source = Arc::new(Source::new("input.yaml", text));
    split(text).into_iter().find_map(|span| {
        let [fast, general] = [parse, parse_general].map(|parse| {
            let mut findings = Findings::default();
            outline(parse(&source, span, &mut findings), &findings)
        });
        (fast != general).then_some((fast, general))
    })
}

fn outline(document: Option<Document>, findings: &Findings) -> String {
    let mut lines = String::new();
    if let Some(document) = &document {
        outline_node(document.root(), &mut lines);
    }
    for finding in findings.iter() {
        let _ = writeln!(lines, "{:?} {}", finding.location.span, finding.message);
    }
    lines
}

fn outline_node(node: Node, lines: &mut String) {
    let key = (node.key(), node.key_span());
    let value = (node.value(), node.children().len(), node.style(), node.span(), node.raw().len());
    let _ = writeln!(lines, "{key:?} {value:?}");
    node.children().for_each(|child| outline_node(child, lines));
}
