//! What the targets in `fuzz/` and the property tests call. A target panics where it finds a fault.
//!
//! All work stays on the calling thread, which needs a stack as large as a worker's.

use std::sync::{Arc, Once};

use serde_json::{Value, json};

use crate::deploy::kustomize::Builder;
use crate::finding::{Findings, Location};
use crate::go::quantity::Quantity;
use crate::go::regex;
use crate::report::{Format, Options as ReportOptions};
use crate::run::{self, ConfigChoice, Options};
use crate::source::{InMemory, Source, paths};
use crate::tree::Node;

/// Any file: both readers give the same tree, and every check copes with it.
pub fn yaml(bytes: &[u8]) {
    if let Ok(text) = str::from_utf8(bytes) {
        assert_eq!(crate::yaml::readers_disagree(text), None);
    }
    check_and_report(bytes.to_vec());
}

/// A Go pattern, and after a line break a text to search.
pub fn pattern(input: &str) {
    let (pattern, text) = input.split_once('\n').unwrap_or((input, input));
    match (regex::check_syntax(pattern), regex::compile(pattern)) {
        (Ok(()), Ok(compiled)) => drop(compiled.find_all(text, 9, &mut regex::Steps(1_000_000))),
        // What Go takes may fail for its size alone, which takes a counted repeat or many classes.
        (Ok(()), Err(reason)) => assert!(pattern.contains('{') || pattern.len() > 50, "{reason}"),
        (Err(reason), compiled) => {
            assert_eq!(compiled.err(), Some(regex::Unusable::Syntax(reason)))
        }
    }
}

/// Two quantities with a space between them, which must obey the laws of arithmetic.
pub fn quantity(input: &str) {
    let (one, other) = input.split_once(' ').unwrap_or((input, "1"));
    let (Some(one), Some(other)) = (Quantity::parse(one), Quantity::parse(other)) else { return };
    assert_eq!(one + other, other + one);
    assert_eq!(one + -one, Quantity::ZERO);
    assert_eq!(one.cmp(&other), (one - other).sign().cmp(&0));
    let (less, more) = (one.min(other), one.max(other));
    assert!(less.to_f64() <= more.to_f64() && less.value() <= more.value());
    assert!(less.rounded_to_milli() <= more.rounded_to_milli());
    assert!(one.to_i64().is_none_or(|whole| one.is_integer() && whole == one.value()));
}

/// A CronJob's schedule, and after a line break its time zone.
pub fn cron(input: &str) {
    let mut lines = input.splitn(2, '\n');
    let pod = json!({"restartPolicy": "Never", "containers": [{"name": "a", "image": "a:1"}]});
    let spec = json!({
        "schedule": lines.next(),
        "timeZone": lines.next(),
        "jobTemplate": {"spec": {"template": {"spec": pod}}},
    });
    check_and_report(object("batch/v1", "CronJob", "a", spec).into_bytes());
}

/// A CEL rule, which is parsed, typed and priced in a CRD, and then run on an object.
pub fn cel(rule: &str) {
    let text = json!({"type": "string", "maxLength": 20});
    let pair = json!({"type": "object", "properties": {"k": text, "v": {"type": "integer"}}});
    let spec_schema = json!({
        "type": "object",
        "x-kubernetes-validations": [{"rule": rule}],
        "properties": {
            "s": text,
            "i": {"type": "integer"},
            "n": {"type": "number"},
            "b": {"type": "boolean"},
            "t": {"type": "string", "format": "date-time"},
            "d": {"type": "string", "format": "duration"},
            "x": {"x-kubernetes-int-or-string": true},
            "o": pair,
            "l": {"type": "array", "maxItems": 9, "items": pair},
            "set": {"type": "array", "x-kubernetes-list-type": "set", "items": text},
            "m": {"type": "object", "maxProperties": 9, "additionalProperties": text},
        },
    });
    let schema = json!({"type": "object", "properties": {"spec": spec_schema}});
    let definition = json!({
        "group": "a.io",
        "scope": "Cluster",
        "names": {"kind": "A", "plural": "as"},
        "versions": [
            {"name": "v1", "served": true, "storage": true, "schema": {"openAPIV3Schema": schema}},
        ],
    });
    let values = json!({
        "s": "aé,€", "i": i64::MAX, "n": 1.5, "b": true, "t": "2024-02-29T12:00:00Z", "d": "1h",
        "x": "50%", "l": [{"k": "a", "v": -1}, {}], "set": ["a", ""], "m": {"a": "1Gi", "b": "::1"},
    });
    let crd = object("apiextensions.k8s.io/v1", "CustomResourceDefinition", "as.a.io", definition);
    check_and_report(format!("{crd}\n---\n{}", object("a.io/v1", "A", "a", values)).into_bytes());
}

/// A CRD, which is checked and loaded, and objects that it defines.
pub fn crd(bytes: &[u8]) {
    let head = b"apiVersion: apiextensions.k8s.io/v1\nkind: CustomResourceDefinition\n";
    check_and_report([head, bytes].concat());
}

/// A kustomization, and then more files, each after a line `#> PATH`.
pub fn build(input: &str) {
    fn check(Location { source, span }: &Location) {
        assert!(source.text.get(span.range()).is_some());
    }
    fn check_tree(node: Node) {
        check(&Location::of_key(node));
        check(&Location::of_value(node));
        for child in node.children() {
            assert_eq!(child.parent().map(Node::id), Some(node.id()));
            check_tree(child);
        }
    }
    let mut files = InMemory::default();
    for file in format!("kustomization.yaml\n{input}").split("#> ") {
        let (path, text) = file.split_once('\n').unwrap_or((file, ""));
        files.insert(path, text);
    }
    let build = Builder::new(&files).build(&paths::absolute("kustomization.yaml".as_ref()));
    build.objects.iter().for_each(|object| check_tree(object.document.root()));
    for finding in &build.findings {
        check(&finding.location);
        finding.related.iter().for_each(|related| check(&related.location));
    }
}

/// The documents of a text that parse, for property tests to write in other styles.
pub fn as_json(text: &str) -> Vec<Value> {
    let source = Arc::new(Source::new("input.yaml", text));
    let documents = crate::yaml::documents(&source, &mut Findings::default());
    documents.iter().map(|document| document.root().to_json()).collect()
}

fn object(api_version: &str, kind: &str, name: &str, spec: Value) -> String {
    json!({"apiVersion": api_version, "kind": kind, "metadata": {"name": name}, "spec": spec})
        .to_string()
}

fn check_and_report(bytes: Vec<u8>) {
    static POOL: Once = Once::new();
    POOL.call_once(|| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(1).use_current_thread();
        pool.build_global().expect("nothing has started threads before");
    });
    let options = Options {
        paths: vec![crate::source::STDIN.into()],
        stdin: Some(bytes),
        config: ConfigChoice::None,
        ..Options::default()
    };
    let outcome = run::check_here(&options).expect("standard input can be checked");
    assert_eq!(outcome.failures, [""; 0]);
    for finding in &outcome.report.findings {
        let related = finding.related.iter().map(|related| &related.location);
        for place in related.chain([&finding.location]) {
            assert!(place.source.text.get(place.span.range()).is_some(), "{}", finding.message);
        }
    }
    for format in [Format::Pretty, Format::Json] {
        let written = outcome.report.write(format, &ReportOptions::default(), &mut Vec::new());
        written.expect("a report can be written");
    }
}
