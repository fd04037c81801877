//! Where Flux's variables come from, and where their faults are reported.

use super::{claim, findings, flux};
use crate::samples::NONE;
use crate::support::{FORMATS, Project};

const FROM_SETTINGS: &str = "postBuild:\n  substituteFrom: [{kind: ConfigMap, name: settings}]";
const FROM_SECRET: &str = "postBuild:\n  substituteFrom: [{kind: Secret, name: settings}]";

/// Its one pair is on line 5.
fn settings(kind: &str, map: &str, pair: &str) -> String {
    format!(
        "apiVersion: v1\nkind: {kind}\nmetadata: {{name: settings, namespace: flux-system}}\n{map}:\n  {pair}\n"
    )
}

fn project(spec: &str, app: &str, settings: &str) -> Project {
    Project::repository(&[
        ("cluster/app.yaml", &flux("app", "./app", spec)),
        ("cluster/config.yaml", &flux("config", "./config", "")),
        ("app/claim.yaml", app),
        ("config/settings.yaml", settings),
    ])
}

#[test]
fn a_bad_value_is_reported_in_the_config_map_that_another_unit_builds() {
    let project = project(
        FROM_SETTINGS,
        &claim("fast", "${SIZE}"),
        &settings("ConfigMap", "data", "SIZE: 10GB"),
    );
    for checked in [".", "config/settings.yaml", "app/claim.yaml", "cluster"] {
        assert_eq!(
            findings(&project, checked),
            ["config/settings.yaml:5: error invalid-format"],
            "{checked}"
        );
    }
}

#[test]
fn in_a_longer_value_the_faulty_part_is_blamed() {
    let blamed = |class: &str, zone: &str| {
        let settings = settings("ConfigMap", "data", &format!("ZONE: {zone}"));
        findings(&project(FROM_SETTINGS, &claim(class, "1Gi"), &settings), ".")
    };
    assert_eq!(blamed("disk-${ZONE}", "East_1"), ["config/settings.yaml:5: error invalid-name"]);
    assert_eq!(blamed("Disk_${ZONE}", "east"), ["app/claim.yaml:6: error invalid-name"]);
}

#[test]
fn a_source_that_is_not_here_makes_every_other_variable_unknown() {
    let project = project(FROM_SECRET, &claim("${CLASS}", "${SIZE:=10GB}"), "");
    assert_eq!(findings(&project, "."), NONE);
    assert!(project.run(".").stdout.contains("1 object: some values not known"));
}

#[test]
fn a_value_that_a_later_unknown_source_may_replace_is_a_warning() {
    let both = "postBuild:\n  substituteFrom: [{kind: ConfigMap, name: settings}, {kind: Secret, name: more}]";
    let project =
        project(both, &claim("fast", "${SIZE}"), &settings("ConfigMap", "data", "SIZE: unset"));
    assert_eq!(findings(&project, "."), ["config/settings.yaml:5: warning invalid-format"]);
}

#[test]
fn an_encrypted_secret_shows_which_variables_there_are() {
    let secret =
        settings("Secret", "stringData", "SIZE: ENC[AES256_GCM,data:abc]") + "sops: {mac: abc}\n";
    let project = project(FROM_SECRET, &claim("a${CLAS}", "${SIZE}"), &secret);
    let undefined = "app/claim.yaml:6: warning undefined-variable";
    assert_eq!(findings(&project, "."), [undefined, "cluster/config.yaml:4: error failed-build"]);
    project
        .write("cluster/config.yaml", flux("config", "./config", "decryption: {provider: sops}"));
    assert_eq!(findings(&project, "."), [undefined]);
}

#[test]
fn a_secrets_value_is_checked_and_never_shown() {
    for (map, value) in [("stringData", "Hunter2_"), ("data", "SHVudGVyMl8=")] {
        let app = claim("disk-${WORD,,}", "${WORD}").replace("name: data", "name: \"${WORD}\"")
            + "---\napiVersion: helm.toolkit.fluxcd.io/v2\nkind: HelmRelease\nmetadata: {name: a, namespace: a}\nspec: {chartRef: {kind: OCIRepository, name: \"${WORD}\"}}\n";
        let project =
            project(FROM_SECRET, &app, &settings("Secret", map, &format!("WORD: {value}")));
        assert_eq!(project.run(".").code, 1);
        for format in FORMATS {
            let text = project
                .run(&format!(". --verbose --coverage --format {format}"))
                .text()
                .to_lowercase();
            assert!(!text.contains("hunter2") && !text.contains("shvudgvy"), "{text}");
        }
    }
}

#[test]
fn a_child_does_not_inherit_post_build() {
    let project = Project::repository(&[
        ("cluster/root.yaml", &flux("root", "./units", "postBuild: {substitute: {SIZE: 1Gi}}")),
        ("units/app.yaml", &flux("app", "./app", "")),
        ("app/claim.yaml", &claim("fast", "${SIZE}")),
    ]);
    assert_eq!(findings(&project, "."), ["app/claim.yaml:7: error invalid-format"]);
    project.write(
        "units/app.yaml",
        flux("app", "./app", "postBuild: {substitute: {SIZE: \"${SIZE}\"}}"),
    );
    assert_eq!(findings(&project, "."), NONE);
}

#[test]
fn many_units_with_unset_variables_show_that_something_else_sets_them() {
    let project = Project::repository(&[]);
    for name in ["a", "b", "c"] {
        project.write(
            format!("cluster/{name}.yaml"),
            flux(name, &format!("./{name}"), &format!("targetNamespace: {name}")),
        );
        project.write(format!("{name}/claim.yaml"), claim("fast", "${SIZE}"));
    }
    assert_eq!(findings(&project, "."), NONE);
    assert!(
        project.run(".").stdout.contains("3 units: variables taken to come from a webhook or CI")
    );
}

#[test]
fn a_changed_variable_changes_an_immutable_field() {
    let class = |name| settings("ConfigMap", "data", &format!("CLASS: {name}"));
    let project = project(FROM_SETTINGS, &claim("${CLASS}", "1Gi"), &class("slow"));
    project.write("config/settings.yaml", class("fast"));
    assert_eq!(
        findings(&project, "--base HEAD"),
        ["config/settings.yaml:5: error immutable-field"]
    );
    project
        .write("cluster/app.yaml", flux("app", "./app", &format!("{FROM_SETTINGS}\nforce: true")));
    assert_eq!(
        findings(&project, "--base HEAD"),
        ["config/settings.yaml:5: warning immutable-field"]
    );
}

#[test]
fn a_source_of_variables_that_is_misspelled_or_removed_is_reported() {
    let project = project(
        FROM_SETTINGS,
        &claim("fast", "${SIZE}"),
        &settings("ConfigMap", "data", "SIZE: 1Gi"),
    );
    project.write(
        "cluster/app.yaml",
        flux("app", "./app", &FROM_SETTINGS.replace("settings", "setings")),
    );
    assert_eq!(findings(&project, "."), ["cluster/app.yaml:8: warning broken-reference"]);
    project.git("checkout -q .");
    project.write("config/settings.yaml", "");
    assert_eq!(findings(&project, "--base HEAD"), ["cluster/app.yaml:8: warning broken-reference"]);
}
