//! Kyverno's wildcards: `*` for any text, and `?` for one character.
//!
//! Upstream: ext/wildcard/match.go.

/// A match gives up after this many steps, which only a hostile pattern needs.
const MAX_STEPS: usize = 1 << 20;

pub fn matches(pattern: &str, text: &str) -> bool {
    let (mut wanted, mut found) = (pattern.chars(), text.chars());
    // What follows the latest `*`, and the text from where that is tried next.
    let mut retry = None;
    for _ in 0..MAX_STEPS {
        match wanted.next() {
            Some('*') => retry = Some((wanted.clone(), found.clone())),
            expected => match (expected, found.next()) {
                (None, None) => return true,
                (Some(expected), Some(actual)) if expected == '?' || expected == actual => {}
                _ => {
                    let Some((after_star, rest)) = &mut retry else { return false };
                    if rest.next().is_none() {
                        return false;
                    }
                    (wanted, found) = (after_star.clone(), rest.clone());
                }
            },
        }
    }
    false
}

/// What a match may cost, in units of crdlint's own work.
pub fn cost(pattern: &str, text: &str) -> usize {
    let rounds = if pattern.contains('*') { text.len() } else { 1 };
    1 + (pattern.len().saturating_mul(rounds) / 64).min(MAX_STEPS)
}

#[cfg(test)]
mod tests {
    use super::matches;

    #[test]
    fn a_star_is_any_text_and_a_question_mark_one_character() {
        for (pattern, text) in
            [("*", ""), ("?*", "é"), ("a*b*c", "abxbc"), ("*:*", "a:b"), ("", "")]
        {
            assert!(matches(pattern, text), "{pattern} {text}");
        }
        for (pattern, text) in [("?*", ""), ("a*b", "abc"), ("", "a"), ("a", "A"), ("a.c", "abc")] {
            assert!(!matches(pattern, text), "{pattern} {text}");
        }
    }
}
