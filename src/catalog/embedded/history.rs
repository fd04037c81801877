//! What upstream has announced about its APIs, which no schema records.

use super::api::{self, Api};
use crate::object::Release;

/// An API version, the kinds in it that are meant, and a minor. No kinds means all of them.
type Row = (&'static str, &'static [&'static str], u8);

const APPS: &[&str] =
    &["ControllerRevision", "DaemonSet", "Deployment", "ReplicaSet", "StatefulSet"];
const ADMISSION_POLICIES: &[&str] =
    &["ValidatingAdmissionPolicy", "ValidatingAdmissionPolicyBinding"];
const WEBHOOKS: &[&str] = &["MutatingWebhookConfiguration", "ValidatingWebhookConfiguration"];

/// Removed before the oldest release of the table.
const LONG_GONE: &[Row] = &[
    ("admissionregistration.k8s.io/v1alpha1", &["InitializerConfiguration"], 14),
    ("apps/v1beta1", &["ControllerRevision", "Deployment", "StatefulSet"], 16),
    ("apps/v1beta2", APPS, 16),
    ("auditregistration.k8s.io/v1alpha1", &["AuditSink"], 19),
    (
        "extensions/v1beta1",
        &["DaemonSet", "Deployment", "NetworkPolicy", "PodSecurityPolicy", "ReplicaSet"],
        16,
    ),
];

/// The first row that matches holds.
const DEPRECATED: &[Row] = &[
    ("admissionregistration.k8s.io/v1alpha1", ADMISSION_POLICIES, 29),
    ("admissionregistration.k8s.io/v1alpha1", &[], 35),
    ("admissionregistration.k8s.io/v1beta1", WEBHOOKS, 16),
    ("admissionregistration.k8s.io/v1beta1", ADMISSION_POLICIES, 31),
    ("admissionregistration.k8s.io/v1beta1", &[], 37),
    ("apiextensions.k8s.io/v1beta1", &[], 16),
    ("apiregistration.k8s.io/v1beta1", &[], 19),
    ("authentication.k8s.io/v1alpha1", &[], 29),
    ("authentication.k8s.io/v1beta1", &["TokenReview"], 19),
    ("authentication.k8s.io/v1beta1", &[], 30),
    ("authorization.k8s.io/v1beta1", &[], 19),
    ("autoscaling/v2beta1", &[], 22),
    ("autoscaling/v2beta2", &[], 23),
    ("batch/v1beta1", &[], 21),
    ("certificates.k8s.io/v1alpha1", &["ClusterTrustBundle"], 34),
    ("certificates.k8s.io/v1beta1", &["CertificateSigningRequest"], 19),
    ("certificates.k8s.io/v1beta1", &[], 37),
    ("coordination.k8s.io/v1alpha2", &[], 35),
    ("coordination.k8s.io/v1beta1", &["Lease"], 19),
    ("coordination.k8s.io/v1beta1", &[], 36),
    ("discovery.k8s.io/v1beta1", &[], 21),
    ("events.k8s.io/v1beta1", &[], 22),
    ("extensions/v1beta1", &[], 14),
    ("flowcontrol.apiserver.k8s.io/v1alpha1", &[], 20),
    ("flowcontrol.apiserver.k8s.io/v1beta1", &[], 23),
    ("flowcontrol.apiserver.k8s.io/v1beta2", &[], 26),
    ("flowcontrol.apiserver.k8s.io/v1beta3", &[], 29),
    ("networking.k8s.io/v1alpha1", &["ClusterCIDR"], 28),
    ("networking.k8s.io/v1alpha1", &[], 30),
    ("networking.k8s.io/v1beta1", &["Ingress", "IngressClass"], 19),
    ("networking.k8s.io/v1beta1", &[], 34),
    ("node.k8s.io/v1beta1", &[], 22),
    ("policy/v1beta1", &[], 21),
    ("rbac.authorization.k8s.io/v1alpha1", &[], 17),
    ("rbac.authorization.k8s.io/v1beta1", &[], 17),
    ("resource.k8s.io/v1alpha3", &["DeviceTaintRule"], 36),
    ("resource.k8s.io/v1beta1", &[], 35),
    ("resource.k8s.io/v1beta2", &["DeviceTaintRule"], 39),
    ("resource.k8s.io/v1beta2", &[], 36),
    ("scheduling.k8s.io/v1alpha1", &["PriorityClass"], 14),
    ("scheduling.k8s.io/v1beta1", &["PriorityClass"], 14),
    ("storage.k8s.io/v1alpha1", &["VolumeAttributesClass"], 32),
    ("storage.k8s.io/v1alpha1", &[], 21),
    ("storage.k8s.io/v1beta1", &["CSINode"], 17),
    ("storage.k8s.io/v1beta1", &["CSIStorageCapacity"], 24),
    ("storage.k8s.io/v1beta1", &["VolumeAttributesClass"], 34),
    ("storage.k8s.io/v1beta1", &[], 19),
    ("storagemigration.k8s.io/v1alpha1", &[], 33),
    ("storagemigration.k8s.io/v1beta1", &[], 37),
    ("v1", &["ComponentStatus"], 19),
    ("v1", &["Endpoints"], 33),
];

/// Upstream's policy: an alpha or beta API goes this many releases after it is deprecated.
const GRACE_RELEASES: u8 = 3;

fn find(rows: &[Row], api_version: &str, kind: &str) -> Option<Release> {
    let matches = |(version, kinds, _): &&Row| {
        *version == api_version && (kinds.is_empty() || kinds.contains(&kind))
    };
    rows.iter().find(matches).map(|(_, _, minor)| Release(*minor))
}

/// The release that removed an API which is too old for the table.
pub fn long_gone(api_version: &str, kind: &str) -> Option<Release> {
    find(LONG_GONE, api_version, kind)
}

pub fn deprecation(api_version: &str, kind: &str) -> Option<Release> {
    find(DEPRECATED, api_version, kind)
}

/// The release that removed an API, or that is due to.
pub fn removal(api: &Api) -> Option<Release> {
    let last = *api.releases.end();
    if last < Release::NEWEST {
        return Some(Release(last.0 + 1));
    }
    let deprecated = api.deprecation.filter(|_| api.stage != api::Stage::Stable)?;
    Some(Release(deprecated.0 + GRACE_RELEASES))
}

/// What takes the place of a kind that no other version continues.
pub fn successor(kind: &str) -> Option<&'static str> {
    Some(match kind {
        "ClusterCIDR" => "set the pod ranges on the controller manager or in the network plugin",
        "ComponentStatus" => "ask the components' own health endpoints",
        "Endpoints" => "use a `discovery.k8s.io/v1` EndpointSlice",
        "PodPreset" | "InitializerConfiguration" => "use a mutating admission webhook or policy",
        "PodSecurityPolicy" => {
            "use Pod Security Admission: label the namespace with `pod-security.kubernetes.io/enforce`"
        }
        "ResourceClass" => "use a DeviceClass",
        _ => return None,
    })
}

/// What changes for an object when only its `apiVersion` does.
pub enum Move {
    /// An object that is valid under the new version means the same there.
    SameMeaning,
    Differs(&'static str),
    Unknown,
}

pub fn move_of(api_version: &str, kind: &str, to: &Api) -> Move {
    match (kind, crate::object::split_api_version(api_version).1, to.version) {
        ("Deployment", "v1beta1", _) => Move::Differs(
            "`spec.selector` is required there, and `revisionHistoryLimit` and the rolling update have other defaults",
        ),
        ("DaemonSet" | "StatefulSet", "v1beta1", _) => Move::Differs(
            "`spec.selector` is required there, and `updateStrategy` defaults to RollingUpdate instead of OnDelete",
        ),
        ("ReplicaSet", "v1beta1", _) => Move::Differs("`spec.selector` is required there"),
        ("Ingress", _, "v1") => Move::Differs(
            "each path needs a `pathType` there, `serviceName` and `servicePort` move into `service`, and `spec.backend` is `spec.defaultBackend`",
        ),
        ("PodDisruptionBudget", ..) => {
            Move::Differs("an empty selector matches every pod there, where it used to match none")
        }
        ("HorizontalPodAutoscaler", "v2beta1", _) => {
            Move::Differs("each metric's target is written under `target` there")
        }
        ("CustomResourceDefinition", ..) => Move::Differs(
            "each version needs its own structural schema there, and unknown fields are pruned",
        ),
        ("MutatingWebhookConfiguration" | "ValidatingWebhookConfiguration", ..) => Move::Differs(
            "`sideEffects` and `admissionReviewVersions` are required there, and `failurePolicy` defaults to Fail instead of Ignore",
        ),
        ("CertificateSigningRequest", ..) => {
            Move::Differs("`signerName` and `usages` are required there")
        }
        ("EndpointSlice", ..) => {
            Move::Differs("`nodeName` and `zone` take the place of `topology` there")
        }
        ("PriorityLevelConfiguration", ..) => Move::Differs(
            "`assuredConcurrencyShares` is `nominalConcurrencyShares` from v1beta3, and in v1 a 0 no longer stands for 30",
        ),
        (_, version, _) if version.contains("alpha") => Move::Unknown,
        (
            "APIService"
            | "CSIDriver"
            | "CSINode"
            | "CSIStorageCapacity"
            | "ClusterRole"
            | "ClusterRoleBinding"
            | "ControllerRevision"
            | "CronJob"
            | "DaemonSet"
            | "Deployment"
            | "FlowSchema"
            | "HorizontalPodAutoscaler"
            | "IPAddress"
            | "Ingress"
            | "IngressClass"
            | "Lease"
            | "MutatingAdmissionPolicy"
            | "MutatingAdmissionPolicyBinding"
            | "NetworkPolicy"
            | "PodSecurityPolicy"
            | "PriorityClass"
            | "ReplicaSet"
            | "Role"
            | "RoleBinding"
            | "RuntimeClass"
            | "ServiceCIDR"
            | "StatefulSet"
            | "StorageClass"
            | "ValidatingAdmissionPolicy"
            | "ValidatingAdmissionPolicyBinding"
            | "VolumeAttachment"
            | "VolumeAttributesClass",
            ..,
        ) => Move::SameMeaning,
        _ => Move::Unknown,
    }
}
