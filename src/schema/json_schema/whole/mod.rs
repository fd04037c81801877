//! A JSON Schema with all of its keywords, as the `jsonschema` crate runs it. Nothing is fetched.

mod branches;
mod of_kind;
mod wording;

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use foldhash::HashMap;
use jsonschema::{Draft, PatternOptions, Retrieve, Uri, ValidationError, Validator};
use serde_json::Value as Json;

use crate::finding::Finding;
use crate::tree::{Node, json_pointer};

/// A few references that each repeat the next stand for more than any run could visit.
const MAX_NODES: usize = 20_000_000;
const MAX_DEPTH: usize = 500;
/// What a reference to another file is resolved against.
const BASE: &str = "crdlint:///";

/// Gives the file that a schema refers to, by its path from the schema's own folder.
type Siblings = Arc<dyn Fn(&str) -> Option<Json> + Send + Sync>;

pub struct WholeSchema {
    validator: Validator,
    json: Json,
    /// Whether it refers to a document that is not at hand, which then stands for any value.
    pub is_partial: bool,
}

struct Offline {
    siblings: Siblings,
    has_missed: Arc<AtomicBool>,
}

impl Retrieve for Offline {
    fn retrieve(
        &self,
        uri: &Uri<String>,
    ) -> Result<Json, Box<dyn std::error::Error + Send + Sync>> {
        let found = uri.as_str().strip_prefix(BASE).and_then(&*self.siblings);
        self.has_missed.fetch_or(found.is_none(), Ordering::Relaxed);
        Ok(found.unwrap_or(Json::Bool(true)))
    }
}

impl std::fmt::Debug for WholeSchema {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.debug_struct("WholeSchema").finish_non_exhaustive()
    }
}

impl WholeSchema {
    /// A chart's `values.schema.json`. The error says why it cannot be used.
    pub fn of_chart(json: Json) -> Result<Self, &'static str> {
        // Helm assumes the newest draft since 3.18.5, and read the older forms before.
        Self::compile(json, Arc::new(|_| None), &[Draft::Draft202012, Draft::Draft7, Draft::Draft4])
    }

    /// A schema that names no draft is read by the first of the `assumed` ones that takes it.
    fn compile(
        mut json: Json,
        siblings: Siblings,
        assumed: &[Draft],
    ) -> Result<Self, &'static str> {
        if expanded_size(&json, &json, 0, &mut HashMap::default()) > MAX_NODES {
            return Err("its references expand to a schema too large to check with");
        }
        let named = json["$schema"].as_str().unwrap_or_default();
        let drafts = [
            ("draft-04", Draft::Draft4),
            ("draft-06", Draft::Draft6),
            ("draft-07", Draft::Draft7),
            ("2019-09", Draft::Draft201909),
            ("2020-12", Draft::Draft202012),
        ];
        let drafts = drafts
            .into_iter()
            .find(|(name, _)| named.contains(name))
            .map_or(assumed.to_vec(), |(_, draft)| vec![draft]);
        if let Some(keywords) = json.as_object_mut() {
            keywords.remove("$schema");
        }
        let has_missed = Arc::new(AtomicBool::new(false));
        let options = |draft| {
            jsonschema::options()
                .with_draft(draft)
                .with_base_uri(BASE)
                .with_retriever(Offline {
                    siblings: siblings.clone(),
                    has_missed: has_missed.clone(),
                })
                // This engine takes linear time, whatever the pattern.
                .with_pattern_options(PatternOptions::regex())
                // Validators differ on what each format takes.
                .should_validate_formats(false)
        };
        let validator =
            drafts.into_iter().find_map(|draft| options(draft).build(&json).ok()).ok_or(
                "it breaks the rules of JSON Schema, or refers to something that is not at hand",
            )?;
        Ok(Self { validator, json, is_partial: has_missed.load(Ordering::Relaxed) })
    }

    pub fn check(&self, value: Node) -> Vec<Finding> {
        let json = value.to_json();
        let mut findings = Vec::new();
        for error in self.validator.iter_errors(&json) {
            findings.extend(self.explain(&error, value));
        }
        // A value that breaks several limits is one mistake.
        let mut seen = foldhash::HashSet::default();
        findings.retain(|finding| seen.insert((finding.location.clone(), finding.path.clone())));
        findings
    }

    /// The keywords beside the one that an error is of, where they lie in this schema's own text.
    fn keywords_around(&self, error: &ValidationError) -> Option<&Json> {
        self.json.pointer(error.schema_path().as_str().rsplit_once('/')?.0)
    }
}

/// The value that an error is about.
fn subject<'a>(error: &ValidationError, root: Node<'a>) -> Option<Node<'a>> {
    error.instance_path().as_str().split('/').skip(1).try_fold(root, |node, step| {
        let step = json_pointer::unescape(step);
        node.get(&step).or_else(|| node.items().nth(step.parse().ok()?))
    })
}

/// How many nodes a schema has with its local references written out, and each cycle once.
fn expanded_size<'j>(
    schema: &'j Json,
    root: &'j Json,
    depth: usize,
    known: &mut HashMap<&'j str, usize>,
) -> usize {
    if depth > MAX_DEPTH {
        return usize::MAX;
    }
    let mut size = 1_usize;
    if let Some(pointer) = schema["$ref"].as_str().and_then(|it| it.strip_prefix('#')) {
        if !known.contains_key(pointer) {
            known.insert(pointer, 1);
            let of_target =
                root.pointer(pointer).map_or(1, |it| expanded_size(it, root, depth + 1, known));
            known.insert(pointer, of_target);
        }
        size = known[pointer];
    }
    let children = schema
        .as_object()
        .into_iter()
        .flat_map(|map| map.values())
        .chain(schema.as_array().into_iter().flatten());
    children
        .fold(size, |size, child| size.saturating_add(expanded_size(child, root, depth + 1, known)))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::yaml::document;

    fn messages(schema: Json, value: &str) -> Vec<String> {
        let schema = WholeSchema::of_chart(schema).unwrap();
        let findings = schema.check(document(value).root());
        findings
            .into_iter()
            .map(|it| format!("{}; {}", it.message, it.help.unwrap_or_default()))
            .collect()
    }

    #[test]
    fn the_branch_that_was_meant_is_explained() {
        let form = |kind, key: &str| json!({"additionalProperties": false, "properties": {"type": {"const": kind}, key: {"type": "string"}}});
        let schema = json!({"properties": {"disk": {"oneOf": [form("emptyDir", "medium"), form("hostPath", "path"), {"type": "boolean"}]}}});
        let misspelled = "`type` cannot be \"emptydir\"; did you mean \"emptyDir\"?";
        assert_eq!(messages(schema.clone(), "disk: {type: emptydir, medium: a}"), [misspelled]);
        assert_eq!(
            messages(schema.clone(), "disk: {type: hostPath, paht: a}"),
            ["unknown field `paht`; did you mean `path`?"]
        );
        assert_eq!(messages(schema, "disk: 3").len(), 1);
    }

    #[test]
    fn a_misspelled_key_is_not_also_missing() {
        let schema = json!({"required": ["image"], "additionalProperties": false, "properties": {"image": {}}});
        assert_eq!(messages(schema, "imgae: a"), ["unknown field `imgae`; did you mean `image`?"]);
    }

    #[test]
    fn a_document_that_is_not_at_hand_takes_any_value() {
        let elsewhere = json!({"$ref": "https://example.invalid/a.json"});
        let schema = json!({"properties": {"a": {"not": elsewhere}, "b": elsewhere, "c": {"type": "string"}}});
        assert!(WholeSchema::of_chart(schema.clone()).unwrap().is_partial);
        assert_eq!(messages(schema, "{a: 1, b: 1, c: 1}").len(), 1);
    }

    #[test]
    fn references_that_multiply_are_refused() {
        let twice = |level: usize| json!({"anyOf": [{"$ref": format!("#/$defs/{level}")}, {"$ref": format!("#/$defs/{level}")}]});
        let levels: serde_json::Map<_, _> =
            (0..60).map(|level| (level.to_string(), twice(level + 1))).collect();
        assert!(WholeSchema::of_chart(json!({"$ref": "#/$defs/0", "$defs": levels})).is_err());
    }
}
