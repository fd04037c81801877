//! What decoding into a Go type, and encoding again, does to each field.
//!
//! Upstream: k8s.io/apimachinery/pkg/runtime/converter.go (ToUnstructured).

use serde_json::json;

use super::Changes;
use crate::apiserver::builtin::is_dropped;
use crate::apiserver::kind::Kind;
use crate::catalog::embedded::{GoField, GoType};
use crate::go::canonical_quantity::canonical;
use crate::object::{Field, Release};
use crate::tree::{Document, Node, Value};

/// `go_type` is that of the value at `path`.
pub fn round_trip(
    object: &mut Document,
    path: &[&str],
    go_type: &GoType,
    kind: &Kind,
    release: Release,
) {
    Changes::make(object, |root, changes| {
        let has_gates = kind.pod_path().is_some();
        let mut walk = Walk { changes, gates: has_gates.then_some(release) };
        root.at(path).filter(|map| map.is_map()).inspect(|map| walk.fields(*map, go_type));
    });
}

struct Walk<'c> {
    changes: &'c mut Changes,
    /// The release whose feature gates drop fields, in a kind that has such fields.
    gates: Option<Release>,
}

impl Walk<'_> {
    fn fields(&mut self, map: Node, go_type: &GoType) {
        let is_root = map.parent().is_none();
        if !go_type.is_known && !is_root {
            return self.changes.hide(map);
        }
        for node in map.fields() {
            let Some(position) = go_type.position(node.key()) else { continue };
            let field = &go_type.fields[position];
            if is_root && matches!(field.name, "apiVersion" | "kind" | "metadata") {
                self.value(node, field.shape, field);
            } else if !node.is_opaque() {
                self.field(node, field);
            }
        }
        for field in &go_type.fields {
            let is_absent = || map.get(field.name).is_none();
            match &field.default {
                Some(default) if is_absent() => {
                    self.changes.set(map, &[field.name], default.clone())
                }
                None if !go_type.is_known && is_absent() => {
                    self.changes.may_assign(map, field.name)
                }
                _ => {}
            }
        }
    }

    fn field(&mut self, node: Node, field: &GoField) {
        let is_zero = Field::from(node).is_zero();
        let is_gated = self.gates.is_some_and(|release| is_dropped(node.into(), release));
        if node.is_null() || is_gated || is_zero && field.keeps_zero == Some(false) {
            match &field.default {
                Some(default) => self.changes.set(node, &[], default.clone()),
                None => self.changes.remove(Some(node)),
            }
        } else if is_zero && field.keeps_zero.is_none() {
            self.changes.hide(node);
        } else {
            self.value(node, field.shape, field);
        }
    }

    /// `shape` is what is left of the field's own, inside its lists and maps.
    fn value(&mut self, node: Node, shape: &str, field: &GoField) {
        if node.is_opaque() {
            return;
        }
        if let Some(inner) = shape.strip_prefix("[]").or(shape.strip_prefix("{}")) {
            return node.children().for_each(|child| self.value(child, inner, field));
        }
        match (shape, node.value()) {
            ("quantity", _) => self.quantity(node, field),
            ("string" | "bytes", Value::Null) => self.changes.set(node, &[], ""),
            ("bytes", Value::Str(base64)) if base64.contains(['\r', '\n']) => {
                self.changes.set(node, &[], base64.replace(['\r', '\n'], ""))
            }
            ("int32" | "int64", Value::Null) => self.changes.set(node, &[], 0),
            (_, Value::Null) if shape != "any" => self.changes.hide(node),
            (_, Value::Map) if shape != "any" => self.fields(node, field.inner()),
            _ => {}
        }
    }

    fn quantity(&mut self, node: Node, field: &GoField) {
        if node.is_null() {
            return self.changes.set(node, &[], "0");
        }
        let Some(mut amount) = node.as_quantity() else { return };
        if field.shape == "{}quantity" {
            amount = amount.rounded_to_milli();
        }
        let stored = match node.value() {
            Value::Str(written) => canonical(amount, written),
            _ => canonical(amount, &node.as_number().unwrap_or_default().to_string()),
        };
        if node.as_str() != Some(&stored) {
            self.changes.set(node, &[], json!(stored));
        }
    }
}
