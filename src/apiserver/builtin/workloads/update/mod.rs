//! What cannot change in a workload once it exists.
//!
//! The reference is an apply, which leaves alone what neither manifest mentions.
//!
//! Upstream: pkg/apis/apps/validation/validation.go and pkg/apis/core/validation/validation.go.

mod compare;
mod job;
mod pod;

pub use compare::pull_policy;

use compare::{Change, Comparison};

use crate::apiserver::diff::{difference, immutable};
use crate::apiserver::metadata::unmet_label;
use crate::apiserver::rules::{Pair, Rules};
use crate::finding::{Finding, Rule};
use crate::object::Field;

pub fn check_pod(object: Pair, rules: &mut Rules) {
    let comparison = Comparison { is_pod: true, ..comparison(object, rules) };
    pod::check(object.new, object.old, comparison, rules);
}

pub fn check_job(object: Pair, rules: &mut Rules) {
    let spec = object.get("spec");
    job::check(spec.new, spec.old, comparison(object, rules), rules);
}

/// A Deployment, a DaemonSet or a ReplicaSet.
pub fn check_controller(object: Pair, rules: &mut Rules) {
    let (spec, kind) = (object.get("spec"), object.new.get("kind").str());
    check_selector(spec.new, spec.old, kind, comparison(object, rules), rules);
    let strategy = spec.get("strategy");
    check_leftover_strategy(strategy.new, strategy.old, "Recreate", rules);
}

pub fn check_controller_revision(object: Pair, rules: &mut Rules) {
    let data = object.get("data");
    if let Some((new, old)) = difference(data.new, data.old, data.equality, &|_, _| None) {
        rules.push(immutable(new, old, "a ControllerRevision is a snapshot"));
    }
}

fn comparison<'s>(Pair { new, old, equality }: Pair<'s>, rules: &Rules) -> Comparison<'s> {
    let is_stored = |object: Field| object.at(&["metadata", "uid"]).is_filled();
    Comparison {
        equality,
        release: rules.release,
        is_pod: false,
        old_is_stored: is_stored(old) && !is_stored(new),
    }
}

fn report(change: Option<Change>, reason: &str, help: &str, rules: &mut Rules) {
    if let Some((new, old)) = change {
        rules.push(immutable(new, old, reason).help(help));
    }
}

fn check_selector<'a>(
    new: Field<'a>,
    old: Field<'a>,
    kind: &str,
    comparison: Comparison,
    rules: &mut Rules,
) {
    let whole = Comparison { old_is_stored: false, ..comparison };
    let (selector, old_selector) = (new.get("selector"), old.get("selector"));
    let change = if old_selector.is_set() || selector.get("matchExpressions").is_filled() {
        whole.change(selector, old_selector)
    } else {
        // The beta APIs made a missing selector from the template's labels.
        whole.change(selector.get("matchLabels"), old.at(&["template", "metadata", "labels"]))
    };
    if let Some(change) = change.filter(|_| selector.is_set()) {
        let help = format!(
            "undo the change (the template may have more labels than the selector), or delete the {kind} before you apply this"
        );
        report(Some(change), &format!("a {kind}'s selector is fixed once it exists"), &help, rules);
    }
}

/// A selector that was left out is a copy of the first template's labels, and stays so.
pub fn check_replication_controller(object: Pair, rules: &mut Rules) {
    let Pair { new, old, .. } = object.get("spec");
    if [new, old].iter().any(|spec| spec.get("selector").is_written()) {
        return;
    }
    let [labels, old_labels] = [new, old].map(|spec| spec.at(&["template", "metadata", "labels"]));
    let change = unmet_label(old_labels, labels).map(|old| (labels.get(old.key()), old));
    let reason = "with no `selector`, the server made one from the labels that the template had";
    report(change, reason, "undo the change, or add a `selector` that fits the new labels", rules);
}

pub fn check_stateful_set(object: Pair, rules: &mut Rules) {
    const RECREATE: &str =
        "delete the StatefulSet with `--cascade=orphan`, which keeps its pods, and apply this";
    let (Pair { new, old, .. }, comparison) = (object.get("spec"), comparison(object, rules));
    check_selector(new, old, "StatefulSet", comparison, rules);
    let history = (!rules.since(33)).then_some("revisionHistoryLimit");
    for key in
        ["serviceName", "podManagementPolicy", "volumeClaimTemplates"].into_iter().chain(history)
    {
        let Some((new, old)) = comparison.change(new.get(key), old.get(key)) else { continue };
        let first_step = if new.key() == "storage" {
            "resize each PersistentVolumeClaim itself, then"
        } else {
            "undo the change, or"
        };
        let reason = format!("a StatefulSet's `{key}` is fixed once it exists");
        report(Some((new, old)), &reason, &format!("{first_step} {RECREATE}"), rules);
    }
    check_leftover_strategy(
        new.get("updateStrategy"),
        old.get("updateStrategy"),
        "OnDelete",
        rules,
    );
}

/// The server fills in `rollingUpdate`, and no manifest owns it, so it outlives its strategy.
fn check_leftover_strategy(new: Field, old: Field, other_type: &str, rules: &mut Rules) {
    let (kind, old_kind) = (new.get("type"), old.get("type"));
    // A StatefulSet is given one only along with the type.
    let was_filled_in =
        !old_kind.is_filled() || old_kind.str() == "RollingUpdate" && other_type == "Recreate";
    let is_left = was_filled_in && !old.get("rollingUpdate").is_set() && !old.is_unknown();
    if kind.str() != other_type || !is_left {
        return;
    }
    // Client-side apply clears it for a Deployment, and for a StatefulSet when given a null.
    let finding = if other_type == "Recreate" || new.get("rollingUpdate").is_written() {
        let message = format!("server-side apply refuses the change to {}", kind.show());
        Finding::warning(Rule::SuspiciousValue, kind, message).failing_server_side()
    } else {
        let message = format!("an apply cannot change the strategy to {}", kind.show());
        Finding::error(Rule::ConflictingFields, kind, message)
    };
    rules.push(
        finding
            .note("the live object keeps the `rollingUpdate` that the server filled in")
            .help("first spell out `rollingUpdate` and apply that, or patch the live object with this `type` and `rollingUpdate: null`"),
    );
}

/// A change of service account. The server keeps the old and the new spelling of the field in
/// step, so the one that no manifest set holds on to its value.
fn account_change<'a>(
    new: Field<'a>,
    old: Field<'a>,
    comparison: Comparison,
) -> Option<Change<'a>> {
    let keys = ["serviceAccountName", "serviceAccount"];
    let ([name, alias], [old_name, old_alias]) = (new.fields(keys), old.fields(keys));
    let before = if old_name.is_filled() {
        old_name
    } else if old_alias.is_filled() {
        old_alias
    } else {
        old_name
    };
    let after = [(name, old_name), (alias, old_alias)].into_iter().find_map(|(new, old)| {
        let is_left_alone = !new.is_written() && (!old.is_written() || comparison.old_is_stored);
        if is_left_alone { Some(before) } else { Some(new) }.filter(|field| field.is_filled())
    });
    let after = after.unwrap_or(name);
    let default = if comparison.is_pod { "default" } else { "" };
    (after.str_or(default) != before.str_or(default)).then_some((after, before))
}
