//! What users stored with a release, and wrote against it, keeps working.

use std::fs;

use serde_json::Value;

use crate::support::{Project, in_repository};

const RELEASE: &str = "testdata/released/236dd85";

fn project() -> Project {
    let project = Project::copy_of(&in_repository(RELEASE).join("project"));
    project.git("init -q -b main");
    project.commit();
    project
}

fn recorded(name: &str) -> Value {
    serde_json::from_slice(&fs::read(in_repository(RELEASE).join(name)).unwrap()).unwrap()
}

fn assert_has_fields(now: &Value, then: &Value) {
    for field in then.as_object().unwrap().keys() {
        assert!(now.get(field).is_some(), "{now} lacks `{field}`");
    }
}

#[test]
fn the_project_is_clean_and_its_copies_are_restored() {
    let project = project();
    assert_eq!(project.findings(""), [""; 0]);
    fs::remove_dir_all(project.path().join(".crdlint/crds")).unwrap();
    assert_eq!(project.run("import").code, 0);
    assert_eq!(project.git("status --porcelain"), "");
}

#[test]
fn the_report_has_the_same_findings_and_fields() {
    let (now, then) =
        (project().run("--no-baseline --format json").json(), recorded("report.json"));
    assert_has_fields(&now, &then);
    assert_has_fields(&now["summary"], &then["summary"]);
    let [now, then] = [&now, &then].map(|report| report["findings"].as_array().unwrap());
    assert_eq!(now.len(), then.len());
    for (now, then) in now.iter().zip(then) {
        assert_has_fields(now, then);
        for field in
            ["rule", "file", "line", "column", "end_line", "end_column", "path", "resource"]
        {
            assert_eq!(now[field], then[field], "{field} of {now}");
        }
    }
}

#[test]
fn fingerprints_are_the_same() {
    let fingerprints = |report: Value| -> Vec<Value> {
        report.as_array().unwrap().iter().map(|issue| issue["fingerprint"].clone()).collect()
    };
    let now = project().run("--no-baseline --format gitlab").json();
    assert_eq!(fingerprints(now), fingerprints(recorded("gitlab.json")));
}
