//! `--render`, with the real Kustomize and Helm.

use std::io::Write;

use crate::samples::{NONE, deployment};
use crate::support::{CRDLINT, Project, Run};

/// Whether a program is installed. Without it a test says that it is left out, except in CI.
fn has(program: &str) -> bool {
    let is_there = std::process::Command::new(program).arg("version").output().is_ok();
    assert!(
        is_there || std::env::var_os("CRDLINT_REQUIRE_TOOLS").is_none(),
        "{program} is not installed"
    );
    if !is_there {
        let test = std::thread::current().name().unwrap_or_default().to_owned();
        // The test runner hides what `eprintln!` prints.
        let line = format!("left out, for want of {program}: {test}\n");
        std::io::stderr().write_all(line.as_bytes()).unwrap();
    }
    is_there
}

const OVERLAY: &str = "resources: [../base]\nnamePrefix: prod-\npatches:\n  - path: patch.yaml\n";
const PATCH: &str = "apiVersion: apps/v1\nkind: Deployment\nmetadata:\n  name: web\nspec:\n  template:\n    spec:\n      containers:\n        - name: web\n";

fn overlay(container_line: &str) -> Project {
    Project::repository(&[
        ("base/kustomization.yaml", "resources: [web.yaml]\n"),
        ("base/web.yaml", &deployment("web")),
        ("prod/kustomization.yaml", OVERLAY),
        ("prod/patch.yaml", &format!("{PATCH}          {container_line}\n")),
    ])
}

#[test]
fn a_mistake_in_a_patch_is_on_its_own_line_with_and_without_render() {
    let project = overlay("imagePullPolicey: Always");
    let expected = ["prod/patch.yaml:10: error unknown-field"];
    assert_eq!(project.findings("."), expected);
    assert_eq!(project.findings("prod/patch.yaml"), expected);
    if has("kustomize") {
        assert_eq!(project.findings("--render"), expected);
    }
}

#[test]
fn a_json_patch_is_placed_too() {
    let project = overlay("tty: true");
    project
        .write("prod/kustomization.yaml", format!("{OVERLAY}    target: {{kind: Deployment}}\n"));
    project.write("prod/patch.yaml", "- op: add\n  path: /spec/replcias\n  value: 2\n- op: add\n  path: /spec/template/spec/containers/0/tty\n  value: 7\n");
    let expected =
        ["prod/patch.yaml:2: error unknown-field", "prod/patch.yaml:6: error type-mismatch"];
    assert_eq!(project.findings("."), expected);
    if has("kustomize") {
        assert_eq!(project.findings("--render"), expected);
    }
}

#[test]
fn only_a_render_sees_what_the_layers_add_up_to() {
    let project = overlay("tty: true\n        - name: imageless");
    assert_eq!(project.findings("."), NONE);
    if has("kustomize") {
        assert_eq!(project.findings("--render"), ["prod/patch.yaml:11: error missing-field"]);
    }
}

#[test]
fn the_base_is_rendered_too() {
    if has("kustomize") {
        let project = overlay("tty: true");
        assert_eq!(project.findings("--render --base HEAD"), NONE);
        project.write(
            "prod/kustomization.yaml",
            format!(
                "{OVERLAY}labels:\n  - includeSelectors: true\n    pairs:\n      stage: prod\n"
            ),
        );
        assert_eq!(project.findings("--base HEAD"), NONE);
        assert_eq!(
            project.findings("--render --base HEAD"),
            ["prod/kustomization.yaml:8: error immutable-field"]
        );
    }
}

#[test]
fn a_chart_is_checked_on_its_template_and_its_values() {
    let template = deployment("web").replace(
        "spec:\n  selector",
        "spec:\n  replicas: {{ .Values.count }}\n  pasued: true\n  selector",
    );
    let project = Project::new(&[
        ("Chart.yaml", "apiVersion: v2\nname: web\nversion: 1.0.0\n"),
        ("values.yaml", "# How many\ncount: -1\n"),
        ("templates/web.yaml", &template),
    ]);
    assert!(project.run("").stderr.contains("--render"));
    if has("helm") {
        assert_eq!(
            project.findings("--render"),
            ["templates/web.yaml:7: error unknown-field", "values.yaml:2: error out-of-range"]
        );
    }
}

#[test]
fn what_keeps_a_render_from_working_is_named() {
    let project = overlay("tty: true");
    let run = Run::of(project.command(CRDLINT).arg("--render").env("PATH", ""), "");
    assert!(run.code == 2 && run.stderr.contains("is on the PATH"), "{}", run.stderr);
    if has("kustomize") {
        project.write("prod/patch.yaml", PATCH.replace("  name: web\nspec", "  name: other\nspec"));
        let run = project.run("--render");
        assert!(
            run.code == 2 && run.stderr.contains("cannot render prod/kustomization.yaml"),
            "{}",
            run.stderr
        );
    }
    project.write(
        "base/kustomization.yaml",
        "resources:\n  - https://example.invalid/repo//base?ref=v1\n",
    );
    let run = Run::of(project.command(CRDLINT).arg("--render").env("PATH", ""), "");
    assert!(
        run.code == 2
            && run.stderr.contains("base/kustomization.yaml:2")
            && run.stderr.contains("--allow-remote"),
        "{}",
        run.stderr
    );
}

#[cfg(unix)]
#[test]
fn a_program_that_hangs_is_stopped() {
    let project = overlay("tty: true");
    project.write("bin/kustomize", "#!/bin/sh\nexec /bin/sleep 600\n");
    std::fs::set_permissions(
        project.path().join("bin/kustomize"),
        std::os::unix::fs::PermissionsExt::from_mode(0o755),
    )
    .unwrap();
    let run = Run::of(
        project
            .command(CRDLINT)
            .args(["--render", "--render-timeout", "1"])
            .env("PATH", project.path().join("bin")),
        "",
    );
    assert!(run.code == 2 && run.stderr.contains("--render-timeout"), "{}", run.stderr);
}

#[test]
fn a_chart_is_told_which_apis_the_release_serves() {
    let template = "{{- if not (.Capabilities.APIVersions.Has \"policy/v1/PodDisruptionBudget\") }}\napiVersion: policy/v1beta1\nkind: PodDisruptionBudget\nmetadata: {name: web}\n{{- end }}\n";
    let project = Project::repository(&[
        ("Chart.yaml", "apiVersion: v2\nname: web\nversion: 1.0.0\n"),
        ("templates/budget.yaml", template),
        ("templates/web.yaml", &deployment("web")),
    ]);
    if has("helm") {
        assert_eq!(project.findings("--render"), NONE);
    }
}

#[test]
fn a_finding_with_no_source_line_points_at_no_wrong_one() {
    if has("kustomize") {
        let project = Project::new(&[(
            "kustomization.yaml",
            "configMapGenerator: [{name: Bad, literals: [a=b]}]\n",
        )]);
        let line = project.run("--render --format short").stdout;
        assert!(
            line.starts_with("kustomization.yaml:1:1: error")
                && line.contains("of the rendered text"),
            "{line}"
        );
    }
}
