//! `crdlint explain KIND.field`: what the checks know of one field.

use std::fmt::Write;
use std::sync::Arc;

use super::probe::Probe;
use crate::apiserver::Cluster;
use crate::pack::{KindRules, Mutability};
use crate::schema::{Additional, Constraints, KindSchema, ListType, Marker, Origin, Schema, Type};
use crate::text::{code, for_terminal, listed, nearest};

const SUMMARY_CHARS: usize = 72;

/// Describes the field at `path`, which passes through lists as if they were their items.
/// The error names the first key that the schema lacks.
pub fn explain(kind: &Arc<KindSchema>, path: &[&str], cluster: Cluster) -> Result<String, String> {
    let root = Field {
        kind,
        policy: cluster.packs.rules_for(kind),
        probe: (kind.origin == Origin::BuiltIn).then_some(Probe { kind, cluster }),
        path: Vec::new(),
        map: None,
        schema: &kind.root,
    };
    let field = path
        .iter()
        .try_fold(root, |field, key| field.child(key).ok_or_else(|| field.lacks(key)))?;
    let group = if kind.group.is_empty() { String::new() } else { format!("{}/", kind.group) };
    let mut page = format!("{} ({group}{})\n\n", field.title(), kind.version);
    for (label, value) in field.traits() {
        let _ = writeln!(page, "  {label:<12}{value}");
    }
    if let Some(text) = field.schema.description.as_ref().filter(|text| !text.trim().is_empty()) {
        page.push('\n');
        text.trim()
            .lines()
            .for_each(|line| page += &format!("{}\n", format!("  {line}").trim_end()));
    }
    page += &field.table_of_fields();
    if kind.origin == Origin::BuiltIn {
        page += "\nWhat is required or immutable here holds for an object that sets nothing else.\n\
                 Other fields can change that, and a check takes them into account.\n";
    }
    // A CRD's text is a stranger's, and the page goes to a terminal.
    Ok(page.replace('\t', " ").lines().map(|line| format!("{}\n", for_terminal(line))).collect())
}

struct Field<'a> {
    kind: &'a KindSchema,
    policy: KindRules<'a>,
    probe: Option<Probe<'a>>,
    path: Vec<&'a str>,
    map: Option<&'a Schema>,
    schema: &'a Schema,
}

impl<'a> Field<'a> {
    /// The schema whose properties are this field's own, through lists and free maps.
    fn element(&self) -> &'a Schema {
        let inner = |schema: &&'a Schema| match &schema.additional {
            Additional::Schema(values) if schema.properties.is_empty() => Some(&**values),
            _ => schema.items.as_deref(),
        };
        std::iter::successors(Some(self.schema), inner).last().unwrap_or(self.schema)
    }

    fn child(&self, key: &'a str) -> Option<Self> {
        let (map, path) = (self.element(), [&self.path[..], &[key]].concat());
        Some(Self { path, map: Some(map), schema: map.properties.get(key)?, ..*self })
    }

    fn title(&self) -> String {
        [&[self.kind.kind.as_str()], &self.path[..]].concat().join(".")
    }

    fn lacks(&self, key: &str) -> String {
        let names = || self.element().properties.names();
        let advice = match nearest(key, names()) {
            Some(close) => format!("did you mean {}?", code(close.word)),
            None if names().next().is_none() => "its schema lists no fields".into(),
            None => format!("its fields are {}", listed(names().map(code), "and")),
        };
        format!("{} has no field {}; {advice}", self.title(), code(key))
    }

    fn is_required(&self) -> bool {
        let key = self.path.last().copied().unwrap_or_default();
        self.map.is_some_and(|map| map.required.iter().any(|required| **required == *key))
            || self.probe.is_some_and(|probe| probe.is_required(&self.path))
    }

    /// A word for the list of fields, and the same at length.
    fn immutability(&self) -> Option<(&'static str, String)> {
        if let Some(reason) = self.fixed_by() {
            return Some(("immutable", format!("yes: {reason}")));
        }
        let (immutable, all) = self.probe?.immutable_values(&self.path, self.schema);
        if immutable == all {
            Some(("immutable", "yes: the API server refuses the change".into()))
        } else if immutable * 2 > all {
            Some((
                "mostly immutable",
                "mostly: the API server lets few of its fields change".into(),
            ))
        } else {
            None
        }
    }

    /// What in a schema or a pack forbids a change.
    fn fixed_by(&self) -> Option<String> {
        let (map, key) = (self.map?, self.path.last()?);
        let statements = self.policy.mutabilities();
        let statement = statements.iter().rfind(|statement| statement.path.is(&self.path));
        let is_marked = self.path[0] == "spec"
            && self.kind.origin != Origin::BuiltIn
            && (self.schema.is_marked_immutable()
                || map.is_marked_immutable()
                    && self.schema.facts().reference.is_some()
                    && self.policy.references_inherit_markers());
        match statement {
            _ if map.has_rule_that_fixes(key) => Some("a CEL rule forbids the change".into()),
            Some(statement) => {
                (statement.mutability != Mutability::Mutable).then(|| statement.reason())
            }
            None => is_marked.then(|| "the CRD marks it so".into()),
        }
    }

    fn traits(&self) -> Vec<(&'static str, String)> {
        let (schema, element) = (self.schema, self.element());
        let mut traits = vec![("type", type_in_words(schema))];
        let mut add =
            |label, value: Option<String>| traits.extend(value.map(|value| (label, value)));
        let is_namespaced = self.kind.namespaced.filter(|_| self.map.is_none());
        add("scope", is_namespaced.map(|is| if is { "namespace" } else { "cluster" }.into()));
        // In a built-in kind, other fields can make one required or immutable.
        let is_known =
            self.map.is_some() && !matches!(self.kind.origin, Origin::BuiltIn | Origin::Tool);
        let no = || is_known.then(|| "no".into());
        add("required", self.is_required().then(|| "yes".into()).or_else(no));
        add("immutable", self.immutability().map(|(_, words)| words).or_else(no));
        add("default", schema.default.as_ref().map(ToString::to_string));
        add(
            "refers to",
            element.facts().reference.as_ref().and_then(|to| Some(to.target.as_ref()?.to_string())),
        );
        add("format", element.format.as_deref().map(String::from));
        add(
            "unique by",
            match &schema.list_type {
                ListType::Atomic => None,
                ListType::Set => Some("value".into()),
                ListType::Map(keys) => Some(keys.join(", ")),
            },
        );
        let documented =
            Some(&schema.facts().documented_values).filter(|values| !values.is_empty());
        add(
            "values",
            documented.map(|values| format!("{} (by the description)", values.join(", "))),
        );
        for schema in
            [schema].into_iter().chain((!std::ptr::eq(schema, element)).then_some(element))
        {
            traits.extend(schema.constraints.iter().flat_map(|limits| limits_in_words(limits)));
            for validation in &schema.rules {
                traits.push((
                    "rule",
                    validation.rule.split_whitespace().collect::<Vec<_>>().join(" "),
                ));
                traits.extend(
                    validation.message.as_ref().map(|text| ("", format!("({})", text.trim()))),
                );
            }
        }
        traits
    }

    fn table_of_fields(&self) -> String {
        let fields =
            self.element().properties.names().filter_map(|key| Some((key, self.child(key)?)));
        let rows: Vec<_> =
            fields.map(|(key, field)| (key, field.brief(), summary(field.schema))).collect();
        let key_width = rows
            .iter()
            .map(|row| row.0.chars().count())
            .max()
            .unwrap_or_default()
            .min(SUMMARY_CHARS);
        let brief_width =
            rows.iter().map(|row| row.1.len()).max().unwrap_or_default().min(SUMMARY_CHARS);
        let lines = rows.iter().map(|(key, brief, summary)| {
            format!(
                "{}\n",
                format!("  {key:key_width$}  {brief:brief_width$}  {summary}").trim_end()
            )
        });
        if rows.is_empty() {
            String::new()
        } else {
            format!("\nFields\n{}", lines.collect::<String>())
        }
    }

    fn brief(&self) -> String {
        let is_deprecated = self.schema.facts().marker == Some(Marker::Deprecated);
        let flags = [
            self.is_required().then_some("required"),
            self.immutability().map(|(word, _)| word),
            is_deprecated.then_some("deprecated"),
        ];
        flags.into_iter().flatten().fold(type_in_words(self.schema), |brief, it| brief + ", " + it)
    }
}

fn type_in_words(schema: &Schema) -> String {
    match (schema.ty, &schema.items, &schema.additional) {
        _ if schema.int_or_string => "integer or string".into(),
        _ if schema.facts().reference.is_some() => "reference".into(),
        (_, Some(items), _) => format!("list of {}", type_in_words(items)),
        (_, _, Additional::Schema(values)) => format!("map of {}", type_in_words(values)),
        (Some(Type::Object), ..) => "map".into(),
        (Some(Type::Array), ..) => "list".into(),
        (Some(ty), ..) => ty.keyword().into(),
        (None, ..) => schema.format.as_deref().unwrap_or("any").into(),
    }
}

fn limits_in_words(limits: &Constraints) -> Vec<(&'static str, String)> {
    let range = |min: Option<u64>, max: Option<u64>| match (min, max) {
        (Some(min), Some(max)) => Some(format!("{min} to {max}")),
        (Some(min), None) => Some(format!("at least {min}")),
        (None, max) => Some(format!("at most {}", max?)),
    };
    let bound = |bound: Option<f64>, is_exclusive| {
        bound.map(|bound| format!("{bound}{}", if is_exclusive { " (excluded)" } else { "" }))
    };
    let choice = |branches: &[Arc<Schema>]| {
        let ways = branches.iter().filter(|branch| !branch.required.is_empty());
        let ways: Vec<_> = ways.map(|branch| branch.required.join(" + ")).collect();
        let or_none = if ways.len() < branches.len() { ", or none" } else { "" };
        (!ways.is_empty()).then(|| format!("{}{or_none}", ways.join(", ")))
    };
    let allowed = limits.allowed.iter().map(|entry| {
        entry
            .as_str()
            .filter(|text| !text.is_empty())
            .map_or_else(|| entry.to_string(), String::from)
    });
    let traits = [
        ("values", Some(allowed.collect::<Vec<_>>().join(", ")).filter(|list| !list.is_empty())),
        ("pattern", limits.pattern.as_deref().map(String::from)),
        ("minimum", bound(limits.minimum, limits.exclusive_minimum)),
        ("maximum", bound(limits.maximum, limits.exclusive_maximum)),
        ("multiple of", bound(limits.multiple_of, false)),
        ("length", range(limits.min_length, limits.max_length)),
        ("items", range(limits.min_items, limits.max_items)),
        ("keys", range(limits.min_properties, limits.max_properties)),
        ("one of", choice(&limits.one_of)),
        ("any of", choice(&limits.any_of)),
    ];
    traits.into_iter().filter_map(|(label, value)| Some((label, value?))).collect()
}

/// The first sentence that says more than the flags beside it do.
fn summary(schema: &Schema) -> String {
    let text = schema.unwrapped_description();
    let is_flag = |sentence: &str| matches!(sentence, "Immutable" | "Optional" | "Required");
    let mut sentences = text.split(". ").map(|sentence| sentence.trim_end_matches('.'));
    let sentence = sentences.find(|sentence| !is_flag(sentence)).unwrap_or_default();
    match sentence.char_indices().nth(SUMMARY_CHARS) {
        Some((end, _)) => format!("{}…", &sentence[..end]),
        None => sentence.into(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::object::Release;
    use crate::pack::Packs;
    use crate::yaml::document;

    const SCHEMA: &str = "
properties:
  spec:
    type: object
    properties:
      disks:
        type: array
        maxItems: 4
        description: Immutable. The disks to attach. At most four.
        items:
          type: object
          required: [mode]
          properties:
            mode: {type: string, enum: [ro, rw], description: Required. How it is mounted. More.}
";

    fn page(path: &[&str]) -> Result<String, String> {
        let root = Schema::read(document(SCHEMA).root()).into();
        let (group, version) = ("example.com".into(), "v1".into());
        let kind =
            KindSchema { group, version, kind: "Machine".into(), root, ..Default::default() };
        let packs = &Packs::default();
        explain(
            &Arc::new(kind),
            path,
            Cluster {
                release: Release::NEWEST,
                release_is_explicit: false,
                packs,
                policies: None,
                stamps: None,
            },
        )
    }

    #[test]
    fn describes_a_field_and_lists_its_own() {
        let expected = "\
Machine.spec.disks (example.com/v1)

  type        list of map
  required    no
  immutable   yes: the CRD marks it so
  items       at most 4

  Immutable. The disks to attach. At most four.

Fields
  mode  string, required  How it is mounted
";
        assert_eq!(page(&["spec", "disks"]).unwrap(), expected);
        assert!(page(&["spec", "disks", "mode"]).unwrap().contains("values      ro, rw"));
    }

    #[test]
    fn suggests_a_field() {
        let expected = "Machine.spec has no field `disk`; did you mean `disks`?";
        assert_eq!(page(&["spec", "disk", "mode"]).unwrap_err(), expected);
    }
}
