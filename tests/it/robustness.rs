//! Inputs at and past the limits, hostile file systems, and any number of threads.

use serde_json::{Value, json};

use crate::support::{CRDLINT, Project, Run, in_repository};

const MISNAMED: &str = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: A}\n";
const THING: &str = "apiVersion: a.io/v1\nkind: Thing\nmetadata: {name: a}\n";

/// A project that holds a Thing with this `spec`, and a CRD that gives `spec` this schema.
fn thing(schema: &str, spec: &str) -> Project {
    let version = json!({
        "name": "v1", "served": true, "storage": true,
        "schema": {"openAPIV3Schema": {"type": "object", "properties": {"spec": "SCHEMA"}}},
    });
    let crd = json!({
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {"name": "things.a.io"},
        "spec": {
            "group": "a.io", "scope": "Cluster", "versions": [version],
            "names": {"kind": "Thing", "plural": "things"},
        },
    });
    let crd = crd.to_string().replace("\"SCHEMA\"", schema);
    Project::new(&[("crd.json", &crd), ("a.yaml", &format!("{THING}spec: {spec}\n"))])
}

fn repeated(count: usize, part: impl Fn(usize) -> String) -> String {
    (0..count).map(part).collect()
}

fn summary(project: &Project) -> Value {
    project.run("--format json").json()["summary"].take()
}

#[test]
fn nesting_is_checked_up_to_its_limit_and_refused_past_it() {
    let open = r#"{"x-kubernetes-preserve-unknown-fields": true}"#;
    let nested = |depth| "[".repeat(depth) + &"]".repeat(depth);
    assert_eq!(thing(open, &nested(999)).findings(""), [""; 0]);
    for depth in [1000, 100_000] {
        assert_eq!(thing(open, &nested(depth)).findings(""), ["a.yaml:4: error limit-exceeded"]);
    }
}

#[test]
fn lists_in_lists_are_checked_up_to_their_limit_and_refused_past_it() {
    for (depth, rule) in [(8, "invalid-name"), (9, "limit-exceeded")] {
        let lists = "{apiVersion: v1, kind: List, items: [".repeat(depth);
        let text = lists + "{" + &MISNAMED.replace('\n', ", ") + "}" + &"]}".repeat(depth);
        let project = Project::new(&[("a.yaml", &text)]);
        assert_eq!(project.findings(""), [format!("a.yaml:1: error {rule}")]);
    }
}

#[test]
fn every_broken_document_of_a_long_stream_is_counted() {
    let project = Project::new(&[("a.yaml", &format!("{MISNAMED}data: [\n---\n").repeat(5000))]);
    assert_eq!(summary(&project)["errors"], 5000);
}

#[test]
fn deeply_nested_combinators_give_the_innermost_reason() {
    for keyword in ["allOf", "anyOf", "oneOf"] {
        let open = format!(r#""{keyword}": [{{"#).repeat(400);
        let schema = format!(r#"{{"type": "string", {open} "maxLength": 1 {}}}"#, "}]".repeat(400));
        assert_eq!(thing(&schema, "ab").findings(""), ["a.yaml:4: error out-of-range"]);
    }
}

#[test]
fn a_cycle_of_references_is_followed_once() {
    let schema = json!({
        "properties": {"spec": {"$ref": "#/definitions/a"}},
        "definitions": {
            "a": {"properties": {"next": {"$ref": "#/definitions/a"}, "size": {"type": "integer"}}},
        },
    });
    let project = Project::new(&[
        ("schemas/a.io/thing_v1.json", &schema.to_string()),
        ("a.yaml", &format!("{THING}spec: {{next: {{next: {{}}}}, size: big}}")),
    ]);
    assert_eq!(project.findings("a.yaml --schemas schemas"), ["a.yaml:4: error type-mismatch"]);
}

#[test]
fn a_repeat_is_found_in_a_long_set() {
    let set = r#"{"type": "array", "x-kubernetes-list-type": "set", "items": {"type": "integer"}}"#;
    let items = repeated(100_000, |index| format!("\n- {}", index % 99_999));
    assert_eq!(summary(&thing(set, &items))["errors"], 1);
}

#[test]
fn a_file_shows_a_thousand_findings_and_counts_the_rest() {
    let closed = r#"{"type": "object", "properties": {"size": {"type": "integer"}}}"#;
    let summary = summary(&thing(closed, &repeated(5000, |index| format!("\n  k{index}: 1"))));
    assert_eq!([&summary["errors"], &summary["omitted"]], [5000, 4000]);
}

#[test]
fn every_mistake_in_a_large_config_map_is_counted() {
    let entries = repeated(30_000, |index| format!("  k{index}: 1\n"));
    let project = Project::new(&[("a.yaml", &format!("{MISNAMED}data:\n{entries}"))]);
    assert_eq!(summary(&project)["errors"], 30_001);
}

#[test]
fn a_file_past_the_size_limit_is_refused_unread() {
    let project = Project::new(&[("a.yaml", MISNAMED)]);
    let sparse = std::fs::File::create(project.path().join("b.yaml")).unwrap();
    sparse.set_len((256 << 20) + 1).unwrap();
    let run = project.run("--format json");
    assert_incomplete(&run, "cannot read b.yaml: it is larger than the limit of 256 MiB");
}

#[test]
fn files_on_a_cycle_of_kustomizations_are_checked() {
    let project = Project::new(&[
        ("a/kustomization.yaml", "resources: [../b, a.yaml]"),
        ("b/kustomization.yaml", "resources: [../a]"),
        ("a/a.yaml", MISNAMED),
    ]);
    let expected =
        ["a/a.yaml:3: warning invalid-name", "a/kustomization.yaml:1: error failed-build"];
    assert_eq!(project.findings(""), expected);
}

#[test]
fn the_output_is_the_same_on_any_number_of_threads() {
    let project = Project::copy_of(&in_repository("testdata/demo"));
    let document = |index| match index % 3 {
        0 => format!("{MISNAMED}---\n"),
        1 => format!("{{apiVersion: g{}.io/v1, kind: A, metadata: {{name: a}}}}\n---\n", index % 7),
        _ => format!("{MISNAMED}data: [\n---\n"),
    };
    project.write("stream.yaml", repeated(200, document));
    (0..50).for_each(|index| project.write(format!("many/{index}.yaml"), document(index)));
    for format in ["pretty", "short", "json", "sarif", "github", "gitlab", "junit"] {
        let [one, many] = ["1", "16"].map(|threads| {
            let mut command = project.command(CRDLINT);
            command.args(["--verbose", "--format", format]).env("RAYON_NUM_THREADS", threads);
            let run = Run::of(&mut command, "");
            (run.code, run.stdout, run.stderr)
        });
        assert_eq!(one.0, 1, "{}", one.2);
        assert!(one == many, "{format}");
    }
}

#[test]
fn many_files_and_a_long_stream_of_mixed_kinds_keep_their_order() {
    const COUNT: usize = 9000;
    let document = |index: usize| {
        let kind = ["ConfigMap", "ServiceAccount", "Namespace"][index % 3];
        let name = if index % 2000 == 1 { "A" } else { "a" };
        format!("apiVersion: v1\nkind: {kind}\nmetadata: {{name: {name}{index}}}\n")
    };
    // It is larger than the room that a thread reads a listed file into.
    let padded = |index| format!("{}# {:250}.\n---\n", document(index), "");
    let project = Project::new(&[("stream.yaml", &(repeated(COUNT, padded) + &document(0)))]);
    (0..COUNT).for_each(|index| project.write(format!("many/{index:04}.yaml"), document(index)));

    let misnamed = || (1..COUNT).step_by(2000);
    let of_files = misnamed().map(|index| format!("many/{index:04}.yaml:3: error invalid-name"));
    let of_stream =
        misnamed().map(|index| format!("stream.yaml:{}: error invalid-name", index * 5 + 3));
    let repeat = format!("stream.yaml:{}: warning duplicate-object", COUNT * 5 + 3);
    let run = project.run("--format json");
    assert_eq!(run.findings(), of_files.chain(of_stream).chain([repeat]).collect::<Vec<_>>());
    assert_eq!(run.json()["summary"]["resources"], 2 * COUNT + 1);
}

/// The run says what it could not do, and has still checked `a.yaml`.
fn assert_incomplete(run: &Run, message: &str) {
    assert!(run.stderr.contains(message), "{}", run.stderr);
    assert_eq!((run.code, run.findings()), (2, vec!["a.yaml:3: error invalid-name".into()]));
}

#[cfg(target_os = "linux")]
mod linux {
    use std::ffi::OsStr;
    use std::fs::{self, Permissions};
    use std::os::unix::ffi::OsStrExt;
    use std::os::unix::fs::{MetadataExt, PermissionsExt, symlink};

    use super::*;

    /// Runs a shell script, in which `$0` is crdlint.
    fn shell(project: &Project, script: &str) -> Run {
        Run::of(project.command("sh").args(["-c", script, CRDLINT]), "")
    }

    #[test]
    fn many_threads_fit_in_two_gibibytes_of_address_space() {
        let project = Project::new(&[("a.yaml", MISNAMED)]);
        let run = shell(&project, "ulimit -v 2097152; RAYON_NUM_THREADS=64 \"$0\" --format json");
        assert_eq!(run.findings(), ["a.yaml:3: error invalid-name"]);
    }

    #[test]
    fn a_cycle_of_links_and_a_pipe_are_skipped_with_a_note() {
        let project = Project::new(&[("apps/a.yaml", MISNAMED)]);
        symlink("..", project.path().join("apps/up")).unwrap();
        let run = shell(&project, "mkfifo pipe.yaml crdlint.toml; \"$0\" --format json");
        assert_eq!(run.findings(), ["apps/a.yaml:3: error invalid-name"]);
        assert!(run.stderr.contains("apps/up: it links back"), "{}", run.stderr);
        assert!(run.stderr.contains("pipe.yaml: a pipe or device"), "{}", run.stderr);
    }

    #[test]
    fn a_link_to_a_folder_above_the_checked_one_is_not_followed() {
        let project = Project::new(&[("apps/a.yaml", MISNAMED), ("other/b.yaml", MISNAMED)]);
        project.link("apps/up", "..");
        let run = project.run("apps --format json");
        assert_eq!(run.findings(), ["apps/a.yaml:3: error invalid-name"]);
        assert!(run.stderr.contains("apps/up: it links back"), "{}", run.stderr);
    }

    #[test]
    fn a_dead_link_that_git_ignores_is_no_failure() {
        let project = Project::repository(&[("a.yaml", MISNAMED), (".gitignore", "b.yaml\n")]);
        project.link("b.yaml", "nowhere");
        assert_eq!(project.run("").code, 1);
    }

    #[test]
    fn a_tracked_file_is_found_by_way_of_a_link_though_git_would_ignore_it() {
        let project = Project::repository(&[("apps/a.yaml", MISNAMED), ("apps/more/b.txt", "")]);
        project.write(".gitignore", "a.yaml\n");
        project.link("more", "apps/more");
        assert_eq!(project.findings("more/.."), ["more/../a.yaml:3: error invalid-name"]);
    }

    #[test]
    fn a_link_to_itself_is_a_failure() {
        let project = Project::new(&[("a.yaml", MISNAMED)]);
        symlink("b.yaml", project.path().join("b.yaml")).unwrap();
        assert_incomplete(&project.run("--format json"), "b.yaml: Too many levels");
    }

    #[test]
    fn an_unreadable_file_is_a_failure() {
        let project = Project::new(&[("a.yaml", MISNAMED), ("b.yaml", MISNAMED)]);
        let closed = project.path().join("b.yaml");
        fs::set_permissions(&closed, Permissions::from_mode(0o000)).unwrap();
        let is_root = closed.metadata().unwrap().uid() == 0;
        let plainly = if is_root { "setpriv --bounding-set -all" } else { "" };
        let run = shell(&project, &format!("{plainly} \"$0\" --format json"));
        assert_incomplete(&run, "cannot read b.yaml: Permission denied");
    }

    #[test]
    fn a_file_that_vanishes_after_the_walk_is_a_failure() {
        let project = Project::new(&[("a.yaml", MISNAMED), ("gone/b.yaml", MISNAMED)]);
        // Opening the pipe waits for crdlint, which gets to it once it has walked the folder.
        let script = "mkfifo pipe; (rm gone/b.yaml; sed s/A}/a}/ a.yaml) >pipe & \"$0\" a.yaml gone pipe --format json";
        assert_incomplete(&shell(&project, script), "cannot read gone/b.yaml: No such file");
    }

    #[test]
    fn a_name_that_is_not_utf8_is_checked_and_fixed() {
        let (project, name) = (Project::new(&[]), OsStr::from_bytes(b"caf\xe9.yaml"));
        project
            .write(name, "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\nimmutabel: true\n");
        assert_eq!(project.findings(""), ["caf\u{fffd}.yaml:4: error unknown-field"]);
        assert_eq!(project.run("--fix").code, 0);
        assert!(fs::read_to_string(project.path().join(name)).unwrap().contains("immutable"));
    }

    #[test]
    fn a_fix_that_cannot_be_written_loses_nothing() {
        let text = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\nimmutabel: true\n";
        let project = Project::new(&[("a.yaml", text)]);
        let run = shell(&project, "trap '' XFSZ; ulimit -f 0; \"$0\" --fix");
        assert!(run.code == 2 && run.stderr.contains("the file is unchanged"), "{}", run.stderr);
        assert_eq!(project.read("a.yaml"), text);
        assert_eq!(fs::read_dir(project.path()).unwrap().count(), 1);
    }
}

#[cfg(unix)]
#[test]
fn links_that_multiply_are_refused() {
    let project = Project::new(&[("24/a.yaml", "")]);
    for (level, name) in (0..24).flat_map(|level| [(level, "left"), (level, "right")]) {
        let folder = project.path().join(level.to_string());
        std::fs::create_dir_all(&folder).unwrap();
        std::os::unix::fs::symlink(format!("../{}", level + 1), folder.join(name)).unwrap();
    }
    let run = project.run("0");
    assert!(run.code == 2 && run.stderr.contains("links to folders"), "{}", run.stderr);
}
