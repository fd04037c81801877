//! The API server's limit on the size of one object.
//!
//! Upstream: k8s.io/apiserver/pkg/server/config.go (MaxRequestBodyBytes).

use crate::finding::{Finding, Findings, Rule};
use crate::tree::{Node, Value};

const MIB: usize = 1 << 20;
/// The largest request that the API server takes: one object, as JSON.
const MAX_OBJECT_BYTES: usize = 3 * MIB;

/// Reports an object that is larger than the API server takes.
pub fn check(object: Node, findings: &mut Findings) {
    if let Some(size) = size_above(object, MAX_OBJECT_BYTES) {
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

/// An object's size as JSON, if that passes a limit. A small one is not even walked.
pub fn size_above(object: Node, limit: usize) -> Option<usize> {
    if object.document().most_json_bytes() <= limit {
        return None;
    }
    Some(json_size(object)).filter(|size| *size > limit)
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
    // With no branch and a narrow sum, it takes many bytes at once.
    let growth = |byte: u8| {
        let is_short = matches!(byte, b'"' | b'\\' | b'\n' | b'\r' | b'\t' | 0x08 | 0x0c);
        let is_long = (byte < b' ') | (byte == b'<') | (byte == b'>') | (byte == b'&');
        u8::from(is_short) + u8::from(is_long & !is_short) * (r"\u0000".len() as u8 - 1)
    };
    let of_chunk = |chunk: &[u8]| usize::from(chunk.iter().map(|byte| growth(*byte)).sum::<u8>());
    2 + text.len() + text.as_bytes().chunks(32).map(of_chunk).sum::<usize>()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::yaml::document;

    #[test]
    fn an_objects_size_is_that_of_its_json() {
        let is_too_large = |text: String| {
            let mut findings = Findings::default();
            check(document(&text).root(), &mut findings);
            findings.has_errors()
        };
        let room = MAX_OBJECT_BYTES - r#"{"a":""}"#.len();
        assert!(!is_too_large(format!("a: {} # note", "x".repeat(room))));
        assert!(is_too_large(format!("a: {}", "x".repeat(room + 1))));
        assert!(is_too_large(format!("a: &x {}\nb: [{}]", "x".repeat(MIB / 8), "*x,".repeat(24))));
    }
}
