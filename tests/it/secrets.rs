//! No format and no diff shows the value of a Secret, wherever it is written.

use crate::render::has;
use crate::support::Project;

const SECRET: &str = "apiVersion: v1\nkind: Secret\nmetadata:\n  name: db\n";
const CHART: &str = "apiVersion: v2\nname: web\nversion: 1.0.0\n";
const FORMATS: [&str; 7] = ["pretty", "short", "json", "sarif", "github", "gitlab", "junit"];

/// The run must fail and say `expected`, so that the value had its chance to be shown.
fn assert_hidden(project: &Project, flags: &str, expected: &str) {
    let run = project.run(flags);
    let said = run.stdout + &run.stderr;
    assert!(run.code != 0 && said.contains(expected), "no {expected:?} in: {said}");
    let formats = FORMATS.map(|format| format!("{flags} --format {format}"));
    for arguments in formats.iter().map(String::as_str).chain(["--diff"]) {
        let run = project.run(arguments);
        let said = run.stdout + &run.stderr;
        assert!(!said.to_lowercase().contains("hunter2"), "{arguments}: {said}");
    }
}

#[test]
fn a_json_patch_file_hides_its_values() {
    let project = Project::new(&[
        ("db.yaml", &format!("{SECRET}data: {{a: Yg==}}\n")),
        (
            "kustomization.yaml",
            "resources: [db.yaml]\npatches:\n- path: patch.yaml\n  target: {kind: Secret}\n",
        ),
    ]);
    for (patch, expected) in [
        ("- op: add\n  path: /data/password\n  value: hunter2!\n", "base64"),
        ("- op: add\n  path: /stringDta/password\n  value: hunter2\n", "failed-build"),
        ("- {op: add, path: /password, value: hunter2}\n", "unknown field"),
        ("[{op: add, path: /password, value: hunter2}]\n", "failed-build"),
        ("- op: add\n  path: /data/password\n  value: *hunter2\n", "yaml-syntax"),
    ] {
        project.write("patch.yaml", patch);
        assert_hidden(&project, "", expected);
    }
}

#[test]
fn a_line_that_slipped_out_of_place_is_hidden() {
    let block = "-----BEGIN KEY-----\nhunter2\n-----END KEY-----\n";
    for (body, expected) in [
        ("stringDta:\n  a: b\n  # password: hunter2\n", "stringData"),
        ("  password: hunter2\nstringData:\n  a: b\n", "`password`"),
        (&format!("stringData:\n  a: |\n{}", block.repeat(5)), "yaml-syntax"),
    ] {
        assert_hidden(&Project::new(&[("db.yaml", &format!("{SECRET}{body}"))]), "", expected);
    }
    for (body, expected) in [
        ("  envs:\n  - PASSWORD=hunter2\n", "does not exist"),
        ("  files:\n  - THE_PASSWORD_OF_THE_DATABASE=hunter2\n", "does not exist"),
        ("resources:\n  - password=hunter2\n", "does not exist"),
        ("resources:\n- a.yaml\n  - password=hunter2\n", "does not exist"),
        ("components: [password=hunter2]\n", "does not exist"),
        ("configMapGenerator:\n- name: a\n  envs:\n  - password=hunter2\n", "does not exist"),
        ("namespce: a\nliterals:\n- PASSWORD=hunter2\n", "namespace"),
        ("  literals:\n- PASSWORD=hunter2\nnamespce: a\n", "namespace"),
    ] {
        let text = format!("secretGenerator:\n- name: db\n{body}");
        assert_hidden(&Project::new(&[("kustomization.yaml", &text)]), "", expected);
    }
}

#[test]
fn the_values_of_a_chart_are_hidden_where_a_secret_gets_them() {
    if !has("helm") {
        return;
    }
    let values = "password: hunter2!\nall:\n  bad key: hunter2\nname: Not_A_Name\n";
    let project = Project::new(&[("Chart.yaml", CHART), ("values.yaml", values)]);
    for (body, expected) in [
        ("data:\n  password: {{ .Values.password }}\n", "values.yaml:1"),
        ("data:\n  password: {{ .Values.password | upper }}\n", "templates/db.yaml:6"),
        ("stringData:\n  {{- toYaml .Values.all | nindent 2 }}\n", "values.yaml:3"),
        ("  namespace: {{ .Values.name }}\n", "name: Not_A_Name"),
        ("data: {{ fail .Values.password }}\n", "templates/db.yaml:5"),
        ("stringData:\n  a: *{{ .Values.password | trimSuffix \"!\" }}\n", "unknown anchor"),
        ("data: {{ range .Values.password }}{{ end }}\n", "range can't iterate over"),
    ] {
        project.write("templates/db.yaml", format!("{SECRET}{body}"));
        assert_hidden(&project, "--render", expected);
    }
}

#[test]
fn a_failed_build_keeps_its_cause_and_loses_its_values() {
    let patched = "resources: [db.yaml]\npatches:\n- target: {kind: Secret}\n  patch: |\n    - op: add\n      path: /stringData/a\n     value: hunter2\n";
    let project = Project::new(&[("kustomization.yaml", patched), ("db.yaml", SECRET)]);
    assert_hidden(&project, "", "yaml-syntax");

    project.write("kustomization.yaml", "resources: [db.yaml]\n");
    project.write("db.yaml", format!("{SECRET}stringData:\n  password: *hunter2\n"));
    assert_hidden(&project, "", "yaml-syntax");

    project.write("db.yaml", SECRET);
    project.write("kustomization.yaml", "secretGenerator:\n- {name: a, envs: [db.env]}\n");
    for (lines, expected) in [
        (&b"PASSWORD=hunter2\xe9\n"[..], "not UTF-8"),
        (
            b"KEY=-----BEGIN KEY-----\nMII/hunter2+x\nhunter2+y==\n-----END KEY-----\n",
            "invalid-name",
        ),
        (b"KEY={\n\"key\": \"hunter2\\n\t=\",\n}\n", "invalid-name"),
        (b"KEY=a\nhunter2\nhunter2\n", "sets a key twice"),
    ] {
        project.write("db.env", lines);
        assert_hidden(&project, "", expected);
    }
}

#[test]
fn a_chart_keeps_its_own_words_and_loses_its_values() {
    if !has("helm") || !has("kustomize") {
        return;
    }
    let project = Project::new(&[
        ("charts/web/Chart.yaml", CHART),
        ("charts/web/values.yaml", "password: hunter2\n"),
        ("charts/web/templates/_a.tpl", "{{ define \"a\" }}{{ fail `set a host` }}{{ end }}"),
    ]);
    for (action, expected) in [
        (r#"required "set \"db.host\"" .Values.host"#, r#"set "db.host""#),
        (r#"fail (printf "%q is too short" .Values.password)"#, "%q is too short"),
        (r#"$password := "hunter2" }}{{ fail $password"#, "templates/a.yaml:1"),
        (r#"include "a" ."#, "set a host"),
    ] {
        project.write("charts/web/templates/a.yaml", format!("a: {{{{ {action} }}}}\n"));
        assert_hidden(&project, "--render", expected);
    }
    project.write("kustomization.yaml", "helmCharts: [{name: web}]\n");
    assert_hidden(&project, "--render kustomization.yaml", "set a host");

    let schema = r#"{"properties": {"password": {"pattern": "^a+$"}}}"#;
    project.write("charts/web/values.schema.json", schema);
    assert_hidden(&project, "--render kustomization.yaml", "not match pattern '^a+$'");
}

#[test]
fn an_error_of_kustomize_names_its_subject() {
    if !has("kustomize") || !has("helm") {
        return;
    }
    let project = Project::new(&[
        ("charts/web/Chart.yaml", CHART),
        ("charts/web/values.yaml", "a: b\n"),
        ("charts/web/templates/db.yaml", &format!("{SECRET}stringData: {{a: hunter2}}\n")),
        (
            "base/kustomization.yaml",
            "helmGlobals: {chartHome: ../charts}\nhelmCharts: [{name: web, valuesFile: values.yaml}]\n",
        ),
        ("base/values.yaml", "a: b\n"),
    ]);
    let patch =
        |operation| format!("patches:\n- target: {{kind: Secret}}\n  patch: '- {operation}'");
    let generator = "secretGenerator: [{name: other, behavior: merge, literals: [a=hunter2]}]";
    for (body, expected) in [
        (patch("{op: remove, path: /stringData/b}"), "'/stringData/b': Unable to remove"),
        (patch("{op: add, path: /rules/0/a, value: hunter2}"), "missing path: \"/rules/0/a\""),
        (generator.into(), "Kind:\"Secret\" … Name:\"other\""),
    ] {
        project.write("kustomization.yaml", format!("resources: [base]\n{body}\n"));
        assert_hidden(&project, "--render kustomization.yaml", expected);
    }
}

#[test]
fn a_line_of_values_shows_only_the_value_that_is_marked() {
    if !has("helm") {
        return;
    }
    let service = "apiVersion: v1\nkind: Service\nmetadata: {name: db}\nspec:\n  ports:\n  - port: {{ .Values.db.port }}\n";
    let project = Project::new(&[("Chart.yaml", CHART), ("templates/service.yaml", service)]);
    for (values, expected) in [
        ("db: {port: x, password: hunter2!}\n", "db: {port: x, password: <hidden>}"),
        ("db: {a: hunter2, a: b,hunter2, port: x} # hunter2\n", "port: x} <hidden>"),
        ("db:\n  password: hunter2\n  port: x\n", "  port: x\n"),
    ] {
        project.write("values.yaml", values);
        assert_hidden(&project, "--render", expected);
    }
}

#[test]
fn a_value_that_a_replacement_copies_out_of_a_secret_stays_hidden() {
    let project = Project::new(&[
        ("db.yaml", &format!("{SECRET}stringData: {{url: 'u:hunter2@host'}}\n")),
        ("account.yaml", "{apiVersion: v1, kind: ServiceAccount, metadata: {name: a}}\n"),
        ("db.env", "password=hunter2\n"),
    ]);
    let copy = |name: &str, field: &str| {
        let settings = format!(
            "resources: [db.yaml, account.yaml]\nsecretGenerator: [{{name: made, envs: [db.env]}}]\nreplacements:\n\
             - source: {{kind: Secret, name: {name}, fieldPath: {field}}}\n  \
             targets: [{{select: {{kind: ServiceAccount}}, fieldPaths: [metadata.name]}}]\n"
        );
        project.write("kustomization.yaml", settings);
    };
    copy("db", "stringData.url");
    assert_hidden(&project, "", "invalid-name");
    copy("made", "data.password");
    let said = project.run("--format json").stdout.to_lowercase();
    assert!(said.contains("invalid-name") && !said.contains("ahvudgvymg"), "{said}");
}
