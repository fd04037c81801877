use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use super::*;
use crate::source::{Content, Disk, Entry, Ignored, Listing, paths};

/// The disk, with a count of each file's reads. Reading `bug.yaml` panics.
struct Watched(Disk, Mutex<BTreeMap<PathBuf, usize>>);

impl Files for Watched {
    fn read(&self, path: &Path) -> io::Result<Content> {
        assert!(!path.ends_with("bug.yaml"), "a stand-in for a bug");
        *self.1.lock().unwrap().entry(paths::absolute(path)).or_default() += 1;
        self.0.read(path)
    }

    fn entry(&self, path: &Path) -> io::Result<Entry> {
        self.0.entry(path)
    }

    fn walk(&self, folder: &Path, ignored: Ignored) -> Listing {
        self.0.walk(folder, ignored)
    }

    fn disk(&self) -> &Disk {
        &self.0
    }
}

/// Checks the named paths of a new project, and counts the reads.
fn check_project(files: &[(&str, &str)], named: &str) -> (Outcome, Vec<usize>) {
    let folder = tempfile::tempdir().unwrap();
    for (name, text) in files {
        std::fs::write(folder.path().join(name), text).unwrap();
    }
    let options = &Options { paths: vec![folder.path().join(named)], ..Options::default() };
    let files = &ReadOnce::new(Watched(options.disk(), Mutex::default()));
    let run = Run { options, files, comparison: None, scope: &ReportScope::Everything };
    let outcome = on_workers(|| stages(run)).unwrap();
    (outcome, files.inner().1.lock().unwrap().values().copied().collect())
}

#[test]
fn a_panic_in_one_file_leaves_the_others_checked() {
    let misnamed = "{apiVersion: v1, kind: ConfigMap, metadata: {name: B}}";
    let (outcome, _) = check_project(&[("bug.yaml", ""), ("b.yaml", misnamed)], "");
    let [failure] = &outcome.failures[..] else { panic!("{:?}", outcome.failures) };
    assert!(failure.ends_with("bug.yaml: crdlint met a bug of its own; please report it"));
    assert_eq!((outcome.exit_code(), outcome.report.summary.invalid), (2, 1));
}

#[test]
fn no_file_is_read_twice() {
    let backup = |region| {
        format!(
            "{{apiVersion: storage.example.com/v1, kind: Backup, metadata: {{name: a}}, spec: {{region: {region}}}}}"
        )
    };
    let files = [
        ("crdlint.toml", ""),
        ("kustomization.yaml", "resources: [a.yaml, b.yaml]\npatches: [{path: patch.yaml}]"),
        ("a.yaml", &backup("7")),
        ("b.yaml", &backup("north")),
        ("patch.yaml", &backup("south")),
        ("crd.yaml", include_str!("../../testdata/demo/crd.yaml")),
    ];
    for named in ["", "a.yaml"] {
        let (outcome, reads) = check_project(&files, named);
        assert_eq!((outcome.exit_code(), outcome.report.summary.skipped), (1, 0));
        assert_eq!(reads, [1; 6], "{named}");
    }
}

#[test]
fn a_watch_checks_again_only_what_an_edit_reaches() {
    let folder = tempfile::tempdir().unwrap();
    let write = |name: &str, text: &str| {
        let file = paths::resolved(&folder.path().join(name));
        std::fs::create_dir_all(file.parent().unwrap()).unwrap();
        std::fs::write(&file, text).map(|()| file).unwrap()
    };
    let config_map =
        |name| format!("{{apiVersion: v1, kind: ConfigMap, metadata: {{name: {name}}}}}");
    for app in ["a", "b", "c"] {
        write(&format!("{app}/kustomization.yaml"), "resources: [map.yaml]");
        write(&format!("{app}/map.yaml"), &config_map(app));
    }
    let options = &Options { paths: vec![paths::resolved(folder.path())], ..Options::default() };
    let mut rounds = Vec::new();
    let report = |outcome: Outcome| {
        rounds.push((outcome.report.summary.errors, options.progress.steps().0));
        match rounds.len() {
            1 => Next::Edited(vec![write("b/map.yaml", &config_map("B"))]),
            _ => Next::Anew,
        }
    };
    watch(options, report).unwrap();
    let [(0, before), (1, after)] = rounds[..] else { panic!("{rounds:?}") };
    assert_eq!(after - before, 1, "one object is checked");
}
