//! Reading Argo CD's fields, any of which may be unknown.

use crate::tree::Node;

/// A string field.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Setting<'a> {
    /// Absent, null or empty.
    Unset,
    /// A placeholder, or a value of the wrong type.
    Unknown,
    Is(&'a str),
}

impl<'a> Setting<'a> {
    pub fn at(map: Node<'a>, keys: &[&str]) -> Self {
        match map.at(keys) {
            Some(node) => Self::of(node),
            None if is_unknown_at(map, keys) => Self::Unknown,
            None => Self::Unset,
        }
    }

    pub fn of(node: Node<'a>) -> Self {
        match node.as_str() {
            _ if node.ancestors().any(Node::is_opaque) => Self::Unknown,
            Some("") => Self::Unset,
            Some(text) if has_placeholder(text) => Self::Unknown,
            Some(text) => Self::Is(text),
            None if node.is_null() => Self::Unset,
            None => Self::Unknown,
        }
    }

    /// The string as Go decodes it, if it is known.
    pub fn text(self) -> Option<&'a str> {
        match self {
            Self::Unset => Some(""),
            Self::Unknown => None,
            Self::Is(text) => Some(text),
        }
    }
}

fn has_placeholder(text: &str) -> bool {
    memchr::memchr2(b'{', b'<', text.as_bytes()).is_some()
        && ["{{", "${", "<"].iter().any(|it| text.contains(it))
}

/// Whether the field, or the nearest thing on the way to it, is opaque.
pub fn is_unknown_at(map: Node, keys: &[&str]) -> bool {
    let mut nearest = map;
    for key in keys {
        let Some(field) = nearest.get(key) else { break };
        nearest = field;
    }
    nearest.ancestors().any(Node::is_opaque)
}

/// A field that is neither absent nor null.
pub fn field<'a>(map: Node<'a>, key: &str) -> Option<Node<'a>> {
    map.get(key).filter(|field| !field.is_null())
}

pub fn items<'a>(map: Node<'a>, key: &str) -> impl Iterator<Item = Node<'a>> + use<'a> {
    map.get(key).into_iter().flat_map(Node::items)
}

pub fn is_true(map: Node, key: &str) -> bool {
    map.get(key).and_then(Node::as_bool) == Some(true)
}

/// Whether Go would decode it to something other than a zero value.
pub fn is_filled(node: Node) -> bool {
    node.is_opaque()
        || node.as_str().is_some_and(|text| !text.is_empty())
        || node.as_bool() == Some(true)
        || node.as_number().is_some()
        || node.items().len() > 0
        || node.fields().any(is_filled)
}

/// The sources of an Application, or of a set's template.
pub fn sources(application: Node<'_>) -> Vec<Node<'_>> {
    let Some(spec) = application.get("spec") else { return Vec::new() };
    // What is synced from a hydrated branch is what its dry source builds.
    if let Some(dry) = spec.at(&["sourceHydrator", "drySource"]) {
        return vec![dry];
    }
    match field(spec, "sources") {
        Some(sources) if sources.is_opaque() => vec![sources],
        Some(sources) if sources.items().len() > 0 => sources.items().collect(),
        _ => field(spec, "source").into_iter().collect(),
    }
}

/// A URL that may be shown.
pub fn without_credentials(url: &str) -> String {
    let (before, after) = url.rsplit_once('@').unwrap_or(("", url));
    let after = after.split(['?', '#']).next().unwrap_or_default();
    match before.split_once("://") {
        Some((scheme, _)) => format!("{scheme}://{after}"),
        None => after.to_owned(),
    }
}
