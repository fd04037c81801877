//! The objects that a cluster holds, and which of them have a say in admission.

use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use super::author::{Author, Standing};
use super::pod_security::LABEL_PREFIX;
use super::webhooks::Mutator;
use crate::apiserver::stored::Changes;
use crate::object::{Field, Identity, TypeMeta};
use crate::tree::{Document, Node};

pub const GROUP: &str = "admissionregistration.k8s.io";

/// An object that a cluster holds.
#[derive(Clone)]
pub struct Held {
    pub document: Arc<Document>,
    pub standing: Standing,
}

impl Held {
    pub(super) fn author(&self) -> Author {
        Author::of(self.document.root(), self.standing)
    }

    pub(super) fn name(&self) -> &str {
        self.document.root().str_at(&["metadata", "name"]).unwrap_or_default()
    }

    /// That of an object of a namespaced kind.
    pub(super) fn namespace(&self) -> &str {
        self.document.root().str_at(&["metadata", "namespace"]).unwrap_or("default")
    }

    pub(super) fn is_in_doubt(&self) -> bool {
        matches!(self.standing, Standing::InDoubt(_))
    }
}

/// Every file with an object that [`sets_rules`] has one of these in it.
pub const RULE_MARKS: [&str; 5] =
    ["AdmissionPolicy", "kyverno.io/", "LimitRange", "ResourceQuota", LABEL_PREFIX];

/// Whether an object can lead to a finding in another. Without one, nothing else matters.
pub fn sets_rules(object: Node) -> bool {
    let meta = TypeMeta::of(object);
    match (meta.group, meta.kind) {
        ("", "LimitRange" | "ResourceQuota") => true,
        ("", "Namespace") => has_pod_security(object),
        (GROUP, kind) => kind.contains("AdmissionPolicy"),
        ("kyverno.io" | "policies.kyverno.io", kind) => kind.contains("Policy"),
        _ => false,
    }
}

pub(super) fn has_pod_security(namespace: Node) -> bool {
    let mut labels = Field::from(namespace).at(&["metadata", "labels"]).entries();
    labels.any(|(key, _)| key.starts_with(LABEL_PREFIX))
}

/// Whether an object speaks only of one namespace.
pub fn is_of_one_namespace(object: Node) -> bool {
    let meta = TypeMeta::of(object);
    meta.group.is_empty() && matches!(meta.kind, "LimitRange" | "Namespace" | "ResourceQuota")
}

/// What some rules read beside the object that they judge.
#[derive(Default)]
pub struct Dependencies {
    /// The `apiVersion` and `kind` of each type of parameter.
    pub(super) kinds: HashMap<(String, String), Document>,
    names: HashSet<String>,
    /// Whether a selector or a variable chooses among the parameters.
    takes_any_name: bool,
}

impl Dependencies {
    pub fn of<'a>(policies: impl IntoIterator<Item = Node<'a>>) -> Self {
        let mut found = Self::default();
        for spec in policies.into_iter().map(|policy| Field::from(policy).get("spec")) {
            let rules = spec.get("rules").items();
            for holder in rules.clone().map(|rule| rule.at(&["validate", "cel"])).chain([spec]) {
                holder.get("paramKind").node().inspect(|kind| found.add_kind(kind.to_document()));
                holder.get("paramRef").present().inspect(|reference| found.add_name(*reference));
            }
            let loops = rules.clone().flat_map(|rule| rule.at(&["validate", "foreach"]).items());
            let entries = rules.chain(loops).flat_map(|holder| holder.get("context").items());
            for reference in entries.filter_map(|entry| entry.get("configMap").present()) {
                found.add_kind(Document::supplied(
                    &serde_json::json!({"apiVersion": "v1", "kind": "ConfigMap"}),
                ));
                found.add_name(reference);
            }
        }
        found
    }

    fn add_kind(&mut self, written: Document) {
        let TypeMeta { group, kind, .. } = TypeMeta::of(written.root());
        self.kinds.insert((group.into(), kind.into()), written);
    }

    fn add_name(&mut self, reference: Field) {
        let name = reference.get("name").str();
        self.takes_any_name |= name.is_empty() || name.contains(['{', '$']);
        self.names.insert(name.into());
    }

    /// Every file with an object that [`Self::includes`] has one of these in it.
    pub fn marks(&self) -> Vec<&str> {
        let parameters = self.kinds.keys().map(|(_, kind)| kind.as_str());
        parameters.chain(["Namespace"]).chain(Mutator::MARKS).collect()
    }

    /// Whether an object bears on the verdicts of the rules.
    pub fn includes(&self, object: Node) -> bool {
        is_of_one_namespace(object)
            || self.is_parameter(object)
            || !Mutator::all_in(object, Standing::Given).is_empty()
    }

    pub fn is_parameter(&self, object: Node) -> bool {
        let meta = TypeMeta::of(object);
        let is_named =
            || object.str_at(&["metadata", "name"]).is_some_and(|name| self.names.contains(name));
        self.kinds.keys().any(|(group, kind)| meta.kind == kind && meta.group == group)
            && (self.takes_any_name || is_named())
    }
}

/// A cluster has one object of each name. What is applied replaces what it held before, and of two
/// different ones that are both applied, either may be there.
pub fn one_of_each(mut held: Vec<Held>) -> Vec<Held> {
    held.sort_by_key(|held| match held.standing {
        Standing::Deployed => 0,
        Standing::Given => 1,
        Standing::InDoubt(_) => 2,
    });
    let (mut kept, mut positions) = (Vec::<Held>::new(), HashMap::default());
    for held in held {
        let Some(identity) = Identity::of(held.document.root()) else { continue };
        let position = *positions.entry(identity).or_insert(kept.len());
        match kept.get_mut(position) {
            None => kept.push(held),
            Some(first) if first.standing == held.standing && !says_the_same(first, &held) => {
                first.standing = Standing::InDoubt(
                    "the files hold more than one version of what sets this rule",
                );
            }
            Some(_) => {}
        }
    }
    kept
}

/// Annotations, such as a controller's own, set no rule.
fn says_the_same(one: &Held, other: &Held) -> bool {
    let (one, other) = (one.document.root(), other.document.root());
    one.fields().len() == other.fields().len()
        && one.at(&["metadata", "labels"]) == other.at(&["metadata", "labels"])
        && one
            .fields()
            .all(|field| field.key() == "metadata" || other.get(field.key()) == Some(field))
}

/// An apply leaves the labels that it does not set, so a Namespace keeps those that it had.
pub(super) fn with_labels_of(applied: &Held, earlier: &Held) -> Held {
    let mut merged = Document::clone(&applied.document);
    Changes::make(&mut merged, |root, changes| {
        let Some(labels) = root.at(&["metadata", "labels"]) else { return };
        for label in
            earlier.document.root().at(&["metadata", "labels"]).into_iter().flat_map(Node::fields)
        {
            if labels.get(label.key()).is_none() {
                changes.adopt(labels, label);
            }
        }
    });
    Held { document: merged.into(), ..applied.clone() }
}
