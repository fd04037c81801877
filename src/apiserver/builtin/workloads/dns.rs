//! A pod's names and resolver.
//!
//! Upstream: pkg/apis/core/validation/validation.go (validatePodDNSConfig).

use super::pod::{forbid_if_true, warn_of_repeats};
use crate::apiserver::rules::Rules;
use crate::finding::Rule;
use crate::object::{Field, Grammar};

pub fn check_policy(policy: Field, spec: Field, rules: &mut Rules) {
    rules.one_of(policy, &["ClusterFirst", "ClusterFirstWithHostNet", "Default", "None"]);
    if policy.str() == "None" {
        rules.required_by(spec.at(&["dnsConfig", "nameservers"]), policy);
    }
}

pub fn check_config(config: Field, rules: &mut Rules) {
    let [nameservers, searches, options] = config.fields(["nameservers", "searches", "options"]);
    rules.max_items(nameservers, 3);
    nameservers.items().for_each(|address| check_address(address, rules));
    let (most_domains, most_bytes) = if rules.since(26) { (32, 2048) } else { (6, 256) };
    rules.max_items(searches, most_domains);
    let bytes: usize = searches.items().map(|domain| domain.str().len() + 1).sum();
    rules.total_bytes(searches, bytes.saturating_sub(1), most_bytes);
    for domain in searches.items() {
        if !is_search_domain(domain.str(), rules.since(33)) {
            rules.push(Rules::unmet(
                Rule::InvalidName,
                domain,
                "must be a domain name in lower case",
            ));
        }
    }
    options.items().for_each(|option| _ = rules.required(option.get("name")));
}

fn is_search_domain(text: &str, is_relaxed: bool) -> bool {
    let domain = text.strip_suffix('.').unwrap_or(text);
    let is_relaxed_label = |label: &str| {
        Grammar::Subdomain.accepts(&label.strip_prefix('_').unwrap_or(label).replace('_', "-"))
    };
    Grammar::Subdomain.accepts(domain)
        || is_relaxed
            && (text == "." || domain.len() <= 253 && domain.split('.').all(is_relaxed_label))
}

pub fn check_host_aliases(aliases: Field, rules: &mut Rules) {
    for alias in aliases.items() {
        check_address(alias.get("ip"), rules);
        alias.get("hostnames").items().for_each(|name| rules.name_if_set(name, Grammar::Subdomain));
    }
    warn_of_repeats(aliases, "ip", rules);
}

fn check_address(address: Field, rules: &mut Rules) {
    if rules.required(address) {
        rules.ip(address);
    }
}

pub fn check_hostname_override(name: Field, spec: Field, rules: &mut Rules) {
    rules.name_if_set(name, Grammar::Subdomain);
    rules.max_bytes(name, 64);
    for cause in spec.fields(["setHostnameAsFQDN", "hostNetwork"]) {
        forbid_if_true(name, cause, rules);
    }
}
