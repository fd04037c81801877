//! Ingress and IngressClass.
//!
//! Upstream: pkg/apis/networking/validation/validation.go.

use super::service;
use crate::apiserver::rules::Pair;
use crate::apiserver::rules::Rules;
use crate::finding::Rule;
use crate::go::ip;
use crate::object::{Field, Grammar};

pub fn check(ingress: Field, rules: &mut Rules) {
    let is_beta = ingress.get("apiVersion").str().ends_with("beta1");
    let spec = ingress.get("spec");
    let default_key = if is_beta { "backend" } else { "defaultBackend" };
    rules.at_least_one(spec, &["rules", default_key]);
    if let Some(backend) = spec.get(default_key).present() {
        check_backend(backend, is_beta, rules);
    }
    for rule in spec.get("rules").items() {
        check_rule(rule, is_beta, rules);
    }
    for tls in spec.get("tls").items() {
        tls.get("hosts").items().for_each(|host| rules.name_if_set(host, Grammar::WildcardHost));
        if !is_beta {
            rules.name(tls.get("secretName"), Grammar::Subdomain);
        }
    }
    let class = spec.get("ingressClassName");
    rules.name_if_set(class, Grammar::Subdomain);
    let annotation = ingress.at(&["metadata", "annotations", "kubernetes.io/ingress.class"]);
    if class.is_set() && annotation.is_set() {
        if rules.since(27) {
            rules.must_agree(annotation, class);
        } else {
            // Older servers refuse the two together on create, but not on update.
            rules.forbidden(annotation, "beside `ingressClassName`");
        }
    }
}

fn check_rule(rule: Field, is_beta: bool, rules: &mut Rules) {
    let [host, http] = rule.fields(["host", "http"]);
    if ip::parse_lenient(host.str()).is_some() {
        let finding =
            Rules::unmet(Rule::InvalidValue, host, "must be a host name, not an IP address");
        rules.push(finding.help("remove `host` to match requests for any host"));
    } else {
        rules.name(host, Grammar::WildcardHost);
    }
    if !http.is_set() || is_beta && host.str().contains('*') {
        return;
    }
    rules.required(http.get("paths"));
    for route in http.get("paths").items() {
        let path_type = route.get("pathType");
        if !is_beta || path_type.is_set() {
            rules.required_one_of(path_type, &["Prefix", "Exact", "ImplementationSpecific"]);
        }
        check_path(route.get("path"), path_type, rules);
        check_backend(route.get("backend"), is_beta, rules);
    }
}

fn check_path(path: Field, path_type: Field, rules: &mut Rules) {
    let text = path.str();
    let is_literal = matches!(path_type.str(), "Prefix" | "Exact");
    if is_literal {
        rules.required_by(path, path_type);
    }
    if !text.is_empty() && !text.starts_with('/') {
        rules.invalid(path, "must start with `/`");
    } else if is_literal {
        if let Some(part) =
            ["//", "/./", "/../", "%2f", "%2F"].iter().find(|part| text.contains(**part))
        {
            rules.invalid(path, format_args!("must not contain `{part}`"));
        } else if let Some(end) = ["/..", "/."].iter().find(|end| text.ends_with(**end)) {
            rules.invalid(path, format_args!("must not end with `{end}`"));
        }
    }
}

fn check_backend(backend: Field, is_beta: bool, rules: &mut Rules) {
    let service_key = if is_beta { "serviceName" } else { "service" };
    let Some(target) = rules.exactly_one(backend, &[service_key, "resource"]) else { return };
    match target.key() {
        "resource" => check_reference(target, rules),
        "serviceName" => {
            rules.name(target, service::name_grammar(rules));
            rules.required(backend.get("servicePort"));
            rules.port_or_name(backend.get("servicePort"));
        }
        _ => {
            rules.required_name(target.get("name"), service::name_grammar(rules));
            let port = target.get("port");
            let [name, number] = port.fields(["name", "number"]);
            if !(name.is_filled() && number.is_zero()) {
                rules.exactly_one(port, &["number", "name"]);
                rules.port(number);
            }
            rules.name(name, Grammar::PortName);
        }
    }
}

fn check_reference(reference: Field, rules: &mut Rules) {
    rules.name_if_set(reference.get("apiGroup"), Grammar::Subdomain);
    rules.required_name(reference.get("kind"), Grammar::PathSegment);
    rules.required_name(reference.get("name"), Grammar::PathSegment);
}

pub fn check_class(class: Field, rules: &mut Rules) {
    let [controller, parameters] = class.get("spec").fields(["controller", "parameters"]);
    rules.required_name(controller, Grammar::DomainPath);
    rules.max_bytes(controller, 250);
    if !parameters.is_set() {
        return;
    }
    check_reference(parameters, rules);
    if !rules.since(22) {
        return;
    }
    let [scope, namespace] = parameters.fields(["scope", "namespace"]);
    rules.one_of_if_set(scope, &["Cluster", "Namespace"]);
    if scope.str() == "Namespace" {
        rules.required_by(namespace, scope);
        rules.name(namespace, Grammar::DnsLabel);
    } else if namespace.is_set() && (scope.str() == "Cluster" || !scope.is_set()) {
        rules.push(Rules::refused(namespace, "unless `scope` is Namespace"));
    }
}

/// The annotation is compared with `ingressClassName` only when an Ingress is created.
pub fn tolerated_class_annotation(ingress: Pair<'_>) -> Vec<Field<'_>> {
    let annotation = ingress.get("metadata").get("annotations").get("kubernetes.io/ingress.class");
    let old_class = ingress.old.at(&["spec", "ingressClassName"]);
    let was_valid =
        !old_class.is_set() || !annotation.old.is_set() || old_class.str() == annotation.old.str();
    if was_valid && annotation.new.is_set() { vec![annotation.new] } else { Vec::new() }
}
