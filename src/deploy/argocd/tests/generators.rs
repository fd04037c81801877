use super::*;
use crate::deploy::Reason;
use crate::deploy::argocd::claims;

/// The expansion of one generator, with these templates for the name and the path.
fn with(files: &[(&str, &str)], generator: &str, name: &str, path: &str) -> Expansion {
    let is_go = name.contains("{{.") || path.contains("{{.");
    expanded(
        files,
        &format!(
            "goTemplate: {is_go}\ngenerators: [{generator}]\ntemplate: {{metadata: {{name: '{name}'}}, spec: {{source: {{URL, path: '{path}'}}}}}}"
        ),
    )
}

const FOLDERS: &[(&str, &str)] = &[
    ("apps/Cart_v2/a.yaml", ""),
    ("apps/mail/deep/a.yaml", ""),
    ("apps/old/a.yaml", ""),
    ("apps/.hidden/a.yaml", ""),
    ("apps/file.yaml", ""),
];

#[test]
fn a_list_gives_its_elements_and_their_places() {
    let list = r#"{list: {elements: [{app: a, values: {dir: apps/a}}], elementsYaml: "[{app: b, values.dir: apps/b}]"}}"#;
    let expansion = with(&[], list, "x-{{ app }}", "{{values.dir}}");
    assert_eq!(each(&expansion, NAME), ["x-a", "x-b"]);
    assert_eq!(each(&expansion, &["metadata", "namespace"]), ["ops", "ops"]);
    let root = |index: usize| expansion.applications[index].application.root();
    assert_eq!(
        crate::deploy::argocd::kind_of(root(0)),
        Some(crate::deploy::argocd::Kind::Application)
    );
    assert_eq!(written(root(0).at(NAME).unwrap()), "'x-{{ app }}'");
    assert_eq!(written(root(0).at(PATH).unwrap()), "apps/a");
    assert_eq!(written(root(1).at(PATH).unwrap()), "apps/b");
}

#[test]
fn git_gives_the_folders_that_match() {
    let git = "{git: {URL, directories: [{path: 'apps/*'}, {path: apps/old, exclude: true}]}}";
    let flat = with(FOLDERS, git, "{{path[0]}}-{{path.basenameNormalized}}", "{{path}}");
    assert_eq!(each(&flat, NAME), ["apps-cart-v2", "apps-mail"]);
    let go = with(
        FOLDERS,
        git,
        "{{.path.basenameNormalized}}",
        "{{.path.path}}/{{index .path.segments 0}}",
    );
    assert_eq!(each(&go, PATH), ["apps/Cart_v2/apps", "apps/mail/apps"]);
    assert_eq!(go.inputs.folders, [Path::new("/fleet/apps")]);
    let unnormalized = with(FOLDERS, git, "{{path.basename}}", "{{path}}");
    assert_eq!(summary(&unnormalized.findings), ["error invalid-name '{{path.basename}}'"]);
}

#[test]
fn git_gives_the_parameters_in_the_files_that_match() {
    let files = [
        ("envs/dev/env.json", r#"{"env": {"name": "dev", "size": 1}}"#),
        ("envs/eu/prod/env.json", r#"[{"env": {"name": "eu", "size": 2}}]"#),
    ];
    let git = "{git: {URL, files: [{path: 'envs/*/env.json'}], values: {at: '{{path.filename}}'}}}";
    let expansion = with(&files, git, "{{env.name}}-{{env.size}}", "{{path}}/{{values.at}}");
    assert_eq!(each(&expansion, NAME), ["dev-1", "~eu-2"]);
    assert_eq!(each(&expansion, PATH)[0], "envs/dev/env.json");
    assert_eq!(expansion.inputs.ignored.len(), 2);
}

#[test]
fn git_says_what_it_cannot_find() {
    let typo = with(FOLDERS, "{git: {URL, directories: [{path: 'aps/*'}]}}", "a", "b");
    assert_eq!(summary(&typo.findings), ["warning missing-file 'aps/*'"]);
    let above = with(FOLDERS, "{git: {URL, files: [{path: '../**'}]}}", "a", "b");
    assert!(above.applications.is_empty());
    let other = with(FOLDERS, "{git: {repoURL: other, files: [{path: a}]}}", "{{any}}", "{{path}}");
    assert_eq!(
        (each(&other, PATH), other.left_out[0].reason),
        (vec!["~?".into()], Reason::OtherSource)
    );
    assert!(other.findings.is_empty());
}

#[test]
fn a_matrix_fills_in_its_second_generator() {
    let files = [("teams/red.yaml", "# Owned by red.\n---\nteam: red\napps: [{app: a}, {app: b}]")];
    let matrix = "{matrix: {generators: [{git: {URL, files: [{path: 'teams/*.yaml'}]}}, {list: {elementsYaml: '{{ .apps | toJson }}'}}]}}";
    assert_eq!(each(&with(&files, matrix, "{{.team}}-{{.app}}", "a"), NAME), ["red-a", "red-b"]);
    let matrix = "{matrix: {generators: [{list: {elements: [{app: mail}]}}, {git: {URL, directories: [{path: 'apps/{{app}}/*'}]}}]}}";
    assert_eq!(each(&with(FOLDERS, matrix, "{{app}}", "{{path}}"), PATH), ["apps/mail/deep"]);
    let matrix = "{matrix: {generators: [{list: {elements: [{app: a}]}}, {clusters: {values: {own: '{{.name}}', outer: '{{.app}}'}}}]}}";
    let expansion = with(&[], matrix, "{{.values.own}}", "{{.values.outer}}");
    assert_eq!([each(&expansion, NAME), each(&expansion, PATH)].concat(), ["~?", "~a"]);
    assert!(expansion.findings.is_empty());
}

#[test]
fn a_merge_overrides_the_rows_that_it_meets() {
    let merge = "{merge: {mergeKeys: [app], generators: [
        {list: {elements: [{app: a, tier: {size: s, zone: x}}, {app: b, tier: {size: s, zone: x}}]}},
        {list: {elements: [{app: b, tier: {size: l}}, {app: c}]}}]}}";
    assert_eq!(
        each(&with(&[], merge, "{{.app}}", "{{.tier.size}}/{{.tier.zone}}"), PATH),
        ["s/x", "l/x"]
    );
}

#[test]
fn a_merge_with_clusters_gives_each_named_cluster_and_any_other() {
    let merge = "{merge: {mergeKeys: [name], generators: [{clusters: {values: {dir: base}}},
        {list: {elements: [{name: eu, values.dir: eu, tier: a}, {name: us, tier: a}]}},
        {list: {elements: [{name: us, values.dir: us}]}}]}}";
    let expansion = with(&[], merge, "{{name}}-{{tier}}", "apps/{{values.dir}}");
    assert_eq!(each(&expansion, PATH), ["~apps/eu", "~apps/us", "~apps/base"]);
    assert_eq!(each(&expansion, NAME), ["~eu-a", "~us-a", "~?"]);
    assert_eq!((expansion.findings.len(), expansion.left_out.len()), (0, 1));
}

#[test]
fn a_selector_keeps_the_rows_that_match() {
    let list =
        "{list: {elements: [{app: a, plan: {tier: gold}}, {app: b, plan: {tier: tin}}, {app: c}]},
        selector: {matchExpressions: [{key: plan.tier, operator: NotIn, values: [tin]}]}}";
    assert_eq!(each(&with(&[], list, "{{.app}}", "a"), NAME), ["a", "c"]);
}

#[test]
fn what_argo_cd_refuses_is_an_error() {
    let list = "{list: {elements: [{app: a}]}}";
    let pair = format!("{{matrix: {{generators: [{list}, {list}]}}}}");
    for (generator, finding) in [
        (format!("{{matrix: {{generators: [{list}]}}}}"), "invalid-value generators"),
        (format!("{{merge: {{generators: [{list}, {list}]}}}}"), "invalid-value merge"),
        (
            format!("{{matrix: {{generators: [{list}, {{list: {{elements: [{{app: b}}]}}}}]}}}}"),
            "conflicting-fields matrix",
        ),
        (pair.replacen(list, &pair.replacen(list, &pair, 1), 1), "forbidden-field matrix"),
        (
            format!(
                "{{merge: {{mergeKeys: [app], generators: [{list}, {{list: {{elements: [{{app: b}}, {{app: b}}]}}}}]}}}}"
            ),
            "duplicate-item list",
        ),
        ("{list: {elements: [{app: a, size: 3}]}}".into(), "type-mismatch 3"),
        ("{git: {URL, revision: main}}".into(), "missing-field git"),
        (format!("{list}, {list}"), "duplicate-object a"),
    ] {
        assert_eq!(
            summary(&with(&[], &generator, "{{app}}", "a").findings),
            [format!("error {finding}")]
        );
    }
}

#[test]
fn the_count_of_applications_is_bounded() {
    let list = |key| {
        let elements: Vec<_> = (0..101).map(|it| format!("{{{key}: n{it}}}")).collect();
        format!("{{list: {{elements: [{}]}}}}", elements.join(", "))
    };
    let matrix = format!("{{matrix: {{generators: [{}, {}]}}}}", list("a"), list("b"));
    let expansion = with(&[], &matrix, "{{a}}-{{b}}", "a");
    assert_eq!(expansion.applications.len(), 10_000);
    assert_eq!(summary(&expansion.findings), ["warning limit-exceeded matrix"]);
}

#[test]
fn a_set_claims_the_folders_that_its_paths_start_with() {
    let set = crate::yaml::document(
        "{apiVersion: argoproj.io/v1alpha1, kind: ApplicationSet, spec: {
          generators: [{matrix: {generators: [{git: {repoURL: a, files: [{path: 'envs/*.json'}]}}]}}],
          template: {spec: {source: {repoURL: b, path: 'apps/x-{{env}}'}}}}}",
    );
    assert_eq!(claims(set.root()), [("a".into(), "envs".into()), ("b".into(), "apps".into())]);
}
