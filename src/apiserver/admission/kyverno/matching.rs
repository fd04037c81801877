//! Which requests a rule's `match` or `exclude` is for.
//!
//! Upstream: pkg/engine/utils/match.go and pkg/utils/kube/kind.go.

use super::wildcard::matches;
use crate::apiserver::admission::author::Standing;
use crate::apiserver::admission::matching::strings;
use crate::apiserver::admission::review::Review;
use crate::apiserver::admission::selector::{Known, Selector, all, any};
use crate::apiserver::kind::Kind;
use crate::finding::Gap;
use crate::object::Field;
use crate::tree::Node;

#[derive(Default)]
pub struct Match {
    pub filters: Vec<Filter>,
    needs_all: bool,
}

pub struct Filter {
    pub kinds: Vec<KindPattern>,
    pub names: Vec<String>,
    namespaces: Vec<String>,
    operations: Vec<String>,
    pub annotations: Vec<(String, String)>,
    pub selector: Option<Selector>,
    namespace_selector: Option<Selector>,
    names_users: bool,
}

/// `Pod`, `v1/Pod`, `apps/v1/Deployment` or `Pod/exec`, with wildcards.
pub struct KindPattern {
    group: String,
    version: String,
    pub name: String,
    subresource: String,
}

impl Match {
    pub fn read(field: Field) -> Self {
        let [any, all] = field.fields(["any", "all"]);
        let filters: Vec<_> = match (any.len(), all.len()) {
            (0, 0) => vec![field],
            (0, _) => all.items().collect(),
            _ => any.items().collect(),
        };
        Self {
            filters: filters.into_iter().filter_map(Filter::read).collect(),
            needs_all: any.len() == 0,
        }
    }

    pub fn kinds(&self) -> impl Iterator<Item = &KindPattern> {
        self.filters.iter().flat_map(|filter| &filter.kinds)
    }

    pub fn may_concern(&self, kind: &Kind) -> bool {
        self.kinds().any(|pattern| pattern.matches(kind))
    }

    /// With `as_pod`, a workload is taken for a Pod, as in a rule that autogen has made.
    pub fn matches(&self, review: &Review, standing: Standing, as_pod: bool) -> Known {
        let each = self.filters.iter().map(|filter| filter.matches(review, standing, as_pod));
        if self.needs_all && !self.filters.is_empty() { all(each) } else { any(each) }
    }
}

impl Filter {
    /// `None` for one that says nothing, and so matches nothing.
    fn read(filter: Field) -> Option<Self> {
        let resources = filter.get("resources");
        let names_users =
            filter.fields(["subjects", "roles", "clusterRoles"]).iter().any(|it| it.len() > 0);
        let mut names = strings(resources.get("names"));
        names.extend(resources.get("name").present().map(|name| name.str().into()));
        let annotations = resources.get("annotations").entries();
        (resources.len() > 0 || names_users).then(|| Self {
            kinds: resources
                .get("kinds")
                .items()
                .map(|kind| KindPattern::parse(kind.str()))
                .collect(),
            names,
            namespaces: strings(resources.get("namespaces")),
            operations: strings(resources.get("operations")),
            annotations: annotations.map(|(key, value)| (key.into(), value.str().into())).collect(),
            selector: resources.get("selector").present().map(Selector::read),
            namespace_selector: resources.get("namespaceSelector").present().map(Selector::read),
            names_users,
        })
    }

    fn matches(&self, review: &Review, standing: Standing, as_pod: bool) -> Known {
        let is_kind =
            |pattern: &KindPattern| pattern.matches(review.kind) || as_pod && pattern.name == "Pod";
        if !self.kinds.is_empty() && !self.kinds.iter().any(is_kind) {
            return Ok(false);
        }
        let is_among = |patterns: &[String], text: Result<&str, Gap>| {
            if patterns.is_empty() {
                Ok(true)
            } else {
                text.map(|text| patterns.iter().any(|it| matches(it, text)))
            }
        };
        let is_namespace = review.kind.is("", "Namespace");
        all([
            is_among(&self.operations, Ok(review.operation())),
            is_among(&self.names, review.name()),
            is_among(
                &self.namespaces,
                if is_namespace { review.name() } else { review.namespace() },
            ),
            all(self
                .annotations
                .iter()
                .map(|(key, value)| has_annotation(review.object, key, value))),
            self.selector.as_ref().map_or(Ok(true), |it| it.selects_by(review.object, &matches)),
            match (&self.namespace_selector, is_namespace) {
                (None, _) => Ok(true),
                (Some(_), true) => Ok(false),
                (Some(selector), false) => match review.namespace_object(standing) {
                    Some(namespace) => selector.selects_by(namespace, &matches),
                    None => Ok(selector.selects_unlabelled()),
                },
            },
            if self.names_users { Err(Gap::Identity) } else { Ok(true) },
        ])
    }
}

fn has_annotation(object: Node, key: &str, value: &str) -> Known {
    let annotations = object.at(&["metadata", "annotations"]).into_iter().flat_map(Node::fields);
    any(annotations.filter(|it| matches(key, it.key())).map(|annotation| {
        match annotation.as_str() {
            Some(text) if !annotation.is_opaque() => Ok(matches(value, text)),
            _ => Err(Gap::Placeholder),
        }
    }))
}

impl KindPattern {
    fn parse(text: &str) -> Self {
        let (prefix, last) =
            text.rsplit_once('/').map_or((None, text), |(prefix, last)| (Some(prefix), last));
        let parts: Vec<_> =
            prefix.into_iter().flat_map(|it| it.split('/')).chain(last.split('.')).collect();
        let is_version = |part: &str| {
            part == "*"
                || part
                    .strip_prefix('v')
                    .is_some_and(|it| it.starts_with(|c: char| c.is_ascii_digit()))
        };
        let [group, version, name, subresource] = match parts[..] {
            [kind] => ["*", "*", kind, ""],
            ["*", subresource] if !subresource.contains(char::is_uppercase) => {
                ["*", "*", "*", subresource]
            }
            [version, kind] if is_version(version) => ["*", version, kind, ""],
            [kind, subresource] => ["*", "*", kind, subresource],
            [version, kind, subresource] if is_version(version) => {
                ["*", version, kind, subresource]
            }
            [group, version, kind] => [group, version, kind, ""],
            [group, version, kind, subresource] => [group, version, kind, subresource],
            _ => [""; 4],
        }
        .map(String::from);
        Self { group, version, name, subresource }
    }

    fn matches(&self, kind: &Kind) -> bool {
        matches(&self.name, &kind.name)
            && matches(&self.group, &kind.group)
            && matches(&self.version, &kind.version)
            && matches(&self.subresource, "")
    }
}
