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
        Self { group, version, kind: kind_of(object) }
    }
}

/// The group and the version in an `apiVersion`.
#[inline]
pub fn split_api_version(api_version: &str) -> (&str, &str) {
    match memchr::memchr(b'/', api_version.as_bytes()) {
        Some(slash) => (&api_version[..slash], &api_version[slash + 1..]),
        // A bare `""` points nowhere, which makes each comparison with it slow on some processors.
        None => api_version.split_at(0),
    }
}

pub fn is_crd(object: Node) -> bool {
    is_of_type(object, CRD_GROUP, CRD_KIND)
}

/// Most objects are of another kind, and their group then need not be read.
#[inline]
pub fn is_of_type(object: Node, group: &str, kind: &str) -> bool {
    kind_of(object) == kind && TypeMeta::of(object).group == group
}

/// Empty where it is absent.
pub fn kind_of(object: Node<'_>) -> &str {
    object.get_inlined("kind").and_then(Node::as_str).unwrap_or_default()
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
