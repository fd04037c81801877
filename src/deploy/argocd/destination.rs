//! The cluster and the namespace that an Application is synced to.
//!
//! Upstream: util/argo/argo.go (GetDestinationServer) in Argo CD.

use super::setting::{Setting, without_credentials};
use super::sync_options::has_option;
use crate::finding::{Finding, Place, Rule};
use crate::object::Grammar;
use crate::text::{code, nearest};
use crate::tree::Node;

pub const OWN_NAME: &str = "in-cluster";
pub const OWN_SERVER: &str = "https://kubernetes.default.svc";

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Destination {
    /// The cluster that Argo CD runs in.
    InCluster,
    /// By its name, or by its server's URL without credentials.
    Named(String),
    Unknown,
}

pub fn destination(application: Node) -> Destination {
    match (setting(application, "server"), setting(application, "name")) {
        (Setting::Is(server), Setting::Unset) => match server.trim_end_matches('/') {
            OWN_SERVER => Destination::InCluster,
            other => Destination::Named(without_credentials(other)),
        },
        (Setting::Unset, Setting::Is(OWN_NAME)) => Destination::InCluster,
        (Setting::Unset, Setting::Is(name)) => Destination::Named(without_credentials(name)),
        _ => Destination::Unknown,
    }
}

pub fn setting<'a>(application: Node<'a>, key: &str) -> Setting<'a> {
    Setting::at(application, &["spec", "destination", key])
}

/// The schema reports a destination that is absent.
pub fn check_cluster(application: Node) -> Option<Finding> {
    let written = application.at(&["spec", "destination"]).filter(|it| it.is_map())?;
    match (setting(application, "server"), setting(application, "name")) {
        (Setting::Is(_), Setting::Is(_)) => {
            let message = "the destination sets both `name` and `server`";
            let finding =
                Finding::error(Rule::ConflictingFields, Place::key(written.get("name")?), message);
            Some(
                finding
                    .related(Place::key(written.get("server")?), "this names a cluster too")
                    .help("keep one of the two; Argo CD does not sync an Application with both"),
            )
        }
        (Setting::Unset, Setting::Unset) => {
            let (place, message) =
                (Place::missing(written, "server"), "the destination names no cluster");
            let help =
                format!("add `server` or `name`; Argo CD's own cluster is `name: {OWN_NAME}`");
            Some(Finding::error(Rule::MissingField, place, message).help(help))
        }
        (Setting::Is(server), _) => {
            misspelled(written.get("server")?, server.trim_end_matches('/'), OWN_SERVER)
        }
        // `in-cluster-2` is another cluster, and so is `eu-cluster`.
        (_, Setting::Is(name)) if !name.starts_with(OWN_NAME) && name.starts_with("in") => {
            misspelled(written.get("name")?, name, OWN_NAME)
        }
        _ => None,
    }
}

fn misspelled(node: Node, written: &str, own: &str) -> Option<Finding> {
    nearest(written, [own])?;
    let message =
        format!("Argo CD has no such cluster, unless one is registered by this {}", node.name());
    let finding = Finding::warning(Rule::SuspiciousValue, node, message);
    Some(finding.help(format!("did you mean {}?", code(own))))
}

pub fn check_namespace(application: Node) -> Option<Finding> {
    let Setting::Is(namespace) = setting(application, "namespace") else { return None };
    if Grammar::DnsLabel.accepts(namespace) {
        return None;
    }
    let node = application.at(&["spec", "destination", "namespace"])?;
    let message = format!("no namespace can be called {}", node.show());
    let mut finding = Finding::error(Rule::InvalidName, node, message)
        .help("use at most 63 lower-case letters, digits and `-`, with no `-` at either end");
    if !has_option(application, "CreateNamespace=true") {
        finding.downgrade(
            "the sync fails if any namespaced object leaves its namespace to the Application",
        );
    }
    Some(finding)
}
