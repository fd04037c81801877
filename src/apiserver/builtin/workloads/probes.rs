//! Probes and lifecycle hooks.
//!
//! Upstream: pkg/apis/core/validation/validation.go (validateProbe).

use super::gates::{kept_entries, only_choice};
use super::names::Names;
use super::pod::Pod;
use crate::apiserver::rules::Rules;
use crate::finding::{Finding, Rule};
use crate::object::{Field, Grammar};

const DEFAULT_GRACE_SECONDS: i64 = 30;

pub fn check(probe: Field, container: Field, pod: &Pod, rules: &mut Rules) {
    check_handler(probe, &["exec", "httpGet", "tcpSocket", "grpc"], container, pod, rules);
    let is_readiness = probe.key() == "readinessProbe";
    for (key, field) in kept_entries(probe, rules.release) {
        match key {
            "successThreshold" if !is_readiness && field.int().is_some_and(|count| count > 1) => {
                rules.push(Rules::unmet(
                    Rule::OutOfRange,
                    field,
                    format_args!("must be 1 in a {}", probe.name()),
                ));
            }
            "terminationGracePeriodSeconds" if is_readiness => {
                rules.forbidden(field, "in a `readinessProbe`, which stops nothing")
            }
            "terminationGracePeriodSeconds" => rules.positive(field),
            // All that is left are counts, in which zero asks for the default.
            _ => rules.non_negative(field),
        }
    }
}

pub fn check_lifecycle(lifecycle: Field, container: Field, pod: &Pod, rules: &mut Rules) {
    for hook in lifecycle.fields(["postStart", "preStop"]).into_iter().filter(|hook| hook.is_set())
    {
        check_handler(hook, &["exec", "httpGet", "tcpSocket", "sleep"], container, pod, rules);
    }
}

fn check_handler(handler: Field, actions: &[&str], container: Field, pod: &Pod, rules: &mut Rules) {
    let Some(action) = only_choice(handler, actions, rules) else { return };
    match action.key() {
        "exec" => _ = rules.required(action.get("command")),
        "grpc" => rules.required_port(action.get("port")),
        "sleep" => check_sleep(action.get("seconds"), pod, rules),
        _ => {
            check_port(action.get("port"), container, rules);
            rules.one_of(action.get("scheme"), &["HTTP", "HTTPS"]);
            for header in action.get("httpHeaders").items() {
                rules.required_name(header.get("name"), Grammar::HeaderName);
            }
        }
    }
}

fn check_port(port: Field, container: Field, rules: &mut Rules) {
    if !rules.required(port) {
        return;
    }
    rules.port_or_name(port);
    if !Grammar::PortName.accepts(port.str()) {
        return;
    }
    let ports = container.get("ports");
    if Names::of(ports).find(port.str()).is_none() && !ports.is_unknown() {
        let message = format!(
            "this container has no port named {}, so this would fail every time",
            port.show()
        );
        let finding = Finding::warning(Rule::SuspiciousValue, port, message)
            .help("use the port's number, or give one of the container's `ports` this name");
        rules.push(if ports.is_filled() {
            finding.related(ports, "not in this list")
        } else {
            finding
        });
    }
}

fn check_sleep(seconds: Field, pod: &Pod, rules: &mut Rules) {
    if rules.since(33) {
        rules.non_negative(seconds);
    } else if rules.required(seconds) {
        rules.positive(seconds);
    }
    let grace = pod.spec.get("terminationGracePeriodSeconds");
    let limit = match grace.int().unwrap_or(DEFAULT_GRACE_SECONDS) {
        ..0 if !pod.is_template => 1,
        limit => limit,
    };
    if seconds.int().unwrap_or(0) > limit && seconds.int() >= Some(0) && !grace.is_unknown() {
        let demand = format!("must be at most the pod's grace period of {limit} seconds");
        let finding = Rules::unmet(Rule::OutOfRange, seconds, demand)
            .help("sleep less, or raise `terminationGracePeriodSeconds`");
        rules.push(if grace.is_set() {
            finding.related(grace, "the grace period")
        } else {
            finding
        });
    }
}
