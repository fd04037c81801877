//! Why a document cannot be read.

use crate::source::Span;

pub(super) struct Problem {
    pub span: Span,
    pub cause: Cause,
}

pub(super) enum Cause {
    Grammar(granit_parser::ErrorKind),
    NotFinite,
    NullKey,
    HugeKey,
    CollectionKey,
    MergeOfNonMap,
    RecursiveAlias,
    TagMismatch,
    TooDeep,
    TooManyNodes,
    TooManyAliasNodes,
}

impl Cause {
    pub fn at(self, span: Span) -> Box<Problem> {
        Box::new(Problem { span, cause: self })
    }
}

pub(super) type Read<T> = Result<T, Box<Problem>>;
