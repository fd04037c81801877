//! Tells a report that crdlint wrote, which a new one may replace, from any other file.

use std::sync::LazyLock;

use regex::Regex;
use serde_json::Value;

use crate::finding::Rule;

/// The `check_name` of a failure in Code Quality, and its stand-in for a rule elsewhere.
pub const INCOMPLETE_RUN: &str = "incomplete-run";

/// The last line of `pretty` and `github`, such as `2 errors in 3 resources from 1 file`.
static SUMMARY: LazyLock<Regex> = LazyLock::new(|| {
    let verdict = r"No problems|\d+ (?:error|warning)[a-z0-9 ]*|The run is incomplete, [a-z0-9 ]*";
    Regex::new(&format!(r"^(?:{verdict}) in \d+ resources? from \d+ files?(?: \(.*\))?$"))
        .expect("the pattern is valid")
});

/// The whole text must be one report. An empty file counts, since a clean `short` report is one.
pub fn is_report(text: &str) -> bool {
    if let Ok(json) = serde_json::from_str(text) {
        return is_json_report(&json);
    }
    let mut lines: Vec<_> = text.lines().collect();
    lines.pop_if(|last| last.starts_with(super::coverage::LEAD));
    match lines[..] {
        [_, suites, ref body @ .., "</testsuites>"] => {
            suites.starts_with("<testsuites name=\"crdlint\"") && !body.contains(&"</testsuites>")
        }
        [ref body @ .., last] if SUMMARY.is_match(last) => {
            is_pretty(body) || body.iter().all(|line| is_annotation(line))
        }
        _ => lines.iter().all(|line| is_short_line(line)),
    }
}

fn is_json_report(json: &Value) -> bool {
    if let Some(issues) = json.as_array() {
        return issues.iter().all(|issue| issue["check_name"].as_str().is_some_and(is_rule));
    }
    match json["runs"].as_array().map(Vec::as_slice) {
        Some([run]) => run["tool"]["driver"]["name"] == "crdlint",
        _ => json["findings"].is_array() && json["summary"]["resources"].is_u64(),
    }
}

/// Each diagnostic is a heading, and lines that start in the gutter.
fn is_pretty(lines: &[&str]) -> bool {
    let is_in_gutter = |line: &&str| line.starts_with(|c: char| c == ' ' || c.is_ascii_digit());
    lines.split(|line| line.is_empty()).all(|diagnostic| match diagnostic {
        [] => true,
        [heading, rest @ ..] => {
            (is_heading(heading) || super::coverage_tree::is_heading(heading))
                && rest.iter().all(is_in_gutter)
        }
    })
}

fn is_heading(line: &str) -> bool {
    let tag = line.split_once("]: ").and_then(|(tag, _)| tag.split_once('['));
    matches!(tag, Some(("error" | "warning" | "info", rule)) if is_rule(rule))
}

fn is_annotation(line: &str) -> bool {
    line.starts_with("::") && line.contains("title=crdlint ")
}

fn is_short_line(line: &str) -> bool {
    let tag = line.strip_suffix(']').and_then(|rest| rest.rsplit_once(" ["));
    let has_severity = [": error: ", ": warning: ", ": info: "].iter().any(|it| line.contains(it));
    has_severity && tag.is_some_and(|(_, rule)| is_rule(rule))
}

fn is_rule(id: &str) -> bool {
    id == INCOMPLETE_RUN || Rule::from_id(id).is_some()
}
