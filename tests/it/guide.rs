//! The commands of docs/guide.md, on testdata/guide. Local stand-ins serve the chart and Flux's CRDs.

use std::fs;
use std::path::Path;

use crate::helm::chart;
use crate::helm::registry::Registry;
use crate::render::has;
use crate::support::{CRDLINT, Project, Run, in_repository};

/// The folder `fluxcd/NAME-controller` of each controller is a repository with one release.
fn flux_upstream() -> Project {
    let upstream = Project::new(&[]);
    for (name, kind, plural, version) in [
        ("kustomize", "Kustomization", "kustomizations", "v1"),
        ("source", "HelmRepository", "helmrepositories", "v1"),
        ("helm", "HelmRelease", "helmreleases", "v2"),
    ] {
        let folder = format!("fluxcd/{name}-controller");
        let crd = format!(
            "apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {{name: {plural}.{name}.toolkit.fluxcd.io}}
spec:
  group: {name}.toolkit.fluxcd.io
  scope: Namespaced
  names: {{kind: {kind}, plural: {plural}}}
  versions:
    - name: {version}
      served: true
      storage: true
      schema: {{openAPIV3Schema: {{type: object, x-kubernetes-preserve-unknown-fields: true}}}}
"
        );
        upstream.write(format!("{folder}/config/crd/bases/crd.yaml"), crd);
        for command in ["init -q -b main", "add -A", "commit -q -m release", "tag v1.0.0"] {
            upstream.git(&format!("-C {folder} {command}"));
        }
    }
    upstream
}

/// A block of `sh` is run line by line, and a block of `text` is part of what the one before it printed.
#[test]
fn the_guide_leads_to_a_gate() {
    if !has("helm") {
        return;
    }
    let (upstream, remote, home) = (flux_upstream(), Project::new(&[]), Project::new(&[]));
    let mut registry = Registry::start();
    registry.publish("1.0.0", &chart("1.0.0"));

    let project = Project::copy_of(&in_repository("testdata/guide"));
    let (release, address) = ("apps/base/web.yaml", format!("http://{}", registry.address));
    project.write(release, project.read(release).replace("https://charts.example.com", &address));
    project.git("init -q -b main");
    project.commit();
    remote.git("init -q --bare -b main");
    project.git(&format!("remote add origin {}", remote.path().display()));
    project.git("push -q -u origin main");

    let programs = Path::new(CRDLINT).parent().unwrap().display();
    let shell = |line: &str| {
        let mut command = project.command("sh");
        command
            .env("PATH", format!("{programs}:{}", std::env::var("PATH").unwrap()))
            .envs(
                ["CACHE", "CONFIG", "DATA"].map(|kind| (format!("HELM_{kind}_HOME"), home.path())),
            )
            .env("GIT_ALLOW_PROTOCOL", "file")
            .env("GIT_CONFIG_COUNT", "1")
            .env("GIT_CONFIG_KEY_0", format!("url.file://{}/.insteadOf", upstream.path().display()))
            .env("GIT_CONFIG_VALUE_0", "https://github.com/");
        Run::of(command.args(["-c", line]), "")
    };

    let page = fs::read_to_string(in_repository("docs/guide.md")).unwrap();
    let mut printed = String::new();
    for block in page.split("```").skip(1).step_by(2) {
        match block.split_once('\n').unwrap() {
            ("sh", lines) => {
                printed.clear();
                for line in lines.lines() {
                    let run = shell(line);
                    let expected = i32::from(line.ends_with("# exits with 1"));
                    assert_eq!(run.code, expected, "{line}\n{}", run.text());
                    printed += &run.text();
                }
            }
            ("text", shown) => assert!(printed.contains(shown.trim_end()), "{shown}\n{printed}"),
            _ => {}
        }
    }
    assert_ne!(remote.git("rev-parse main"), project.git("rev-parse main"));
    assert_eq!(remote.git("rev-parse main"), project.git("rev-parse main~"));
}
