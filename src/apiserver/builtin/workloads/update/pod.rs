//! The little that can change in a Pod.
//!
//! Upstream: pkg/apis/core/validation/validation.go (ValidatePodUpdate).

use foldhash::{HashMap, HashSet};

use super::{Change, Comparison, account_change, report};
use crate::apiserver::builtin::workloads::annotations::{APP_ARMOR_PREFIX, MIRROR};
use crate::apiserver::builtin::workloads::gates::{kept, list_or_map_name};
use crate::apiserver::builtin::workloads::names::Names;
use crate::apiserver::builtin::workloads::scheduling::{REQUIRED, pod_terms};
use crate::apiserver::rules::Rules;
use crate::finding::{Finding, Rule};
use crate::object::Field;
use crate::tree::Node;

const RECREATE: &str =
    "delete the Pod before you apply this, or let a Deployment replace it for you";
/// The server gives every Pod a toleration for each of these.
const NODE_TROUBLES: [&str; 2] = ["node.kubernetes.io/not-ready", "node.kubernetes.io/unreachable"];

pub fn check<'a>(
    new_pod: Field<'a>,
    old_pod: Field<'a>,
    comparison: Comparison,
    rules: &mut Rules,
) {
    let [new, old] = [new_pod, old_pod].map(|pod| pod.get("spec"));
    let is_gated = kept(old, "schedulingGates", rules.release).is_filled();
    // Servers up to 1.25 take a Pod's volumes in a new order, and those from 1.29 do not.
    let takes_new_order = !rules.since(29);
    let is_mutable =
        |field: Node| match (field.parent().map(list_or_map_name).unwrap_or_default(), field.key())
        {
            ("containers" | "initContainers", "image") => true,
            ("spec", "activeDeadlineSeconds" | "tolerations" | "schedulingGates") => true,
            // A negative grace period is stored as 1.
            ("spec", "terminationGracePeriodSeconds") => [new, old].iter().all(|spec| {
                spec.get(field.key()).int().is_some_and(|seconds| seconds < 0 || seconds == 1)
            }),
            ("spec", "volumes") => takes_new_order && are_same_volumes(new, old, comparison),
            ("spec", "nodeSelector") | ("affinity", "nodeAffinity") => is_gated,
            _ => false,
        };
    let change = comparison
        .change_outside(new, old, is_mutable)
        .or_else(|| account_change(new, old, comparison));
    let is_changed = change.is_some();
    let reason =
        "a Pod can change little but its images, `activeDeadlineSeconds` and `tolerations`";
    report(change, reason, RECREATE, rules);

    let annotations = [new_pod, old_pod].map(|pod| pod.at(&["metadata", "annotations"]));
    let is_free = |field: Node| {
        !field.is_map() && field.key() != MIRROR && !field.key().starts_with(APP_ARMOR_PREFIX)
    };
    let change = comparison.change_outside(annotations[0], annotations[1], is_free);
    report(
        change,
        "a Pod's AppArmor and mirror annotations are fixed once it exists",
        RECREATE,
        rules,
    );

    report(longer_deadline(new, old), "a Pod's deadline can only be shortened", RECREATE, rules);
    if !comparison.old_is_stored {
        let change = lost_toleration(new.get("tolerations"), old.get("tolerations"));
        report(change, "a Pod can gain tolerations, but not lose or change one", RECREATE, rules);
        let change = displaced_toleration(new.get("tolerations"), old.get("tolerations"));
        report(
            change,
            "this would replace a toleration that the server gave the Pod",
            RECREATE,
            rules,
        );
        if !is_changed {
            check_merged_label_keys(new, old_pod, rules);
        }
    }
    let gates = [new, old].map(|spec| kept(spec, "schedulingGates", rules.release));
    report(
        added_gate(gates[0], gates[1]),
        "a Pod's scheduling gates can only be removed",
        RECREATE,
        rules,
    );
    if is_gated {
        let reason = "while a Pod is gated, the choice of nodes can only be narrowed";
        report(wider_node_choice(new, old, comparison), reason, RECREATE, rules);
    }
}

fn are_same_volumes<'a>(new: Field<'a>, old: Field<'a>, comparison: Comparison) -> bool {
    let [new, old] = [new, old].map(|spec| spec.get("volumes"));
    let before = Names::of(old);
    new.len() == old.len()
        && new.items().all(|volume| {
            let old = before.find(volume.get("name").str());
            old.is_some_and(|old| comparison.change(volume, old).is_none())
        })
}

fn longer_deadline<'a>(new: Field<'a>, old: Field<'a>) -> Option<Change<'a>> {
    let [new, old] = [new, old].map(|spec| spec.get("activeDeadlineSeconds"));
    (new.int().unwrap_or(i64::MAX) > old.int()?).then_some((new, old))
}

/// All of a toleration but its seconds, which may change.
fn identity(toleration: Field<'_>) -> [&str; 4] {
    toleration.fields(["key", "operator", "value", "effect"]).map(Field::str)
}

fn is_given_back([key, rest @ ..]: [&str; 4]) -> bool {
    NODE_TROUBLES.contains(&key) && rest == ["Exists", "", "NoExecute"]
}

/// The server adds its tolerations only where the manifest has none that covers them.
fn displaced_toleration<'a>(new: Field<'a>, old: Field<'a>) -> Option<Change<'a>> {
    let is_displaced = |trouble: &str| {
        let covers = |item: &Field| {
            let [key, _, _, effect] = identity(*item);
            (key.is_empty() || key == trouble) && matches!(effect, "" | "NoExecute")
        };
        let mut covering = new.items().filter(covers).peekable();
        !old.items().any(|item| covers(&item))
            && covering.peek().is_some()
            && !covering.any(|item| is_given_back(identity(item)))
    };
    (NODE_TROUBLES.into_iter().any(is_displaced) && !new.is_unknown() && !old.is_unknown())
        .then_some((new, old))
}

fn lost_toleration<'a>(new: Field<'a>, old: Field<'a>) -> Option<Change<'a>> {
    let still_there: HashSet<_> = new.items().map(identity).collect();
    let (index, lost) = old.items().enumerate().find(|(_, item)| {
        !still_there.contains(&identity(*item))
            && !is_given_back(identity(*item))
            && !item.is_unknown()
    })?;
    let edited = new.items().nth(index).filter(|_| new.len() == old.len()).and_then(|item| {
        let pairs =
            ["key", "operator", "value", "effect"].map(|key| (item.get(key), lost.get(key)));
        pairs.into_iter().find(|(new, old)| new.str() != old.str())
    });
    (!new.is_unknown()).then_some(edited.unwrap_or((new, old)))
}

fn added_gate<'a>(new: Field<'a>, old: Field<'a>) -> Option<Change<'a>> {
    let before: HashSet<_> = old.items().map(|gate| gate.get("name").str()).collect();
    let has_new_name = new.items().any(|gate| !before.contains(gate.get("name").str()));
    (has_new_name && !new.is_unknown() && !old.is_unknown()).then_some((new, old))
}

fn wider_node_choice<'a>(
    new: Field<'a>,
    old: Field<'a>,
    comparison: Comparison,
) -> Option<Change<'a>> {
    let selector = new.get("nodeSelector");
    let labels: HashMap<_, _> = selector.entries().collect();
    let changed_label = old.get("nodeSelector").entries().find_map(|(key, before)| {
        comparison.change(labels.get(key).copied().unwrap_or(selector.lacking(key)), before)
    });
    let [terms, old_terms] = [new, old]
        .map(|spec| spec.at(&["affinity", "nodeAffinity", REQUIRED, "nodeSelectorTerms"]));
    if old_terms.is_filled() && terms.len() != old_terms.len() {
        return Some((terms, old_terms));
    }
    let pairs = terms.items().zip(old_terms.items());
    let mut lists = pairs.flat_map(|(new, old)| {
        ["matchExpressions", "matchFields"].map(|key| (new.get(key), old.get(key)))
    });
    changed_label.or_else(|| {
        lists.find_map(|(new, old)| match new.len() < old.len() {
            true => Some((new, old)),
            false => {
                new.items().zip(old.items()).find_map(|(new, old)| comparison.change(new, old))
            }
        })
    })
}

/// The server writes these keys' values into a new Pod's selector, and any apply would undo that.
fn check_merged_label_keys(spec: Field, old_pod: Field, rules: &mut Rules) {
    let release = rules.release;
    let labels: HashSet<_> =
        old_pod.at(&["metadata", "labels"]).entries().map(|(key, _)| key).collect();
    let spread = spec.get("topologySpreadConstraints").items().filter(|_| release.since(34));
    let lists = pod_terms(spec.get("affinity")).chain(spread).flat_map(|term| {
        ["matchLabelKeys", "mismatchLabelKeys"].map(|key| kept(term, key, release))
    });
    if let Some(key) = lists.flat_map(Field::items).find(|key| labels.contains(key.str())) {
        let message = format!(
            "a Pod that selects by its own label {} cannot be applied a second time",
            key.show()
        );
        let note = "the server added the label's value to `labelSelector`, which is immutable";
        rules.push(Finding::error(Rule::ImmutableField, key, message).note(note).help(RECREATE));
    }
}
