//! A patch's `target`, and a replacement's `select` or `reject`.
//!
//! Upstream: api/types/selector.go.

use super::id::Id;
use super::label_selector::LabelSelector;
use super::object::Object;
use super::objects::Objects;
use super::pattern::Pattern;
use crate::deploy::kustomize::build::Step;
use crate::deploy::kustomize::build::read::settings::{setting, string, string_of};
use crate::finding::{Finding, Location, Rule};
use crate::text::{code, nearest};
use crate::tree::Node;

pub struct Selector<'a> {
    node: Node<'a>,
    group: Pattern,
    version: Pattern,
    pub kind: Pattern,
    pub name: Pattern,
    namespace: Pattern,
    labels: LabelSelector,
    annotations: LabelSelector,
}

impl<'a> Selector<'a> {
    pub fn read(node: Node<'a>) -> Step<Self> {
        let pattern = |key| match setting(node, key) {
            Some(field) => Pattern::whole(&string(field), field),
            None => Ok(Pattern::Any),
        };
        Ok(Self {
            node,
            group: pattern("group")?,
            version: pattern("version")?,
            kind: pattern("kind")?,
            name: pattern("name")?,
            namespace: pattern("namespace")?,
            labels: LabelSelector::read(setting(node, "labelSelector"))?,
            annotations: LabelSelector::read(setting(node, "annotationSelector"))?,
        })
    }

    fn takes_type(&self, Id { gvk, .. }: &Id) -> bool {
        self.kind.matches(&gvk.kind)
            && self.group.matches(&gvk.group)
            && self.version.matches(&gvk.version)
    }

    pub fn takes_id(&self, id: &Id) -> bool {
        self.takes_type(id) && self.name.matches(&id.name) && self.namespace.matches(&id.namespace)
    }

    pub fn takes_labels(&self, object: &Object) -> bool {
        self.labels.matches(object.root().at(&["metadata", "labels"]))
            && self.annotations.matches(object.root().at(&["metadata", "annotations"]))
    }

    /// As a `reject`, in which the id and the labels each suffice.
    pub fn rejects(&self, object: &Object) -> bool {
        let has = |keys: &[&str]| keys.iter().any(|key| setting(self.node, key).is_some());
        has(&["labelSelector", "annotationSelector"]) && self.takes_labels(object)
            || has(&["group", "version", "kind", "name", "namespace"])
                && object.ids().any(|id| self.takes_id(id))
    }

    /// As a patch's target, which knows an object's first name and its present one.
    pub fn targets(&self, objects: &Objects) -> Vec<usize> {
        objects.find(self.name.literal(), self.kind.literal(), |object| {
            let ids = [object.first_id(), &object.id];
            self.takes_type(&object.id)
                && ids.iter().any(|id| self.name.matches(&id.name))
                && ids.iter().any(|id| self.namespace.matches(id.effective_namespace()))
                && self.takes_labels(object)
        })
    }

    /// The warning that it selects nothing, for `what`, such as "patch".
    pub fn unused(&self, what: &str, objects: &Objects) -> Finding {
        let message = format!("this selects no object, so the {what} does nothing here");
        let of_type = objects.find("", self.kind.literal(), |object| self.takes_type(&object.id));
        let names = of_type.iter().map(|index| objects[*index].id.name.as_str());
        let name = string_of(self.node, "name");
        let help = match nearest(&name, names) {
            Some(near) if !name.is_empty() && near.word != name => {
                format!("did you mean {}?", code(near.word))
            }
            _ => format!("correct it, or remove the {what}"),
        };
        let place = setting(self.node, "name")
            .map_or_else(|| Location::of_key(self.node), Location::of_value);
        Finding::warning(Rule::UnusedSetting, place, message).help(help)
    }
}
