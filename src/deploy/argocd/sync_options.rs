//! How Argo CD applies an object.
//!
//! Upstream: gitops-engine/pkg/sync/sync_context.go and controller/sync.go in Argo CD.

use super::setting::{Setting, is_unknown_at};
use crate::tree::Node;

const OF_APPLICATION: [&str; 3] = ["spec", "syncPolicy", "syncOptions"];
const OF_OBJECT: [&str; 3] = ["metadata", "annotations", "argocd.argoproj.io/sync-options"];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct SyncOptions {
    pub is_server_side: bool,
    /// It wins over a server-side apply.
    pub replaces: bool,
    pub forces: bool,
    pub validates: bool,
    /// False if an option is opaque.
    pub is_known: bool,
}

pub fn sync_options(application: Node, object: Node) -> SyncOptions {
    let annotation = Setting::at(object, &OF_OBJECT).text();
    let (listed, own) = (options(application), annotation.unwrap_or_default());
    let object_has = |option| !own.is_empty() && own.split(',').any(|it| it.trim() == option);
    let either_has =
        |option| object_has(option) || listed.clone().any(|it| it.as_str() == Some(option));
    SyncOptions {
        is_server_side: either_has("ServerSideApply=true") && !object_has("ServerSideApply=false"),
        replaces: either_has("Replace=true"),
        // Among an Application's options, `Force=true` does nothing.
        forces: object_has("Force=true"),
        validates: !either_has("Validate=false"),
        is_known: annotation.is_some()
            && !is_unknown_at(application, &OF_APPLICATION)
            && listed.clone().all(|option| Setting::of(option) != Setting::Unknown),
    }
}

pub fn has_option(application: Node, option: &str) -> bool {
    options(application).any(|it| it.as_str() == Some(option))
}

fn options(application: Node<'_>) -> impl Iterator<Item = Node<'_>> + Clone {
    application.at(&OF_APPLICATION).into_iter().flat_map(Node::items)
}
