//! The name that the server gives an object which has only `generateName`.
//!
//! Upstream: k8s.io/apiserver/pkg/storage/names/generate.go.

use serde_json::Value as Json;

use crate::catalog::Resolution;
use crate::tree::{Document, Edit};

/// The server cuts `generateName` to this length, and adds five characters.
const KEPT_OF_PREFIX: usize = 58;

pub enum GeneratedName {
    None,
    Added,
    /// In the place of this empty value.
    Replaced(Json),
}

/// A name such as the server makes from a prefix.
pub fn from_prefix(prefix: &str) -> String {
    format!("{}xxxxx", &prefix[..prefix.floor_char_boundary(KEPT_OF_PREFIX)])
}

impl GeneratedName {
    /// Only a custom resource needs one, since its schema and its rules may read the name.
    pub fn give(object: &mut Document, schema: &Resolution) -> Self {
        let (Resolution::Custom(..), Some(metadata)) = (schema, object.root().get("metadata"))
        else {
            return Self::None;
        };
        let name = metadata.get("name");
        let has_name = name.is_some_and(|name| !name.is_null() && name.as_str() != Some(""));
        let prefix = metadata.get("generateName").filter(|prefix| !prefix.is_opaque());
        let (false, Some(prefix)) = (has_name, prefix.and_then(|prefix| prefix.as_str())) else {
            return Self::None;
        };
        let generated = from_prefix(prefix).into();
        let (edit, how) = match name {
            Some(empty) => (Edit::Replace(empty.id(), generated), Self::Replaced(empty.to_json())),
            None => (Edit::Insert(metadata.id(), "name".into(), generated), Self::Added),
        };
        object.apply(vec![edit]);
        how
    }

    /// The real name is the server's choice, so no later check and no report may use this one.
    pub fn take_back(self, object: &mut Document) {
        let name = || Some(object.root().at(&["metadata", "name"])?.id());
        let edit = match self {
            Self::None => return,
            Self::Added => name().map(Edit::Remove),
            Self::Replaced(empty) => name().map(|name| Edit::Replace(name, empty)),
        };
        object.apply(edit.into_iter().collect());
    }
}
