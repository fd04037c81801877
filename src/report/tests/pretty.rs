use super::*;
use crate::finding::{Fix, Severity};

fn pretty(finding: Finding) -> String {
    text(vec![finding], Format::Pretty)
}

#[test]
fn a_diagnostic_shows_its_places_and_cites_its_constraint() {
    let expected = "\
error[ref-conflict]: `diskRef` sets both
  ┌─ manifests/image.yaml:2:3
  │
2 │   diskRef:
  │   ^^^^^^^ in Image images/base
3 │     name: build
  │     ---- in the cluster
4 │     external: disks/build
  │     -------- outside it
  │
  = help: keep one
  = note: the CRD allows one (crds/image.yaml:2)

1 error in 1 resource from 1 file
";
    assert_eq!(pretty(conflict(IMAGE)), expected);
    assert_eq!(pretty(conflict(&IMAGE.replace('\n', "\r\n"))), expected);
}

#[test]
fn one_line_between_marks_is_shown_and_more_are_a_break() {
    let file = source("a.yaml", "a: 1\nb: 2\nc: 3\nd: 4\ne: 5\nf: 6\n");
    let shown =
        pretty(error(at(&file, "a")).related(at(&file, "c"), "").related(at(&file, "f"), ""));
    assert!(shown.contains("2 │ b: 2\n3 │ c: 3\n  │ -\n  ·\n6 │ f: 6"), "{shown}");
}

#[test]
fn another_revision_gets_its_own_heading() {
    let old =
        Arc::new(Source { variant: Some("main".into()), ..Source::new("a.yaml", "\nsize: 1") });
    let shown = pretty(error(at(&source("a.yaml", "size: 2"), "2")).related(at(&old, "1"), "was"));
    assert!(shown.contains("┌─ a.yaml:1:7") && shown.contains("┌─ a.yaml:2:7 (main)\n"), "{shown}");
}

#[test]
fn a_finding_about_a_file_has_no_snippet() {
    let location = Location::new(&source("a.yaml", "a: 1"), Span::default());
    let shown = pretty(Finding::new(Severity::Info, Rule::YamlSyntax, location, "too large"));
    assert!(shown.starts_with("info[yaml-syntax]: too large\n = file: a.yaml\n\n"), "{shown}");
}

#[test]
fn a_long_line_is_clipped_around_its_marks() {
    let filler = "é".repeat(100_000);
    let file = source("a.json", &format!("{filler}first{filler}second{filler}"));
    let shown = pretty(error(at(&file, "second")).related(at(&file, "first"), "here"));
    let kept = "é".repeat(15);
    assert!(shown.contains("a.json:1:200006\n"), "{shown}");
    assert!(shown.contains(&format!("1 │ …{kept}first{kept}…{kept}second{kept}…\n")), "{shown}");
    assert!(shown.contains(&format!("│ {:16}-----{:31}^^^^^^\n", "", "")), "{shown}");
}

#[test]
fn the_underline_follows_escapes_and_masks() {
    let shown = pretty(error(at(&source("a.yaml", "\u{1b}: bad"), "bad")));
    assert!(shown.contains("1 │ \\u{1b}: bad\n  │         ^^^\n"), "{shown}");

    let file = source("a.yaml", "{data: {a: hunter2}, type: bad, kind: Secret}");
    let shown = pretty(error(at(&file, "bad")).related(at(&file, "nt"), ""));
    let rows =
        "{data: {a: <hidden>}, type: bad, kind: Secret}\n  │            --------         ^^^\n";
    assert!(shown.contains(rows), "{shown}");
}

#[test]
fn a_fix_says_whether_it_is_applied() {
    let with_fix = |text, is_safe| {
        let location = at(&source("a.yaml", text), "123");
        let fix = Fix {
            source: location.source.clone(),
            span: location.span,
            replacement: "'123'".into(),
            is_safe,
        };
        pretty(error(location).fix(Some(fix)))
    };
    let safe = with_fix("a: 123", true);
    assert!(safe.contains("= fix: `123` → `'123'` (applied by --fix)"), "{safe}");
    assert!(safe.ends_with("(1 fixable with --fix)\n"), "{safe}");
    assert!(with_fix("a: 123", false).contains("(not applied by --fix)"));
    assert!(with_fix("a: 123\nsops: {}", true).contains("(not applied by --fix)"));
    assert!(!with_fix("kind: Secret\ndata: {a: 123}", true).contains("123"));
}

#[test]
fn the_summary_counts_what_is_not_shown() {
    let counts = Summary { files: 2, resources: 9, skipped: 3, ..Summary::default() };
    let line = |summary| {
        written(&Report { findings: Vec::new(), summary }, Format::Pretty, &Options::default())
    };
    assert_eq!(
        line(counts),
        "No problems in 9 resources from 2 files (3 skipped with no schema)\n"
    );
    assert_eq!(
        line(Summary { errors: 2, warnings: 1, skipped: 0, ignored: 4, omitted: 3, ..counts }),
        "2 errors and 1 warning in 9 resources from 2 files (4 ignored, 3 not shown)\n"
    );
}

#[test]
fn colour_is_an_option() {
    let options = Options { colour: true, ..Options::default() };
    assert!(written(&report(vec![conflict(IMAGE)]), Format::Pretty, &options).contains("\u{1b}["));
}

#[test]
fn no_range_panics_or_reveals_a_secret() {
    let pieces =
        ["é", "😀", "\n", "\r\n", "\r", "\t", " ", "::", "##[", "\u{1b}", "\"", "#", "x: "];
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..500 {
        let noise: String = (0..random.usize(..12))
            .map(|_| random.choice(pieces).unwrap().repeat(random.choice([1, 1, 1, 70]).unwrap()))
            .collect();
        let file = source("a.yaml", &format!("kind: Secret\ndata:\n  a: ZZZZ\n{noise}"));
        let limit = file.text.len() + 3;
        let mut place =
            || Location::new(&file, Span::new(random.usize(..limit), random.usize(..limit)));
        let shown = pretty(error(place()).related(place(), "a").related(place(), "b"));
        assert!(!shown.contains(['Z', '\u{1b}', '\r']) && !shown.contains("##["), "{shown}");
    }
}
