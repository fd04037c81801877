//! Values that are filled in on the way to the cluster: Flux's `${VAR}`, the Flux Operator's
//! `<< inputs.x >>`, the Argo CD Vault Plugin's `<path:…>`, and what SOPS has encrypted.

use std::sync::{Arc, LazyLock};

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use regex::{Captures, Regex};
use serde_json::Value as Json;

use crate::tree::{Document, Edit, Node, Style};

/// With this annotation, any `<key>` is looked up in a vault.
const VAULT_PATH: &str = "avp.kubernetes.io/path";

static VARIABLE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"\$\{(?:[A-Za-z_][A-Za-z0-9_]*:?[=-]([^{}$]+)\})?").expect("the pattern is valid")
});

/// Puts a variable's default in its place, and marks every other placeholder as a value that cannot be judged.
pub fn mask_placeholders(document: &mut Document) {
    document.apply(masks(document, true));
}

/// As [`mask_placeholders`]. Most documents have none, and then stay shared.
pub fn mask_shared(document: &mut Arc<Document>) {
    let edits = masks(document, true);
    if !edits.is_empty() {
        Arc::make_mut(document).apply(edits);
    }
}

/// As [`mask_placeholders`], where Flux's substitution has already settled each `${VAR}`.
pub fn mask_all_but_variables(document: &mut Document) {
    document.apply(masks(document, false));
}

fn masks(document: &Document, has_variables: bool) -> Vec<Edit> {
    let root = document.root();
    let sops = root.get("sops").filter(|sops| sops.is_map());
    let is_generated = root.style() == Style::Supplied;
    // What an alias or a build has brought in is not in the object's own text.
    let is_as_written = !root.is_aliased() && document.sources().count() == 1;
    let is_plain = is_as_written && memchr::memchr2(b'$', b'<', root.raw().as_bytes()).is_none();
    if sops.is_none()
        && !is_generated
        && (is_plain || !uses_vault(root) && !document.may_hold(has_marks))
    {
        return Vec::new();
    }
    let mut edits: Vec<_> = sops.map(|sops| Edit::Remove(sops.id())).into_iter().collect();
    mask(root, sops.is_some(), has_variables, &mut edits);
    edits
}

fn has_marks(text: &[u8]) -> bool {
    let mut starts = memchr::memchr2_iter(b'$', b'<', text);
    starts.any(|start| {
        ["${", "<path:", "<<"].iter().any(|mark| text[start..].starts_with(mark.as_bytes()))
    })
}

fn mask(node: Node, is_encrypted: bool, has_variables: bool, edits: &mut Vec<Edit>) {
    for child in node.children() {
        if has_variables
            && child.key().bytes().any(|byte| byte == b'$')
            && child.key().contains("${")
        {
            edits.extend([Edit::MarkOpaque(node.id()), Edit::Remove(child.id())]);
            continue;
        }
        match child.as_str() {
            Some(text) if is_encrypted && text.starts_with("ENC[") => {
                edits.push(Edit::MarkOpaque(child.id()))
            }
            // Most strings have neither, and a generated Secret's are encoded.
            Some(text)
                if node.key() != "data"
                    && memchr::memchr2(b'$', b'<', text.as_bytes()).is_none() => {}
            Some(text) if has_variables && text.contains("${") && !is_script(child, text) => edits
                .push(match with_defaults(child, text) {
                    Some(value) => Edit::Replace(child.id(), value),
                    None => Edit::MarkOpaque(child.id()),
                }),
            Some(text) if is_bracketed(child, text) => edits.push(Edit::MarkOpaque(child.id())),
            Some(text) if encodes_placeholder(child, text) => {
                edits.push(Edit::MarkOpaque(child.id()))
            }
            Some(_) => {}
            None => mask(child, is_encrypted, has_variables, edits),
        }
    }
}

/// A generator encodes a Secret's inputs as they are, still encrypted or not yet filled in.
fn encodes_placeholder(node: Node, text: &str) -> bool {
    let root = node.document().root();
    let is_generated = root.style() == Style::Supplied && root.str_at(&["kind"]) == Some("Secret");
    if !is_generated || node.parent().is_none_or(|map| map.key() != "data") {
        return false;
    }
    let bytes = STANDARD.decode(text.replace('\n', "")).unwrap_or_default();
    ["ENC[", "${"].iter().any(|mark| memchr::memmem::find(&bytes, mark.as_bytes()).is_some())
}

fn is_bracketed(node: Node, text: &str) -> bool {
    let root = node.document().root();

    text.contains('<')
        && text.contains('>')
        && (text.contains("<path:")
            || text.contains("<<") && root.str_at(&["kind"]) == Some("ResourceSet")
            || uses_vault(root))
}

fn uses_vault(object: Node) -> bool {
    object.at(&["metadata", "annotations", VAULT_PATH]).is_some()
}

/// Any text is valid there, so leaving it as written lets a change to it be seen.
pub fn is_script(node: Node, text: &str) -> bool {
    let in_config_map = || node.document().root().str_at(&["kind"]) == Some("ConfigMap");
    node.parent().is_some_and(|parent| match parent.key() {
        "command" | "args" => parent.is_list() && text.contains(char::is_whitespace),
        "data" => text.contains('\n') && in_config_map(),
        _ => false,
    })
}

/// The value where every variable in it has a default.
fn with_defaults(node: Node, text: &str) -> Option<Json> {
    if text.contains("$${")
        || VARIABLE.captures_iter(text).any(|variable| variable.get(1).is_none())
    {
        return None;
    }
    let filled = VARIABLE.replace_all(text, |variable: &Captures| variable[1].to_owned());
    // Substitution works on text, so the result is read as YAML again. Whether quotes around the
    // variable survive until then depends on the tools before it.
    let is_plain = node.style() == Style::Plain;
    let source = std::sync::Arc::new(crate::source::Source::new("", &*filled));
    let read = crate::yaml::parse(&source, source.whole(), &mut Default::default())?;
    match read.root().to_json() {
        Json::String(read) if read == filled => Some(read.into()),
        value @ (Json::String(_) | Json::Bool(_) | Json::Number(_)) if is_plain => Some(value),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn masked(value: &str) -> Option<Json> {
        let mut document = crate::yaml::document(&format!("key: {value}"));
        mask_placeholders(&mut document);
        document.root().get("key").filter(|node| !node.is_opaque()).map(Node::to_json)
    }

    #[test]
    fn a_default_is_read_as_yaml() {
        assert_eq!(masked("${REPLICAS:=3}"), Some(3.into()));
        assert_eq!(masked("${APP:=web}-${ENV:-dev}"), Some("web-dev".into()));
    }

    #[test]
    fn anything_else_is_unknown() {
        for value in [
            "${HOST}",
            "${A:=a}.${B}",
            "${A:=}",
            "'${PORT:=80}'",
            "${A:=${B}}",
            "${A/x/y}",
            "$${A:=a}",
        ] {
            assert_eq!(masked(value), None, "{value}");
        }
    }
}
