//! What the commands may print, and what they must not.

use crate::support::{CRDLINT, FORMATS, Project, Run};

const HOSTILE: &str = "a\u{202e}##[error]\u{9b}\n::error::b";

fn assert_harmless(text: &str) {
    let has_command = text.lines().any(|line| line.trim_start().starts_with("::"));
    assert!(text.contains("error]"), "{text}");
    assert!(
        !has_command && !text.contains("##[") && !text.contains(['\u{202e}', '\u{9b}']),
        "{text}"
    );
}

#[test]
fn a_refused_argument_stays_text() {
    let run = Run::of(Project::new(&[]).command(CRDLINT).arg(format!("--{HOSTILE}.yaml")), "");
    assert_eq!(run.code, 2);
    assert_harmless(&run.stderr);
}

#[test]
fn a_description_stays_text() {
    let schema = serde_json::json!({"type": "object", "description": HOSTILE});
    let crd = serde_json::json!({
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {"name": "widgets.example.com"},
        "spec": {
            "group": "example.com",
            "scope": "Cluster",
            "names": {"kind": "Widget", "plural": "widgets"},
            "versions": [
                {"name": "v1", "served": true, "storage": true, "schema": {"openAPIV3Schema": schema}},
            ],
        },
    });
    assert_harmless(&Project::new(&[("crd.json", &crd.to_string())]).run("explain Widget").stdout);
}

#[test]
fn a_password_that_a_comma_splits_stays_hidden() {
    let secret = "apiVersion: v1\nkind: Secret\nmetadata: {name: a}\nstringData: {a: x,hunter 2}\n";
    let project = Project::new(&[("a.yaml", secret)]);
    for format in FORMATS {
        let run = project.run(&format!("--format {format}"));
        assert!(run.code == 1 && !run.stdout.contains("hunter"), "{}", run.stdout);
    }
}

#[test]
fn explain_takes_the_path_of_a_finding_and_knows_removed_kinds() {
    let project = Project::new(&[]);
    assert!(project.run("explain Pod.spec.containers[0].ports").stdout.contains("hostPort"));
    assert!(project.run("explain PodSecurityPolicy").stderr.contains("--kubernetes-version 1.24"));
}

#[test]
fn the_manual_page_has_the_options_of_every_command() {
    let page = Project::new(&[]).run("man").stdout.replace("\\-", "-");
    for option in ["--fix", "--missing", "--install"] {
        assert!(page.contains(option), "{option}");
    }
}
