//! What the server's code says of a built-in kind's field. Its rules are tried on small objects,
//! so that no second list of them has to be kept.

use std::sync::Arc;

use serde_json::{Value as Json, json};

use crate::apiserver::{self, Cluster, Request, Verdict};
use crate::catalog::Resolution;
use crate::finding::{Findings, Rule, Severity};
use crate::object::DocumentKind;
use crate::schema::{Additional, KindSchema, Schema, Type};
use crate::tree::{Document, Node};

#[derive(Clone, Copy)]
pub struct Probe<'a> {
    pub kind: &'a Arc<KindSchema>,
    pub cluster: Cluster<'a>,
}

impl Probe<'_> {
    /// Whether the server misses the field in a map that holds nothing else.
    pub fn is_required(self, path: &[&str]) -> bool {
        let Some((_, parents)) = path.split_last() else { return false };
        let mut object = self.object(parents, None);
        let findings = self.admit(&mut object, None).of_object;
        let wanted = path.join(".");
        errors(&findings, Rule::MissingField).any(|path| path.replace("[0]", "") == wanted)
    }

    /// Of the values in a field, how many the server keeps from changing, and how many there are.
    pub fn immutable_values(self, path: &[&str], schema: &Schema) -> (usize, usize) {
        let element = schema.items.as_deref().unwrap_or(schema);
        if element.properties.is_empty() {
            // Some amounts may move in one direction.
            let [one, other] = &two_values(schema);
            return (
                usize::from(self.refuses(path, one, other) && self.refuses(path, other, one)),
                1,
            );
        }
        element.properties.iter().fold((0, 0), |(immutable, all), (key, field)| {
            let within = self.immutable_values(&[path, &[key]].concat(), field);
            (immutable + within.0, all + within.1)
        })
    }

    fn refuses(self, path: &[&str], before: &Json, after: &Json) -> bool {
        let [mut old, mut new] = [before, after].map(|it| self.object(path, Some(it.clone())));
        self.admit(&mut old, None);
        let changes = self.admit(&mut new, Some(old.root())).of_operation;
        errors(&changes, Rule::ImmutableField).next().is_some()
    }

    /// An object with nothing but the way to a field. Without a value, that is an empty map.
    fn object(self, path: &[&str], value: Option<Json>) -> Document {
        let KindSchema { group, version, kind, root, .. } = &**self.kind;
        let mut object = nested(root, path, value);
        object["apiVersion"] = format!("{group}/{version}").trim_start_matches('/').into();
        object["kind"] = kind.as_str().into();
        Document::supplied(&object)
    }

    fn admit(self, object: &mut Document, old: Option<Node>) -> Verdict {
        let schema = &Resolution::BuiltIn(self.kind.clone());
        apiserver::admit(
            Request { object, kind: DocumentKind::Object, schema, old },
            self.cluster.without_policies(),
        )
    }
}

fn errors(findings: &Findings, rule: Rule) -> impl Iterator<Item = &str> {
    let errors =
        findings.iter().filter(move |it| it.rule == rule && it.severity == Severity::Error);
    errors.filter_map(|finding| finding.path.as_deref())
}

fn nested(schema: &Schema, path: &[&str], value: Option<Json>) -> Json {
    if let (Some(value), []) = (&value, path) {
        return value.clone();
    }
    match (&schema.items, &schema.additional, path) {
        (Some(items), ..) => json!([nested(items, path, value)]),
        (_, Additional::Schema(values), [_, ..]) => json!({"a": nested(values, path, value)}),
        (.., [key, rest @ ..]) => match schema.properties.get(key) {
            Some(field) => json!({*key: nested(field, rest, value)}),
            None => json!({}),
        },
        (.., []) => json!({}),
    }
}

/// Two values of a field's type.
fn two_values(schema: &Schema) -> [Json; 2] {
    if let Some(items) = &schema.items {
        return two_values(items).map(|item| json!([item]));
    }
    if let Additional::Schema(values) = &schema.additional {
        let key = if values.is_quantity { "storage" } else { "a" };
        return two_values(values).map(|value| json!({key: value}));
    }
    match (schema.constraints.as_ref().map(|limits| &limits.allowed[..]), schema.ty) {
        (Some([one, other, ..]), _) => [one.clone(), other.clone()],
        (_, Some(Type::Boolean)) => [json!(false), json!(true)],
        (_, Some(Type::Object)) => [json!({"a": 1}), json!({"a": 2})],
        (_, Some(Type::String)) if schema.format.as_deref() == Some("date-time") => {
            [json!("2001-01-01T00:00:00Z"), json!("2002-01-01T00:00:00Z")]
        }
        // These are base64 too.
        (_, Some(Type::String)) => [json!("aaaa"), json!("bbbb")],
        _ => [json!(1), json!(2)],
    }
}
