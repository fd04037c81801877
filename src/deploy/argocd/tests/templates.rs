use super::*;
use crate::deploy::Reason;
use crate::deploy::argocd::sync_options;

const GO: &str = "goTemplate: true";
const STRICT: &str = "goTemplate: true\ngoTemplateOptions: [missingkey=error]";
const LIST: &str = "generators: [{list: {elements: [{region: eu}]}}]";

fn with(settings: &str, generators: &str, spec: &str) -> Expansion {
    expanded(
        &[],
        &format!("{settings}\n{generators}\ntemplate: {{metadata: {{name: a}}, spec: {{{spec}}}}}"),
    )
}

#[test]
fn an_unknown_parameter_is_an_error_only_where_it_surely_breaks() {
    for (settings, spec, finding) in [
        ("", "source: {path: 'a/{{regoin}}'}", "error undefined-name regoin"),
        ("", "source: {path: '{{ .region }}'}", "error undefined-name .region"),
        ("", "destination: {namespace: '{{zone}}'}", "warning undefined-name zone"),
        ("", "source: {helm: {values: 'a: {{regoin}}'}}", "warning undefined-name regoin"),
        ("", "source: {helm: {values: 'a: {{instance}} {{ .region }}'}}", ""),
        (GO, "sources: [{path: '{{.zone}}'}]", "error undefined-name zone"),
        (GO, "source: {helm: {valuesObject: {path: '{{.zone}}'}}}", "warning undefined-name zone"),
        (GO, "source: {path: '{{ default `a` .zone }}'}", ""),
        (STRICT, "info: [{value: '{{ default `a` .zone }}'}]", "error undefined-name zone"),
    ] {
        assert_eq!(summary(&with(settings, LIST, spec).findings).join(""), finding, "{spec}");
    }
}

#[test]
fn a_generator_that_asks_a_service_may_supply_any_parameter() {
    let path = "source: {path: '{{branch}}'}";
    let expansion = with("", "generators: [{pullRequest: {github: {}}}]", path);
    assert_eq!((each(&expansion, PATH), expansion.findings.len()), (vec!["~?".into()], 0));
    assert_eq!(expansion.left_out[0].reason, Reason::Generator);
    let clusters = "generators: [{clusters: {}}]";
    assert_eq!(summary(&with("", clusters, path).findings), ["error undefined-name branch"]);
    assert!(with("", clusters, "source: {path: '{{metadata.labels.a}}'}").findings.is_empty());
}

#[test]
fn a_go_template_must_parse_and_run() {
    for (path, finding) in [
        ("a/{{ if .region }}", "error invalid-template {{ if .region }}"),
        ("a/{{region}}", "error invalid-template {{region}}"),
        ("{{ include `a` . }}", "error invalid-template {{ include `a` . }}"),
        ("{{ novel .region }}", "warning invalid-template {{ novel .region }}"),
        ("{{ .region.name }}", "error invalid-template '{{ .region.name }}'"),
    ] {
        let expansion = with(GO, LIST, &format!("source: {{path: '{path}'}}"));
        assert_eq!(summary(&expansion.findings), [finding]);
        assert_eq!(each(&expansion, PATH), ["?"]);
    }
}

#[test]
fn a_function_that_is_not_implemented_is_left_out() {
    let expansion = with(GO, LIST, "source: {path: '{{ sha1sum .region }}'}");
    assert_eq!((each(&expansion, PATH), expansion.findings.len()), (vec!["?".into()], 0));
    assert_eq!(expansion.left_out[0].reason, Reason::Program);
}

#[test]
fn a_generators_template_wins_where_it_says_something() {
    let generators = "generators: [{list: {elements: [{a: b}], template: {metadata: {}, spec: {project: '', source: {path: own}}}}}]";
    let expansion =
        with("", generators, "project: retail, source: {path: shared, targetRevision: main}");
    assert_eq!(each(&expansion, PATH), ["own"]);
    assert_eq!(each(&expansion, &["spec", "project"]), ["retail"]);
    assert_eq!(each(&expansion, &["spec", "source", "targetRevision"]), ["main"]);
}

#[test]
fn a_patch_is_merged_but_keeps_the_project() {
    let patch = "templatePatch: |\n  spec:\n    project: other\n    {{- if eq .region \"eu\" }}\n    source:\n      path: patched\n    {{- end }}";
    let expansion = with(&format!("{GO}\n{patch}"), LIST, "project: retail, source: {path: a}");
    assert_eq!(each(&expansion, PATH), ["patched"]);
    assert_eq!(each(&expansion, &["spec", "project"]), ["retail"]);
    assert_eq!(written(expansion.applications[0].application.root().at(PATH).unwrap()), "patched");
    let broken = with(&format!("{GO}\ntemplatePatch: 'spec: [{{{{.region}}}}'"), LIST, "");
    assert!(summary(&broken.findings)[0].starts_with("error yaml-syntax"));
}

#[test]
fn a_patch_that_depends_on_a_cluster_hides_only_what_it_names() {
    let patch = "templatePatch: |\n  {{- if .metadata.labels.ssa }}\n  spec: {syncPolicy: {syncOptions: [ServerSideApply=true]}}\n  {{- end }}";
    let expansion =
        with(&format!("{GO}\n{patch}"), "generators: [{clusters: {}}]", "source: {path: a}");
    assert_eq!(each(&expansion, PATH), ["~a"]);
    let application = expansion.applications[0].application.root();
    assert!(!sync_options(application, application).is_known);
}
