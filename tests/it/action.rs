//! The GitHub Action's scripts, with a runner's variables, on shallow clones of a local repository.

use std::collections::BTreeMap;
use std::fs;

use crate::support::{CRDLINT, Project, Run, in_repository};

const FROZEN: &str = "apiVersion: v1\nkind: Pod\nmetadata: {name: a}\nspec:\n  hostname: one\n  \
                      containers: [{name: a, image: a}]\n";
const MISSPELLED: &str = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: b}\ndta: {}\n";
const TARGET: &str = "x86_64-unknown-linux-musl";

struct Step {
    run: Run,
    outputs: BTreeMap<String, String>,
    temp: Project,
}

/// Runs one of the action's scripts in `workspace`, as a step with the default inputs would.
fn step(script: &str, workspace: &Project, variables: &[(&str, &str)]) -> Step {
    let temp = Project::new(&[("output", ""), ("summary", "")]);
    let mut command = workspace.command("bash");
    command.arg(in_repository("action").join(script));
    command.env("GITHUB_ACTION_PATH", in_repository("")).env("RUNNER_TEMP", temp.path());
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
    let workspace = Project::new(&[]);
    workspace.git("init -q");
    workspace.git(&format!("remote add origin file://{}", origin.path().display()));
    workspace.git(&format!("fetch -q --depth=1 origin {reference}"));
    workspace.git("checkout -q FETCH_HEAD");
    workspace
}

#[test]
fn a_pull_request_is_compared_with_its_target() {
    let origin = origin();
    for reference in ["refs/pull/1/merge", "change"] {
        let variables = [("GITHUB_BASE_REF", "main"), ("INPUT_SARIF_FILE", "my report.sarif")];
        let workspace = checkout(&origin, reference);
        let Step { run, outputs, temp } = step("check.sh", &workspace, &variables);
        assert_eq!(run.code, 1, "{}{}", run.stdout, run.stderr);
        assert!(run.stdout.starts_with("::error file=apps/a.yaml,line=5,"), "{}", run.stdout);
        assert_eq!(
            [&outputs["errors"], &outputs["warnings"], &outputs["resources"]],
            ["1", "0", "1"]
        );
        assert!(temp.read("summary").contains("`immutable-field`"));
        assert!(workspace.read("my report.sarif").contains("immutable-field"));
    }
}

#[test]
fn the_base_can_be_named_or_turned_off() {
    let origin = origin();
    let first = origin.git("rev-list --max-parents=0 main");
    let zeros = "0".repeat(40);
    for (variables, status) in [
        (&[][..], 0),
        (&[("GITHUB_BASE_REF", "main"), ("INPUT_BASE", "none")], 0),
        (&[("INPUT_BASE", &zeros)], 0),
        (&[("INPUT_BASE", "main")], 1),
        (&[("INPUT_BASE", "origin/main")], 1),
        (&[("INPUT_BASE", "HEAD~4")], 1),
        (&[("INPUT_BASE", &first)], 1),
        (&[("MERGE_GROUP_BASE", &first)], 1),
    ] {
        let run = step("check.sh", &checkout(&origin, "change"), variables).run;
        assert_eq!(run.code, status, "{variables:?}: {}{}", run.stdout, run.stderr);
    }
}

#[test]
fn a_full_clone_needs_no_fetch() {
    let workspace = Project::new(&[]);
    let origin = origin();
    workspace.git(&format!("clone -q -b change {} .", origin.path().display()));
    drop(origin);
    assert_eq!(step("check.sh", &workspace, &[("GITHUB_BASE_REF", "main")]).run.code, 1);
}

#[test]
fn a_missing_base_fails_and_says_what_to_do() {
    let origin = origin();
    let run = step("check.sh", &checkout(&origin, "change"), &[("INPUT_BASE", "absent")]).run;
    assert_eq!(run.code, 2);
    assert!(run.stdout.contains("fetch-depth: 0"), "{}", run.stdout);
}

#[test]
fn inputs_are_never_read_as_shell_or_options() {
    let names = ["$(touch ran) *.yaml", "--help.yaml"];
    let workspace = Project::repository(&[(names[0], MISSPELLED), (names[1], FROZEN)]);
    let paths = format!("  {}\r\n\n{}\n", names[0], names[1]);
    let checked = step("check.sh", &workspace, &[("INPUT_PATHS", &paths)]);
    assert_eq!((checked.run.code, checked.outputs["resources"].as_str()), (1, "2"));
    let spaced = step("check.sh", &workspace, &[("INPUT_ARGS", "--exclude * --deny-warnings")]);
    assert!(spaced.run.stderr.contains("no Kubernetes object"), "{}", spaced.run.stderr);
    for input in
        ["INPUT_BASE", "INPUT_RENDER", "INPUT_KUBERNETES_VERSION", "INPUT_CRDS", "INPUT_ARGS"]
    {
        assert_eq!(
            step("check.sh", &workspace, &[(input, "--x=$(touch ran)")]).run.code,
            2,
            "{input}"
        );
    }
    assert!(!workspace.path().join("ran").exists());

    let action = fs::read_to_string(in_repository("action.yml")).unwrap();
    let mut scripts = action.lines().filter_map(|line| line.trim().strip_prefix("run: "));
    assert!(scripts.all(|script| !script.contains("${{") && !script.starts_with(['|', '>'])));
}

/// A folder that is laid out like the releases of `owner/crdlint`, with v1.2.3 in it.
fn releases() -> Project {
    let server = Project::new(&[]);
    let script = r#"bash "$0" "$1" "$2" "$3" && cd "$3" && sha256sum crdlint-* >SHA256SUMS"#;
    let mut command = server.command("bash");
    command.args(["-c", script]).arg(in_repository("packaging/archive.sh"));
    // Compressing the real binary would take seconds.
    server.write("crdlint", format!("#!/bin/sh\nexec '{CRDLINT}' \"$@\"\n"));
    assert!(server.command("chmod").args(["+x", "crdlint"]).status().unwrap().success());
    let run =
        Run::of(command.args(["./crdlint", TARGET, "owner/crdlint/releases/download/v1.2.3"]), "");
    assert_eq!(run.code, 0, "{}", run.stderr);
    server
}

fn download(server: &Project, reference: &str) -> Step {
    let url = format!("file://{}", server.path().display());
    let variables = [
        ("GITHUB_SERVER_URL", url.as_str()),
        ("ACTION_REPOSITORY", "owner/crdlint"),
        ("ACTION_REF", reference),
    ];
    step("download.sh", &Project::new(&[]), &variables)
}

#[test]
fn a_release_is_used_only_if_its_checksum_matches() {
    let server = releases();
    let good = download(&server, "v1.2.3");
    assert!(!good.outputs.contains_key("cache-key"), "{}", good.run.stderr);
    let version = Run::of(server.command(&good.outputs["binary"]).arg("--version"), "");
    assert!(version.stdout.starts_with("crdlint "));
    assert!(good.temp.read("crdlint/share/man/man1/crdlint.1").contains(".TH crdlint"));

    server
        .write(format!("owner/crdlint/releases/download/v1.2.3/crdlint-{TARGET}.tar.gz"), "other");
    let bad = download(&server, "v1.2.3");
    assert_eq!(bad.run.code, 2);
    assert!(bad.run.stdout.contains("checksum") && !bad.temp.path().join("crdlint/bin").exists());
}

#[test]
fn with_no_release_the_checkout_is_built() {
    let server = Project::new(&[]);
    let key = |reference| download(&server, reference).outputs["cache-key"].clone();
    assert!(key("v9.9.9").starts_with("crdlint-"));
    assert_eq!(key("v9.9.9"), key("main"));
}
