//! Moves a finding from rendered text to the line that its author wrote.

use std::path::Path;
use std::sync::Arc;

use super::chart_lines;
use crate::finding::{Finding, Location};
use crate::secrets::{self, Secrets};
use crate::source::{Files, paths};
use crate::tree::Node;

/// What one rendered text was made from.
pub struct Origins<'a> {
    root: &'a Path,
    files: &'a dyn Files,
}

/// A node of a rendered object that a finding points at.
#[derive(Clone, Copy)]
pub struct RenderedNode<'a> {
    pub node: Node<'a>,
    pub is_key: bool,
}

impl<'a> Origins<'a> {
    pub fn new(root: &'a Path, files: &'a dyn Files) -> Self {
        Self { root, files }
    }

    /// `object` is the rendered document as it was parsed.
    pub fn relocate(&self, finding: &mut Finding, object: Node) {
        let Some(location) = self.origin(&finding.location, object) else { return };
        // Once the finding has moved, nothing tells which of the words that it quotes are hidden.
        if location.source.feeds_secret
            && !is_on_key(&finding.location, object)
            && let Some(redacted) = Secrets::default().redacted(finding)
        {
            *finding = redacted;
        }
        finding.location = location;
        for related in &mut finding.related {
            related.location =
                self.origin(&related.location, object).unwrap_or(related.location.clone());
        }
        // A fix is for the rendered text, which is in no file.
        finding.fix = None;
        finding.notes.push(format!("as rendered from {}", self.root.display()));
    }

    fn origin(&self, location: &Location, object: Node) -> Option<Location> {
        let node =
            Arc::ptr_eq(&location.source, object.source()).then(|| node_at(object, location))??;
        let spot = RenderedNode { node, is_key: node.key_span() == Some(location.span) };
        let read =
            |file: &str| self.files.text(&paths::normalized(&self.root.with_file_name(file))).ok();
        let mut origin = chart_lines::origin(spot, &read)?;
        if secrets::touches(node) {
            Arc::make_mut(&mut origin.source).feeds_secret = true;
        }
        Some(origin)
    }
}

fn is_on_key(location: &Location, object: Node) -> bool {
    node_at(object, location).is_some_and(|node| node.key_span() == Some(location.span))
}

pub fn node_at<'a>(node: Node<'a>, location: &Location) -> Option<Node<'a>> {
    let span = location.span;
    if node.key_span() == Some(span) || node.span() == span && node.children().len() == 0 {
        return Some(node);
    }
    let holds = |child: &Node| {
        child.key_span().unwrap_or(child.span()).start <= span.start
            && span.start <= child.span().end.max(child.key_span().unwrap_or_default().end)
    };
    node.children().filter(holds).find_map(|child| node_at(child, location))
}

impl RenderedNode<'_> {
    /// The place in a source that stands for this spot.
    pub fn on(self, written: Node) -> Location {
        if self.is_key { Location::of_key(written) } else { Location::of_value(written) }
    }
}
