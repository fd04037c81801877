//! Endpoints and EndpointSlice.
//!
//! Upstream: pkg/apis/core/validation/validation.go and
//! pkg/apis/discovery/validation/validation.go.

use std::net::IpAddr;

use crate::apiserver::metadata;
use crate::apiserver::rules::{Pair, Rules};
use crate::finding::Rule;
use crate::go::ip;
use crate::object::{Field, Grammar};

pub const PROTOCOLS: [&str; 3] = ["TCP", "UDP", "SCTP"];

pub fn check_endpoints(endpoints: Field, rules: &mut Rules) {
    for subset in endpoints.get("subsets").items() {
        let [ready, not_ready, ports] = subset.fields(["addresses", "notReadyAddresses", "ports"]);
        rules.at_least_one(subset, &["addresses", "notReadyAddresses"]);
        for address in ready.items().chain(not_ready.items()) {
            if rules.required(address.get("ip")) {
                check_routable(address.get("ip"), rules);
            }
            rules.name(address.get("hostname"), Grammar::DnsLabel);
            rules.name_if_set(address.get("nodeName"), Grammar::Subdomain);
        }
        for port in ports.items() {
            if ports.len() > 1 {
                rules.required(port.get("name"));
            }
            rules.name(port.get("name"), Grammar::DnsLabel);
            rules.required_port(port.get("port"));
            check_protocols(port, rules);
        }
    }
}

pub fn check_slice(slice: Field, rules: &mut Rules) {
    let [address_type, endpoints, ports] = slice.fields(["addressType", "endpoints", "ports"]);
    rules.required_one_of(address_type, &["IPv4", "IPv6", "FQDN"]);
    rules.max_items(endpoints, 1000);
    for endpoint in endpoints.items() {
        let [addresses, topology, hints] = endpoint.fields(["addresses", "topology", "hints"]);
        rules.required(addresses);
        rules.max_items(addresses, 100);
        addresses
            .items()
            .for_each(|address| check_slice_address(address, address_type.str(), rules));
        rules.name_if_set(endpoint.get("hostname"), Grammar::DnsLabel);
        rules.name_if_set(endpoint.get("nodeName"), Grammar::Subdomain);
        rules.max_items(topology, 16);
        metadata::check_labels(topology, rules);
        check_hints(hints, rules);
    }
    rules.max_items(ports, 20_000);
    for port in ports.items() {
        rules.name(port.get("name"), Grammar::DnsLabel);
        rules.one_of_if_set(port.get("protocol"), &PROTOCOLS);
        rules.name_if_set(port.get("appProtocol"), Grammar::QualifiedName);
    }
    rules.unique_by(ports.items().map(|port| (port.get("name").str(), port)), "name");
}

/// Each kind of hint is dropped unread before the release that turns it on.
fn check_hints(hints: Field, rules: &mut Rules) {
    for (key, since, grammar) in
        [("forZones", 23, Grammar::LabelValue), ("forNodes", 34, Grammar::Subdomain)]
    {
        let hinted = hints.get(key);
        if rules.since(since) {
            rules.max_items(hinted, 8);
            rules.unique_field(hinted, "name");
            hinted
                .items()
                .for_each(|hint| rules.name_as(Rule::InvalidName, hint.get("name"), grammar));
        }
    }
}

/// Earlier releases stored other spellings of an address, so unchanged endpoints are not judged again.
pub fn stored_spellings(slice: Pair<'_>) -> Vec<Field<'_>> {
    let endpoints = slice.get("endpoints");
    if endpoints.new.node() != endpoints.old.node() {
        return Vec::new();
    }
    let is_unusual = |address: &Field| {
        let value = ip::parse_lenient(address.str());
        value.is_some_and(|value| value.to_canonical().to_string() != address.str())
    };
    endpoints.new.items().flat_map(|it| it.get("addresses").items()).filter(is_unusual).collect()
}

fn check_slice_address(address: Field, address_type: &str, rules: &mut Rules) {
    if address_type == "FQDN" {
        rules.name_if_set(address, Grammar::Domain);
    } else if matches!(address_type, "IPv4" | "IPv6")
        && let Some(value) = check_routable(address, rules)
    {
        if value.is_ipv4() != (address_type == "IPv4") {
            let demand = format_args!("must be an {address_type} address, as `addressType` says");
            rules.invalid(address, demand);
        } else if value.is_ipv6() {
            rules.refused_since(33, |rules| rules.spelled_as(address, &value.to_string()));
        }
    }
}

/// Judges a port's `protocol` and `appProtocol`.
pub fn check_protocols(port: Field, rules: &mut Rules) {
    rules.one_of(port.get("protocol"), &PROTOCOLS);
    rules.name_if_set(port.get("appProtocol"), Grammar::QualifiedName);
}

/// Judges an address that other nodes must be able to reach.
pub fn check_routable(field: Field, rules: &mut Rules) -> Option<IpAddr> {
    let address = rules.ip(field)?;
    let is_link_local = match address {
        IpAddr::V4(address) => {
            address.is_link_local() || matches!(address.octets(), [224, 0, 0, _])
        }
        IpAddr::V6(address) => {
            address.is_unicast_link_local() || address.segments()[0] & 0xff0f == 0xff02
        }
    };
    if address.is_unspecified() {
        rules.invalid(field, "must be the address of a host");
    } else if address.is_loopback() {
        rules.invalid(field, "must not be a loopback address");
    } else if is_link_local {
        rules.invalid(field, "must not be a link-local address");
    }
    Some(address)
}
