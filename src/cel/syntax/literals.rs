//! The literals on which the crate's parser and the server's disagree.
//!
//! Upstream: github.com/google/cel-go/parser/parser.go and
//! github.com/google/cel-go/parser/unescape.go.

use std::borrow::Cow;

use ::cel::parser::pratt_parser::TokenKind;

use super::{SyntaxError, tokens};

/// Refuses `0X1F` and `rb'x'`, which only the crate takes, and blanks the comma of `[,]` and `{,}`,
/// which only the server takes. No position moves.
pub fn reconcile(text: &str) -> Result<Cow<'_, str>, SyntaxError> {
    use TokenKind::*;
    let mut reconciled = Cow::Borrowed(text);
    let (mut before_last, mut last) = (None, None);
    for token in tokens(text) {
        let word = text.get(token.start..token.end).unwrap_or_default();
        let refuse = |message| Err(SyntaxError::at(text, token.start, message));
        match (before_last, last, token.kind) {
            (.., TokInt | TokUint) if word.starts_with("0X") => {
                return refuse("a hexadecimal number starts with `0x`, in lower case");
            }
            (.., TokBytes) if word.starts_with(['r', 'R']) => {
                return refuse("raw bytes start with `br`, not `rb`");
            }
            (Some((TokLeftBracket, _)), Some((TokComma, comma)), TokRightBracket)
            | (Some((TokLeftBrace, _)), Some((TokComma, comma)), TokRightBrace) => {
                reconciled.to_mut().replace_range(comma..=comma, " ");
            }
            _ => {}
        }
        (before_last, last) = (last, Some((token.kind, token.start)));
    }
    Ok(reconciled)
}
