//! Where a pod may run: affinity, tolerations and spread.
//!
//! Upstream: pkg/apis/core/validation/validation.go (validateAffinity).

use foldhash::{HashMap, HashSet};

use super::gates::kept;
use super::pod::{Pod, demand_because};
use crate::apiserver::metadata;
use crate::apiserver::rules::Rules;
use crate::finding::{Finding, Rule};
use crate::object::{Field, Grammar};

pub const REQUIRED: &str = "requiredDuringSchedulingIgnoredDuringExecution";
pub const PREFERRED: &str = "preferredDuringSchedulingIgnoredDuringExecution";

pub fn check_affinity(affinity: Field, pod: &Pod, rules: &mut Rules) {
    let [required, preferred] = affinity.get("nodeAffinity").fields([REQUIRED, PREFERRED]);
    if required.is_set() {
        check_node_selector(required, rules);
    }
    for weighted in preferred.items() {
        check_weight(weighted, rules);
        check_node_term(weighted.get("preference"), false, rules);
    }
    for rule in affinity.fields(["podAffinity", "podAntiAffinity"]) {
        rule.get(PREFERRED).items().for_each(|weighted| check_weight(weighted, rules));
    }
    pod_terms(affinity).for_each(|term| check_pod_term(term, pod, rules));
}

/// The terms of `podAffinity` and `podAntiAffinity`, required or preferred.
pub fn pod_terms(affinity: Field<'_>) -> impl Iterator<Item = Field<'_>> {
    affinity.fields(["podAffinity", "podAntiAffinity"]).into_iter().flat_map(|rule| {
        let preferred = rule.get(PREFERRED).items().map(|weighted| weighted.get("podAffinityTerm"));
        rule.get(REQUIRED).items().chain(preferred)
    })
}

fn check_weight(weighted: Field, rules: &mut Rules) {
    rules.required(weighted.get("weight"));
    rules.range(weighted.get("weight"), 1..=100);
}

/// Judges a map with `nodeSelectorTerms`.
pub fn check_node_selector(selector: Field, rules: &mut Rules) {
    let terms = selector.get("nodeSelectorTerms");
    rules.required(terms);
    terms.items().for_each(|term| check_node_term(term, rules.since(33), rules));
}

fn check_node_term(term: Field, has_label_values: bool, rules: &mut Rules) {
    for expression in term.get("matchExpressions").items() {
        let [key, operator, values] = expression.fields(["key", "operator", "values"]);
        check_label_key(key, rules);
        rules.required_one_of(operator, &["In", "NotIn", "Exists", "DoesNotExist", "Gt", "Lt"]);
        match operator.str() {
            "In" | "NotIn" => rules.required_by(values, operator),
            "Exists" | "DoesNotExist" => rules.forbidden_by(values, operator),
            "Gt" | "Lt" if values.len() != 1 => {
                demand_because(values, "must have one item", operator, rules)
            }
            _ => {}
        }
        for value in values.items().filter(|_| has_label_values) {
            rules.name_as(Rule::InvalidLabel, value, Grammar::LabelValue);
        }
    }
    for expression in term.get("matchFields").items() {
        let [key, operator, values] = expression.fields(["key", "operator", "values"]);
        rules.required_one_of(key, &["metadata.name"]);
        rules.required_one_of(operator, &["In", "NotIn"]);
        if rules.required(values) && values.len() > 1 {
            rules.max_items(values, 1);
        }
        values.items().for_each(|name| rules.name_if_set(name, Grammar::Subdomain));
    }
}

fn check_label_key(key: Field, rules: &mut Rules) {
    if rules.required(key) {
        rules.name_as(Rule::InvalidLabel, key, Grammar::QualifiedName);
    }
}

fn check_pod_term(term: Field, pod: &Pod, rules: &mut Rules) {
    check_label_key(term.get("topologyKey"), rules);
    metadata::check_selector(term.get("labelSelector"), rules);
    metadata::check_selector(kept(term, "namespaceSelector", rules.release), rules);
    term.get("namespaces").items().for_each(|name| rules.name_if_set(name, Grammar::DnsLabel));
    check_label_keys(term, true, pod, rules);
}

/// Judges `matchLabelKeys` and `mismatchLabelKeys`. Where `is_merged`, the server adds a Pod's own
/// value for each key to the selector, and then refuses a key that the selector has twice.
fn check_label_keys(term: Field, is_merged: bool, pod: &Pod, rules: &mut Rules) {
    let [matching, mismatching] =
        ["matchLabelKeys", "mismatchLabelKeys"].map(|key| kept(term, key, rules.release));
    let selector = term.get("labelSelector");
    for keys in [matching, mismatching].into_iter().filter(|keys| keys.is_filled()) {
        rules.required_by(selector, keys);
        keys.items().for_each(|key| check_label_key(key, rules));
    }
    if !matching.is_filled() {
        return;
    }
    let expressions =
        selector.get("matchExpressions").items().map(|expression| expression.get("key"));
    let mut uses = HashMap::<&str, (usize, Field)>::default();
    for (key, place) in
        selector.get("matchLabels").entries().chain(expressions.map(|key| (key.str(), key)))
    {
        uses.entry(key).or_insert((0, place)).0 += 1;
    }
    let own_labels: HashSet<_> = pod.metadata.get("labels").entries().map(|(key, _)| key).collect();
    let opposed: HashMap<_, _> = mismatching.items().map(|key| (key.str(), key)).collect();
    let mut merged = HashMap::default();
    for key in matching.items() {
        let is_added = !is_merged || !pod.is_template && own_labels.contains(key.str());
        let in_selector =
            uses.get(key.str()).filter(|(count, _)| count + usize::from(is_added) > 1);
        let added_twice = merged.insert(key.str(), key).filter(|_| is_merged && is_added);
        if let Some(other) =
            in_selector.map(|(_, place)| *place).or(opposed.get(key.str()).copied()).or(added_twice)
        {
            let message = format!("the label {} is selected on twice", key.show());
            rules.push(
                Finding::error(Rule::DuplicateItem, key, message)
                    .related(other, "also used here")
                    .help("keep one of the two"),
            );
        }
    }
}

pub fn check_tolerations(tolerations: Field, rules: &mut Rules) {
    for toleration in tolerations.items() {
        let [key, operator, value, effect, seconds] =
            toleration.fields(["key", "operator", "value", "effect", "tolerationSeconds"]);
        if key.is_filled() {
            check_label_key(key, rules);
        }
        rules.one_of(operator, &["Equal", "Exists"]);
        match operator.str_or("Equal") {
            "Exists" => rules.forbidden_by(value, operator),
            "Equal" if !key.is_filled() && !operator.is_unknown() => {
                rules.push(
                    Rules::missing(key)
                        .help("add `key`, or tolerate every taint with `operator: Exists`"),
                );
            }
            "Equal" => rules.name_as(Rule::InvalidLabel, value, Grammar::LabelValue),
            _ => {}
        }
        rules.one_of(effect, &["NoSchedule", "PreferNoSchedule", "NoExecute"]);
        if seconds.is_set() && matches!(effect.str(), "" | "NoSchedule" | "PreferNoSchedule") {
            demand_because(effect, "must be \"NoExecute\"", seconds, rules);
        }
    }
}

pub fn check_spread(constraints: Field, pod: &Pod, rules: &mut Rules) {
    for constraint in constraints.items() {
        let [skew, action] = constraint.fields(["maxSkew", "whenUnsatisfiable"]);
        rules.all_required(constraint, &["maxSkew", "topologyKey"]);
        rules.positive(skew);
        rules.required_one_of(action, &["DoNotSchedule", "ScheduleAnyway"]);
        let domains = kept(constraint, "minDomains", rules.release);
        rules.positive(domains);
        if action.str() == "ScheduleAnyway" {
            rules.forbidden_by(domains, action);
        }
        for key in ["nodeAffinityPolicy", "nodeTaintsPolicy"] {
            rules.one_of_if_set(kept(constraint, key, rules.release), &["Honor", "Ignore"]);
        }
        if rules.since(27) {
            metadata::check_selector(constraint.get("labelSelector"), rules);
        }
        check_label_keys(constraint, rules.since(34), pod, rules);
    }
    let keyed = constraints
        .items()
        .map(|item| (item.fields(["topologyKey", "whenUnsatisfiable"]).map(Field::str), item));
    rules.unique_by(keyed, "`topologyKey` and `whenUnsatisfiable`");
}
