//! PersistentVolumeClaim, and its spec wherever that occurs.

use crate::builtin::{Field, Rules};
use crate::finding::{Finding, Rule};
use crate::go::quantity::Quantity;
use crate::metadata::{self, Grammar};

const ACCESS_MODES: [&str; 4] =
    ["ReadWriteOnce", "ReadOnlyMany", "ReadWriteMany", "ReadWriteOncePod"];

/// Judges the spec of a claim template.
pub fn check_claim_spec(spec: Field, rules: &mut Rules) {
    check_request(spec, rules);
    check_data_sources(spec, rules);
}

fn check_request(spec: Field, rules: &mut Rules) {
    check_access_modes(spec.get("accessModes"), rules);
    metadata::check_selector(spec.get("selector"), rules);
    check_size(spec.at(&["resources", "requests", "storage"]), rules);
    rules.name(spec.get("storageClassName"), Grammar::Subdomain);
    rules.name(spec.get("volumeAttributesClassName"), Grammar::Subdomain);
    rules.one_of_if_set(spec.get("volumeMode"), &["Filesystem", "Block"]);
}

pub(super) fn check_access_modes(modes: Field, rules: &mut Rules) {
    rules.required(modes);
    let known = if rules.since(22) { &ACCESS_MODES[..] } else { &ACCESS_MODES[..3] };
    rules.each_one_of(modes, known);
    let exclusive = modes.items().find(|mode| mode.str() == "ReadWriteOncePod");
    let other = modes.items().find(|mode| ACCESS_MODES[..3].contains(&mode.str()));
    if let (Some(exclusive), Some(other)) = (exclusive, other) {
        let message = "\"ReadWriteOncePod\" cannot be combined with another access mode";
        rules.push(
            Finding::error(Rule::ConflictingFields, exclusive, message)
                .related(other, "the other mode")
                .help("keep one of the two"),
        );
    }
}

pub(super) fn check_size(size: Field, rules: &mut Rules) {
    if rules.required(size)
        && size.node().and_then(Quantity::of).is_some_and(|size| size.sign() <= 0)
    {
        rules.push(Rules::unmet(Rule::OutOfRange, size, "must be more than zero"));
    }
}

fn check_data_sources(spec: Field, rules: &mut Rules) {
    let [source, reference] = spec.fields(["dataSource", "dataSourceRef"]);
    check_data_source(source, rules);
    // The server drops a reference to another namespace, unless an alpha feature is on.
    if reference.get("namespace").is_filled() {
        return;
    }
    check_data_source(reference, rules);
    let differs = |key: &&str| source.get(key).str() != reference.get(key).str();
    if source.is_set()
        && reference.is_set()
        && let Some(key) = ["apiGroup", "kind", "name"].into_iter().find(differs)
    {
        let message = format!("`dataSource` and `dataSourceRef` differ in `{key}`");
        rules.push(
            Finding::error(Rule::ConflictingFields, source.get(key), message)
                .related(reference.get(key), "this must be the same")
                .help("keep only `dataSourceRef`"),
        );
    }
}

fn check_data_source(source: Field, rules: &mut Rules) {
    if !source.is_set() {
        return;
    }
    let [group, kind] = source.fields(["apiGroup", "kind"]);
    rules.all_required(source, &["kind", "name"]);
    if rules.since(29) {
        rules.name(group, Grammar::Subdomain);
    }
    if kind.is_filled() && kind.str() != "PersistentVolumeClaim" {
        rules.required_by(group, kind);
    }
}
