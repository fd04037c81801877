//! Reads a kustomization's entries as Kustomize does, and words a refusal of one.

use std::sync::{Arc, LazyLock};

use regex::Regex;

use crate::finding::{Findings, Rule, Severity};
use crate::source::Source;
use crate::tree::{Document, Node};
use crate::yaml;

static GIT_ADDRESS: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?i)^(?:git::|gh:|(?:ssh|https?|file)://|github\.com[/:]|[a-z][a-z0-9-]*@)")
        .expect("the pattern is valid")
});

/// Text that does not parse here is refused, since Kustomize might make something of it.
pub fn documents(source: &Arc<Source>) -> Option<Vec<Document>> {
    let mut findings = Findings::default();
    let documents = yaml::documents(source, &mut findings);
    let is_broken =
        findings.iter().any(|it| it.severity == Severity::Error && it.rule != Rule::DuplicateKey);
    if is_broken { None } else { Some(documents) }
}

/// The values under any of `keys`, with lists taken apart.
pub fn under<'a>(map: Node<'a>, keys: &[&str]) -> Vec<Node<'a>> {
    let mut values = Vec::new();
    for field in map.fields().filter(|field| has_key(*field, keys)) {
        if field.is_list() {
            values.extend(field.items());
        } else {
            values.push(field);
        }
    }
    values.retain(|value| !value.is_null() && value.as_str() != Some(""));
    values
}

/// Go matches keys in any case, and takes `ſ` for an `s`.
pub fn has_key(field: Node, keys: &[&str]) -> bool {
    let folded = field.key().to_uppercase().to_lowercase();
    keys.iter().any(|key| key.eq_ignore_ascii_case(&folded))
}

/// Kustomize turns some numbers into names, and not always as they are written.
pub fn text(entry: Node<'_>) -> Result<&str, String> {
    entry.as_str().ok_or_else(|| refusal(entry, "must be a string"))
}

pub fn is_http(text: &str) -> bool {
    let scheme = text.split_once(':').map_or("", |(scheme, _)| scheme);
    scheme.eq_ignore_ascii_case("http") || scheme.eq_ignore_ascii_case("https")
}

pub fn is_git_address(text: &str) -> bool {
    GIT_ADDRESS.is_match(text)
}

pub fn refusal(entry: Node, reason: &str) -> String {
    format!("{} {reason}", place(entry))
}

/// Names the entry by its line, since its text may be a literal that slipped out of place.
pub fn place(entry: Node) -> String {
    let source = entry.source();
    let before = source.text.get(..entry.span().start as usize).unwrap_or_default();
    let line = before.matches('\n').count() + 1;
    match &source.variant {
        Some(part) => format!("{} ({part})", source.path.display()),
        None => format!("{}:{line}", source.path.display()),
    }
}
