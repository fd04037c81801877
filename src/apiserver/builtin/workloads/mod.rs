//! Pods, and the kinds that make them.
//!
//! Upstream: pkg/apis/core/validation/validation.go.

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
pub mod update;
mod volumes;

pub use compute::{Totals, check_overhead, warn_of_wrong_unit};
pub use controllers::check_controller_revision;
pub use disks::check_disk;
pub use gates::is_dropped;
pub use paths::check_no_backsteps;
use pod::Holder;
pub use scheduling::{check_node_selector, check_tolerations};
pub use update::pull_policy;

use crate::apiserver::rules::Rules;
use crate::object::Field;

pub fn check_pod(object: Field, rules: &mut Rules) {
    pod::check(object, Holder::Pod, rules);
}

pub fn check_pod_template(object: Field, rules: &mut Rules) {
    pod::check(object.get("template"), Holder::Template, rules);
}

pub fn check_replication_controller(object: Field, rules: &mut Rules) {
    let spec = object.get("spec");
    if rules.required(spec) {
        controllers::check_replication_controller(spec, rules);
    }
}

pub fn check_deployment(object: Field, rules: &mut Rules) {
    let spec = object.get("spec");
    if rules.required(spec) {
        controllers::check_deployment(spec, rules);
    }
}

pub fn check_stateful_set(object: Field, rules: &mut Rules) {
    let spec = object.get("spec");
    if rules.required(spec) {
        controllers::check_stateful_set(spec, rules);
    }
}

pub fn check_daemon_set(object: Field, rules: &mut Rules) {
    let spec = object.get("spec");
    if rules.required(spec) {
        controllers::check_daemon_set(spec, rules);
    }
}

pub fn check_replica_set(object: Field, rules: &mut Rules) {
    let spec = object.get("spec");
    if rules.required(spec) {
        controllers::check_replica_set(spec, "ReplicaSet", rules);
    }
}

pub fn check_job(object: Field, rules: &mut Rules) {
    if rules.required(object.get("spec")) {
        job::check_job(object, rules);
    }
}

pub fn check_cron_job(object: Field, rules: &mut Rules) {
    if rules.required(object.get("spec")) {
        job::check_cron_job(object, rules);
    }
}
