//! The operations of a JSON patch that may set a Secret's value. A patch file does not say what it
//! is aimed at, and may be aimed at several kinds, so its paths decide.

use super::words;
use crate::tree::Node;

/// The top-level fields that hold no value of a Secret, in lower case.
const PUBLIC_FIELDS: [&str; 12] = [
    "apiversion",
    "kind",
    "metadata",
    "spec",
    "status",
    "type",
    "immutable",
    "rules",
    "subjects",
    "roleref",
    "webhooks",
    "imagepullsecrets",
];

/// Whether a node is such an operation, in a file of its own.
pub fn sets_secret(node: Node) -> bool {
    let is_at_top = node.parent().is_none_or(|list| list.is_list() && list.parent().is_none());
    let is_operation =
        node.get("op").is_some() || node.get("path").and(node.get("value")).is_some();
    is_at_top && is_operation && node.str_at(&["path"]).is_none_or(may_lead_to_secret)
}

/// Whether text that is not parsed may hold such an operation.
pub fn may_set_secret(text: &str) -> bool {
    let mut pointers = text.split("path").skip(1).filter_map(|rest| {
        let pointer = rest.trim_start_matches([':', ' ', '"', '\'']).strip_prefix('/')?;
        pointer.split_whitespace().next()
    });
    words::words(text).any(|word| word == "op") && pointers.any(may_lead_to_secret)
}

fn may_lead_to_secret(pointer: &str) -> bool {
    let first = words::words(pointer).next().unwrap_or_default();
    !PUBLIC_FIELDS.iter().any(|field| words::is_like(first, field))
        || first == "metadata" && words::words(pointer).nth(1).is_some_and(words::is_data)
        || words::words(pointer).any(words::is_string_data)
        || pointer.contains("last-applied-configuration")
}
