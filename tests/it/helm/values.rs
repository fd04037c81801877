//! Values against their chart's schema, with no flag and no Helm.

use super::{gaps, local_release, with_local_chart};
use crate::gitops::findings;
use crate::samples::NONE;
use crate::support::{CRDLINT, Project, Run};

#[test]
fn a_bad_value_is_on_its_own_line_with_no_helm_on_the_path() {
    let project = with_local_chart("values:\n  disk:\n    type: emptydir");
    let run = Run::of(project.command(CRDLINT).env("PATH", "/nonexistent"), "");
    assert_eq!(run.code, 1);
    assert!(
        run.stdout.contains("apps/web.yaml:8:13")
            && run.stdout.contains("did you mean \"emptyDir\"?"),
        "{}",
        run.text()
    );
    project.write("apps/web.yaml", local_release("values: {disk: {type: emptyDir}}"));
    assert_eq!(findings(&project, ""), NONE);
    assert_eq!(gaps(&project, ""), ["helm-objects"]);
}

#[test]
fn a_syntax_error_in_a_charts_own_values_is_reported() {
    let project = with_local_chart("");
    for line in ["x: {token: tangerine, y: [}", "password: tangerine: a", "password: \"tangerine"] {
        project.write("chart/values.yaml", line);
        assert_eq!(findings(&project, ""), ["chart/values.yaml:1: error yaml-syntax"]);
        let shown = project.run("").text();
        assert!(!shown.contains("tangerine"), "{shown}");
    }
}

#[test]
fn values_that_some_helm_takes_give_no_error() {
    let project = with_local_chart("");
    project.write("chart/values.schema.json", r#"{"required": ["b"]}"#);
    project.write("chart/charts/_old/Chart.yaml", "apiVersion: v2\nname: old\nversion: 1.0.0\n");
    project.write("chart/charts/_old/values.yaml", "a: [");
    for text in ["a: 1\n---\nb: 2\n", "--- {b: 2}\n"] {
        project.write("chart/values.yaml", text);
        assert_eq!(findings(&project, ""), NONE, "{text}");
    }
    project.write("chart/values.yaml", "a: 1\n");
    assert_eq!(findings(&project, ""), ["apps/web.yaml:5: error missing-field"]);
}

#[test]
fn values_from_a_config_map_count_unless_inline_ones_replace_them() {
    let from = "valuesFrom: [{kind: ConfigMap, name: settings}]";
    let project = with_local_chart(from);
    project.write("apps/settings.yaml", "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: settings, namespace: shop}\ndata:\n  values.yaml: |\n    memory: 2Gi\n    replicas: 0\n");
    assert_eq!(findings(&project, ""), ["apps/settings.yaml:7: error out-of-range"]);
    assert_eq!(
        findings(&project, "apps/settings.yaml"),
        ["apps/settings.yaml:7: error out-of-range"]
    );
    project.write("apps/web.yaml", local_release(&format!("{from}\nvalues: {{replicas: 2}}")));
    assert_eq!(findings(&project, ""), NONE);
}

#[test]
fn values_that_only_a_cluster_has_may_supply_what_is_required() {
    let disk = "values:\n  disk: {type: hostPath}";
    let project = with_local_chart(disk);
    assert_eq!(findings(&project, ""), ["apps/web.yaml:7: error missing-field"]);
    project.write(
        "apps/web.yaml",
        local_release(&format!("{disk}\nvaluesFrom: [{{kind: Secret, name: elsewhere}}]")),
    );
    assert_eq!(findings(&project, ""), NONE);
}

#[test]
fn a_value_from_a_secret_is_checked_and_never_shown() {
    let project = with_local_chart("valuesFrom: [{kind: Secret, name: settings}]");
    project.write("apps/settings.yaml", "apiVersion: v1\nkind: Secret\nmetadata: {name: settings, namespace: shop}\nstringData:\n  values.yaml: |\n    replicas: tangerine\n");
    let run = project.run("");
    assert!(run.code == 1 && !run.text().contains("tangerine"), "{}", run.text());
}

#[test]
fn an_application_merges_files_inline_values_and_parameters_in_that_order() {
    let application = |helm: &str| {
        crate::gitops::application(
            "shop",
            &format!("chart\n    helm: {{valueFiles: [values-prod.yaml]{helm}}}"),
            "",
        )
    };
    let project = with_local_chart("");
    project.write("chart/values-prod.yaml", "memory: 2Gi\nreplicas: 0\n");
    project.write("argo/shop.yaml", application(""));
    assert_eq!(findings(&project, ""), ["chart/values-prod.yaml:2: error out-of-range"]);
    project.write("argo/shop.yaml", application(", valuesObject: {replicas: 2}"));
    assert_eq!(findings(&project, ""), NONE);
    project.write(
        "argo/shop.yaml",
        application(", valuesObject: {replicas: 2}, parameters: [{name: replicas, value: many}]"),
    );
    assert_eq!(findings(&project, ""), ["argo/shop.yaml:9: error type-mismatch"]);
}

#[test]
fn a_subchart_judges_its_own_values_while_it_is_switched_on() {
    let project = with_local_chart("values:\n  cache: {enabled: true, size: big}");
    std::fs::remove_file(project.path().join("chart/values.schema.json")).unwrap();
    project.write("chart/Chart.yaml", "apiVersion: v2\nname: web\nversion: 1.0.0\ndependencies: [{name: store, alias: cache, version: 1.0.0, condition: cache.enabled}]\n");
    project.write("chart/charts/store/Chart.yaml", "apiVersion: v2\nname: store\nversion: 1.0.0\n");
    project.write(
        "chart/charts/store/values.schema.json",
        r#"{"properties": {"size": {"type": "integer"}}}"#,
    );
    assert_eq!(findings(&project, ""), ["apps/web.yaml:7: error type-mismatch"]);
    project.write("apps/web.yaml", local_release("values:\n  cache: {enabled: false, size: big}"));
    assert_eq!(findings(&project, ""), NONE);
}

#[test]
fn without_a_schema_a_near_miss_of_a_default_warns() {
    let project = with_local_chart("values:\n  replicass: 2\n  somethingElse: 1");
    std::fs::remove_file(project.path().join("chart/values.schema.json")).unwrap();
    assert_eq!(findings(&project, ""), ["apps/web.yaml:7: warning unknown-field"]);
    assert_eq!(gaps(&project, ""), ["helm-no-schema"]);
}

#[test]
fn a_comment_silences_a_value_and_is_not_called_unused() {
    let project = with_local_chart("values:\n  replicas: 0 # crdlint: ignore[out-of-range]");
    assert_eq!(findings(&project, ""), NONE);
}

#[test]
fn a_kinds_json_schema_is_run_with_all_of_its_keywords() {
    let schema = r#"{"properties": {"spec": {"additionalProperties": false, "patternProperties": {"^x-": {"type": "string"}},
        "properties": {"mode": {}, "size": {}}, "if": {"properties": {"mode": {"const": "fixed"}}}, "then": {"required": ["size"]}}}}"#;
    let project = Project::new(&[("schemas/widget_v1.json", schema)]);
    for (spec, expected) in [
        ("{mode: fixed, size: 1, x-note: a}", &[][..]),
        ("{mode: fixed}", &["w.yaml:4: error missing-field"]),
        ("{mode: free, x-note: 1}", &["w.yaml:4: error type-mismatch"]),
        ("{mode: free, note: a}", &["w.yaml:4: error unknown-field"]),
    ] {
        project.write(
            "w.yaml",
            format!(
                "apiVersion: example.com/v1\nkind: Widget\nmetadata: {{name: a}}\nspec: {spec}\n"
            ),
        );
        assert_eq!(project.findings("w.yaml --schemas schemas/widget_v1.json"), expected, "{spec}");
    }
}

#[test]
fn a_source_of_values_that_cannot_work_is_reported() {
    let project = with_local_chart(
        "valuesFrom: [{kind: ConfigMap, name: settings, valuesKey: replica, targetPath: component, literal: true}]",
    );
    project.write("apps/settings.yaml", "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: settings, namespace: shop}\ndata: {replicas: '123'}\n");
    assert_eq!(findings(&project, ""), ["apps/web.yaml:6: warning broken-reference"]);
    project.write("apps/web.yaml", project.read("apps/web.yaml").replace("replica,", "replicas,"));
    assert_eq!(findings(&project, ""), NONE);
    project.write(
        "apps/web.yaml",
        local_release("").replace("./chart,", "./chart, valuesFiles: [./chart/absent.yaml],"),
    );
    assert_eq!(findings(&project, ""), ["apps/web.yaml:5: error missing-file"]);
}

#[test]
fn a_required_value_is_missing_where_its_default_is_null_or_replaced() {
    let project = with_local_chart("");
    project.write(
        "chart/values.schema.json",
        r#"{"required": ["memory"], "properties": {"memory": {"type": "string"}}}"#,
    );
    project.write("chart/values-small.yaml", "replicas: 1\n");
    project.write(
        "apps/web.yaml",
        local_release("").replace("./chart,", "./chart, valuesFiles: [./chart/values-small.yaml],"),
    );
    assert_eq!(findings(&project, ""), ["chart/values-small.yaml:1: error missing-field"]);
    project.write("apps/web.yaml", local_release(""));
    assert_eq!(findings(&project, ""), NONE);
    project.write("chart/values.yaml", "memory:\n");
    assert_eq!(findings(&project, ""), ["apps/web.yaml:5: error missing-field"]);
}

#[test]
fn a_charts_own_values_win_over_inline_ones_that_kustomize_merges() {
    let entry = |merge: &str| {
        format!("helmCharts:\n- {{name: web, valuesMerge: {merge}, valuesInline: {{mode: odd}}}}\n")
    };
    let project = crate::support::Project::repository(&[
        ("charts/web/Chart.yaml", "apiVersion: v2\nname: web\nversion: 1.0.0\n"),
        ("charts/web/values.yaml", "mode: safe\n"),
        ("charts/web/values.schema.json", r#"{"properties": {"mode": {"enum": ["safe"]}}}"#),
        ("kustomization.yaml", &entry("merge")),
    ]);
    assert_eq!(project.findings("."), [""; 0]);
    project.write("kustomization.yaml", entry("override"));
    assert_eq!(project.findings("."), ["kustomization.yaml:2: error invalid-enum-value"]);
}
