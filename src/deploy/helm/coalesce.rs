//! Completes a release's values with the defaults of its chart and subcharts.
//!
//! Upstream: pkg/chart/common/util/coalesce.go and pkg/chart/v2/util/dependencies.go in Helm.

use super::chart::Chart;
use super::release::items;
use crate::tree::{Document, New, Node, NodeId, Spot, Value};

/// A chart or an enabled subchart, and the keys that lead to its values.
pub struct Part<'c> {
    pub chart: &'c Chart,
    pub keys: Vec<String>,
    /// Whether values that are not known decide if it is used, or add to its own.
    pub is_unsure: bool,
}

pub fn coalesce<'c>(values: &mut Document, chart: &'c Chart) -> Vec<Part<'c>> {
    let mut parts = Vec::new();
    add_chart(values, Part { chart, keys: Vec::new(), is_unsure: false }, &mut parts);
    parts
}

pub fn at<'a>(values: &'a Document, keys: &[String]) -> Option<Node<'a>> {
    keys.iter()
        .try_fold(values.root(), |node, key| node.get(key))
        .filter(|it| it.is_map() && !it.is_opaque())
}

fn add_chart<'c>(values: &mut Document, mut part: Part<'c>, parts: &mut Vec<Part<'c>>) {
    let (chart, Some(map)) = (part.chart, at(values, &part.keys).map(Node::id)) else { return };
    if let Some(defaults) = &chart.defaults {
        add_defaults(values, map, defaults.root());
    }
    part.is_unsure |= chart.dependencies().any(|entry| entry.get("import-values").is_some());
    for subchart in &chart.subcharts {
        let entries: Vec<_> = chart
            .dependencies()
            .filter(|it| it.str_at(&["name"]) == Some(&subchart.name))
            .map(Some)
            .collect();
        // A subchart that no entry names is always used.
        for entry in if entries.is_empty() { vec![None] } else { entries } {
            let key = entry.and_then(|it| it.str_at(&["alias"])).unwrap_or(&subchart.name);
            let Some(own) = at(values, &part.keys) else { return };
            let is_enabled =
                entry.map_or(Some(true), |entry| is_enabled(entry, own, key, subchart));
            if is_enabled != Some(false) {
                prepare(values, own.id(), key);
                let keys = part.keys.iter().cloned().chain([key.into()]).collect();
                add_chart(
                    values,
                    Part {
                        chart: subchart,
                        keys,
                        is_unsure: part.is_unsure || is_enabled.is_none(),
                    },
                    parts,
                );
            }
        }
    }
    parts.push(part);
}

/// A null takes a default away.
fn add_defaults(values: &mut Document, map: NodeId, defaults: Node) {
    for default in defaults.fields() {
        match values.node(map).get(default.key()) {
            None => {
                let added = values.add(New::Copy(default));
                values.insert(map, usize::MAX, added);
            }
            Some(given) if given.is_null() => values.remove(given.id()),
            Some(given) if given.is_map() && default.is_map() => {
                add_defaults(values, given.id(), default)
            }
            Some(_) => {}
        }
    }
}

/// Gives a subchart its map, with the parent's `global` over its own.
fn prepare(values: &mut Document, parent: NodeId, key: &str) {
    let (source, global) =
        (values.source().clone(), values.node(parent).get("global").map(Node::to_document));
    let nowhere = Spot { source: &source, span: Default::default() };
    let map = match values.node(parent).get(key).filter(|it| !it.is_null()) {
        Some(map) if !map.is_map() => return,
        Some(map) => map.id(),
        None => values.set_field(parent, key, New::Supplied(Value::Map, nowhere)),
    };
    let own = values.node(map).get("global").map(Node::to_document);
    let merged = values.set_field(
        map,
        "global",
        global.as_ref().map_or(New::Supplied(Value::Map, nowhere), |it| New::Copy(it.root())),
    );
    if let Some(own) = own.filter(|_| values.node(merged).is_map()) {
        add_defaults(values, merged, own.root());
    }
}

/// The first condition that leads to a boolean decides, and else the tags. `None` where that is not known.
fn is_enabled(entry: Node, values: Node, key: &str, subchart: &Chart) -> Option<bool> {
    for condition in entry.str_at(&["condition"]).unwrap_or_default().split(',') {
        let steps: Vec<_> = condition.trim().split('.').collect();
        let default = || subchart.defaults.as_ref()?.root().at(steps.strip_prefix(&[key])?);
        match values.at(&steps).or_else(default) {
            Some(value) if value.is_opaque() => return None,
            Some(value) if value.as_bool().is_some() => return value.as_bool(),
            _ => {}
        }
    }
    let top = values.document().root();
    let tags: Vec<_> =
        items(entry, &["tags"]).filter_map(|tag| top.at(&["tags", tag.as_str()?])).collect();
    (!tags.iter().any(|it| it.is_opaque()))
        .then(|| tags.is_empty() || tags.iter().any(|it| it.as_bool() != Some(false)))
}
