//! An object's kind as admission knows it: its resource, its scope and its other versions.

use std::sync::Arc;

use crate::catalog::Resolution;
use crate::catalog::embedded::{self, GoType};
use crate::object::{Release, TypeMeta};
use crate::schema::{KindSchema, Origin};
use crate::tree::{Document, Node};

#[derive(Clone)]
pub struct Kind {
    pub group: String,
    pub version: String,
    pub name: String,
    /// The plural by which rules name it.
    pub resource: String,
    pub is_namespaced: bool,
    /// Whether `status` is a subresource, which no manifest can set.
    pub has_status: bool,
    /// `None` for a custom kind.
    pub go_type: Option<&'static GoType>,
    /// Without one, the resource and the scope are guesses, and the defaults are missing.
    pub schema: Option<Arc<KindSchema>>,
}

impl Kind {
    pub fn of(object: Node, resolution: &Resolution, release: Release) -> Self {
        let meta = TypeMeta::of(object);
        let schema = match resolution {
            Resolution::Custom(schema, _) => {
                Some(schema.clone()).filter(|it| it.origin == Origin::Crd)
            }
            _ => embedded::in_nearest_release(meta, release),
        };
        let known = schema.as_ref().or(resolution.kind());
        let has_namespace = || object.at(&["metadata", "namespace"]).is_some();
        Self {
            group: meta.group.into(),
            version: meta.version.into(),
            name: meta.kind.into(),
            resource: known
                .and_then(|it| it.plural.clone())
                .unwrap_or_else(|| usual_plural(meta.kind)),
            is_namespaced: known.and_then(|it| it.namespaced).unwrap_or_else(has_namespace),
            has_status: known.is_some_and(|it| it.has_status_subresource),
            go_type: GoType::of_kind(meta, release),
            schema,
        }
    }

    pub fn pod(release: Release) -> Self {
        let pod = Document::supplied(&serde_json::json!({"apiVersion": "v1", "kind": "Pod"}));
        Self::of(pod.root(), &Resolution::Missing, release)
    }

    /// Whether it is this built-in kind.
    pub fn is(&self, group: &str, name: &str) -> bool {
        self.name == name && self.group == group
    }

    /// Where the kind holds a pod's `metadata` and `spec`.
    pub fn pod_path(&self) -> Option<&'static [&'static str]> {
        match (self.group.as_str(), self.name.as_str()) {
            ("", "Pod") => Some(&[]),
            ("", "PodTemplate") => Some(&["template"]),
            ("", "ReplicationController")
            | ("apps", "DaemonSet" | "Deployment" | "ReplicaSet" | "StatefulSet")
            | ("batch", "Job") => Some(&["spec", "template"]),
            ("batch", "CronJob") => Some(&["spec", "jobTemplate", "spec", "template"]),
            _ => None,
        }
    }

    /// As [`Self::pod_path`], for a kind whose controller makes pods.
    pub fn template_path(&self) -> Option<&'static [&'static str]> {
        self.pod_path().filter(|path| path.first() == Some(&"spec"))
    }

    /// Whether the cluster serves the same objects in this version too.
    pub fn is_served_as(&self, version: &str, release: Release) -> bool {
        match &self.schema {
            Some(schema) if self.go_type.is_none() => {
                schema.served_versions.iter().any(|it| it == version)
            }
            Some(_) => embedded::is_served(
                TypeMeta { group: &self.group, version, kind: &self.name },
                release,
            ),
            None => false,
        }
    }

    /// Whether its versions differ only in `apiVersion`.
    pub fn converts_by_renaming(&self) -> bool {
        self.go_type.is_none() && self.schema.as_ref().is_some_and(|it| !it.has_conversion_webhook)
    }
}

/// Upstream: k8s.io/apimachinery/pkg/api/meta/restmapper.go (UnsafeGuessKindToResource).
fn usual_plural(kind: &str) -> String {
    let singular = kind.to_lowercase();
    match singular.strip_suffix('y') {
        Some(stem) if !stem.ends_with(['a', 'e', 'o']) => format!("{stem}ies"),
        _ if singular.ends_with('s') => format!("{singular}es"),
        _ => format!("{singular}s"),
    }
}
