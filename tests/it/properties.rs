//! What holds for every document, tried on seeded variations of those in `testdata/cases`.

use std::fs;

use crdlint::{Finding, Options};
use fastrand::Rng;
use serde_json::Value;

use crate::support::{Project, files_below, in_repository};

/// Cases that hold CRDs, custom resources and built-in kinds.
const CASES: [&str; 7] = [
    "builtin-decoding",
    "cel-rules",
    "custom-combinators",
    "custom-values",
    "kinds-mistakes",
    "kinds-valid",
    "workloads-kinds",
];

/// The case's documents, as kubectl would send them.
fn objects(case: &str) -> Vec<Value> {
    let files = files_below(&in_repository("testdata/cases").join(case));
    let manifests = files.iter().filter(|path| path.extension().is_some_and(|it| it == "yaml"));
    let texts = manifests.map(|path| fs::read_to_string(path).unwrap());
    let objects: Vec<_> = texts.flat_map(|text| crdlint::fuzzing::as_json(&text)).collect();
    assert!(!objects.is_empty(), "{case}");
    objects
}

/// Writes a value in a style that is chosen anew at each level.
fn restyled(value: &Value, mut indent: Option<usize>, random: &mut Rng) -> String {
    let mut entries: Vec<(Option<&str>, &Value)> = match value {
        Value::Object(map) => map.iter().map(|(key, value)| (Some(key.as_str()), value)).collect(),
        Value::Array(items) => items.iter().map(|item| (None, item)).collect(),
        Value::String(text) => return quoted(text, random),
        scalar => return scalar.to_string(),
    };
    if value.is_object() {
        random.shuffle(&mut entries);
    }
    indent.take_if(|_| entries.is_empty() || random.u8(..4) == 0);
    let inner = indent.map(|indent| indent + random.usize(1..5));
    let entries = entries.into_iter().map(|(key, value)| {
        let key = key.map(|key| quoted(key, random) + ": ");
        let value = restyled(value, inner, random);
        match indent {
            Some(indent) => format!("\n{:indent$}{}{value}", "", key.as_deref().unwrap_or("- ")),
            None => format!("{}{value}, ", key.unwrap_or_default()),
        }
    });
    let entries: String = entries.collect();
    match indent {
        Some(_) => entries,
        None if value.is_object() => format!("{{{entries}}}"),
        None => format!("[{entries}]"),
    }
}

fn quoted(text: &str, random: &mut Rng) -> String {
    // The longest word that YAML reads as no string is `false`.
    let is_word = text.len() > 5 && text.chars().all(|letter| letter.is_ascii_alphabetic());
    match random.u8(..3) {
        0 if is_word => text.into(),
        1 if !text.contains(char::is_control) => format!("'{}'", text.replace('\'', "''")),
        _ => Value::from(text).to_string(),
    }
}

fn stream(objects: &[Value], random: &mut Rng) -> String {
    let document = |object| format!("---\n{}\n", restyled(object, Some(0), random));
    let text: String = objects.iter().map(document).collect();
    if random.bool() { text.replace('\n', "\r\n") } else { text }
}

fn check(text: &str) -> Vec<Finding> {
    let mut options = Options::default();
    (options.paths, options.stdin) = (vec!["-".into()], Some(text.into()));
    crdlint::check(&options).unwrap().report.findings
}

/// Which rules each object breaks. A message may follow the order of keys.
fn verdict(text: &str) -> Vec<String> {
    let brief =
        |found: &Finding| format!("{:?} {:?} {:?}", found.resource, found.rule, found.severity);
    let mut verdict: Vec<_> = check(text).iter().map(brief).collect();
    verdict.sort();
    verdict
}

/// The text with some letters dropped, some quotes removed, and these pieces put in.
fn damaged(text: &str, pieces: &[&str], random: &mut Rng) -> String {
    let mut text = text.to_owned();
    for _ in 0..text.len() / 150 {
        let start = text.floor_char_boundary(random.usize(..text.len()));
        let end = text.ceil_char_boundary(start + 1);
        if text[start..end].chars().all(char::is_alphabetic) {
            text.replace_range(start..end, random.choice(pieces).unwrap());
        }
    }
    text
}

#[test]
fn restyling_keeps_the_verdict() {
    let mut random = Rng::with_seed(1);
    for case in CASES {
        let objects = objects(case);
        let json =
            verdict(&objects.iter().map(|object| format!("{object:#}\n")).collect::<String>());
        for _ in 0..4 {
            let restyled = verdict(&stream(&objects, &mut random));
            let odd = json.iter().zip(&restyled).find(|(one, other)| one != other);
            assert_eq!((odd, json.len()), (None, restyled.len()), "{case}");
        }
    }
}

#[test]
fn every_span_lies_in_its_file_on_character_boundaries() {
    let pieces = ["", "é", "日本", "😀", "\u{a0}", "“", "\"", "\n", ": ", "\t", "*a"];
    let mut random = Rng::with_seed(2);
    for objects in CASES.map(objects) {
        for _ in 0..4 {
            let findings = check(&damaged(&stream(&objects, &mut random), &pieces, &mut random));
            assert!(!findings.is_empty());
            for finding in &findings {
                let related = finding.related.iter().map(|related| &related.location);
                let places = related.chain([&finding.location]).map(|at| (&at.source, at.span));
                let fix = finding.fix.iter().map(|fix| (&finding.location.source, fix.span));
                for (source, span) in places.chain(fix) {
                    assert!(source.text.get(span.range()).is_some(), "{}", finding.message);
                }
            }
        }
    }
}

#[test]
fn an_object_is_no_change_to_itself() {
    let mut random = Rng::with_seed(3);
    let updates = ["cel-updates", "custom-immutable", "kinds-updates", "workloads-updates"];
    for case in updates {
        let mut objects = objects(&format!("{case}/new"));
        let folder = in_repository("testdata/cases").join(case);
        let project = Project::copy_of(&folder);
        let arguments = fs::read_to_string(folder.join("args")).unwrap_or_default();
        let crds = arguments.find("--crds").map_or("", |start| &arguments[start..]);
        project.write("before/all.yaml", stream(&objects, &mut random));
        // An annotation may always change, and keeps the comparison from being skipped.
        for object in &mut objects {
            object["metadata"]["annotations"]["touched"] = "yes".into();
        }
        project.write("after/all.yaml", stream(&objects, &mut random));
        let run = project.run(&format!("after --base-dir before --format short {crds}"));
        assert!(run.code < 2 && !run.stdout.contains("[immutable-field]"), "{}", run.stdout);
    }
}

#[test]
fn a_fix_leaves_valid_yaml() {
    let mut random = Rng::with_seed(4);
    let (project, mut texts) = (Project::new(&[]), Vec::new());
    for case in CASES {
        let text = damaged(&stream(&objects(case), &mut random), &["e", "X"], &mut random);
        project.write(format!("{case}.yaml"), &text);
        texts.push(text);
    }
    assert!(project.run("--fix").stderr.contains("fixed"));
    for (case, before) in CASES.into_iter().zip(texts) {
        let after = project.read(&format!("{case}.yaml"));
        let [before, after] = [before, after].map(|text| crdlint::fuzzing::as_json(&text).len());
        assert_eq!(before, after, "{case}");
    }
}
