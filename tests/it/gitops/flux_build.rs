//! `--build --unit`, held to the real `flux build kustomization`.

use crdlint::fuzzing::as_json;
use serde_json::Value;

use super::flux;
use crate::render::has;
use crate::support::{Project, Run};

/// Files, each after a line `#> PATH`.
const BASE: &str = include_str!("../../../testdata/flux/base.txt");
/// Each starts with `=== OUTCOME: TITLE`, and then holds a Flux Kustomization's settings and more files.
const CASES: &str = include_str!("../../../testdata/flux/cases.txt");

fn project(case: &str) -> Project {
    let text = format!("{case}{BASE}");
    let mut parts = text.split("#> ");
    let project = Project::repository(&[("ks.yaml", &flux("app", "./app", parts.next().unwrap()))]);
    for (path, text) in parts.filter_map(|file| file.split_once('\n')) {
        project.write(path, text);
    }
    project
}

/// In one order, and without the labels that name their owner.
fn objects(text: &str) -> Vec<Value> {
    let mut objects = as_json(text);
    for metadata in objects.iter_mut().filter_map(|it| it["metadata"].as_object_mut()) {
        if let Some(Value::Object(labels)) = metadata.get_mut("labels") {
            labels.retain(|key, _| !key.starts_with("kustomize.toolkit.fluxcd.io/name"));
        }
        metadata.retain(|_, value| value.as_object().is_none_or(|map| !map.is_empty()));
    }
    objects.sort_by_key(|object| format!("{}{}", object["kind"], object["metadata"]["name"]));
    objects
}

fn difference(project: &Project, ours: &Run) -> Option<String> {
    let arguments = "build kustomization app --path app --kustomization-file ks.yaml --dry-run";
    let real = Run::of(project.command("flux").args(arguments.split(' ')), "");
    let is_same = ours.code == real.code && objects(&ours.stdout) == objects(&real.stdout);
    (!is_same).then(|| format!("real: {}\nours: {}", real.text(), ours.text()))
}

#[test]
fn each_feature_builds_and_each_failure_fails_as_in_flux() {
    let (has_flux, mut wrong) = (has("flux"), Vec::new());
    for case in CASES.split("=== ").skip(1) {
        let (title, case) = case.split_once('\n').unwrap();
        let project = project(case);
        let ours = project.run("--build --unit app");
        let errors: Vec<_> = ours.stderr.lines().filter(|line| line.starts_with("error")).collect();
        let is_right = match (title.split_once(':').unwrap().0, &errors[..]) {
            ("builds", []) => ours.code == 0,
            (rule, [error]) => ours.code == 1 && error.contains(rule),
            _ => false,
        };
        if !is_right {
            wrong.push(format!("{title}\n{}", ours.stderr));
        }
        if has_flux {
            wrong.extend(difference(&project, &ours).map(|it| format!("{title}\n{it}")));
        }
    }
    assert!(wrong.is_empty(), "\n{}", wrong.join("\n\n"));
}

#[test]
fn a_unit_is_named_by_as_much_as_it_takes() {
    let map =
        |name: &str| format!("{{apiVersion: v1, kind: ConfigMap, metadata: {{name: {name}}}}}");
    let project = Project::repository(&[
        ("clusters/east/apps.yaml", &flux("apps", "./east", "")),
        ("clusters/west/apps.yaml", &flux("apps", "./west", "")),
        ("east/a.yaml", &map("sunrise")),
        ("west/a.yaml", &map("sunset")),
    ]);
    let unclear = project.run("--build --unit apps");
    assert_eq!(unclear.code, 2);
    assert!(unclear.stderr.contains("`clusters/west:flux-system/apps`"), "{}", unclear.stderr);
    assert!(project.run("--build --unit clusters/west:apps").stdout.contains("sunset"));
    assert!(
        project.run("--build --unit flux-system/apps clusters/east").stdout.contains("sunrise")
    );
    assert!(project.run("--build --unit apsp").stderr.contains("did you mean `apps`?"));
}
