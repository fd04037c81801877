//! The Secret values in a document that parses.

use std::ops::Range;

use super::{lines, words};
use crate::yaml::{Node, Style};

const LAST_APPLIED: &str = "kubectl.kubernetes.io/last-applied-configuration";
/// All else in a Secret is hidden, because it may be a misspelled or badly indented value.
const PUBLIC_IN_SECRET: [&str; 5] = ["apiVersion", "kind", "metadata", "type", "immutable"];
const PUBLIC_IN_GENERATOR: [&str; 10] = [
    "apiVersion",
    "kind",
    "metadata",
    "name",
    "namespace",
    "type",
    "behavior",
    "files",
    "envs",
    "options",
];

/// What a map is, as far as Secrets go.
#[derive(Clone, Copy)]
enum Role {
    Secret,
    /// A part of a Secret, or a map that may be one.
    Suspect,
    /// An entry of Kustomize's `secretGenerator`.
    Generator,
    /// A Kustomize patch whose target is a Secret.
    Patch,
    Other,
}

pub fn values(root: Node) -> Vec<Range<usize>> {
    let mut hidden = Vec::new();
    let mut pending = vec![(root, Role::Other)];
    while let Some((node, outer)) = pending.pop() {
        if node.as_str().is_some_and(holds_a_manifest) {
            hidden.push(written(node));
        }
        let role = role_of(node, outer);
        for child in node.children() {
            if node.is_map() && hides(role, node, child.key()) {
                hide_field(child, &mut hidden);
            } else {
                pending.push((child, role));
            }
        }
    }
    hidden
}

fn holds_a_manifest(text: &str) -> bool {
    text.contains(':') && words::names_the_kind(text) && words::looks_like_a_secret(text)
}

fn kind_of(node: Node<'_>) -> Option<&str> {
    let misspelled = || node.fields().find(|field| words::is_kind(field.key()));
    node.get("kind").or_else(misspelled)?.as_str()
}

fn role_of(node: Node, outer: Role) -> Role {
    let kind = kind_of(node).unwrap_or_default();
    let holder = node.parent().filter(|parent| parent.is_list()).unwrap_or(node);
    let is_root = node.parent().is_none();
    let is_listed = || holder.parent().and_then(kind_of).is_some_and(words::is_secret_list);
    if words::is_secret(kind) {
        // A reference has the kind too, and its name is no secret.
        if is_root || node.get("metadata").is_some() { Role::Secret } else { Role::Suspect }
    } else if holder.key() == "items" && is_listed() {
        Role::Secret
    } else if words::is_generator(holder.key()) || words::is_generator(kind) {
        Role::Generator
    } else if node.get("target").and_then(kind_of).is_some_and(words::is_secret) {
        Role::Patch
    } else if is_root && kind.is_empty() || matches!(outer, Role::Secret | Role::Suspect) {
        Role::Suspect
    } else {
        Role::Other
    }
}

fn hides(role: Role, map: Node, key: &str) -> bool {
    match role {
        Role::Secret => !PUBLIC_IN_SECRET.contains(&key) && !words::is_kind(key),
        Role::Suspect => words::is_data(key) || key == LAST_APPLIED,
        Role::Generator => !PUBLIC_IN_GENERATOR.contains(&key),
        Role::Patch => key == "patch",
        Role::Other => words::is_string_data(key) && map.key() != "properties",
    }
}

/// Hides the values of a field such as `data`, and leaves the keys directly under it.
fn hide_field(field: Node, hidden: &mut Vec<Range<usize>>) {
    if !field.is_map() {
        return hide_all(field, hidden);
    }
    for entry in field.fields() {
        hide_all(entry, hidden);
        // In `{password: a,b}`, the key `b` was meant as part of the value.
        if field.style() == Style::Flow && entry.is_null() {
            hidden.extend(entry.key_span().map(|span| span.range()));
        }
    }
    // Comments and overridden merges are not in the tree.
    let text = field.source().text.as_str();
    if let Some(key) = field.key_span() {
        let range = key.end as usize..field.span().end as usize;
        let body = text.get(range.clone()).unwrap_or_default();
        if body.contains('#') || body.contains("<<") {
            let line_start = text[..range.start].trim_end_matches(is_in_key_or_indent).len();
            hidden.extend(lines::values(text, line_start..range.end));
        }
    }
}

fn is_in_key_or_indent(character: char) -> bool {
    character.is_ascii_alphanumeric() || " \"'".contains(character)
}

fn hide_all(value: Node, hidden: &mut Vec<Range<usize>>) {
    let mut pending = vec![value];
    while let Some(node) = pending.pop() {
        if node.style() == Style::Flow || !node.is_map() && !node.is_list() {
            hidden.push(written(node));
        }
        hidden.extend(node.fields().filter_map(Node::key_span).map(|span| span.range()));
        pending.extend(node.children());
    }
}

/// A value's text, with what YAML took for a tag, an anchor or a comment: `!pass word #1` may be
/// one password.
fn written(node: Node) -> Range<usize> {
    let text = node.source().text.as_str();
    let from = |offset: usize| text.get(offset..).unwrap_or_default();
    let line_end =
        |offset: usize| offset + from(offset).find(['\n', '\r']).unwrap_or(from(offset).len());
    let Range { mut start, mut end } = node.span().range();
    let after_colon = node.key_span().and_then(|key| from(key.end as usize).strip_prefix(':'));
    if let Some(value) = after_colon.map(|rest| rest.trim_start_matches([' ', '\t']))
        && value.starts_with(['!', '&', '#'])
    {
        start = text.len() - value.len();
        if node.raw().is_empty() {
            end = line_end(start);
        }
    }
    if !node.raw().ends_with('\n') && from(end).trim_start_matches([' ', '\t']).starts_with('#') {
        end = line_end(end);
    }
    start..start + text.get(start..end).unwrap_or_default().trim_end().len()
}
