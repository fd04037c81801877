//! A template's actions as a tree.
//!
//! Upstream: src/text/template/parse/parse.go in Go.

use super::lex::{Piece, Token, pieces};
use super::{Stop, Value};

const MAX_BYTES: usize = 1 << 20;
const MAX_DEPTH: usize = 50;

pub struct Template {
    pub(super) body: Vec<Statement>,
    /// Each function that it names, with the offset of the action. Go refuses one that it lacks.
    pub functions: Vec<(String, usize)>,
    pub variables: Variables,
}

/// The names of a template's variables, in whichever scope.
#[derive(Default)]
pub struct Variables {
    pub declared: Vec<String>,
    pub read: Vec<String>,
}

pub(super) enum Statement {
    Text(String),
    Print(Pipeline),
    If(Block),
    With(Block),
    Range(Block),
    Break,
    Continue,
}

pub(super) struct Block {
    pub head: Pipeline,
    pub body: Vec<Statement>,
    pub otherwise: Vec<Statement>,
}

#[derive(Default)]
pub(super) struct Pipeline {
    /// Those that take its value.
    pub variables: Vec<String>,
    /// Whether the variables exist already.
    pub assigns: bool,
    /// Each is a value, or a function and its arguments.
    pub commands: Vec<Vec<Operand>>,
}

pub(super) struct Operand {
    pub term: Term,
    pub keys: Vec<String>,
}

pub(super) enum Term {
    Dot,
    Variable(String),
    Function(String),
    Literal(Value),
    Group(Pipeline),
}

/// What ends a run of statements.
enum Closer<'a> {
    Nothing,
    End,
    /// With the tokens after the word.
    Else(Vec<Token<'a>>),
}

struct Parser<'a> {
    pieces: std::vec::IntoIter<Piece<'a>>,
    functions: Vec<(String, usize)>,
    variables: Variables,
    /// Where the latest action starts.
    offset: usize,
}

impl Template {
    pub fn parse(text: &str) -> Result<Self, Stop> {
        if text.len() > MAX_BYTES {
            return Err(Stop::Unsupported);
        }
        let mut parser = Parser {
            pieces: pieces(text)?.into_iter(),
            functions: Vec::new(),
            variables: Variables::default(),
            offset: 0,
        };
        match parser.statements(0)? {
            (body, Closer::Nothing) => {
                Ok(Self { body, functions: parser.functions, variables: parser.variables })
            }
            _ => Err(parser.refuse("this belongs to no `if`, `with` or `range`")),
        }
    }
}

impl<'a> Parser<'a> {
    fn refuse(&self, reason: &str) -> Stop {
        Stop::Syntax(reason.into(), self.offset)
    }

    fn statements(&mut self, depth: usize) -> Result<(Vec<Statement>, Closer<'a>), Stop> {
        let mut body = Vec::new();
        while let Some(piece) = self.pieces.next() {
            let tokens = match piece {
                Piece::Text("") => continue,
                Piece::Text(text) => {
                    body.push(Statement::Text(text.into()));
                    continue;
                }
                Piece::Action(tokens, offset) => {
                    self.offset = offset;
                    tokens
                }
            };
            match tokens.as_slice() {
                [Token::Word("end", _)] => return Ok((body, Closer::End)),
                [Token::Word("else", _), rest @ ..] => {
                    return Ok((body, Closer::Else(rest.to_vec())));
                }
                _ => body.push(self.statement(&tokens, depth)?),
            }
        }
        Ok((body, Closer::Nothing))
    }

    fn statement(&mut self, tokens: &[Token<'a>], depth: usize) -> Result<Statement, Stop> {
        Ok(match tokens {
            [Token::Word("if", _), head @ ..] => Statement::If(self.block(head, depth + 1)?),
            [Token::Word("with", _), head @ ..] => Statement::With(self.block(head, depth + 1)?),
            [Token::Word("range", _), head @ ..] => Statement::Range(self.block(head, depth + 1)?),
            [Token::Word("break", _)] => Statement::Break,
            [Token::Word("continue", _)] => Statement::Continue,
            [Token::Word("define" | "template" | "block", _), ..] => return Err(Stop::Unsupported),
            _ => Statement::Print(self.whole_pipeline(tokens, depth)?),
        })
    }

    fn block(&mut self, head: &[Token<'a>], depth: usize) -> Result<Block, Stop> {
        let (start, head) = (self.offset, self.whole_pipeline(head, depth)?);
        let (body, end) = self.statements(depth)?;
        let (otherwise, end) = match end {
            Closer::Else(rest) => match rest.first() {
                None => self.statements(depth)?,
                // The inner block's `end` closes this one too.
                Some(Token::Word("if" | "with", _)) => {
                    (vec![self.statement(&rest, depth)?], Closer::End)
                }
                Some(_) => return Err(self.refuse("only `if` or `with` can follow `else`")),
            },
            other => (Vec::new(), other),
        };
        match end {
            Closer::End => Ok(Block { head, body, otherwise }),
            Closer::Else(_) => Err(self.refuse("a block has a second `else`")),
            Closer::Nothing => Err(Stop::Syntax("this has no `{{ end }}`".into(), start)),
        }
    }

    fn whole_pipeline(&mut self, mut tokens: &[Token<'a>], depth: usize) -> Result<Pipeline, Stop> {
        let pipeline = self.pipeline(&mut tokens, depth)?;
        if tokens.is_empty() { Ok(pipeline) } else { Err(self.refuse("`)` has no `(`")) }
    }

    /// Reads up to a closing parenthesis or the end.
    fn pipeline(&mut self, tokens: &mut &[Token<'a>], depth: usize) -> Result<Pipeline, Stop> {
        use Token::{Assign, Comma, Declare, Variable};
        if depth > MAX_DEPTH {
            return Err(Stop::Unsupported);
        }
        let (variables, assigns, rest) = match *tokens {
            [Variable(name, _), sign @ (Declare | Assign), rest @ ..] => {
                (vec![name.to_string()], matches!(sign, Assign), rest)
            }
            [Variable(key, _), Comma, Variable(item, _), sign @ (Declare | Assign), rest @ ..] => {
                (vec![key.to_string(), item.to_string()], matches!(sign, Assign), rest)
            }
            rest => (Vec::new(), false, rest),
        };
        *tokens = rest;
        self.variables.declared.extend_from_slice(&variables);
        let mut commands = Vec::new();
        while !matches!(tokens, [] | [Token::Close(_), ..]) {
            let mut command = Vec::new();
            while let Some(operand) = self.operand(tokens, depth)? {
                command.push(operand);
            }
            if command.is_empty() {
                return Err(self.refuse("nothing stands before `|`"));
            }
            commands.push(command);
            if let [Token::Pipe, rest @ ..] = tokens {
                *tokens = rest;
            }
        }
        if commands.is_empty() {
            return Err(self.refuse("a value is missing"));
        }
        Ok(Pipeline { variables, assigns, commands })
    }

    fn operand(
        &mut self,
        tokens: &mut &[Token<'a>],
        depth: usize,
    ) -> Result<Option<Operand>, Stop> {
        let (first, mut rest) = match *tokens {
            [] | [Token::Pipe | Token::Close(_), ..] => return Ok(None),
            [first, rest @ ..] => (first, rest),
        };
        let (term, keys) = match first {
            Token::Field(keys) => (Term::Dot, keys.as_slice()),
            Token::Variable(name, keys) => {
                self.variables.read.push(name.to_string());
                (Term::Variable(name.to_string()), keys.as_slice())
            }
            Token::Word(name, keys) => {
                self.functions.push((name.to_string(), self.offset));
                (Term::Function(name.to_string()), keys.as_slice())
            }
            Token::Literal(value) => (Term::Literal(value.clone()), &[][..]),
            Token::Open => {
                let inner = self.pipeline(&mut rest, depth + 1)?;
                let [Token::Close(keys), after @ ..] = rest else {
                    return Err(self.refuse("`(` has no `)`"));
                };
                rest = after;
                (Term::Group(inner), keys.as_slice())
            }
            _ => {
                return Err(
                    self.refuse("`,`, `=` and `:=` can only follow a variable; compare with `eq`")
                );
            }
        };
        *tokens = rest;
        Ok(Some(Operand { term, keys: keys.iter().map(|key| key.to_string()).collect() }))
    }
}
