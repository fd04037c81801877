use serde_json::{Value as Json, json};

use super::read;
use crate::source::Encoding;
use crate::tree::Style;
use crate::yaml;

#[track_caller]
fn assert_reads(text: &str, expected: &[Json]) {
    let (documents, findings) = read(text);
    assert!(findings.is_empty(), "{text:?}: {}", findings[0].message);
    assert_eq!(documents, expected, "{text:?}");
    assert_eq!(yaml::readers_disagree(text), None);
}

#[track_caller]
fn assert_values(cases: &[(&str, Json)]) {
    for (value, expected) in cases {
        assert_reads(&format!("a: {value}"), &[json!({"a": expected})]);
    }
}

#[test]
fn scalars_are_typed_by_yaml_1_1() {
    assert_values(&[
        ("y", json!(true)),
        ("OFF", json!(false)),
        ("~", json!(null)),
        ("", json!(null)),
        ("0755", json!(493)),
        ("0o755", json!(493)),
        ("-0X1f", json!(-31)),
        ("0b101", json!(5)),
        ("1__000_", json!(1000)),
        ("09", json!(9)),
        ("+5.", json!(5)),
        ("1e18", json!(1_000_000_000_000_000_000_i64)),
        ("1e19", json!(1e19)),
        ("9223372036854775807", json!(i64::MAX)),
        ("9223372036854775808", json!(2_f64.powi(63))),
        ("1.10", json!(1.1)),
        (".5", json!(0.5)),
    ]);
    for text in ["yEs", "_1", "12:30", "2024-01-02", "1e999", "inf", "-inf", "=", "1.2.3", "0x"] {
        assert_values(&[(text, json!(text))]);
    }
}

#[test]
fn keys_are_typed_and_then_printed() {
    let expected = json!({"true": 1, "493": 2, "1": 3, "1e+06": 4, "off": 5, "0.12345679": 6});
    assert_values(&[("{on: 1, 0755: 2, 1.0: 3, 1e6: 4, 'off': 5, 0.123456789: 6}", expected)]);
}

#[test]
fn tags_apply_even_to_quoted_text() {
    assert_values(&[
        ("!!str 123", json!("123")),
        ("!!str", json!("")),
        ("!!int '5'", json!(5)),
        ("!!float 5", json!(5)),
        ("!!binary aGk=", json!("hi")),
        ("!custom 5", json!("5")),
        ("!custom [5]", json!([5])),
    ]);
}

#[test]
fn lines_fold_and_chomp() {
    assert_values(&[
        ("one\n  two\n\n  three # note", json!("one two\nthree")),
        ("'it''s \n  so'", json!("it's so")),
        ("\"one\\\n  two\\t\\u00e9\"", json!("onetwo\té")),
        ("|\n  one\n   two", json!("one\n two\n")),
        ("|+\n  one\n\n", json!("one\n\n")),
        ("|2-\n    one\n", json!("  one")),
        (">\n  one\n  two\n\n  three\n   four\n", json!("one two\nthree\n four\n")),
        (">-\r\n  one\r\n  two\r\n", json!("one two")),
        ("|\n", json!("")),
    ]);
}

#[test]
fn what_only_kubernetes_dialect_allows_is_read() {
    assert_values(&[
        ("[\n\t1]", json!([1])),
        ("\tb", json!("b")),
        ("\"x\"#note", json!("x")),
        ("|#note\n  x\n", json!("x\n")),
        ("\n|\n  x\n", json!("x\n")),
        ("[x, -, z, -]", json!(["x", "-", "z", "-"])),
        ("\"\\'\"", json!("'")),
        ("{b:}", json!({"b:": null})),
        ("[?x]", json!([{"x": null}])),
        ("&x:z", json!(":z")),
        ("\n  b: &x c\n  *x: 1", json!({"b": "c", "c": 1})),
        ("\n  b: \"x\nz\"", json!({"b": "x z"})),
        ("\n  b: [\n1,\n2\n]", json!({"b": [1, 2]})),
    ]);
}

#[test]
fn the_later_line_wins_a_merge_and_the_first_map_wins_a_merge_list() {
    assert_values(&[
        ("{<<: {b: 1, c: 1}, b: 2}", json!({"b": 2, "c": 1})),
        ("{b: 2, <<: {b: 1}}", json!({"b": 1})),
        ("{<<: [{b: 1}, {b: 2, c: 2}]}", json!({"b": 1, "c": 2})),
        ("{<<: {b: 1}, <<: {c: 2}}", json!({"b": 1, "c": 2})),
        ("{'<<': 1}", json!({"<<": 1})),
        ("[&x 1, *x, &x 2, *x]", json!([1, 1, 2, 2])),
    ]);
}

#[test]
fn an_aliased_value_has_its_own_path_and_its_anchors_text() {
    let document = yaml::document("a: &x {b: [c]}\nd:\n  <<: *x\n  e: 1\n");
    let item = |key| document.root().at(&[key, "b"]).unwrap().items().next().unwrap();
    assert_eq!((item("a").path(), item("a").is_aliased()), ("a.b[0]".into(), false));
    assert_eq!((item("d").path(), item("d").is_aliased()), ("d.b[0]".into(), true));
    assert_eq!(item("a").span(), item("d").span());
}

#[test]
fn spans_cover_what_is_written() {
    let document = yaml::document("é: 'x' # note\nb:\n- 1\n- [2]\nc: |\n  text\n\nd:\n");
    let written: Vec<_> = document.root().fields().map(|it| (it.raw(), it.style())).collect();
    let expected = [
        ("'x'", Style::Quoted),
        ("- 1\n- [2]", Style::Plain),
        ("|\n  text", Style::Block),
        ("", Style::Plain),
    ];
    assert_eq!(written, expected);
}

#[test]
fn streams_split_as_in_kubectl() {
    let both = [json!({"a": 1}), json!({"b": 2})];
    assert_reads("---\na: 1\n--- # note\n# empty\n---\r\nb: 2\n---", &both);
    assert_reads("a: 1\n...\n---#note\n\u{feff}b: 2", &both);
    assert_reads("{\"a\": 1}{\"b\": 2}\n", &both);
    assert_reads("{\"a\": 1}\n---\nb: 2\n", &both);
    assert_reads("{a: 1}\n---\n{\"b\": 2,}\n", &both);
}

#[test]
fn json_has_escapes_and_white_space_of_its_own() {
    let text = "\t{\"a\"\n:\t[\"\\/\\ud83d\\ude00\\ud83d\", 5.0, -1.5e0, null]}";
    assert_reads(text, &[json!({"a": ["/😀\u{fffd}", 5, -1.5, null]})]);
}

#[test]
fn encodings_give_the_same_text() {
    let units = || "\u{feff}a: é😀\n".encode_utf16();
    for (bytes, encoding) in [
        ("\u{feff}a: é😀\n".into(), Encoding::Utf8WithBom),
        (units().flat_map(u16::to_le_bytes).collect(), Encoding::Utf16Le),
        (units().flat_map(u16::to_be_bytes).collect(), Encoding::Utf16Be),
    ] {
        let source = crate::source::decode("a.yaml".into(), bytes).unwrap();
        assert_eq!((source.text.as_str(), source.encoding), ("a: é😀\n", encoding));
    }
    let source = crate::source::decode("a.yaml".into(), b"a: \xe9".into()).unwrap();
    assert_eq!((source.text.as_str(), source.encoding), ("a: \u{fffd}", Encoding::Lossy));
}

#[test]
fn an_empty_block_scalar_may_line_up_with_its_key() {
    assert_reads("a:\n|\nb: 1", &[json!({"a": "", "b": 1})]);
    assert_reads("a:\n  b: # note\n  >-\n  c: 1", &[json!({"a": {"b": "", "c": 1}})]);
    for stray in ["a: 1\n# note\n|\n", "a:\n  b:\n|\n"] {
        assert!(read(stray).1.has_errors(), "{stray:?}");
    }
}

#[test]
fn an_anchor_may_touch_its_value() {
    assert_reads("a: &x:b c\nd: [*x]", &[json!({"a": ":b c", "d": [":b c"]})]);
    assert_reads("a: &x?b\nc: &x 1\nd: *x", &[json!({"a": "?b", "c": 1, "d": 1})]);
}
