//! An object's type.
//!
//! Upstream: k8s.io/apimachinery/pkg/runtime/schema/group_version.go (ParseGroupVersion).

use crate::tree::Node;

pub const CRD_GROUP: &str = "apiextensions.k8s.io";
pub const CRD_KIND: &str = "CustomResourceDefinition";
pub const TYPE_KEYS: [&str; 2] = ["apiVersion", "kind"];

/// An object's `apiVersion` and `kind`. What is absent is empty.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TypeMeta<'a> {
    pub group: &'a str,
    pub version: &'a str,
    pub kind: &'a str,
}

impl<'a> TypeMeta<'a> {
    pub fn of(object: Node<'a>) -> Self {
        let api_version =
            object.get_inlined("apiVersion").and_then(Node::as_str).unwrap_or_default();
        let (group, version) = split_api_version(api_version);
        Self {
            group,
            version,
            kind: object.get_inlined("kind").and_then(Node::as_str).unwrap_or_default(),
        }
    }
}

/// The group and the version in an `apiVersion`.
#[inline]
pub fn split_api_version(api_version: &str) -> (&str, &str) {
    // It is short, and a plain loop starts quicker than a search.
    match api_version.bytes().position(|byte| byte == b'/') {
        Some(slash) => (&api_version[..slash], &api_version[slash + 1..]),
        None => ("", api_version),
    }
}

pub fn is_crd(object: Node) -> bool {
    let meta = TypeMeta::of(object);
    meta.kind == CRD_KIND && meta.group == CRD_GROUP
}

/// The kinds of `extensions` moved to other groups, and are the same objects there.
pub fn home_group<'a>(group: &'a str, kind: &str) -> &'a str {
    match (group, kind) {
        ("extensions", "Ingress" | "NetworkPolicy") => "networking.k8s.io",
        ("extensions", "PodSecurityPolicy") => "policy",
        ("extensions", _) => "apps",
        _ => group,
    }
}

/// The regular plural in lower case, for a kind whose definition states none.
pub fn plural_of(kind: &str) -> String {
    let word = kind.to_lowercase();
    match word.strip_suffix('y') {
        Some(stem) if !stem.ends_with(['a', 'e', 'o', 'u']) => format!("{stem}ies"),
        _ if ["ss", "us", "x", "ch", "sh"].iter().any(|end| word.ends_with(end)) => word + "es",
        _ if word.ends_with('s') => word,
        _ => word + "s",
    }
}
