//! PersistentVolumeClaim, and its spec wherever that occurs.
//!
//! Upstream: pkg/apis/core/validation/validation.go (ValidatePersistentVolumeClaimSpec).

use crate::apiserver::builtin::workloads;
use crate::apiserver::diff::immutable;
use crate::apiserver::metadata;
use crate::apiserver::rules::{Pair, Rules};
use crate::finding::{Finding, Rule};
use crate::object::{Field, Grammar};

const ACCESS_MODES: [&str; 4] =
    ["ReadWriteOnce", "ReadOnlyMany", "ReadWriteMany", "ReadWriteOncePod"];

pub const VOLUME_MODES: [&str; 2] = ["Filesystem", "Block"];
const CLASS_ANNOTATION: &str = "volume.beta.kubernetes.io/storage-class";

pub fn check(claim: Field, rules: &mut Rules) {
    let spec = claim.get("spec");
    check_request(spec, rules);
    if kept_data_source(spec).is_set() {
        check_data_sources(spec, rules);
    } else if let Some(source) = spec.get("dataSource").present() {
        let message =
            "the server ignores a `dataSource` that is neither a claim nor a VolumeSnapshot";
        let help = "check `apiGroup` and `kind`, or use `dataSourceRef` for other kinds";
        if !source.is_unknown() {
            rules.push(Finding::warning(Rule::SuspiciousValue, source, message).help(help));
        }
    }
}

/// The source that a claim is stored with: the server copies each of the two fields to the other.
fn kept_data_source(spec: Field) -> Field {
    let [source, reference] = spec.fields(["dataSource", "dataSourceRef"]);
    let is_known = matches!(
        source.fields(["apiGroup", "kind"]).map(Field::str),
        ["", "PersistentVolumeClaim"] | ["snapshot.storage.k8s.io", "VolumeSnapshot"]
    );
    if !reference.is_set() && (is_known || source.is_unknown()) { source } else { reference }
}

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
    if rules.since(34) {
        rules.name(spec.get("volumeAttributesClassName"), Grammar::Subdomain);
    }
    rules.one_of_if_set(spec.get("volumeMode"), &VOLUME_MODES);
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
    rules.required(size);
    rules.above_zero(size);
    workloads::warn_of_wrong_unit(size, rules);
}

fn check_data_sources(spec: Field, rules: &mut Rules) {
    let [source, reference] = spec.fields(["dataSource", "dataSourceRef"]);
    // The server drops a reference to another namespace, unless an alpha feature is on.
    if reference.get("namespace").is_filled() || reference.is_set() && !rules.since(24) {
        return;
    }
    if !rules.passes(|rules| {
        [source, reference].into_iter().for_each(|field| check_data_source(field, rules))
    }) {
        return;
    }
    let differs = |key: &&str| source.get(key).node() != reference.get(key).node();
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

pub fn check_update(claim: Pair, rules: &mut Rules) {
    const REASON: &str = "a claim's spec is fixed, but for growing it and for its attributes class";
    let spec = claim.get("spec");
    spec.fixed_fields(
        &["accessModes", "volumeMode"],
        &[("volumeMode", "Filesystem")],
        REASON,
        rules,
    );
    match spec.get("selector") {
        selector if selector.new.is_set() != selector.old.is_set() => {
            selector.report(REASON, rules)
        }
        selector => selector.fixed(REASON, rules),
    }
    spec.get("resources").get("limits").fixed(REASON, rules);
    let source = spec.with(kept_data_source(spec.new), kept_data_source(spec.old));
    // A source that was given only once is restored from the server's copy in the other field.
    if source.new.is_set()
        || spec.old.fields(["dataSource", "dataSourceRef"]).iter().all(|field| field.is_set())
    {
        source.fixed(REASON, rules);
    } else if source.old.is_set() && spec.new.get("dataSource").is_set() {
        spec.with(spec.new.get("dataSource"), source.old).fixed(REASON, rules);
    }
    let attributes = spec.get("volumeAttributesClassName");
    if attributes.old.is_filled() && !attributes.new.is_filled() {
        rules.as_warnings(|rules| {
            attributes
                .report("an attributes class cannot be removed once it has taken effect", rules)
        });
    }
    // The cluster fills these two in, so adding one is fine, and may only spell out what is there.
    let (class, volume) = (spec.get("storageClassName"), spec.get("volumeName"));
    if volume.old.is_filled() {
        volume.fixed(REASON, rules);
    }
    if class.old.is_set() && (class.new.str() != class.old.str() || !class.new.is_set()) {
        class.report(REASON, rules);
    }
    let annotation = claim.get("metadata").get("annotations").get(CLASS_ANNOTATION);
    if !class.old.is_set() && class.new.is_set() && !annotation.old.is_set() {
        let help = "make sure that this is the default class that the claim was given";
        rules.as_warnings(|rules| rules.push(immutable(class.new, class.old, REASON).help(help)));
    }
    let moves_to_field =
        !class.old.is_set() && class.new.str() == annotation.old.str() && !annotation.new.is_set();
    if !moves_to_field {
        annotation.fixed(REASON, rules);
    }
    check_resize(spec.get("resources").get("requests").get("storage"), rules);
}

fn check_resize(size: Pair, rules: &mut Rules) {
    if let (Some(new), Some(old)) = (size.new.quantity(), size.old.quantity())
        && new < old
    {
        let mut finding = immutable(
            size.new,
            size.old,
            "a volume never shrinks; only a request to grow that failed can be lowered",
        );
        finding.message =
            format!("`storage` cannot shrink from {} to {}", size.old.show(), size.new.show());
        rules.push(
            finding.help("undo the change, or create a smaller claim and copy the data to it"),
        );
    }
}
