//! Regular expressions, in Go's dialect.

use regex::Regex;

use super::{Function, strings};
use crate::cel::engine::Value::{self, *};
use crate::cel::engine::{Outcome, Run, Stop};
use crate::go;

/// What compiling a pattern counts as, in units of our own work.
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
    let regex =
        go::regex::compile(pattern).map_err(|_| match go::regex::check_syntax(pattern) {
            Ok(()) => Stop::Unsupported("a pattern is too large to compile"),
            Err(_) => run.not_a(pattern, "a regular expression"),
        })?;
    search(name, &regex, arguments, run)
}

/// Calls one of this table's functions, whose pattern is compiled already.
pub fn search<'a>(
    name: &str,
    regex: &Regex,
    arguments: &[Value<'a>],
    run: &Run<'a>,
) -> Outcome<'a> {
    let [Str(text), Str(pattern), ref rest @ ..] = *arguments else { return Err(Stop::Mismatch) };
    run.charge((text.chars().count() + 1).div_ceil(10) * pattern.chars().count().div_ceil(4));
    run.work(text.len() / 8)?;
    let find_all = |count| {
        let matches = regex.find_iter(text).take(strings::limit(count));
        run.list(&matches.map(|found| Str(found.as_str())).collect::<Vec<_>>())
    };
    match (name, rest) {
        ("matches", []) => Ok(Bool(regex.is_match(text))),
        ("find", []) => Ok(Str(regex.find(text).map_or("", |found| found.as_str()))),
        ("findAll", []) => find_all(-1),
        ("findAll", [Int(count)]) => find_all(*count),
        _ => Err(Stop::Mismatch),
    }
}
