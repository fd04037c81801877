//! What tells one object from another.
//!
//! Upstream: kyaml/resid/resid.go, kyaml/resid/gvk.go.

use std::fmt;

use crate::deploy::kustomize::build::read::scalars::text_at;
use crate::deploy::kustomize::build::read::settings::string_of;
use crate::text::code;
use crate::tree::Node;

const NO_NAMESPACE: &str = "_non_namespaceable_";

/// The kinds that come first in the output, and those that come last.
pub const FIRST_KINDS: &str = "Namespace ResourceQuota StorageClass CustomResourceDefinition \
    ServiceAccount PodSecurityPolicy Role ClusterRole RoleBinding ClusterRoleBinding ConfigMap \
    Secret Endpoints Service LimitRange PriorityClass PersistentVolume PersistentVolumeClaim \
    Deployment StatefulSet CronJob PodDisruptionBudget";
pub const LAST_KINDS: &str = "MutatingWebhookConfiguration ValidatingWebhookConfiguration";

/// A group, a version and a kind. As a filter, an empty part takes anything.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Gvk {
    pub group: String,
    pub version: String,
    pub kind: String,
}

#[derive(Clone, Debug, Default)]
pub struct Id {
    pub gvk: Gvk,
    pub name: String,
    pub namespace: String,
    pub is_cluster_scoped: bool,
}

impl Gvk {
    pub fn new(api_version: &str, kind: &str) -> Self {
        let (group, version) = api_version.split_once('/').unwrap_or(("", api_version));
        Self { group: group.into(), version: version.into(), kind: kind.into() }
    }

    /// From the fields `group`, `version` and `kind`.
    pub fn read(map: Node) -> Self {
        let part = |key| string_of(map, key).into_owned();
        Self { group: part("group"), version: part("version"), kind: part("kind") }
    }

    pub fn api_version(&self) -> String {
        match self.group.as_str() {
            "" => self.version.clone(),
            group => format!("{group}/{}", self.version),
        }
    }

    pub fn selects(&self, other: &Self) -> bool {
        let takes = |wanted: &str, found: &str| wanted.is_empty() || wanted == found;
        takes(&self.kind, &other.kind)
            && takes(&self.group, &other.group)
            && takes(&self.version, &other.version)
    }

    /// Orders kinds of the same rank. An empty part comes last.
    pub fn sort_text(&self) -> String {
        let Self { group, version, kind } = self;
        [or(group, "~G"), or(version, "~V"), or(kind, "~K")].join("_")
    }

    /// The order of field specs.
    pub fn sort_key(&self) -> (isize, String) {
        let among = |kinds: &str| {
            kinds
                .as_bytes()
                .split(|byte| *byte == b' ')
                .position(|kind| kind == self.kind.as_bytes())
        };
        let rank = match (among(FIRST_KINDS), among(LAST_KINDS)) {
            (Some(position), _) => isize::MIN + position as isize,
            (_, Some(position)) => 1 + position as isize,
            _ => 0,
        };
        (rank, self.sort_text())
    }

    /// Kustomize knows the kinds of Kubernetes 1.21, and takes any other for namespaced.
    pub fn is_cluster_scoped(&self) -> bool {
        let kinds: &[&str] = match (self.group.as_str(), self.version.as_str()) {
            ("", "v1") => {
                &["ComponentStatus", "Namespace", "Node", "NodeProxyOptions", "PersistentVolume"]
            }
            ("flowcontrol.apiserver.k8s.io", "v1beta1") => {
                &["FlowSchema", "PriorityLevelConfiguration"]
            }
            ("policy", "v1beta1") => &["PodSecurityPolicy"],
            (group, "v1" | "v1beta1") => match group.strip_suffix(".k8s.io").unwrap_or_default() {
                "admissionregistration" => {
                    &["MutatingWebhookConfiguration", "ValidatingWebhookConfiguration"]
                }
                "apiextensions" => &["CustomResourceDefinition"],
                "apiregistration" => &["APIService"],
                "certificates" => &["CertificateSigningRequest"],
                "networking" => &["IngressClass"],
                "node" => &["RuntimeClass"],
                "rbac.authorization" => &["ClusterRole", "ClusterRoleBinding"],
                "scheduling" => &["PriorityClass"],
                "storage" => &["CSIDriver", "CSINode", "StorageClass", "VolumeAttachment"],
                _ => &[],
            },
            _ => &[],
        };
        kinds.contains(&self.kind.as_str())
    }
}

pub fn or<'a>(text: &'a str, otherwise: &'a str) -> &'a str {
    if text.is_empty() { otherwise } else { text }
}

impl Id {
    pub fn of(object: Node) -> Self {
        let gvk = Gvk::new(&text_at(object, &["apiVersion"]), &text_at(object, &["kind"]));
        Self {
            is_cluster_scoped: gvk.is_cluster_scoped(),
            gvk,
            name: text_at(object, &["metadata", "name"]).into(),
            namespace: text_at(object, &["metadata", "namespace"]).into(),
        }
    }

    /// From the fields of a replacement's `source` or a var's `objref`.
    pub fn read(map: Node) -> Self {
        let (name, namespace) = (string_of(map, "name").into(), string_of(map, "namespace").into());
        Self { gvk: Gvk::read(map), name, namespace, is_cluster_scoped: false }
    }

    /// No namespace is the same as `default`.
    pub fn effective_namespace(&self) -> &str {
        if self.is_cluster_scoped { NO_NAMESPACE } else { or(&self.namespace, "default") }
    }

    pub fn key(&self) -> (&Gvk, &str, &str) {
        (&self.gvk, &self.name, self.effective_namespace())
    }
}

impl fmt::Display for Id {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}", or(&self.gvk.kind, "object"))?;
        match (self.namespace.as_str(), self.name.as_str()) {
            (_, "") => Ok(()),
            ("" | NO_NAMESPACE, name) => write!(formatter, " {}", code(name)),
            (namespace, name) => write!(formatter, " {}", code(&format!("{namespace}/{name}"))),
        }
    }
}
