//! CRDs as manifests: what the server refuses in one, and in a change to one.
//!
//! Upstream: k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/validation/validation.go
//! (ValidateCustomResourceDefinition).

mod changes;
mod conversion;
mod schema;
mod spec;
mod versions;

use super::rules::Rules;
use crate::apiserver::rules::Pair;
use crate::object::Field;
use crate::tree::Node;

/// Judges a decoded CustomResourceDefinition, all but its generic metadata.
pub fn check(object: Field, rules: &mut Rules) {
    let Some(root) = object.node() else { return };
    let crd = Crd::new(root);
    if !rules.required(crd.spec) {
        return;
    }
    spec::check(crd, rules);
    versions::check(crd, rules);
    conversion::check(crd, rules);
    schema::check_all(crd, rules.cluster, rules.findings);
}

pub fn check_update(crd: Pair, rules: &mut Rules) {
    if let (Some(new), Some(old)) = (crd.new.node(), crd.old.node()) {
        changes::check_update(new, old, rules.cluster, rules.findings);
    }
}

/// A decoded CRD of either API version.
#[derive(Clone, Copy)]
struct Crd<'a> {
    root: Field<'a>,
    spec: Field<'a>,
    is_v1beta1: bool,
}

/// One version, with what a v1beta1 CRD states once for all of them.
#[derive(Clone, Copy)]
struct Version<'a> {
    name: Field<'a>,
    served: Field<'a>,
    storage: Field<'a>,
    is_served: bool,
    is_storage: bool,
    schema: Field<'a>,
    subresources: Field<'a>,
    selectable_fields: Field<'a>,
}

impl<'a> Crd<'a> {
    fn new(root: Node<'a>) -> Self {
        let is_v1beta1 = root.str_at(&["apiVersion"]).is_some_and(|api| api.ends_with("/v1beta1"));
        Self { root: root.into(), spec: Field::from(root).get("spec"), is_v1beta1 }
    }

    fn keeps_unknown_fields(self) -> bool {
        self.spec.get("preserveUnknownFields").bool().unwrap_or(self.is_v1beta1)
    }

    fn has_conversion_webhook(self) -> bool {
        self.spec.at(&["conversion", "strategy"]).str() == "Webhook"
    }

    /// The map that holds the webhook's `conversionReviewVersions`, and its client's settings.
    fn webhook(self) -> (Field<'a>, Field<'a>) {
        let conversion = self.spec.get("conversion");
        if self.is_v1beta1 {
            (conversion, conversion.get("webhookClientConfig"))
        } else {
            (conversion.get("webhook"), conversion.at(&["webhook", "clientConfig"]))
        }
    }

    fn versions(self) -> Vec<Version<'a>> {
        let (listed, only) = (self.spec.get("versions"), self.spec.get("version"));
        if listed.len() == 0 && only.is_filled() {
            let version = self.version(self.spec);
            return vec![Version { name: only, is_served: true, is_storage: true, ..version }];
        }
        listed.items().map(|entry| self.version(entry)).collect()
    }

    fn version(self, entry: Field<'a>) -> Version<'a> {
        let own_or_shared = |own, shared| match self.spec.get(shared) {
            shared if shared.is_set() && !entry.get(own).is_set() => shared,
            _ => entry.get(own),
        };
        let [name, served, storage] = entry.fields(["name", "served", "storage"]);
        Version {
            name,
            served,
            storage,
            is_served: served.is_true(),
            is_storage: storage.is_true(),
            schema: own_or_shared("schema", "validation").get("openAPIV3Schema"),
            subresources: own_or_shared("subresources", "subresources"),
            selectable_fields: own_or_shared("selectableFields", "selectableFields"),
        }
    }
}

impl Version<'_> {
    fn has_status(self) -> bool {
        self.subresources.get("status").is_set()
    }
}
