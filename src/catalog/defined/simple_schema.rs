//! kro's short form of a schema: `replicas: integer | default=1 minimum=0`.
//!
//! Upstream: github.com/kubernetes-sigs/kro/pkg/simpleschema/transform.go, parse.go and markers.go.

use serde_json::{Value as Json, json};

use super::part::Part;
use crate::finding::{Finding, Findings, Rule};
use crate::text::{code, nearest};
use crate::tree::Node;

const BASIC_TYPES: [&str; 5] = ["string", "integer", "boolean", "float", "object"];
const MARKERS: &str = "required default description minimum maximum validation enum immutable \
    pattern uniqueItems minLength maxLength minItems maxItems listType listMapKey";
/// Named types can hold each other, and so loop or multiply.
const MAX_DEPTH: usize = 40;
const MAX_SCHEMAS: usize = 20_000;

/// The schema of a `spec`. A field that cannot be read is reported, and takes any value.
pub fn expand<'a>(
    spec: Option<Node<'a>>,
    types: Option<Node<'a>>,
    findings: &mut Findings,
) -> Part<'a> {
    match spec.filter(|spec| spec.is_map()) {
        Some(spec) => Expander { types, findings, count: 0 }.field(spec, 0).schema,
        None => json!({"type": "object"}).into(),
    }
}

struct Expander<'a, 'f> {
    types: Option<Node<'a>>,
    findings: &'f mut Findings,
    count: usize,
}

struct Expanded<'a> {
    schema: Part<'a>,
    is_required: bool,
}

impl<'a> Expander<'a, '_> {
    fn field(&mut self, node: Node<'a>, depth: usize) -> Expanded<'a> {
        let expanded = match node.as_str() {
            Some(text) => self.of_text(text, depth),
            None if node.is_map() => Ok(self.of_map(node, depth)),
            None => Err("it is neither a type nor a map of fields".into()),
        };
        let Expanded { schema, is_required } = expanded.unwrap_or_else(|reason| {
            // A later kro may know more types and markers, so this is no error.
            let message = format!("kro cannot read {}: {reason}", node.name());
            let finding = Finding::warning(Rule::InvalidCrd, node, message);
            self.findings.push(finding.help("write it like `integer | default=1 minimum=0`"));
            optional(json!({"x-kubernetes-preserve-unknown-fields": true}).into())
        });
        Expanded { schema: schema.due_to(node), is_required }
    }

    fn of_map(&mut self, map: Node<'a>, depth: usize) -> Expanded<'a> {
        let (mut properties, mut required, mut has_default) = (Vec::new(), Vec::new(), false);
        for node in map.fields() {
            if self.count > MAX_SCHEMAS {
                let free = json!({"type": "object", "x-kubernetes-preserve-unknown-fields": true});
                return optional(free.into());
            }
            self.count += 1;
            let field = self.field(node, depth + 1);
            required.extend(field.is_required.then_some(node.key()));
            has_default |= field.schema.get("default").is_some();
            properties.push((node.key().to_owned(), field.schema));
        }
        let schema =
            Part::from(json!({"type": "object"})).with("properties", Part::map(properties));
        optional(match (required.is_empty(), has_default) {
            (false, _) => schema.with("required", json!(required)),
            (true, true) => schema.with("default", json!({})),
            (true, false) => schema,
        })
    }

    fn of_text(&mut self, text: &str, depth: usize) -> Result<Expanded<'a>, String> {
        let (name, markers) = text.split_once('|').unwrap_or((text, ""));
        let Expanded { mut schema, mut is_required } = self.of_type(name.trim(), depth)?;
        let (mut rules, mut map_keys) = (Vec::new(), Vec::new());
        for (key, value) in split_markers(markers)? {
            let ty = schema.get("type").and_then(Part::as_str).unwrap_or_default().to_owned();
            let unfit = || format!("{} is no value for {}", code(&value), code(&key));
            let flag = || flag(&value).ok_or_else(unfit);
            let typed = |text: &str| match &*ty {
                "string" => Ok(json!(text)),
                _ => serde_json::from_str::<Json>(text).map_err(|_| unfit()),
            };
            match &*key {
                "required" => is_required |= flag()?,
                "default" => schema = schema.with("default", typed(&value)?),
                "description" | "pattern" => schema = schema.with(&key, json!(value)),
                "minimum" | "maximum" | "minLength" | "maxLength" | "minItems" | "maxItems" => {
                    let number: f64 = value.parse().map_err(|_| unfit())?;
                    let whole = number as i64;
                    let number = if whole as f64 == number { json!(whole) } else { json!(number) };
                    schema = schema.with(&key, number);
                }
                "enum" => {
                    let values = value.split(',').map(|value| typed(value.trim()));
                    schema = schema.with("enum", Json::Array(values.collect::<Result<_, _>>()?));
                }
                "validation" => rules.push(json!({"rule": value})),
                "immutable" => rules.extend(flag()?.then(|| json!({"rule": "self == oldSelf"}))),
                "uniqueItems" if !flag()? => {}
                "uniqueItems" => schema = schema.with("x-kubernetes-list-type", json!("set")),
                "listType" => schema = schema.with("x-kubernetes-list-type", json!(value)),
                "listMapKey" => map_keys.push(json!(value)),
                _ => return Err(unknown("marker", &key, MARKERS.split_whitespace())),
            }
        }
        for (key, list) in
            [("x-kubernetes-validations", rules), ("x-kubernetes-list-map-keys", map_keys)]
        {
            if !list.is_empty() {
                schema = schema.with(key, Json::Array(list));
            }
        }
        Ok(Expanded { schema, is_required })
    }

    fn of_type(&mut self, name: &str, depth: usize) -> Result<Expanded<'a>, String> {
        if depth > MAX_DEPTH {
            return Err("its type holds itself, or nests too deeply".into());
        }
        let schema = if let Some(item) = name.strip_prefix("[]") {
            let items = self.of_type(item.trim(), depth + 1)?.schema;
            Part::from(json!({"type": "array"})).with("items", items)
        } else if let Some(value) = name.strip_prefix("map[string]") {
            let values = self.of_type(value.trim(), depth + 1)?.schema;
            Part::from(json!({"type": "object"})).with("additionalProperties", values)
        } else if BASIC_TYPES.contains(&name) {
            Part::from(match name {
                "object" => json!({"type": name, "x-kubernetes-preserve-unknown-fields": true}),
                "float" => json!({"type": "number"}),
                _ => json!({"type": name}),
            })
        } else if let Some(named) = self.types.and_then(|types| types.get(name)) {
            return Ok(self.field(named, depth + 1));
        } else {
            let named = self.types.into_iter().flat_map(Node::fields).map(Node::key);
            return Err(unknown("type", name, named.chain(BASIC_TYPES)));
        };
        Ok(optional(schema))
    }
}

fn optional(schema: Part) -> Expanded {
    Expanded { schema, is_required: false }
}

fn unknown<'a>(what: &str, word: &str, known: impl Iterator<Item = &'a str>) -> String {
    let hint = nearest(word, known).map(|close| format!(" (did you mean {}?)", code(close.word)));
    format!("there is no {what} {}{}", code(word), hint.unwrap_or_default())
}

fn flag(text: &str) -> Option<bool> {
    match text {
        "1" | "t" | "T" | "true" | "True" | "TRUE" => Some(true),
        "0" | "f" | "F" | "false" | "False" | "FALSE" => Some(false),
        _ => None,
    }
}

/// Each `key=value`. A value ends at a space outside quotes and brackets.
fn split_markers(text: &str) -> Result<Vec<(String, String)>, String> {
    let (mut markers, mut rest) = (Vec::new(), text.trim());
    while !rest.is_empty() {
        let (key, after) =
            rest.split_once('=').ok_or_else(|| format!("{} has no value", code(rest)))?;
        let (value, after) = after.split_at(value_length(after)?);
        let quoted = value.strip_prefix('"').and_then(|value| value.strip_suffix('"'));
        markers.push((key.trim().into(), quoted.map_or_else(|| value.into(), unescaped)));
        rest = after.trim_start();
    }
    Ok(markers)
}

fn value_length(text: &str) -> Result<usize, String> {
    let (mut in_quotes, mut is_escaped, mut depth) = (false, false, 0_i64);
    for (offset, character) in text.char_indices() {
        match character {
            _ if is_escaped => is_escaped = false,
            '\\' if in_quotes => is_escaped = true,
            '"' => in_quotes = !in_quotes,
            _ if in_quotes => {}
            '{' | '[' => depth += 1,
            '}' | ']' => depth -= 1,
            _ if character.is_whitespace() && depth == 0 => return Ok(offset),
            _ => {}
        }
    }
    if in_quotes || depth != 0 {
        return Err("its quotes or brackets do not pair up".into());
    }
    Ok(text.len())
}

/// Only a quote and a backslash can be escaped.
fn unescaped(text: &str) -> String {
    text.split(r"\\").map(|piece| piece.replace("\\\"", "\"")).collect::<Vec<_>>().join("\\")
}
