//! Which sources are this repository, and what their artifacts hold.

use super::{claim, findings, flux};
use crate::samples::{NONE, config_map};
use crate::support::Project;

const NO_NAMESPACE: [&str; 1] = ["deploy/a.yaml:3: error missing-field"];

/// Only as a unit of Flux does its ConfigMap need a namespace.
fn project(url: &str, remote: Option<&str>) -> Project {
    let source = format!(
        "apiVersion: source.toolkit.fluxcd.io/v1\nkind: GitRepository\nmetadata: {{name: shop, namespace: flux-system}}\nspec: {{url: \"{url}\"}}\n"
    );
    let unit = flux("app", "./deploy", "").replace("name: flux-system}", "name: shop}");
    let project = Project::repository(&[
        ("cluster/source.yaml", &source),
        ("cluster/app.yaml", &unit),
        ("deploy/a.yaml", &config_map("a")),
    ]);
    if let Some(remote) = remote {
        project.git(&format!("remote add origin {remote}"));
    }
    project
}

#[test]
fn a_remote_or_a_path_shows_that_a_source_is_this_repository() {
    let url = "ssh://git@git.example.com/team/shop";
    for remote in [
        None,
        Some("https://git.example.com/team/shop.git"),
        Some("git@git.example.com:fork/shop.git"),
    ] {
        assert_eq!(findings(&project(url, remote), "."), NO_NAMESPACE, "{remote:?}");
    }
}

#[test]
fn another_repositorys_unit_is_left_out_and_counted() {
    let project =
        project("https://git.example.com/team/search", Some("https://git.example.com/team/shop"));
    assert_eq!(findings(&project, "."), NONE);
    assert!(project.run(".").stdout.contains("1 unit: from another source"));
    project.write("crdlint.toml", "[[source]]\nname = \"shop\"\nroot = \".\"\n");
    assert_eq!(findings(&project, "."), NO_NAMESPACE);
}

#[test]
fn the_config_can_disown_a_source() {
    let project = project("https://git.example.com/team/search", None);
    project.write(
        "crdlint.toml",
        "[[source]]\nurl = \"git@git.example.com:team/search.git\"\nexternal = true\n",
    );
    assert_eq!(findings(&project, "."), NONE);
    project.write("crdlint.toml", "[[source]]\nname = \"shop\"\n");
    assert!(project.run(".").stderr.contains("needs one of `root` and `external = true`"));
}

#[test]
fn a_path_is_from_the_sources_top_and_not_from_its_file() {
    let project = Project::repository(&[
        ("cluster/root.yaml", &flux("root", "./apps", "")),
        ("apps/kustomization.yaml", "resources: [web/ks.yaml, db/ks.yaml]"),
        ("apps/db/ks.yaml", &flux("db", "./apps/db/app", "")),
        ("apps/db/app/claim.yaml", &claim("fast", "1Gi")),
        ("apps/web/ks.yaml", &flux("web", "./app", "")),
        ("apps/web/app/a.yaml", &config_map("a")),
    ]);
    assert_eq!(findings(&project, "."), ["apps/web/ks.yaml:6: warning missing-file"]);
    project.write("apps/web/ks.yaml", flux("web", "./apps/wbe/app", ""));
    assert_eq!(findings(&project, "."), ["apps/web/ks.yaml:6: error missing-file"]);
    assert!(project.run(".").stdout.contains("did you mean `web` for `wbe`?"));
}

#[test]
fn a_kustomization_cannot_list_what_sourceignore_leaves_out() {
    let project = Project::repository(&[
        ("cluster/app.yaml", &flux("app", "./app", "")),
        ("app/kustomization.yaml", "resources: [data/claim.yaml]"),
        ("app/data/claim.yaml", &claim("fast", "1Gi")),
        (".sourceignore", "/*\n!/cluster\n!/app/kustomization.yaml\n"),
    ]);
    assert_eq!(findings(&project, "."), ["cluster/app.yaml:6: error missing-file"]);
    project.write("app/.sourceignore", "!claim.yaml\n");
    assert_eq!(findings(&project, "."), NONE);
}

#[test]
fn a_generated_artifact_is_followed_to_its_source() {
    let generator = "apiVersion: source.extensions.fluxcd.io/v1beta1\nkind: ArtifactGenerator\nmetadata: {name: parts, namespace: flux-system}\n\
        spec:\n  sources: [{alias: repo, kind: GitRepository, name: flux-system}]\n  artifacts: [{name: part, copy: [{from: '@repo/deploy/**', to: '@artifact/'}, {from: '@repo/deploy/b/**', to: '@artifact/b/'}]}]\n";
    let unit = flux("app", "./", "")
        .replace("GitRepository, name: flux-system", "ExternalArtifact, name: part");
    let project = Project::repository(&[
        ("cluster/parts.yaml", generator),
        ("cluster/app.yaml", &unit),
        ("deploy/a.yaml", &config_map("a")),
    ]);
    assert_eq!(findings(&project, "."), NO_NAMESPACE);
}

#[test]
fn an_unlisted_kustomization_gets_the_patches_of_its_neighbours_parent() {
    let defaults = "patches:\n- target: {kind: Kustomization}\n  patch: '- {op: add, path: /spec/postBuild, value: {substitute: {SIZE: 1GB}}}'";
    let project = Project::repository(&[
        ("cluster/root.yaml", &flux("root", "./apps", defaults)),
        ("apps/kustomization.yaml", "resources: [db/ks.yaml]"),
        ("apps/db/ks.yaml", &flux("db", "./apps/db/app", "")),
        ("apps/db/app/claim.yaml", &claim("fast", "1Gi")),
        ("apps/old/ks.yaml", &flux("old", "./apps/old/app", "dependsOn: [{name: gone}]")),
        ("apps/old/app/claim.yaml", &claim("Slow_", "${SIZE}")),
    ]);
    let expected = [
        "apps/old/app/claim.yaml:6: error invalid-name",
        "cluster/root.yaml:9: warning invalid-format",
    ];
    assert_eq!(findings(&project, "."), expected);
    assert!(
        project
            .run("--coverage")
            .stdout
            .contains("old (Flux Kustomization, apps/old/app, no unit lists it)")
    );
}

#[test]
fn units_that_define_each_other_come_to_an_end() {
    let project = Project::repository(&[
        ("a/ks.yaml", &flux("to-b", "./b", "namePrefix: a-")),
        ("b/ks.yaml", &flux("to-a", "./a", "namePrefix: b-")),
    ]);
    assert_eq!(project.run("--format json").json()["coverage"]["checked"]["units"], 2);
}

#[test]
fn a_folder_may_be_on_another_branch_or_in_a_namesake() {
    let ours = Some("https://git.example.com/team/shop");
    let on_branch =
        project("https://git.example.com/team/shop\", ref: {branch: tenant}, interval: \"1m", ours);
    let namesake = project("https://git.example.com/others/shop", ours);
    for project in [on_branch, namesake] {
        project.write(
            "cluster/more.yaml",
            project.read("cluster/app.yaml").replace("app,", "more,").replace("deploy", "absent"),
        );
        project.write("deploy/a.yaml", claim("fast", "1Gi"));
        assert_eq!(findings(&project, "."), ["cluster/more.yaml:6: warning missing-file"]);
    }
}

#[test]
fn a_source_is_the_one_that_the_cluster_builds_in_that_namespace() {
    let project =
        project("https://git.example.com/team/shop", Some("https://git.example.com/team/shop"));
    let patch = "- {op: replace, path: /spec/url, value: 'https://git.example.com/team/search'}";
    let overlay = format!(
        "resources: [source.yaml, app.yaml]\npatches: [{{target: {{kind: GitRepository}}, patch: \"{patch}\"}}]"
    );
    project.write("cluster/kustomization.yaml", overlay);
    assert_eq!(findings(&project, "."), NONE);
    project.git("clean -fq");
    project.write(
        "far/source.yaml",
        project.read("cluster/source.yaml").replace("team/shop", "team/search"),
    );
    project.write(
        "cluster/source.yaml",
        project.read("cluster/source.yaml").replace("flux-system", "other"),
    );
    assert_eq!(findings(&project, ".").iter().filter(|it| it.contains("error")).count(), 0);
}

#[test]
fn a_file_whose_name_begins_with_a_dot_is_built_too() {
    let project = project("https://git.example.com/team/shop", None);
    project.write("deploy/a.yaml", claim("fast", "1Gi"));
    project.write("deploy/.sops.yaml", "creation_rules: []");
    assert_eq!(findings(&project, "."), NONE);
    project.write("deploy/.yamllint.yaml", "rules: {}");
    assert_eq!(findings(&project, "."), ["deploy/.yamllint.yaml:1: error missing-field"]);
}

#[test]
fn units_that_all_build_each_other_are_each_one_unit() {
    let project = Project::repository(&[]);
    (0..9).for_each(|it| {
        project.write(format!("cluster/{it}.yaml"), flux(&format!("u{it}"), "./cluster", ""))
    });
    assert_eq!(project.run("--format json").json()["coverage"]["checked"]["units"], 9);
}
