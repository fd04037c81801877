//! Whether a chart's `values.schema.json` is broken, or makes Helm load another document, from the
//! network or from any file.

use std::path::Path;

use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::{Deserializer, Value};

use crate::source::{self, Disk, Files, paths};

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

/// Fails for a chart whose own schema is no JSON. Helm would name neither the file nor the line.
pub fn check_syntax(chart: &Path, disk: &Disk) -> Result<(), String> {
    let file = paths::relative(&chart.join(SCHEMA_FILE));
    let Ok(schema) = disk.text(&file) else { return Ok(()) };
    if schema.text.is_empty() || schema.is_outside {
        return Ok(());
    }
    match serde_json::from_str::<IgnoredAny>(&schema.text) {
        Ok(_) => Ok(()),
        Err(error) => Err(format!("{} is not valid JSON: {error}", file.display())),
    }
}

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

/// Helm drops a byte order mark, and some of its releases ignore what follows the first value.
fn is_open(schema: &[u8]) -> bool {
    let text = String::from_utf8_lossy(schema);
    let reader = || Deserializer::from_str(text.trim_start_matches('\u{feff}'));
    match Value::deserialize(&mut reader()) {
        Ok(schema) => has_external_reference(&schema),
        // Helm refuses what is no JSON, but reads JSON that is nested too deep for a `Value`.
        Err(_) => IgnoredAny::deserialize(&mut reader()).is_ok(),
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
            "\u{feff}{\"$ref\": \"a.json\"} and more",
            &format!("{}{}", "[".repeat(200), "]".repeat(200)),
        ] {
            assert!(is_open(schema.as_bytes()), "{schema}");
        }
        for schema in [
            r##"{"$schema": "http://json-schema.org/draft-07/schema#", "$ref": "#/$defs/a"}"##,
            r#"{"$id": "https://example.invalid/", "properties": {"$ref": {"type": "string"}}}"#,
            "",
            "{",
        ] {
            assert!(!is_open(schema.as_bytes()), "{schema}");
        }
    }
}
