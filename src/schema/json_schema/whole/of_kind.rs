//! A kind's JSON Schema, read as leniently as the model reads it.

use std::sync::Arc;

use jsonschema::Draft;
use serde_json::Value as Json;

use super::WholeSchema;
use crate::schema::json_schema::Files;
use crate::source::paths;
use crate::tree::Node;

impl WholeSchema {
    /// `None` where it cannot be run, as with a pattern that looks around.
    pub fn of_kind(root: Node, files: &Files) -> Option<Self> {
        let mut json = root.to_json();
        loosen(&mut json);
        // The server's own rules judge these, whether the schema lists them or not.
        if let Some(properties) = json.get_mut("properties").and_then(Json::as_object_mut) {
            properties
                .extend(["apiVersion", "kind", "metadata"].map(|key| (key.into(), true.into())));
        }
        let (files, own) = (files.clone(), root.source().path.clone());
        let sibling = move |path: &str| {
            let mut json =
                files.load(&paths::normalized(&own.with_file_name(path)))?.ok()?.root().to_json();
            loosen(&mut json);
            Some(json)
        };
        Self::compile(json, Arc::new(sibling), &[Draft::Draft7, Draft::Draft4]).ok()
    }
}

/// Converters leave in the extensions of CRDs, which a validator of JSON Schema passes over.
fn loosen(schema: &mut Json) {
    match schema {
        Json::Object(keywords) => {
            let is_set = |key| keywords.get(key) == Some(&Json::Bool(true));
            let is_open = is_set("x-kubernetes-preserve-unknown-fields")
                && keywords.get("additionalProperties") == Some(&Json::Bool(false));
            let has_more_types = is_set("nullable")
                || is_set("x-kubernetes-int-or-string")
                || keywords.get("format").is_some_and(|it| it == "int-or-string");
            keywords.retain(|key, _| {
                !(is_open && key == "additionalProperties" || has_more_types && key == "type")
            });
            keywords.values_mut().for_each(loosen);
        }
        Json::Array(items) => items.iter_mut().for_each(loosen),
        _ => {}
    }
}
