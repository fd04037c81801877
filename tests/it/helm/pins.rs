//! `crdlint import --charts`, with the real Helm and repositories on the loopback address.

use super::registry::Registry;
use super::{chart, gaps, helm_release, widget_crd};
use crate::gitops::{findings, flux};
use crate::render::has;
use crate::samples::NONE;
use crate::support::{CRDLINT, Project, Run};

const SOURCE: &str =
    "apiVersion: source.toolkit.fluxcd.io/v1\nmetadata: {name: charts, namespace: shop}\n";

fn from_repository(registry: &Registry, version: &str, spec: &str) -> String {
    let chart = format!(
        "chart: {{spec: {{chart: web, version: '{version}', sourceRef: {{kind: HelmRepository, name: charts}}}}}}"
    );
    format!(
        "{}---\n{SOURCE}kind: HelmRepository\nspec: {{url: 'http://{}'}}\n",
        helm_release(&chart, spec),
        registry.address
    )
}

fn from_registry(registry: &Registry, version: &str, spec: &str) -> String {
    let release = helm_release("chartRef: {kind: OCIRepository, name: charts}", spec);
    format!(
        "{release}---\n{SOURCE}kind: OCIRepository\nspec: {{url: 'oci://{}/charts/web', ref: {{tag: '{version}'}}}}\n",
        registry.address
    )
}

fn registry() -> Registry {
    let mut registry = Registry::start();
    registry.publish("1.0.0", &chart("1.0.0"));
    registry
}

fn project(release: &str) -> Project {
    Project::repository(&[
        ("cluster/apps.yaml", &flux("apps", "./apps", "")),
        ("apps/web.yaml", release),
    ])
}

/// Helm keeps its own files away from the user's.
fn import(project: &Project, more: &[&str]) -> Run {
    let (home, mut command) = (tempfile::tempdir().unwrap(), project.command(CRDLINT));
    command.envs(
        ["HELM_CACHE_HOME", "HELM_CONFIG_HOME", "HELM_DATA_HOME"].map(|name| (name, home.path())),
    );
    Run::of(command.args(["import", "--charts"]).args(more), "")
}

#[test]
fn a_pinned_chart_judges_values_without_its_archive_and_renders_once_that_is_restored() {
    if !has("helm") {
        return;
    }
    let registry = registry();
    for release in [from_repository, from_registry] {
        let project = project(&release(&registry, "1.0.0", "values:\n  replicas: 0"));
        assert_eq!(
            (findings(&project, ""), gaps(&project, "")),
            (vec![], vec!["helm-values".into()])
        );
        let run = import(&project, &[]);
        assert!(run.code == 0 && run.stdout.starts_with("pinned web 1.0.0 from"), "{}", run.text());
        project.commit();
        project.git("clean -q -f -d -x");
        assert!(!project.path().join(".crdlint/cache").exists());
        assert_eq!(findings(&project, ""), ["apps/web.yaml:7: error out-of-range"]);

        project.write("apps/web.yaml", release(&registry, "1.0.0", "values:\n  memory: 4GB"));
        project.commit();
        assert_eq!(gaps(&project, "--render"), ["helm-not-restored"]);
        assert!(project.run("--render --format short").stderr.contains("not in the cache"));
        assert_eq!(import(&project, &[]).stdout, "fetched web 1.0.0\n1 chart pinned\n");
        assert_eq!(project.git("status --porcelain"), "");
        assert_eq!(findings(&project, "--render"), ["apps/web.yaml:7: error invalid-format"]);
    }
}

#[test]
fn a_version_past_its_pin_is_never_checked_against_the_old_chart() {
    if !has("helm") {
        return;
    }
    let mut registry = registry();
    let project = project(&from_repository(&registry, "1.0.0", ""));
    import(&project, &[]);
    project.commit();
    let mut later = chart("2.0.0");
    later.retain(|(path, _)| path != "values.schema.json");
    later[1].1 = later[1].1.replace("front", "main");
    registry.publish("2.0.0", &later);
    project.write("apps/web.yaml", from_repository(&registry, "2.0.0", "values: {novelty: 1}"));
    assert_eq!((findings(&project, ""), gaps(&project, "")), (vec![], vec!["helm-moved".into()]));
    assert!(project.run("").stderr.contains("web 2.0.0; run `crdlint import --charts`"));
    assert!(import(&project, &[]).stdout.contains("dropped web 1.0.0"));
    assert_eq!(std::fs::read_dir(project.path().join(".crdlint/charts")).unwrap().count(), 1);
    assert_eq!(
        findings(&project, "--render --base HEAD"),
        ["apps/web.yaml:5: error immutable-field"]
    );
}

#[test]
fn a_pointer_of_git_lfs_in_place_of_a_kept_file_is_replaced() {
    if !has("helm") {
        return;
    }
    let registry = registry();
    let project = project(&from_repository(&registry, "1.0.0", "values:\n  replicas: 0"));
    import(&project, &[]);
    let oid = "0".repeat(64);
    let pointer = format!("version https://git-lfs.github.com/spec/v1\noid sha256:{oid}\nsize 9\n");
    for kept in std::fs::read_dir(project.path().join(".crdlint/charts")).unwrap() {
        std::fs::write(kept.unwrap().path(), &pointer).unwrap();
    }
    assert_eq!(gaps(&project, ""), ["helm-not-restored"]);
    import(&project, &[]);
    assert_eq!(findings(&project, ""), ["apps/web.yaml:7: error out-of-range"]);
}

#[test]
fn an_underscore_in_an_oci_tag_stands_for_the_plus_of_a_version() {
    if !has("helm") {
        return;
    }
    let mut registry = registry();
    registry.publish("1.1.0_b1", &chart("1.1.0+b1"));
    let run = import(&project(&from_registry(&registry, "1.1.0_b1", "")), &[]);
    assert!(run.stdout.starts_with("pinned web 1.1.0+b1 from"), "{}", run.text());
}

#[test]
fn a_range_stays_at_its_pin_until_it_is_updated() {
    if !has("helm") {
        return;
    }
    let mut registry = registry();
    let project = project(&from_repository(&registry, "1.x", ""));
    import(&project, &[]);
    registry.publish("1.1.0", &chart("1.1.0"));
    std::fs::remove_dir_all(project.path().join(".crdlint/cache")).unwrap();
    assert!(import(&project, &[]).stdout.starts_with("fetched web 1.0.0"));
    assert!(import(&project, &["--update"]).stdout.starts_with("moved web from 1.0.0 to 1.1.0"));
}

#[test]
fn a_chart_that_fails_changes_nothing_and_stops_no_other() {
    if !has("helm") {
        return;
    }
    let (mut registry, empty) = (registry(), Registry::start());
    let project = project(&from_repository(&empty, "1.0.0", ""));
    assert_eq!(import(&project, &[]).code, 2);
    assert!(!project.path().join(".crdlint").exists());

    project.write(
        "apps/other.yaml",
        from_registry(&registry, "1.0.0", "").replace("name: shop,", "name: other,"),
    );
    let run = import(&project, &[]);
    assert!(
        run.code == 2
            && run.stdout.contains("pinned web")
            && run.stderr.contains("web 1.0.0 is passed over"),
        "{}",
        run.text()
    );
    project.commit();
    project.git("clean -q -f -d -x");
    registry.publish("1.0.0", &chart("1.0.0")[..3]);
    assert!(import(&project, &[]).stderr.contains("not the one that was pinned"));
    registry.withdraw_all();
    assert_eq!(import(&project, &["--update"]).code, 2);
    assert_eq!(project.git("status --porcelain --ignored"), "");
}

#[test]
fn a_charts_crds_are_the_schemas_of_the_cluster_that_installs_it() {
    if !has("helm") {
        return;
    }
    let mut registry = Registry::start();
    registry.publish(
        "1.0.0",
        &[chart("1.0.0"), vec![("crds/widget.yaml".into(), widget_crd("size"))]].concat(),
    );
    registry.publish(
        "2.0.0",
        &[chart("2.0.0"), vec![("templates/widget.yaml".into(), widget_crd("weight"))]].concat(),
    );
    let project = Project::repository(&[]);
    for (cluster, version) in [("old", "1.0.0"), ("new", "2.0.0")] {
        project.write(
            format!("clusters/{cluster}/apps.yaml"),
            flux("apps", &format!("./{cluster}"), ""),
        );
        project.write(format!("{cluster}/web.yaml"), from_repository(&registry, version, ""));
        project.write(
            format!("{cluster}/widget.yaml"),
            "apiVersion: example.com/v1\nkind: Widget\nmetadata: {name: a}\nweight: 1\n",
        );
    }
    assert_eq!(findings(&project, ""), NONE);
    assert_eq!(import(&project, &[]).stdout.matches("with 1 CRD").count(), 2);
    assert_eq!(findings(&project, ""), ["old/widget.yaml:4: error unknown-field"]);
}

#[test]
fn a_kustomization_inflates_its_pinned_chart_offline() {
    if !has("helm") {
        return;
    }
    let registry = registry();
    let entry = |values: &str| {
        format!(
            "namePrefix: a-\nhelmCharts:\n  - name: web\n    repo: http://{}\n    version: 1.0.0\n    valuesInline:\n      {values}\n",
            registry.address
        )
    };
    let project = Project::repository(&[("kustomization.yaml", &entry("replicas: 0"))]);
    import(&project, &[]);
    registry.withdraw_all();
    assert_eq!(findings(&project, ""), ["kustomization.yaml:7: error out-of-range"]);
    project.write("kustomization.yaml", entry("memory: 4GB"));
    assert_eq!(findings(&project, "--render"), ["kustomization.yaml:7: error invalid-format"]);
}

#[test]
fn an_address_that_would_start_a_plugin_or_store_a_password_is_refused() {
    let registry = Registry::start();
    for (scheme, reason) in
        [("s3://", "neither an HTTP nor an OCI"), ("http://me:tangerine@", "holds a login")]
    {
        let project = project(&from_repository(&registry, "1.0.0", "").replace("http://", scheme));
        let run = import(&project, &[]);
        assert!(
            run.code == 2 && run.stderr.contains(reason) && !run.text().contains("tangerine"),
            "{}",
            run.text()
        );
    }
}

#[test]
fn another_import_reads_the_crds_that_a_value_has_switched_on() {
    if !has("helm") {
        return;
    }
    let mut registry = Registry::start();
    let template = format!(
        "{{{{ if eq .Values.component \"crds\" }}}}\n{}{{{{ end }}}}\n",
        widget_crd("size")
    );
    registry.publish(
        "1.0.0",
        &[chart("1.0.0"), vec![("templates/widget.yaml".into(), template)]].concat(),
    );
    let project = project(&from_repository(&registry, "1.0.0", "values: {componnet: crds}"));
    assert!(import(&project, &[]).stdout.contains("web does not render"));
    project
        .write("apps/web.yaml", from_repository(&registry, "1.0.0", "values: {component: crds}"));
    assert_eq!(import(&project, &[]).stdout, "web 1.0.0 now has 1 CRD\n1 chart pinned\n");
}
