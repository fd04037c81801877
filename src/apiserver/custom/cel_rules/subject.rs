//! One rule, and the value that it is about.

use crate::cel::engine::{Outcome, Program, Run, Stop, View};
use crate::schema::Validation;
use crate::tree::Node;

#[derive(Clone, Copy)]
pub struct Subject<'a> {
    pub rule: &'a Validation,
    pub view: View<'a>,
    /// The value's earlier self, in an update.
    pub old: Option<Node<'a>>,
}

impl<'a> Subject<'a> {
    /// Evaluates the rule, or its `messageExpression`, with `self` and `oldSelf` bound.
    pub fn evaluate(self, program: &'a Program, run: &Run<'a>) -> Outcome<'a> {
        let read_old = |node| View { node, ..self.view }.read(run);
        let old = match self.old {
            _ if !program.uses_old_self => Err(Stop::Unknown),
            old if self.rule.optional_old_self => {
                old.map(read_old).transpose().map(|old| run.optional(old))
            }
            old => old.map_or(Err(Stop::Unknown), read_old),
        };
        program.evaluate(&[old, self.view.read(run)], run)
    }
}
