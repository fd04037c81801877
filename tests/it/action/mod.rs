//! The GitHub Action's scripts, with a runner's variables, on clones of a local repository.

mod base;
mod download;
mod failures;
mod inputs;
mod partial;
mod recipes;
mod untrusted;

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use crate::support::{CRDLINT, Project, Run, in_repository};

const PULL_REQUEST: (&str, &str) = ("GITHUB_BASE_REF", "main");
const FROZEN: &str = "apiVersion: v1\nkind: Pod\nmetadata: {name: a}\nspec:\n  hostname: one\n  \
                      containers: [{name: a, image: a}]\n";
const MISSPELLED: &str = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: b}\ndta: {}\n";

struct Step {
    run: Run,
    outputs: BTreeMap<String, String>,
    temp: Project,
}

impl Step {
    fn log(&self) -> String {
        format!("{}{}", self.run.stdout, self.run.stderr)
    }

    #[track_caller]
    fn assert_finds_the_change(&self) {
        assert!(self.run.stdout.contains("immutable-field"), "{}", self.log());
        assert_eq!(
            (self.run.code, self.outputs["completed"].as_str()),
            (1, "true"),
            "{}",
            self.log()
        );
    }
}

fn check(workspace: &Project, variables: &[(&str, &str)]) -> Step {
    step("check.sh", workspace, variables)
}

fn write_program(project: &Project, path: &str, script: &str) {
    project.write_executable(path, &format!("#!/bin/sh\n{script}\n"));
}

fn text_of(path: &Path) -> &str {
    path.to_str().unwrap()
}

/// Runs one of the action's scripts in `workspace`, as a step with the default inputs would.
fn step(script: &str, workspace: &Project, variables: &[(&str, &str)]) -> Step {
    let temp = Project::new(&[("output", ""), ("summary", "")]);
    let mut command = workspace.command("bash");
    command.arg(in_repository("action").join(script));
    command.env("GITHUB_ACTION_PATH", in_repository("")).env("RUNNER_TEMP", temp.path());
    command.env("GITHUB_WORKSPACE", workspace.path()).env("GITHUB_EVENT_NAME", "pull_request");
    command.env("GITHUB_OUTPUT", temp.path().join("output"));
    command.env("GITHUB_STEP_SUMMARY", temp.path().join("summary"));
    command.envs([("RUNNER_OS", "Linux"), ("RUNNER_ARCH", "X64"), ("GITHUB_BASE_REF", "")]);
    command.envs(declared_variables()).env("CRDLINT", CRDLINT).envs(variables.iter().copied());
    let run = Run::of(&mut command, "");
    let output = temp.read("output");
    let outputs = output.lines().filter_map(|line| line.split_once('='));
    Step { run, outputs: outputs.map(|(name, value)| (name.into(), value.into())).collect(), temp }
}

/// The variables that action.yml sets, with their inputs' defaults, so that the two cannot drift apart.
fn declared_variables() -> Vec<(String, String)> {
    let action = fs::read_to_string(in_repository("action.yml")).unwrap();
    let default_of = |input: &str| {
        let declaration = action.split_once(&format!("\n  {input}:\n"))?.1;
        Some(declaration.split_once("default: ")?.1.lines().next()?.trim_matches('"'))
    };
    let variable = regex::Regex::new(r"(?m)^ +([A-Z_]+): \$\{\{ (?:inputs\.)?(\S+)").unwrap();
    let variables = variable.captures_iter(&action).map(|found| found.extract().1);
    variables
        .map(|[name, input]| (name.into(), default_of(input).unwrap_or_default().into()))
        .collect()
}

/// A repository whose branch `change` edits an immutable field, after which both branches moved on.
fn origin() -> Project {
    let origin = Project::repository(&[("apps/a.yaml", FROZEN)]);
    origin.git("checkout -q -b change");
    origin.write("apps/a.yaml", FROZEN.replace("one", "two"));
    (0..4).for_each(|_| origin.commit());
    origin.git("checkout -q main");
    (0..4).for_each(|_| origin.commit());
    origin.git("checkout -q --detach");
    origin.git("merge -q --no-edit change");
    origin.git("update-ref refs/pull/1/merge HEAD");
    origin
}

/// What actions/checkout leaves: one commit, and no branch.
fn checkout(origin: &Project, reference: &str) -> Project {
    checkout_with(origin, &format!("--depth=1 {reference}"), None)
}

/// The same with other arguments for the fetch, and perhaps only one folder.
fn checkout_with(origin: &Project, fetch: &str, sparse: Option<&str>) -> Project {
    origin.git("config uploadpack.allowFilter true");
    let workspace = Project::new(&[]);
    workspace.git("init -q");
    workspace.git(&format!("remote add origin file://{}", origin.path().display()));
    workspace.git(&format!("fetch -q origin {fetch}"));
    if let Some(folder) = sparse {
        workspace.git(&format!("sparse-checkout set {folder}"));
    }
    workspace.git("checkout -q FETCH_HEAD");
    workspace
}
