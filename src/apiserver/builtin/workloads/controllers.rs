//! The kinds that keep pods running: Deployment, StatefulSet, DaemonSet and the replica sets.
//!
//! Upstream: pkg/apis/apps/validation/validation.go and pkg/apis/core/validation/validation.go.

use super::gates::kept;
use super::pod::{self, Holder};
use crate::apiserver::builtin::resources::check_claim_spec;
use crate::apiserver::metadata;
use crate::apiserver::rules::Rules;
use crate::finding::{Finding, Rule};
use crate::object::{Field, Grammar};
use crate::text::code;
use crate::tree::Node;

const DEFAULT_PROGRESS_DEADLINE: i64 = 600;

pub fn check_deployment(spec: Field, rules: &mut Rules) {
    check_replica_set(spec, "Deployment", rules);
    rules.non_negative(spec.get("revisionHistoryLimit"));
    check_progress_deadline(spec, rules);
    let [kind, rolling] = spec.get("strategy").fields(["type", "rollingUpdate"]);
    rules.one_of(kind, &["RollingUpdate", "Recreate"]);
    if kind.str() == "Recreate" {
        return rules.forbidden_by(rolling, kind);
    }
    let [surge, unavailable] = rolling.fields(["maxSurge", "maxUnavailable"]);
    // Only a surge may be over 100%.
    let large_surge = surge
        .str()
        .strip_suffix('%')
        .filter(|digits| digits.bytes().all(|byte| byte.is_ascii_digit()));
    let extra = large_surge
        .and_then(|digits| digits.parse().ok())
        .or_else(|| rules.count_or_percent(surge));
    if (rules.count_or_percent(unavailable), extra) == (Some(0), Some(0)) {
        report_stuck_rollout(unavailable, surge, rules);
    }
}

fn check_progress_deadline(spec: Field, rules: &mut Rules) {
    let [deadline, ready] = spec.fields(["progressDeadlineSeconds", "minReadySeconds"]);
    let (limit, wait) =
        (deadline.int().unwrap_or(DEFAULT_PROGRESS_DEADLINE), ready.int().unwrap_or(0));
    if limit > wait.max(0) || deadline.is_unknown() {
        return;
    }
    if wait <= 0 {
        rules.positive(deadline);
    } else if deadline.is_set() {
        let finding = Rules::unmet(Rule::OutOfRange, deadline, "must be above `minReadySeconds`");
        rules.push(finding.related(ready, "each pod takes this long"));
    } else {
        let demand = format!(
            "must be below `progressDeadlineSeconds`, {DEFAULT_PROGRESS_DEADLINE} by default"
        );
        rules.push(
            Rules::unmet(Rule::OutOfRange, ready, demand)
                .help("set a higher `progressDeadlineSeconds`"),
        );
    }
}

fn report_stuck_rollout(unavailable: Field, surge: Field, rules: &mut Rules) {
    let message = "`maxUnavailable` and `maxSurge` are both 0, so no pod could ever be replaced";
    let finding =
        Finding::error(Rule::InvalidValue, unavailable, message).help("raise one of the two");
    rules.push(if surge.is_set() { finding.related(surge, "also 0") } else { finding });
}

pub fn check_replica_set(spec: Field, kind: &str, rules: &mut Rules) {
    check_shared(spec, kind, rules);
    check_selector(spec, kind, rules);
    pod::check(spec.get("template"), Holder::Template, rules);
}

pub fn check_replication_controller(spec: Field, rules: &mut Rules) {
    check_shared(spec, "ReplicationController", rules);
    let [selector, template] = spec.fields(["selector", "template"]);
    let labels = template.at(&["metadata", "labels"]);
    // An empty selector is a copy of the template's labels.
    if selector.len() + labels.len() == 0 && template.get("spec").is_set() && !labels.is_unknown() {
        rules.push(Rules::missing(selector).help("add `selector`, or give the template labels"));
    }
    if let Some(unmet) = metadata::unmet_label(selector, labels).filter(|_| template.is_set()) {
        report_mismatch(unmet, labels, rules);
    }
    pod::check(template, Holder::Template, rules);
}

pub fn check_daemon_set(spec: Field, rules: &mut Rules) {
    check_replica_set(spec, "DaemonSet", rules);
    rules.non_negative(spec.get("revisionHistoryLimit"));
    let [kind, rolling] = spec.get("updateStrategy").fields(["type", "rollingUpdate"]);
    rules.one_of(kind, &["RollingUpdate", "OnDelete"]);
    if kind.str_or("RollingUpdate") != "RollingUpdate" || kind.is_unknown() {
        return;
    }
    let (unavailable, surge) =
        (rolling.get("maxUnavailable"), kept(rolling, "maxSurge", rules.release));
    let mut count = |field: Field, default| {
        if field.is_set() { rules.count_or_percent(field) } else { Some(default) }
    };
    match (count(unavailable, 1), count(surge, 0)) {
        (Some(0), Some(0)) => report_stuck_rollout(unavailable, surge, rules),
        (Some(1..), Some(1..)) => {
            let message = "a DaemonSet can surge only where `maxUnavailable` is 0";
            let finding = Finding::error(Rule::ConflictingFields, surge, message)
                .help("set `maxUnavailable` to 0; it is 1 by default");
            rules.push(if unavailable.is_set() {
                finding.related(unavailable, "this is not 0")
            } else {
                finding
            });
        }
        _ => {}
    }
}

pub fn check_stateful_set(spec: Field, rules: &mut Rules) {
    check_shared(spec, "StatefulSet", rules);
    check_selector(spec, "StatefulSet", rules);
    rules.one_of(spec.get("podManagementPolicy"), &["OrderedReady", "Parallel"]);
    rules.non_negative(kept(spec, "ordinals", rules.release).get("start"));
    for policy in kept(spec, "persistentVolumeClaimRetentionPolicy", rules.release)
        .fields(["whenDeleted", "whenScaled"])
    {
        rules.one_of(policy, &["Retain", "Delete"]);
    }
    let [kind, rolling] = spec.get("updateStrategy").fields(["type", "rollingUpdate"]);
    rules.one_of(kind, &["RollingUpdate", "OnDelete"]);
    if kind.str() == "OnDelete" {
        rules.forbidden_by(rolling, kind);
    } else {
        rules.non_negative(rolling.get("partition"));
        let unavailable = kept(rolling, "maxUnavailable", rules.release);
        if rules.count_or_percent(unavailable) == Some(0) {
            rules.push(Rules::unmet(Rule::OutOfRange, unavailable, "must be above 0"));
        }
    }

    let [template, claims] = spec.fields(["template", "volumeClaimTemplates"]);
    // Earlier releases store the StatefulSet, and then fail to make its pods.
    rules.refused_since(33, |rules| rules.name(spec.get("serviceName"), Grammar::DnsLabel));
    rules.refused_since(34, |rules| {
        for claim in claims.items() {
            rules.required_name(claim.at(&["metadata", "name"]), Grammar::DnsLabel);
            check_claim_spec(claim.get("spec"), rules);
        }
    });
    pod::check(template, Holder::StatefulSet(claims), rules);
    check_room_for_revision(spec, rules);
}

/// Each pod gets a label with the StatefulSet's name, a hyphen and a hash of up to ten characters.
fn check_room_for_revision(spec: Field, rules: &mut Rules) {
    const LONGEST: usize = 52;
    const LONGEST_LABEL: usize = 63;
    let name = spec.node().and_then(|spec| spec.parent()?.at(&["metadata", "name"]));
    let length = name.and_then(Node::as_str).map_or(0, str::len);
    if let Some(name) = name.filter(|_| (LONGEST + 1..=LONGEST_LABEL).contains(&length)) {
        let message = format!(
            "the name has {length} characters, so the StatefulSet may be unable to make its pods"
        );
        rules.push(
            Finding::warning(Rule::InvalidName, name, message)
                .help(format!("use at most {LONGEST} characters"))
                .note("each pod gets the name and a hash as its `controller-revision-hash` label"),
        );
    }
}

pub fn check_controller_revision(object: Field, rules: &mut Rules) {
    let data = object.get("data");
    if rules.required(data) && !data.node().is_some_and(Node::is_map) && rules.since(34) {
        rules.invalid(data, "must be a map");
    }
    rules.non_negative(object.get("revision"));
}

fn check_shared(spec: Field, kind: &str, rules: &mut Rules) {
    rules.non_negative(spec.get("replicas"));
    rules.non_negative(spec.get("minReadySeconds"));
    let [policy, deadline] =
        spec.at(&["template", "spec"]).fields(["restartPolicy", "activeDeadlineSeconds"]);
    if matches!(policy.str(), "OnFailure" | "Never") {
        let finding = Rules::unmet(
            Rule::InvalidValue,
            policy,
            format_args!("must be \"Always\" in a {kind}"),
        );
        rules.push(finding.help("remove `restartPolicy`, or use a Job for pods that finish"));
    }
    rules.forbidden(deadline, format_args!("in a {kind}, whose pods are meant to keep running"));
}

fn check_selector(spec: Field, kind: &str, rules: &mut Rules) {
    let selector = spec.get("selector");
    if !selector.is_set() {
        rules.push(
            Rules::missing(selector)
                .help("add `selector.matchLabels` with the labels of the template"),
        );
    } else if metadata::selector_is_empty(selector) && !selector.is_unknown() {
        let message = "`selector` is empty, so it would take over every pod in the namespace";
        rules.push(
            Finding::error(Rule::MissingField, selector, message)
                .help("add `matchLabels` with the labels of the template"),
        );
    } else {
        check_selects_template(spec, rules);
    }
    // Later releases judge these in every selector.
    if !rules.since(27) && kind != "DaemonSet" {
        for value in selector
            .get("matchExpressions")
            .items()
            .flat_map(|expression| expression.get("values").items())
        {
            rules.name_as(Rule::InvalidLabel, value, Grammar::LabelValue);
        }
    }
}

/// Judges a spec's `selector`, and that it selects the pods of its `template`.
pub fn check_selects_template(spec: Field, rules: &mut Rules) {
    let [selector, template] = spec.fields(["selector", "template"]);
    metadata::check_selector(selector, rules);
    let labels = template.at(&["metadata", "labels"]);
    if let Some(unmet) = metadata::unmet_requirement(selector, labels).filter(|_| template.is_set())
    {
        report_mismatch(unmet, labels, rules);
    }
}

fn report_mismatch<'a>(requirement: Field<'a>, labels: Field<'a>, rules: &mut Rules) {
    let expression_key = requirement.get("key");
    let is_expression = expression_key.is_set();
    let key = if is_expression { expression_key.str() } else { requirement.key() };
    let (label, name) = (labels.get(key), code(key));
    // What is not a valid label has its own finding, except in a ReplicationController's selector.
    let is_valid = |field: Field| Grammar::LabelValue.accepts(field.str());
    let is_judged = requirement.parent().is_some_and(|map| map.key() != "selector");
    if !is_valid(label)
        || is_judged && !(Grammar::QualifiedName.accepts(key) && is_valid(requirement))
    {
        return;
    }
    let (place, message) = match (label.is_set(), is_expression) {
        (true, false) => (
            label,
            format!(
                "the template's label {name} is {}, but the selector asks for {}",
                label.show(),
                requirement.show()
            ),
        ),
        (true, true) => (
            label,
            format!(
                "the template's label {name} is {}, which the selector rules out",
                label.show()
            ),
        ),
        (false, _) => {
            (labels, format!("the template lacks the label {name}, which the selector asks for"))
        }
    };
    rules.push(
        Finding::error(Rule::SelectorMismatch, place, message)
            .related(requirement, "the selector")
            .help("change the template's labels to match; most selectors cannot change once they are applied"),
    );
}
