//! StorageClass, VolumeAttributesClass, and the kinds that describe CSI drivers.
//!
//! Upstream: pkg/apis/storage/validation/validation.go.

use std::collections::{BTreeMap, BTreeSet};

use foldhash::HashMap;

use crate::apiserver::metadata;
use crate::apiserver::rules::{Pair, Rules};
use crate::finding::{Finding, Rule};
use crate::object::{Field, Grammar};

pub fn check_class(class: Field, rules: &mut Rules) {
    rules.required_name(class.get("provisioner"), Grammar::AnnotationKey);
    check_parameters(class.get("parameters"), rules);
    rules.one_of(class.get("reclaimPolicy"), &["Delete", "Retain"]);
    rules.one_of_if_set(class.get("volumeBindingMode"), &["Immediate", "WaitForFirstConsumer"]);
    let terms = class.get("allowedTopologies");
    for term in terms.items() {
        let expressions = term.get("matchLabelExpressions");
        rules.required(expressions);
        rules.unique_field(expressions, "key");
        for expression in expressions.items() {
            let values = expression.get("values");
            rules.required_name(expression.get("key"), Grammar::QualifiedName);
            rules.required(values);
            rules.unique(values.items());
        }
    }
    rules.unique_by(terms.items().map(|term| (topology(term), term)), "labels");
}

fn topology(term: Field<'_>) -> BTreeMap<&str, BTreeSet<&str>> {
    let expressions = term.get("matchLabelExpressions").items();
    expressions
        .map(|item| (item.get("key").str(), item.get("values").items().map(Field::str).collect()))
        .collect()
}

fn check_parameters(parameters: Field, rules: &mut Rules) {
    rules.max_items(parameters, 512);
    let bytes = parameters.entries().map(|(key, value)| key.len() + value.str().len()).sum();
    rules.total_bytes(parameters, bytes, 256 * 1024);
    if let Some((_, entry)) = parameters.entries().find(|(key, _)| key.is_empty()) {
        rules.push(Finding::error(
            Rule::InvalidName,
            entry.key_place(),
            "a parameter needs a name",
        ));
    }
}

pub fn check_class_update(class: Pair, rules: &mut Rules) {
    class.fixed_fields(
        &["provisioner", "parameters", "reclaimPolicy", "volumeBindingMode"],
        &[("reclaimPolicy", "Delete"), ("volumeBindingMode", "Immediate")],
        "a StorageClass keeps its provisioner, parameters, reclaim policy and binding mode",
        rules,
    );
}

pub fn check_attributes_class(class: Field, rules: &mut Rules) {
    let parameters = class.get("parameters");
    rules.required_name(class.get("driverName"), Grammar::AnnotationKey);
    if parameters.len() == 0 {
        rules.push(Rules::missing(parameters));
    }
    check_parameters(parameters, rules);
}

pub fn check_driver(driver: Field, rules: &mut Rules) {
    let spec = driver.get("spec");
    rules.one_of_if_set(spec.get("fsGroupPolicy"), &["ReadWriteOnceWithFSType", "File", "None"]);
    rules.each_one_of(spec.get("volumeLifecycleModes"), &["Persistent", "Ephemeral"]);
    let requests = spec.get("tokenRequests");
    for request in requests.items() {
        rules.range(request.get("expirationSeconds"), 600..=1 << 32);
    }
    rules.unique_by(
        requests.items().map(|request| (request.get("audience").str(), request)),
        "audience",
    );
    if rules.since(35) {
        rules.range(spec.get("nodeAllocatableUpdatePeriodSeconds"), 10..=i64::MAX);
    }
    if let Some(in_secrets) = spec.get("serviceAccountTokenInSecrets").present() {
        rules.required_by(requests, in_secrets);
    }
}

pub fn check_driver_update(driver: Pair, rules: &mut Rules) {
    const REASON: &str = "a CSIDriver keeps this setting";
    let spec = driver.get("spec");
    let defaults = [("attachRequired", "true"), ("fsGroupPolicy", "ReadWriteOnceWithFSType")];
    spec.get("attachRequired").fixed_with(&defaults, REASON, rules);
    let modes = spec.get("volumeLifecycleModes");
    let is_default =
        |modes: Field| modes.len() <= 1 && modes.items().all(|mode| mode.str() == "Persistent");
    if !(is_default(modes.new) && is_default(modes.old)) {
        modes.fixed(REASON, rules);
    }
    if !rules.since(29) {
        spec.fixed_fields(&["podInfoOnMount", "fsGroupPolicy"], &defaults, REASON, rules);
    }
}

pub fn check_node(node: Field, rules: &mut Rules) {
    let drivers = node.at(&["spec", "drivers"]);
    rules.unique_field(drivers, "name");
    for driver in drivers.items() {
        let [name, id, keys] = driver.fields(["name", "nodeID", "topologyKeys"]);
        rules.required_name(name, Grammar::DriverName);
        rules.required(id);
        rules.max_bytes(id, 256);
        rules.non_negative(driver.at(&["allocatable", "count"]));
        keys.items().for_each(|key| rules.name_if_set(key, Grammar::QualifiedName));
        rules.unique(keys.items());
    }
}

pub fn check_node_update(node: Pair, rules: &mut Rules) {
    let drivers = node.get("spec").get("drivers");
    let before: HashMap<_, _> =
        drivers.old.items().map(|driver| (driver.get("name").str(), driver)).collect();
    let keys = ["nodeID", "topologyKeys", "allocatable"];
    let keys = if rules.since(35) { &keys[..2] } else { &keys[..] };
    for new in drivers.new.items() {
        if let Some(&old) = before.get(new.get("name").str()) {
            drivers.with(new, old).fixed_fields(
                keys,
                &[],
                "a CSINode keeps each driver's entry",
                rules,
            );
        }
    }
}

pub fn check_capacity(capacity: Field, rules: &mut Rules) {
    metadata::check_selector(capacity.get("nodeTopology"), rules);
    rules.required_name(capacity.get("storageClassName"), Grammar::Subdomain);
    rules.not_below_zero(capacity.get("capacity"));
}
