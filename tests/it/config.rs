//! `crdlint.toml`, ignore comments and the baseline.

use crate::samples::{CRD, NONE, backup, config_map};
use crate::support::Project;

const OLD_CRON_JOB: &str = "apiVersion: batch/v1beta1\nkind: CronJob\nmetadata: {name: a}\nspec:\n  schedule: '@daily'\n  jobTemplate:\n    \
    spec: {template: {spec: {restartPolicy: Never, containers: [{name: a, image: a}]}}}\n";

#[test]
fn the_config_is_found_from_below_and_its_paths_start_at_itself() {
    let config = "version = 1\ncrds = ['crds']\nexclude = ['draft']\n";
    let project = Project::new(&[
        ("crdlint.toml", config),
        ("crds/c.yaml", CRD),
        ("apps/a.yaml", &backup("a", "7")),
        ("apps/draft/a.yaml", &config_map("A")),
    ]);
    assert_eq!(project.findings("apps"), ["apps/a.yaml:6: error type-mismatch"]);
    assert_eq!(project.findings("apps/draft/a.yaml").len(), 1);
    assert_eq!(project.findings("apps/draft/a.yaml --force-exclude"), NONE);
    assert_eq!(project.findings("apps --no-config").len(), 2);
}

#[test]
fn only_a_checked_projects_config_denies_warnings() {
    let project = Project::repository(&[
        ("lenient/a.yaml", &backup("a", "north")),
        ("strict/crdlint.toml", "deny-warnings = true\n"),
        ("strict/unit.yaml", &crate::gitops::flux("app", "./strict/app", "")),
        ("strict/app/a.yaml", &config_map("a")),
    ]);
    assert_eq!(project.findings("lenient"), ["lenient/a.yaml:2: warning missing-schema"]);
    for (paths, code) in [("lenient", 0), ("strict", 1), ("lenient strict/app", 1), (".", 1)] {
        assert_eq!(project.run(paths).code, code, "{paths}");
    }
}

#[test]
fn settings_can_differ_by_path_and_flags_win() {
    let config =
        "kubernetes-version = 1.30\n[[override]]\npaths = ['old']\nkubernetes-version = '1.20'\n";
    let project = Project::new(&[
        ("crdlint.toml", config),
        ("old/a.yaml", OLD_CRON_JOB),
        ("new/a.yaml", OLD_CRON_JOB),
        ("own/crdlint.toml", "rules.removed-api = 'warning'"),
        ("own/a.yaml", OLD_CRON_JOB),
    ]);
    assert_eq!(
        project.findings("."),
        ["new/a.yaml:1: error removed-api", "own/a.yaml:1: warning removed-api"]
    );
    assert_eq!(project.findings("--kubernetes-version 1.20"), NONE);
}

#[test]
fn an_ignore_needs_all_of_its_conditions() {
    let project = Project::new(&[("crd.yaml", CRD), ("apps/a.yaml", &backup("orders", "7"))]);
    let cases = [
        ("rules = ['type-mismatch']\npaths = ['apps']\nkinds = ['Backup']", true),
        ("groups = ['*.example.com']\nobjects = ['ord*']\nfields = ['spec']", true),
        ("fields = ['spec.reg']", false),
        ("kinds = ['Backup']\npaths = ['other']", false),
    ];
    for (conditions, is_ignored) in cases {
        project.write("crdlint.toml", format!("[[ignore]]\n{conditions}\n"));
        assert_eq!(project.findings(".").is_empty(), is_ignored, "{conditions}");
    }
}

#[test]
fn a_mistake_in_the_config_is_located_and_has_a_way_out() {
    let project = Project::new(&[("a.yaml", &config_map("a"))]);
    let cases = [
        ("\nexlude = []", "did you mean `exclude`?"),
        ("[rules]\nunknown-feild = 'off'", "did you mean `unknown-field`?"),
        ("[rules]\nunknown-field = 'of'", "`off`"),
        ("\nversion = 2\nfuture = 1", "upgrade crdlint"),
        ("\nrender = true", "unknown key `render`"),
        ("\ncrds = ['absent']", "cannot read absent"),
    ];
    for (config, advice) in cases {
        project.write("crdlint.toml", config);
        let run = project.run("");
        assert!(
            run.code == 2 && run.stderr.contains("crdlint.toml:2:") && run.stderr.contains(advice),
            "{}",
            run.stderr
        );
    }
}

#[test]
fn comments_silence_a_line_or_a_document() {
    let documents = [
        config_map("A  # crdlint: ignore[invalid-name]"),
        config_map("B")
            .replace("  name", "  #crdlint:ignore[unknown-field, invalid-name]\n  # why\n  name"),
        format!("# crdlint: ignore-document[invalid-name]\n{}", config_map("C")),
        config_map("D") + "data:\n  text: |\n    # crdlint: ignore-document[invalid-name]\n",
    ];
    let project = Project::new(&[("a.yaml", &documents.join("---\n"))]);
    assert_eq!(
        project.findings("."),
        ["a.yaml:9: warning unused-ignore", "a.yaml:22: error invalid-name"]
    );
}

#[test]
fn a_baseline_survives_moved_lines_and_lets_new_findings_fail() {
    let project =
        Project::repository(&[("a.yaml", &config_map("A")), ("more/b.yaml", &config_map("B"))]);
    assert_eq!(project.run("--write-baseline").code, 0);
    project.write("a.yaml", format!("{}---\n{}", config_map("New"), config_map("A")));
    assert_eq!(project.findings("."), ["a.yaml:4: error invalid-name"]);
    assert_eq!(project.findings("--no-baseline").len(), 3);
    project.run("a.yaml --write-baseline");
    assert_eq!(project.findings("."), NONE);
}

#[test]
fn a_baseline_of_format_1_opens() {
    let entry = r#"{"file": "a.yaml", "rule": "invalid-name", "severity": "error", "object": "ConfigMap A", "path": "metadata.name"}"#;
    let project = Project::new(&[
        ("a.yaml", &config_map("A")),
        (".crdlint/baseline.json", &format!(r#"{{"version": 1, "findings": [{entry}]}}"#)),
    ]);
    assert_eq!(project.findings("."), NONE);
    project.write(".crdlint/baseline.json", r#"{"version": 2}"#);
    assert!(project.run("").stderr.contains("upgrade crdlint"));
}

#[test]
fn a_reference_to_nothing_is_reported_on_request() {
    let project = Project::new(&[("crd.yaml", CRD), ("a.yaml", &backup("a", "north"))]);
    assert_eq!(project.findings("."), NONE);
    assert_eq!(project.findings("--check-references"), ["a.yaml:8: warning dangling-reference"]);
    project.write(
        "volume.yaml",
        "apiVersion: disks.example.com/v1\nkind: Volume\nmetadata: {name: data}\n",
    );
    assert_eq!(project.findings("--check-references"), ["volume.yaml:2: warning missing-schema"]);
}
