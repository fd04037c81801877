//! `crdlint import`, from files and from local git repositories.

use crate::samples::{CRD, backup};
use crate::support::{CRDLINT, Project, Run, files_below};

const COPY: &str = ".crdlint/crds/backup.storage.example.com.yaml";
const LOCK: &str = ".crdlint/crds.lock";
const CHECKED: [&str; 1] = ["a.yaml:6: error type-mismatch"];

fn user() -> Project {
    Project::repository(&[("a.yaml", &backup("a", "7"))])
}

fn crd_of(group: &str, kind: &str) -> String {
    CRD.replace("storage.example.com", group)
        .replace("Backup", kind)
        .replace("backups", &format!("{}s", kind.to_lowercase()))
}

fn succeeds(run: Run) -> String {
    assert_eq!(run.code, 0, "{}", run.stderr);
    run.stdout
}

#[test]
fn a_copy_is_found_with_no_flag_and_an_edit_to_it_is_reported() {
    let (project, elsewhere) = (user(), Project::new(&[("crds/c.yaml", CRD)]));
    succeeds(project.run(&format!("import {}", elsewhere.path().display())));
    assert_eq!(project.findings("."), CHECKED);
    project.write(COPY, CRD.replace('\n', "\r\n"));
    assert_eq!(project.findings("."), CHECKED);
    project.write(COPY, format!("{CRD}# edited\n"));
    assert_eq!(project.findings(".")[0], format!("{COPY}:1: warning modified-import"));
    succeeds(project.run("import"));
    assert_eq!(project.read(COPY), CRD);
}

#[test]
fn a_cluster_dump_is_split_and_cleaned() {
    let project = user();
    let item =
        |crd: &str| format!("- {}status: {{storedVersions: [v1]}}\n", crd.replace('\n', "\n  "));
    let dump = format!(
        "apiVersion: v1\nkind: List\nitems:\n{}{}",
        item(CRD),
        item(&crd_of("toys.example.com", "Kite"))
    );
    succeeds(project.run_with_input("import --missing -", &dump));
    assert_eq!(project.findings("."), CHECKED);
    assert!(!project.read(COPY).contains("storedVersions") && !project.read(LOCK).contains("Kite"));
}

#[test]
fn a_chart_archive_serves_as_a_source_and_as_crds() {
    let project = user();
    let mut archive =
        tar::Builder::new(flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast()));
    for (path, text) in [("chart/crds/c.yaml", CRD), ("chart/templates/a.yaml", "{{ if }}")] {
        let mut header = tar::Header::new_gnu();
        header.set_size(text.len() as u64);
        archive.append_data(&mut header, path, text.as_bytes()).unwrap();
    }
    project.write("chart.tgz", archive.into_inner().unwrap().finish().unwrap());
    assert_eq!(project.findings(". --crds chart.tgz"), CHECKED);
    succeeds(project.run("import chart.tgz"));
    assert_eq!(project.findings("."), CHECKED);
}

#[test]
fn a_git_source_is_pinned_until_it_is_updated() {
    let (project, upstream) = (
        user(),
        Project::repository(&[
            ("config/c.yaml", CRD),
            ("test/k.yaml", &crd_of("toys.example.com", "Kite")),
        ]),
    );
    upstream.git("tag v1.9.0");
    succeeds(
        project.run(&format!("import file://{}//config?ref=v1.9.0", upstream.path().display())),
    );
    assert!(
        project.read(LOCK).contains(&upstream.git("rev-parse HEAD"))
            && !project.read(LOCK).contains("Kite")
    );

    upstream.write("config/c.yaml", CRD.replace("default: 30", "default: 60"));
    upstream.commit();
    upstream.git("tag v1.10.0");
    upstream.git("tag v2.0.0-rc.1");
    succeeds(project.run("import"));
    assert_eq!(project.read(COPY), CRD);
    let account = succeeds(project.run("import --update"));
    assert!(account.contains("-> v1.10.0") && account.contains("changed Backup"), "{account}");
    assert!(project.read(COPY).contains("default: 60"));
}

#[test]
fn missing_takes_only_what_is_used_from_a_known_project() {
    let crds = ["Used", "Unused"].map(|kind| crd_of("pkg.crossplane.io", kind));
    let upstream = Project::repository(&[
        ("cluster/crds/a.yaml", &crds[0]),
        ("cluster/crds/b.yaml", &crds[1]),
    ]);
    upstream.git("tag v2.0.0");
    let project = Project::repository(&[(
        "a.yaml",
        &backup("a", "7")
            .replace("storage.example.com", "pkg.crossplane.io")
            .replace("Backup", "Used"),
    )]);
    let mut command = project.command(CRDLINT);
    command
        .env("GIT_CONFIG_COUNT", "1")
        .env("GIT_CONFIG_VALUE_0", "https://github.com/crossplane/crossplane");
    command
        .env("GIT_CONFIG_KEY_0", format!("url.file://{}.insteadOf", upstream.path().display()))
        .env("GIT_ALLOW_PROTOCOL", "file");
    assert!(
        succeeds(Run::of(command.args(["import", "--missing"]), ""))
            .contains("imported 1 CRD from crossplane v2.0.0")
    );
    assert_eq!(project.findings("."), CHECKED);
}

#[test]
fn a_version_finds_its_tag_with_a_v() {
    let (project, upstream) = (user(), Project::repository(&[("c.yaml", CRD)]));
    upstream.git("tag v1.2.3");
    let account = project.run(&format!("import {} --ref 1.2.3", upstream.path().display()));
    assert!(succeeds(account).contains(" v1.2.3 "));
}

#[test]
fn a_failed_import_changes_nothing() {
    let project = user();
    let sources = Project::new(&[
        ("good.yaml", CRD),
        ("escape.yaml", &CRD.replace("group: storage", "group: ../../storage")),
        ("broken.yaml", &CRD.replace("served: true", "served: [")),
        ("none.yaml", "a: b"),
    ]);
    for bad in ["escape.yaml", "broken.yaml", "none.yaml", "absent.yaml"] {
        let run = project.run(&format!("import {0}/good.yaml {0}/{bad}", sources.path().display()));
        assert_eq!(run.code, 2, "{bad}");
        assert!(!project.path().join(".crdlint").exists(), "{bad}");
    }
    #[cfg(unix)]
    {
        let outside = Project::new(&[]);
        std::os::unix::fs::symlink(outside.path(), project.path().join(".crdlint")).unwrap();
        assert_eq!(project.run(&format!("import {}/good.yaml", sources.path().display())).code, 2);
        assert!(files_below(outside.path()).is_empty());
    }
}

#[test]
fn a_lock_file_of_format_1_opens() {
    let lock = "version = 1\n[[source]]\nname = 'kite'\ngit = 'https://example.com/kite'\npaths = ['crds']\nref = 'v1.0.0'\ncommit = 'abc'\npartial = true\n\
        [[source.crd]]\ngroup = 'storage.example.com'\nkind = 'Backup'\nsha256 = '00'\n";
    let project = Project::new(&[(LOCK, lock), (COPY, CRD), ("a.yaml", &backup("a", "7"))]);
    assert_eq!(project.findings("."), [&format!("{COPY}:1: warning modified-import"), CHECKED[0]]);
}

#[test]
fn a_field_that_many_files_have_may_be_a_forks() {
    let upstream = Project::new(&[("crd.yaml", crate::samples::CRD)]);
    let project = Project::repository(&[]);
    assert_eq!(project.run(&format!("import {}", upstream.path().display())).code, 0);
    for (count, severity) in [(4, "error"), (5, "warning")] {
        for name in 0..count {
            project.write(
                format!("{name}.yaml"),
                crate::samples::backup(&format!("b{name}"), "north") + "  kopia: {}\n",
            );
        }
        assert_eq!(project.findings(".")[0], format!("0.yaml:9: {severity} unknown-field"));
    }
}

#[test]
fn an_xrd_serves_as_crds_and_is_imported_as_the_crds_that_it_defines() {
    let xrd = "apiVersion: apiextensions.crossplane.io/v1\nkind: CompositeResourceDefinition\n\
        metadata: {name: xbackups.storage.example.com}\nspec:\n  group: storage.example.com\n  \
        names: {kind: XBackup, plural: xbackups}\n  claimNames: {kind: Backup, plural: backups}\n  \
        versions: [{name: v1, served: true, referenceable: true, schema: {openAPIV3Schema: {}}}]\n";
    let claim = "apiVersion: storage.example.com/v1\nkind: Backup\nmetadata: {name: a}\n\
        spec: {compositionRef: nightly}\n";
    let (project, platform) =
        (Project::repository(&[("a.yaml", claim)]), Project::new(&[("xrd.yaml", xrd)]));
    let (platform, checked) = (platform.path().display(), ["a.yaml:4: error type-mismatch"]);
    assert_eq!(project.findings(&format!(". --crds {platform}")), checked);
    succeeds(project.run(&format!("import {platform}")));
    assert_eq!(project.findings("."), checked);
    assert!(project.read(COPY).contains("kind: CustomResourceDefinition"));
}
