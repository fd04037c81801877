//! The tokens of a query.
//!
//! Upstream: lexer.go.

use crate::apiserver::admission::kyverno::value::Value;

/// Of two that start alike, the longer comes first.
const SYMBOLS: [&str; 24] = [
    "[?", "[]", "||", "&&", "==", "!=", "<=", ">=", "<", ">", "!", "&", "|", ".", "*", ",", ":",
    "@", "(", ")", "[", "]", "{", "}",
];

#[derive(Clone, Debug)]
pub enum Token {
    Symbol(&'static str),
    Name(String),
    Number(i64),
    Literal(Value),
}

pub fn tokens(query: &str) -> Option<Vec<Token>> {
    let (mut tokens, mut rest) = (Vec::new(), query.trim_start());
    while let Some(first) = rest.chars().next() {
        let word_end = |is_part: fn(char) -> bool| {
            rest[1..].find(|c| !is_part(c)).map_or(rest.len(), |at| at + 1)
        };
        let (token, end) = match first {
            'a'..='z' | 'A'..='Z' | '_' => {
                let end = word_end(|c| c.is_ascii_alphanumeric() || c == '_');
                (Token::Name(rest[..end].into()), end)
            }
            '0'..='9' | '-' => {
                let end = word_end(|c| c.is_ascii_digit());
                (Token::Number(rest[..end].parse().ok()?), end)
            }
            '"' | '\'' | '`' => {
                let end = closing(rest, first)? + 1;
                (quoted(&rest[..end], first)?, end)
            }
            _ => {
                let symbol = SYMBOLS.into_iter().find(|symbol| rest.starts_with(symbol))?;
                (Token::Symbol(symbol), symbol.len())
            }
        };
        tokens.push(token);
        rest = rest[end..].trim_start();
    }
    Some(tokens)
}

/// Where the quote that opens a text is closed. In a raw string, only a quote can be escaped.
fn closing(text: &str, quote: char) -> Option<usize> {
    let mut characters = text.char_indices().skip(1).peekable();
    while let Some((offset, character)) = characters.next() {
        if character == quote {
            return Some(offset);
        }
        if character == '\\' {
            characters.next_if(|(_, next)| quote != '\'' || *next == quote);
        }
    }
    None
}

fn quoted(text: &str, quote: char) -> Option<Token> {
    let inside = &text[1..text.len() - 1];
    Some(match quote {
        '"' => Token::Name(serde_json::from_str(text).ok()?),
        '\'' => Token::Literal(inside.replace("\\'", "'").as_str().into()),
        _ => Token::Literal(Value::from_json(&inside.replace("\\`", "`"))?),
    })
}
