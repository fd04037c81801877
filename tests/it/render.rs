//! `--render`, with the real Kustomize and Helm.

use std::io::Write;

use crate::samples::{NONE, deployment};
use crate::support::{CRDLINT, Project, Run};

/// Whether a program is installed. Without it a test says that it is left out, except in CI.
pub fn has(program: &str) -> bool {
    let is_there = std::process::Command::new(program).arg("--help").output().is_ok();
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

/// The same, with a chart in the base, which only the real Kustomize can build.
fn overlay_with_chart() -> Project {
    let project = overlay("tty: true");
    project.write("base/kustomization.yaml", "helmCharts: [{name: web}]\n");
    project.write("base/charts/web/Chart.yaml", "apiVersion: v2\nname: web\nversion: 1.0.0\n");
    project.write("base/charts/web/values.yaml", "a: b\n");
    project.write("base/charts/web/templates/web.yaml", deployment("web"));
    std::fs::remove_file(project.path().join("base/web.yaml")).unwrap();
    project.commit();
    project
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
fn a_complete_build_needs_no_program() {
    let project = overlay("tty: true\n        - name: imageless");
    let mut command = project.command(CRDLINT);
    let run = Run::of(command.args(["--render", "--format", "json"]).env("PATH", ""), "");
    assert_eq!(run.findings(), ["prod/patch.yaml:11: error missing-field"]);
    assert_eq!(run.code, 1, "{}", run.stderr);
}

#[test]
fn the_base_is_rendered_too() {
    if has("kustomize") && has("helm") {
        let project = overlay_with_chart();
        assert_eq!(project.findings("prod --render --base HEAD"), NONE);
        project
            .write("prod/kustomization.yaml", format!("{OVERLAY}commonLabels: {{stage: prod}}\n"));
        assert_eq!(project.findings("prod --base HEAD"), NONE);
        let run = project.run("prod --render --base HEAD");
        assert!(run.code == 1 && run.stdout.contains("error[immutable-field]"), "{}", run.text());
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
    let project = overlay_with_chart();
    let run = Run::of(project.command(CRDLINT).arg("--render").env("PATH", ""), "");
    assert!(run.code == 2 && run.stderr.contains("is on the PATH"), "{}", run.stderr);
    if has("kustomize") && has("helm") {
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
    let project = overlay_with_chart();
    project.write_executable("bin/kustomize", "#!/bin/sh\nexec /bin/sleep 600\n");
    let run = Run::of(
        project
            .command(CRDLINT)
            .args(["prod", "--render", "--render-timeout", "1"])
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
    if has("kustomize") && has("helm") {
        let project = overlay_with_chart();
        project.write("prod/kustomization.yaml", "resources: [../base]\nnamePrefix: Bad\n");
        let line = project.run("prod --render --format short").stdout;
        assert!(
            line.starts_with("prod/kustomization.yaml:1:1: error")
                && line.contains("of the rendered text"),
            "{line}"
        );
    }
}

#[test]
fn overlays_that_fail_alike_are_all_named() {
    let project = overlay_with_chart();
    project.write("test/kustomization.yaml", "resources: [../base]\n");
    let run = Run::of(project.command(CRDLINT).arg("--render").env("PATH", ""), "");
    let both = "cannot render prod/kustomization.yaml, test/kustomization.yaml: neither";
    assert!(run.stderr.replace('\\', "/").contains(both), "{}", run.stderr);
}

/// Nothing in a repository makes a render leave it, use the network or run a program.
#[cfg(unix)]
mod untrusted {
    use std::os::unix::fs::{PermissionsExt, symlink};

    use super::*;

    const CHART: &str = "apiVersion: v2\nname: web\nversion: 1.0.0\n";
    const HELM_PLUGIN: &str =
        "apiVersion: builtin\nkind: HelmChartInflationGenerator\nmetadata: {name: a}\nname: web\n";
    const PATCH_PLUGIN: &str = "apiVersion: builtin\nkind: PatchTransformer\nmetadata: {name: a}\n";
    const REMOTE_SCHEMA: &str = r#"{"$ref": "https://example.invalid/schema.json"}"#;

    fn config_map(name: &str) -> String {
        format!("apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: {name}\n")
    }

    /// A repository in `repo`, with the folder `private` beside it.
    fn beside_private_files() -> Project {
        let project = Project::new(&[
            ("private/kustomization.yaml", "resources: [a.yaml]\n"),
            ("private/a.yaml", &config_map("DECOY")),
            ("private/token", "DECOY"),
            ("repo/charts/web/Chart.yaml", CHART),
            ("repo/charts/web/values.yaml", "a: b\n"),
            ("repo/charts/web/templates/a.yaml", &config_map("web")),
        ]);
        project.git("init -q repo");
        project
    }

    fn link(project: &Project, name: &str, target: &str) {
        symlink(project.path().join(target), project.path().join(name)).unwrap();
    }

    fn run_in(project: &Project, folder: &str, arguments: &str) -> Run {
        let mut command = project.command(CRDLINT);
        command.current_dir(project.path().join(folder)).args(arguments.split_whitespace());
        Run::of(&mut command, "")
    }

    /// The command line and environment that a render starts its tool with, and what crdlint prints.
    fn with_stand_ins(project: &Project, arguments: &str) -> (Option<String>, String) {
        let log = project.path().join("started");
        for tool in ["bin/helm", "bin/kustomize"] {
            let record = "echo \"$* proxy=$HTTPS_PROXY except=$NO_PROXY.\"";
            project.write(tool, format!("#!/bin/sh\n{record} > '{}'\n", log.display()));
            let executable = PermissionsExt::from_mode(0o755);
            std::fs::set_permissions(project.path().join(tool), executable).unwrap();
        }
        let mut command = project.command(CRDLINT);
        command.current_dir(project.path().join("repo")).args(arguments.split_whitespace());
        command.env("PATH", project.path().join("bin")).env("NO_PROXY", "*");
        let run = Run::of(&mut command, "");
        let started = std::fs::read_to_string(&log).ok();
        let _ = std::fs::remove_file(log);
        (started, run.text())
    }

    /// Adds a plugin, so that the build is one for the real Kustomize.
    fn needing_the_program(kustomization: &str) -> String {
        let plugin =
            "validators: ['{apiVersion: example.com/v1, kind: Check, metadata: {name: a}}']";
        match kustomization.strip_prefix('{') {
            Some(rest) => format!("{{{plugin}, {rest}"),
            None => format!("{kustomization}\n{plugin}\n"),
        }
    }

    fn assert_refused(project: &Project, kustomization: &str, reason: &str) {
        project.write("repo/kustomization.yaml", needing_the_program(kustomization));
        let (started, errors) = with_stand_ins(project, "--render kustomization.yaml");
        // A build that is known to fail is not rendered either.
        let is_stopped = errors.contains(reason) || errors.starts_with("error[");
        assert!(started.is_none() && is_stopped, "{kustomization}: {errors}");
    }

    #[test]
    fn no_entry_of_a_kustomization_leads_outside() {
        let project = beside_private_files();
        link(&project, "repo/file", "private/a.yaml");
        link(&project, "repo/folder", "private");
        project.write("repo/plugin.yaml", format!("{PATCH_PLUGIN}path: file\n"));
        project.write("repo/configs/kustomization.yaml", "resources: [../plugin.yaml]\n");
        for kustomization in [
            "resources: [../private]",
            "resources: [../private/a.yaml]",
            "resources: [folder]",
            "Reſources: [file]",
            "resources: [!!binary ZmlsZQ==]",
            "resources: ['file:///private']",
            "components: [folder]",
            "crds: [file]",
            "openapi: {path: file}",
            "patches: [{Path: file}]",
            "replacements: [{path: file}]",
            "configMapGenerator: [{name: a, files: [a=.git/config]}]",
            "secretGenerator: [{name: a, envs: [file]}]",
            "transformers: [plugin.yaml]",
            "transformers: [configs]",
            "generators: ['{kind: List, items: [{kind: ConfigMapGenerator, files: [file]}]}']",
            "helmCharts: [{name: web, valuesFile: file}]",
            "helmCharts: [{name: web, additionalValuesFiles: [file]}]",
            "{helmGlobals: {chartHome: ..}, helmCharts: [{name: private}]}",
        ] {
            assert_refused(&project, kustomization, "leads outside the repository");
        }
        link(&project, "repo/charts/web/token", "private/token");
        assert_refused(&project, "helmCharts: [{name: web}]", "token leads outside");
    }

    #[test]
    fn a_kustomization_cannot_steer_helm() {
        let project = beside_private_files();
        project.write("repo/plugin.yaml", format!("{HELM_PLUGIN}configHome: home\n"));
        project.write("repo/configs/kustomization.yaml", "patches: [{path: a.yaml}]\n");
        for (kustomization, reason) in [
            ("{helmGlobals: {configHome: home}, helmCharts: [{name: web}]}", "Helm's home"),
            ("helmChartInflationGenerator: [{chartName: web, helmHome: home}]", "Helm's home"),
            ("generators: [plugin.yaml]", "Helm's home"),
            ("generators: [configs]", "may change a plugin's config"),
            ("helmCharts: [{name: web, releaseName: --debug}]", "starts with a dash"),
            ("helmCharts: [{name: ../charts/web}]", "no name of a chart"),
            ("helmCharts: [{name: web, additionalValuesFiles: ['a,b']}]", "comma"),
            ("helmCharts: [{name: web, nameTemplate: '{{ env \"A\" }}'}]", "environment"),
            ("helmCharts: [{name: web}", "syntax error"),
        ] {
            assert_refused(&project, kustomization, reason);
        }
    }

    #[test]
    fn what_only_resembles_a_danger_is_rendered() {
        let project = beside_private_files();
        let configs = "repo/configs/kustomization.yaml";
        project.write(configs, "labels: [{pairs: {a: b}, includeSelectors: true}]\npatches: []\n");
        for kustomization in [
            "transformers: [configs]",
            "helmCharts: [{name: web, nameTemplate: '{{ lower \"envoy\" }}-env'}]",
        ] {
            project.write("repo/kustomization.yaml", needing_the_program(kustomization));
            let (started, errors) = with_stand_ins(&project, "--render kustomization.yaml");
            assert!(started.is_some(), "{kustomization}: {errors}");
        }
        project.write(configs, "labels: [{pairs: {a: b}, fields: [{path: options}]}]\n");
        assert_refused(&project, "transformers: [configs]", "may change a plugin's config");
    }

    #[test]
    fn a_kustomization_fetches_nothing_without_the_flag() {
        let project = beside_private_files();
        project.write("repo/charts/web/values.schema.json", REMOTE_SCHEMA);
        for kustomization in [
            "resources: ['git@example.invalid:a/b']",
            "patches: [{path: 'HTTPS://example.invalid/a.yaml'}]",
            "generators: ['{apiVersion: builtin, kind: SecretGenerator, metadata: {name: a}, files: [\"a=http://example.invalid/a\"]}']",
            "helmCharts: [{name: other, Repo: 'oci://example.invalid'}]",
            "helmCharts: [{name: web}]",
        ] {
            assert_refused(&project, kustomization, "--allow-remote");
            let (started, errors) =
                with_stand_ins(&project, "--render --allow-remote kustomization.yaml");
            assert!(started.is_some_and(|it| it.contains("except=*.")), "{errors}");
        }
    }

    #[test]
    fn helm_is_kept_from_a_schema_that_it_would_fetch() {
        let project = beside_private_files();
        let started = |flags| with_stand_ins(&project, flags).0.unwrap();
        let skips = |flags| started(flags).contains("--skip-schema-validation");
        assert!(started("--render").contains("proxy=http://127.0.0.1:65536 except=."));
        project.write("repo/charts/web/values.schema.json", r##"{"$ref": "#/$defs/a"}"##);
        assert!(!skips("--render"));

        project.write("repo/charts/web/charts/db/values.schema.json", REMOTE_SCHEMA);
        assert!(skips("--render") && !skips("--render --allow-remote"));
        let (_, said) = with_stand_ins(&project, "--render");
        assert!(said.contains("did not validate") && said.contains("db/values.schema"), "{said}");

        let subcharts = project.path().join("repo/charts/web/charts");
        let mut tar = project.command("tar");
        assert_eq!(Run::of(tar.current_dir(&subcharts).args(["czf", "db.tgz", "db"]), "").code, 0);
        std::fs::remove_dir_all(subcharts.join("db")).unwrap();
        assert!(skips("--render"));
    }

    #[test]
    fn a_schema_that_is_no_json_fails_the_render() {
        let project = beside_private_files();
        project.write("repo/charts/web/values.schema.json", "{\n");
        let (started, errors) = with_stand_ins(&project, "--render");
        assert!(started.is_none() && errors.contains("schema.json is not valid JSON"), "{errors}");
        if has("helm") {
            project.write("repo/charts/web/values.schema.json", "\u{feff}{}");
            assert_eq!(run_in(&project, "repo", "--render").code, 0);
            project.write("repo/charts/web/charts/db/Chart.yaml", CHART.replace("web", "db"));
            project.write("repo/charts/web/charts/db/values.schema.json", "{\n");
            assert_eq!(run_in(&project, "repo", "--render").code, 2);
        }
    }

    #[test]
    fn a_chart_quotes_no_file_outside() {
        if !has("helm") {
            return;
        }
        let project = beside_private_files();
        let template = config_map("a{{ .Files.Get \"files/token\" }}");
        project.write("repo/charts/web/templates/a.yaml", template);
        link(&project, "repo/charts/web/files", "private");
        let run = run_in(&project, "repo", "--render");
        assert!(run.code == 2 && run.stderr.contains("files leads outside"), "{}", run.stderr);
        assert!(run.stderr.contains(".helmignore"), "{}", run.stderr);

        project.write("repo/charts/web/.helmignore", "files/\n");
        let run = run_in(&project, "repo", "--render charts/web/Chart.yaml");
        assert_eq!(run.code, 0, "{}{}", run.stdout, run.stderr);
    }

    #[test]
    fn a_chart_at_the_top_of_a_repository_cannot_read_its_git_folder() {
        if !has("helm") {
            return;
        }
        let template = config_map("a{{ .Files.Get \".git/token\" }}");
        let project =
            Project::repository(&[("Chart.yaml", CHART), ("templates/a.yaml", &template)]);
        project.write(".git/token", "DECOY");
        let run = project.run("--render");
        assert_eq!(run.code, 0, "{}{}", run.stdout, run.stderr);
    }

    #[test]
    fn a_root_that_lies_outside_is_not_rendered() {
        let project = beside_private_files();
        std::fs::remove_dir_all(project.path().join("repo/charts")).unwrap();
        link(&project, "repo/folder", "private");
        let (started, errors) = with_stand_ins(&project, "--render");
        assert!(started.is_none() && !errors.contains("DECOY"), "{errors}");
    }

    #[test]
    fn what_stays_inside_still_renders() {
        if !has("kustomize") || !has("helm") {
            return;
        }
        let project = beside_private_files();
        project.write("repo/shared/a.yaml", config_map("a"));
        project.write("repo/app/team@prod/b.yaml", config_map("b"));
        link(&project, "repo/app/a.yaml", "repo/shared/a.yaml");
        project.write("repo/configs/kustomization.yaml", "resources: [prefix.yaml]\n");
        project.write(
            "repo/configs/prefix.yaml",
            "apiVersion: builtin\nkind: PrefixTransformer\nmetadata: {name: a}\nprefix: X\nfieldSpecs: [{path: metadata/name}]\n",
        );
        project.write(
            "repo/app/kustomization.yaml",
            "resources: [a.yaml, team@prod/b.yaml]\ntransformers: [../configs]\nhelmGlobals: {chartHome: ../charts}\nhelmCharts: [{name: web}]\n",
        );
        let run = run_in(&project, "repo", "--render app --format json");
        assert!(run.code == 1 && run.json()["summary"]["invalid"] == 3, "{}", run.text());
    }

    #[test]
    fn the_load_restriction_is_never_lifted_in_silence() {
        let project = beside_private_files();
        project.write("repo/shared.yaml", config_map("a"));
        project.write("repo/app/own.yaml", config_map("a"));
        link(&project, "repo/app/link.yaml", "repo/shared.yaml");
        link(&project, "repo/app/charts", "repo/charts");
        for (kustomization, is_lifted) in [
            ("resources: [../shared.yaml]", true),
            ("resources: [link.yaml]", true),
            ("helmCharts: [{name: web}]", true),
            ("resources: [own.yaml]", false),
            ("helmCharts: [{name: web, valuesFile: own.yaml}]", false),
            ("{helmGlobals: {chartHome: ../charts}, helmCharts: [{name: web}]}", false),
        ] {
            project.write("repo/app/kustomization.yaml", needing_the_program(kustomization));
            let (started, said) = with_stand_ins(&project, "--render app/kustomization.yaml");
            let is_told = said.contains("app/kustomization.yaml:1; Flux allows");
            let has_flag = started.unwrap().contains("LoadRestrictionsNone");
            assert_eq!((has_flag, is_told), (is_lifted, is_lifted), "{kustomization}: {said}");
        }
    }

    #[test]
    fn without_git_a_base_or_a_chart_beside_the_working_directory_is_inside() {
        if !has("kustomize") || !has("helm") {
            return;
        }
        let overlay = "resources: [../base]\nhelmGlobals: {chartHome: ../charts}\nhelmCharts: [{name: web, version: 1.0.0, valuesFile: values.yaml}]\n";
        let project = Project::new(&[
            ("base/kustomization.yaml", "resources: [a.yaml]\n"),
            ("base/a.yaml", &config_map("Bad")),
            ("charts/web/Chart.yaml", CHART),
            ("charts/web/templates/a.yaml", &config_map("web")),
            ("prod/kustomization.yaml", overlay),
            ("prod/values.yaml", "a: b\n"),
        ]);
        let run = run_in(&project, "prod", "--render");
        assert!(run.code == 1 && run.stdout.contains("name: Bad"), "{}", run.text());
    }

    #[test]
    fn without_git_no_other_folder_is_inside_and_a_base_is_not_written() {
        let misspelled = format!("{}dtaa: {{}}\n", config_map("a"));
        let project = Project::new(&[
            ("kustomization.yaml", ""),
            ("plain/a.yaml", &config_map("a")),
            ("clone/kustomization.yaml", ""),
            ("base/kustomization.yaml", ""),
            ("base/a.yaml", &misspelled),
        ]);
        project.git("init -q clone");
        for entry in ["..", "../plain", "../plain/a.yaml", "../clone"] {
            assert_refused(&project, &format!("resources: [{entry}]"), "leads outside");
        }
        link(&project, "repo/a.yaml", "base/a.yaml");
        assert!(run_in(&project, "repo", "").stdout.contains("dtaa"));
        run_in(&project, "repo", "--fix");
        assert_eq!(project.read("base/a.yaml"), misspelled);
    }
}
