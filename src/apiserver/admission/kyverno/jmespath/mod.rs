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

use std::cell::RefCell;
use std::rc::Rc;

use foldhash::HashMap;

use super::value::{Budget, Eval, Stop, Value};
use crate::finding::Gap;

/// A query can be computed from an object, so there may be any number of them, of any length.
const MAX_KEPT: usize = 4096;
const WRONG_TYPE: Stop = Stop::Error("a function is given a value of the wrong type");
const UNSUPPORTED: Stop = Stop::Unknown(Gap::Unsupported);

pub fn search(query: &str, root: &Value, budget: Budget) -> Eval {
    budget.spend(query.len())?;
    eval::evaluate(parsed(query).as_deref().ok_or(UNSUPPORTED)?, root, budget)
}

/// Every object meets the same few queries.
fn parsed(query: &str) -> Option<Rc<parser::Expr>> {
    thread_local! {
        static KNOWN: RefCell<HashMap<String, Option<Rc<parser::Expr>>>> = RefCell::default();
    }
    KNOWN.with_borrow_mut(|known| {
        if let Some(tree) = known.get(query) {
            return tree.clone();
        }
        let tree = lexer::tokens(query).and_then(parser::parse).map(Rc::new);
        if known.len() < MAX_KEPT && query.len() < MAX_KEPT {
            known.insert(query.into(), tree.clone());
        }
        tree
    })
}
