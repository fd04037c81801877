//! What the server works out about an expression when a CRD is applied: its types, and the most
//! that it can cost. Both follow cel-go step by step, quirks included, since they decide verdicts.
//!
//! Upstream: k8s.io/apiextensions-apiserver/pkg/apiserver/schema/cel/compilation.go (Compile).

pub mod admission;
mod checker;
mod cost;
mod faults;
mod functions;
mod literals;
mod paths;
mod pricing;
mod shape;
mod term;
mod types;

pub use faults::Fault;
pub use shape::Shape;

use self::checker::Checker;
use self::faults::Failure;
use self::term::Term;
use self::types::Type;
use super::syntax::IdedExpr;
use crate::object::Release;

/// Where an expression stands.
#[derive(Clone, Copy)]
pub struct Scope<'s> {
    /// The value that `self` names.
    pub shape: Shape<'s>,
    pub optional_old_self: bool,
    pub release: Release,
}

/// What an expression is for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    Rule,
    Message,
}

/// An expression that the server compiles.
pub struct Compiled<'e, 's> {
    term: Term<'e>,
    scope: Scope<'s>,
    pub uses_old_self: bool,
}

/// A cost in the server's units, and the values whose sizes went into it.
pub struct Estimate<'s> {
    pub cost: u64,
    pub measured: Vec<Shape<'s>>,
}

/// Checks an expression's types. `Ok(None)` where crdlint cannot tell what the server would say.
pub fn compile<'e, 's>(
    tree: &'e IdedExpr,
    purpose: Purpose,
    scope: Scope<'s>,
) -> Result<Option<Compiled<'e, 's>>, Fault> {
    let (term, uses_old_self) = match Checker::run(tree, scope) {
        Ok(checked) => checked,
        Err(Failure::Refused(fault)) => return Err(fault),
        Err(Failure::Unsure) => return Ok(None),
    };
    let wanted = if purpose == Purpose::Rule { Type::Bool } else { Type::String };
    if term.ty != wanted {
        return Err(faults::wrong_result(&term.ty, &wanted));
    }
    literals::check(&term, scope.release)?;
    Ok(Some(Compiled { term, scope, uses_old_self }))
}

impl<'s> Compiled<'_, 's> {
    /// The most that one evaluation can cost, supposing that the values in `tiny` have size 1.
    pub fn estimate(&self, tiny: &[Shape<'s>]) -> Estimate<'s> {
        cost::estimate(&self.term, self.scope, tiny)
    }
}

#[cfg(test)]
mod tests;
