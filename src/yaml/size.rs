//! The API server's limit on the size of one object.

use super::limits::{MAX_OBJECT_BYTES, MIB};
use super::{Node, Value};
use crate::finding::{Finding, Findings, Rule};

/// JSON is at most this many times as long as its YAML, aliases aside: `<` becomes `\u003c`,
/// and `1e18` gains fifteen digits.
const MAX_GROWTH: usize = 8;

/// Reports an object that is larger than the API server takes. A small one is not even walked.
pub fn check_size(object: Node, findings: &mut Findings) {
    let written = object.span().range().len() + object.document.alias_bytes;
    if written <= MAX_OBJECT_BYTES / MAX_GROWTH {
        return;
    }
    let size = json_size(object);
    if size > MAX_OBJECT_BYTES {
        let message = format!(
            "the object is {size} bytes as JSON, and the API server takes at most {MAX_OBJECT_BYTES} ({} MiB)",
            MAX_OBJECT_BYTES / MIB
        );
        findings.push(
            Finding::error(Rule::LimitExceeded, object, message)
                .help("split it into several objects, or keep the data in a volume or an image"),
        );
    }
}

/// The length of the compact JSON that kubectl sends.
fn json_size(node: Node) -> usize {
    let punctuation = 1 + node.children().len().max(1);
    match node.value() {
        Value::Str(text) => string_size(text),
        Value::List => punctuation + node.items().map(json_size).sum::<usize>(),
        Value::Map => {
            let size = |field: Node| string_size(field.key()) + 1 + json_size(field);
            punctuation + node.fields().map(size).sum::<usize>()
        }
        _ => node.to_json().to_string().len(),
    }
}

fn string_size(text: &str) -> usize {
    let size = |byte| match byte {
        b'"' | b'\\' | b'\n' | b'\r' | b'\t' | 0x08 | 0x0c => 2,
        b'<' | b'>' | b'&' | ..b' ' => r"\u0000".len(),
        _ => 1,
    };
    2 + text.bytes().map(size).sum::<usize>()
}
