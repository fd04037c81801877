//! A search for any of a few words, which tells whether a text is worth parsing.

use aho_corasick::{AhoCorasick, AhoCorasickKind, MatchKind};
use rayon::prelude::*;

/// A part of this size is worth a thread.
const PART_BYTES: usize = 256 << 10;

pub struct Marks(AhoCorasick);

impl Marks {
    pub fn new(words: &[&str]) -> Self {
        let mut builder = AhoCorasick::builder();
        // Only a leftmost search uses vector instructions, and this automaton is the quickest to build.
        builder.match_kind(MatchKind::LeftmostFirst).kind(Some(AhoCorasickKind::NoncontiguousNFA));
        Self(builder.build(words).expect("a few words are within every limit"))
    }

    /// It searches a long text in parallel, so it must not fill a shared `Cache`.
    pub fn are_in(&self, text: &str) -> bool {
        let text = text.as_bytes();
        let start_in_part = |part: usize| {
            let rest = &text[part * PART_BYTES..];
            self.0.is_match(&rest[..rest.len().min(PART_BYTES + self.0.max_pattern_len())])
        };
        match text.len().div_ceil(PART_BYTES) {
            0 | 1 => start_in_part(0),
            parts => (0..parts).into_par_iter().any(start_in_part),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_word_is_found_across_two_parts() {
        let marks = Marks::new(&["absent", "word"]);
        for start in [0, PART_BYTES - 2, PART_BYTES, 3 * PART_BYTES] {
            assert!(marks.are_in(&format!("{}word", " ".repeat(start))));
            assert!(!marks.are_in(&format!("{}wor", " ".repeat(start))));
        }
    }
}
