//! "Did you mean", and lists in plain words.

/// Longer words are not typed by hand, and comparing them is quadratic.
const LONGEST_WORD: usize = 128;
const LISTED: usize = 12;

/// The candidate closest to a misspelled word.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Suggestion<'a> {
    pub word: &'a str,
    /// No other candidate is close and the difference is a mere slip, so the correction can be
    /// applied without asking.
    pub is_only: bool,
}

pub fn nearest<'a>(
    word: &str,
    candidates: impl IntoIterator<Item = &'a str>,
) -> Option<Suggestion<'a>> {
    if word.len() > LONGEST_WORD {
        return None;
    }
    let typed = folded(word);
    let allowed = match typed.len() {
        0..=2 => 0,
        3..=5 => 1,
        6..=11 => 2,
        _ => 3,
    };
    let mut close: Vec<_> = candidates
        .into_iter()
        .filter(|candidate| {
            *candidate != word && candidate.len().abs_diff(word.len()) <= allowed + 4
        })
        .map(|candidate| (strsim::osa_distance(&typed, &folded(candidate)), candidate))
        .filter(|(distance, _)| *distance <= allowed)
        .collect();
    close.sort_unstable();
    close.dedup();
    let (distance, word) = *close.first()?;
    let is_alone = close.get(1).is_none_or(|(runner_up, _)| distance == 0 && *runner_up > 0);
    Some(Suggestion { word, is_only: is_alone && is_slip(&typed, &folded(word), distance) })
}

/// Near words can mean opposite things: `minSize` and `maxSize`, `ipv4` and `ipv6`, `ssl` and `ssh`.
fn is_slip(typed: &str, meant: &str, distance: usize) -> bool {
    let digits = |word: &str| word.chars().filter(char::is_ascii_digit).collect::<String>();
    let swaps_a_letter = strsim::hamming(typed, meant) == Ok(1);
    distance <= 1 && digits(typed) == digits(meant) && !(swaps_a_letter && typed.len() <= 4)
}

/// Case and separators are the commonest slips, so they cost nothing.
fn folded(word: &str) -> String {
    word.chars().filter(|c| !matches!(c, '_' | '-')).flat_map(char::to_lowercase).collect()
}

/// "a, b or c", cut short where there are many.
pub fn listed(items: impl IntoIterator<Item = String>, conjunction: &str) -> String {
    let items: Vec<_> = items.into_iter().collect();
    match items.as_slice() {
        [] => String::new(),
        [only] => only.clone(),
        all if all.len() > LISTED + 1 => {
            format!("{} {conjunction} {} more", all[..LISTED].join(", "), all.len() - LISTED)
        }
        [rest @ .., last] => format!("{} {conjunction} {last}", rest.join(", ")),
    }
}

/// "1 file", "2 files".
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_swaps_and_other_spellings() {
        let keys = ["family", "diskSizeGb", "port", "ports"];
        assert_eq!(nearest("famliy", keys), Some(Suggestion { word: "family", is_only: true }));
        assert_eq!(
            nearest("disk_size_gb", keys),
            Some(Suggestion { word: "diskSizeGb", is_only: true })
        );
        assert_eq!(nearest("Port", keys), Some(Suggestion { word: "port", is_only: true }));
        assert_eq!(nearest("portz", keys), Some(Suggestion { word: "port", is_only: false }));
        assert_eq!(nearest("colour", keys), None);
    }

    #[test]
    fn a_word_with_another_meaning_is_only_suggested() {
        for (typed, word) in
            [("maxReplicas", "minReplicas"), ("ipv6Range", "ipv4Range"), ("ssl", "ssh")]
        {
            assert_eq!(nearest(typed, [word]), Some(Suggestion { word, is_only: false }));
        }
    }

    #[test]
    fn lists_in_words() {
        assert_eq!(listed(["a", "b", "c"].map(String::from), "or"), "a, b or c");
        assert!(listed((0..20).map(|n| n.to_string()), "and").ends_with("11 and 8 more"));
    }
}
