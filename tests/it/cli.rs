//! Paths, exit statuses, and which CRD an object meets.

use std::process::Stdio;

use crate::samples::{CRD, NONE, backup, config_map};
use crate::support::{CRDLINT, Project, Run, in_repository};

#[test]
fn the_manual_shows_what_the_demo_prints() {
    let run = Run::of(
        Project::new(&[]).command(CRDLINT).current_dir(in_repository("")).arg("testdata/demo"),
        "",
    );
    assert_eq!(run.code, 1);
    for page in ["README.md", "docs/output.md"] {
        let text = std::fs::read_to_string(in_repository(page)).unwrap();
        let shown = text.split("```text\n").nth(1).unwrap().split("```").next().unwrap();
        assert!(run.stdout.replace('\\', "/").contains(shown), "{page}: {}", run.stdout);
    }
}

#[test]
fn a_walk_skips_hidden_and_ignored_files_unless_they_are_named() {
    let bad = config_map("Bad");
    let project = Project::new(&[
        (".gitignore", "built/\n"),
        ("built/a.yaml", &bad),
        (".old/a.yaml", &bad),
        ("a.txt", &bad),
        ("B.YML", &bad),
    ]);
    assert_eq!(project.findings("./"), ["B.YML:4: error invalid-name"]);
    assert_eq!(project.findings("built/a.yaml .old/a.yaml a.txt B.YML . ").len(), 4);
}

#[test]
fn the_status_tells_findings_from_a_run_that_failed() {
    let project = Project::new(&[
        ("good/a.yaml", &config_map("a")),
        ("bad/a.yaml", &config_map("A")),
        ("other/values.yaml", "kind: x\n"),
        ("custom.yaml", &backup("a", "b")),
    ]);
    let cases = [
        ("good", 0),
        ("bad", 1),
        ("bad --format sarif", 1),
        ("other", 2),
        ("other/values.yaml", 0),
        ("absent", 2),
        ("good --crds absent", 2),
        ("good --kubernetes-version 1.12", 2),
        ("custom.yaml", 0),
        ("custom.yaml --deny-warnings", 1),
        ("custom.yaml --require-schemas", 1),
    ];
    for (arguments, code) in cases {
        assert_eq!(project.run(arguments).code, code, "{arguments}");
    }
}

#[test]
fn an_unreadable_path_does_not_hide_the_other_results() {
    let run = Project::new(&[("a.yaml", &config_map("A"))]).run("absent.yaml a.yaml --format json");
    assert_eq!((run.code, run.findings()), (2, vec!["a.yaml:4: error invalid-name".into()]));
    assert!(run.stderr.contains("cannot read absent.yaml"));
}

#[test]
fn the_nearest_crd_wins_and_the_flag_wins_over_the_tree() {
    let strict = CRD.replace("[region, volumeRef]", "[region, volumeRef, tier]");
    let object = backup("a", "north");
    let project = Project::new(&[
        ("lax/crds/c.yaml", CRD),
        ("lax/apps/a.yaml", &object),
        ("strict/crds/c.yaml", &strict),
        ("strict/apps/a.yaml", &object),
    ]);
    assert_eq!(project.findings("."), ["strict/apps/a.yaml:5: error missing-field"]);
    assert_eq!(project.findings(". --crds lax/crds"), NONE);
}

#[test]
fn a_crd_that_cannot_be_used_is_reported_once() {
    let broken = CRD.replace("served: true", "served: [true");
    let project = Project::new(&[
        ("crd.yaml", &broken),
        ("apps/a.yaml", &backup("a", "b")),
        ("apps/b.yaml", &backup("b", "b")),
    ]);
    for arguments in ["apps --crds crd.yaml", "."] {
        let run = project.run(&format!("{arguments} --format json"));
        assert!(
            matches!(&run.findings()[..], [only] if only.starts_with("crd.yaml:")),
            "{}",
            run.stdout
        );
        assert_eq!((run.code, &run.json()["summary"]["skipped"]), (1, &2.into()));
    }
}

#[test]
fn a_given_crd_with_an_unreadable_keyword_is_not_passed_over() {
    for keyword in ["type: strnig", "$ref: '#/a'", "required: true", "minimum: low"] {
        let broken = CRD.replacen("type: string", keyword, 1);
        let project = Project::new(&[("crd.yaml", &broken), ("apps/a.yaml", &backup("a", "b"))]);
        for arguments in ["apps --crds crd.yaml", "."] {
            let run = project.run(&format!("{arguments} --format json"));
            let findings = run.findings();
            let is_on_crd = findings.iter().all(|finding| finding.starts_with("crd.yaml:"));
            assert!(run.code == 1 && is_on_crd, "{keyword}: {}", run.stdout);
        }
    }
}

#[test]
fn objects_without_a_schema_share_one_warning_for_their_group() {
    let run = Project::new(&[("a.yaml", &backup("a", "b")), ("b.yaml", &backup("B", "b"))])
        .run("--format json");
    assert_eq!(
        run.findings(),
        ["a.yaml:2: warning missing-schema", "b.yaml:4: error invalid-name"]
    );
    assert_eq!(run.json()["summary"]["skipped"], 2);
}

#[test]
fn an_unsaved_buffer_meets_the_crds_of_its_repository() {
    let project =
        Project::repository(&[("crds/c.yaml", CRD), ("apps/a.yaml", &backup("a", "north"))]);
    let run =
        project.run_with_input("- --stdin-filename apps/a.yaml --format json", &backup("a", "7"));
    assert_eq!(run.findings(), ["apps/a.yaml:6: error type-mismatch"]);
}

#[test]
fn a_closed_pipe_keeps_the_status() {
    let many: String =
        (0..900).map(|number| config_map(&format!("Bad{number}")) + "---\n").collect();
    let project = Project::new(&[("a.yaml", &many)]);
    let mut child =
        project.command(CRDLINT).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    drop(child.stdout.take());
    let output = child.wait_with_output().unwrap();
    assert_eq!((output.status.code(), output.stderr), (Some(1), Vec::new()));
}

#[test]
fn a_flag_of_kubeconform_names_ours() {
    let run = Project::new(&[]).run("-schema-location default .");
    assert!(run.code == 2 && run.stderr.contains("--schemas"), "{}", run.stderr);
}

#[test]
fn explain_says_what_is_required_and_immutable_in_a_built_in_kind() {
    let project = Project::new(&[]);
    for (field, is_required, is_immutable) in [
        ("Deployment.spec.selector", true, true),
        ("Deployment.spec.replicas", false, false),
        ("Deployment.spec.template.spec.containers.image", true, false),
        ("StatefulSet.spec.serviceName", false, true),
        ("RoleBinding.roleRef", true, true),
        ("PersistentVolumeClaim.spec.accessModes", true, true),
        ("PersistentVolumeClaim.spec.resources.requests", true, false),
        ("Pod.spec.containers.command", false, true),
        ("Pod.spec.containers", true, false),
        ("ConfigMap.data", false, false),
    ] {
        let page = project.run(&format!("explain {field}")).stdout;
        let said = (page.contains("  required    yes"), page.contains("  immutable   yes"));
        assert_eq!(said, (is_required, is_immutable), "{page}");
    }
    assert!(project.run("explain Job.spec.template").stdout.contains("  immutable   mostly"));
}

#[test]
fn explain_knows_rules_and_kinds() {
    let project = Project::new(&[("crd.yaml", CRD)]);
    assert!(project.run("explain").stdout.contains("ref-conflict"));
    assert!(project.run("explain ref-conflict").stdout.starts_with("# ref-conflict"));
    assert!(
        project.run("explain Backup.spec.region").stdout.contains("Where the backup is stored.")
    );
    assert!(project.run("explain storage.example.com/v1/backup.spec").stdout.contains("keepDays"));
    assert!(project.run("explain deployment.spec").stdout.contains("selector"));
    assert!(project.run("explain deployments").stdout.starts_with("Deployment (apps/v1)"));
    assert!(project.run("explain backups.spec").stdout.contains("keepDays"));
    assert!(project.run("explain Kustomization.patches.target").stdout.contains("labelSelector"));
    assert!(project.run("explain Bakcup").stderr.contains("did you mean `Backup`?"));
}

#[test]
fn fix_works_in_rounds_and_diff_writes_nothing() {
    let mistaken = "apiVersion: v1\r\nkind: ConfigMap\r\nmetadata: {name: a}\r\ndaat: # kept\r\n  debug: no\r\n";
    let project = Project::new(&[("a.yaml", mistaken)]);
    let diff = project.run("--diff");
    assert!(diff.code == 1 && diff.stdout.contains("+  debug: \"no\""), "{}", diff.stdout);
    assert_eq!(project.read("a.yaml"), mistaken);
    assert_eq!(project.run("--fix").code, 0);
    assert_eq!(project.read("a.yaml"), mistaken.replace("daat", "data").replace("no", "\"no\""));
    assert_eq!(project.run("--diff").stdout, "");
}

#[test]
fn an_api_version_moves_only_where_the_object_is_valid_there() {
    let role = "apiVersion: rbac.authorization.k8s.io/v1beta1\nkind: Role\nmetadata: {name: a}\n";
    let project =
        Project::new(&[("valid.yaml", role), ("invalid.yaml", &format!("{role}rules: [{{}}]\n"))]);
    project.run("--fix");
    assert!(!project.read("valid.yaml").contains("v1beta1"));
    assert!(project.read("invalid.yaml").contains("v1beta1"));
}

#[test]
fn watch_checks_again_after_a_save() {
    use std::io::BufRead;
    let project = Project::new(&[("a.yaml", &config_map("a"))]);
    let mut child = project
        .command(CRDLINT)
        .args(["--watch", "--format", "json"])
        .stdout(Stdio::piped())
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    let (sender, lines) = std::sync::mpsc::channel();
    let stdout = std::io::BufReader::new(child.stdout.take().unwrap());
    std::thread::spawn(move || {
        stdout.lines().map_while(Result::ok).try_for_each(|line| sender.send(line))
    });
    let sees = |word| {
        std::iter::from_fn(|| lines.recv_timeout(std::time::Duration::from_secs(120)).ok())
            .any(|line| line.contains(word))
    };
    let started = sees("summary");
    project.write("a.yaml", config_map("A"));
    let noticed = sees("invalid-name");
    child.kill().and_then(|()| child.wait()).unwrap();
    assert!(started && noticed);
}

#[test]
fn a_built_in_kind_is_explained_by_its_group() {
    let project = Project::new(&[]);
    let by_version = project.run("explain batch/v1/Job.spec");
    assert!(by_version.stdout.contains("backoffLimit"));
    assert_eq!(project.run("explain batch/Job.spec").stdout, by_version.stdout);
}
