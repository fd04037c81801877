//! From tokens to a tree, by the binding power of each operator.
//!
//! Upstream: parser.go.

use std::sync::Arc;

use super::lexer::Token;
use crate::apiserver::admission::kyverno::value::Value;

/// A tree is walked recursively, so one with more levels than this is not built.
const MAX_DEPTH: usize = 200;
/// An operator that binds less than this ends a projection.
const ENDS_PROJECTION: u8 = 10;

#[derive(Debug)]
pub enum Expr {
    Current,
    Literal(Value),
    Field(Arc<str>),
    Index(i64),
    Slice([Option<i64>; 3]),
    /// The second of the first's value.
    Then(Box<[Expr; 2]>),
    /// `|`, `||`, `&&` or a comparison.
    Binary(&'static str, Box<[Expr; 2]>),
    Not(Box<Expr>),
    Flatten(Box<Expr>),
    /// The values of a map.
    Values(Box<Expr>),
    /// The items of the first for which the second holds.
    Filter(Box<[Expr; 2]>),
    /// The second of each item of the first, without nulls.
    Project(Box<[Expr; 2]>),
    List(Vec<Expr>),
    Map(Vec<(Arc<str>, Expr)>),
    Call(Arc<str>, Vec<Expr>),
    /// `&expression`, which a function evaluates itself.
    Reference(Box<Expr>),
}

pub fn parse(tokens: Vec<Token>) -> Option<Expr> {
    let mut parser = Parser { tokens, next: 0, depth: 0 };
    let tree = parser.expression(0)?;
    (parser.next == parser.tokens.len()).then_some(tree)
}

fn binding_power(symbol: &str) -> u8 {
    match symbol {
        "|" => 1,
        "||" => 2,
        "&&" => 3,
        "==" | "!=" | "<" | "<=" | ">" | ">=" => 5,
        "[]" => 9,
        "*" => 20,
        "[?" => 21,
        "." => 40,
        "!" => 45,
        "{" => 50,
        "[" => 55,
        "(" => 60,
        _ => 0,
    }
}

struct Parser {
    tokens: Vec<Token>,
    next: usize,
    depth: usize,
}

impl Parser {
    /// The symbol that lies this far ahead, or else an empty one.
    fn peek(&self, ahead: usize) -> &'static str {
        if let Some(Token::Symbol(symbol)) = self.tokens.get(self.next + ahead) {
            symbol
        } else {
            ""
        }
    }

    fn take(&mut self) -> Option<Token> {
        self.next += 1;
        self.tokens.get(self.next - 1).cloned()
    }

    fn skip(&mut self, symbol: &str) -> bool {
        let is_next = self.peek(0) == symbol;
        self.next += usize::from(is_next);
        is_next
    }

    fn expect(&mut self, symbol: &str) -> Option<()> {
        self.skip(symbol).then_some(())
    }

    fn descend(&mut self) -> Option<()> {
        self.depth += 1;
        (self.depth <= MAX_DEPTH).then_some(())
    }

    fn expression(&mut self, power: u8) -> Option<Expr> {
        let outer = self.depth;
        self.descend()?;
        let mut left = self.prefix()?;
        while power < binding_power(self.peek(0)) {
            self.descend()?;
            let Token::Symbol(symbol) = self.take()? else { return None };
            left = self.infix(symbol, left)?;
        }
        self.depth = outer;
        Some(left)
    }

    fn prefix(&mut self) -> Option<Expr> {
        Some(match self.take()? {
            Token::Literal(value) => Expr::Literal(value),
            Token::Name(name) => Expr::Field(name.into()),
            Token::Symbol("@") => Expr::Current,
            Token::Symbol("&") => Expr::Reference(self.expression(0)?.into()),
            Token::Symbol("!") => Expr::Not(self.expression(binding_power("!"))?.into()),
            Token::Symbol("*") => self.project(Expr::Values(Expr::Current.into()), "*")?,
            Token::Symbol("{") => self.map()?,
            Token::Symbol("[") if !self.has_subscript() => Expr::List(self.separated("]")?),
            Token::Symbol(symbol @ ("[" | "[?" | "[]")) => self.infix(symbol, Expr::Current)?,
            Token::Symbol("(") => {
                let inner = self.expression(0)?;
                self.expect(")")?;
                inner
            }
            _ => return None,
        })
    }

    fn has_subscript(&self) -> bool {
        matches!(self.tokens.get(self.next), Some(Token::Number(_) | Token::Symbol(":")))
            || (self.peek(0), self.peek(1)) == ("*", "]")
    }

    fn infix(&mut self, symbol: &'static str, left: Expr) -> Option<Expr> {
        Some(match (symbol, left) {
            (".", left) if self.skip("*") => self.project(Expr::Values(left.into()), ".")?,
            (".", left) => Expr::Then([left, self.after_dot(binding_power("."))?].into()),
            ("[]", left) => self.project(Expr::Flatten(left.into()), symbol)?,
            ("[?", left) => {
                let condition = self.expression(0)?;
                self.expect("]")?;
                self.project(Expr::Filter([left, condition].into()), symbol)?
            }
            ("[", left) => self.subscript(left)?,
            ("(", Expr::Field(name)) => Expr::Call(name, self.separated(")")?),
            (_, left) if binding_power(symbol) <= binding_power("==") => {
                Expr::Binary(symbol, [left, self.expression(binding_power(symbol))?].into())
            }
            _ => return None,
        })
    }

    fn subscript(&mut self, left: Expr) -> Option<Expr> {
        if self.skip("*") {
            self.expect("]")?;
            return self.project(left, "*");
        }
        let (mut parts, mut colons) = ([None; 3], 0);
        loop {
            match self.take()? {
                Token::Number(number) => *parts.get_mut(colons)? = Some(number),
                Token::Symbol(":") => colons += 1,
                Token::Symbol("]") if colons == 0 => {
                    return Some(Expr::Then([left, Expr::Index(parts[0]?)].into()));
                }
                Token::Symbol("]") => {
                    return self.project(Expr::Then([left, Expr::Slice(parts)].into()), "*");
                }
                _ => return None,
            }
        }
    }

    /// Reads what is applied to each item of `list`. `symbol` says how far that reaches.
    fn project(&mut self, list: Expr, symbol: &str) -> Option<Expr> {
        let each = match self.peek(0) {
            next if binding_power(next) < ENDS_PROJECTION => Expr::Current,
            "[" | "[?" => self.expression(binding_power(symbol))?,
            _ => {
                self.expect(".")?;
                self.after_dot(binding_power(symbol))?
            }
        };
        Some(Expr::Project([list, each].into()))
    }

    fn after_dot(&mut self, power: u8) -> Option<Expr> {
        if self.skip("[") {
            return Some(Expr::List(self.separated("]")?));
        }
        if self.skip("{") {
            return self.map();
        }
        let is_key = matches!(self.tokens.get(self.next)?, Token::Name(_) | Token::Symbol("*"));
        if is_key { self.expression(power) } else { None }
    }

    fn separated(&mut self, end: &str) -> Option<Vec<Expr>> {
        let mut items = Vec::new();
        while !self.skip(end) {
            items.push(self.expression(0)?);
            self.skip(",");
        }
        Some(items)
    }

    fn map(&mut self) -> Option<Expr> {
        let mut entries = Vec::new();
        while !self.skip("}") {
            let Token::Name(key) = self.take()? else { return None };
            self.expect(":")?;
            entries.push((key.into(), self.expression(0)?));
            self.skip(",");
        }
        Some(Expr::Map(entries))
    }
}
