use super::search::OutOfSteps;
use super::*;

fn is_match(pattern: &str, text: &str) -> bool {
    compile(pattern).unwrap().is_match(text, &mut Steps(usize::MAX)).unwrap()
}

fn find_all<'t>(pattern: &str, text: &'t str) -> Vec<&'t str> {
    compile(pattern).unwrap().find_all(text, usize::MAX, &mut Steps(usize::MAX)).unwrap()
}

#[test]
fn matches_as_go_does() {
    for (pattern, matching, other) in [
        (r"^\d\w\s$", "1a ", "١a "),
        (r"^\s$", "\t", "\x0B"),
        (r"\bé", "aé", " é"),
        (r"a\B", "ab", "aé"),
        (r"^\Qa.b\E+$", "a.bb", "axb"),
        (r"^\101\x42\x{43}\0$", "ABC\0", "101"),
        (r"^\p{^Greek}\pL\PN$", "aβx", "ββx"),
        (r"^[\w-.]+$", "a-.", "a,"),
        (r"^(?P<n>a)(?<n>b)$", "ab", "a"),
        (r"^{a}a{,2}a{1, 2}a{01}$", "{a}a{,2}a{1, 2}a{01}", "aaa"),
        (r"^\<[a&&b~~[]$", "<&", "<c"),
        (r"^[+--]$", ",", "."),
        (r"^[]a][^]][[:^alpha:]][a-]$", "]b1-", "]]1-"),
        (r"^(a(?i)b|c)d$", "Cd", "aBD"),
        (r"(?ms)^a.$", "x\na\n", "xab"),
        (r"^a$", "a", "a\n"),
        (r"^[\x{D7FF}-\x{DFFF}]\x{D800}?$", "\u{D7FF}", "a"),
        (r"^+(|a){2}$+\z", "aa", "aaa"),
    ] {
        assert!(is_match(pattern, matching), "{pattern}");
        assert!(!is_match(pattern, other), "{pattern}");
    }
}

#[test]
fn the_ungreedy_flag_swaps_laziness() {
    assert_eq!(find_all("(?U)a+", "aaa"), ["a"; 3]);
    assert_eq!(find_all("(?U)a+?", "aaa"), ["aaa"]);
}

#[test]
fn refuses_what_go_refuses() {
    let patterns = r"(?=a) (?<!a) (a)\1 a** a{2}{3} *a (+) \u0041 (?x)a (?i-) \p{Alphabetic}
        a{1001} (a{100}){11} a{3,2} [b-a] [a [] ( ) \ [[:foo:]] [a-\d] \Z \x4 (?P<>a) \pé";
    for pattern in patterns.split_whitespace() {
        assert!(check_syntax(pattern).is_err(), "{pattern}");
    }
}

fn random_pattern(random: &mut fastrand::Rng, depth: usize) -> String {
    let atoms = ["a", "b", "é", ".", "[ab]", "[^a]", r"\pL", r"\w", "(?i:A)", "ab", ""];
    let anchors = ["^", "$", "(?m:^)", "(?m:$)", r"\b"];
    let repeats = ["*", "+", "?", "*?", "+?", "??", "{2}", "{0,2}", "{1,2}?", "{2,}", "{0}"];
    match random.usize(..if depth == 0 { 3 } else { 9 }) {
        0 | 1 => random.choice(atoms).unwrap().into(),
        2 => random.choice(anchors).unwrap().into(),
        3..=5 => random_pattern(random, depth - 1) + &random_pattern(random, depth - 1),
        6 => {
            format!("({}|{})", random_pattern(random, depth - 1), random_pattern(random, depth - 1))
        }
        _ => format!("({}){}", random_pattern(random, depth - 1), random.choice(repeats).unwrap()),
    }
}

#[test]
fn searches_as_the_regex_crate_does() {
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..2000 {
        let pattern = random_pattern(&mut random, 4);
        let reference = ::regex::Regex::new(&translate(&pattern).unwrap().text).unwrap();
        for length in 0..8 {
            let text: String = (0..length)
                .map(|_| random.choice(['a', 'a', 'b', 'é', ' ', '\n']).unwrap())
                .collect();
            let expected: Vec<_> = reference.find_iter(&text).map(|found| found.as_str()).collect();
            assert_eq!(find_all(&pattern, &text), expected, "{pattern} in {text:?}");
            assert_eq!(is_match(&pattern, &text), !expected.is_empty(), "{pattern} in {text:?}");
        }
    }
}

#[test]
fn a_repeated_class_is_stored_once() {
    let pattern = r"^[\p{L}\p{N}]{1,1000}$";
    assert!(compile(pattern).unwrap().bytes() < 64 << 10);
    assert!(is_match(pattern, &"é".repeat(1000)));
    assert!(!is_match(pattern, &"é".repeat(1001)));
}

#[test]
fn a_large_pattern_is_refused_before_it_is_compiled() {
    for part in ["a{1000}", r"\pL", r"(?i)[\Sa]", "(|){1000}"] {
        assert_eq!(compile(&part.repeat(300)).err(), Some(Unusable::TooLarge), "{part}");
    }
}

#[test]
fn a_search_stops_when_its_steps_are_spent() {
    let regex = compile("a{1,1000}b").unwrap();
    assert_eq!(regex.is_match(&"a".repeat(1000), &mut Steps(100_000)), Err(OutOfSteps));
}

#[test]
fn the_cache_keeps_to_its_budget() {
    let (mut cache, compiled) = (Cache::default(), compile(&"a{1000}".repeat(100)));
    for number in 0..200 {
        cache.keep(&number.to_string(), &compiled);
        assert!(cache.known.len() * compiled.as_ref().unwrap().bytes() <= MAX_CACHED_BYTES);
    }
}
