//! Documents with `apiVersion` and `kind` that a tool reads, and that no cluster is sent.

use crate::object::TypeMeta;
use crate::tree::Node;

/// A group here stands for its subgroups too.
const TOOL_GROUPS: [&str; 15] = [
    "audit.k8s.io",
    "backstage.io",
    "blueprints.cloud.google.com",
    "cli.kyverno.io",
    "config.k8s.io",
    "config.kubernetes.io",
    "ctlptl.dev",
    "eksctl.io",
    "fn.kpt.dev",
    "k3d.io",
    "kind.x-k8s.io",
    "kubeadm.k8s.io",
    "meta.pkg.crossplane.io",
    "skaffold",
    "viaduct.ai",
];
const LOCAL_CONFIG: &str = "config.kubernetes.io/local-config";
const FUNCTION: &str = "config.kubernetes.io/function";

/// Why a document is never applied, if it is not.
pub fn reason_to_skip(root: Node, meta: TypeMeta) -> Option<&'static str> {
    let is_within = |parent: &&str| {
        let before = meta.group.len().checked_sub(parent.len() + 1);
        before.is_none_or(|at| meta.group.as_bytes()[at] == b'.') && meta.group.ends_with(parent)
    };
    match (meta.group, meta.version, meta.kind) {
        ("", "builtin", _) => return Some("it configures a Kustomize transformer"),
        ("", "v1", "Config") => return Some("it is a kubeconfig"),
        ("kpt.dev", _, "Kptfile") => return Some("it describes a kpt package"),
        ("clusterctl.cluster.x-k8s.io", _, "Metadata") => {
            return Some("it describes a Cluster API provider's releases");
        }
        ("" | "apps", ..) => {}
        _ if TOOL_GROUPS.iter().any(is_within) => {
            return Some("it configures a tool, and is not applied to a cluster");
        }
        _ => {}
    }
    let annotations = root.at(&["metadata", "annotations"])?;
    let is_local = annotations
        .get(LOCAL_CONFIG)
        .is_some_and(|value| value.as_str() != Some("false") && value.as_bool() != Some(false));
    if is_local {
        return Some("it is marked `local-config`");
    }
    annotations.get(FUNCTION).map(|_| "it configures a KRM function")
}
