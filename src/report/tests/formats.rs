use clap::ValueEnum;
use serde_json::{Value, json};

use super::*;

const HOSTILE: &str = "::error::a\n::stop-commands::b\r##[group]##vso[x]\u{1b}[2J\u{9b}\u{202e}\0\u{ffff}\
                       %0A<b>]]>&\"[x](y)|{0}@me";

fn parsed(findings: Vec<Finding>, format: Format) -> Value {
    serde_json::from_str(&text(findings, format)).unwrap()
}

fn hostile() -> Finding {
    let file = source(HOSTILE, HOSTILE);
    let mut finding = Finding::error(Rule::UnknownField, at(&file, "group"), HOSTILE)
        .help(HOSTILE)
        .note(HOSTILE)
        .related(at(&file, "error"), HOSTILE)
        .constraint(Some(at(&file, "stop")), HOSTILE);
    finding.path = Some(HOSTILE.into());
    finding.resource = Some(Resource { kind: HOSTILE.into(), ..Resource::default() });
    finding
}

fn warning() -> Finding {
    Finding::warning(
        Rule::MissingSchema,
        Location::new(&source("./b c.yaml", ""), Span::default()),
        "odd",
    )
}

fn job_summary(findings: Vec<Finding>) -> String {
    let mut out = Vec::new();
    report(findings).write_job_summary(&Options::default(), &mut out).unwrap();
    String::from_utf8(out).unwrap()
}

#[test]
fn json_has_the_documented_shape() {
    let report = parsed(vec![conflict(IMAGE)], Format::Json);
    let file = "manifests/image.yaml";
    let expected = json!([{
        "rule": "ref-conflict", "severity": "error", "message": "`diskRef` sets both", "help": "keep one",
        "file": file, "line": 2, "column": 3, "end_line": 2, "end_column": 10, "path": "spec.diskRef",
        "resource": {"apiVersion": "example.com/v1", "kind": "Image", "namespace": "images", "name": "base"},
        "related": [
            {"file": file, "line": 3, "column": 5, "message": "in the cluster"},
            {"file": file, "line": 4, "column": 5, "message": "outside it"},
            {"file": "crds/image.yaml", "line": 2, "column": 3, "message": "the CRD allows one"},
        ],
    }]);
    assert_eq!(report["findings"], expected);
    assert_eq!((&report["version"], &report["summary"]["errors"]), (&json!(1), &json!(1)));
    assert_eq!(parsed(vec![hostile()], Format::Json)["findings"][0]["message"], HOSTILE);
}

#[test]
fn columns_count_characters_in_any_order_of_asking() {
    let file = source("a.yaml", &format!("{}near{}far", "é\n".repeat(999), "😀".repeat(999)));
    assert_eq!(
        text(
            vec![error(at(&file, "far")), error(at(&file, "near")).help("mend it")],
            Format::Short
        ),
        "a.yaml:1000:1004: error: wrong [invalid-value]\n\
         a.yaml:1000:1: error: wrong; mend it [invalid-value]\n"
    );
}

#[test]
fn no_format_lets_text_act() {
    for &format in Format::value_variants() {
        let out = text(vec![hostile()], format);
        assert!(!out.contains(|c| c != '\n' && crate::text::is_unsafe(c)), "{out}");
        assert!(!out.contains("##[") && !out.contains("##vso["), "{out}");
        let commands = out.lines().filter(|line| line.trim_start().starts_with("::")).count();
        assert_eq!(commands, usize::from(format == Format::Github), "{out}");
    }
}

#[test]
fn no_format_shows_a_secret() {
    let file = source("a.yaml", "kind: Secret\nstringData:\n  a: *hunter2\n");
    let finding = Finding::error(Rule::YamlSyntax, at(&file, "*hunter2"), "no anchor `hunter2`");
    for &format in Format::value_variants() {
        assert!(!text(vec![finding.clone()], format).contains("hunter2"), "{format:?}");
    }
    assert!(!job_summary(vec![finding]).contains("hunter2"));
}

#[test]
fn sarif_places_results_and_describes_their_rules() {
    let log = parsed(vec![conflict(IMAGE), warning(), hostile()], Format::Sarif);
    let (run, results) = (&log["runs"][0], &log["runs"][0]["results"]);
    assert_eq!(run["tool"]["driver"]["rules"][1]["id"], "ref-conflict");
    assert_eq!(
        results[0]["message"]["text"],
        "`diskRef` sets both (in Image images/base); keep one"
    );
    let region = json!({"startLine": 2, "startColumn": 3, "endLine": 2, "endColumn": 10});
    assert_eq!(results[0]["locations"][0]["physicalLocation"]["region"], region);
    let file = &results[1]["locations"][0]["physicalLocation"]["artifactLocation"];
    assert_eq!((&file["uri"], &results[1]["level"]), (&json!("b%20c.yaml"), &json!("warning")));
    assert!(results[2]["message"]["text"].as_str().unwrap().contains(r"\[x\](y)|{{0}}"));

    // The OASIS schema is not ours to ship. `.ci/run` names it, or says that this part is left out.
    if let Some(path) = std::env::var_os("CRDLINT_SARIF_SCHEMA") {
        let schema = serde_json::from_slice(&std::fs::read(path).unwrap()).unwrap();
        let validator = jsonschema::options().should_validate_formats(true).build(&schema).unwrap();
        validator.validate(&log).unwrap();
        validator.validate(&parsed(Vec::new(), Format::Sarif)).unwrap();
    }
}

#[test]
fn github_gets_errors_first() {
    assert_eq!(
        text(
            vec![warning(), error(at(&source("a,b.yaml", "a: 1"), "1")).help("100%")],
            Format::Github
        ),
        "::error file=a%2Cb.yaml,line=1,col=4,endLine=1,endColumn=5,title=crdlint invalid-value\
         ::a,b.yaml:1: wrong%0Ahelp: 100%25\n\
         ::warning file=b c.yaml,line=1,title=crdlint missing-schema::b c.yaml: odd\n\
         1 error and 1 warning in 1 resource from 1 file\n"
    );
}

#[test]
fn lines_of_rendered_text_are_not_given_as_the_files() {
    let file = Source {
        variant: Some("rendered".into()),
        is_rendered: true,
        ..Source::new("Chart.yaml", "\n\nbad")
    };
    let out = text(vec![error(at(&Arc::new(file), "bad"))], Format::Github);
    assert!(
        out.contains("line=1,title") && out.contains("::Chart.yaml (rendered):3: wrong"),
        "{out}"
    );
}

#[test]
fn the_job_summary_has_no_markup_of_the_users_and_fits() {
    let page = job_summary(vec![conflict(IMAGE), hostile()]);
    assert!(page.contains("| `ref-conflict` | <code>diskRef</code> sets both"), "{page}");
    assert!(!page.contains("<b>") && !page.contains("[x](") && !page.contains("@me"), "{page}");
    assert!(
        page.lines().filter(|line| line.starts_with('|')).all(|row| row.matches('|').count() == 5)
    );

    let page = job_summary(vec![hostile(); 3000]);
    assert!(page.len() < 1 << 20 && page.contains("more findings did not fit"));
}

#[test]
fn gitlab_gets_paths_from_the_root() {
    let folder = tempfile::tempdir().unwrap();
    let file = Arc::new(Source::new(folder.path().join("x/../apps/./a.yaml"), "\nbad"));
    let report = report(vec![error(at(&file, "bad"))]);
    let options = Options { root: Some(folder.path().into()), ..Options::default() };
    let issues: Value = serde_json::from_str(&written(&report, Format::Gitlab, &options)).unwrap();
    let expected = json!([{
        "description": "invalid-value: wrong", "check_name": "invalid-value", "severity": "major",
        "fingerprint": fingerprints(&[error(at(&source("apps/a.yaml", "bad"), "bad"))], None)[0],
        "location": {"path": "apps/a.yaml", "lines": {"begin": 2}},
    }]);
    assert_eq!(issues, expected);
}

#[test]
fn junit_is_xml_with_distinct_names() {
    let xml = text(vec![conflict(IMAGE), conflict(IMAGE), warning(), hostile()], Format::Junit);
    let document = roxmltree::Document::parse(&xml).unwrap();
    let cases = document.descendants().filter(|node| node.has_tag_name("testcase"));
    let names: Vec<_> = cases.filter_map(|case| case.attribute("name")).collect();
    let name = "ref-conflict in Image images/base at spec.diskRef";
    assert_eq!(names[..3], [name, &format!("{name} (2)"), "missing-schema"]);
    assert_eq!(document.root_element().attribute("failures"), Some("3"));

    let clean = text(Vec::new(), Format::Junit);
    assert!(roxmltree::Document::parse(&clean).is_ok() && clean.contains("<testcase"));
}

#[test]
fn fingerprints_are_fixed_and_survive_moved_lines() {
    let moved = format!("# moved\n\n{IMAGE}");
    assert_eq!(fingerprints(&[conflict(IMAGE)], None), ["ea396f6ead5e81c2b60bc147dd5e43d0"]);
    let repeated = fingerprints(&[warning(), conflict(&moved), conflict(&moved)], None);
    assert_eq!(repeated[1..2], fingerprints(&[conflict(IMAGE)], None));
    assert_ne!(repeated[1], repeated[2]);
}

#[cfg(unix)]
#[test]
fn a_name_that_is_not_utf8_keeps_its_bytes_in_a_uri() {
    use std::os::unix::ffi::OsStrExt;
    let file = Arc::new(Source::new(std::ffi::OsStr::from_bytes(b"a\xff.yaml"), "bad"));
    assert!(text(vec![error(at(&file, "bad"))], Format::Sarif).contains("\"a%FF.yaml\""));
    assert!(text(vec![error(at(&file, "bad"))], Format::Short).starts_with("a\u{fffd}.yaml:1:1"));
}
