//! `--render` for releases, with the real Helm.

use super::{TEMPLATE, gaps, local_release, with_local_chart};
use crate::gitops::findings;
use crate::render::has;
use crate::samples::NONE;
use crate::support::{CRDLINT, Run};

#[test]
fn a_finding_lies_on_the_value_that_caused_it_and_else_on_the_template() {
    if !has("helm") {
        return;
    }
    let project = with_local_chart("values:\n  memory: 4GB");
    assert_eq!(findings(&project, ""), NONE);
    assert_eq!(findings(&project, "--render"), ["apps/web.yaml:7: error invalid-format"]);
    assert_eq!(gaps(&project, "--render"), NONE);
    project.write("apps/web.yaml", local_release(""));
    project.write(
        "chart/templates/web.yaml",
        TEMPLATE.replace("image:", "imagePullPolicy: Seldom\n          image:"),
    );
    assert_eq!(
        findings(&project, "--render"),
        ["chart/templates/web.yaml:15: error invalid-enum-value"]
    );
}

#[test]
fn a_changed_selector_is_stopped_with_a_base_and_in_the_hook() {
    if !has("helm") {
        return;
    }
    let project = with_local_chart("values:\n  memory: 2Gi\n  component: front");
    let base = project.git("rev-parse HEAD");
    project.write("apps/web.yaml", local_release("values:\n  memory: 3Gi\n  component: back"));
    assert_eq!(
        findings(&project, "--render --base HEAD"),
        ["apps/web.yaml:8: error immutable-field"]
    );
    project.commit();
    project
        .write("chart/templates/web.yaml", "{{ fail \"the working tree is not what is pushed\" }}");
    let refs =
        format!("refs/heads/main {} refs/heads/main {base}\n", project.git("rev-parse HEAD"));
    assert_eq!(project.run_with_input("pre-push", &refs).code, 0);
    let run = project.run_with_input("pre-push --render --format json", &refs);
    assert!(
        run.findings().contains(&"apps/web.yaml:8: error immutable-field".into()),
        "{}",
        run.text()
    );
}

#[test]
fn the_hook_renders_a_changed_chart_that_no_release_names() {
    if !has("helm") {
        return;
    }
    let project = with_local_chart("");
    project.git("rm -q -r apps cluster");
    project.commit();
    let base = project.git("rev-parse HEAD");
    project.write(
        "chart/templates/web.yaml",
        TEMPLATE.replace("image:", "imagePullPolicy: Seldom\n          image:"),
    );
    project.commit();
    let refs =
        format!("refs/heads/main {} refs/heads/main {base}\n", project.git("rev-parse HEAD"));
    let run = project.run_with_input("pre-push --render --format json", &refs);
    assert_eq!(run.findings(), ["chart/templates/web.yaml:15: error invalid-enum-value"]);
}

#[test]
fn post_renderers_and_the_clusters_policies_apply() {
    if !has("helm") {
        return;
    }
    let patch = "postRenderers:\n  - kustomize:\n      patches:\n        - target: {kind: Deployment}\n          patch: |\n            - {op: add, path: /spec/template/spec/hostPID, value: true}";
    let project = with_local_chart(patch);
    assert_eq!(findings(&project, "--render"), NONE);
    project.write("apps/shop.yaml", "apiVersion: v1\nkind: Namespace\nmetadata: {name: shop, labels: {pod-security.kubernetes.io/enforce: baseline}}\n");
    assert_eq!(findings(&project, "--render"), ["apps/web.yaml:11: error pod-security-violation"]);
}

#[test]
fn a_failed_render_is_a_finding_and_a_missing_helm_is_not() {
    if !has("helm") {
        return;
    }
    let project = with_local_chart("");
    project.write(
        "chart/templates/more.yaml",
        "# {{ required \"give a password\" .Values.password }}\n",
    );
    let run = project.run("--render");
    assert!(run.code == 1 && run.stdout.contains("give a password"), "{}", run.text());
    assert_eq!(findings(&project, "--render"), ["apps/web.yaml:5: error failed-build"]);
    let run = Run::of(project.command(CRDLINT).arg("--render").env("PATH", "/nonexistent"), "");
    assert!(run.code == 2 && run.stderr.contains("`helm` is not on the PATH"), "{}", run.text());
    project.write("apps/web.yaml", local_release("values: {password: a}"));
    assert_eq!(project.run("--render").code, 0);
}

#[test]
fn a_chart_is_told_the_truth_about_its_cluster() {
    if !has("helm") {
        return;
    }
    let project = with_local_chart("");
    project.write(
        "chart/Chart.yaml",
        "apiVersion: v2\nname: web\nversion: 1.0.0\nkubeVersion: '>=1.34.2-0'\n",
    );
    let budget = "apiVersion: policy/{{ if .Capabilities.APIVersions.Has \"policy/v1beta1\" }}v1beta1{{ else }}v1{{ end }}\nkind: PodDisruptionBudget\nmetadata: {name: web}\n";
    project.write("chart/templates/budget.yaml", budget);
    assert_eq!(findings(&project, "--render --kubernetes-version 1.34"), NONE);
    assert_eq!(findings(&project, "--render --kubernetes-version v1.34.3-gke.1"), NONE);
    assert_eq!(
        findings(&project, "--render --kubernetes-version 1.34.1"),
        ["apps/web.yaml:5: error failed-build"]
    );
    project.git("rm -q -r apps cluster");
    assert_eq!(findings(&project, "--render"), NONE);
}

#[test]
fn a_key_that_a_template_repeats_is_an_error_only_with_two_values() {
    if !has("helm") {
        return;
    }
    let project = with_local_chart("");
    for (second, severity) in [("a.io/a", "warning"), ("a.io/b", "error")] {
        project.write("chart/templates/more.yaml", format!("apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: a\n  finalizers: [a.io/a]\n  finalizers: [{second}]\n"));
        let found = findings(&project, "--render");
        assert!(
            matches!(&found[..], [only] if only.starts_with("chart/templates/more.yaml") && only.ends_with(&format!("{severity} duplicate-key"))),
            "{found:?}"
        );
    }
}

#[test]
fn a_chart_is_told_which_versions_the_known_crds_serve() {
    if !has("helm") {
        return;
    }
    let project = with_local_chart("");
    project.write("apps/widgets.yaml", super::widget_crd("size"));
    let choice = "{{ $version := \"v1alpha1\" }}{{ $kind := \"Widget\" }}\n\
        {{ if .Capabilities.APIVersions.Has (printf \"example.com/v1/%s\" $kind) }}{{ $version = \"v1\" }}{{ end }}\n\
        {{ if .Capabilities.APIVersions.Has \"example.com/v2/Widget\" }}{{ $version = \"v2\" }}{{ end }}\n";
    project.write("chart/templates/widget.yaml", format!("{choice}apiVersion: example.com/{{{{ $version }}}}\nkind: Widget\nmetadata: {{name: a}}\nsize: big\n"));
    assert_eq!(
        findings(&project, "--render"),
        ["chart/templates/widget.yaml:7: error type-mismatch"]
    );
}

#[test]
fn a_secrets_values_decide_what_is_rendered_and_are_never_shown() {
    if !has("helm") {
        return;
    }
    let project =
        with_local_chart("valuesFrom: [{kind: Secret, name: settings}]\nvalues: {memory: 4GB}");
    std::fs::remove_file(project.path().join("chart/values.schema.json")).unwrap();
    let template = TEMPLATE.replace("image:", "ports: [{containerPort: {{ .Values.port }}}]\n          imagePullPolicy: {{ upper .Values.mode }}\n          image:");
    project.write(
        "chart/templates/web.yaml",
        format!("{{{{ if eq .Values.mode \"tangerine\" }}}}\n{template}{{{{ end }}}}\n"),
    );
    project.write("apps/settings.yaml", "apiVersion: v1\nkind: Secret\nmetadata: {name: settings, namespace: shop}\nstringData: {values.yaml: '{mode: tangerine, port: 98765432}'}\n");
    for format in crate::support::FORMATS {
        let text = project.run(&format!("--render --format {format}")).text().to_lowercase();
        assert!(
            text.contains("4gb")
                && text.contains("containerport")
                && !text.contains("tangerine")
                && !text.contains("8765432"),
            "{text}"
        );
    }
}

#[test]
fn an_applications_parameters_and_capabilities_reach_helm_as_argo_cd_passes_them() {
    if !has("helm") {
        return;
    }
    let project = with_local_chart("");
    project.git("rm -q -r apps cluster chart/values.schema.json");
    project.write(
        "chart/Chart.yaml",
        "apiVersion: v2\nname: web\nversion: 1.0.0\nkubeVersion: <1.31.0\n",
    );
    project.write(
        "chart/templates/web.yaml",
        TEMPLATE.replace(".Values.component", ".Values.component | quote"),
    );
    let helm = "chart\n    helm: {kubeVersion: 1.30.0, parameters: [{name: component, value: '20241229'}]}";
    project.write("argo/shop.yaml", crate::gitops::application("shop", helm, ""));
    assert_eq!(findings(&project, "--render"), NONE);
}

#[test]
fn what_rests_on_lookup_is_only_a_warning() {
    if !has("helm") {
        return;
    }
    let project = with_local_chart("");
    let secret = |value: &str| {
        format!(
            "apiVersion: v1\nkind: Secret\nmetadata: {{name: a}}\nimmutable: true\ndata:\n  p: {{{{ {value} }}}}\n"
        )
    };
    project.write("chart/templates/secret.yaml", secret("dig \"data\" \"p\" (randAlphaNum 9 | b64enc) (lookup \"v1\" \"Secret\" \"shop\" \"a\")"));
    project.commit();
    project.write("apps/web.yaml", local_release("values: {replicas: 2}"));
    assert_eq!(
        findings(&project, "--render --base HEAD"),
        ["apps/web.yaml:6: warning immutable-field"]
    );
    project.write(
        "chart/templates/secret.yaml",
        secret("$old := lookup \"v1\" \"Secret\" \"shop\" \"a\" }}{{ $old.data.p"),
    );
    assert_eq!(findings(&project, "--render"), ["apps/web.yaml:5: warning failed-build"]);
    project.write(
        "chart/templates/_helpers.tpl",
        r#"{{ define "outer" }}{{ include "stored" . }}{{ end }}
{{- define "stored" }}{{ if lookup "v1" "Secret" "shop" "a" }}eA=={{ end }}{{ end }}
{{- define "empty" }}{{ end }}"#,
    );
    for (name, severity) in [("outer", "warning"), ("empty", "error")] {
        let value = format!("include \"{name}\" . | required \"it must exist\"");
        project.write("chart/templates/secret.yaml", secret(&value));
        let expected = format!("apps/web.yaml:5: {severity} failed-build");
        assert_eq!(findings(&project, "--render"), [expected]);
    }
}

#[cfg(unix)]
#[test]
fn a_release_that_takes_too_long_is_named() {
    use crate::support::{CRDLINT, Run};

    let project = with_local_chart("");
    let programs = project.path().join("bin");
    project.write_executable("bin/helm", "#!/bin/sh\nexec /bin/sleep 600\n");
    let mut command = project.command(CRDLINT);
    let run =
        Run::of(command.args(["--render", "--render-timeout", "1"]).env("PATH", programs), "");
    assert!(run.stderr.contains("the release `shop` in apps/web.yaml"), "{}", run.text());
}
