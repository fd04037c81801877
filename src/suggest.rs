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
    Some(Suggestion { word, is_only: is_alone && is_slip(&typed, word) })
}

/// Whether each word of `meant` is still there in `typed`. Near names can mean other things:
/// `minSize` and `maxSize`, `ipv4` and `ipv6`, `sizeMb` and `sizeGb`.
fn is_slip(typed: &str, meant: &str) -> bool {
    let digits = |word: &str| word.chars().filter(char::is_ascii_digit).collect::<String>();
    let whole = folded(meant);
    if typed == whole {
        return true;
    }
    let (mut typed_rest, mut meant_rest) = (typed, whole.as_str());
    let is_other_scheme =
        typed.contains("http") && typed.contains("https") != whole.contains("https");
    digits(typed) == digits(meant)
        && !is_other_scheme
        && words(meant).iter().all(|word| {
            meant_rest = meant_rest.get(word.len()..).unwrap_or_default();
            let cuts = (0..=typed_rest.len()).filter_map(|cut| typed_rest.split_at_checked(cut));
            let edits = |(head, tail): &(&str, &str)| {
                strsim::osa_distance(head, word) + strsim::osa_distance(tail, meant_rest)
            };
            // The last word takes all that is left.
            let cuts = cuts.filter(|(_, tail)| tail.is_empty() || !meant_rest.is_empty());
            let (head, tail) = cuts.min_by_key(edits).unwrap_or_default();
            typed_rest = tail;
            is_same_word(head, word)
        })
}

fn is_same_word(typed: &str, meant: &str) -> bool {
    match strsim::osa_distance(typed, meant) {
        0 => true,
        1 => {
            let is_other_acronym = meant.len() <= 3 && strsim::hamming(typed, meant) == Ok(1);
            !is_other_acronym && typed.len() > 1
        }
        // Opposites differ at their start (`ingress`, `egress`), and units at their end (`timeoutMs`).
        edits => {
            edits * 2 < meant.len()
                && typed.chars().next() == meant.chars().next()
                && !typed.starts_with(meant)
        }
    }
}

/// The folded words of a name in camel, snake or kebab case.
fn words(name: &str) -> Vec<String> {
    let characters: Vec<_> = name.chars().collect();
    let continues = |before: &char, next: &char| {
        !(matches!(next, '_' | '-') || next.is_uppercase() && !before.is_uppercase())
    };
    let words = characters.chunk_by(continues).map(|word| folded(&String::from_iter(word)));
    words.filter(|word| !word.is_empty()).collect()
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
        for (typed, word) in [
            ("maxReplicas", "minReplicas"),
            ("ipv6Range", "ipv4Range"),
            ("ssl", "ssh"),
            ("diskSizeMb", "diskSizeGb"),
            ("egress", "ingress"),
            ("insecure", "secure"),
            ("excludePaths", "includePaths"),
            ("httpsProxy", "httpProxy"),
            ("timeoutMs", "timeout"),
            ("server", "serverId"),
        ] {
            assert_eq!(nearest(typed, [word]), Some(Suggestion { word, is_only: false }));
        }
    }

    #[test]
    fn slips_are_corrected_however_many() {
        for (typed, word) in [
            ("resorses", "resources"),
            ("terminatonGracePeriodSecond", "terminationGracePeriodSeconds"),
            ("alowPrivilegeEscalaton", "allowPrivilegeEscalation"),
            ("anotatons", "annotations"),
            ("nane", "name"),
            ("UPD", "UDP"),
            ("clusterPI", "clusterIP"),
            ("STANDRD_HA", "STANDARD_HA"),
        ] {
            assert_eq!(nearest(typed, [word]), Some(Suggestion { word, is_only: true }));
        }
    }

    #[test]
    fn lists_in_words() {
        assert_eq!(listed(["a", "b", "c"].map(String::from), "or"), "a, b or c");
        assert!(listed((0..20).map(|n| n.to_string()), "and").ends_with("11 and 8 more"));
    }
}
