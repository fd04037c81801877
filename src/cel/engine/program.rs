//! An expression in the form that is evaluated: names resolved, macros as loops, constants built.

use std::sync::{LazyLock, Mutex, PoisonError};

use foldhash::HashMap;

use super::Value;
use crate::cel::library::Function;
use crate::cel::{Environment, syntax};
use crate::schema::Validation;

#[derive(Debug)]
pub struct Program {
    pub(super) root: Op,
    pub uses_old_self: bool,
    /// The newest feature used: the minor release that brought it, and its name.
    pub needs: (u8, &'static str),
    /// The fields that the expression compares with their earlier selves.
    pub frozen: Vec<Frozen>,
}

/// `self.a.b == oldSelf.a.b`, or the same between two `has`.
#[derive(Debug, PartialEq, Eq)]
pub struct Frozen {
    pub path: Vec<&'static str>,
    pub presence_only: bool,
}

#[derive(Debug)]
pub(super) enum Op {
    Constant(Value<'static>),
    /// Counted from the innermost scope outwards.
    Variable(usize),
    /// One of a policy's `variables`.
    Lazy(&'static str),
    /// A variable or a function that only a cluster or a policy engine has, with its arguments.
    Undeclared(&'static str, Vec<Op>),
    Select(Box<Op>, Name, Access),
    Has(Box<Op>, Name),
    Index(Box<[Op; 2]>, Access),
    Not(Box<Op>),
    And(Vec<Op>),
    Or(Vec<Op>),
    Conditional(Box<[Op; 3]>),
    Equal(Box<[Op; 2]>),
    NotEqual(Box<[Op; 2]>),
    /// `in`, with a list of constant strings.
    OneOf(Box<Op>, Vec<&'static str>),
    Call {
        function: &'static Function,
        arguments: Vec<Op>,
        /// The server computes conversions of constants beforehand, at no cost.
        is_free: bool,
    },
    /// A function whose second argument is a constant pattern.
    Search(&'static Function, Vec<Op>),
    /// `or` and `orValue`, which evaluate their argument only for an empty optional.
    Otherwise {
        operands: Box<[Op; 2]>,
        unwraps: bool,
    },
    List(Vec<(Op, Access)>),
    Map(Vec<(Op, Op, Access)>),
    /// Evaluates the second with the first as a new variable.
    Bind(Box<[Op; 2]>),
    Loop(Box<Loop>),
}

/// A field's name, which is escaped in an object and not in a map.
#[derive(Debug)]
pub(super) struct Name {
    pub as_written: &'static str,
    pub unescaped: &'static str,
}

/// Whether a `?` is written: `a.?b`, `a[?b]`, `[?a]`, `{?a: b}`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Access {
    Plain,
    Optional,
}

#[derive(Debug)]
pub(super) struct Loop {
    pub kind: LoopKind,
    pub range: Op,
    pub has_two_variables: bool,
    pub filter: Option<Op>,
    pub body: Op,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum LoopKind {
    All,
    Exists,
    ExistsOne,
    List,
    /// Keeps each key, with the body as its value.
    MapValues,
    /// Merges the maps that the body gives.
    MapEntries,
    SortBy,
}

impl Program {
    /// A rule's program, or why it has none.
    pub fn of_rule(rule: &Validation) -> &'static Result<Self, String> {
        let compile = || Self::of(&rule.rule, Environment::Crd);
        let kept = *rule.compiled.get_or_init(|| compile());
        kept.downcast_ref().unwrap_or_else(compile)
    }

    /// Compiles a text, once in the life of the process. The error says why it cannot be evaluated.
    pub fn of(text: &str, environment: Environment) -> &'static Result<Self, String> {
        type Cache = HashMap<(Box<str>, Environment), &'static Result<Program, String>>;
        static CACHE: LazyLock<Mutex<Cache>> = LazyLock::new(Mutex::default);
        let mut cache = CACHE.lock().unwrap_or_else(PoisonError::into_inner);
        cache.entry((text.into(), environment)).or_insert_with(|| {
            let tree = syntax::parse(text).map_err(|error| format!("it is not valid CEL: {error}"));
            // The cache never forgets, so programs and their constants may as well be static.
            Box::leak(Box::new(tree.and_then(|tree| super::compile::compile(&tree, environment))))
        })
    }
}
