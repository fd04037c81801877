//! Regular expressions, in Go's dialect.
//!
//! Upstream: k8s.io/apiserver/pkg/cel/library/regex.go.

use super::{Function, strings};
use crate::cel::engine::Value::{self, *};
use crate::cel::engine::{Outcome, Run, Stop};
use crate::go::regex::{self, Regex, Steps, Unusable};

/// What compiling any pattern counts as, in units of our own work, beside its size.
const COMPILE_WORK: usize = 200;

pub const FUNCTIONS: &[Function] = functions! { run;
    "matches" Own { ref arguments @ [_, _] => compile_and_search("matches", arguments, run)?, }
    "find" Own { ref arguments @ [_, _] => compile_and_search("find", arguments, run)?, }
    "findAll" Own { ref arguments @ [_, _, ..] => compile_and_search("findAll", arguments, run)?, }
};

pub fn takes_pattern(name: &str) -> bool {
    FUNCTIONS.iter().any(|function| function.name == name)
}

fn compile_and_search<'a>(name: &str, arguments: &[Value<'a>], run: &Run<'a>) -> Outcome<'a> {
    let [_, Str(pattern), ..] = *arguments else { return Err(Stop::Mismatch) };
    run.work(COMPILE_WORK + pattern.len())?;
    let regex = regex::compile(pattern).map_err(|unusable| match unusable {
        Unusable::TooLarge => Stop::Unsupported("a pattern is too large to compile"),
        Unusable::Syntax(_) => run.not_a(pattern, "a regular expression"),
    })?;
    run.work(regex.size())?;
    search(name, &regex, arguments, run)
}

/// Calls one of this table's functions with a pattern that the rule spells out. The server compiles
/// such a pattern with the rule, so a flaw in it is not the object's.
pub fn search_for_constant<'a>(name: &str, arguments: &[Value<'a>], run: &Run<'a>) -> Outcome<'a> {
    let [_, Str(pattern), ..] = *arguments else { return Err(Stop::Mismatch) };
    let regex = regex::compile(pattern)
        .map_err(|_| Stop::Unsupported("it holds a pattern that cannot be compiled"))?;
    search(name, &regex, arguments, run)
}

fn search<'a>(name: &str, regex: &Regex, arguments: &[Value<'a>], run: &Run<'a>) -> Outcome<'a> {
    let [Str(text), Str(pattern), ref rest @ ..] = *arguments else { return Err(Stop::Mismatch) };
    run.charge((text.chars().count() + 1).div_ceil(10) * pattern.chars().count().div_ceil(4));
    run.work(text.len() / 8)?;
    let allowed = run.work_left() + 1;
    let mut steps = Steps(allowed);
    let mut find_all = |count| regex.find_all(text, strings::limit(count), &mut steps);
    let list = |all: Vec<&'a str>| run.list(&all.into_iter().map(Str).collect::<Vec<_>>());
    let outcome = match (name, rest) {
        ("find", []) => find_all(1).map(|all| Ok(Str(all.first().copied().unwrap_or_default()))),
        ("findAll", []) => find_all(-1).map(list),
        ("findAll", [Int(count)]) => find_all(*count).map(list),
        ("matches", []) => regex.is_match(text, &mut steps).map(|is_match| Ok(Bool(is_match))),
        _ => return Err(Stop::Mismatch),
    };
    run.work(allowed - steps.0)?;
    outcome.unwrap_or(Err(Stop::TooLong))
}
