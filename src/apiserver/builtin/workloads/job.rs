//! Job and CronJob.
//!
//! Upstream: pkg/apis/batch/validation/validation.go.

use super::gates::kept;
use super::pod::{self, Holder, demand_because};
use super::{controllers, cron, job_policies};
use crate::apiserver::metadata;
use crate::apiserver::rules::Rules;
use crate::finding::{Finding, Rule};
use crate::object::{Field, Grammar};

/// The labels that the server gives a Job's pods. The prefixed ones came with 1.27.
pub const NAME_LABELS: [&str; 2] = ["job-name", "batch.kubernetes.io/job-name"];
pub const UID_LABELS: [&str; 2] = ["controller-uid", "batch.kubernetes.io/controller-uid"];
const LONGEST_LABEL: usize = 63;
/// A CronJob's Jobs are named with a hyphen and a time of ten digits after its own name.
const LONGEST_CRON_JOB_NAME: usize = LONGEST_LABEL - 11;
const MOST_INDEXES: i64 = 100_000;

pub fn check_job(object: Field, rules: &mut Rules) {
    let (name, spec) = (object.at(&["metadata", "name"]), object.get("spec"));
    let is_manual = spec.get("manualSelector");
    check_spec(spec, rules);
    if is_manual.is_true() {
        rules.required_by(spec.get("selector"), is_manual);
        controllers::check_selects_template(spec, rules);
    } else if !is_manual.is_unknown() {
        check_generated_selector(spec, name, rules);
    }
    let last_index = spec
        .get("completions")
        .int()
        .filter(|count| *count > 0 && is_indexed(spec, rules) && rules.since(25));
    if let Some(last_index) = last_index.map(|count| count - 1) {
        let limit = LONGEST_LABEL - 1 - last_index.to_string().len();
        check_name_length(name, limit, "each pod's host name is this and an index", rules);
        if name.str().contains('.') && Grammar::Subdomain.accepts(name.str()) {
            rules.push(Rules::unmet(Rule::InvalidName, name, "must have no dot in an indexed Job"));
        }
    } else if !is_manual.is_true() && !is_manual.is_unknown() {
        check_name_length(name, LONGEST_LABEL, "the name becomes a label of the Job's pods", rules);
    }
}

#[track_caller]
fn check_name_length(name: Field, limit: usize, reason: &str, rules: &mut Rules) {
    let length = name.str().len();
    if length > limit && Grammar::Subdomain.accepts(name.str()) {
        let message = format!("the name has {length} characters, and the limit is {limit}");
        rules.push(
            Finding::error(Rule::InvalidName, name, message).note(reason).help("shorten the name"),
        );
    }
}

/// The server selects a Job's pods by labels of its own, which a manifest must not contradict.
fn check_generated_selector(spec: Field, name: Field, rules: &mut Rules) {
    let known = 1 + usize::from(rules.since(27));
    let (name_labels, uid_labels) = (&NAME_LABELS[..known], &UID_LABELS[..known]);
    let is_name = |field: Field| field.str() == name.str() || name.is_unknown();
    let labels = spec.at(&["template", "metadata", "labels"]);
    for (key, label) in labels.entries() {
        if uid_labels.contains(&key) || name_labels.contains(&key) && !is_name(label) {
            let message = format!("the label {} is the server's to set", label.name());
            rules.push(
                Finding::error(Rule::ForbiddenField, label, message).help("remove the label"),
            );
        }
    }
    let selector = spec.get("selector");
    metadata::check_selector(selector, rules);
    let is_unmet = |expression: Field| {
        let [key, operator, values] = expression.fields(["key", "operator", "values"]);
        let is_generated = name_labels.contains(&key.str()) || uid_labels.contains(&key.str());
        let is_listed = name_labels.contains(&key.str()) && values.items().any(is_name);
        let is_unmet = match operator.str() {
            "In" => !is_listed,
            "NotIn" => is_listed,
            "Exists" => !is_generated,
            "DoesNotExist" => is_generated,
            _ => false,
        };
        is_unmet && !expression.is_unknown() && !name.is_unknown()
    };
    let is_met = |(key, wanted): (&str, Field)| {
        name_labels.contains(&key) && is_name(wanted) || wanted.is_unknown()
    };
    if !selector.get("matchLabels").entries().all(is_met)
        || selector.get("matchExpressions").items().any(is_unmet)
    {
        let finding = Rules::refused(selector, "unless `manualSelector` is true");
        rules.push(finding.help("remove `selector`: the server makes one that fits only this Job"));
    }
}

pub fn check_cron_job(object: Field, rules: &mut Rules) {
    let (name, spec) = (object.at(&["metadata", "name"]), object.get("spec"));
    check_name_length(
        name,
        LONGEST_CRON_JOB_NAME,
        "each Job's name is this and 11 more characters",
        rules,
    );
    cron::check_schedule(spec.get("schedule"), kept(spec, "timeZone", rules.release), rules);
    cron::check_time_zone(kept(spec, "timeZone", rules.release), rules);
    rules.one_of(spec.get("concurrencyPolicy"), &["Allow", "Forbid", "Replace"]);
    for count in spec.fields([
        "startingDeadlineSeconds",
        "successfulJobsHistoryLimit",
        "failedJobsHistoryLimit",
    ]) {
        rules.non_negative(count);
    }
    let job = spec.at(&["jobTemplate", "spec"]);
    check_spec(job, rules);
    let reason = "in a CronJob, whose Jobs each get a selector of their own";
    rules.forbidden(job.get("selector"), reason);
    if job.get("manualSelector").is_true() {
        rules.forbidden(job.get("manualSelector"), reason);
    }
}

pub fn is_indexed(spec: Field, rules: &Rules) -> bool {
    kept(spec, "completionMode", rules.release).str() == "Indexed"
}

fn check_spec(spec: Field, rules: &mut Rules) {
    let template = spec.get("template");
    pod::check(template, Holder::Template, rules);
    let release = rules.release;
    let field = |key| kept(spec, key, release);
    for key in [
        "parallelism",
        "completions",
        "activeDeadlineSeconds",
        "backoffLimit",
        "ttlSecondsAfterFinished",
        "backoffLimitPerIndex",
        "maxFailedIndexes",
    ] {
        rules.non_negative(field(key));
    }
    rules.name_if_set(field("managedBy"), Grammar::DomainPath);
    rules.max_bytes(field("managedBy"), LONGEST_LABEL);
    check_completion_mode(spec, rules);

    let (failure_policy, replacement) = (field("podFailurePolicy"), field("podReplacementPolicy"));
    rules.one_of_if_set(replacement, &["Failed", "TerminatingOrFailed"]);
    let restart = template.at(&["spec", "restartPolicy"]);
    if template.get("spec").is_set() && restart.str_or("Always") == "Always" {
        let finding = match restart.is_filled() {
            true => Rules::unmet(Rule::InvalidValue, restart, "must let a Job's pods finish"),
            false => Rules::missing(restart)
                .note("the default, \"Always\", does not let a Job's pods finish"),
        };
        rules.push(finding.help("set `restartPolicy` to \"OnFailure\" or \"Never\""));
    }
    if failure_policy.is_set() {
        job_policies::check_failure_policy(failure_policy, spec, rules);
        if restart.str() == "OnFailure" {
            demand_because(restart, "must be \"Never\"", failure_policy, rules);
        }
        if replacement.str() == "TerminatingOrFailed" {
            demand_because(replacement, "must be \"Failed\"", failure_policy, rules);
        }
    }
}

fn check_completion_mode(spec: Field, rules: &mut Rules) {
    let [mode, per_index, most_failed, success] =
        ["completionMode", "backoffLimitPerIndex", "maxFailedIndexes", "successPolicy"]
            .map(|key| kept(spec, key, rules.release));
    rules.one_of_if_set(mode, &["NonIndexed", "Indexed"]);
    if !mode.is_set() || mode.str() == "NonIndexed" {
        for field in [per_index, most_failed, success].into_iter().filter(|field| field.is_set()) {
            let help = format!("set `completionMode` to \"Indexed\", or remove {}", field.name());
            rules.push(Rules::refused(field, "unless the Job is indexed").help(help));
        }
    }
    if mode.str() != "Indexed" {
        return;
    }
    let [completions, parallelism] = spec.fields(["completions", "parallelism"]);
    // With neither, a Job has one of each. A CronJob's template is given no such default.
    let is_template = spec.parent().is_some_and(|holder| holder.key() == "jobTemplate");
    if parallelism.is_set() || is_template {
        rules.required_by(completions, mode);
    }
    if most_failed.is_set() {
        rules.required_by(per_index, most_failed);
    }
    let count = if completions.is_unknown() { i64::MAX } else { completions.int().unwrap_or(1) };
    let is_large = completions.int() > Some(MOST_INDEXES) && per_index.is_set();
    if is_large {
        rules.required_by(most_failed, completions);
    }
    let most = if is_large { MOST_INDEXES / 10 } else { MOST_INDEXES };
    for (field, limit) in [(parallelism, most), (most_failed, most.min(count.max(0)))] {
        if field.int() > Some(limit) {
            rules.range(field, 0..=limit);
        }
    }
    if success.is_set() {
        job_policies::check_success_policy(success, count, rules);
    }
}
