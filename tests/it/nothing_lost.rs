//! Writes cost the user nothing: neither a file, nor an entry, nor a manifest's meaning.

use std::process::Stdio;

use crate::samples::{CRD, config_map};
use crate::support::{CRDLINT, FORMATS, Project, Run};

const CRON_JOB: &str = "apiVersion: batch/v1beta1\nkind: CronJob\nmetadata: {name: purge}\nspec:\n  \
    schedule: '* * * * *'\n  jobTemplate: {spec: {template: {spec: {restartPolicy: Never, containers: [{name: a, image: b}]}}}}\n";

fn all_at_once(project: &Project, commands: impl Iterator<Item = String>) {
    let start = |arguments: String| {
        let mut command = project.command(CRDLINT);
        command
            .args(arguments.split(' '))
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()
            .unwrap()
    };
    for mut child in commands.map(start).collect::<Vec<_>>() {
        assert!(child.wait().unwrap().success());
    }
}

#[test]
fn imports_at_once_all_count() {
    let project = Project::repository(&[]);
    for number in 0..6 {
        project.write(format!("{number}.txt"), CRD.replace("storage.", &format!("g{number}.")));
    }
    all_at_once(&project, (0..6).map(|number| format!("import ./{number}.txt")));
    assert_eq!(project.read(".crdlint/crds.lock").matches("[[source]]").count(), 6);
}

#[test]
fn baseline_writes_at_once_all_count_and_an_exclude_drops_nothing() {
    let project = Project::repository(&[]);
    for number in 0..6 {
        project.write(format!("{number}/a.yaml"), config_map("Bad"));
    }
    all_at_once(&project, (0..6).map(|number| format!("--write-baseline {number}")));
    assert_eq!(project.findings(""), [""; 0]);
    assert_eq!(project.run("--write-baseline --exclude 3").code, 0);
    assert_eq!(project.findings(""), [""; 0]);
}

#[test]
fn a_report_replaces_only_a_report() {
    let project = Project::new(&[("a.yaml", &config_map("a")), ("log", "earlier\n")]);
    assert_eq!(project.run("--output json=a.yaml a.yaml").code, 2);
    assert_eq!(project.read("a.yaml"), config_map("a"));
    for format in ["json", "junit", "pretty", "json"] {
        assert_eq!(project.run(&format!("--output {format}=report a.yaml")).code, 0);
    }
    let script = format!("'{CRDLINT}' a.yaml --output json=/dev/stdout >> log");
    assert_eq!(Run::of(project.command("sh").args(["-c", &script]), "").code, 0);
    assert!(
        project.read("log").starts_with("earlier\n") && project.read("log").contains("summary")
    );
}

#[test]
fn a_file_that_only_holds_a_report_is_kept() {
    let project = Project::new(&[("a.yaml", &config_map("a")), ("b.yaml", CRON_JOB)]);
    project.write("c.yaml", config_map("Bad"));
    let is_replaced = |text: &str| {
        project.write("report", text);
        project.run("a.yaml --output json=report").code == 0
    };
    assert!(!is_replaced(&format!("{}# used in 3 resources from 2 files\n", config_map("a"))));
    for format in FORMATS {
        for paths in ["a.yaml", "b.yaml c.yaml", "c.yaml absent"] {
            let report = project.run(&format!("{paths} --format {format}")).stdout;
            assert!(is_replaced(&report), "{report}");
            for text in [format!("log\n{report}"), format!("{report}log\n{report}")] {
                assert!(!is_replaced(&text), "{text}");
            }
        }
    }
}

#[test]
fn a_dash_is_standard_output_and_no_file() {
    let project = Project::new(&[("a.yaml", &config_map("a"))]);
    assert_eq!(project.run("--format short --output json=-").json()["summary"]["resources"], 1);
    assert!(!project.path().join("-").exists());
}

#[test]
fn an_edited_hook_is_kept() {
    let (project, hook) = (Project::repository(&[]), ".git/hooks/pre-push");
    assert_eq!(project.run("pre-push --install").code, 0);
    assert_eq!(project.run("pre-push --install --deny-warnings").code, 0);
    let edited = project.read(hook).replace("--deny-warnings", "--verbose");
    project.write(hook, &edited);
    assert_eq!(project.run("pre-push --install").code, 2);
    assert_eq!(project.read(hook), edited);
}

#[test]
fn the_advised_line_hands_standard_input_on() {
    let (project, hook) =
        (Project::repository(&[("a.yaml", &config_map("a"))]), ".git/hooks/pre-push");
    project.write(hook, "#!/bin/sh\ncat > refs\n");
    let advice = project.run("pre-push --install").stderr;
    let line = advice
        .lines()
        .last()
        .unwrap()
        .replace("crdlint pre-push", &format!("'{CRDLINT}' pre-push"));
    let refs = format!(
        "refs/heads/main {} refs/heads/main {}\n",
        project.git("rev-parse HEAD"),
        "0".repeat(40)
    );
    let script = format!("{line}\ncat > refs");
    let run = Run::of(project.command("sh").args(["-c", &script, "hook", "origin", "url"]), &refs);
    assert!(run.code == 0 && run.text().contains("1 resource"), "{}", run.text());
    assert_eq!(project.read("refs"), refs);
}

#[test]
fn a_version_that_a_patch_selects_is_not_fixed() {
    let operations = "patch: '[{op: add, path: /spec/suspend, value: true}]'";
    for (target, is_fixed) in
        [("{version: v1beta1, kind: CronJob}", false), ("{kind: CronJob}", true)]
    {
        let kustomization =
            format!("resources: [a.yaml]\npatches:\n- target: {target}\n  {operations}\n");
        let project = Project::new(&[("a.yaml", CRON_JOB), ("kustomization.yaml", &kustomization)]);
        project.run("--fix");
        assert_eq!(project.read("a.yaml") != CRON_JOB, is_fixed, "{target}");
    }
}

#[test]
fn more_fixes_than_a_report_shows_are_all_made() {
    let entries: String = (0..1200).map(|number| format!("  k{number}: {number}\n")).collect();
    let project = Project::new(&[("a.yaml", &format!("{}data:\n{entries}", config_map("a")))]);
    assert_eq!(project.run("--fix").code, 0);
    assert!(project.read("a.yaml").ends_with("k1199: \"1199\"\n"));
}
