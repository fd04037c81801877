//! Runs a program over a text, following all its ways at once and counting each step.
//!
//! Upstream: src/regexp/exec.go in Go.

use std::ops::Range;

use regex_syntax::hir::Look;

use super::program::{Instruction, Regex};

/// Getting ready for a search takes one step for this much of the pattern's size.
const SIZE_PER_STEP: usize = 8;
const USUAL_THREADS: usize = 16;
/// Only the full search stops where no match can follow, which pays in a longer text.
const SHORT_TEXT: usize = 512;

/// How many more steps searches may take.
#[derive(Clone, Copy, Debug)]
pub struct Steps(pub usize);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct OutOfSteps;

impl Steps {
    fn take(&mut self, count: usize) -> Result<(), OutOfSteps> {
        self.0 = self.0.saturating_sub(count);
        if self.0 == 0 { Err(OutOfSteps) } else { Ok(()) }
    }
}

impl Regex {
    pub fn is_match(&self, text: &str, steps: &mut Steps) -> Result<bool, OutOfSteps> {
        if let Some(small) = self
            .small
            .as_ref()
            .filter(|_| (1..=SHORT_TEXT).contains(&text.len()) && text.is_ascii())
        {
            steps.take(text.len())?;
            return Ok(small.is_match(text));
        }
        Ok(Search::new(self, text, steps)?.run(0, Goal::AnyMatch)?.is_some())
    }

    /// The first `most` matches that do not overlap, as Go's `FindAllString` gives them.
    pub fn find_all<'t>(
        &self,
        text: &'t str,
        most: usize,
        steps: &mut Steps,
    ) -> Result<Vec<&'t str>, OutOfSteps> {
        let mut search = Search::new(self, text, steps)?;
        let (mut all, mut from, mut last_end) = (Vec::new(), 0, None);
        while all.len() < most && from <= text.len() {
            let Some(found) = search.run(from, Goal::PreferredMatch)? else { break };
            from = found.end;
            if found.is_empty() {
                from += text[from..].chars().next().map_or(1, char::len_utf8);
            }
            // An empty match right after another does not count.
            if last_end.replace(found.end) != Some(found.end) {
                all.push(&text[found]);
            }
        }
        Ok(all)
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Goal {
    AnyMatch,
    PreferredMatch,
}

/// One way through the program.
#[derive(Clone, Copy)]
struct Thread {
    instruction: u32,
    start: usize,
}

struct Search<'a> {
    regex: &'a Regex,
    text: &'a str,
    steps: &'a mut Steps,
    /// For each instruction, the last turn in which a thread reached it.
    reached: Vec<u32>,
    turn: u32,
    /// The threads that wait for the next character, the preferred first.
    waiting: Vec<Thread>,
    /// The second ways of the splits that are being followed.
    deferred: Vec<u32>,
    uncounted_steps: usize,
}

impl<'a> Search<'a> {
    fn new(regex: &'a Regex, text: &'a str, steps: &'a mut Steps) -> Result<Self, OutOfSteps> {
        steps.take(regex.size() / SIZE_PER_STEP)?;
        Ok(Self {
            regex,
            text,
            steps,
            reached: vec![0; regex.instructions.len()],
            turn: 0,
            waiting: Vec::with_capacity(USUAL_THREADS),
            deferred: Vec::with_capacity(USUAL_THREADS),
            uncounted_steps: 0,
        })
    }

    fn run(&mut self, from: usize, goal: Goal) -> Result<Option<Range<usize>>, OutOfSteps> {
        let regex = self.regex;
        let (mut at, mut found, mut running) = (from, None, Vec::with_capacity(USUAL_THREADS));
        self.waiting.clear();
        self.turn += 1;
        loop {
            if found.is_none() && (at == 0 || !regex.is_anchored) {
                self.follow(Thread { instruction: regex.entry, start: at }, at);
            } else if self.waiting.is_empty() {
                return Ok(found);
            }
            self.steps.take(std::mem::take(&mut self.uncounted_steps))?;
            std::mem::swap(&mut running, &mut self.waiting);
            self.turn += 1;
            let read = self.text[at..].chars().next();
            let after = at + read.map_or(0, char::len_utf8);
            for Thread { instruction, start } in running.drain(..) {
                let next = match (regex.instructions[instruction as usize], read) {
                    (Instruction::Match, _) if goal == Goal::AnyMatch => {
                        return Ok(Some(start..at));
                    }
                    (Instruction::Match, _) => {
                        // The remaining threads could only give a less preferred match.
                        found = Some(start..at);
                        break;
                    }
                    (Instruction::Char(wanted, next), Some(c)) if c == wanted => next,
                    (Instruction::Class(class, next), Some(c))
                        if regex.classes[class as usize].contains(c) =>
                    {
                        next
                    }
                    _ => continue,
                };
                self.follow(Thread { instruction: next, start }, after);
            }
            if read.is_none() {
                return Ok(found);
            }
            at = after;
        }
    }

    /// Takes a thread to each instruction that it can reach without reading a character.
    #[inline]
    fn follow(&mut self, thread: Thread, at: usize) {
        let mut next = Some(thread.instruction);
        while let Some(instruction) = next.take().or_else(|| self.deferred.pop()) {
            self.uncounted_steps += 1;
            if std::mem::replace(&mut self.reached[instruction as usize], self.turn) == self.turn {
                continue;
            }
            match self.regex.instructions[instruction as usize] {
                Instruction::Split(first, second) => {
                    next = Some(first);
                    self.deferred.push(second);
                }
                Instruction::Look(look, then) if holds(look, self.text, at) => next = Some(then),
                Instruction::Look(..) => {}
                _ => self.waiting.push(Thread { instruction, ..thread }),
            }
        }
    }
}

fn holds(look: Look, text: &str, at: usize) -> bool {
    let (before, after) = text.as_bytes().split_at(at);
    let (before, after) = (before.last(), after.first());
    let is_word = |byte: Option<&u8>| byte.is_some_and(|b| b.is_ascii_alphanumeric() || *b == b'_');
    match look {
        Look::Start => before.is_none(),
        Look::End => after.is_none(),
        Look::StartLF => matches!(before, None | Some(b'\n')),
        Look::EndLF => matches!(after, None | Some(b'\n')),
        Look::WordAscii => is_word(before) != is_word(after),
        Look::WordAsciiNegate => is_word(before) == is_word(after),
        _ => unreachable!("no translation holds {look:?}"),
    }
}
