//! A pod's spec, in a Pod or in a template.
//!
//! Upstream: pkg/apis/core/validation/validation.go (ValidatePodSpec).

use super::gates::{kept, kept_entries};
use super::names::Names;
use super::{annotations, compute, container, dns, os, scheduling, security, volumes};
use crate::apiserver::metadata;
use crate::apiserver::rules::{Rules, for_each_repeat};
use crate::finding::{Finding, Rule};
use crate::object::{Field, Grammar};

/// What holds a pod's spec. The server asks a little more of a Pod, and defaults more in it.
#[derive(Clone, Copy)]
pub enum Holder<'a> {
    Pod,
    Template,
    /// A StatefulSet's template, with the set's `volumeClaimTemplates`.
    StatefulSet(Field<'a>),
}

/// What the rules for one part of a pod need to know about the rest.
pub struct Pod<'a> {
    pub metadata: Field<'a>,
    pub spec: Field<'a>,
    pub is_template: bool,
    /// Before 1.34, the server stores a StatefulSet with any spec, and then fails to make its pods.
    pub spec_is_judged: bool,
    pub volumes: Names<'a>,
    /// The init containers, then the others.
    pub containers: Names<'a>,
    pub resource_claims: Names<'a>,
}

/// Judges a Pod or a pod template, but for a Pod's own metadata.
pub fn check<'a>(object: Field<'a>, holder: Holder<'a>, rules: &mut Rules) {
    if !rules.required(object) {
        return;
    }
    let [metadata, spec] = object.fields(["metadata", "spec"]);
    let is_template = !matches!(holder, Holder::Pod);
    if is_template {
        metadata::check_template(metadata, rules);
    }
    let claim_templates =
        if let Holder::StatefulSet(templates) = holder { Some(templates) } else { None };
    let pod = &Pod {
        metadata,
        spec,
        is_template,
        spec_is_judged: claim_templates.is_none() || rules.since(34),
        volumes: Names::new(claim_templates, spec.get("volumes")),
        containers: Names::new(spec.get("initContainers").present(), spec.get("containers")),
        resource_claims: Names::of(spec.get("resourceClaims")),
    };
    annotations::check(pod, rules);
    if pod.spec_is_judged {
        check_spec(pod, claim_templates.is_some(), rules);
    } else {
        rules.as_warnings(|rules| check_spec(pod, true, rules));
    }
}

fn check_spec(pod: &Pod, is_in_stateful_set: bool, rules: &mut Rules) {
    let spec = pod.spec;
    if !rules.required(spec) {
        return;
    }
    container::check_all(pod, rules);
    os::check_host_processes(pod, rules);
    for (key, field) in kept_entries(spec, rules.release) {
        // A StatefulSet gives each pod its own.
        let is_overwritten = is_in_stateful_set && matches!(key, "hostname" | "subdomain");
        if !is_overwritten {
            check_field(key, field, pod, rules);
        }
    }
}

fn check_field(key: &str, field: Field, pod: &Pod, rules: &mut Rules) {
    let spec = pod.spec;
    match key {
        "volumes" => volumes::check(field, pod, rules),
        "securityContext" => security::check_pod_context(field, pod, rules),
        "restartPolicy" => rules.one_of(field, &["Always", "OnFailure", "Never"]),
        "activeDeadlineSeconds" => rules.range(field, 1..=i32::MAX.into()),
        "serviceAccountName" | "priorityClassName" => rules.name(field, Grammar::Subdomain),
        "serviceAccount" if !spec.get("serviceAccountName").is_filled() => {
            rules.name(field, Grammar::Subdomain)
        }
        "runtimeClassName" => rules.name_if_set(field, Grammar::Subdomain),
        "imagePullSecrets" => warn_of_repeats(field, "name", rules),
        "ephemeralContainers" if field.is_filled() => rules.push(
            Rules::refused(field, "in a manifest")
                .help("add one to a running pod with `kubectl debug`"),
        ),
        "readinessGates" => {
            for gate in field.items() {
                rules.required_name(gate.get("conditionType"), Grammar::QualifiedName);
            }
        }

        "resources" => compute::check_pod_level(field, pod, rules),
        "overhead" => {
            compute::check_overhead(field, rules);
            // An admission plugin refuses this in a Pod, and a cluster can turn that off.
            if field.len() > 0 {
                rules.as_warnings(|rules| rules.required_by(spec.get("runtimeClassName"), field));
            }
        }
        "resourceClaims" => check_resource_claims(field, pod, rules),

        "nodeName" => {
            rules.name(field, Grammar::Subdomain);
            let gates = kept(spec, "schedulingGates", rules.release);
            if !pod.is_template && gates.is_filled() {
                rules.forbidden_by(field, gates);
            }
        }
        "nodeSelector" => metadata::check_labels(field, rules),
        "affinity" => scheduling::check_affinity(field, pod, rules),
        "tolerations" => scheduling::check_tolerations(field, rules),
        "topologySpreadConstraints" => scheduling::check_spread(field, pod, rules),
        "preemptionPolicy" => rules.one_of_if_set(field, &["PreemptLowerPriority", "Never"]),
        "schedulingGates" => {
            field
                .items()
                .for_each(|gate| rules.required_name(gate.get("name"), Grammar::QualifiedName));
            rules.unique_field(field, "name");
        }

        "hostname" | "subdomain" => rules.name(field, Grammar::DnsLabel),
        "hostnameOverride" => dns::check_hostname_override(field, spec, rules),
        "hostAliases" => dns::check_host_aliases(field, rules),
        "dnsPolicy" => dns::check_policy(field, spec, rules),
        "dnsConfig" => dns::check_config(field, rules),

        "os" => os::check(field, pod, rules),
        "hostUsers" if field.bool() == Some(false) => {
            security::check_user_namespace(field, pod, rules)
        }
        "shareProcessNamespace" if field.is_true() => {
            forbid_if_true(field, spec.get("hostPID"), rules)
        }
        _ => {}
    }
}

fn check_resource_claims(claims: Field, pod: &Pod, rules: &mut Rules) {
    if !pod.is_template && pod.mirror_annotation().is_written() {
        rules.forbidden(claims, "in a static pod");
    }
    rules.unique_field(claims, "name");
    for claim in claims.items() {
        rules.required_name(claim.get("name"), Grammar::DnsLabel);
        let keys = ["resourceClaimName", "resourceClaimTemplateName"];
        if claim.fields(keys).iter().all(|source| source.is_filled() || !source.is_set()) {
            rules.exactly_one(claim, &keys);
        }
        for source in claim.fields(keys) {
            rules.name_if_set(source, Grammar::Subdomain);
        }
    }
}

impl<'a> Pod<'a> {
    pub fn mirror_annotation(&self) -> Field<'a> {
        self.metadata.at(&["annotations", annotations::MIRROR])
    }
}

pub fn forbid_if_true(field: Field, cause: Field, rules: &mut Rules) {
    if cause.is_true() {
        rules.forbidden_by(field, cause);
    }
}

/// Reports a `field` whose value `cause` rules out. `demand` starts with "must".
#[track_caller]
pub fn demand_because(field: Field, demand: &str, cause: Field, rules: &mut Rules) {
    if field.is_unknown() || cause.is_unknown() {
        return;
    }
    let state = if cause.len() > 0 { "set".into() } else { cause.show() };
    let finding = Rules::unmet(
        Rule::InvalidValue,
        field,
        format_args!("{demand} when {} is {state}", cause.name()),
    );
    rules.push(if cause.is_set() { finding.related(cause, "because of this") } else { finding });
}

/// Warns of items that share the key by which a list is merged.
pub fn warn_of_repeats(list: Field, key: &'static str, rules: &mut Rules) {
    let keyed = list.items().map(|item| item.get(key)).filter(|field| field.is_filled());
    for_each_repeat(keyed.map(|field| (field.str(), field)), |again, first| {
        rules.push(repeat_warning(
            again,
            first,
            format!("{} has {} twice", list.name(), again.show()),
        ));
    });
}

#[track_caller]
pub fn repeat_warning(again: Field, first: Field, message: String) -> Finding {
    Finding::warning(Rule::SuspiciousValue, again, message)
        .related(first, "first used here")
        .note("server-side apply refuses the repeat, and client-side apply can lose both")
        .help("keep one of the two")
        .failing_server_side()
}
