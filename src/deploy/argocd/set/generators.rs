//! The rows that a generator gives.
//!
//! Upstream: applicationset/generators/ (list.go, cluster.go, value_interpolation.go) in Argo CD.

use std::sync::Arc;

use super::render::Target;
use super::row::{Row, map_of, value_of};
use super::{Expander, embedded, selector};
use crate::deploy::Reason;
use crate::deploy::argocd::setting::{field, is_true, items};
use crate::finding::{Finding, Location, Rule};
use crate::go::template::{Map, Value};
use crate::text::{code, listed, nearest};
use crate::tree::Node;

const GENERATORS: [&str; 9] = [
    "list",
    "clusters",
    "git",
    "matrix",
    "merge",
    "scmProvider",
    "pullRequest",
    "clusterDecisionResource",
    "plugin",
];
const OF_CLUSTER: [&str; 5] = ["name", "nameNormalized", "server", "project", "metadata"];
/// A matrix or a merge may hold another, but that one may not.
const MAX_COMBINING_DEPTH: usize = 1;

/// Where a generator stands.
#[derive(Clone, Copy)]
pub struct Nesting {
    /// How many matrices and merges hold it.
    pub depth: usize,
    /// Whether a matrix has filled in its settings, so that it runs once for each row.
    pub is_filled_in: bool,
}

impl Nesting {
    pub const TOP: Self = Self { depth: 0, is_filled_in: false };
}

impl Expander<'_> {
    /// The generators that an item of `generators` sets, which is usually one.
    pub(super) fn generators_of<'n>(&mut self, entry: Node<'n>) -> Vec<Node<'n>> {
        if entry.is_opaque() {
            return vec![entry];
        }
        let set: Vec<_> =
            entry.fields().filter(|it| it.key() != "selector" && !it.is_null()).collect();
        if set.is_empty() {
            let finding = Finding::warning(
                Rule::MissingField,
                Location::of_key(entry),
                "this item sets no generator",
            )
            .help("name one and give it a map, even an empty one, as in `clusters: {}`");
            self.report(finding);
        }
        set
    }

    pub(super) fn selected_rows(
        &mut self,
        entry: Node,
        generator: Node,
        nesting: Nesting,
    ) -> Vec<Row> {
        let rows = self.rows(generator, nesting);
        let Some(selector) = field(entry, "selector") else { return rows };
        let mut selected = Vec::new();
        for row in rows {
            if Value::Map(row.parameters.clone()).pay(&mut self.renderer.budget).is_err() {
                self.leave_out(generator, Reason::Generator);
                break;
            }
            selected.extend(selector::select(row, selector));
        }
        selected
    }

    fn rows(&mut self, generator: Node, nesting: Nesting) -> Vec<Row> {
        match generator.key() {
            _ if generator.is_opaque() => self.unknown_rows(generator, Reason::Placeholder),
            "matrix" | "merge" if nesting.depth > MAX_COMBINING_DEPTH => {
                let message = format!("{} is nested too deeply", code(generator.key()));
                let finding =
                    Finding::error(Rule::ForbiddenField, Location::of_key(generator), message);
                self.report(finding.help("Argo CD takes only two levels of `matrix` and `merge`"));
                Vec::new()
            }
            "list" => self.list_rows(generator),
            "git" => self.git_rows(generator, nesting),
            "matrix" => self.matrix_rows(generator, nesting),
            "merge" => self.merge_rows(generator, nesting),
            "clusters" if !is_true(generator, "flatList") => {
                self.leave_out(generator, Reason::Generator);
                let entries = OF_CLUSTER.map(|key| (key.to_owned(), Value::Unknown)).into();
                vec![self.with_values(Row::possible(Map { entries, ..Map::default() }), generator)]
            }
            name => {
                // The schema reports the key at the top. Below that it keeps unknown fields.
                if nesting.depth > MAX_COMBINING_DEPTH && !GENERATORS.contains(&name) {
                    self.report(misspelled(generator));
                }
                self.unknown_rows(generator, Reason::Generator)
            }
        }
    }

    pub(super) fn unknown_rows(&mut self, generator: Node, reason: Reason) -> Vec<Row> {
        self.leave_out(generator, reason);
        vec![self.with_values(Row::unknown(), generator)]
    }

    /// Adds a generator's `values`, which are templates of its other parameters.
    pub(super) fn with_values(&mut self, mut row: Row, generator: Node) -> Row {
        let Some(written) = field(generator, "values") else { return row };
        let mut values =
            Map { holds_strings: true, is_open: written.is_opaque(), ..Map::default() };
        for entry in written.fields() {
            let value = match entry.as_str() {
                Some(text) if !text.contains("{{") => value_of(entry),
                _ => match self.render(entry, &row, Target::Values) {
                    Some(output) if !output.has_unknown => {
                        Value::Str(output.text.into(), output.origin)
                    }
                    _ => Value::Unknown,
                },
            };
            values.insert(entry.key(), value);
        }
        let parameters = Arc::make_mut(&mut row.parameters);
        if !self.renderer.is_go {
            parameters.is_open |= values.is_open;
            parameters.entries.extend(
                values.entries.into_iter().map(|(key, value)| (format!("values.{key}"), value)),
            );
        } else if values.is_open || !values.entries.is_empty() {
            parameters.insert("values", values);
        }
        row
    }

    fn list_rows(&mut self, list: Node) -> Vec<Row> {
        if let Some(unknown) =
            list.fields().find(|it| it.is_opaque() && it.key().starts_with("elements"))
        {
            self.leave_out(unknown, Reason::Placeholder);
            return vec![Row::unknown()];
        }
        let mut rows = Vec::new();
        for element in items(list, "elements").filter(|it| it.is_map() || it.is_opaque()) {
            let parameters =
                if self.renderer.is_go { map_of(element) } else { self.flat_element(element) };
            rows.push(Row::sure(parameters));
        }
        let Some(string) = field(list, "elementsYaml") else { return rows };
        match embedded::parse(string, string.as_str().unwrap_or_default()) {
            Ok(Some(parsed))
                if parsed.root().is_list()
                    && parsed.root().items().all(|it| it.is_map() || it.is_null()) =>
            {
                rows.extend(parsed.root().items().map(|element| Row::sure(map_of(element))));
            }
            Ok(Some(_)) => {
                let message = "`elementsYaml` must give a list of maps";
                let finding = Finding::error(Rule::TypeMismatch, Location::of_key(string), message);
                self.report(
                    finding
                        .help("write a parameter that holds such a list as `{{ .name | toJson }}`"),
                );
            }
            Ok(None) => {}
            Err(finding) => self.report(*finding),
        }
        rows
    }

    /// Without Go templates an element holds only strings, and a map of them called `values`.
    fn flat_element(&mut self, element: Node) -> Map {
        let mut parameters = Map { is_open: element.is_opaque(), ..Map::default() };
        let mut strings = Vec::new();
        for entry in element.fields() {
            if entry.key() != "values" {
                strings.push((entry.key().to_owned(), entry));
            } else if entry.is_map() || entry.is_opaque() {
                parameters.is_open |= entry.is_opaque();
                strings.extend(entry.fields().map(|it| (format!("values.{}", it.key()), it)));
            } else {
                let message =
                    format!("an element's `values` must be a map, but is {}", entry.type_name());
                let finding =
                    Finding::error(Rule::TypeMismatch, Location::of_value(entry), message);
                self.report(finding.help("give this parameter another name"));
                parameters.insert("values", Value::Unknown);
            }
        }
        for (key, node) in strings {
            if node.as_str().is_some() || node.is_opaque() {
                parameters.insert(key, value_of(node));
                continue;
            }
            let message = format!(
                "the parameter {} must be a string, but is {}",
                code(&key),
                node.type_name()
            );
            let finding = Finding::error(Rule::TypeMismatch, Location::of_value(node), message);
            self.report(
                finding.help("put it in quotes, or set `goTemplate: true`, which takes any type"),
            );
            parameters.is_open |= node.is_map();
            parameters.insert(key, Value::Unknown);
        }
        parameters
    }
}

fn misspelled(generator: Node) -> Finding {
    let help = match nearest(generator.key(), GENERATORS) {
        Some(meant) => format!("did you mean {}?", code(meant.word)),
        None => format!("use {}", listed(GENERATORS.map(code), "or")),
    };
    let message = format!("Argo CD has no generator {}", code(generator.key()));
    Finding::warning(Rule::UnknownField, Location::of_key(generator), message).help(help)
}
