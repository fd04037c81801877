//! Matches a small pattern against ASCII text. Each instruction that waits for a character is a bit,
//! so that a step is a few operations on one word.

use regex_syntax::hir::Look;

use super::program::{Instruction, Regex};

/// A set of instructions, by their numbers among those that wait.
type Bits = u64;

/// The bit of the instruction that ends a match.
const MATCH: Bits = 1;

#[derive(Debug)]
pub(super) struct Small {
    /// For each character, the instructions that take it.
    takers: Box<[Bits; 128]>,
    /// For each instruction, what waits after it: within the text, and at its end.
    after: Vec<[Bits; 2]>,
    /// What waits before the first character, and the same two where a later match starts.
    first: Bits,
    later: [Bits; 2],
}

impl Small {
    /// `None` where the pattern is larger, or looks at more than the text's start and end.
    pub fn of(regex: &Regex) -> Option<Self> {
        let mut waiting = Vec::new();
        for (position, instruction) in regex.instructions.iter().enumerate() {
            match instruction {
                Instruction::Split(..) | Instruction::Look(Look::Start | Look::End, _) => {}
                Instruction::Look(..) => return None,
                _ => waiting.push(position),
            }
            if waiting.len() > Bits::BITS as usize || position > 4 * Bits::BITS as usize {
                return None;
            }
        }
        let reach = |start: u32, look: Option<Look>| reached(regex, &waiting, start, look);
        let (mut takers, mut after) = (Box::new([0; 128]), Vec::new());
        for (bit, position) in waiting.iter().enumerate() {
            let instruction = regex.instructions[*position];
            for (c, takers) in ('\0'..).zip(takers.iter_mut()) {
                let takes = match instruction {
                    Instruction::Char(wanted, _) => c == wanted,
                    Instruction::Class(class, _) => regex.classes[class as usize].contains(c),
                    _ => false,
                };
                *takers |= Bits::from(takes) << bit;
            }
            after.push(match instruction {
                Instruction::Char(_, next) | Instruction::Class(_, next) => {
                    [reach(next, None), reach(next, Some(Look::End))]
                }
                _ => [0, 0],
            });
        }
        let later = [reach(regex.entry, None), reach(regex.entry, Some(Look::End))];
        Some(Self { takers, after, first: reach(regex.entry, Some(Look::Start)), later })
    }

    /// The text is ASCII, and not empty.
    pub fn is_match(&self, text: &str) -> bool {
        let mut waiting = self.first;
        for (position, byte) in text.bytes().enumerate() {
            if waiting & MATCH != 0 {
                return true;
            }
            let place = usize::from(position + 1 == text.len());
            let mut taken = waiting & self.takers[usize::from(byte & 127)];
            waiting = self.later[place];
            while taken != 0 {
                waiting |= self.after[taken.trailing_zeros() as usize][place];
                taken &= taken - 1;
            }
        }
        waiting & MATCH != 0
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&*self.takers) + size_of_val(&*self.after)
    }
}

/// What `start` leads to without reading a character, at a place where only `look` holds.
fn reached(regex: &Regex, waiting: &[usize], start: u32, look: Option<Look>) -> Bits {
    let (mut bits, mut open, mut seen) = (0, vec![start], vec![false; regex.instructions.len()]);
    while let Some(position) = open.pop().map(|it| it as usize) {
        if std::mem::replace(&mut seen[position], true) {
            continue;
        }
        match regex.instructions[position] {
            Instruction::Split(first, second) => open.extend([first, second]),
            Instruction::Look(own, next) => open.extend((Some(own) == look).then_some(next)),
            _ => bits |= 1 << waiting.partition_point(|it| *it < position),
        }
    }
    bits
}
