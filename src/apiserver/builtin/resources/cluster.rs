//! Namespace, APIService, Lease and Event.
//!
//! Upstream: pkg/apis/core/validation/validation.go, pkg/apis/core/validation/events.go,
//! pkg/apis/coordination/validation/validation.go and
//! k8s.io/kube-aggregator/pkg/apis/apiregistration/validation/validation.go.

use crate::apiserver::metadata;
use crate::apiserver::rules::{Pair, Rules};
use crate::finding::{Finding, Rule};
use crate::object::{Field, Grammar};

pub fn check_namespace(namespace: Field, rules: &mut Rules) {
    for finalizer in namespace.at(&["spec", "finalizers"]).items() {
        rules.name_if_set(finalizer, Grammar::QualifiedName);
        metadata::check_finalizer_domain(finalizer, rules);
    }
    if rules.since(23) {
        namespace
            .at(&["metadata", "labels"])
            .entries()
            .for_each(|(_, label)| check_pod_security(label, rules));
    }
}

/// Pod Security admission, which is on by default, refuses a namespace whose labels it cannot read.
fn check_pod_security(label: Field, rules: &mut Rules) {
    let Some(setting) = label.key().strip_prefix("pod-security.kubernetes.io/") else { return };
    if !Grammar::LabelValue.accepts(label.str()) {
        return;
    }
    match setting {
        "enforce" | "audit" | "warn" => {
            rules.required_one_of(label, &["privileged", "baseline", "restricted"])
        }
        "enforce-version" | "audit-version" | "warn-version" => {
            let minor = label
                .str()
                .strip_prefix("v1.")
                .filter(|minor| *minor == "0" || !minor.starts_with('0'));
            if label.str() != "latest" && minor.is_none_or(|minor| minor.parse::<u32>().is_err()) {
                rules.invalid(label, "must be \"latest\" or a release such as \"v1.34\"");
            }
        }
        _ => {}
    }
}

pub fn check_api_service(object: Field, rules: &mut Rules) {
    let (name, spec) = (object.at(&["metadata", "name"]), object.get("spec"));
    let [group, version, service, bundle, skips_tls] =
        spec.fields(["group", "version", "service", "caBundle", "insecureSkipTLSVerify"]);
    let has_valid_parts = rules.passes(|rules| {
        rules.required_name(version, Grammar::Dns1035Label);
        if version.str() != "v1" {
            rules.required(group);
        }
        rules.name(group, Grammar::Subdomain);
    });
    let wanted = format!("{}.{}", version.str(), group.str());
    if has_valid_parts && name.str() != wanted && !version.is_unknown() && !group.is_unknown() {
        let finding = Rules::unmet(Rule::InvalidName, name, "must be `version`, a dot and `group`");
        rules.push(finding.help(format!("name it {}", crate::text::quoted(&wanted))));
    }
    rules.all_required(spec, &["groupPriorityMinimum", "versionPriority"]);
    rules.range(spec.get("groupPriorityMinimum"), 1..=20000);
    rules.range(spec.get("versionPriority"), 1..=1000);
    if service.is_set() {
        rules.all_required(service, &["name", "namespace"]);
        rules.port(service.get("port"));
        if skips_tls.is_true() {
            rules.forbidden_by(bundle, skips_tls);
        }
    } else {
        for setting in [bundle, skips_tls].into_iter().filter(|setting| !setting.is_zero()) {
            rules.forbidden(setting, "without `service`");
        }
    }
}

pub fn check_lease(lease: Field, rules: &mut Rules) {
    let spec = lease.get("spec");
    rules.positive(spec.get("leaseDurationSeconds"));
    rules.non_negative(spec.get("leaseTransitions"));
}

pub fn check_lease_candidate(candidate: Field, rules: &mut Rules) {
    rules.name(candidate.at(&["metadata", "name"]), Grammar::ConfigKey);
    rules.required(candidate.at(&["spec", "leaseName"]));
}

pub fn check_event(event: Field, rules: &mut Rules) {
    let api_version = event.get("apiVersion").str();
    let is_core = api_version == "v1";
    let [subject, controller, note] = event.fields(match is_core {
        true => ["involvedObject", "reportingComponent", "message"],
        false => ["regarding", "reportingController", "note"],
    });
    let time = event.get("eventTime");
    check_event_namespace(
        event.at(&["metadata", "namespace"]),
        subject.get("namespace"),
        time.is_set(),
        rules,
    );
    if time.is_set() {
        rules.required_name(controller, Grammar::QualifiedName);
        for field in event.fields(["reportingInstance", "action", "reason"]) {
            rules.required(field);
            rules.max_bytes(field, 128);
        }
        rules.max_bytes(note, 1024);
    }
    if api_version != "events.k8s.io/v1" {
        return;
    }
    rules.name(event.at(&["metadata", "name"]), Grammar::Subdomain);
    rules.required(time);
    rules.required_one_of(event.get("type"), &["Normal", "Warning"]);
    if let Some(series) = event.get("series").present() {
        rules.all_required(series, &["count", "lastObservedTime"]);
        rules.range(series.get("count"), 2..=i64::MAX);
    }
    for (_, field) in
        event.entries().filter(|(key, field)| key.starts_with("deprecated") && !field.is_zero())
    {
        rules.forbidden(field, "in a new Event");
    }
}

fn check_event_namespace(own: Field, subject: Field, has_time: bool, rules: &mut Rules) {
    if !own.is_filled() || own.is_unknown() {
        return;
    }
    if subject.is_filled() {
        if !has_time {
            rules.must_agree(subject, own);
        }
    } else if own.str() != "default" && !(has_time && own.str() == "kube-system") {
        let message = "an Event about an object without a namespace belongs in `default`";
        rules.push(
            Finding::error(Rule::InvalidValue, subject, message)
                .related(own, "the Event's namespace"),
        );
    }
}

pub fn check_event_update(event: Pair, rules: &mut Rules) {
    let versions = [event.new, event.old].map(|event| event.get("apiVersion").str());
    if versions == ["events.k8s.io/v1"; 2] && rules.since(25) {
        let keys = [
            "regarding",
            "related",
            "reason",
            "note",
            "type",
            "action",
            "reportingController",
            "reportingInstance",
        ];
        event.fixed_fields(&keys, &[], "only the series of an Event can change", rules);
    }
}
