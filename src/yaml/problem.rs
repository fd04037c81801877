//! Why a document cannot be read. `explain` puts it in words.

use granit_parser::ErrorKind;

use crate::source::Span;

pub(super) type Read<T> = Result<T, Box<Problem>>;

#[derive(Debug)]
pub(super) struct Problem {
    pub span: Span,
    pub cause: Cause,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Cause {
    /// A quick reader has met something that it leaves to the general parser.
    Unusual,
    Grammar(ErrorKind),
    Limit(Limit),

    ControlCharacter(char),
    Tab,
    NonBreakingSpace,
    CurlyQuote,
    ByteOrderMark,
    NotUtf8,
    ConflictMarker,
    Fence,
    SlashComment,
    Template,
    BadSeparator,
    Directive,

    ReservedStart(char),
    ColonInValue,
    KeyBelowValue,
    MissingColon,
    LongKey,
    MisplacedDash,
    UnclosedQuote,
    TextAfterQuote,
    BadEscape,
    BadBlockHeader,
    OutdentedBlockLine,
    UnclosedBracket,
    MissingComma,

    NotFinite,
    NullKey,
    HugeKey,
    CollectionKey,
    BadAnchorName,
    UnknownAnchor,
    RecursiveAlias,
    MergeOfNonMap,
    BadTag,
    TagMismatch,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Limit {
    DocumentSize,
    Depth,
    Nodes,
    Aliases,
}

impl Cause {
    #[cold]
    pub fn at(self, span: Span) -> Box<Problem> {
        Box::new(Problem { span, cause: self })
    }

    /// Points at one character. `explain` widens the span to hold it.
    #[cold]
    pub fn at_offset(self, offset: usize) -> Box<Problem> {
        self.at(Span::new(offset, offset))
    }
}
