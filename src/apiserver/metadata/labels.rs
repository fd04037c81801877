//! Labels, annotations and label selectors.
//!
//! Upstream: k8s.io/apimachinery/pkg/apis/meta/v1/validation/validation.go
//! (ValidateLabels, ValidateLabelSelector) and k8s.io/apimachinery/pkg/api/validation/objectmeta.go
//! (ValidateAnnotations).

use foldhash::HashMap;

use crate::apiserver::rules::Rules;
use crate::finding::Rule;
use crate::object::{Field, Grammar};

const MAX_ANNOTATION_BYTES: usize = 256 * 1024;

/// Judges a map of labels, wherever it is: in metadata, or as a plain selector.
pub fn check_labels(labels: Field, rules: &mut Rules) {
    for (_, label) in labels.entries().filter(|(_, label)| !is_overwritten(*label)) {
        rules.key_as(Rule::InvalidLabel, label, Grammar::QualifiedName);
        rules.name_as(Rule::InvalidLabel, label, Grammar::LabelValue);
    }
}

/// The server sets this label of a Namespace itself.
fn is_overwritten(label: Field) -> bool {
    let object = || label.parent()?.ancestors().nth(2);
    label.key() == "kubernetes.io/metadata.name"
        && object().is_some_and(|object| object.str_at(&["kind"]) == Some("Namespace"))
}

pub fn check_annotations(annotations: Field, rules: &mut Rules) {
    let mut bytes = 0;
    for (key, annotation) in annotations.entries() {
        rules.key_as(Rule::InvalidLabel, annotation, Grammar::AnnotationKey);
        bytes += key.len() + annotation.str().len();
    }
    rules.total_bytes(annotations, bytes, MAX_ANNOTATION_BYTES);
}

/// Judges `matchLabels` and `matchExpressions`.
pub fn check_selector(selector: Field, rules: &mut Rules) {
    check_labels(selector.get("matchLabels"), rules);
    for expression in selector.get("matchExpressions").items() {
        let [key, operator, values] = expression.fields(["key", "operator", "values"]);
        if rules.required(key) {
            rules.name_as(Rule::InvalidLabel, key, Grammar::QualifiedName);
        }
        rules.required_one_of(operator, &["In", "NotIn", "Exists", "DoesNotExist"]);
        match operator.str() {
            "In" | "NotIn" => rules.required_by(values, operator),
            "Exists" | "DoesNotExist" => rules.forbidden_by(values, operator),
            _ => {}
        }
        if rules.since(27) {
            for value in values.items() {
                rules.name_as(Rule::InvalidLabel, value, Grammar::LabelValue);
            }
        }
    }
}

/// Whether a selector has no requirement, and so selects everything.
pub fn selector_is_empty(selector: Field) -> bool {
    selector.get("matchLabels").len() + selector.get("matchExpressions").len() == 0
}

/// The first entry of `matchLabels`, or item of `matchExpressions`, that `labels` do not meet.
/// What cannot be judged counts as met.
pub fn unmet_requirement<'a>(selector: Field<'a>, labels: Field<'a>) -> Option<Field<'a>> {
    let expressions = selector.get("matchExpressions");
    let index = LabelIndex::new(labels);
    let is_unmet = |expression: &Field| {
        let label = index.get(expression.get("key").str());
        let is_listed = || {
            let mut values = expression.get("values").items();
            label.is_set() && values.any(|value| value.str() == label.str())
        };
        let is_unmet = match expression.get("operator").str() {
            "In" => !is_listed(),
            "NotIn" => is_listed(),
            "Exists" => !label.is_set(),
            "DoesNotExist" => label.is_set(),
            _ => false,
        };
        is_unmet && !expression.is_unknown() && !label.is_unknown()
    };
    unmet_label(selector.get("matchLabels"), labels).or_else(|| expressions.items().find(is_unmet))
}

/// The first entry of a plain selector that `labels` lack.
pub fn unmet_label<'a>(wanted: Field<'a>, labels: Field<'a>) -> Option<Field<'a>> {
    let index = LabelIndex::new(labels);
    wanted.entries().map(|(_, entry)| entry).find(|entry| {
        let label = index.get(entry.key());
        let is_met = label.is_written() && label.str() == entry.str();
        !is_met && !entry.is_unknown() && !label.is_unknown()
    })
}

/// Finds labels by key: by searching where they are few, as they nearly always are.
struct LabelIndex<'a> {
    labels: Field<'a>,
    by_key: Option<HashMap<&'a str, Field<'a>>>,
}

impl<'a> LabelIndex<'a> {
    fn new(labels: Field<'a>) -> Self {
        Self { labels, by_key: (labels.len() > 32).then(|| labels.entries().collect()) }
    }

    fn get(&self, key: &'a str) -> Field<'a> {
        match &self.by_key {
            Some(by_key) => by_key.get(key).copied().unwrap_or(self.labels.lacking(key)),
            None => self.labels.get(key),
        }
    }
}
