//! Groups units by their Flux entry point or their Argo CD destination.

use std::path::{Path, PathBuf};

use foldhash::HashMap;

use crate::deploy::Tool;
use crate::deploy::argocd::{self, Destination};
use crate::source::paths;
use crate::tree::Node;

/// What tells a cluster from the others.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum ClusterKey {
    /// The absolute path of the folder whose objects start its controller off.
    Entry(PathBuf),
    /// A name or an address under which a controller knows it.
    Destination(String),
}

/// Argo CD's name for the cluster that it runs in.
pub const IN_CLUSTER: &str = "in-cluster";

#[derive(Default)]
pub struct Clusters {
    pub keys: Vec<ClusterKey>,
    positions: HashMap<ClusterKey, usize>,
}

impl ClusterKey {
    pub fn entry(&self) -> Option<&Path> {
        match self {
            Self::Entry(folder) => Some(folder),
            Self::Destination(_) => None,
        }
    }

    /// Its name, unless the config gives one.
    pub fn name(&self) -> String {
        match self {
            Self::Entry(folder) => paths::relative(folder).display().to_string(),
            Self::Destination(name) => name.clone(),
        }
    }
}

impl Clusters {
    pub fn position(&mut self, key: ClusterKey) -> usize {
        *self.positions.entry(key).or_insert_with_key(|key| {
            self.keys.push(key.clone());
            self.keys.len() - 1
        })
    }

    /// The cluster that gets the objects of a unit whose definition is in `home`.
    pub fn target(&mut self, tool: Tool, definition: Node, home: Option<usize>) -> Option<usize> {
        let destination = match tool {
            Tool::ApplicationSet => Destination::InCluster,
            Tool::Application => argocd::destination(definition),
            Tool::Flux => flux_destination(definition),
        };
        match destination {
            Destination::InCluster => home,
            Destination::Named(name) => Some(self.position(ClusterKey::Destination(name))),
            Destination::Unknown => None,
        }
    }
}

/// With a `kubeConfig`, Flux applies to another cluster.
fn flux_destination(kustomization: Node) -> Destination {
    let Some(config) = kustomization.at(&["spec", "kubeConfig"]) else {
        return Destination::InCluster;
    };
    let name = config.fields().find_map(|reference| reference.get("name"));
    match name.filter(|name| !name.is_opaque()).and_then(Node::as_str) {
        Some(name) => {
            let namespace = kustomization.str_at(&["metadata", "namespace"]).unwrap_or_default();
            Destination::Named(format!("{namespace}/{name}"))
        }
        None => Destination::Unknown,
    }
}
