//! A patch against its earlier self. It says nothing of the fields that it leaves out.

use foldhash::HashMap;

use crate::finding::{Findings, Location, Rule};
use crate::tree::Node;

/// Keeps only the changes to an immutable value that both patches set.
pub fn keep_values_set_in_both(changes: &mut Findings, new: Node, old: Node) {
    let (mut new_paths, mut old_paths) = (HashMap::default(), HashMap::default());
    collect_scalars(new, &mut new_paths);
    collect_scalars(old, &mut old_paths);
    changes.retain(|change| {
        let old_value = change.related.iter().find(|related| !related.is_constraint);
        let old_path = old_value.and_then(|old| old_paths.get(&old.location));
        change.rule == Rule::ImmutableField
            && old_path.is_some()
            && old_path == new_paths.get(&change.location)
    });
}

fn collect_scalars(node: Node, paths: &mut HashMap<Location, String>) {
    if !node.is_map() && !node.is_list() && !node.is_null() {
        paths.insert(Location::new(node.source(), node.span()), node.path());
    }
    for child in node.children() {
        collect_scalars(child, paths);
    }
}
