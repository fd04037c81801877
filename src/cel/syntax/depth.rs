//! Bounds the height of an expression's tree from its tokens. The parser limits only brackets,
//! and would overflow the stack on a long chain such as `a.b.c…` or `1 + 1 + …`.

use ::cel::parser::pratt_parser::{Lexer, TokenKind};

/// The server stops at 250 levels. The count here can be a little above the true height.
const MAX_HEIGHT: usize = 300;

/// What has been read inside one pair of brackets, since its last comma.
#[derive(Default)]
struct Level {
    conditionals: usize,
    /// Binary operators since the last `&&` or `||`, whose own chains are balanced.
    operators: usize,
    /// The height of the operand being read.
    operand: usize,
    tallest_operand: usize,
    height: usize,
}

impl Level {
    fn grow_operand(&mut self, inner: usize) {
        self.operand = self.operand.max(inner) + 1;
        self.tallest_operand = self.tallest_operand.max(self.operand);
    }

    fn measure(&mut self) -> usize {
        self.height = self.height.max(self.conditionals + self.operators + self.tallest_operand);
        self.height
    }
}

pub fn is_excessive(text: &str) -> bool {
    use TokenKind::*;
    if text.len() <= MAX_HEIGHT {
        return false;
    }
    let mut lexer = Lexer::new(text);
    let (mut level, mut outer) = (Level::default(), Vec::new());
    let mut previous = TokWhitespace;
    // Every token holds at least a byte.
    for _ in 0..text.len() {
        let token = lexer.lex().kind;
        match token {
            TokEnd => break,
            TokLeftParen | TokLeftBracket | TokLeftBrace => outer.push(std::mem::take(&mut level)),
            TokRightParen | TokRightBracket | TokRightBrace => {
                let inner = std::mem::replace(&mut level, outer.pop().unwrap_or_default());
                // A method's dot has been counted already.
                level.operand = level.operand.saturating_sub(usize::from(token == TokRightParen));
                level.grow_operand(inner.height);
            }
            TokDot | TokExclamation => level.grow_operand(0),
            TokComma => level = Level { height: level.height, ..Level::default() },
            TokQuestion if previous == TokDot => {}
            TokQuestion | TokColon | TokLogicalAnd | TokLogicalOr => {
                let conditionals = level.conditionals + usize::from(token == TokQuestion);
                level = Level { height: level.height, conditionals, ..Level::default() };
            }
            TokMinus | TokPlus | TokAsterisk | TokSlash | TokPercent | TokEqualEqual
            | TokExclamationEqual | TokLess | TokLessEqual | TokGreater | TokGreaterEqual
            | TokIn => (level.operators, level.operand) = (level.operators + 1, 0),
            _ => {}
        }
        if level.measure() + outer.len() > MAX_HEIGHT {
            return true;
        }
        previous = token;
    }
    false
}
