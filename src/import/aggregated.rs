//! CRDs that stand in for the kinds of an aggregated API server, made of its OpenAPI v2 definitions.
//!
//! Only keys and types are kept. What such a file calls required, the server may well default.

use serde_json::{Map, Value as Json, json};

use crate::catalog::projects::Aggregated;
use crate::object::{CRD_GROUP, CRD_KIND};

const MAX_DEPTH: usize = 30;
/// Definitions that refer to each other can multiply.
const MAX_SCHEMAS: usize = 50_000;

/// A CRD for each kind that the file defines.
pub fn crds(api: &Aggregated, openapi: &Json) -> Vec<Json> {
    let definitions = &openapi["definitions"];
    let kinds = api.namespaced.iter().map(|kind| (kind, "Namespaced"));
    let kinds = kinds.chain(api.cluster.iter().map(|kind| (kind, "Cluster")));
    let crd = |(kind, scope): (&String, &str)| {
        let definition = definitions.get(format!("{}.{kind}", api.package))?;
        let mut schema = Converter { definitions, count: 0 }.schema(definition, 0);
        schema["properties"]["metadata"] = json!({"type": "object"});
        let plural = crate::object::plural_of(kind);
        let version = json!({
            "name": api.package.rsplit('.').next(),
            "served": true,
            "storage": true,
            "subresources": {"status": {}},
            "schema": {"openAPIV3Schema": schema},
        });
        Some(json!({
            "apiVersion": format!("{CRD_GROUP}/v1"),
            "kind": CRD_KIND,
            "metadata": {"name": format!("{plural}.{}", api.group)},
            "spec": {
                "group": api.group,
                "names": {"kind": kind, "plural": plural},
                "scope": scope,
                "versions": [version],
            },
        }))
    };
    kinds.filter_map(crd).collect()
}

struct Converter<'a> {
    definitions: &'a Json,
    count: usize,
}

impl Converter<'_> {
    fn schema(&mut self, written: &Json, depth: usize) -> Json {
        self.count += 1;
        let anything = || json!({"x-kubernetes-preserve-unknown-fields": true});
        let target = written["$ref"].as_str().map(|path| path.trim_start_matches("#/definitions/"));
        let mut schema = match (target, written["type"].as_str()) {
            _ if depth > MAX_DEPTH || self.count > MAX_SCHEMAS => anything(),
            (Some(name), _) if name.ends_with(".IntOrString") => {
                json!({"x-kubernetes-int-or-string": true})
            }
            // The file calls it a string, and a number does as well.
            (Some(name), _) if name.ends_with(".Quantity") => anything(),
            // An export writes `creationTimestamp: null`.
            (Some(name), _) if name.ends_with(".Time") => {
                json!({"type": "string", "nullable": true})
            }
            (Some(name), _) => self.schema(&self.definitions[name], depth + 1),
            (None, Some("array")) => {
                json!({"type": "array", "items": self.schema(&written["items"], depth + 1)})
            }
            (None, Some("object")) => self.object(written, depth),
            (None, Some(scalar)) => json!({"type": scalar}),
            (None, None) => anything(),
        };
        if let Some(description) = written["description"].as_str() {
            schema["description"] = description.into();
        }
        schema
    }

    fn object(&mut self, written: &Json, depth: usize) -> Json {
        if let Some(fields) = written["properties"].as_object() {
            let convert = |(key, field): (&String, _)| (key.clone(), self.schema(field, depth + 1));
            let fields: Map<_, _> = fields.iter().map(convert).collect();
            return json!({"type": "object", "properties": fields});
        }
        match written.get("additionalProperties") {
            Some(values) => {
                json!({"type": "object", "additionalProperties": self.schema(values, depth + 1)})
            }
            None => json!({"type": "object", "x-kubernetes-preserve-unknown-fields": true}),
        }
    }
}
