//! The rules by which a Job fails or succeeds early.
//!
//! Upstream: pkg/apis/batch/validation/validation.go (validatePodFailurePolicy).

use super::gates::kept;
use super::names::Names;
use super::pod::demand_because;
use crate::apiserver::rules::Rules;
use crate::finding::Rule;
use crate::object::{Field, Grammar};

const MOST_RULES: usize = 20;

pub fn check_failure_policy(policy: Field, job: Field, rules: &mut Rules) {
    let [init, regular] = job.at(&["template", "spec"]).fields(["initContainers", "containers"]);
    let containers = Names::new(Some(init), regular);
    rules.max_items(policy.get("rules"), MOST_RULES);
    for rule in policy.get("rules").items() {
        let [action, codes, conditions] = rule.fields(["action", "onExitCodes", "onPodConditions"]);
        rules.required_one_of(action, &["FailJob", "FailIndex", "Ignore", "Count"]);
        if action.str() == "FailIndex" {
            rules.required_by(kept(job, "backoffLimitPerIndex", rules.release), action);
        }
        rules.exactly_one(rule, &["onExitCodes", "onPodConditions"]);
        if codes.is_set() {
            check_exit_codes(codes, &containers, rules);
        }
        rules.max_items(conditions, MOST_RULES);
        for condition in conditions.items() {
            rules.required_name(condition.get("type"), Grammar::QualifiedName);
            let (status, statuses) = (condition.get("status"), ["True", "False", "Unknown"]);
            // It is "True" by default, but in a CronJob only from 1.34.
            if job.parent().is_some_and(|holder| holder.key() == "jobTemplate") && !rules.since(34)
            {
                rules.required_one_of(status, &statuses);
            } else {
                rules.one_of(status, &statuses);
            }
        }
    }
}

fn check_exit_codes(codes: Field, containers: &Names, rules: &mut Rules) {
    let [name, operator, values] = codes.fields(["containerName", "operator", "values"]);
    if name.is_set() && containers.items().next().is_some() {
        containers.resolve(name, "container", rules);
    }
    rules.required_one_of(operator, &["In", "NotIn"]);
    rules.required(values);
    rules.max_items(values, 255);
    let mut previous: Option<(i64, Field)> = None;
    for value in values.items().filter(|value| !value.is_unknown()) {
        let code = value.int().unwrap_or(0);
        if code == 0 && operator.str() == "In" {
            demand_because(value, "must be a failure's exit code", operator, rules);
        } else if let Some((_, earlier)) = previous.filter(|(earlier, _)| *earlier >= code) {
            let finding =
                Rules::unmet(Rule::InvalidValue, value, "must be above the exit code before it");
            rules.push(
                finding
                    .related(earlier, "the one before")
                    .help("list each code once, in rising order"),
            );
        }
        previous = Some((code, value));
    }
}

pub fn check_success_policy(policy: Field, completions: i64, rules: &mut Rules) {
    let list = policy.get("rules");
    rules.required(list);
    rules.max_items(list, MOST_RULES);
    for rule in list.items() {
        let [indexes, count] = rule.fields(["succeededIndexes", "succeededCount"]);
        let mut most = completions;
        if indexes.is_set() {
            rules.max_bytes(indexes, 64 * 1024);
            match count_indexes(indexes.str(), completions) {
                Some(listed) => most = listed,
                None => rules.invalid(
                    indexes,
                    "must list indexes below `completions` in rising order, such as \"0,2-4\"",
                ),
            }
        } else {
            rules.at_least_one(rule, &["succeededIndexes", "succeededCount"]);
        }
        rules.range(count, 0..=most.max(0));
    }
}

fn count_indexes(text: &str, completions: i64) -> Option<i64> {
    let index =
        |text: &str| text.parse::<u32>().ok().map(i64::from).filter(|index| *index < completions);
    let (mut count, mut previous) = (0, -1);
    for interval in text.split(',').filter(|_| !text.is_empty()) {
        let (first, last) = match interval.split_once('-') {
            Some((first, last)) => {
                Some((index(first)?, index(last)?)).filter(|(first, last)| first < last)?
            }
            None => (index(interval)?, index(interval)?),
        };
        if first <= previous {
            return None;
        }
        (count, previous) = (count + last - first + 1, last);
    }
    Some(count)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn counts_rising_indexes_below_the_completions() {
        assert_eq!(count_indexes("0,2-4", 5), Some(4));
        assert_eq!(count_indexes("", 5), Some(0));
        for text in ["5", "2,1", "1-1", "0-2,2", "1-2-3", "-1", "1,", "a"] {
            assert_eq!(count_indexes(text, 5), None, "{text}");
        }
    }
}
