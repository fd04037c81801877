//! The variables of a Kustomization's `postBuild`, and the ConfigMaps and Secrets that supply them.
//!
//! Upstream: github.com/fluxcd/pkg/kustomize/kustomize_varsub.go.

use std::sync::Arc;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use foldhash::HashMap;

use super::envsubst::Known;
use super::list;
use crate::finding::{Finding, Location, Place, Rule};
use crate::text::code;
use crate::tree::{Document, Node, Style};

#[derive(Clone)]
pub struct Variable {
    pub value: Known,
    pub place: Location,
    pub is_secret: bool,
    /// Whether a later source, whose keys are not known, may set it too.
    pub may_be_overridden: bool,
}

#[derive(Clone, Default)]
pub struct Variables {
    pub known: HashMap<String, Variable>,
    /// Whether there may be others.
    pub is_open: bool,
    /// Whether Flux surely substitutes. With no variable at all, it leaves the text alone.
    pub is_active: bool,
    pub findings: Vec<Finding>,
}

/// The ConfigMaps and Secrets of one cluster, by name.
#[derive(Default)]
pub struct Store(HashMap<String, Vec<Arc<Document>>>);

impl Store {
    pub fn add(&mut self, object: &Arc<Document>) {
        if let Some(name) = supplied_name(object.root()) {
            self.0.entry(name.into()).or_default().push(object.clone());
        }
    }

    /// What an entry of `substituteFrom` names, unless the cluster has rival versions of it.
    pub fn find(&self, kustomization: Node, reference: Node) -> Option<Node<'_>> {
        let namespace = kustomization.str_at(&["metadata", "namespace"])?;
        let namesakes = self.0.get(reference.str_at(&["name"])?)?.iter().map(|it| it.root());
        let mut found = namesakes.filter(|object| {
            object.get("kind") == reference.get("kind")
                && object.str_at(&["metadata", "namespace"]) == Some(namespace)
        });
        let first = found.next()?;
        found.all(|other| other == first).then_some(first)
    }

    pub fn has_all_for(&self, kustomization: Node) -> bool {
        references(kustomization).all(|it| self.find(kustomization, it).is_some())
    }
}

/// The name of a ConfigMap or a Secret.
pub fn supplied_name(object: Node<'_>) -> Option<&str> {
    let is_supplier = matches!(object.str_at(&["kind"]), Some("ConfigMap" | "Secret"));
    object
        .str_at(&["metadata", "name"])
        .filter(|_| is_supplier && object.str_at(&["apiVersion"]) == Some("v1"))
}

pub fn references(kustomization: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    list(kustomization, &["spec", "postBuild", "substituteFrom"])
}

impl Variables {
    /// Of the `stores`, the first that has an object supplies it.
    pub fn of(kustomization: Node, stores: &[&Store]) -> Self {
        let mut variables = Self::default();
        for reference in references(kustomization) {
            let source = stores.iter().find_map(|store| store.find(kustomization, reference));
            match source.filter(|source| is_whole(*source)) {
                Some(source) => variables.add_source(source),
                None => {
                    variables.open();
                    variables.is_active |=
                        reference.get("optional").and_then(Node::as_bool) != Some(true);
                }
            }
        }
        let Some(post_build) = kustomization.at(&["spec", "postBuild"]) else { return variables };
        for field in post_build.get("substitute").into_iter().flat_map(Node::fields) {
            variables.add(field, field.as_str().map(String::from), false);
        }
        variables.is_open |= post_build.is_opaque() || post_build.fields().any(Node::is_opaque);
        variables.is_active |= post_build.str_at(&["substituteStrategy"]) == Some("Always");
        variables
    }

    pub fn value_of(&self, name: &str) -> Known {
        match self.known.get(name) {
            Some(variable) => variable.value.clone(),
            None if self.is_open => None,
            None => Some(String::new()),
        }
    }

    fn open(&mut self) {
        self.is_open = true;
        self.known.values_mut().for_each(|variable| variable.may_be_overridden = true);
    }

    fn add_source(&mut self, source: Node) {
        let is_secret = source.str_at(&["kind"]) == Some("Secret");
        for field in source.get("data").into_iter().flat_map(Node::fields) {
            let text = field.as_str();
            let value = if is_secret { text.and_then(decoded) } else { text.map(String::from) };
            self.add(field, value, is_secret);
        }
        for field in source.get("stringData").into_iter().flat_map(Node::fields) {
            self.add(field, field.as_str().map(String::from), is_secret);
        }
    }

    fn add(&mut self, field: Node, value: Known, is_secret: bool) {
        let name = field.key();
        let is_valid = !name.starts_with(|c: char| c.is_ascii_digit())
            && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
        // A generated Secret's keys may be lines of an encrypted file, or parts of a value.
        let is_written = !is_secret || field.document().root().style() != Style::Supplied;
        if !is_valid && is_written && !name.contains("${") {
            let message = format!(
                "Flux takes {} for a variable, and no variable can have that name",
                code(name)
            );
            let finding = Finding::error(Rule::FailedBuild, Place::key(field), message);
            self.findings
                .push(finding.help("use only letters, digits and `_`, and start with no digit"));
        }
        let value = value.filter(|value| !field.is_opaque() && !value.contains("ENC["));
        let variable = Variable {
            value: value.map(|value| value.replace('\n', "")),
            place: Location::of_value(field),
            is_secret,
            may_be_overridden: false,
        };
        self.known.insert(name.into(), variable);
        self.is_active = true;
    }
}

/// An object with no data is there for a controller to fill, as is one that Flux only creates.
fn is_whole(source: Node) -> bool {
    let maps = || ["data", "stringData"].into_iter().filter_map(|key| source.get(key));
    let is_left_alone = ["annotations", "labels"].iter().any(|map| {
        ["kustomize.toolkit.fluxcd.io/ssa", "kustomize.toolkit.fluxcd.io/reconcile"]
            .iter()
            .any(|key| source.at(&["metadata", map, key]).is_some())
    });
    maps().any(|map| map.fields().len() > 0) && !maps().any(Node::is_opaque) && !is_left_alone
}

fn decoded(text: &str) -> Known {
    String::from_utf8(STANDARD.decode(text.replace('\n', "")).ok()?).ok()
}
