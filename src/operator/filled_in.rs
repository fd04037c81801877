//! Fields that a webhook gave an object when it was created, and that its manifest lacked.

use crate::apiserver::Cluster;
use crate::catalog::Resolution;
use crate::pack::path::{Step, select};
use crate::tree::{Document, Edit, Node};

/// A manifest that comes to spell such a field out is taken to say what the cluster holds already.
pub fn fill_in(old: &mut Document, new: Node, schema: &Resolution, cluster: Cluster) {
    let Some(kind) = schema.kind() else { return };
    for path in cluster.packs.rules_for(kind).filled_in_on_create() {
        let Some((Step::Key(key), steps)) = path.steps().split_last() else { continue };
        let maps = select(steps, old.root()).into_iter().zip(select(steps, new));
        let edits = maps.filter(|(old, _)| old.is_map() && old.get(key).is_none()).filter_map(
            |(old, new)| Some(Edit::Insert(old.id(), key.to_string(), new.get(key)?.to_json())),
        );
        old.apply(edits.collect());
    }
}
