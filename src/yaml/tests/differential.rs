//! The fast path against the general parser, on seeded mutations of ordinary manifests.

use std::sync::Arc;

use super::read;
use crate::source::Source;
use crate::yaml::build::Builder;
use crate::yaml::{fast, readers_disagree};

const ORDINARY: [&str; 4] = [
    "# head\nkind: Pod # note\nspec:\n  items:\n  - name: é\n    on: 0755\n  -\n    url: http://a#b\n",
    "a: |\n  one\n\n   two\nb: >-\n  three\n  four\nc: five\n  six\n\n  seven\nd:\n",
    "- - 'it''s\n    so'\n  - \"x\\ty\"\n- {a: [1, b c], \"d\": {}}\n- []\n",
    "a:\r\n  b: |+\r\n    c\r\n\r\n  'd': e\r\n",
];
const PIECES: [&str; 36] = [
    "", "", "a", "é", "1", "~", " ", "  ", "\t", "\n", "\n  ", "\r\n", "- ", "-", ":", ": ", "k: ",
    "? ", ",", "[", "]", "{", "}", "'", "\"", "\\", "#", " #", "|", ">2", "&x ", "*x", "!t ",
    "<<: ", "...", "\u{a0}",
];

#[test]
fn ordinary_manifests_take_the_fast_path() {
    for text in ORDINARY {
        let source = Arc::new(Source::new("test.yaml", text));
        let root = fast::read(text, 0, &mut Builder::new(&source, 0));
        assert!(matches!(root, Ok(Some(_))), "{text:?}");
    }
}

#[test]
fn both_readers_give_the_same_tree_and_findings_lie_in_the_text() {
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..10_000 {
        let mut text = random.choice(ORDINARY).unwrap().to_owned();
        for _ in 0..random.usize(1..4) {
            let start = text.floor_char_boundary(random.usize(..=text.len()));
            let end = text.floor_char_boundary(start + random.usize(..3));
            text.replace_range(start..end, random.choice(PIECES).unwrap());
        }
        assert_eq!(readers_disagree(&text), None, "{text:?}");
        for finding in read(&text).1 {
            assert!(text.get(finding.location.span.range()).is_some(), "{text:?}");
        }
    }
}
