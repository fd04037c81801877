//! What a plugin is handed: the object, its earlier self, its namespace and the request.
//!
//! Upstream: k8s.io/apiserver/pkg/admission/plugin/cel/condition.go (CreateAdmissionRequest).

use std::cell::{Cell, OnceCell};

use foldhash::HashSet;
use serde_json::json;

use super::author::{Author, Standing};
use super::held::Held;
use super::policies::Policies;
use super::selector::NAME_LABEL;
use crate::apiserver::kind::Kind;
use crate::apiserver::stored::{self, Changes};
use crate::finding::Gap;
use crate::object::Release;
use crate::tree::{Document, Node};

pub struct Review<'a> {
    pub policies: &'a Policies,
    pub release: Release,
    /// As the manifest has it.
    pub kind: &'a Kind,
    /// The version that `object` is in.
    pub version: &'a str,
    pub object: Node<'a>,
    pub old: Option<Node<'a>>,
    /// An invalid object may lack what a policy counts on, and its own finding says so.
    pub is_valid: bool,
    pub work: &'a Cell<usize>,
    /// The names of the policies that are asked again, where not all are.
    pub only: Option<&'a HashSet<String>>,
    pub request: OnceCell<Document>,
    /// Stands in for a Namespace that is not held: with no other labels, and with unknown ones.
    pub unheld_namespace: [OnceCell<Document>; 2],
}

impl<'a> Review<'a> {
    pub fn asks(&self, author: &Author) -> bool {
        self.only.is_none_or(|names| names.contains(&author.name))
    }

    pub fn operation(&self) -> &'static str {
        if self.old.is_some() { "UPDATE" } else { "CREATE" }
    }

    /// Empty where the server has yet to generate it.
    pub fn name(&self) -> Result<&'a str, Gap> {
        match self.object.at(&["metadata", "name"]) {
            Some(name) if name.is_opaque() => Err(self.gap_of(name)),
            name => Ok(name.and_then(Node::as_str).unwrap_or_default()),
        }
    }

    /// Empty for an object of the whole cluster.
    pub fn namespace(&self) -> Result<&'a str, Gap> {
        match self.object.at(&["metadata", "namespace"]) {
            Some(namespace) if namespace.is_opaque() => Err(Gap::Placeholder),
            namespace => Ok(namespace.and_then(Node::as_str).unwrap_or_default()),
        }
    }

    pub fn held_namespace(&self) -> Option<&'a Held> {
        self.policies.namespace(self.namespace().ok()?)
    }

    /// The object's Namespace, as a policy of this standing can know it.
    pub fn namespace_object(&self, standing: Standing) -> Option<Node<'_>> {
        if !self.kind.is_namespaced {
            return None;
        }
        let held =
            self.held_namespace().filter(|held| !matches!(held.standing, Standing::InDoubt(_)));
        if let Some(held) = held {
            return Some(held.document.root());
        }
        let is_bare = standing == Standing::Given
            && self.held_namespace().is_none()
            && self.namespace().is_ok();
        let stand_in =
            self.unheld_namespace[usize::from(is_bare)].get_or_init(|| self.stand_in(is_bare));
        Some(stand_in.root())
    }

    fn stand_in(&self, is_bare: bool) -> Document {
        let name = self.namespace();
        let mut namespace = Document::supplied(&json!({
            "apiVersion": "v1",
            "kind": "Namespace",
            "metadata": {"name": name.ok(), "labels": {NAME_LABEL: name.ok()}},
            "spec": {"finalizers": ["kubernetes"]},
            "status": {"phase": "Active"},
        }));
        Changes::make(&mut namespace, |root, changes| {
            let Some(metadata) = root.get("metadata").filter(|_| !is_bare) else { return };
            metadata.get("labels").inspect(|labels| changes.hide(*labels));
            changes.may_assign(metadata, "annotations");
            if name.is_err() {
                changes.assign(metadata, "name");
                metadata.get("labels").inspect(|labels| changes.assign(*labels, NAME_LABEL));
            }
        });
        namespace
    }

    /// Like the server's, it leaves out what is empty.
    pub fn request(&self) -> Node<'_> {
        self.request.get_or_init(|| self.make_request()).root()
    }

    fn make_request(&self) -> Document {
        let Kind { group, version, name, resource, .. } = self.kind;
        let options = if self.old.is_some() { "UpdateOptions" } else { "CreateOptions" };
        let mut request = Document::supplied(&json!({
            "kind": {"group": group, "version": self.version, "kind": name},
            "requestKind": {"group": group, "version": version, "kind": name},
            "resource": {"group": group, "version": self.version, "resource": resource},
            "requestResource": {"group": group, "version": version, "resource": resource},
            "operation": self.operation(),
            "dryRun": false,
            "options": {"apiVersion": "meta.k8s.io/v1", "kind": options},
        }));
        let namespace = if self.kind.is("", "Namespace") { self.name() } else { self.namespace() };
        Changes::make(&mut request, |root, changes| {
            changes.assign(root, "userInfo");
            root.get("options").inspect(|options| changes.may_assign(*options, "fieldManager"));
            for (key, value) in [("name", self.name()), ("namespace", namespace)] {
                match value {
                    Ok("") => {}
                    Ok(value) => changes.set(root, &[key], value),
                    Err(_) => changes.assign(root, key),
                }
            }
        });
        request
    }

    /// Why a value that a policy has read cannot be judged.
    pub fn gap_of(&self, opaque: Node) -> Gap {
        let root = opaque.document().root();
        let is_stand_in = root.span().is_empty() && root.str_at(&["kind"]) == Some("Namespace");
        if opaque.key() == "userInfo" && root.span().is_empty() {
            Gap::Identity
        } else if is_stand_in {
            Gap::NamespaceLabels
        } else if self.version != self.kind.version {
            Gap::Conversion
        } else if opaque.span().is_empty() || opaque.is_map() {
            Gap::ServerValue
        } else {
            Gap::Placeholder
        }
    }

    /// Hands the same request to `judge` in a version of its API.
    pub fn in_version<T>(&self, version: &str, judge: impl FnOnce(&Review) -> T) -> T {
        if version == self.version {
            return judge(self);
        }
        let object = stored::convert(self.object, self.kind, version);
        let old = self.old.map(|old| stored::convert(old, self.kind, version));
        judge(&Review { version, ..self.of(object.root(), old.as_ref().map(Document::root)) })
    }

    /// The same request for other objects.
    pub fn of<'b>(&'b self, object: Node<'b>, old: Option<Node<'b>>) -> Review<'b> {
        Review {
            object,
            old,
            request: OnceCell::new(),
            unheld_namespace: Default::default(),
            ..*self
        }
    }
}
