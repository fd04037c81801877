//! `--build`, held to the real Kustomize.

mod generated;

use crdlint::fuzzing::as_json;

use crate::render::has;
use crate::support::{Project, Run};

/// Files, each after a line `#> PATH`.
const BASE: &str = include_str!("../../../testdata/kustomize/base.txt");
/// Each starts with `=== OUTCOME: TITLE`, and then holds `top/kustomization.yaml` and more files.
const CASES: &str = include_str!("../../../testdata/kustomize/cases.txt");

fn project(top: &str) -> Project {
    let project = Project::repository(&[]);
    // With no line break at the very end, a last `|` string shows how the file is read.
    for file in format!("{BASE}#> top/kustomization.yaml\n{}", top.trim_end()).split("#> ").skip(1)
    {
        let (path, text) = file.split_once('\n').unwrap();
        project.write(path, text);
    }
    project
}

/// Says how `--build` differs from Kustomize, if it does.
fn difference(project: &Project, ours: &Run) -> Option<String> {
    let arguments = ["build", "--load-restrictor", "LoadRestrictionsNone", "top"];
    let real = project.command("kustomize").args(arguments).output().unwrap();
    if ours.code != i32::from(!real.status.success()) {
        return Some(format!("{}{}", String::from_utf8_lossy(&real.stderr), ours.stderr));
    }
    let (real, ours) = (as_json(&String::from_utf8_lossy(&real.stdout)), as_json(&ours.stdout));
    let at = (0..real.len().max(ours.len())).find(|at| real.get(*at) != ours.get(*at))?;
    Some(format!(
        "real {}\nours {}",
        serde_json::json!(real.get(at)),
        serde_json::json!(ours.get(at))
    ))
}

#[test]
fn each_feature_builds_and_each_failure_fails_as_in_kustomize() {
    let (has_kustomize, mut wrong) = (has("kustomize"), Vec::new());
    for case in CASES.split("=== ").skip(1) {
        let (title, top) = case.split_once('\n').unwrap();
        let project = project(top);
        let ours = project.run("--build top");
        let errors: Vec<_> = ours.stderr.lines().filter(|line| line.starts_with("error")).collect();
        let is_right = match (title.split_once(':').unwrap().0, &errors[..]) {
            ("builds", []) => ours.code == 0,
            (rule, [error]) => ours.code == 1 && error.contains(rule),
            _ => false,
        };
        if !is_right || ours.stderr.contains("hunter2") {
            wrong.push(format!("{title}\n{}", ours.stderr));
        }
        if has_kustomize {
            wrong.extend(difference(&project, &ours).map(|it| format!("{title}\n{it}")));
        }
    }
    assert!(wrong.is_empty(), "\n{}", wrong.join("\n\n"));
}

#[test]
fn damaged_input_neither_panics_nor_misplaces_a_node() {
    let mut rng = fastrand::Rng::with_seed(1);
    for case in CASES.split("=== ").skip(1) {
        let top = case.split_once('\n').unwrap().1.replace("../", "").replace("#> top/", "#> ");
        let text = format!("{top}{BASE}");
        let words: Vec<_> = text.split(' ').collect();
        for _ in 0..100 {
            let mut damaged = words.clone();
            // Half of the damage falls on the case's own files.
            let reach = if rng.bool() { top.split(' ').count() } else { words.len() };
            damaged[rng.usize(..reach)] = words[rng.usize(..words.len())];
            crdlint::fuzzing::build(&damaged.join(" "));
        }
    }
}

#[test]
fn a_partial_build_prints_nothing_and_names_what_is_left_out() {
    let run = project("resources: [../base]\nhelmCharts: [{name: a}]").run("--build top");
    assert_eq!((run.code, &*run.stdout), (2, ""));
    assert!(run.stderr.contains("kustomization.yaml:2: the build would leave out a Helm chart"));
}

#[cfg(unix)]
#[test]
fn a_link_leads_neither_round_in_a_ring_nor_out_of_the_repository() {
    let (project, outside) = (project("resources: [again]"), Project::new(&[("a.env", "a=b")]));
    project.link("top/again", ".");
    assert!(project.run("--build top").stderr.contains("leads back to this kustomization"));
    project.link("top/a.env", outside.path().join("a.env"));
    project.write("top/kustomization.yaml", "configMapGenerator: [{name: a, envs: [a.env]}]");
    assert!(project.run("--build top").stderr.contains("a file outside the repository"));
}
