//! Helm releases: their values, their pinned charts, and what they render.

mod pins;
pub mod registry;
mod rendered;
mod values;

use crate::support::Project;

const SCHEMA: &str = r#"{
  "additionalProperties": false,
  "properties": {
    "global": {}, "component": {"type": "string"}, "memory": {"type": "string"}, "password": {"type": "string"},
    "replicas": {"type": "integer", "minimum": 1},
    "disk": {"oneOf": [
      {"properties": {"type": {"const": "emptyDir"}}},
      {"properties": {"type": {"const": "hostPath"}}, "required": ["path"]}
    ]}
  }
}"#;

const TEMPLATE: &str = "\
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ .Release.Name }}-web
spec:
  replicas: {{ .Values.replicas }}
  selector:
    matchLabels: {component: {{ .Values.component }}}
  template:
    metadata:
      labels: {component: {{ .Values.component }}}
    spec:
      containers:
        - name: web
          image: web:1
          resources:
            limits:
              memory: {{ .Values.memory }}
";

/// The files of a chart called `web`.
pub fn chart(version: &str) -> Vec<(String, String)> {
    vec![
        ("Chart.yaml".into(), format!("apiVersion: v2\nname: web\nversion: {version}\n")),
        ("values.yaml".into(), "replicas: 1\ncomponent: front\nmemory: 1Gi\n".into()),
        ("values.schema.json".into(), SCHEMA.into()),
        ("templates/web.yaml".into(), TEMPLATE.into()),
    ]
}

/// A HelmRelease whose `chart` is on line 5. `spec` starts on line 6, and may have several lines.
fn helm_release(chart: &str, spec: &str) -> String {
    let spec: String = spec.lines().map(|line| format!("  {line}\n")).collect();
    format!(
        "apiVersion: helm.toolkit.fluxcd.io/v2\nkind: HelmRelease\nmetadata: {{name: shop, namespace: shop}}\nspec:\n  {chart}\n{spec}"
    )
}

fn local_release(spec: &str) -> String {
    helm_release(
        "chart: {spec: {chart: ./chart, sourceRef: {kind: GitRepository, name: flux-system, namespace: flux-system}}}",
        spec,
    )
}

/// A Flux repository that holds the chart, and `apps/web.yaml`.
fn with_local_chart(spec: &str) -> Project {
    let project = Project::repository(&[
        ("cluster/apps.yaml", &crate::gitops::flux("apps", "./apps", "")),
        ("apps/web.yaml", &local_release(spec)),
    ]);
    chart("1.0.0").iter().for_each(|(path, text)| project.write(format!("chart/{path}"), text));
    project.commit();
    project
}

/// The reasons of the coverage that are about releases.
fn gaps(project: &Project, arguments: &str) -> Vec<String> {
    let report = project.run(&format!("{arguments} --format json")).json();
    let reasons = report["coverage"]["unchecked"]
        .as_array()
        .unwrap()
        .iter()
        .map(|gap| gap["reason"].as_str().unwrap());
    reasons.filter(|reason| reason.starts_with("helm-")).map(String::from).collect()
}
fn widget_crd(field: &str) -> String {
    format!(
        "apiVersion: apiextensions.k8s.io/v1\nkind: CustomResourceDefinition\nmetadata: {{name: widgets.example.com}}\nspec:\n  group: example.com\n  \
             scope: Cluster\n  names: {{kind: Widget, plural: widgets}}\n  versions:\n    - name: v1\n      served: true\n      storage: true\n      schema:\n        \
             openAPIV3Schema: {{type: object, properties: {{{field}: {{type: integer}}}}}}\n"
    )
}
