//! Every built-in kind that is no workload.

pub mod admission;
pub mod autoscaler;
pub mod certificates;
pub mod claim;
pub mod cluster;
pub mod config;
pub mod devices;
pub mod endpoints;
mod expression;
pub mod flow;
pub mod ingress;
pub mod network;
pub mod pod_group;
pub mod pod_security_policy;
pub mod quota;
pub mod rbac;
pub mod scheduling;
pub mod service;
pub mod storage;
pub mod volume;
pub mod webhook;

pub use claim::check_claim_spec;
