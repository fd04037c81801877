//! Limits and guesses: none may hide a mistake, invent one, or change what a manifest means.

use crate::support::Project;

const WIDGET: &str = "apiVersion: example.com/v1\nkind: Widget\nmetadata: {name: a}\n";

/// A Widget with `fields` from its fourth line on, and a CRD whose schema holds `keywords`.
fn widget(keywords: &str, fields: &str) -> Project {
    let crd = format!(
        "apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {{name: widgets.example.com}}
spec:
  group: example.com
  names: {{kind: Widget, plural: widgets}}
  scope: Namespaced
  versions:
  - name: v1
    served: true
    storage: true
    schema:
      openAPIV3Schema: {{type: object, {keywords}}}
"
    );
    Project::new(&[("crd.yaml", &crd), ("a.yaml", &format!("{WIDGET}{fields}"))])
}

fn check_widget(keywords: &str, fields: &str) -> Vec<String> {
    widget(keywords, fields).findings("a.yaml --crds crd.yaml")
}

fn numbered(count: usize, text: impl Fn(usize) -> String) -> String {
    (0..count).map(text).collect()
}

#[cfg(target_os = "linux")]
#[test]
fn many_unicode_patterns_are_all_checked_in_bounded_memory() {
    let pattern = |n: usize| format!(r"'^[\p{{L}}\p{{N}}]{{1,{}}}$'", 1000 - n);
    let properties = numbered(70, |n| format!("p{n}: {{type: string, pattern: {}}}, ", pattern(n)));
    let project = widget(
        &format!(
            "properties: {{{properties} given: {{type: array, items: {{type: string,
              x-kubernetes-validations: [{{rule: \"'é'.matches(self)\"}}]}}}}}}"
        ),
        &format!(
            "p69: a!\n{}given:\n{}- x\n",
            numbered(69, |n| format!("p{n}: é\n")),
            numbered(70, |n| format!("- {}\n", pattern(100 + n)))
        ),
    );
    let script = r#"ulimit -v 2097152 && exec "$0" a.yaml --crds crd.yaml --format json"#;
    let mut shell = project.command("sh");
    let run = crate::support::Run::of(shell.args(["-c", script, crate::support::CRDLINT]), "");
    assert_eq!(run.findings(), ["a.yaml:4: error invalid-format", "a.yaml:145: error cel-rule"]);
}

#[test]
fn a_pattern_that_is_too_large_gives_a_warning_wherever_it_stands() {
    let large = format!("pattern: '{}'", "a{1000}".repeat(300));
    for keywords in [
        large.clone(),
        format!("not: {{{large}}}"),
        format!("anyOf: [{{{large}}}]"),
        format!("oneOf: [{{{large}}}, {{minLength: 1}}]"),
    ] {
        let found =
            check_widget(&format!("properties: {{p: {{type: string, {keywords}}}}}"), "p: b");
        assert_eq!(found, ["a.yaml:4: warning unusable-schema"], "{keywords:.20}");
    }
    let rule =
        "properties: {p: {type: string, x-kubernetes-validations: [{rule: self.matches(self)}]}}";
    let found = check_widget(rule, &format!("p: '{}'", "a{1000}".repeat(300)));
    assert_eq!(found, ["a.yaml:4: warning cel-unevaluated"]);
}

#[test]
fn a_thousand_warnings_do_not_hide_a_broken_rule() {
    let found = check_widget(
        "properties: {spec: {type: object, x-kubernetes-validations: [{rule: self.size > 0}],
          properties: {size: {type: integer}, names: {type: array, items: {type: string, pattern: '(?=a)'}}}}}",
        &format!("spec: {{size: 0, names: [{}]}}", numbered(1100, |n| format!("a{n}, "))),
    );
    assert_eq!(found.len(), 1000);
    assert!(found.contains(&"a.yaml:4: error cel-rule".into()));
}

#[test]
fn a_thousand_ignored_duplicate_keys_do_not_hide_another() {
    let data = numbered(1100, |n| format!("  k{n}: a\n  k{n}: b\n"));
    let text =
        format!("apiVersion: v1\nkind: ConfigMap\ndata:\n{data}metadata: {{name: a, name: b}}\n");
    let config = "[[ignore]]\nfields = ['data']\n";
    let project = Project::new(&[("a.yaml", &text), ("crdlint.toml", config)]);
    assert_eq!(project.findings("."), ["a.yaml:2204: error duplicate-key"]);
}

#[test]
fn fixes_leave_file_modes_and_opposites_alone() {
    let keywords = "properties: {defaultMode: {type: integer}, count: {type: integer},
        asynchronous: {type: boolean}, replication: {type: string, enum: [Asynchronous, None]}}";
    let doubtful = "defaultMode: \"400\"\nsynchronous: true\nreplication: Synchronous\n";
    let project = widget(keywords, &format!("{doubtful}count: \"400\"\n"));
    assert_eq!(project.run("a.yaml --crds crd.yaml --fix").code, 1);
    assert_eq!(project.read("a.yaml"), format!("{WIDGET}{doubtful}count: 400\n"));
}

#[test]
fn each_sort_of_pattern_finds_its_ignore_and_its_override() {
    let text = "apiVersion: apps/v1\nkind: ControllerRevision\nmetadata: {name: web-1, namespace: shop}\n\
                revision: 1\ndata: {}\nextra: 1\n";
    let project = Project::new(&[("apps/web1.yaml", text)]);
    assert_eq!(project.findings("."), ["apps/web1.yaml:6: error unknown-field"]);
    let paths = ["apps", ".", "*1.yaml", "w?b1.yaml", "we[a-c]1.yaml", "{x,apps}/web1.y{a,}ml"];
    let paths = paths.map(|glob| format!("paths = ['other', '{glob}']"));
    let names = [
        "objects = ['shop/w*']",
        "kinds = ['*Revision']",
        "groups = ['apps']",
        "fields = ['extra']",
    ];
    let ignores =
        paths.iter().map(String::as_str).chain(names).map(|line| format!("[[ignore]]\n{line}"));
    let overrides =
        paths.iter().map(|line| format!("[[override]]\n{line}\nrules.unknown-field = 'off'"));
    for config in ignores.chain(overrides) {
        project.write("crdlint.toml", &config);
        assert_eq!(project.run(".").code, 0, "{config}");
    }
}

#[test]
fn an_error_that_rests_on_the_default_release_says_so() {
    let text = "apiVersion: networking.k8s.io/v1\nkind: NetworkPolicy\nmetadata: {name: a}\n\
                spec: {podSelector: {}, ingress: [{from: [{ipBlock: {cidr: 192.168.1.1/24}}]}]}\n";
    let project = Project::new(&[("a.yaml", text)]);
    for (arguments, code, has_note) in [
        (".", 1, true),
        (". --kubernetes-version 1.36", 1, false),
        (". --kubernetes-version 1.35", 0, false),
    ] {
        let run = project.run(arguments);
        assert_eq!(
            (run.code, run.stdout.contains("1.35 accepts this")),
            (code, has_note),
            "{arguments}"
        );
    }
}
