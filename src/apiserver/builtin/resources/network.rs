//! NetworkPolicy, ServiceCIDR and IPAddress.
//!
//! Upstream: pkg/apis/networking/validation/validation.go.

use super::endpoints::PROTOCOLS;
use crate::apiserver::metadata;
use crate::apiserver::rules::{Pair, Rules};
use crate::finding::Rule;
use crate::go::ip::Cidr;
use crate::object::{Field, Grammar};

pub fn check_policy(policy: Field, rules: &mut Rules) {
    let spec = policy.get("spec");
    metadata::check_selector(spec.get("podSelector"), rules);
    for (direction, peers) in [("ingress", "from"), ("egress", "to")] {
        for rule in spec.get(direction).items() {
            rule.get("ports").items().for_each(|port| check_port(port, rules));
            rule.get(peers).items().for_each(|peer| check_peer(peer, rules));
        }
    }
    rules.max_items(spec.get("policyTypes"), 2);
    rules.each_one_of(spec.get("policyTypes"), &["Ingress", "Egress"]);
}

fn check_port(entry: Field, rules: &mut Rules) {
    let [protocol, port, end] = entry.fields(["protocol", "port", "endPort"]);
    rules.one_of_if_set(protocol, &PROTOCOLS);
    rules.port_or_name(port);
    if !end.is_set() || !rules.since(22) {
        return;
    }
    if port.int().is_some() {
        if rules.passes(|rules| rules.port(end)) && port.int() <= Some(65535) {
            rules.not_below(end, port);
        }
    } else if !port.is_unknown() {
        rules.forbidden(end, "unless `port` is a number");
    }
}

fn check_peer(peer: Field, rules: &mut Rules) {
    let [pods, namespaces, block] = peer.fields(["podSelector", "namespaceSelector", "ipBlock"]);
    rules.at_least_one(peer, &["podSelector", "namespaceSelector", "ipBlock"]);
    metadata::check_selector(pods, rules);
    metadata::check_selector(namespaces, rules);
    if !block.is_set() {
        return;
    }
    rules.at_most_one(
        peer,
        &["ipBlock", if pods.is_set() { "podSelector" } else { "namespaceSelector" }],
    );
    let cidr = block.get("cidr");
    let range = if rules.required(cidr) { rules.cidr(cidr) } else { None };
    for except in block.get("except").items() {
        if let (Some(inner), Some(outer)) = (rules.cidr(except), range)
            && !is_strictly_inside(inner, outer)
        {
            let finding =
                Rules::unmet(Rule::InvalidValue, except, "must be a smaller range inside `cidr`");
            rules.push(finding.related(cidr, "the whole range"));
        }
    }
}

fn is_strictly_inside(inner: Cidr, outer: Cidr) -> bool {
    let is_mapped = |range: Cidr| crate::go::ip::is_mapped(range.address);
    inner.prefix > outer.prefix
        && (outer.contains(inner.address) || is_mapped(inner) || is_mapped(outer))
}

pub fn check_service_cidr(object: Field, rules: &mut Rules) {
    let ranges = object.at(&["spec", "cidrs"]);
    rules.required(ranges);
    for range in ranges.items() {
        rules.strict_cidr(range);
    }
    check_one_per_family(ranges, rules);
}

/// Judges a list of ranges that may hold one for IPv4 and one for IPv6.
pub fn check_one_per_family(ranges: Field, rules: &mut Rules) {
    let keyed = ranges
        .items()
        .filter_map(|range| Some((Cidr::parse_lenient(range.str())?.address.is_ipv4(), range)));
    rules.unique_by(keyed, "IP family");
}

pub fn check_service_cidr_update(object: Pair, rules: &mut Rules) {
    const REASON: &str = "a ServiceCIDR may only gain a range of the other IP family";
    let ranges = object.get("spec").get("cidrs");
    match ranges.new.items().zip(ranges.old.items()).next() {
        Some((new, old)) if ranges.new.len() > ranges.old.len() => {
            ranges.with(new, old).fixed(REASON, rules)
        }
        _ => ranges.fixed(REASON, rules),
    }
}

pub fn check_ip_address(object: Field, rules: &mut Rules) {
    let name = object.at(&["metadata", "name"]);
    if let Some(address) = rules.strict_ip(name)
        && address.is_ipv6()
    {
        rules.spelled_as(name, &address.to_string());
    }
    let parent = object.at(&["spec", "parentRef"]);
    rules.name(parent.get("group"), Grammar::Subdomain);
    rules.required_name(parent.get("resource"), Grammar::PathSegment);
    rules.required_name(parent.get("name"), Grammar::PathSegment);
    rules.name(parent.get("namespace"), Grammar::PathSegment);
}
