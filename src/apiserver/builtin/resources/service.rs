//! Service.
//!
//! Upstream: pkg/apis/core/validation/validation.go (ValidateService, ValidateServiceUpdate) and
//! pkg/registry/core/service/strategy.go (dropTypeDependentFields).

use std::ops::RangeInclusive;

use foldhash::HashSet;

use super::endpoints::{check_protocols, check_routable};
use crate::apiserver::diff::immutable;
use crate::apiserver::metadata;
use crate::apiserver::rules::{Pair, Rules};
use crate::finding::{Finding, Rule};
use crate::go::ip;
use crate::object::{Field, Grammar};

const USUAL_NODE_PORTS: RangeInclusive<i64> = 30000..=32767;
const TYPES: [&str; 4] = ["ClusterIP", "NodePort", "LoadBalancer", "ExternalName"];
const SOURCE_RANGES: &str = "service.beta.kubernetes.io/load-balancer-source-ranges";

pub fn check(service: Field, rules: &mut Rules) {
    let spec = service.get("spec");
    let annotations = service.at(&["metadata", "annotations"]);
    let service_type = spec.get("type");
    if matches!(service_type.str(), "Headless" | "None") {
        let finding = Rules::unmet(
            Rule::InvalidEnumValue,
            service_type,
            "must be \"ClusterIP\" in a headless Service",
        );
        rules.push(finding.help("remove `type`, and set `clusterIP: None`"));
    } else {
        rules.one_of(service_type, &TYPES);
    }
    check_ports(spec, rules);
    metadata::check_labels(spec.get("selector"), rules);
    check_affinity(spec, rules);
    check_traffic(spec, annotations, rules);
    for address in spec.get("externalIPs").items() {
        check_routable(address, rules);
    }
    let has_valid_ips = service_type.str() == "ExternalName"
        || rules.passes(|rules| check_cluster_ips(spec, rules));
    if TYPES.contains(&type_of(spec)) && !service_type.is_unknown() {
        // A faulty `clusterIP` may be meant as `None`, with which there need be no port.
        if has_valid_ips && needs_ports(spec) {
            rules.required(spec.get("ports"));
        }
        check_by_type(spec, rules);
        check_load_balancer(spec, annotations, rules);
    }
}

/// The rule for a Service's name, where another object refers to one.
pub fn name_grammar(rules: &Rules) -> Grammar {
    if rules.since(36) { Grammar::DnsLabel } else { Grammar::Dns1035Label }
}

fn type_of(spec: Field<'_>) -> &str {
    spec.get("type").str_or("ClusterIP")
}

fn is_headless(spec: Field) -> bool {
    spec.get("clusterIP").str() == "None"
}

fn needs_ports(spec: Field) -> bool {
    type_of(spec) != "ExternalName" && !is_headless(spec) && !spec.get("clusterIP").is_unknown()
}

fn is_external(spec: Field) -> bool {
    match type_of(spec) {
        "ClusterIP" => spec.get("externalIPs").is_filled(),
        name => name != "ExternalName",
    }
}

fn needs_health_check(spec: Field) -> bool {
    type_of(spec) == "LoadBalancer" && spec.get("externalTrafficPolicy").str() == "Local"
}

fn check_ports(spec: Field, rules: &mut Rules) {
    let ports = spec.get("ports");
    for port in ports.items() {
        let [name, target] = port.fields(["name", "targetPort"]);
        if ports.len() > 1 && !name.is_filled() {
            rules.push(Rules::missing(name).help("name every port of a Service that has several"));
        }
        rules.name(name, Grammar::DnsLabel);
        rules.required_port(port.get("port"));
        check_protocols(port, rules);
        if !target.is_zero() {
            rules.port_or_name(target);
        }
    }
    if ports.len() > 1 {
        rules.unique_field(ports, "name");
        for key in ["port", "nodePort"] {
            let numbered = ports.items().filter(|port| !port.get(key).is_zero());
            let keyed = numbered.map(|port| {
                ((port.get(key).int(), port.get("protocol").str_or("TCP")), port.get(key))
            });
            rules.unique_by(keyed, "number and protocol");
        }
    }
}

fn check_by_type(spec: Field, rules: &mut Rules) {
    let [service_type, ports, cluster_ip] = spec.fields(["type", "ports", "clusterIP"]);
    let node_ports = ports.items().map(|port| port.get("nodePort")).filter(|port| !port.is_zero());
    match type_of(spec) {
        "ExternalName" => check_external_name(spec, rules),
        "ClusterIP" => {
            for port in node_ports {
                let help = "set `type` to NodePort or LoadBalancer, or remove `nodePort`";
                rules.push(Rules::refused(port, "on a ClusterIP Service").help(help));
            }
        }
        name => {
            node_ports.for_each(|port| check_node_port(port, rules));
            if is_headless(spec) {
                let message = format!("a {name} Service cannot be headless");
                rules.push(
                    Finding::error(Rule::ConflictingFields, cluster_ip, message)
                        .related(service_type, "this needs a cluster IP")
                        .help("remove `clusterIP: None`, or set `type` to ClusterIP"),
                );
            }
        }
    }
}

fn check_external_name(spec: Field, rules: &mut Rules) {
    let [service_type, name] = spec.fields(["type", "externalName"]);
    let allocated = if spec.get("clusterIP").is_filled() { "clusterIP" } else { "clusterIPs" };
    for field in spec.fields([allocated, "ipFamilies", "ipFamilyPolicy"]) {
        rules.forbidden_by(field, service_type);
    }
    rules.required_by(name, service_type);
    if !name.str().strip_suffix('.').is_some_and(|name| Grammar::Subdomain.accepts(name)) {
        rules.name(name, Grammar::Subdomain);
    }
}

fn check_node_port(port: Field, rules: &mut Rules) {
    if port.int().is_some_and(|port| !USUAL_NODE_PORTS.contains(&port)) {
        let (least, most) = USUAL_NODE_PORTS.into_inner();
        let message = format!(
            "{} is {}, and clusters allow {least} to {most} by default",
            port.name(),
            port.show()
        );
        let help = "pick a port in your cluster's range, or leave it out to be given one";
        rules.push(Finding::warning(Rule::OutOfRange, port, message).help(help));
    }
}

fn check_affinity(spec: Field, rules: &mut Rules) {
    let affinity = spec.get("sessionAffinity");
    rules.one_of(affinity, &["None", "ClientIP"]);
    if affinity.str() == "ClientIP" {
        rules.range(spec.at(&["sessionAffinityConfig", "clientIP", "timeoutSeconds"]), 1..=86400);
    }
}

fn check_traffic(spec: Field, annotations: Field, rules: &mut Rules) {
    rules.one_of(spec.get("externalTrafficPolicy"), &["Cluster", "Local"]);
    if spec.get("type").str() != "ExternalName" || rules.since(26) {
        rules.one_of_if_set(spec.get("internalTrafficPolicy"), &["Cluster", "Local"]);
    }
    // In 1.30 the field is dropped, and 1.33 has the other two values behind a feature gate.
    let distributions = ["PreferClose", "PreferSameZone", "PreferSameNode"];
    if rules.since(31) {
        let known = if rules.since(33) { &distributions[..] } else { &distributions[..1] };
        rules.one_of_if_set(spec.get("trafficDistribution"), known);
    }
    let [mode, hints] = annotations.fields([
        "service.kubernetes.io/topology-mode",
        "service.kubernetes.io/topology-aware-hints",
    ]);
    if rules.since(27) && mode.is_set() && hints.is_set() {
        rules.must_agree(mode, hints);
    }
}

fn check_load_balancer(spec: Field, annotations: Field, rules: &mut Rules) {
    let [service_type, policy, health_port, ranges] = spec.fields([
        "type",
        "externalTrafficPolicy",
        "healthCheckNodePort",
        "loadBalancerSourceRanges",
    ]);
    let takes_policy = is_external(spec) && (type_of(spec) != "ClusterIP" || rules.since(29));
    if !takes_policy && matches!(policy.str(), "Cluster" | "Local") {
        let finding = Rules::refused(policy, "unless `type` is NodePort or LoadBalancer");
        rules.push(if service_type.is_set() {
            finding.related(service_type, "this rules it out")
        } else {
            finding
        });
    }
    if !health_port.is_zero()
        && matches!(policy.str(), "" | "Cluster" | "Local")
        && !policy.is_unknown()
    {
        if needs_health_check(spec) {
            rules.port(health_port);
            if health_port.int().is_some_and(|port| u16::try_from(port).is_ok()) {
                check_node_port(health_port, rules);
            }
        } else {
            rules.forbidden(
                health_port,
                "unless `type` is LoadBalancer and `externalTrafficPolicy` is Local",
            );
        }
    }
    let annotated_ranges = annotations.get(SOURCE_RANGES);
    if service_type.str() != "LoadBalancer" {
        let only_for_balancers = [
            if ranges.is_filled() { ranges } else { annotated_ranges },
            spec.get("allocateLoadBalancerNodePorts"),
            spec.get("loadBalancerClass"),
        ];
        for field in only_for_balancers.into_iter().filter(|field| field.is_set()) {
            rules.push(Rules::refused(field, "unless `type` is LoadBalancer"));
        }
        return;
    }
    if rules.since(22) {
        rules.name_if_set(spec.get("loadBalancerClass"), Grammar::QualifiedName);
    }
    if !rules.since(24) {
        check_one_protocol(spec.get("ports"), rules);
    }
    for range in ranges.items() {
        rules.cidr_in(range, range.str().trim());
    }
    if !ranges.is_filled() && !annotated_ranges.str().trim().is_empty() {
        for text in annotated_ranges.str().split(',') {
            rules.cidr_in(annotated_ranges, text.trim());
        }
    }
}

fn check_one_protocol(ports: Field, rules: &mut Rules) {
    let mut protocols = ports.items().map(|port| port.get("protocol"));
    let Some(first) = protocols.next() else { return };
    if let Some(other) = protocols.find(|other| other.str_or("TCP") != first.str_or("TCP")) {
        let message = "before 1.24, the ports of a LoadBalancer Service must share one protocol";
        rules.push(
            Finding::error(Rule::ConflictingFields, other, message)
                .related(first, "the first port's protocol")
                .help("use one Service for each protocol"),
        );
    }
}

fn check_cluster_ips(spec: Field, rules: &mut Rules) {
    let [primary, all, families, policy] =
        spec.fields(["clusterIP", "clusterIPs", "ipFamilies", "ipFamilyPolicy"]);
    rules.each_one_of(families, &["IPv4", "IPv6"]);
    rules.unique(families.items());
    rules.one_of_if_set(policy, &["SingleStack", "PreferDualStack", "RequireDualStack"]);
    if let Some(first) = all.items().next() {
        rules.required_by(primary, all);
        if primary.is_filled() {
            rules.must_agree(first, primary);
        }
    }
    if is_headless(spec) {
        if all.len() > 1 {
            rules.invalid(all, "must hold only \"None\" in a headless Service");
        }
    } else if primary.is_filled() {
        rules.max_items(all, 2);
        let addresses = std::iter::once(primary).chain(all.items().skip(1));
        let mut families = families.items();
        for address in addresses.clone() {
            let family = families.next();
            if let (Some(value), Some(family)) = (rules.ip(address), family)
                && family.str() == if value.is_ipv4() { "IPv6" } else { "IPv4" }
            {
                let finding = Rules::unmet(
                    Rule::InvalidValue,
                    address,
                    format_args!("must be an {} address", family.str()),
                );
                rules.push(finding.related(family, "this is its family"));
            }
        }
        let keyed = addresses.filter_map(|address| {
            Some((ip::parse_lenient(address.str())?.to_canonical().is_ipv4(), address))
        });
        rules.unique_by(keyed, "IP family");
    }
    let is_dual_by_default =
        is_headless(spec) && spec.get("selector").len() == 0 || !rules.since(23);
    let is_single = policy.str() == "SingleStack" || !policy.is_set() && !is_dual_by_default;
    let holds_two = |list: &Field| {
        let mut texts = list.items().map(Field::str);
        list.len() == 2 && texts.next() != texts.next()
    };
    if is_single && let Some(list) = [families, all].into_iter().find(holds_two) {
        let message = format!("{} has two entries, but the Service is single-stack", list.name());
        let help = "set `ipFamilyPolicy` to PreferDualStack or RequireDualStack";
        rules.push(Finding::error(Rule::ConflictingFields, list, message).help(help));
    }
}

pub fn check_update(service: Pair, rules: &mut Rules) {
    let spec = service.get("spec");
    let types = [spec.new, spec.old].map(type_of);
    if types.contains(&"ExternalName")
        || spec.new.get("type").is_unknown()
        || spec.old.get("type").is_unknown()
    {
        return;
    }
    check_cluster_ip_update(spec, rules);
    if !is_headless(spec.new) && !is_headless(spec.old) {
        for (key, index) in [("ipFamilies", 0), ("clusterIPs", 1)] {
            let Pair { new, old, .. } = spec.get(key);
            if let Some((new, old)) = new.items().zip(old.items()).nth(index) {
                spec.with(new, old).fixed("a Service keeps the addresses that it was given", rules);
            }
        }
    }
    if types == ["LoadBalancer"; 2] {
        spec.get("loadBalancerClass").fixed("a LoadBalancer Service keeps its class", rules);
    }
    let port = spec.get("healthCheckNodePort");
    if needs_health_check(spec.new) && needs_health_check(spec.old) && !port.new.is_zero() {
        check_allocated(port, "a Service keeps its health check port", rules);
    }
}

/// The fields that the old Service had a use for and the new one merely keeps. Where the new one
/// has no use for them, the server clears them before it judges the change.
pub fn dropped_by_change(service: Pair<'_>) -> Vec<Field<'_>> {
    let spec = service.get("spec");
    let old_type = type_of(spec.old);
    let (had_address, was_balancer) = (old_type != "ExternalName", old_type == "LoadBalancer");
    let defaults = [
        ("ipFamilyPolicy", "SingleStack"),
        ("externalTrafficPolicy", "Cluster"),
        ("allocateLoadBalancerNodePorts", "true"),
    ];
    let became_name = had_address && type_of(spec.new) == "ExternalName";
    let mut fields: Vec<_> = [
        ("clusterIP", became_name),
        ("clusterIPs", became_name),
        ("ipFamilies", became_name),
        ("ipFamilyPolicy", became_name),
        ("externalTrafficPolicy", is_external(spec.old)),
        ("healthCheckNodePort", needs_health_check(spec.old)),
        ("allocateLoadBalancerNodePorts", was_balancer),
        ("loadBalancerClass", was_balancer),
    ]
    .into_iter()
    .filter(|(key, was_used)| *was_used && spec.get(key).change(&defaults).is_none())
    .filter_map(|(key, _)| spec.new.get(key).present())
    .collect();
    let [new, old] = [spec.new, spec.old].map(|spec| {
        spec.get("ports").items().map(|port| port.get("nodePort")).filter(|port| !port.is_zero())
    });
    let held: HashSet<_> = old.map(Field::int).collect();
    if (was_balancer || old_type == "NodePort")
        && new.clone().all(|port| held.contains(&port.int()))
    {
        fields.extend(new);
    }
    fields
}

/// Where `clusterIP` is left out, the server allocates one on create and keeps it on update.
fn check_cluster_ip_update(spec: Pair, rules: &mut Rules) {
    const REASON: &str = "a Service keeps the cluster IP that it was created with";
    let address = spec.get("clusterIP");
    match (address.old.str(), address.new.str()) {
        ("None", "") if type_of(spec.new) != "ClusterIP" => address.report(REASON, rules),
        ("None", "") => {
            rules.as_warnings(|rules| address.report("the Service will stay headless", rules))
        }
        (_, "") => {}
        (_, "None") => address.fixed(REASON, rules),
        _ => check_allocated(address, REASON, rules),
    }
}

/// Judges a value that is now spelled out. If the server chose the old one, it may be the same.
fn check_allocated(value: Pair, reason: &str, rules: &mut Rules) {
    if value.old.is_zero() {
        let help = "make sure that this is the value that the Service has in the cluster";
        rules.as_warnings(|rules| rules.push(immutable(value.new, value.old, reason).help(help)));
    } else {
        value.fixed(reason, rules);
    }
}
