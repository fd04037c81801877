//! The hash of its content that ends a generated object's name.
//!
//! Upstream: api/hasher/hasher.go.

use serde_json::{Value as Json, json};
use sha2::{Digest, Sha256};

use crate::deploy::kustomize::build::layer::Layer;
use crate::deploy::kustomize::build::model::object::Object;
use crate::deploy::kustomize::build::read::scalars::{is_scalar, text};
use crate::tree::{Node, Value};

/// Hexadecimal digits, with those changed that could spell a word or a number.
const DIGITS: &[u8; 16] = b"gh2k456789mbcdtf";

impl Layer<'_> {
    pub fn add_hashes(&mut self) {
        for index in self.objects.find("", "", |object| object.needs_hash) {
            self.change(index, |object| {
                let name = format!("{}-{}", object.id.name, hash(object));
                object.remember_id();
                if let Some(id) = object.root().at(&["metadata", "name"]).map(Node::id) {
                    object.edit().retype(id, Value::Str(&name));
                }
                Ok(())
            });
        }
    }
}

fn hash(object: &Object) -> String {
    let value = |key| match object.root().get(key) {
        Some(node) if is_scalar(node) => text(node).into(),
        Some(node) => node.to_json(),
        None => Json::from(""),
    };
    let kind = object.id.gvk.kind.as_str();
    // The name is looked up under a key that no object has, so it is always empty.
    let mut content = json!({"kind": kind, "name": "", "data": value("data")});
    if kind == "Secret" {
        content["type"] = value("type");
    }
    let extra = if kind == "Secret" { "stringData" } else { "binaryData" };
    if value(extra).is_object() {
        content[extra] = value(extra);
    }
    content.sort_all_objects();
    let digest = Sha256::digest(escaped_as_in_go(&content.to_string()));
    digest[..5]
        .iter()
        .flat_map(|byte| [byte >> 4, byte & 15])
        .map(|digit| char::from(DIGITS[usize::from(digit)]))
        .collect()
}

/// Go's JSON also escapes what is special in HTML.
pub fn escaped_as_in_go(json: &str) -> String {
    let (mut escaped, mut done) = (String::with_capacity(json.len()), 0);

    for at in memchr::memchr3_iter(b'<', b'>', b'&', json.as_bytes()) {
        escaped += &json[done..at];
        escaped += &format!("\\u{:04x}", json.as_bytes()[at]);
        done = at + 1;
    }
    escaped += &json[done..];
    if escaped.is_ascii() {
        escaped
    } else {
        escaped.replace('\u{2028}', r"\u2028").replace('\u{2029}', r"\u2029")
    }
}
