//! Selectors in text, such as `app=web,tier in (a, b)`.
//!
//! Upstream: kyaml/yaml/internal/k8sgen/pkg/labels/selector.go.

use crate::deploy::kustomize::build::read::scalars::text;
use crate::deploy::kustomize::build::read::settings::string;
use crate::deploy::kustomize::build::{Step, failure};
use crate::tree::Node;

#[derive(Default)]
pub struct LabelSelector(Vec<(String, Test)>);

enum Test {
    Exists,
    IsAbsent,
    In(Vec<String>),
    NotIn(Vec<String>),
    Above(i64),
    Below(i64),
}

impl LabelSelector {
    pub fn read(field: Option<Node>) -> Step<Self> {
        let Some(field) = field.filter(|field| !string(*field).trim().is_empty()) else {
            return Ok(Self::default());
        };
        let mut is_in_list = false;
        let ends_requirement = |c| {
            is_in_list = c == '(' || is_in_list && c != ')';
            c == ',' && !is_in_list
        };
        let requirements: Option<_> =
            string(field).split(ends_requirement).map(requirement).collect();
        requirements.map(Self).ok_or_else(|| {
            let help = "write it as for `kubectl -l`, such as `app=web,tier in (a,b)`";
            failure(field, format!("{} is not a selector", field.show()), help).into()
        })
    }

    pub fn matches(&self, labels: Option<Node>) -> bool {
        self.0.iter().all(|(key, test)| {
            let value = labels.and_then(|labels| labels.get(key)).map(text);
            let is_among =
                |values: &[String]| values.iter().any(|it| Some(&**it) == value.as_deref());
            let number = value.as_ref().and_then(|value| value.parse::<i64>().ok());
            match test {
                Test::Exists => value.is_some(),
                Test::IsAbsent => value.is_none(),
                Test::In(values) => is_among(values),
                Test::NotIn(values) => !is_among(values),
                Test::Above(bound) => number.is_some_and(|number| number > *bound),
                Test::Below(bound) => number.is_some_and(|number| number < *bound),
            }
        })
    }
}

fn requirement(text: &str) -> Option<(String, Test)> {
    let text = text.trim();
    if let Some(rest) = text.strip_prefix('!') {
        return Some((key(rest.trim())?, Test::IsAbsent));
    }
    let end = text.find(|c: char| c.is_whitespace() || "=!<>(".contains(c)).unwrap_or(text.len());
    let (name, rest) = (&text[..end], text[end..].trim_start());
    let list = |text: &str| -> Option<Vec<String>> {
        text.trim().strip_prefix('(')?.strip_suffix(')')?.split(',').map(value).collect()
    };
    let test = if rest.is_empty() {
        Test::Exists
    } else if let Some(rest) = rest.strip_prefix("==").or(rest.strip_prefix('=')) {
        Test::In(vec![value(rest)?])
    } else if let Some(rest) = rest.strip_prefix("!=") {
        Test::NotIn(vec![value(rest)?])
    } else if let Some(rest) = rest.strip_prefix('>') {
        Test::Above(value(rest)?.parse().ok()?)
    } else if let Some(rest) = rest.strip_prefix('<') {
        Test::Below(value(rest)?.parse().ok()?)
    } else if let Some(rest) = rest.strip_prefix("notin") {
        Test::NotIn(list(rest)?)
    } else {
        Test::In(list(rest.strip_prefix("in")?)?)
    };
    Some((key(name)?, test))
}

fn key(text: &str) -> Option<String> {
    let (prefix, name) = text.split_once('/').unwrap_or(("a", text));
    let is_prefix =
        prefix.split('.').all(is_word) && !prefix.contains(|c: char| c == '_' || c.is_uppercase());
    (is_prefix && is_word(name)).then(|| text.into())
}

fn value(text: &str) -> Option<String> {
    let text = text.trim();
    (text.is_empty() || is_word(text)).then(|| text.into())
}

fn is_word(text: &str) -> bool {
    let is_alphanumeric = |c: char| c.is_ascii_alphanumeric();
    text.len() <= 63
        && text.starts_with(is_alphanumeric)
        && text.ends_with(is_alphanumeric)
        && text.chars().all(|c| is_alphanumeric(c) || "-_.".contains(c))
}
