use serde_json::json;

use super::read;
use crate::finding::{Rule, Severity};

/// Each text has one finding, which starts at the `^` and says the given words.
#[track_caller]
fn assert_found(rule: Rule, severity: Severity, cases: &[(&str, &str)]) {
    for (marked, words) in cases {
        let (_, findings) = read(marked.replace('^', ""));
        let [finding] = &findings[..] else { panic!("{marked:?}: {findings:?}") };
        assert!(finding.message.contains(words), "{marked:?}: {}", finding.message);
        assert_eq!(Some(finding.location.span.start as usize), marked.find('^'), "{marked:?}");
        assert_eq!((finding.rule, finding.severity), (rule, severity), "{marked:?}");
        assert!(finding.help.is_some());
    }
}

#[track_caller]
fn assert_refused(cases: &[(&str, &str)]) {
    assert_found(Rule::YamlSyntax, Severity::Error, cases);
}

#[test]
fn files_as_people_save_them_have_their_cause_named() {
    assert_refused(&[
        ("a:\n^\tb: 1", "tab"),
        ("a:\n^\t# note", "tab"),
        ("-^\ta", "tab"),
        ("a: 1\nb:^\u{a0}2\nc: 3", "non-breaking"),
        ("a:\n  b: 1\n^\u{a0}\n  c: 2", "non-breaking"),
        ("a: ^“b: c”", "curly"),
        ("a: \"b^”\nc: 1", "curly"),
        ("a: 1\n^<<<<<<< HEAD\nb: 1\n=======\nb: 2\n>>>>>>> topic\n", "merge conflict"),
        ("a: ^{{ .Values.a }}", "template"),
        ("a: ^{{ .Values.a }}-b", "template"),
        ("a: 1\n^{{- if .Values.b }}\nb: 2\n{{- end }}", "template"),
        ("a: 1\n^\u{feff}---\nb: 2", "byte order mark"),
        ("a: 1 # ^\u{1b}[0m", "U+001B"),
    ]);
    let bytes = "a: 1".encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert!(
        crate::source::decode("a.yaml".into(), bytes).unwrap_err().to_string().contains("UTF-16")
    );
}

#[test]
fn values_that_need_quotes() {
    assert_refused(&[
        ("a: b^: c", "cannot hold `: `"),
        ("a: ^*.example.com", "start with `*`"),
        ("a: ^*/5 * * * *", "start with `*`"),
        ("a: ^*b", "no anchor"),
        ("a: ^@daily", "start with `@`"),
        ("a: ^%b", "start with `%`"),
        ("a: ^>=1.2", "next line"),
        ("a: [^::1]", "start with `:`"),
        ("a: [x^?z]", "`?` needs quotes"),
        ("a: &x^.z 1", "anchor's name"),
        ("a: 'it'^s'", "follows the closing quote"),
        ("a: \"^\\d\"", "backslash"),
        ("a: \"^\\/\"", "backslash"),
        ("a: \"^\\ud83d\\ude00\"", "backslash"),
        ("a: ^.inf", "infinity"),
    ]);
}

#[test]
fn broken_structure() {
    assert_refused(&[
        ("a: 1\n  ^b: 2", "line above"),
        ("a:\n    b: 1\n  ^c: 2", "line up"),
        ("a:\n  - b\n  ^c: 2", "line up"),
        ("a: 1\n^b:2\nc: 3", "neither"),
        ("a: |\n    b\n  ^c", "indented less"),
        ("a: ^- b", "list item"),
        ("a: ^\"b\nc: \"d\"", "never closed"),
        ("a: ^[b, c\n", "never closed"),
        ("{\"a\": \"b\" ^\"c\": 1}", "comma"),
        ("{\n  \"a\": \"b\"\n  ^\"c\": 1\n}", "comma"),
        ("a: 1\n^--- {b: 2}", "separates documents"),
        ("^---#note\na: 1", "a space and a comment"),
        ("a: 1\n---\n^\t\n", "tab"),
        ("^%YAML 1.1\n---\na: 1", "directives"),
        ("^~: 1", "null"),
        ("a: {^[b]: 1}", "cannot be a key"),
        ("^9223372036854775808: 1", "too large"),
        ("a: &x [^*x]", "its own anchor"),
        ("a: &x [{}]\n^<<: *x", "merge only"),
        ("a: !!int ^b", "tag"),
        (&format!("^{}: 1", "k".repeat(1025)), "1024"),
    ]);
}

#[test]
fn text_that_kubectl_drops_is_a_warning() {
    let cases = [("a: 1\n...\n^b: 2", "ignores"), ("  a: 1\n^b: 2", "ignores")];
    assert_found(Rule::YamlSyntax, Severity::Warning, &cases);
}

#[test]
fn valid_yaml_with_lookalike_characters_is_a_warning() {
    let cases = [
        ("a:\n^\u{a0}\u{a0}b: 1\n\u{a0}\u{a0}c: 2", "non-breaking"),
        ("a:\n  ^b:\u{a0}1", "non-breaking"),
        ("a: ^“b”", "curly"),
    ];
    assert_found(Rule::SuspiciousValue, Severity::Warning, &cases);
    assert!(read("a: 10\u{a0}km, or “far”\nb: '“c”'").1.is_empty());
}

#[test]
fn a_repeated_key_is_reported_with_both_places_and_the_last_wins() {
    let (documents, findings) = read("a:\n  b: 1\n  c: 2\n  b: 3\n");
    assert_eq!(documents, [json!({"a": {"c": 2, "b": 3}})]);
    assert_eq!(findings[0].path.as_deref(), Some("a.b"));
    assert_eq!(findings[0].related[0].location.span.start, 5);
    let cases = [
        ("{yes: 1, ^on: 2}", "`true` is set twice"),
        ("{\"a\": 1, ^\"a\": 1}", "`a` is set twice"),
        ("{<<: {a: 1}, a: 2, ^a: 3}", "`a` is set twice"),
        ("[&x {a: 1, ^a: 2}, *x]", "`a` is set twice"),
    ];
    assert_found(Rule::DuplicateKey, Severity::Error, &cases);
    assert_found(Rule::DuplicateKey, Severity::Warning, &[("{1: a, ^'1': b}", "`1` is set twice")]);
}
