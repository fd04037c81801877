//! What makes two manifests the same object.

use super::{TypeMeta, home_group};
use crate::tree::Node;

/// An object's group, kind, namespace and name. The API version plays no part.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Identity(String);

impl Identity {
    /// `None` for an object without a name, which is new each time it is applied.
    pub fn of(object: Node) -> Option<Self> {
        Some(Self(Self::parts_of(object)?.join("\0")))
    }

    /// What [`parts`](Self::parts) would give for an object.
    pub fn parts_of(object: Node<'_>) -> Option<[&str; 4]> {
        let TypeMeta { group, kind, .. } = TypeMeta::of(object);
        let metadata = object.get("metadata")?;
        let name = metadata.str_at(&["name"]).filter(|name| !name.is_empty())?;
        // A cluster dump spells out the namespace that a manifest may leave to kubectl.
        let namespace =
            metadata.str_at(&["namespace"]).filter(|name| *name != "default").unwrap_or_default();
        Some([home_group(group, kind), kind, namespace, name])
    }

    pub fn without_namespace(&self) -> Self {
        let [group, kind, _, name] = self.parts();
        Self([group, kind, "", name].join("\0"))
    }

    /// The group, kind, namespace and name.
    pub fn parts(&self) -> [&str; 4] {
        let mut parts = self.0.splitn(4, '\0');
        std::array::from_fn(|_| parts.next().unwrap_or_default())
    }
}
