//! A template's text, cut into plain text and the tokens of each action.
//!
//! Upstream: src/text/template/parse/lex.go in Go.

use super::{Stop, Value};

const SPACE: [char; 4] = [' ', '\t', '\r', '\n'];

pub enum Piece<'a> {
    Text(&'a str),
    /// With the offset of its braces.
    Action(Vec<Token<'a>>, usize),
}

#[derive(Clone, Debug)]
pub enum Token<'a> {
    /// `.a.b`, or `.` with no keys.
    Field(Vec<&'a str>),
    /// `$name.a.b`.
    Variable(&'a str, Vec<&'a str>),
    /// A keyword or a function, and the keys after it.
    Word(&'a str, Vec<&'a str>),
    Literal(Value),
    Open,
    /// `).a.b`.
    Close(Vec<&'a str>),
    Pipe,
    Comma,
    Declare,
    Assign,
}

pub fn pieces(text: &str) -> Result<Vec<Piece<'_>>, Stop> {
    let (mut pieces, mut lexer) = (Vec::new(), Lexer { rest: text, start: 0 });
    while let Some((mut before, after)) = lexer.rest.split_once("{{") {
        lexer = Lexer { rest: after, start: text.len() - after.len() - 2 };
        if let Some(rest) = after.strip_prefix('-').and_then(|it| it.strip_prefix(SPACE)) {
            (before, lexer.rest) = (before.trim_end_matches(SPACE), rest);
        }
        pieces.push(Piece::Text(before));
        if lexer.rest.starts_with("/*") {
            lexer.comment()?;
        } else {
            pieces.push(Piece::Action(lexer.action()?, lexer.start));
        }
    }
    pieces.push(Piece::Text(lexer.rest));
    Ok(pieces)
}

struct Lexer<'a> {
    rest: &'a str,
    /// Where the action starts.
    start: usize,
}

impl<'a> Lexer<'a> {
    fn refuse(&self, reason: impl Into<String>) -> Stop {
        Stop::Syntax(reason.into(), self.start)
    }

    fn skip(&mut self, prefix: &str) -> bool {
        self.rest.strip_prefix(prefix).map(|rest| self.rest = rest).is_some()
    }

    fn take_while(&mut self, is_wanted: impl Fn(char) -> bool) -> &'a str {
        let (taken, rest) =
            self.rest.split_at(self.rest.find(|c| !is_wanted(c)).unwrap_or(self.rest.len()));
        self.rest = rest;
        taken
    }

    /// Passes over spaces, and over the action's end if that comes next.
    fn ends(&mut self) -> bool {
        let has_space = !self.take_while(|c| SPACE.contains(&c)).is_empty();
        if has_space && self.skip("-}}") {
            self.rest = self.rest.trim_start_matches(SPACE);
            return true;
        }
        self.skip("}}")
    }

    fn comment(&mut self) -> Result<(), Stop> {
        let end = self.rest[2..].split_once("*/");
        self.rest = end.ok_or_else(|| self.refuse("a comment is not closed"))?.1;
        if self.ends() { Ok(()) } else { Err(self.refuse("a comment must be followed by `}}`")) }
    }

    fn action(&mut self) -> Result<Vec<Token<'a>>, Stop> {
        let mut tokens = Vec::new();
        while !self.ends() {
            tokens.push(self.token()?);
        }
        Ok(tokens)
    }

    fn token(&mut self) -> Result<Token<'a>, Stop> {
        let signs = [
            ("(", Token::Open),
            ("|", Token::Pipe),
            (",", Token::Comma),
            (":=", Token::Declare),
            ("=", Token::Assign),
        ];
        if let Some((_, token)) = signs.into_iter().find(|(sign, _)| self.skip(sign)) {
            return Ok(token);
        }
        let mut ahead = self.rest.chars();
        match (ahead.next(), ahead.next()) {
            (None, _) => Err(self.refuse("`{{` has no `}}`")),
            (Some('"'), _) => self.quoted(),
            (Some('`'), _) => {
                let end = self.rest[1..].split_once('`');
                let (text, rest) = end.ok_or_else(|| self.refuse("a string is not closed"))?;
                self.rest = rest;
                Ok(Token::Literal(text.into()))
            }
            (Some('\''), _) => self.character(),
            (Some('0'..='9' | '-' | '+'), _) | (Some('.'), Some('0'..='9')) => self.number(),
            (Some('.'), Some(next)) if is_letter(next) => Ok(Token::Field(self.keys()?)),
            (Some('.'), _) => {
                self.skip(".");
                Ok(Token::Field(Vec::new()))
            }
            (Some(')'), _) => {
                self.skip(")");
                Ok(Token::Close(if self.rest.starts_with('.') { self.keys()? } else { Vec::new() }))
            }
            (Some('$'), _) => {
                self.skip("$");
                Ok(Token::Variable(self.take_while(is_letter), self.keys()?))
            }
            (Some(first), _) if is_letter(first) => Ok(match self.take_while(is_letter) {
                "true" => Token::Literal(Value::Bool(true)),
                "false" => Token::Literal(Value::Bool(false)),
                "nil" => Token::Literal(Value::Nil),
                word => Token::Word(word, self.keys()?),
            }),
            (Some(other), _) => Err(self.refuse(format!("`{other}` cannot stand in an action"))),
        }
    }

    fn keys(&mut self) -> Result<Vec<&'a str>, Stop> {
        let mut keys = Vec::new();
        while self.skip(".") {
            let key = self.take_while(is_letter);
            if !key.starts_with(|c: char| !c.is_ascii_digit()) {
                return Err(self.refuse("a name must follow `.`; any other key needs `index`"));
            }
            keys.push(key);
        }
        match self.rest.chars().next() {
            Some(next) if !SPACE.contains(&next) && !",|:=()}".contains(next) => {
                Err(self
                    .refuse(format!("`{next}` cannot stand in a name; such a key needs `index`")))
            }
            _ => Ok(keys),
        }
    }

    fn number(&mut self) -> Result<Token<'a>, Stop> {
        let text = self.take_while(|c| is_letter(c) || "+-.".contains(c));
        let digits = text.trim_start_matches(['+', '-']);
        if !digits.starts_with(|c: char| c.is_ascii_digit() || c == '.') {
            return Err(self.refuse("a `-` that trims needs a space between it and the action"));
        }
        let is_octal = digits.len() > 1 && digits.starts_with('0') && !digits.contains('.');
        match (text.parse(), text.parse()) {
            _ if is_octal => Err(Stop::Unsupported),
            (Ok(whole), _) => Ok(Token::Literal(Value::Int(whole))),
            (_, Ok(fraction)) => Ok(Token::Literal(Value::Float(fraction))),
            _ => Err(Stop::Unsupported),
        }
    }

    fn character(&self) -> Result<Token<'a>, Stop> {
        let inside = self.rest[1..].split('\'').next().unwrap_or_default();
        if inside.chars().count() == 1 || inside.starts_with('\\') {
            return Err(Stop::Unsupported);
        }
        Err(self.refuse("a string needs double quotes"))
    }

    fn quoted(&mut self) -> Result<Token<'a>, Stop> {
        let (mut text, mut rest) = (String::new(), self.rest[1..].chars());
        loop {
            text.push(match rest.next() {
                None | Some('\n') => return Err(self.refuse("a string is not closed")),
                Some('"') => break,
                Some('\\') => match rest.next() {
                    Some('n') => '\n',
                    Some('t') => '\t',
                    Some('r') => '\r',
                    Some(same @ ('"' | '\\')) => same,
                    Some('a' | 'b' | 'f' | 'v' | 'x' | 'u' | 'U' | '0'..='7') => {
                        return Err(Stop::Unsupported);
                    }
                    _ => return Err(self.refuse("a string has an unknown escape; double the `\\`")),
                },
                Some(other) => other,
            });
        }
        self.rest = rest.as_str();
        Ok(Token::Literal(text.into()))
    }
}

fn is_letter(character: char) -> bool {
    character == '_' || character.is_alphanumeric()
}
