//! Dynamic resource allocation: DeviceClass, ResourceClaim, ResourceClaimTemplate and ResourceSlice.
//!
//! Upstream: pkg/apis/resource/validation/validation.go.

use foldhash::HashSet;

use super::expression::check_device_selector;
use crate::apiserver::builtin::workloads;
use crate::apiserver::diff::{difference, immutable, with_defaults};
use crate::apiserver::metadata;
use crate::apiserver::rules::{Pair, Rules};
use crate::finding::{Finding, Rule};
use crate::object::{Field, Grammar};

const MAX_ITEMS: usize = 32;
/// Before this release, the server drops taints, tolerations and requests for capacity.
const EXTRAS_SINCE: u8 = 36;
const TAINT_EFFECTS: [&str; 3] = ["NoSchedule", "NoExecute", "None"];

pub fn check_class(class: Field, rules: &mut Rules) {
    let spec = class.get("spec");
    check_selectors(spec.get("selectors"), rules);
    check_configs(spec.get("config"), rules);
}

pub fn check_claim(claim: Field, rules: &mut Rules) {
    check_devices(claim.at(&["spec", "devices"]), has_flat_requests(claim), rules);
}

pub fn check_claim_template(template: Field, rules: &mut Rules) {
    let metadata = template.at(&["spec", "metadata"]);
    metadata::check_template(metadata, rules);
    for (key, field) in metadata.entries() {
        if !matches!(key, "labels" | "annotations") && !field.is_zero() {
            rules.forbidden(field, "in a claim template, which takes only labels and annotations");
        }
    }
    check_devices(template.at(&["spec", "spec", "devices"]), has_flat_requests(template), rules);
}

/// Before v1beta2, a request holds the fields of `exactly` itself.
fn has_flat_requests(object: Field) -> bool {
    let version = object.get("apiVersion").str();
    version.contains("alpha") || version.ends_with("beta1")
}

pub fn check_claim_update(claim: Pair, rules: &mut Rules) {
    // Versions differ in layout, and are not converted here.
    if has_flat_requests(claim.new) != has_flat_requests(claim.old) {
        return;
    }
    let defaults =
        with_defaults(&[("allocationMode", "ExactCount"), ("count", "1"), ("operator", "Equal")]);
    let drops_extras = !rules.since(EXTRAS_SINCE);
    let verdict = |new: Field, old: Field| match new.key() {
        "tolerations" | "capacity" if drops_extras => Some(true),
        _ => defaults(new, old),
    };
    let spec = claim.get("spec");
    if let Some((new, old)) = difference(spec.new, spec.old, spec.equality, &verdict) {
        rules.push(immutable(new, old, "a claim for devices, or its template, keeps its spec"));
    }
}

fn check_devices(devices: Field, is_flat: bool, rules: &mut Rules) {
    let [requests, constraints, configs] = devices.fields(["requests", "constraints", "config"]);
    let has_valid_names = rules.passes(|rules| rules.named_items(requests, MAX_ITEMS));
    let mut names = HashSet::default();
    for request in requests.items() {
        let [name, exactly, choices] = request.fields(["name", "exactly", "firstAvailable"]);
        names.insert((name.str(), None));
        names.extend(choices.items().map(|choice| (name.str(), Some(choice.get("name").str()))));
        rules.named_items(choices, 8);
        choices.items().for_each(|choice| check_request(choice, rules));
        let direct = if is_flat { "deviceClassName" } else { "exactly" };
        if rules
            .exactly_one(request, &[direct, "firstAvailable"])
            .is_some_and(|chosen| chosen.key() == direct)
        {
            check_request(if is_flat { request } else { exactly }, rules);
        }
    }
    rules.max_items(constraints, MAX_ITEMS);
    for constraint in constraints.items() {
        if let Some(attribute) =
            rules.exactly_one(constraint, &["matchAttribute", "distinctAttribute"])
            && !(attribute.str().contains('/') && is_attribute_name(attribute.str()))
        {
            rules.invalid(
                attribute,
                "must be a domain and an identifier, such as gpu.example.com/model",
            );
        }
    }
    check_configs(configs, rules);
    for references in constraints.items().chain(configs.items()).map(|item| item.get("requests")) {
        rules.max_items(references, MAX_ITEMS);
        rules.unique(references.items());
        for reference in references.items() {
            let name = reference
                .str()
                .split_once('/')
                .map_or((reference.str(), None), |(name, choice)| (name, Some(choice)));
            if !names.contains(&name) && has_valid_names && !requests.is_unknown() {
                let message = format!("this claim has no request named {}", reference.show());
                rules.push(Finding::error(Rule::UndefinedName, reference, message));
            }
        }
    }
}

fn check_request(request: Field, rules: &mut Rules) {
    let [mode, count] = request.fields(["allocationMode", "count"]);
    rules.required_name(request.get("deviceClassName"), Grammar::Subdomain);
    check_selectors(request.get("selectors"), rules);
    rules.one_of(mode, &["ExactCount", "All"]);
    rules.non_negative(count);
    if mode.str() == "All" && count.int() > Some(0) {
        rules.forbidden_by(count, mode);
    }
    for toleration in request.get("tolerations").items() {
        let [key, operator, value, effect] =
            toleration.fields(["key", "operator", "value", "effect"]);
        rules.one_of(operator, &["Equal", "Exists"]);
        if rules.since(EXTRAS_SINCE) {
            rules.name(key, Grammar::QualifiedName);
            rules.one_of(effect, &TAINT_EFFECTS);
            match operator.str() {
                "Exists" => rules.forbidden_by(value, operator),
                _ => rules.name(value, Grammar::LabelValue),
            }
        }
    }
}

pub fn check_taint_rule(rule: Field, rules: &mut Rules) {
    let [selector, taint] = rule.get("spec").fields(["deviceSelector", "taint"]);
    rules.name_if_set(selector.get("driver"), Grammar::DriverName);
    check_pool_name(selector.get("pool"), rules);
    rules.name_if_set(selector.get("device"), Grammar::DnsLabel);
    rules.name_if_set(selector.get("deviceClassName"), Grammar::Subdomain);
    check_selectors(selector.get("selectors"), rules);
    check_taint(taint, rules);
}

fn check_pool_name(name: Field, rules: &mut Rules) {
    if name.is_set() && !name.str().split('/').all(|part| Grammar::Subdomain.accepts(part)) {
        rules.invalid(name, "must be lower-case DNS names, joined by `/`");
    }
    rules.max_bytes(name, 253);
}

fn check_taint(taint: Field, rules: &mut Rules) {
    rules.required_name(taint.get("key"), Grammar::QualifiedName);
    rules.name(taint.get("value"), Grammar::LabelValue);
    rules.required_one_of(taint.get("effect"), &TAINT_EFFECTS);
}

fn check_selectors(selectors: Field, rules: &mut Rules) {
    rules.max_items(selectors, MAX_ITEMS);
    for selector in selectors.items() {
        let source = selector.at(&["cel", "expression"]);
        check_device_selector(source, rules);
        rules.max_bytes(source, 10 * 1024);
    }
}

fn check_configs(configs: Field, rules: &mut Rules) {
    rules.max_items(configs, MAX_ITEMS);
    for config in configs.items() {
        let [driver, parameters] = config.get("opaque").fields(["driver", "parameters"]);
        rules.required_name(driver, Grammar::DriverName);
        if rules.required(parameters) && parameters.node().is_some_and(|node| !node.is_map()) {
            rules.invalid(parameters, "must be a map");
        }
    }
}

fn is_attribute_name(name: &str) -> bool {
    let (domain, id) = name.split_once('/').map_or((None, name), |(domain, id)| (Some(domain), id));
    // The server does not look into a name with several slashes.
    id.contains('/')
        || domain.is_none_or(|domain| Grammar::DriverName.accepts(domain))
            && id.len() <= 32
            && Grammar::CIdentifier.accepts(id)
}

pub fn check_slice(slice: Field, rules: &mut Rules) {
    // Before 1.31, a slice has another layout.
    if !rules.since(31) {
        return;
    }
    let spec = slice.get("spec");
    let [pool, devices, selector] = spec.fields(["pool", "devices", "nodeSelector"]);
    rules.required_name(spec.get("driver"), Grammar::DriverName);
    if rules.required(pool.get("name")) {
        check_pool_name(pool.get("name"), rules);
    }
    rules.non_negative(pool.get("generation"));
    rules.required(pool.get("resourceSliceCount"));
    rules.positive(pool.get("resourceSliceCount"));
    let scopes = ["nodeName", "nodeSelector", "allNodes", "perDeviceNodeSelection"];
    if !spec.fields(scopes).iter().any(|scope| scope.bool() == Some(false)) {
        rules.exactly_one(spec, &scopes);
    }
    rules.name(spec.get("nodeName"), Grammar::Subdomain);
    if selector.is_set() {
        workloads::check_node_selector(selector, rules);
        rules.max_items(selector.get("nodeSelectorTerms"), 1);
    }
    rules.named_items(devices, 128);
    for device in devices.items() {
        let [attributes, capacity] =
            device.get("basic").present().unwrap_or(device).fields(["attributes", "capacity"]);
        for (name, entry) in attributes.entries().chain(capacity.entries()) {
            if !is_attribute_name(name) {
                let message = format!(
                    "{} must be an identifier of up to 32 characters, after an optional domain",
                    entry.name()
                );
                rules.push(Finding::error(Rule::InvalidName, entry.key_place(), message));
            }
        }
        attributes.entries().for_each(|(_, attribute)| check_attribute(attribute, rules));
        if rules.since(EXTRAS_SINCE) {
            device.get("taints").items().for_each(|taint| check_taint(taint, rules));
        }
    }
}

fn check_attribute(attribute: Field, rules: &mut Rules) {
    if attribute.entries().filter(|(_, value)| value.is_set()).count() != 1 {
        rules.invalid(
            attribute,
            "must have exactly one value, such as `string`, `int`, `bool` or `version`",
        );
    }
    let version = attribute.get("version");
    rules.max_bytes(attribute.get("string"), 64);
    rules.max_bytes(version, 64);
    let core = version.str().split(['-', '+']).next().unwrap_or_default();
    let is_number =
        |part: &str| part.parse::<u64>().is_ok() && (part == "0" || !part.starts_with('0'));
    if version.is_set() && !(core.split('.').count() == 3 && core.split('.').all(is_number)) {
        rules.invalid(version, "must be a semantic version such as 1.2.3");
    }
}
