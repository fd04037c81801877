//! The text of a rule to the `cel` crate's tree, with every macro expanded as cel-go expands it.
//!
//! Upstream: github.com/google/cel-go/parser/parser.go and
//! github.com/google/cel-go/parser/macro.go.

mod depth;
mod literals;
mod macros;

pub use ::cel::common::ast::{
    CallExpr, ComprehensionExpr, EntryExpr, Expr, IdedExpr, LiteralValue, operators,
};
use ::cel::parser::pratt_parser::{Lexer, Token, TokenKind};
use ::cel::parser::{ParseErrors, PrattParser};

/// The server's limit on an expression's length, in characters.
const MAX_LENGTH: usize = 100_000;
/// The server's limit on brackets inside brackets.
const MAX_NESTING: u16 = 250;

/// Why a text is not CEL.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct SyntaxError {
    pub message: String,
    /// The line and column in the expression, from 1.
    pub position: Option<(usize, usize)>,
    /// Whether the limit is crdlint's own, so that the server may accept the text.
    pub is_our_limit: bool,
}

impl SyntaxError {
    fn new(message: impl Into<String>) -> Self {
        Self { message: message.into(), position: None, is_our_limit: false }
    }

    fn at(text: &str, offset: usize, message: &str) -> Self {
        let lines = text[..offset].split('\n');
        let position = lines.enumerate().last().map(|(index, line)| (index + 1, line.len() + 1));
        Self { position, ..Self::new(message) }
    }
}

impl From<ParseErrors> for SyntaxError {
    fn from(errors: ParseErrors) -> Self {
        let Some(first) = errors.errors.first() else { return Self::new("it cannot be read") };
        let from_one = |number: isize| usize::try_from(number).ok().filter(|number| *number > 0);
        Self {
            message: first.msg.trim_start_matches("Syntax error: ").into(),
            position: from_one(first.pos.0).zip(from_one(first.pos.1)),
            is_our_limit: false,
        }
    }
}

/// Reads an expression. The tree is shallow enough to walk recursively. Its ids are not unique.
pub fn parse(text: &str) -> Result<IdedExpr, SyntaxError> {
    if text.len() > MAX_LENGTH && text.chars().count() > MAX_LENGTH {
        return Err(SyntaxError::new(format!("it is longer than {MAX_LENGTH} characters")));
    }
    if depth::is_excessive(text) {
        return Err(SyntaxError::new("it nests too deeply"));
    }
    let mut tree = PrattParser::new()
        .max_recursion_depth(MAX_NESTING)
        .enable_optional_syntax(true)
        .parse(&literals::reconcile(text)?)?;
    macros::refuse_short_exists_one(text)?;
    macros::expand(&mut tree)?;
    Ok(tree)
}

/// The tokens up to the first that is malformed, without spaces and comments.
fn tokens(text: &str) -> impl Iterator<Item = Token> {
    let mut lexer = Lexer::new(text);
    std::iter::repeat_with(move || lexer.lex())
        .take_while(|token| !matches!(token.kind, TokenKind::TokEnd | TokenKind::TokError))
        .filter(|token| !matches!(token.kind, TokenKind::TokWhitespace | TokenKind::TokComment))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_error_has_a_position() {
        assert_eq!(parse("self.a ==\n  )").unwrap_err().position, Some((2, 3)));
    }

    #[test]
    fn literals_are_those_of_the_server() {
        for text in ["0x1F", "br'x'", "[,]", "{ , }", "[[,], {,}]", "'0X1F [,]'", "[1,]"] {
            assert!(parse(text).is_ok(), "{text}");
        }
        for text in ["0X1F", "0X1Fu", "rb'x'", "Rb'x'", "[,1]", "[,,]", "a[,]", "f(,)"] {
            assert!(parse(text).is_err(), "{text}");
        }
        assert_eq!(parse("1 +\n 0X1").unwrap_err().position, Some((2, 2)));
    }

    #[test]
    fn long_chains_are_refused_without_exhausting_the_stack() {
        for link in [".a", "[0]", "+1", ".f()", "?1:a", "==a"] {
            assert!(parse(&format!("a{}", link.repeat(200))).is_ok(), "{link}");
            assert!(parse(&format!("a{}", link.repeat(20_000))).is_err(), "{link}");
        }
        assert!(parse(&"[".repeat(20_000)).is_err());
        assert!(parse(&format!("a{}", ".optMap(x, x)".repeat(60))).is_err());
    }

    #[test]
    fn logical_chains_may_be_long() {
        assert!(parse(&format!("a{}", " || self.b == 1".repeat(2_000))).is_ok());
    }

    #[test]
    fn two_variable_macros_become_comprehensions() {
        let Expr::Comprehension(all) = parse("self.all(k, v, k == v)").unwrap().expr else {
            panic!("not expanded");
        };
        assert_eq!((&*all.iter_var, all.iter_var2.as_deref()), ("k", Some("v")));
        assert!(parse("self.existsOne(k, v, true)").is_ok());
        assert!(parse("self.existsOne(k, k > 1)").is_err());
        assert!(parse("self.existsOne(k, (v), v in [1, 2])").is_ok());
        assert!(parse("self.existsOne((k), k in [1, 2])").is_err());
        assert!(parse("self.all(k, k, true)").is_err());
        assert!(parse("self.transformList(k, 1, true)").is_err());
    }
}
