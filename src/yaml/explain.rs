//! Puts a reading problem in words: the cause, and the way out.
//!
//! The text may be a Secret's, and no tree says so yet, so a message quotes one character at most.

use std::sync::Arc;

use granit_parser::ErrorKind;

use super::characters::{CURLY_QUOTES, is_false_space};
use super::limits::{MAX_DEPTH, MAX_DOCUMENT_BYTES, MAX_KEY_CHARS, MAX_NODES, MIB};
use super::problem::{Cause, Limit, Problem};
use super::stream::BOM;
use super::{paste_artifacts, scan};
use crate::finding::{Finding, Location, Rule};
use crate::source::{Source, Span};

const QUOTE_IT: &str = "put the whole value in quotes";

impl Problem {
    pub fn explain(self, source: &Arc<Source>, document: Span) -> Finding {
        let text = &source.text[..document.end as usize];
        let is_limit = matches!(self.cause, Cause::Limit(_));
        let culprit = if is_limit { None } else { self.culprit(text, document.start as usize) };
        let Problem { span, cause } = culprit.map_or(self, |culprit| *culprit);
        let rule = if is_limit { Rule::LimitExceeded } else { Rule::YamlSyntax };
        let (message, help) = cause.words();
        Finding::error(rule, Location::new(source, visible(text, span)), message).help(help)
    }

    /// What a parser trips over is often only the effect of something near it.
    fn culprit(&self, text: &str, start: usize) -> Option<Box<Problem>> {
        if let Some(problem) = paste_artifacts::foreign_line(text, start) {
            return Some(problem);
        }
        let at = self.span.start as usize;
        let mut nearby = [None, None];
        for line in lines(text, start).take_while(|(line, _)| *line <= at) {
            nearby = [Some(line), nearby[0]];
        }
        let [here, before] = nearby;
        let found = |line: Option<(usize, &str)>, find: fn(&str) -> Option<(usize, Cause)>| {
            let (line, content) = line?;
            find(content).map(|(offset, cause)| cause.at_offset(line + offset))
        };
        match self.cause {
            Cause::ControlCharacter(_) | Cause::Tab | Cause::BadEscape | Cause::BadSeparator => {
                None
            }
            _ => found(here, false_space)
                .or_else(|| found(here, template))
                .or_else(|| found(here, curly_quote))
                .or_else(|| found(before, false_space))
                .or_else(|| found(here, slash_comment))
                .or_else(|| found(before, slash_comment))
                .or_else(|| found(lines(text, start).next(), slash_comment))
                .or_else(|| found(before.filter(|(_, line)| is_statement(line)), template)),
        }
    }
}

pub(super) fn lines(text: &str, start: usize) -> impl Iterator<Item = (usize, &str)> {
    text[start..]
        .split_inclusive('\n')
        .scan(start, |next, line| Some((std::mem::replace(next, *next + line.len()), line)))
}

fn false_space(line: &str) -> Option<(usize, Cause)> {
    if line.starts_with(BOM) {
        return Some((0, Cause::ByteOrderMark));
    }
    // Windows-1252's non-breaking space is no UTF-8.
    let (at, found) = line
        .char_indices()
        .find(|(_, found)| is_false_space(*found) || *found == char::REPLACEMENT_CHARACTER)?;
    let before = line[..at].trim_ascii();
    (matches!(before, "" | "-") || before.ends_with([':', '"', '\'', ']', '}', '|', '{', ',']))
        .then_some((at, paste_artifacts::lookalike_cause(found)?))
}

fn slash_comment(line: &str) -> Option<(usize, Cause)> {
    let content = line.trim_ascii_start();
    content.starts_with("// ").then_some((line.len() - content.len(), Cause::SlashComment))
}

fn is_statement(line: &str) -> bool {
    ["{{", "{%"].iter().any(|opener| line.trim_ascii_start().starts_with(opener))
}

fn template(line: &str) -> Option<(usize, Cause)> {
    let at = line.find("{{").or_else(|| line.find("{%"))?;
    (!line[..at].contains(['"', '\'', '#'])).then_some((at, Cause::Template))
}

fn curly_quote(line: &str) -> Option<(usize, Cause)> {
    let opens = |(at, _): &(usize, &str)| line[..*at].ends_with([' ', '[', '{', ',']);
    let closes = || line.trim_ascii_end().strip_suffix(CURLY_QUOTES).map(str::len);
    let at = line.match_indices(CURLY_QUOTES).find(opens).map(|(at, _)| at).or_else(closes)?;
    Some((at, Cause::CurlyQuote))
}

/// A span within one line of the text that holds at least one character, where there is one.
pub(super) fn visible(text: &str, span: Span) -> Span {
    let start = text.floor_char_boundary(span.start as usize);
    let end = (span.end as usize).max(start + 1).min(scan::line_end(text, start));
    Span::new(start, text.ceil_char_boundary(end))
}

impl Cause {
    pub(super) fn words(&self) -> (String, &'static str) {
        let (message, help) = match self {
            Self::Limit(limit) => return limit.words(),
            Self::ControlCharacter(found) => {
                let message =
                    format!("YAML does not allow the character U+{:04X}", u32::from(*found));
                return (message, "delete it, or write it as an escape in double quotes");
            }
            Self::ReservedStart(found @ (']' | '}')) => {
                return (format!("this `{found}` closes nothing"), "remove it, or quote the value");
            }
            Self::ReservedStart('`') => {
                ("an unquoted value cannot start with a backtick", QUOTE_IT)
            }
            Self::ReservedStart('?') => ("`?` needs quotes here", QUOTE_IT),
            Self::ReservedStart(found) => {
                return (format!("an unquoted value cannot start with `{found}`"), QUOTE_IT);
            }
            Self::LongKey => {
                let message = format!("a key cannot be longer than {MAX_KEY_CHARS} characters");
                return (message, "shorten it; if this is a value, put it in quotes");
            }
            Self::Grammar(kind) => grammar_words(kind),
            Self::Unusual => NOT_YAML,
            Self::Tab => ("YAML does not allow a tab here", "indent with spaces"),
            Self::NonBreakingSpace => (
                "this is a non-breaking or invisible space, which is read as text",
                "replace every such space in the file with an ordinary one",
            ),
            Self::CurlyQuote => {
                ("a curly quote is not read as a quote", "replace it with a straight quote")
            }
            Self::ByteOrderMark => (
                "this line starts with an invisible byte order mark",
                "delete it; it comes from joining files that were saved with one",
            ),
            Self::NotUtf8 => (
                "this character is not UTF-8; it may have been a non-breaking space or a curly quote",
                "type it again, and save the file as UTF-8",
            ),
            Self::Fence => {
                ("this is the fence of a Markdown code block", "remove the lines of backticks")
            }
            Self::SlashComment => {
                ("`//` starts no comment in JSON or YAML", "remove the line; in YAML, use `#`")
            }
            Self::ConflictMarker => (
                "the file holds an unresolved merge conflict",
                "keep one side, and remove the markers",
            ),
            Self::Template => (
                "this is a template expression, not YAML",
                "check the rendered output instead, or quote the value if the braces are meant as text",
            ),
            Self::BadSeparator => (
                "a line that starts with `---` separates documents, and can hold only a space and a comment",
                "move the rest to the next line; if this line belongs to a value, indent it",
            ),
            Self::Directive => ("kubectl cannot read `%` directives", "remove this line"),
            Self::ColonInValue => (
                "an unquoted value cannot hold `: ` or end with `:`",
                "put the whole value in quotes; if this is a key, start it on a line of its own",
            ),
            Self::KeyBelowValue => (
                "this key is read as part of the value on the line above",
                "line it up with its neighbours, or check that the key above ends with `: `",
            ),
            Self::MissingColon => (
                "this line is neither `key: value` nor a list item",
                "put a colon and a space after the key; if the line continues a value, indent it more",
            ),
            Self::MisplacedDash => (
                "a list item cannot start here",
                "start it on a line of its own and outside brackets, or quote the dash",
            ),
            Self::UnclosedQuote => ("this quote is never closed", "add the closing quote"),
            Self::TextAfterQuote => (
                "text follows the closing quote",
                "quote the whole value; inside it, write `\\\"` for a double quote or `''` for a single one",
            ),
            Self::BadEscape => (
                "this backslash starts no escape that Kubernetes knows",
                "double the backslash, or use single quotes, in which it is plain text",
            ),
            Self::BadBlockHeader => (
                "the text of a `|` or `>` block must start on the next line",
                "move it there, or put the whole value in quotes",
            ),
            Self::OutdentedBlockLine => (
                "this line is indented less than the first line of the block above",
                "indent it as far as that line, or line it up with the block's key",
            ),
            Self::UnclosedBracket => UNCLOSED_BRACKET,
            Self::MissingComma => MISSING_COMMA,
            Self::NotFinite => (
                "YAML reads this as infinity or not-a-number, which JSON cannot hold",
                "write a finite number, or put it in quotes",
            ),
            Self::NullKey => ("this key is empty or null", "write a key, or put it in quotes"),
            Self::HugeKey => {
                ("this key is read as an integer that is too large", "put it in quotes")
            }
            Self::CollectionKey => ("a map or a list cannot be a key", QUOTE_IT),
            Self::BadAnchorName => (
                "an anchor's name can hold only letters, digits, `-` and `_`",
                "rename it; if the `&` is meant as text, put the whole value in quotes",
            ),
            Self::UnknownAnchor => (
                "`*` starts an alias, but no anchor of this name comes before it in the document",
                "put the value in quotes if it is text; an anchor does not reach past `---`",
            ),
            Self::RecursiveAlias => {
                ("this alias lies inside its own anchor", "move it out of the anchored value")
            }
            Self::MergeOfNonMap => (
                "`<<` can merge only a map, or a list of maps written in place",
                "write `<<: *name` or `<<: [*one, *other]`, with anchors that are on maps",
            ),
            Self::BadTag => BAD_TAG,
            Self::TagMismatch => {
                ("the value does not fit its `!!` tag", "correct it, or remove the tag")
            }
        };
        (message.into(), help)
    }
}

type Words = (&'static str, &'static str);

const NOT_YAML: Words =
    ("this is not valid YAML", "check the indentation and the quotes up to here");
const UNCLOSED_BRACKET: Words = (
    "this bracket is never closed",
    "close it; if it is meant as text, put the whole value in quotes",
);
const MISSING_COMMA: Words = (
    "a comma or a closing bracket is missing before this",
    "add it, or put quotes around a value that holds punctuation",
);
const BAD_TAG: Words = ("`!` starts a tag, and this is not a valid one", QUOTE_IT);

fn grammar_words(kind: &ErrorKind) -> Words {
    use ErrorKind::*;
    match kind {
        ExpectedBlockMappingKey | SimpleKeyExpected => (
            "this does not line up with the keys before it",
            "indent it as far as its neighbours; if it is part of a value, quote the whole value",
        ),
        ExpectedBlockSequenceEntry => (
            "this does not line up with the list before it",
            "start a new item with `- `, or indent it as far as the keys of the item above",
        ),
        CommentInterceptedScalar => (
            "this comment ends the value, but the next line continues it",
            "line the next line up with its neighbours, or put the whole value in quotes",
        ),
        ExpectedFlowMappingSeparator | ExpectedFlowSequenceSeparator => MISSING_COMMA,
        UnclosedFlowCollection { .. } | MismatchedFlowCollectionEnd { .. } => UNCLOSED_BRACKET,
        ExpectedNodeContent
        | UnexpectedEofFlowSequence
        | UnexpectedEofFlowMapping
        | UnexpectedEofImplicitFlowMapping => {
            ("a value is missing here", "add one, or remove the extra comma")
        }
        UndeclaredTagHandle | MissingTagUri | InvalidTagTerminator | InvalidTagEscape => BAD_TAG,
        _ => NOT_YAML,
    }
}

impl Limit {
    fn words(self) -> (String, &'static str) {
        const SPLIT: &str = "split it into several documents with `---`";
        match self {
            Self::DocumentSize => {
                (format!("the document is larger than {} MiB", MAX_DOCUMENT_BYTES / MIB), SPLIT)
            }
            Self::Nodes => (format!("the document holds more than {MAX_NODES} values"), SPLIT),
            Self::Depth => (
                format!("values are nested more than {MAX_DEPTH} levels deep"),
                "flatten the data, or store it as a string",
            ),
            Self::Aliases => (
                "the aliases up to here expand to too much data".into(),
                "use fewer aliases of values that hold aliases themselves",
            ),
        }
    }
}
