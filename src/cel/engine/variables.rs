//! A policy's `variables`. Each is computed when it is first read, so an error counts only there.
//!
//! Upstream: k8s.io/apiserver/pkg/admission/plugin/cel/composition.go.

use std::cell::{Cell, RefCell};

use super::{Outcome, Program, Run, Stop, Touch};

/// Variables that read variables are followed no deeper, which bounds the stack.
const MAX_DEPTH: usize = 32;

#[derive(Debug)]
pub struct Variable {
    pub name: String,
    pub program: &'static Result<Program, String>,
}

/// A variable's value, with the field that was read last for it.
type Computed<'a> = (Outcome<'a>, Option<Touch<'a>>);

#[derive(Default)]
pub struct Variables<'a> {
    declared: &'a [Variable],
    /// The values of the environment's own variables.
    arguments: &'a [Outcome<'a>],
    computed: RefCell<Vec<Option<Computed<'a>>>>,
    depth: Cell<usize>,
}

impl<'a> Variables<'a> {
    pub fn new(declared: &'a [Variable], arguments: &'a [Outcome<'a>]) -> Self {
        Self { declared, arguments, ..Self::default() }
    }
}

impl<'a> Run<'a> {
    /// Evaluates one of a policy's expressions, under a cost limit of its own.
    pub fn expression(&self, program: &'a Result<Program, String>) -> Outcome<'a> {
        let program = program.as_ref().map_err(|reason| Stop::Unsupported(reason))?;
        self.with_own_cost(|| program.evaluate(self.variables.arguments, self))
    }

    pub(super) fn variable(&self, name: &str) -> Outcome<'a> {
        let Variables { declared, computed, depth, .. } = &self.variables;
        self.work(declared.len() / 8)?;
        let Some(position) = declared.iter().position(|variable| variable.name == name) else {
            return Err(Stop::Unsupported("it reads a variable that the policy lacks"));
        };
        computed.borrow_mut().resize(declared.len(), None);
        if let Some((value, touch)) = computed.borrow()[position] {
            self.set_last_touch(touch.or(self.last_touch()));
            return value;
        }
        if depth.get() == MAX_DEPTH {
            return Err(Stop::Unsupported("its variables nest too deeply"));
        }
        let before = self.last_touch();
        self.set_last_touch(None);
        depth.set(depth.get() + 1);
        let value = self.expression(declared[position].program);
        depth.set(depth.get() - 1);
        computed.borrow_mut()[position] = Some((value, self.last_touch()));
        self.set_last_touch(self.last_touch().or(before));
        value
    }
}
