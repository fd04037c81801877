//! The objects that a HelmRelease may name: its source, and the ConfigMaps and Secrets with its values.

use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use crate::deploy::BuiltObject;
use crate::deploy::flux::source::is_source;
use crate::deploy::flux::variables::supplied_name;
use crate::object::{TypeMeta, is_crd};
use crate::tree::{Document, Node};

/// Those of one cluster, of one build or of one folder.
#[derive(Default)]
pub struct Neighbours {
    /// By kind, namespace and name.
    objects: HashMap<[String; 3], Arc<Document>>,
    /// Of all its objects and CRDs.
    pub api_groups: Arc<HashSet<String>>,
}

impl Neighbours {
    pub fn of<'a>(objects: impl IntoIterator<Item = &'a BuiltObject>) -> Self {
        let (mut named, mut groups) = (HashMap::default(), HashSet::default());
        for object in objects {
            let root = object.document.root();
            groups.insert(TypeMeta::of(root).group);
            groups.extend(root.str_at(&["spec", "group"]).filter(|_| is_crd(root)));
            if !object.is_uncertain && (is_source(root) || supplied_name(root).is_some()) {
                let text = |keys: &[&str]| root.str_at(keys).unwrap_or_default().to_owned();
                named.insert(
                    [
                        text(&["kind"]),
                        text(&["metadata", "namespace"]),
                        text(&["metadata", "name"]),
                    ],
                    object.document.clone(),
                );
            }
        }
        Self {
            objects: named,
            api_groups: Arc::new(groups.into_iter().map(String::from).collect()),
        }
    }

    pub fn find(&self, kind: &str, namespace: Option<&str>, name: &str) -> Option<Node<'_>> {
        Some(
            self.objects
                .get(&[kind, namespace.unwrap_or_default(), name].map(String::from))?
                .root(),
        )
    }
}
