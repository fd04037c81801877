//! The kinds whose only rule for updates is that some fields stay as they are.

use crate::apiserver::rules::{Pair, Rules};

/// Reports a change to any of these fields at the top of an object.
pub fn at_top(object: Pair, keys: &[&'static str], rules: &mut Rules) {
    check(object, object, keys, rules);
}

pub fn in_spec(object: Pair, keys: &[&'static str], rules: &mut Rules) {
    check(object, object.get("spec"), keys, rules);
}

pub fn of_resource_slice(slice: Pair, rules: &mut Rules) {
    slice.get("spec").get("pool").get("name").fixed("a ResourceSlice stays in its pool", rules);
    in_spec(slice, &["driver", "nodeName"], rules);
}

fn check(object: Pair, parent: Pair, keys: &[&'static str], rules: &mut Rules) {
    let kind = object.new.get("kind").str();
    for key in keys {
        parent
            .get(key)
            .fixed(&format!("the server fixes `{key}` when it creates the {kind}"), rules);
    }
}
