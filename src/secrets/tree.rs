//! The Secret values in a document that parses.

use std::ops::Range;

use super::{lines, operations, words};
use crate::tree::{LAST_APPLIED, Node, Style};

/// All else in a Secret is hidden, because it may be a misspelled or badly indented value.
const PUBLIC_IN_SECRET: [&str; 5] = ["apiVersion", "kind", "metadata", "type", "immutable"];
/// In lower case, since one slip in them is allowed for.
const PUBLIC_IN_METADATA: [&str; 15] = [
    "name",
    "generatename",
    "namespace",
    "labels",
    "annotations",
    "finalizers",
    "ownerreferences",
    "managedfields",
    "uid",
    "resourceversion",
    "generation",
    "selflink",
    "creationtimestamp",
    "deletiontimestamp",
    "deletiongraceperiodseconds",
];
const PUBLIC_IN_GENERATOR: [&str; 11] = [
    "apiVersion",
    "kind",
    "metadata",
    "name",
    "namespace",
    "type",
    "behavior",
    "files",
    "envs",
    "env",
    "options",
];

/// What a map is, as far as Secrets go.
#[derive(Clone, Copy)]
enum Role {
    Secret,
    /// The `metadata` of a Secret.
    Metadata,
    /// A part of a Secret, or a map that may be one.
    Suspect,
    /// An entry of Kustomize's `secretGenerator`.
    Generator,
    /// A generator's `files` or `envs`, where a literal may have slipped.
    Inputs,
    /// A generator's `options`.
    Options,
    /// A Kustomize patch whose target is a Secret, or may be one.
    Patch,
    /// An operation of a JSON patch file that may set a Secret's value.
    Operation,
    Other,
}

pub fn values(root: Node) -> Vec<Range<usize>> {
    let mut hidden = Vec::new();
    let mut pending = vec![(root, Role::Other)];
    let generates_secrets = root.fields().any(|field| words::is_generator(field.key()));
    while let Some((node, outer)) = pending.pop() {
        let role = role_of(node, outer);
        if generates_secrets && is_slipped_literal(node) {
            hidden.push(written(node));
        }
        if node.as_str().is_some_and(holds_a_manifest) || is_stray_literal(node, role) {
            hidden.push(written(node));
        }
        for child in node.children() {
            if node.is_map() && hides(role, node, child.key()) {
                hide_field(child, &mut hidden);
                hide_comments_after(child, &mut hidden);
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

/// Whether a string stands where a generator has no place for a value, and may be one.
fn is_stray_literal(node: Node, role: Role) -> bool {
    let Some(text) = node.as_str() else { return false };
    match role {
        Role::Generator => true,
        Role::Inputs => text.split_once('=').is_some_and(|(_, path)| !words::is_file_name(path)),
        _ => false,
    }
}

/// Whether a string is a literal that slipped under another key of its kustomization: as an item of
/// that key's list, or as a further line of the string above it.
fn is_slipped_literal(node: Node) -> bool {
    let Some(text) = node.as_str() else { return false };
    let is_continued = || text.split(" - ").skip(1).any(words::is_assignment);
    let is_item = match node.parent().filter(|parent| parent.is_list()).map(Node::key) {
        None | Some("literals") => false,
        Some("files") => !text.split_once('=').is_some_and(|(_, path)| words::is_file_name(path)),
        Some(_) => true,
    };
    is_item && words::is_assignment(text) || !text.contains('\n') && is_continued()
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
    } else if patches_a_secret(node) {
        Role::Patch
    } else if operations::sets_secret(node) {
        Role::Operation
    } else {
        match (outer, node.key()) {
            (Role::Secret, "metadata") => Role::Metadata,
            (Role::Secret | Role::Metadata | Role::Suspect, _) => Role::Suspect,
            (Role::Generator, "files" | "envs" | "env") | (Role::Inputs, _) => Role::Inputs,
            (Role::Generator, "options") => Role::Options,
            // A patch that has a target may give any word as its kind.
            _ if is_root && !is_plain_kind(kind) => Role::Suspect,
            _ => Role::Other,
        }
    }
}

fn is_plain_kind(kind: &str) -> bool {
    kind.starts_with(|c: char| c.is_ascii_uppercase()) && kind.chars().all(char::is_alphanumeric)
}

fn patches_a_secret(entry: Node) -> bool {
    let Some(target) = entry.get("target") else { return false };
    let kind = kind_of(target).unwrap_or_default();
    if is_plain_kind(kind) || words::is_secret(kind) {
        return words::is_secret(kind);
    }
    // A target by name, by label or by pattern may be of any kind.
    let mut texts = entry.fields().filter_map(Node::as_str);
    texts.any(|text| operations::may_set_secret(text) || words::words(text).any(words::is_data))
}

fn hides(role: Role, map: Node, key: &str) -> bool {
    match role {
        Role::Secret => !PUBLIC_IN_SECRET.contains(&key) && !words::is_kind(key),
        Role::Metadata => !PUBLIC_IN_METADATA.iter().any(|public| words::is_like(key, public)),
        Role::Suspect => words::is_data(key) || key == LAST_APPLIED || are_literals(map, key),
        Role::Generator => !PUBLIC_IN_GENERATOR.contains(&key),
        Role::Inputs => true,
        Role::Options => {
            !matches!(key, "labels" | "annotations" | "disableNameSuffixHash" | "immutable")
        }
        Role::Patch => words::is_like(key, "patch") || key == "jsonOp",
        Role::Operation => !matches!(key, "op" | "path" | "from"),
        Role::Other => {
            words::is_string_data(key) && map.key() != "properties" || are_literals(map, key)
        }
    }
}

/// Whether these are `literals` that slipped out of their generator, to the top of the file.
fn are_literals(map: Node, key: &str) -> bool {
    key == "literals" && map.parent().is_none() && kind_of(map) != Some("ConfigMapGenerator")
}

/// Hides the values of a field such as `data`, and leaves the keys directly under it.
fn hide_field(field: Node, hidden: &mut Vec<Range<usize>>) {
    if !field.is_map() {
        return hide_all(field, hidden);
    }
    for entry in field.fields() {
        hide_all(entry, hidden);
        if is_part_of_a_value(entry) {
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

/// In `{password: a,b}`, the key `b` was meant as part of the value. And Kustomize makes a key of
/// each further line of a value in an env file.
pub fn is_part_of_a_value(entry: Node) -> bool {
    let is_valid = entry.key().len() <= 253
        && entry.key().chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c));
    entry.source().is_rendered && !is_valid
        || entry.is_null() && entry.parent().is_some_and(|map| map.style() == Style::Flow)
}

/// Hides the lines of comment in a field and directly after it, which may be former values.
fn hide_comments_after(field: Node, hidden: &mut Vec<Range<usize>>) {
    let Some(key) = field.key_span() else { return };
    let text = field.source().text.as_str();
    // JSON may be one long line, which must not be searched again for each field.
    if field.parent().is_some_and(|map| map.style() == Style::Flow) {
        return;
    }
    let mut start = key.start as usize;
    for line in text[start..].split_inclusive('\n') {
        let content = line.trim();
        if content.starts_with('#') {
            let indent = line.len() - line.trim_start().len();
            if !content.contains("crdlint") {
                hidden.push(start + indent..start + indent + content.len());
            }
        } else if !content.is_empty() && start >= field.span().end.max(key.end) as usize {
            break;
        }
        start += line.len();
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
