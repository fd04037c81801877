//! What cannot change in a Job.
//!
//! Upstream: pkg/apis/batch/validation/validation.go (ValidateJobSpecUpdate).

use super::{Comparison, account_change, check_selector, report};
use crate::apiserver::builtin::workloads::gates::{kept, list_or_map_name};
use crate::apiserver::builtin::workloads::job::{NAME_LABELS, UID_LABELS, is_indexed};
use crate::apiserver::rules::Rules;
use crate::object::Field;
use crate::tree::Node;

const RECREATE: &str = "give the Job a new name, or delete it before you apply this";

pub fn check<'a>(new: Field<'a>, old: Field<'a>, comparison: Comparison, rules: &mut Rules) {
    for key in
        ["completionMode", "podFailurePolicy", "backoffLimitPerIndex", "managedBy", "successPolicy"]
    {
        if let Some(change) = comparison.change(new.get(key), old.get(key)) {
            report(
                Some(change),
                &format!("a Job's `{key}` is fixed once it exists"),
                RECREATE,
                rules,
            );
        }
    }
    let is_manual = [new, old].iter().any(|spec| spec.get("manualSelector").is_true());
    if is_manual || !old.get("selector").is_set() {
        check_selector(new, old, "Job", comparison, rules);
    }
    check_completions(new, old, comparison, rules);

    // Whether a suspended Job ever ran is for the cluster to know, so this takes it that it did not.
    let suspend = kept(old, "suspend", rules.release);
    let is_suspended = (suspend.is_true() || suspend.is_unknown()) && rules.since(23);
    let can_resize = rules.since(36);
    let is_mutable = |field: Node| {
        let holder = field.parent().map(list_or_map_name).unwrap_or_default();
        match (holder, field.key()) {
            ("labels", key) => {
                !is_manual && (NAME_LABELS.contains(&key) || UID_LABELS.contains(&key))
            }
            ("metadata", "labels" | "annotations") => {
                is_suspended
                    && field.ancestors().nth(2).is_some_and(|holder| holder.key() == "template")
            }
            ("spec", "nodeSelector" | "tolerations" | "schedulingGates")
            | ("affinity", "nodeAffinity") => is_suspended,
            ("spec", "affinity") => {
                is_suspended
                    && field.children().len() == 0
                    && !old.at(&["template", "spec", "affinity"]).is_set()
            }
            ("containers" | "initContainers", "resources") => is_suspended && can_resize,
            _ => false,
        }
    };
    let (new, old) = (new.get("template"), old.get("template"));
    let change = comparison
        .change_outside(new, old, is_mutable)
        .or_else(|| account_change(new.get("spec"), old.get("spec"), comparison));
    let reason = match is_suspended {
        true => {
            "a suspended Job's template can change only in its labels, annotations and where its pods run"
        }
        false => "a Job's template is fixed once it exists",
    };
    report(change, reason, RECREATE, rules);

    let [labels, old_labels] = [new, old].map(|template| template.at(&["metadata", "labels"]));
    if is_suspended
        && !is_manual
        && old_labels.len() > 0
        && !labels.is_written()
        && !comparison.old_is_stored
    {
        let reason =
            "removing `labels` also removes those by which the server selects the Job's pods";
        report(Some((labels, old_labels)), reason, "keep `labels`, with at least one entry", rules);
    }
}

fn check_completions<'a>(
    new: Field<'a>,
    old: Field<'a>,
    comparison: Comparison,
    rules: &mut Rules,
) {
    let keys = ["completions", "parallelism"];
    let ([completions, parallelism], [old_completions, old_parallelism]) =
        (new.fields(keys), old.fields(keys));
    if [completions, parallelism, old_completions, old_parallelism]
        .iter()
        .any(|field| field.is_unknown())
    {
        return;
    }
    let before = with_defaults(old_completions.int(), old_parallelism.int());
    let applied = |new: Field, old: Field, stored: Option<i64>| {
        let is_left_alone = !new.is_written() && (!old.is_written() || comparison.old_is_stored);
        if is_left_alone { stored } else { new.int() }
    };
    let after = with_defaults(
        applied(completions, old_completions, before.0),
        applied(parallelism, old_parallelism, Some(before.1)),
    );
    let is_elastic = is_indexed(new, rules) && rules.since(27);
    if after.0 == before.0 || is_elastic && after.0 == Some(after.1) {
        return;
    }
    let is_implied = !completions.is_set() && !old_completions.is_set();
    let (change, reason) = match (is_implied, is_elastic) {
        (true, _) => (
            (parallelism, old_parallelism),
            "without `parallelism`, a Job's `completions` becomes 1, and that is fixed once it exists",
        ),
        (_, true) => (
            (completions, old_completions),
            "an indexed Job's `completions` can change only together with `parallelism`, to the same number",
        ),
        _ => ((completions, old_completions), "a Job's `completions` is fixed once it exists"),
    };
    report(Some(change), reason, RECREATE, rules);
}

/// `completions` and `parallelism`, as the server stores them.
fn with_defaults(completions: Option<i64>, parallelism: Option<i64>) -> (Option<i64>, i64) {
    (completions.or(parallelism.is_none().then_some(1)), parallelism.unwrap_or(1))
}
