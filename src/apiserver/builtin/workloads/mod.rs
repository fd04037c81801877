//! Pods, and the kinds that make them.

mod annotations;
mod compute;
mod container;
mod controllers;
mod cron;
mod disks;
mod dns;
mod env;
mod gates;
mod job;
mod job_policies;
mod mounts;
mod names;
mod os;
mod paths;
mod pod;
mod probes;
mod scheduling;
mod security;
mod update;
mod volumes;

pub use compute::{check_overhead, warn_of_wrong_unit};
pub use disks::check_disk;
pub use paths::check_no_backsteps;
use pod::Holder;
pub use scheduling::{check_node_selector, check_tolerations};

use crate::apiserver::Cluster;
use crate::apiserver::rules::Rules;
use crate::finding::Findings;
use crate::object::Field;
use crate::schema::KindSchema;

pub fn validate(object: Field, kind: &KindSchema, cluster: Cluster, findings: &mut Findings) {
    let rules = &mut Rules::new(cluster, findings);
    let spec = object.get("spec");
    match (kind.group.as_str(), kind.kind.as_str()) {
        ("", "PodTemplate") => pod::check(object.get("template"), Holder::Template, rules),
        ("", "Pod") => pod::check(object, Holder::Pod, rules),
        ("apps", "ControllerRevision") => controllers::check_controller_revision(object, rules),
        ("", "ReplicationController") | ("apps" | "batch", _) if !rules.required(spec) => {}
        ("", "ReplicationController") => controllers::check_replication_controller(spec, rules),
        ("apps", "Deployment") => controllers::check_deployment(spec, rules),
        ("apps", "StatefulSet") => controllers::check_stateful_set(spec, rules),
        ("apps", "DaemonSet") => controllers::check_daemon_set(spec, rules),
        ("apps", "ReplicaSet") => controllers::check_replica_set(spec, "ReplicaSet", rules),
        ("batch", "Job") => job::check_job(object, rules),
        ("batch", "CronJob") => job::check_cron_job(object, rules),
        _ => {}
    }
}

pub fn validate_update<'a>(
    new: Field<'a>,
    old: Field<'a>,
    kind: &KindSchema,
    cluster: Cluster,
    findings: &mut Findings,
) {
    if matches!(kind.group.as_str(), "" | "apps" | "batch") {
        update::check(new, old, &kind.kind, &mut Rules::new(cluster, findings));
    }
}
