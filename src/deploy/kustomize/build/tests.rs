use rayon::prelude::*;

use super::*;
use crate::finding::Location;
use crate::source::{InMemory, paths};

const WEB: &str = "apiVersion: apps/v1\nkind: Deployment\nmetadata:\n  name: web\nspec:\n  template:\n    spec:\n      containers:\n      - name: web\n        image: web:1\n      serviceAccountName: web\n---\napiVersion: v1\nkind: ServiceAccount\nmetadata:\n  name: web\n";
const CONTAINER: &str = "spec.template.spec.containers.0";

fn files(top: &str) -> InMemory {
    let mut files = InMemory::default();
    files.insert("base/kustomization.yaml", "resources: [web.yaml]");
    files.insert("base/web.yaml", WEB);
    files.insert("top/kustomization.yaml", top);
    files
}

fn built(builder: &Builder, folder: &str) -> Build {
    Build::clone(&builder.build(&paths::absolute(&Path::new(folder).join("kustomization.yaml"))))
}

fn build(top: &str) -> Build {
    built(&Builder::new(&files(top)), "top")
}

fn at<'a>(build: &'a Build, path: &str) -> Node<'a> {
    let deployment = build.objects.last().unwrap().document.root();
    path.split('.').fold(deployment, |node, step| model::field_path::child(node, step).unwrap())
}

fn place(location: &Location) -> String {
    let line = location.source.text[..location.span.range().start].matches('\n').count() + 1;
    format!("{}:{line} {}", location.source.path.parent().unwrap().display(), location.text())
}

fn rules(build: &Build) -> Vec<&str> {
    build.findings.iter().map(|finding| finding.rule.id()).collect()
}

#[test]
fn each_value_lies_where_it_was_written() {
    let build = build(
        "resources: [../base]\nnamePrefix: a-\nnamespace: b\ncommonLabels: {c: d}\n\
         images: [{name: web, newTag: e}]\nreplicas: [{name: web, count: 3}]\n\
         patches:\n- patch: |\n    apiVersion: apps/v1\n    kind: Deployment\n    metadata: {name: web}\n\n    spec:\n      paused: 7\n\
         - target: {kind: Deployment}\n  patch: |\n    - op: add\n      path: /spec/added\n      value: f\n\
         - {target: {kind: Deployment}, patch: '- {op: add, path: /g, value: h}'}\n\
         replacements: [{source: {kind: Deployment, fieldPath: spec.added}, targets: [{select: {kind: Deployment}, fieldPaths: [i], options: {create: true}}]}]",
    );
    assert_eq!(rules(&build), [""; 0]);
    let value = |path: &str| place(&Location::of_value(at(&build, path)));
    assert_eq!(value("kind"), "base:2 Deployment");
    assert_eq!(value("metadata.name"), "top:2 a-");
    assert_eq!(value("spec.template.spec.serviceAccountName"), "top:2 a-");
    assert_eq!(value("metadata.namespace"), "top:3 b");
    assert_eq!(value("spec.selector.matchLabels.c"), "top:4 d");
    assert_eq!(value(&format!("{CONTAINER}.image")), "top:5 e");
    assert_eq!(value("spec.replicas"), "top:6 3");
    assert_eq!(value("spec.paused"), "top:14 7");
    assert_eq!(value("spec.added"), "top:19 f");
    assert_eq!(place(&Location::of_key(at(&build, "spec.added"))), "top:18 added");
    assert_eq!(value("g"), "top:20 '- {op: add, path: /g, value: h}'");
    assert_eq!(value("i"), "top:19 f");
    for composed in ["metadata.name", &format!("{CONTAINER}.image"), "g", "i"] {
        assert_eq!(crate::finding::rewrite(at(&build, composed), "x".into(), true), None);
    }
}

#[test]
fn an_object_that_no_layer_changes_is_shared() {
    let files = files("resources: [../base]\nreplicas: [{name: web, count: 3}]");
    let builder = Builder::new(&files);
    let (base, top) = (built(&builder, "base"), built(&builder, "top"));
    let is_shared = |at: usize| Arc::ptr_eq(&base.objects[at].document, &top.objects[at].document);
    assert!(is_shared(0) && !is_shared(1));
    assert!(Arc::ptr_eq(&base.objects[1].written, &top.objects[1].written));
}

const FINDS_NOTHING: &str = "replicas: [{name: a, count: 1}]\nimages: [{name: a}]\n\
    configMapGenerator: [{name: a, behavior: replace}]\nvars: [{name: A, objref: {name: a}}]\n\
    patches: [{patch: '{apiVersion: v1, kind: Pod, metadata: {name: a}}'}]\n\
    replacements: [{source: {name: b}, targets: [{select: {kind: Deployment}, fieldPaths: [spec.template]}]}]";

#[test]
fn every_independent_mistake_is_reported_once() {
    let build = build(&format!("resources: [../base]\n{FINDS_NOTHING}"));
    let mut rules = rules(&build);
    rules.sort();
    assert_eq!(
        rules,
        [["failed-build"; 3].as_slice(), &["undefined-name"; 2], &["unused-setting"]].concat()
    );
}

#[test]
fn nothing_false_follows_from_unknown_objects() {
    let build =
        build(&format!("resources: [../base, 'https://example.com/a', '${{A}}']\n{FINDS_NOTHING}"));
    assert_eq!(rules(&build), [""; 0]);
    let reasons: Vec<_> = build.left_out.iter().map(|it| it.reason).collect();
    assert_eq!(reasons, [Reason::Remote, Reason::Placeholder]);
    assert_eq!(build.unapplied_patches.len(), 1);
    assert!(at(&build, "spec.template").is_opaque());
    assert!(build.objects.iter().all(|object| !object.is_uncertain));
}

#[test]
fn an_unknown_transformer_makes_objects_uncertain() {
    let build = build(
        "resources: [../base]\ntransformers: ['{apiVersion: a/v1, kind: A, metadata: {name: a}}']",
    );
    assert_eq!(build.left_out[0].reason, Reason::Plugin);
    assert!(build.objects[0].is_uncertain);
}

#[test]
fn a_component_alone_fails_only_as_kustomize_builds_it() {
    let files = files("kind: Component\nreplicas: [{name: a, count: 1}]");
    let builder = Builder::new(&files);
    assert_eq!(rules(&built(&builder, "top")), [""; 0]);
    let alone = builder.build_alone(&paths::absolute("top/kustomization.yaml".as_ref()));
    assert_eq!(rules(&alone), ["undefined-name"]);
}

#[test]
fn threads_that_enter_a_cycle_anywhere_all_end() {
    let mut files = InMemory::default();
    for at in 0..200 {
        files.insert(
            format!("{at}/kustomization.yaml"),
            format!("resources: [../{}]", (at + 1) % 200),
        );
    }
    let builder = Builder::new(&files);
    (0..200)
        .into_par_iter()
        .for_each(|at| assert_eq!(rules(&built(&builder, &at.to_string())), ["failed-build"]));
}

#[test]
fn a_diamond_of_components_and_a_doubling_patch_meet_a_limit() {
    let copies = "- {op: copy, from: /spec, path: /spec/a}\\n".repeat(2000);
    let mut files = files(&format!(
        "resources: [../base]\npatches: [{{target: {{kind: Deployment}}, patch: \"{copies}\"}}]"
    ));
    for at in 0..40 {
        files.insert(
            format!("{at}/kustomization.yaml"),
            format!("kind: Component\ncomponents: [../{0}, ../{0}]", at + 1),
        );
    }
    files.insert("40/kustomization.yaml", "kind: Component\nresources: []");
    let check = || {
        for folder in ["0", "top"] {
            assert_eq!(rules(&built(&Builder::new(&files), folder)), ["limit-exceeded"]);
        }
    };
    std::thread::scope(|scope| {
        drop(std::thread::Builder::new().stack_size(64 << 20).spawn_scoped(scope, check).unwrap())
    });
}
