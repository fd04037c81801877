//! A search for any of a few words, which tells whether a text is worth parsing.

use memchr::memmem::Finder;
use rayon::prelude::*;

/// A part of this size stays in the cache while each word is looked for.
const PART_BYTES: usize = 128 << 10;

pub struct Marks<'a>(Vec<Finder<'a>>);

impl<'a> Marks<'a> {
    pub fn new(words: &[&'a str]) -> Self {
        Self(words.iter().map(|word| Finder::new(word.as_bytes())).collect())
    }

    /// It searches a long text in parallel, so it must not fill a shared `Cache`.
    pub fn are_in(&self, text: &str) -> bool {
        let text = text.as_bytes();
        let start_in_part = |part: usize| {
            let rest = &text[part * PART_BYTES..];
            self.0.iter().any(|it| {
                it.find(&rest[..rest.len().min(PART_BYTES + it.needle().len())]).is_some()
            })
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
