//! The field specs that Kustomize has built in. Their gaps are Kustomize's own.
//!
//! Upstream: api/internal/konfig/builtinpluginconsts/.

use std::sync::Arc;

use super::configuration::{Configuration, Table};
use super::field_spec::{FieldSpec, FieldSpecs};
use super::id::Gvk;

/// Kinds and paths, each apart by spaces. A kind is `[group/][version:]Kind`, or `*` for any. In a
/// path `POD` stands for the way to the kind's pod spec and `CONTAINER` for both lists of
/// containers, and a `+` before it says that a missing field is made.
type Rows = &'static [(&'static str, &'static str)];

const TEMPLATE_LABELS: Rows = &[
    ("*", "+metadata/labels"),
    (
        "v1:ReplicationController Deployment ReplicaSet DaemonSet apps/StatefulSet batch/Job",
        "+spec/template/metadata/labels",
    ),
    ("apps/StatefulSet", "+spec/volumeClaimTemplates[]/metadata/labels"),
    (
        "batch/CronJob",
        "+spec/jobTemplate/metadata/labels +spec/jobTemplate/spec/template/metadata/labels",
    ),
];

const SELECTORS: Rows = &[
    ("v1:Service v1:ReplicationController", "+spec/selector"),
    ("Deployment ReplicaSet DaemonSet apps/StatefulSet", "+spec/selector/matchLabels"),
    (
        "apps/Deployment apps/StatefulSet",
        "POD/affinity/podAffinity/preferredDuringSchedulingIgnoredDuringExecution/podAffinityTerm/labelSelector/matchLabels \
         POD/affinity/podAffinity/requiredDuringSchedulingIgnoredDuringExecution/labelSelector/matchLabels \
         POD/affinity/podAntiAffinity/preferredDuringSchedulingIgnoredDuringExecution/podAffinityTerm/labelSelector/matchLabels \
         POD/affinity/podAntiAffinity/requiredDuringSchedulingIgnoredDuringExecution/labelSelector/matchLabels \
         POD/topologySpreadConstraints/labelSelector/matchLabels",
    ),
    ("batch/Job policy/PodDisruptionBudget", "spec/selector/matchLabels"),
    ("batch/CronJob", "spec/jobTemplate/spec/selector/matchLabels"),
    (
        "networking.k8s.io/NetworkPolicy",
        "spec/podSelector/matchLabels spec/ingress/from/podSelector/matchLabels spec/egress/to/podSelector/matchLabels",
    ),
];

const ANNOTATIONS: Rows = &[
    ("*", "+metadata/annotations"),
    (
        "v1:ReplicationController Deployment ReplicaSet DaemonSet StatefulSet batch/Job",
        "+spec/template/metadata/annotations",
    ),
    (
        "batch/CronJob",
        "+spec/jobTemplate/metadata/annotations +spec/jobTemplate/spec/template/metadata/annotations",
    ),
];

const NAMESPACE: Rows = &[
    ("Namespace", "+metadata/name"),
    ("apiregistration.k8s.io/APIService", "+spec/service/namespace"),
    (
        "apiextensions.k8s.io/CustomResourceDefinition",
        "spec/conversion/webhook/clientConfig/service/namespace",
    ),
];

const IMAGES: Rows = &[
    ("*", "+spec/CONTAINER[]/image +spec/volumes[]/image/reference"),
    ("*", "+POD/CONTAINER[]/image +POD/volumes[]/image/reference"),
];

const VARS: Rows = &[
    (
        "CronJob DaemonSet Deployment Job Pod ReplicaSet StatefulSet",
        "POD/CONTAINER/args POD/CONTAINER/command POD/CONTAINER/env/value POD/CONTAINER/volumeMounts/mountPath",
    ),
    ("DaemonSet Deployment Job Pod ReplicaSet", "POD/volumes/nfs/server"),
    ("CronJob", "spec/jobTemplate/spec/template/volumes/nfs/server"),
    ("Deployment", "spec/template/metadata/annotations"),
    ("Ingress", "spec/rules/host spec/tls/hosts spec/tls/secretName"),
    ("Service", "spec/ports/port spec/ports/targetPort"),
    ("StatefulSet", "spec/volumeClaimTemplates/spec/nfs/server"),
    ("PersistentVolume", "spec/nfs/server"),
    ("*", "metadata/labels metadata/annotations"),
];

const TABLES: [(Table, Rows); 10] = [
    (Table::NamePrefix, &[("*", "metadata/name")]),
    (Table::NameSuffix, &[("*", "metadata/name")]),
    (Table::Namespace, NAMESPACE),
    (Table::CommonLabels, SELECTORS),
    (Table::CommonLabels, TEMPLATE_LABELS),
    (Table::TemplateLabels, TEMPLATE_LABELS),
    (Table::CommonAnnotations, ANNOTATIONS),
    (Table::VarReference, VARS),
    (Table::Images, IMAGES),
    (
        Table::Replicas,
        &[("Deployment ReplicationController ReplicaSet StatefulSet", "+spec/replicas")],
    ),
];

const READ_CONFIG: &str =
    "v1:Pod PodTemplate Deployment ReplicaSet DaemonSet StatefulSet Job CronJob";
const RUN_PODS: &str = "Pod StatefulSet Deployment ReplicationController CronJob Job DaemonSet";
const BINDINGS: &str =
    "rbac.authorization.k8s.io/RoleBinding rbac.authorization.k8s.io/ClusterRoleBinding";

/// The kinds that are named, and where.
const REFERENCES: [(&str, Rows); 12] = [
    (
        "Deployment ReplicationController ReplicaSet StatefulSet",
        &[("HorizontalPodAutoscaler", "spec/scaleTargetRef/name")],
    ),
    (
        "v1:ConfigMap",
        &[
            (
                READ_CONFIG,
                "POD/volumes/configMap/name POD/volumes/projected/sources/configMap/name",
            ),
            (
                READ_CONFIG,
                "POD/CONTAINER/env/valueFrom/configMapKeyRef/name POD/CONTAINER/envFrom/configMapRef/name",
            ),
            ("Node", "spec/configSource/configMap"),
            ("Role ClusterRole", "rules/resourceNames"),
            (
                "Ingress",
                r"metadata/annotations/nginx.ingress.kubernetes.io\/fastcgi-params-configmap",
            ),
        ],
    ),
    (
        "v1:Secret",
        &[
            (
                READ_CONFIG,
                "POD/volumes/secret/secretName POD/volumes/projected/sources/secret/name POD/imagePullSecrets/name",
            ),
            (
                READ_CONFIG,
                "POD/CONTAINER/env/valueFrom/secretKeyRef/name POD/CONTAINER/envFrom/secretRef/name",
            ),
            ("Ingress", "spec/tls/secretName"),
            ("Ingress", r"metadata/annotations/ingress.kubernetes.io\/auth-secret"),
            ("Ingress", r"metadata/annotations/nginx.ingress.kubernetes.io\/auth-secret"),
            ("Ingress", r"metadata/annotations/nginx.ingress.kubernetes.io\/auth-tls-secret"),
            ("ServiceAccount", "imagePullSecrets/name"),
            (
                "StorageClass",
                "parameters/secretName parameters/adminSecretName parameters/userSecretName parameters/secretRef",
            ),
            ("Role ClusterRole", "rules/resourceNames"),
            ("serving.knative.dev/v1:Service", "POD/containers/env/valueFrom/secretKeyRef/name"),
            ("PersistentVolume", "spec/azureFile/secretName"),
        ],
    ),
    (
        "v1:Service",
        &[
            ("apps/StatefulSet", "spec/serviceName"),
            ("Ingress", "spec/rules/http/paths/backend/serviceName spec/backend/serviceName"),
            (
                "Ingress",
                "spec/rules/http/paths/backend/service/name spec/defaultBackend/service/name",
            ),
            ("apiregistration.k8s.io/APIService", "spec/service/name"),
            (
                "admissionregistration.k8s.io/ValidatingWebhookConfiguration",
                "webhooks/clientConfig/service",
            ),
            (
                "admissionregistration.k8s.io/MutatingWebhookConfiguration",
                "webhooks/clientConfig/service",
            ),
        ],
    ),
    (
        "rbac.authorization.k8s.io/Role",
        &[("rbac.authorization.k8s.io/RoleBinding", "roleRef/name")],
    ),
    ("rbac.authorization.k8s.io/ClusterRole", &[(BINDINGS, "roleRef/name")]),
    ("v1:ServiceAccount", &[(BINDINGS, "subjects"), (RUN_PODS, "POD/serviceAccountName")]),
    ("v1:PersistentVolumeClaim", &[(RUN_PODS, "POD/volumes/persistentVolumeClaim/claimName")]),
    (
        "v1:PersistentVolume",
        &[("PersistentVolumeClaim", "spec/volumeName"), ("ClusterRole", "rules/resourceNames")],
    ),
    (
        "storage.k8s.io/v1:StorageClass",
        &[
            ("PersistentVolume PersistentVolumeClaim", "spec/storageClassName"),
            ("StatefulSet", "spec/volumeClaimTemplates/spec/storageClassName"),
        ],
    ),
    ("scheduling.k8s.io/v1:PriorityClass", &[(RUN_PODS, "POD/priorityClassName")]),
    (
        "admissionregistration.k8s.io/ValidatingAdmissionPolicy",
        &[("admissionregistration.k8s.io/ValidatingAdmissionPolicyBinding", "spec/policyName")],
    ),
];

pub fn configuration() -> Configuration {
    let mut configuration = Configuration::default();
    for (table, rows) in TABLES {
        specs(rows).into_iter().for_each(|spec| configuration.add(table, spec));
    }
    for (kinds, rows) in REFERENCES {
        let referrers: FieldSpecs = specs(rows).into_iter().map(Arc::new).collect();
        configuration
            .references
            .extend(kinds.split(' ').map(|kind| (gvk(kind), referrers.clone())));
    }
    configuration
}

fn gvk(text: &str) -> Gvk {
    let (group, rest) = text.split_once('/').unwrap_or(("", text));
    let (version, kind) = rest.split_once(':').unwrap_or(("", rest));
    Gvk { group: group.into(), version: version.into(), kind: kind.replace('*', "") }
}

fn specs(rows: Rows) -> Vec<FieldSpec> {
    let mut specs = Vec::new();
    for (kinds, paths) in rows {
        for gvk in kinds.split(' ').map(gvk) {
            let pod = match gvk.kind.as_str() {
                "Pod" => "spec",
                "PodTemplate" => "template/spec",
                "CronJob" => "spec/jobTemplate/spec/template/spec",
                _ => "spec/template/spec",
            };
            for path in paths.replace("POD", pod).split(' ') {
                let mut paths = ["containers", "initContainers"]
                    .map(|it| path.replace("CONTAINER", it))
                    .to_vec();
                paths.dedup();
                specs.extend(paths.iter().map(|path| match path.strip_prefix('+') {
                    Some(path) => FieldSpec::new(gvk.clone(), path).creating(),
                    None => FieldSpec::new(gvk.clone(), path),
                }));
            }
        }
    }
    specs
}
