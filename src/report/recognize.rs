//! Tells a report that crdlint wrote, which a new one may replace, from any other file.

use serde_json::Value;

use crate::finding::Rule;

/// The `check_name` of a failure in Code Quality, and its stand-in for a rule elsewhere.
pub const INCOMPLETE_RUN: &str = "incomplete-run";

/// An empty file counts, since a clean `short` report is one.
pub fn is_report(text: &str) -> bool {
    match serde_json::from_str(text) {
        Ok(json) => is_json_report(&json),
        Err(_) => {
            text.contains("\n<testsuites name=\"crdlint\"")
                || text.lines().next_back().is_some_and(is_summary)
                || text.lines().all(is_short_line)
        }
    }
}

fn is_json_report(json: &Value) -> bool {
    match json.as_array() {
        Some(issues) => {
            issues.iter().all(|issue| issue["check_name"].as_str().is_some_and(is_rule))
        }
        None => {
            json["runs"][0]["tool"]["driver"]["name"] == "crdlint"
                || json["findings"].is_array() && json["summary"]["resources"].is_u64()
        }
    }
}

/// The last line of `pretty` and `github`, such as `2 errors in 3 resources from 1 file`.
fn is_summary(line: &str) -> bool {
    let words: Vec<_> = line.split(' ').collect();
    words.windows(6).any(|words| {
        matches!(words, ["in", _, "resource" | "resources", "from", _, "file" | "files"])
    })
}

fn is_short_line(line: &str) -> bool {
    let tag = line.strip_suffix(']').and_then(|rest| rest.rsplit_once(" ["));
    tag.is_some_and(|(_, rule)| is_rule(rule))
}

fn is_rule(id: &str) -> bool {
    id == INCOMPLETE_RUN || Rule::from_id(id).is_some()
}
