//! The one table of the server's own rules, by group and kind.

use super::resources::{
    admission, autoscaler, certificates, claim, cluster, config, devices, endpoints, flow, ingress,
    network, pod_group, pod_security_policy, quota, rbac, scheduling, service, storage, volume,
    webhook,
};
use super::workloads::{self, update};
use super::{Strategy, fixed_fields};
use crate::apiserver::crd;
use crate::object::CRD_GROUP;

const CORE: &str = "";
const ADMISSION: &str = "admissionregistration.k8s.io";
const APPS: &str = "apps";
const BATCH: &str = "batch";
const CERTIFICATES: &str = "certificates.k8s.io";
const COORDINATION: &str = "coordination.k8s.io";
const FLOW_CONTROL: &str = "flowcontrol.apiserver.k8s.io";
const NETWORKING: &str = "networking.k8s.io";
const POLICY: &str = "policy";
const RBAC: &str = "rbac.authorization.k8s.io";
const RESOURCE: &str = "resource.k8s.io";
const SCHEDULING: &str = "scheduling.k8s.io";
const STORAGE: &str = "storage.k8s.io";

pub const TABLE: &[(&str, &str, Strategy)] = &[
    (
        CORE,
        "ConfigMap",
        Strategy::new(config::check_config_map).on_update(config::check_config_map_update),
    ),
    (CORE, "Endpoints", Strategy::new(endpoints::check_endpoints)),
    (CORE, "Event", Strategy::new(cluster::check_event).on_update(cluster::check_event_update)),
    (CORE, "LimitRange", Strategy::new(quota::check_limit_range)),
    (CORE, "Namespace", Strategy::new(cluster::check_namespace)),
    (CORE, "Node", Strategy::new(scheduling::check_node).on_update(scheduling::check_node_update)),
    (CORE, "PersistentVolume", Strategy::new(volume::check).on_update(volume::check_update)),
    (CORE, "PersistentVolumeClaim", Strategy::new(claim::check).on_update(claim::check_update)),
    (CORE, "Pod", Strategy::new(workloads::check_pod).on_update(update::check_pod)),
    (CORE, "PodTemplate", Strategy::new(workloads::check_pod_template)),
    (
        CORE,
        "ReplicationController",
        Strategy::new(workloads::check_replication_controller)
            .on_update(update::check_replication_controller),
    ),
    (CORE, "ResourceQuota", Strategy::new(quota::check_quota).on_update(quota::check_quota_update)),
    (CORE, "Secret", Strategy::new(config::check_secret).on_update(config::check_secret_update)),
    (
        CORE,
        "Service",
        Strategy::new(service::check)
            .on_update(service::check_update)
            .tolerating(service::dropped_by_change),
    ),
    (ADMISSION, "MutatingAdmissionPolicy", Strategy::new(admission::check_mutating_policy)),
    (ADMISSION, "MutatingAdmissionPolicyBinding", Strategy::new(admission::check_binding)),
    (ADMISSION, "MutatingWebhookConfiguration", Strategy::new(webhook::check)),
    (ADMISSION, "ValidatingAdmissionPolicy", Strategy::new(admission::check_validating_policy)),
    (ADMISSION, "ValidatingAdmissionPolicyBinding", Strategy::new(admission::check_binding)),
    (ADMISSION, "ValidatingWebhookConfiguration", Strategy::new(webhook::check)),
    (CRD_GROUP, "CustomResourceDefinition", Strategy::new(crd::check).on_update(crd::check_update)),
    ("apiregistration.k8s.io", "APIService", Strategy::new(cluster::check_api_service)),
    (
        APPS,
        "ControllerRevision",
        Strategy::new(workloads::check_controller_revision)
            .on_update(update::check_controller_revision),
    ),
    (
        APPS,
        "DaemonSet",
        Strategy::new(workloads::check_daemon_set).on_update(update::check_controller),
    ),
    (
        APPS,
        "Deployment",
        Strategy::new(workloads::check_deployment).on_update(update::check_controller),
    ),
    (
        APPS,
        "ReplicaSet",
        Strategy::new(workloads::check_replica_set).on_update(update::check_controller),
    ),
    (
        APPS,
        "StatefulSet",
        Strategy::new(workloads::check_stateful_set).on_update(update::check_stateful_set),
    ),
    ("autoscaling", "HorizontalPodAutoscaler", Strategy::new(autoscaler::check)),
    (BATCH, "CronJob", Strategy::new(workloads::check_cron_job)),
    (BATCH, "Job", Strategy::new(workloads::check_job).on_update(update::check_job)),
    (CERTIFICATES, "CertificateSigningRequest", Strategy::new(certificates::check_request)),
    (
        CERTIFICATES,
        "ClusterTrustBundle",
        Strategy::new(certificates::check_bundle)
            .on_update(|object, rules| fixed_fields::in_spec(object, &["signerName"], rules)),
    ),
    (COORDINATION, "Lease", Strategy::new(cluster::check_lease)),
    (
        COORDINATION,
        "LeaseCandidate",
        Strategy::new(cluster::check_lease_candidate)
            .on_update(|object, rules| fixed_fields::in_spec(object, &["leaseName"], rules)),
    ),
    (
        "discovery.k8s.io",
        "EndpointSlice",
        Strategy::new(endpoints::check_slice)
            .on_update(|object, rules| fixed_fields::at_top(object, &["addressType"], rules))
            .tolerating(endpoints::stored_spellings),
    ),
    (
        "events.k8s.io",
        "Event",
        Strategy::new(cluster::check_event).on_update(cluster::check_event_update),
    ),
    (FLOW_CONTROL, "FlowSchema", Strategy::new(flow::check_schema)),
    (FLOW_CONTROL, "PriorityLevelConfiguration", Strategy::new(flow::check_level)),
    (
        NETWORKING,
        "IPAddress",
        Strategy::new(network::check_ip_address)
            .on_update(|object, rules| fixed_fields::at_top(object, &["spec"], rules)),
    ),
    (
        NETWORKING,
        "Ingress",
        Strategy::new(ingress::check).tolerating(ingress::tolerated_class_annotation),
    ),
    (
        NETWORKING,
        "IngressClass",
        Strategy::new(ingress::check_class)
            .on_update(|object, rules| fixed_fields::in_spec(object, &["controller"], rules)),
    ),
    (NETWORKING, "NetworkPolicy", Strategy::new(network::check_policy)),
    (
        NETWORKING,
        "ServiceCIDR",
        Strategy::new(network::check_service_cidr).on_update(network::check_service_cidr_update),
    ),
    (
        "node.k8s.io",
        "RuntimeClass",
        Strategy::new(scheduling::check_runtime_class)
            .on_update(scheduling::check_runtime_class_update),
    ),
    (POLICY, "PodDisruptionBudget", Strategy::new(scheduling::check_budget)),
    (POLICY, "PodSecurityPolicy", Strategy::new(pod_security_policy::check)),
    (RBAC, "ClusterRole", Strategy::new(rbac::check_role)),
    (
        RBAC,
        "ClusterRoleBinding",
        Strategy::new(rbac::check_binding).on_update(rbac::check_binding_update),
    ),
    (RBAC, "Role", Strategy::new(rbac::check_role)),
    (RBAC, "RoleBinding", Strategy::new(rbac::check_binding).on_update(rbac::check_binding_update)),
    (RESOURCE, "DeviceClass", Strategy::new(devices::check_class)),
    (RESOURCE, "DeviceTaintRule", Strategy::new(devices::check_taint_rule)),
    (
        RESOURCE,
        "ResourceClaim",
        Strategy::new(devices::check_claim).on_update(devices::check_claim_update),
    ),
    (
        RESOURCE,
        "ResourceClaimTemplate",
        Strategy::new(devices::check_claim_template).on_update(devices::check_claim_update),
    ),
    (
        RESOURCE,
        "ResourceSlice",
        Strategy::new(devices::check_slice).on_update(fixed_fields::of_resource_slice),
    ),
    (SCHEDULING, "CompositePodGroup", Strategy::new(pod_group::check_group)),
    (SCHEDULING, "PodGroup", Strategy::new(pod_group::check_group)),
    (
        SCHEDULING,
        "PriorityClass",
        Strategy::new(scheduling::check_priority_class)
            .on_update(scheduling::check_priority_class_update),
    ),
    (SCHEDULING, "Workload", Strategy::new(pod_group::check_workload)),
    (
        STORAGE,
        "CSIDriver",
        Strategy::new(storage::check_driver).on_update(storage::check_driver_update),
    ),
    (STORAGE, "CSINode", Strategy::new(storage::check_node).on_update(storage::check_node_update)),
    (
        STORAGE,
        "CSIStorageCapacity",
        Strategy::new(storage::check_capacity).on_update(|object, rules| {
            fixed_fields::at_top(object, &["nodeTopology", "storageClassName"], rules)
        }),
    ),
    (
        STORAGE,
        "StorageClass",
        Strategy::new(storage::check_class).on_update(storage::check_class_update),
    ),
    (
        STORAGE,
        "VolumeAttachment",
        Strategy::new(volume::check_attachment)
            .on_update(|object, rules| fixed_fields::at_top(object, &["spec"], rules)),
    ),
    (
        STORAGE,
        "VolumeAttributesClass",
        Strategy::new(storage::check_attributes_class).on_update(|object, rules| {
            fixed_fields::at_top(object, &["driverName", "parameters"], rules)
        }),
    ),
    (
        "storagemigration.k8s.io",
        "StorageVersionMigration",
        Strategy::NONE
            .on_update(|object, rules| fixed_fields::in_spec(object, &["resource"], rules)),
    ),
];

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;
    use crate::catalog::embedded;
    use crate::object::{Release, home_group};

    #[test]
    fn each_row_is_for_another_served_type_and_no_namesake_is_left_out() {
        let rows: BTreeSet<_> = TABLE.iter().map(|(group, kind, _)| (*group, *kind)).collect();
        assert_eq!(rows.len(), TABLE.len());
        let releases = (Release::OLDEST.0..=Release::NEWEST.0).map(Release);
        let served = releases.flat_map(embedded::kinds).map(|(api_version, kind)| {
            let group = api_version.split_once('/').map_or("", |(group, _)| group);
            (home_group(group, kind), kind)
        });
        let namesakes = served.filter(|(_, kind)| rows.iter().any(|(_, known)| known == kind));
        assert_eq!(namesakes.collect::<BTreeSet<_>>(), rows);
    }
}
