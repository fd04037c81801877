//! Every built-in kind that is no workload.

mod admission;
mod autoscaler;
mod certificates;
mod claim;
mod cluster;
mod config;
mod devices;
mod endpoints;
mod expression;
mod flow;
mod ingress;
mod network;
mod pod_group;
mod pod_security_policy;
mod quota;
mod rbac;
mod scheduling;
mod service;
mod storage;
mod tolerated_on_update;
mod volume;
mod webhook;

pub use claim::check_claim_spec;

use crate::apiserver::Cluster;
use crate::apiserver::rules::Pair;
use crate::apiserver::rules::Rules;
use crate::finding::Findings;
use crate::object::Field;
use crate::schema::KindSchema;

// No two built-in groups give one name to different kinds, so the name is enough.
pub fn validate(object: Field, kind: &KindSchema, cluster: Cluster, findings: &mut Findings) {
    let check = match kind.kind.as_str() {
        "APIService" => cluster::check_api_service,
        "CertificateSigningRequest" => certificates::check_request,
        "ClusterRole" | "Role" => rbac::check_role,
        "ClusterRoleBinding" | "RoleBinding" => rbac::check_binding,
        "ClusterTrustBundle" => certificates::check_bundle,
        "CompositePodGroup" | "PodGroup" => pod_group::check_group,
        "ConfigMap" => config::check_config_map,
        "CSIDriver" => storage::check_driver,
        "CSINode" => storage::check_node,
        "CSIStorageCapacity" => storage::check_capacity,
        "DeviceClass" => devices::check_class,
        "DeviceTaintRule" => devices::check_taint_rule,
        "Endpoints" => endpoints::check_endpoints,
        "EndpointSlice" => endpoints::check_slice,
        "Event" => cluster::check_event,
        "FlowSchema" => flow::check_schema,
        "HorizontalPodAutoscaler" => autoscaler::check,
        "Ingress" => ingress::check,
        "IngressClass" => ingress::check_class,
        "IPAddress" => network::check_ip_address,
        "Lease" => cluster::check_lease,
        "LeaseCandidate" => cluster::check_lease_candidate,
        "LimitRange" => quota::check_limit_range,
        "MutatingAdmissionPolicy" => admission::check_mutating_policy,
        "MutatingAdmissionPolicyBinding" | "ValidatingAdmissionPolicyBinding" => {
            admission::check_binding
        }
        "MutatingWebhookConfiguration" | "ValidatingWebhookConfiguration" => webhook::check,
        "Namespace" => cluster::check_namespace,
        "NetworkPolicy" => network::check_policy,
        "Node" => scheduling::check_node,
        "PersistentVolume" => volume::check,
        "PersistentVolumeClaim" => claim::check,
        "PodDisruptionBudget" => scheduling::check_budget,
        "PodSecurityPolicy" => pod_security_policy::check,
        "PriorityClass" => scheduling::check_priority_class,
        "PriorityLevelConfiguration" => flow::check_level,
        "ResourceClaim" => devices::check_claim,
        "ResourceClaimTemplate" => devices::check_claim_template,
        "ResourceQuota" => quota::check_quota,
        "ResourceSlice" => devices::check_slice,
        "RuntimeClass" => scheduling::check_runtime_class,
        "Secret" => config::check_secret,
        "Service" => service::check,
        "ServiceCIDR" => network::check_service_cidr,
        "StorageClass" => storage::check_class,
        "ValidatingAdmissionPolicy" => admission::check_validating_policy,
        "VolumeAttachment" => volume::check_attachment,
        "VolumeAttributesClass" => storage::check_attributes_class,
        "Workload" => pod_group::check_workload,
        _ => return,
    };
    check(object, &mut Rules::new(cluster, findings));
}

pub fn validate_update(
    new: Field,
    old: Field,
    kind: &KindSchema,
    cluster: Cluster,
    findings: &mut Findings,
) {
    let object = Pair { new, old };
    tolerated_on_update::excuse(&kind.kind, object, findings);
    let rules = &mut Rules::new(cluster, findings);
    match kind.kind.as_str() {
        "ClusterRoleBinding" | "RoleBinding" => rbac::check_binding_update(object, rules),
        "ConfigMap" => config::check_config_map_update(object, rules),
        "CSIDriver" => storage::check_driver_update(object, rules),
        "CSINode" => storage::check_node_update(object, rules),
        "Event" => cluster::check_event_update(object, rules),
        "Node" => scheduling::check_node_update(object, rules),
        "PersistentVolume" => volume::check_update(object, rules),
        "PersistentVolumeClaim" => claim::check_update(object, rules),
        "PriorityClass" => scheduling::check_priority_class_update(object, rules),
        "ResourceClaim" | "ResourceClaimTemplate" => devices::check_claim_update(object, rules),
        "ResourceQuota" => quota::check_quota_update(object, rules),
        "RuntimeClass" => scheduling::check_runtime_class_update(object, rules),
        "Secret" => config::check_secret_update(object, rules),
        "Service" => service::check_update(object, rules),
        "ServiceCIDR" => network::check_service_cidr_update(object, rules),
        "StorageClass" => storage::check_class_update(object, rules),
        name => check_fixed_fields(name, object, rules),
    }
}

/// The kinds whose only rule for updates is that some fields stay as they are.
fn check_fixed_fields(kind: &str, object: Pair, rules: &mut Rules) {
    let spec = object.get("spec");
    let (parent, keys): (_, &[&str]) = match kind {
        "ClusterTrustBundle" => (spec, &["signerName"]),
        "CSIStorageCapacity" => (object, &["nodeTopology", "storageClassName"]),
        "EndpointSlice" => (object, &["addressType"]),
        "IngressClass" => (spec, &["controller"]),
        "IPAddress" | "VolumeAttachment" => (object, &["spec"]),
        "LeaseCandidate" => (spec, &["leaseName"]),
        "ResourceSlice" => {
            spec.get("pool").get("name").fixed("a ResourceSlice stays in its pool", rules);
            (spec, &["driver", "nodeName"])
        }
        "StorageVersionMigration" => (spec, &["resource"]),
        "VolumeAttributesClass" => (object, &["driverName", "parameters"]),
        _ => return,
    };
    for key in keys {
        if let Some(change) = parent.get(key).change(&[]) {
            change.report(&format!("the server fixes `{key}` when it creates the {kind}"), rules);
        }
    }
}
