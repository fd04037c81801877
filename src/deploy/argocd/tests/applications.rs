use serde_json::json;

use super::*;
use crate::deploy::argocd::sync_options::SyncOptions;
use crate::deploy::argocd::*;
use crate::deploy::kustomize::Builder;
use crate::deploy::{Build, Reason};
use crate::tree::Document;
use crate::yaml::document;

const DEPLOYMENT: &str = "apiVersion: apps/v1
kind: Deployment
metadata: {name: api}
spec:
  selector: {matchLabels: {app: api}}
  template:
    metadata: {labels: {app: api}}
    spec: {containers: [{name: api, image: 'registry:5000/api:1'}]}
";

fn application(spec: &str) -> Document {
    let spec = spec.replace("URL,", &format!("repoURL: '{URL}',"));
    document(&format!(
        "{{apiVersion: argoproj.io/v1alpha1, kind: Application, metadata: {{name: api}}, spec: {{{spec}}}}}"
    ))
}

fn built(files: &[(&str, &str)], spec: &str) -> Build {
    build(&application(spec), &Builder::new(&repository(files)), &root_of, &|_| true).0
}

fn names(build: &Build) -> Vec<&str> {
    build.objects.iter().filter_map(|it| it.document.root().str_at(&["metadata", "name"])).collect()
}

fn reasons(build: &Build) -> Vec<Reason> {
    build.left_out.iter().map(|it| it.reason).collect()
}

#[test]
fn a_directory_gives_the_manifests_that_its_settings_choose() {
    let list = "{apiVersion: v1, kind: List, items: [{kind: Secret, metadata: {name: listed}}]}";
    let skipped = format!("# +argocd:skip-file-rendering\n{}", config_map("skipped"));
    let files = [
        ("app/a.yaml", &*config_map("a")),
        ("app/deep/b.yml", &*config_map("b")),
        ("app/list.yaml", list),
        ("app/skipped.yaml", &*skipped),
        ("app/values.yaml", "replicas: [1"),
    ];
    let with =
        |options| built(&files, &format!("source: {{URL, path: app, directory: {{{options}}}}}"));
    assert_eq!(names(&with("")), ["a", "listed"]);
    assert_eq!(names(&with("recurse: true")), ["a", "b", "listed"]);
    assert_eq!(names(&with("recurse: true, include: '*.yml'")), ["b"]);
    assert_eq!(names(&with("recurse: true, exclude: '{a.yaml,deep/*}'")), ["listed"]);
    assert!(with("recurse: true").findings.is_empty());
}

#[test]
fn a_directory_reports_what_is_no_object() {
    let mixed = format!("{}---\nreplicas: 2\n", config_map("a"));
    let kustomization = "apiVersion: kustomize.config.k8s.io/v1beta1\nkind: Kustomization\n";
    let files = [
        ("app/a.yaml", &*mixed),
        ("app/kustomization.yaml", kustomization),
        ("app/x.jsonnet", "{}"),
    ];
    let build = built(&files, "source: {URL, path: app, directory: {recurse: true}}");
    assert_eq!(
        summary(&build.findings),
        ["error missing-field replicas", "error failed-build Kustomization"]
    );
    assert_eq!(reasons(&build), [Reason::Program]);
}

#[test]
fn applications_share_the_objects_of_one_path() {
    let files = repository(&[("app/a.yaml", &config_map("a"))]);
    let (builder, application) = (Builder::new(&files), application("source: {URL, path: app}"));
    let [one, other] = [(); 2].map(|()| build(&application, &builder, &root_of, &|_| true).0);
    assert!(std::sync::Arc::ptr_eq(&one.objects[0].document, &other.objects[0].document));
}

#[test]
fn kustomize_settings_edit_the_kustomization() {
    let own = "resources: [api.yaml]\nnamePrefix: own-\nimages: [{name: 'registry:5000/api', newName: mirror/api}]";
    let files = [("app/kustomization.yaml", own), ("app/api.yaml", DEPLOYMENT)];
    let build = built(
        &files,
        r#"source: {URL, path: app, kustomize: {
        namePrefix: eu-, namespace: shop, images: ['registry:5000/api=*:2'],
        replicas: [{name: api, count: '3'}], commonLabels: {team: a, rev: $ARGOCD_APP_REVISION},
        labelWithoutSelector: true, components: [../absent], ignoreMissingComponents: true,
        patches: [{target: {kind: Deployment}, patch: '[{"op": "add", "path": "/spec/paused", "value": true}]'}]}}"#,
    );
    assert_eq!(summary(&build.findings), [""; 0]);
    let object = build.objects[0].document.root();
    let json = object.to_json();
    assert_eq!(json["metadata"]["name"], "eu-api");
    assert_eq!(json["metadata"]["namespace"], "shop");
    assert_eq!(json["spec"]["replicas"], 3);
    assert_eq!(json["spec"]["paused"], true);
    assert_eq!(json["spec"]["selector"], json!({"matchLabels": {"app": "api"}}));
    assert_eq!(json["spec"]["template"]["spec"]["containers"][0]["image"], "mirror/api:2");
    assert_eq!(written(object.at(&["metadata", "name"]).unwrap()), "eu-");
    assert!(object.at(&["metadata", "labels", "rev"]).unwrap().is_opaque());
}

#[test]
fn kustomize_edit_refuses_a_repeated_label_and_a_bare_image() {
    let files = [("app/kustomization.yaml", "resources: []\ncommonLabels: {team: a}")];
    let with = |options| {
        summary(
            &built(&files, &format!("source: {{URL, path: app, kustomize: {{{options}}}}}"))
                .findings,
        )
    };
    assert!(with("commonLabels: {team: b}").contains(&"error failed-build team".into()));
    assert!(
        !with("commonLabels: {team: b}, forceCommonLabels: true")
            .iter()
            .any(|it| it.starts_with("error"))
    );
    assert!(with("images: [nginx]").contains(&"error failed-build nginx".into()));
}

#[test]
fn a_folder_overrides_its_sources_settings() {
    let files = [
        ("app/kustomization.yaml", "resources: [a.yaml]"),
        ("app/a.yaml", &*config_map("a")),
        ("app/.argocd-source.yaml", "kustomize: {namePrefix: all-, nameSuffix: -all}"),
        ("app/.argocd-source-api.yaml", "{path: other, kustomize: {nameSuffix: -api}}"),
    ];
    assert_eq!(names(&built(&files, "source: {URL, path: app}")), ["all-a-api"]);
}

#[test]
fn a_later_source_wins_and_a_ref_builds_nothing() {
    let later = "{apiVersion: v1, kind: ConfigMap, metadata: {name: a, namespace: shop}}";
    let files = [("one/a.yaml", &*config_map("a")), ("two/a.yaml", later)];
    let build = built(
        &files,
        "destination: {namespace: shop}, sources: [{URL, path: one}, {URL, path: two}, {URL, ref: x}]",
    );
    assert_eq!(names(&build), ["a"]);
    assert!(build.objects[0].document.source().path.ends_with("two/a.yaml"));
    assert_eq!(reasons(&build), []);
}

#[test]
fn what_cannot_be_built_is_left_out() {
    let files = [("chart/Chart.yaml", "name: a"), ("app/a.yaml", &*config_map("a"))];
    for (source, reason) in [
        ("URL, path: chart", Reason::Chart),
        ("repoURL: charts.example.com, chart: a", Reason::Chart),
        ("URL, path: app, plugin: {name: a}", Reason::Plugin),
        ("repoURL: elsewhere, path: app", Reason::OtherSource),
        ("URL, path: '${APP}'", Reason::Placeholder),
    ] {
        let build = built(&files, &format!("source: {{{source}}}"));
        assert_eq!(
            (reasons(&build), build.objects.len(), build.findings.len()),
            (vec![reason], 0, 0)
        );
    }
}

#[test]
fn a_path_must_be_a_folder_of_the_repository() {
    let files = [("apps/search/a.yaml", &*config_map("a")), ("chart/Chart.yaml", "name: a")];
    for (source, finding) in [
        ("path: apps/serach", "error missing-file apps/serach"),
        ("path: apps/old, targetRevision: v1.2.0", "warning missing-file apps/old"),
        ("path: apps/search/a.yaml", "error missing-file apps/search/a.yaml"),
        ("path: ../other", "error invalid-value ../other"),
        ("path: /fleet/apps", "error invalid-value /fleet/apps"),
        ("path: apps/search, kustomize: {namePrefix: a}", "error missing-file apps/search"),
        (
            "path: chart, helm: {valueFiles: [prod.yaml, 'https://example.com/a']}",
            "error missing-file prod.yaml",
        ),
    ] {
        assert_eq!(
            summary(&built(&files, &format!("source: {{URL, {source}}}")).findings),
            [finding]
        );
    }
    let typo = built(&files, "source: {URL, path: apps/serach/prod}");
    assert_eq!(typo.findings[0].help.as_deref(), Some("did you mean `search` for `serach`?"));
}

#[test]
fn a_referenced_values_file_must_exist() {
    let spec = |more| {
        format!(
            "sources: [{{chart: a, helm: {{valueFiles: [$own/b.yaml]{more}}}}}, {{URL, ref: own}}]"
        )
    };
    let files = [("a.yaml", "")];
    assert_eq!(summary(&built(&files, &spec("")).findings), ["error missing-file $own/b.yaml"]);
    assert!(built(&files, &spec(", ignoreMissingValueFiles: true")).findings.is_empty());
    assert_eq!(claims(application(&spec("")).root()), [(URL.into(), "b.yaml".into())]);
}

#[test]
fn a_destination_is_told_without_credentials() {
    let of = |text| destination(application(&format!("destination: {{{text}}}")).root());
    assert_eq!(of("name: in-cluster"), Destination::InCluster);
    assert_eq!(of("server: 'https://kubernetes.default.svc/'"), Destination::InCluster);
    assert_eq!(
        of("server: 'https://me:pass@eu.example.com'"),
        Destination::Named("https://eu.example.com".into())
    );
    assert_eq!(of("server: '${SERVER}'"), Destination::Unknown);
}

#[test]
fn an_impossible_application_is_reported() {
    for (spec, finding) in [
        ("destination: {server: 'https://a', name: b}", "error conflicting-fields name"),
        ("destination: {namespace: a}", "error missing-field destination"),
        ("destination: {name: incluster}", "warning suspicious-value incluster"),
        ("destination: {name: a, namespace: A_b}", "warning invalid-name A_b"),
        ("source: {URL, targetRevision: main}", "error missing-field source"),
        ("source: {URL, chart: a}", "error missing-field source"),
        (
            "source: {URL, path: a, helm: {releaseName: a}, directory: {recurse: true}}",
            "error conflicting-fields directory",
        ),
    ] {
        assert_eq!(summary(&check_application(application(spec).root(), &[])), [finding]);
    }
    let idle =
        application("source: {URL, path: a, helm: {releaseName: a}, directory: {recurse: false}}");
    assert!(check_application(idle.root(), &[]).is_empty());
}

#[test]
fn an_object_adds_to_its_applications_sync_options() {
    let application = application("syncPolicy: {syncOptions: [ServerSideApply=true, Force=true]}");
    let of = |text| {
        let object = document(&format!(
            "metadata: {{annotations: {{argocd.argoproj.io/sync-options: '{text}'}}}}"
        ));
        sync_options(application.root(), object.root())
    };
    let plain = SyncOptions {
        is_server_side: true,
        replaces: false,
        forces: false,
        validates: true,
        is_known: true,
    };
    assert_eq!(of(""), plain);
    assert_eq!(
        of("Replace=true, Force=true"),
        SyncOptions { replaces: true, forces: true, ..plain }
    );
    assert_eq!(
        of("ServerSideApply=false,Validate=false"),
        SyncOptions { is_server_side: false, validates: false, ..plain }
    );
    assert!(!of("${OPTIONS}").is_known);
}
