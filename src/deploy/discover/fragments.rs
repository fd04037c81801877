//! Documents and List items that have no type, in a file that is plainly meant for a cluster.

use std::sync::Arc;

use super::{Role, Shape, classify};
use crate::finding::{Finding, Findings, Location, Rule, Severity};
use crate::object::TypeMeta;
use crate::source::{Source, Span};
use crate::tree::Node;
use crate::yaml;

/// The first document of a stream that is an object with a name.
pub fn first_object(source: &Arc<Source>) -> Option<Span> {
    let spans = yaml::split(&source.text);
    // In ytt's files, a document with no type is an overlay or holds values.
    if spans.len() < 2 || source.text.lines().any(is_ytt_line) {
        return None;
    }
    spans.into_iter().find(|span| {
        let document = yaml::parse(source, *span, &mut Findings::default());
        document.is_some_and(|document| is_named_object(document.root()))
    })
}

/// An annotation such as `#@overlay/match`, or a statement such as `#@ load("@ytt:data", "data")`.
fn is_ytt_line(line: &str) -> bool {
    let Some(code) = line.strip_prefix("#@") else { return false };
    let word = code.trim_start().split([' ', '(']).next().unwrap_or_default();
    word.contains('/') || ["load", "def", "if", "for"].contains(&word)
}

fn is_named_object(root: Node) -> bool {
    matches!(classify(root, Role::Unlisted), Shape::Object(_))
        && ["name", "generateName"].iter().any(|key| root.at(&["metadata", key]).is_some())
}

/// kubectl refuses a stream for any such document. One that comes before every object was cut off
/// none, and may be the header of some tool that reads the file first.
pub fn untyped_document(root: Node, first_object: Span) -> Option<Finding> {
    let is_empty = (root.is_map() || root.is_list()) && root.children().len() == 0;
    if is_empty || root.is_opaque() {
        return None;
    }
    let (severity, help) = if root.span().start > first_object.start {
        (Severity::Error, "if it belongs to the object above, remove the `---` between them")
    } else {
        (Severity::Warning, "kubectl refuses a file with such a document; remove it")
    };
    let message = "this document has no `apiVersion` and `kind`";
    Some(Finding::new(severity, Rule::MissingField, Location::of_key(root), message).help(help))
}

/// Only a plain List is sure to be one: any other such kind may be a CRD's.
pub fn untyped_item(list: Node, item: Node, role: Role) -> Option<Finding> {
    let is_plain_list = TypeMeta::of(list).kind == "List";
    if !is_plain_list || item.is_null() || !matches!(classify(item, role), Shape::Fragment) {
        return None;
    }
    let message = "this item of the List has no `apiVersion` and `kind`";
    let help = "if it belongs to the item above, remove its dash";
    Some(Finding::error(Rule::MissingField, item, message).help(help))
}
