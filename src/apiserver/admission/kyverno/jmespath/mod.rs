//! JMESPath as Kyverno's fork of the library runs it.
//!
//! The `jmespath` crate does not fit. A key that a map lacks is an error here and not null, a value
//! may be unknown, and the work and the nesting have to be bounded.
//!
//! Upstream: github.com/kyverno/go-jmespath.

mod arithmetic;
mod collections;
mod eval;
mod lexer;
mod parser;
mod strings;
#[cfg(test)]
mod tests;

use super::value::{Budget, Eval, Stop, Value};
use crate::finding::Gap;

const WRONG_TYPE: Stop = Stop::Error("a function is given a value of the wrong type");
const UNSUPPORTED: Stop = Stop::Unknown(Gap::Unsupported);

pub fn search(query: &str, root: &Value, budget: Budget) -> Eval {
    budget.spend(query.len())?;
    let tree = lexer::tokens(query).and_then(parser::parse).ok_or(UNSUPPORTED)?;
    eval::evaluate(&tree, root, budget)
}
