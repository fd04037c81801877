//! Compiles a translated pattern to instructions over whole characters.
//!
//! Upstream: src/regexp/syntax/compile.go in Go.

use foldhash::HashMap;
use regex_syntax::ParserBuilder;
use regex_syntax::hir::{self, Hir, HirKind, Look, Repetition};

use super::small::Small;
use super::translate::{MAX_DEPTH, Translation};

#[derive(Debug)]
pub struct Regex {
    pub(super) instructions: Vec<Instruction>,
    pub(super) classes: Vec<Class>,
    pub(super) entry: u32,
    /// Whether a match can start only where the text does.
    pub(super) is_anchored: bool,
    pub(super) small: Option<Small>,
    size: usize,
}

/// Each test names the instruction that follows it.
#[derive(Clone, Copy, Debug)]
pub(super) enum Instruction {
    Char(char, u32),
    Class(u32, u32),
    Look(Look, u32),
    /// Goes both ways, and prefers the first.
    Split(u32, u32),
    Match,
}

#[derive(Debug)]
pub(super) struct Class {
    /// A bit for each ASCII member.
    ascii: u128,
    ranges: Box<[(char, char)]>,
}

impl Regex {
    pub(super) fn new(translation: &Translation) -> Option<Self> {
        let mut parser = ParserBuilder::new().nest_limit(4 * MAX_DEPTH as u32).build();
        let tree = parser.parse(&translation.text).ok()?;
        let mut compiler = Compiler::default();
        let end = compiler.push(Instruction::Match);
        let entry = compiler.emit(&tree, end);
        let regex = Self {
            small: None,
            instructions: compiler.instructions,
            classes: compiler.classes,
            entry,
            is_anchored: tree.properties().look_set_prefix().contains(Look::Start),
            size: translation.size,
        };
        Some(Self { small: Small::of(&regex), ..regex })
    }

    /// The effort of compiling it, in steps. It is at least the number of instructions.
    pub fn size(&self) -> usize {
        self.size
    }

    pub(super) fn bytes(&self) -> usize {
        let of_class = |class: &Class| size_of::<Class>() + size_of_val(&*class.ranges);
        self.instructions.capacity() * size_of::<Instruction>()
            + self.classes.iter().map(of_class).sum::<usize>()
            + self.small.as_ref().map_or(0, Small::bytes)
    }
}

impl Class {
    fn new(class: &hir::Class) -> Self {
        let ranges: Box<[_]> = match class {
            hir::Class::Unicode(class) => class.iter().map(|r| (r.start(), r.end())).collect(),
            hir::Class::Bytes(class) => {
                class.iter().map(|r| (r.start().into(), r.end().into())).collect()
            }
        };
        let ascii = ranges.iter().flat_map(|(low, high)| *low..=(*high).min('\x7F'));
        Self { ascii: ascii.fold(0, |bits, member| bits | 1 << u32::from(member)), ranges }
    }

    #[inline]
    pub fn contains(&self, c: char) -> bool {
        if c.is_ascii() {
            return self.ascii >> u32::from(c) & 1 == 1;
        }
        let at = self.ranges.partition_point(|(_, high)| *high < c);
        self.ranges.get(at).is_some_and(|(low, _)| *low <= c)
    }
}

#[derive(Default)]
struct Compiler {
    instructions: Vec<Instruction>,
    classes: Vec<Class>,
    /// All copies of a repeated class share one table.
    numbers: HashMap<*const hir::Class, u32>,
}

impl Compiler {
    fn push(&mut self, instruction: Instruction) -> u32 {
        self.instructions.push(instruction);
        self.instructions.len() as u32 - 1
    }

    /// Emits what matches `tree` and goes on to `next`, and gives its first instruction.
    fn emit(&mut self, tree: &Hir, next: u32) -> u32 {
        match tree.kind() {
            HirKind::Empty => next,
            HirKind::Literal(literal) => {
                let text = String::from_utf8_lossy(&literal.0);
                text.chars().rfold(next, |next, c| self.push(Instruction::Char(c, next)))
            }
            HirKind::Class(class) => {
                let number = *self.numbers.entry(class).or_insert_with(|| {
                    self.classes.push(Class::new(class));
                    self.classes.len() as u32 - 1
                });
                self.push(Instruction::Class(number, next))
            }
            HirKind::Look(look) => self.push(Instruction::Look(*look, next)),
            HirKind::Repetition(repetition) => self.repeat(repetition, next),
            HirKind::Capture(group) => self.emit(&group.sub, next),
            HirKind::Concat(parts) => parts.iter().rfold(next, |next, part| self.emit(part, next)),
            HirKind::Alternation(choices) => {
                let entries: Vec<_> = choices.iter().map(|one| self.emit(one, next)).collect();
                let split = |later, earlier| self.push(Instruction::Split(earlier, later));
                entries.into_iter().rev().reduce(split).unwrap_or(next)
            }
        }
    }

    fn repeat(&mut self, repetition: &Repetition, next: u32) -> u32 {
        let Repetition { min, max, greedy, ref sub } = *repetition;
        let or_leave = |body| {
            if greedy { Instruction::Split(body, next) } else { Instruction::Split(next, body) }
        };
        let mut entry = next;
        let mut required = min;
        if let Some(max) = max {
            for _ in min..max {
                let body = self.emit(sub, entry);
                entry = self.push(or_leave(body));
            }
        } else {
            // `x*` is `(x+)?`, which gives Go's preferences where `x` can be empty.
            let again = self.push(Instruction::Match);
            let body = self.emit(sub, again);
            self.instructions[again as usize] = or_leave(body);
            entry = if min == 0 { self.push(or_leave(body)) } else { body };
            required = min.saturating_sub(1);
        }
        (0..required).fold(entry, |next, _| self.emit(sub, next))
    }
}
