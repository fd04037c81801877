//! "Did you mean".

/// Longer words are not typed by hand, and comparing them is quadratic.
const LONGEST_WORD: usize = 128;
/// Protocols that are other protocols with an `s` at their end.
const SCHEMES: [&str; 10] =
    ["amqp", "ftp", "grpc", "http", "imap", "ldap", "mqtt", "redis", "smtp", "ws"];
/// Units of time and size, which are a letter away from each other.
const UNITS: [&str; 18] = [
    "ns", "us", "ms", "s", "m", "h", "kb", "mb", "gb", "tb", "ki", "mi", "gi", "ti", "kib", "mib",
    "gib", "tib",
];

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
    let (distance, meant) = *close.first()?;
    let is_alone = close.get(1).is_none_or(|(runner_up, _)| distance == 0 && *runner_up > 0);
    Some(Suggestion { word: meant, is_only: is_alone && is_slip(word, meant) })
}

/// Whether each word of `meant` is still there in `typed`. Near names can mean other things:
/// `minSize` and `maxSize`, `ipv4` and `ipv6`, `sizeMb` and `sizeGb`.
fn is_slip(written: &str, meant: &str) -> bool {
    // In an amount even case and signs count: `1m` and `1M`, `-1` and `1`.
    if !written.starts_with(char::is_alphabetic) || numbers(written) != numbers(meant) {
        return false;
    }
    let (typed, whole) = (folded(written), folded(meant));
    if typed == whole {
        return true;
    }
    let (typed_words, meant_words) = (words(written), words(meant));
    if is_other_scheme(&typed, &whole) || has_other_term(&typed_words, &meant_words) {
        return false;
    }
    let (mut typed_rest, mut meant_rest) = (typed.as_str(), whole.as_str());
    meant_words.iter().all(|word| {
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

fn numbers(name: &str) -> Vec<&str> {
    name.split(|c: char| !c.is_ascii_digit()).filter(|digits| !digits.is_empty()).collect()
}

fn is_other_scheme(typed: &str, meant: &str) -> bool {
    SCHEMES.iter().any(|plain| {
        let secure = format!("{plain}s");
        typed.contains(plain) && typed.contains(&secure) != meant.contains(&secure)
    })
}

/// Whether a typed word is right as it stands, and `meant` lacks it: a unit, or `sync` for `async`.
fn has_other_term(typed: &[String], meant: &[String]) -> bool {
    let negates = |one: &str, other: &str| one.strip_prefix('a') == Some(other);
    typed.iter().filter(|word| !meant.contains(word)).any(|word| {
        UNITS.contains(&word.as_str())
            || meant.iter().any(|other| negates(word, other) || negates(other, word))
    })
}

fn is_same_word(typed: &str, meant: &str) -> bool {
    let edits = strsim::osa_distance(typed, meant);
    if edits == 0 {
        return true;
    }
    // Each letter of a code counts: `ES256` and `RS256`, `n2` and `n2d`.
    if meant.contains(|c: char| c.is_ascii_digit()) && meant.len() <= 5 {
        return false;
    }
    let starts_alike = typed.chars().next() == meant.chars().next();
    if edits > 1 {
        // Opposites differ at their start (`ingress`, `egress`) or in one syllable (`minimum`,
        // `maximum`), and units at their end (`timeoutMs`). Slips are scattered.
        return edits * 2 < meant.len()
            && starts_alike
            && differing_stretch(typed, meant) > edits
            && !typed.starts_with(meant);
    }
    match strsim::hamming(typed, meant) {
        // One letter for another: `ssl` and `ssh`, `gzip` and `bzip`.
        Ok(1) => starts_alike && meant.len() > 3,
        // Two letters are swapped.
        Ok(_) => true,
        // A letter more or less, which before a short word is a prefix: `tls` and `mtls`.
        Err(_) => typed.len() > 1 && (starts_alike || meant.len() > 4),
    }
}

/// How many bytes lie between the first difference and the last, in the longer word.
fn differing_stretch(one: &str, other: &str) -> usize {
    let start = one.bytes().zip(other.bytes()).take_while(|(a, b)| a == b).count();
    let (one, other) = (&one.as_bytes()[start..], &other.as_bytes()[start..]);
    let end = one.iter().rev().zip(other.iter().rev()).take_while(|(a, b)| a == b).count();
    one.len().max(other.len()) - end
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
    fn opposites_codes_and_amounts_are_only_suggested_either_way() {
        let pairs = "Synchronous/Asynchronous symmetricKey/asymmetricKey dataSync/dataAsync
            used/unused minimum/maximum Online/Offline majorVersion/minorVersion
            precondition/postcondition northeast/northwest interZone/intraZone
            grpc/grpcs ldapUrl/ldapsUrl tls/mtls gzip/bzip ES256/RS256 Standard_D2_v3/Standard_D2s_v3
            sizeMb/sizeMib ttlS/ttlMs 100m/100M -1/1 v1.10/v11.0 zone01/zone1";
        for (one, other) in pairs.split_whitespace().filter_map(|pair| pair.split_once('/')) {
            assert!(!is_slip(one, other), "{one} to {other}");
            assert!(!is_slip(other, one), "{other} to {one}");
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
            ("ontainers", "containers"),
            ("Asynchronus", "Asynchronous"),
            ("ipv4Adress", "ipv4Address"),
            ("UPD", "UDP"),
            ("clusterPI", "clusterIP"),
            ("STANDRD_HA", "STANDARD_HA"),
        ] {
            assert_eq!(nearest(typed, [word]), Some(Suggestion { word, is_only: true }));
        }
    }
}
