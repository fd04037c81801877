//! The `selector` beside a generator, which keeps the rows whose parameters match.
//!
//! Upstream: applicationset/generators/generator_spec_processor.go (Transform) in Argo CD.

use super::row::{Certainty, Row, flat_parameter, flattened};
use crate::deploy::argocd::setting::items;
use crate::go::template::Map;
use crate::tree::Node;

pub fn select(mut row: Row, selector: Node) -> Option<Row> {
    let parameters = flattened(&row.parameters);
    let labels = selector.get("matchLabels").into_iter().flat_map(Node::fields);
    let of_labels = labels.map(|label| is_among(&parameters, label.key(), &[label]));
    let of_expressions = items(selector, "matchExpressions").map(|it| holds(&parameters, it));
    let verdicts: Vec<_> = of_labels.chain(of_expressions).collect();
    if verdicts.contains(&Some(false)) {
        return None;
    }
    if verdicts.contains(&None) || selector.holds_opaque() {
        row.certainty = row.certainty.max(Certainty::Possible);
    }
    Some(row)
}

fn holds(parameters: &Map, expression: Node) -> Option<bool> {
    let key = expression.get("key").filter(|key| !key.is_opaque())?.as_str()?;
    let values: Vec<_> = items(expression, "values").collect();
    let exists = || match flat_parameter(parameters, key) {
        Some(value) => value.as_str().map(|_| true),
        None => Some(false),
    };
    match expression.str_at(&["operator"])? {
        "In" => is_among(parameters, key, &values),
        "NotIn" => Some(!is_among(parameters, key, &values)?),
        "Exists" => exists(),
        "DoesNotExist" => Some(!exists()?),
        _ => None,
    }
}

fn is_among(parameters: &Map, key: &str, values: &[Node]) -> Option<bool> {
    let Some(value) = flat_parameter(parameters, key) else { return Some(false) };
    let text = value.as_str()?;
    if values.iter().any(|it| it.is_opaque()) {
        return None;
    }
    Some(values.iter().any(|it| it.as_str() == Some(text)))
}
