//! Whether a chart's `values.schema.json` makes Helm load another document, from the network or
//! from any file.

use std::path::Path;

use serde_json::Value;

use crate::source::{self, Disk, Files};

const SCHEMA_FILE: &str = "values.schema.json";
/// The meta-schemas that Helm has built in. It fetches any other.
const DRAFTS: [&str; 6] = [
    "schema",
    "draft-04/schema",
    "draft-06/schema",
    "draft-07/schema",
    "draft/2019-09/schema",
    "draft/2020-12/schema",
];

/// Whether a file of a chart is such a schema, or a packed subchart with one. What cannot be read
/// may be.
pub fn refers_elsewhere(file: &Path) -> bool {
    if !is_schema(file) && !source::is_archive(file) {
        return false;
    }
    let Ok(content) = Disk::default().read(file) else { return true };
    if is_schema(file) {
        return is_open(&content.bytes);
    }
    let Ok(packed) = source::unpack(file, &content.bytes) else { return true };
    packed.iter().any(|(path, bytes)| is_schema(path) && is_open(bytes))
}

/// By the name's end, since Helm takes a backslash in an archive for a separator.
fn is_schema(file: &Path) -> bool {
    file.file_name().is_some_and(|name| name.to_string_lossy().ends_with(SCHEMA_FILE))
}

fn is_open(schema: &[u8]) -> bool {
    match serde_json::from_slice(schema) {
        Ok(schema) => has_external_reference(&schema),
        Err(_) => !schema.is_empty(),
    }
}

fn has_external_reference(schema: &Value) -> bool {
    match schema {
        Value::Array(items) => items.iter().any(has_external_reference),
        Value::Object(fields) => fields.iter().any(|(key, value)| match (key.as_str(), value) {
            ("$ref" | "$dynamicRef" | "$recursiveRef", Value::String(to)) => !to.starts_with('#'),
            ("$schema", Value::String(address)) => !is_draft(address),
            _ => has_external_reference(value),
        }),
        _ => false,
    }
}

fn is_draft(address: &str) -> bool {
    let path = address
        .strip_prefix("http://json-schema.org/")
        .or_else(|| address.strip_prefix("https://json-schema.org/"));
    path.is_some_and(|path| DRAFTS.contains(&path.trim_end_matches('#')))
}

#[cfg(test)]
mod tests {
    use super::is_open;

    #[test]
    fn only_a_schema_that_needs_no_other_document_is_closed() {
        for schema in [
            r#"{"allOf": [{"\u0024ref": "https://example.invalid/a.json"}]}"#,
            r#"{"$id": "https://example.invalid/", "$ref": "a.json"}"#,
            r#"{"$dynamicRef": "file:///a.json"}"#,
            r#"{"$schema": "https://json-schema.org/other"}"#,
            "{} and more",
        ] {
            assert!(is_open(schema.as_bytes()), "{schema}");
        }
        for schema in [
            r##"{"$schema": "http://json-schema.org/draft-07/schema#", "$ref": "#/$defs/a"}"##,
            r#"{"$id": "https://example.invalid/", "properties": {"$ref": {"type": "string"}}}"#,
            "",
        ] {
            assert!(!is_open(schema.as_bytes()), "{schema}");
        }
    }
}
