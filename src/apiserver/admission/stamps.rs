//! The labels and annotations by which a tool marks the objects that it applies.

use crate::apiserver::stored::Changes;
use crate::tree::Node;

pub struct Stamps {
    /// Each is `labels` or `annotations`, a key and a value.
    pub entries: Vec<(&'static str, &'static str, String)>,
    /// Whether the tool always adds them. If not, they can only put a refusal in doubt.
    pub are_sure: bool,
}

impl Stamps {
    pub(super) fn add(&self, object: Node, changes: &mut Changes) {
        for (map, key, value) in &self.entries {
            changes.set(object, &["metadata", map, key], value.as_str());
        }
    }
}
