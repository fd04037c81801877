//! Containers: their names, images, ports and restart rules.
//!
//! Upstream: pkg/apis/core/validation/validation.go (validateContainerCommon).

use super::gates::{kept, kept_entries, warn_if_dropped};
use super::pod::{Pod, demand_because, repeat_warning};
use super::{compute, env, mounts, probes, security};
use crate::apiserver::rules::{Rules, for_each_repeat};
use crate::finding::{Finding, Rule};
use crate::object::{Field, Grammar, Release};

/// From this release on, any container can have a restart policy and rules.
const RESTART_RULES: u8 = 35;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Regular,
    /// An init container that keeps running.
    Sidecar,
    Init,
}

impl Role {
    pub fn of_init_container(container: Field, release: Release) -> Self {
        let policy = kept(container, "restartPolicy", release);
        // A policy that is wrong or unknown was most likely meant to make a sidecar.
        let runs_once = !policy.is_set()
            || release.since(RESTART_RULES) && matches!(policy.str(), "Never" | "OnFailure");
        if runs_once { Self::Init } else { Self::Sidecar }
    }
}

pub fn check_all(pod: &Pod, rules: &mut Rules) {
    let [regular, init] = pod.spec.fields(["containers", "initContainers"]);
    rules.required(regular);
    for container in init.items() {
        check(container, Role::of_init_container(container, rules.release), pod, rules);
        check_host_ports(std::iter::once(container), pod, rules);
    }
    for container in regular.items() {
        check(container, Role::Regular, pod, rules);
    }
    check_host_ports(regular.items(), pod, rules);
    if regular.len() + init.len() > 1 {
        rules.unique(pod.containers.items().map(|container| container.get("name")));
    }
}

fn check(container: Field, role: Role, pod: &Pod, rules: &mut Rules) {
    let [name, image] = container.fields(["name", "image"]);
    rules.required_name(name, Grammar::DnsLabel);
    if rules.required(image) && image.str().trim() != image.str() {
        let finding =
            Rules::unmet(Rule::InvalidValue, image, "must not start or end with white space");
        // The template is stored, but its pods are refused.
        if pod.is_template {
            rules.as_warnings(|rules| rules.push(finding))
        } else {
            rules.push(finding)
        }
    }
    warn_if_dropped(container.get("restartPolicy"), rules);
    for (key, field) in kept_entries(container, rules.release) {
        match key {
            "env" => env::check_variables(field, pod, rules),
            "envFrom" => env::check_sources(field, rules),
            "ports" => check_ports(field, role, pod, rules),
            "resources" => compute::check_container(field, pod, rules),
            "volumeMounts" => mounts::check_mounts(field, container, pod, rules),
            "volumeDevices" => mounts::check_devices(field, container, pod, rules),
            "securityContext" => security::check_container_context(field, pod, rules),
            "imagePullPolicy" => check_pull_policy(field, rules),
            "terminationMessagePolicy" => rules.one_of(field, &["File", "FallbackToLogsOnError"]),
            "lifecycle" | "livenessProbe" | "readinessProbe" | "startupProbe"
                if role == Role::Init =>
            {
                let finding = Rules::refused(field, "on an init container that runs once");
                let sidecar = if rules.since(29) {
                    ", or make this a sidecar with `restartPolicy: Always`"
                } else {
                    ""
                };
                rules.push(finding.help(format!("remove {}{sidecar}", field.name())));
            }
            "lifecycle" => probes::check_lifecycle(field, container, pod, rules),
            "livenessProbe" | "readinessProbe" | "startupProbe" => {
                probes::check(field, container, pod, rules)
            }
            "restartPolicy" => check_restart_policy(field, role, rules),
            "restartPolicyRules" => check_restart_rules(field, container, role, rules),
            "resizePolicy" => check_resize_policy(field, role, pod, rules),
            _ => {}
        }
    }
}

pub fn check_pull_policy(policy: Field, rules: &mut Rules) {
    rules.one_of(policy, &["Always", "IfNotPresent", "Never"]);
}

fn check_ports(ports: Field, role: Role, pod: &Pod, rules: &mut Rules) {
    for port in ports.items() {
        let [number, host_port] = port.fields(["containerPort", "hostPort"]);
        rules.required_port(number);
        rules.name(port.get("name"), Grammar::PortName);
        rules.one_of(port.get("protocol"), &["TCP", "UDP", "SCTP"]);
        if host_port.is_zero() {
            continue;
        }
        let host_network = pod.spec.get("hostNetwork");
        let differs = number.is_set() && number.int() != host_port.int() && !number.is_unknown();
        if host_network.is_true() && role == Role::Regular && differs {
            demand_because(host_port, "must equal `containerPort`", host_network, rules);
        } else {
            rules.port(host_port);
        }
    }
    if ports.len() > 1 {
        rules.unique_field(ports, "name");
        let keyed = ports.items().filter_map(|port| {
            let number = port.get("containerPort");
            Some(((number.int()?, protocol(port)), number))
        });
        for_each_repeat(keyed, |again, first| {
            let finding = repeat_warning(
                again,
                first,
                format!("`ports` has the port {} twice", again.show()),
            );
            rules.push(finding.help("give one of them another `protocol`, or keep one of the two"));
        });
    }
}

fn protocol(port: Field<'_>) -> &str {
    port.get("protocol").str_or("TCP")
}

/// Judges containers that run at the same time.
fn check_host_ports<'a>(containers: impl Iterator<Item = Field<'a>>, pod: &Pod, rules: &mut Rules) {
    let is_defaulted =
        pod.spec.get("hostNetwork").is_true() && !(pod.is_template && rules.since(28));
    let ports = containers.flat_map(|container| container.get("ports").items());
    let taken: Vec<_> = ports
        .filter_map(|port| {
            let host_port = port.get("hostPort");
            let number = if is_defaulted && host_port.is_zero() {
                port.get("containerPort")
            } else {
                host_port
            };
            let value = number.int().filter(|value| *value != 0 && !port.is_unknown())?;
            Some(((value, protocol(port), port.get("hostIP").str()), number))
        })
        .collect();
    for_each_repeat(taken.iter().copied(), |again, first| {
        let message = format!("the host's port {} is taken twice", again.show());
        rules.push(
            Finding::error(Rule::DuplicateItem, again, message)
                .related(first, "first taken here")
                .help("give one of the two another port or protocol"),
        );
    });
}

fn check_restart_policy(policy: Field, role: Role, rules: &mut Rules) {
    if rules.since(RESTART_RULES) {
        rules.one_of_if_set(policy, &["Always", "OnFailure", "Never"]);
    } else if role == Role::Regular {
        let reason = format!("on a regular container before Kubernetes {}", Release(RESTART_RULES));
        rules.push(
            Rules::refused(policy, reason).help("move `restartPolicy` up, beside `containers`"),
        );
    } else {
        rules.one_of_if_set(policy, &["Always"]);
    }
}

fn check_restart_rules(list: Field, container: Field, role: Role, rules: &mut Rules) {
    if !list.is_filled() {
        return;
    }
    let policy = container.get("restartPolicy");
    if !policy.is_set() {
        rules.required_by(policy, list);
    }
    let restarts_all = rules.since(36);
    if role == Role::Sidecar && !restarts_all {
        return rules.forbidden_by(list, policy);
    }
    rules.max_items(list, 20);
    let actions: &[&str] =
        if restarts_all { &["Restart", "RestartAllContainers"] } else { &["Restart"] };
    for rule in list.items() {
        rules.required_one_of(rule.get("action"), actions);
        let codes = rule.get("exitCodes");
        if rules.required(codes) {
            rules.required_one_of(codes.get("operator"), &["In", "NotIn"]);
            rules.max_items(codes.get("values"), 255);
        }
    }
}

fn check_resize_policy(list: Field, role: Role, pod: &Pod, rules: &mut Rules) {
    rules.unique_field(list, "resourceName");
    let pod_policy = pod.spec.get("restartPolicy");
    for item in list.items() {
        let [resource, policy] = item.fields(["resourceName", "restartPolicy"]);
        rules.required_one_of(resource, &["cpu", "memory"]);
        rules.required_one_of(policy, &["NotRequired", "RestartContainer"]);
        if policy.str() != "RestartContainer" {
            continue;
        }
        if pod_policy.str() == "Never" {
            let demand = "must be \"NotRequired\" in a pod that never restarts";
            rules.push(
                Rules::unmet(Rule::InvalidValue, policy, demand)
                    .related(pod_policy, "the pod's policy"),
            );
        } else if role == Role::Init && rules.since(36) {
            rules.invalid(policy, "must be \"NotRequired\" for an init container that runs once");
        }
    }
}
