//! Which release of each known project a repository deploys, by its charts, images and addresses.

use std::path::{Path, PathBuf};

use rayon::prelude::*;

use super::flux_instance::FluxInstance;
use crate::catalog::projects::{self, Project};
use crate::finding::Findings;
use crate::source::{self, Files, Ignored, paths};
use crate::tree::Node;
use crate::yaml;

/// Their charts have a project's name, but versions of their own.
const REPACKAGERS: [&str; 3] = ["bitnami", "truecharts", "trueforge"];

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Deployed {
    pub numbers: [u64; 3],
    /// As it is written, which may lack the `v` of its tag.
    pub version: String,
    pub file: PathBuf,
}

/// What some files say of the releases that they deploy.
#[derive(Default)]
pub struct Signs {
    releases: Vec<Sign>,
    /// The names that the files give to repackagers' chart repositories.
    foreign_repositories: Vec<String>,
    flux_instances: Vec<FluxInstance>,
}

struct Sign {
    project: &'static str,
    deployed: Deployed,
    /// The address or the name of a chart's repository.
    repository: Option<String>,
}

impl Signs {
    pub fn in_repository(files: &dyn Files, root: &Path) -> Self {
        let mut listed = files.walk(&paths::relative(root), Ignored::Skip).files;
        listed.retain(|path| source::is_manifest_name(path));
        let of_file = |path: &PathBuf| {
            let mut signs = Self::default();
            let Ok(source) = files.text(path) else { return signs };
            for document in yaml::documents(&source, &mut Findings::default()) {
                signs.collect(document.root(), path);
            }
            signs
        };
        listed.par_iter().map(of_file).reduce(Self::default, |mut all, more| {
            all.releases.extend(more.releases);
            all.foreign_repositories.extend(more.foreign_repositories);
            all.flux_instances.extend(more.flux_instances);
            all
        })
    }

    /// Of several releases the newest counts, since it knows the most fields.
    pub fn release_of(&self, project: &str) -> Option<&Deployed> {
        let is_foreign = |it: &String| is_repackager(it) || self.foreign_repositories.contains(it);
        let signs = self.releases.iter().filter(|sign| sign.project == project);
        signs.filter(|sign| !sign.repository.iter().any(is_foreign)).map(|it| &it.deployed).max()
    }

    pub fn flux_instance(&self) -> Option<&FluxInstance> {
        self.flux_instances.iter().max()
    }

    pub fn collect(&mut self, node: Node, file: &Path) {
        let mut note = |version: &str,
                        repository: Option<&str>,
                        is_it: &dyn Fn(&Project) -> bool| {
            let Some(("", numbers)) = super::git::release(version) else { return };
            for project in projects::all().filter(|project| is_it(project)) {
                self.releases.push(Sign {
                    project: &project.name,
                    deployed: Deployed { numbers, version: version.into(), file: file.to_owned() },
                    repository: repository.map(String::from),
                });
            }
        };
        if let Some((chart, version)) = chart(node) {
            let is_it = |project: &Project| project.charts.iter().any(|own| own == chart);
            note(version, chart_repository(node), &is_it);
        }
        if let Some((image, tag)) = image(node) {
            note(tag, None, &|project| project.images.iter().any(|own| ends_in(image, own)));
        }
        if let Some((repository, tag)) = address(node) {
            note(tag, None, &|project| ends_in(&project.git, &repository));
        }
        self.foreign_repositories.extend(foreign_repository(node).map(String::from));
        self.flux_instances.extend(FluxInstance::at(node, file));
        node.children().for_each(|child| self.collect(child, file));
    }
}

fn is_repackager(repository: &str) -> bool {
    REPACKAGERS.iter().any(|vendor| repository.contains(vendor))
}

/// The name of a HelmRepository, or of an entry of Helmfile's `repositories`, that is a repackager's.
fn foreign_repository(map: Node<'_>) -> Option<&str> {
    map.str_at(&["url"]).filter(|url| is_repackager(url))?;
    map.str_at(&["name"]).or(map.parent()?.str_at(&["metadata", "name"]))
}

fn chart_repository(map: Node<'_>) -> Option<&str> {
    let keys: [&[&str]; 5] =
        [&["repoURL"], &["url"], &["repo"], &["repository"], &["sourceRef", "name"]];
    let beside = keys.into_iter().find_map(|keys| map.str_at(keys));
    beside.or_else(|| Some(map.str_at(&["chart"])?.rsplit_once('/')?.0))
}

fn ends_in(path: &str, end: &str) -> bool {
    path.strip_suffix(end).is_some_and(|rest| rest.is_empty() || rest.ends_with('/'))
}

/// As Flux, Argo CD, Kustomize, Helmfile and a chart's dependencies name one.
fn chart(map: Node<'_>) -> Option<(&str, &str)> {
    let is_listed =
        map.parent().is_some_and(|it| matches!(it.key(), "helmCharts" | "dependencies"));
    let address = ["url", "repoURL"].into_iter().find_map(|key| map.str_at(&[key]));
    let name = (map.str_at(&["chart"]))
        .or(map.str_at(&["name"]).filter(|_| is_listed))
        .or(address.filter(|address| address.starts_with("oci://")))?;
    let keys: [&[&str]; 4] =
        [&["version"], &["targetRevision"], &["ref", "tag"], &["ref", "semver"]];
    Some((name.rsplit('/').next()?, keys.into_iter().find_map(|keys| map.str_at(keys))?))
}

/// A controller's image, or an entry of a kustomization's `images`.
fn image(node: Node<'_>) -> Option<(&str, &str)> {
    if let Some(tag) = node.str_at(&["newTag"]) {
        return Some((node.str_at(&["name"])?, tag));
    }
    let image = node.as_str().filter(|_| node.key() == "image" && keeps_running(node))?;
    image.split('@').next()?.rsplit_once(':')
}

/// A Job, a pipeline or an init container runs a project's image for its command-line tool.
fn keeps_running(image: Node) -> bool {
    let kind = image.ancestors().find_map(|map| map.str_at(&["kind"]));
    matches!(kind, Some("Deployment" | "StatefulSet" | "DaemonSet"))
        && image.ancestors().any(|list| list.key() == "containers")
}

/// `OWNER/NAME` and the tag, of a release's file, a remote base, or a source in git.
fn address(node: Node<'_>) -> Option<(String, &str)> {
    let text = node.as_str().filter(|text| !text.contains(char::is_whitespace))?;
    let (_, path) = text.split_once("github.com/").or(text.split_once("githubusercontent.com/"))?;
    let (path, query) = path.split_once('?').unwrap_or((path, ""));
    let steps: Vec<_> = path.split('/').collect();
    let [owner, name, rest @ ..] = steps.as_slice() else { return None };
    let beside = |keys: &[&str]| node.parent()?.str_at(keys);
    let tag = match rest {
        ["releases", "download", tag, ..] | ["refs", "tags", tag, ..] => Some(*tag),
        [tag, ..] if text.contains("githubusercontent.com/") => Some(*tag),
        _ => query.split('&').find_map(|pair| pair.strip_prefix("ref=")),
    };
    let tag = tag.or(beside(&["ref", "tag"])).or(beside(&["targetRevision"]))?;
    Some((format!("{owner}/{}", name.trim_end_matches(".git")), tag))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn found_in(text: &str) -> Vec<String> {
        let mut signs = Signs::default();
        signs.collect(yaml::document(text).root(), Path::new("a.yaml"));
        let found = projects::all().filter_map(|it| Some((&it.name, signs.release_of(&it.name)?)));
        found.map(|(name, deployed)| format!("{name} {}", deployed.version)).collect()
    }

    #[test]
    fn each_way_of_deploying_shows_its_release() {
        for text in [
            "spec: {chart: {spec: {chart: keda, version: 2.1.0}}}",
            "spec: {url: 'oci://example.com/charts/keda', ref: {tag: 2.1.0}}",
            "source: {chart: keda, targetRevision: 2.1.0}",
            "helmCharts: [{name: keda, version: 2.1.0}]",
            "{kind: Deployment, containers: [{image: 'example.com/kedacore/keda:2.1.0@sha256:00'}]}",
            "images: [{name: example.com/kedacore/keda, newTag: 2.1.0}]",
            "resources: ['https://github.com/kedacore/keda/releases/download/2.1.0/keda.yaml']",
            "resources: ['github.com/kedacore/keda//config?timeout=9&ref=2.1.0']",
            "spec: {url: 'https://github.com/kedacore/keda.git', ref: {tag: 2.1.0}}",
        ] {
            assert_eq!(found_in(text), ["keda 2.1.0"], "{text}");
        }
    }

    #[test]
    fn a_range_or_a_namesake_shows_nothing() {
        for text in [
            "spec: {chart: keda, version: '>=2.1.0'}",
            "spec: {chart: kyverno, version: 3.1.0}",
            "{kind: Deployment, containers: [{image: 'example.com/notkedacore/keda:2.1.0'}]}",
            "{kind: Job, containers: [{image: 'kedacore/keda:2.1.0'}]}",
            "{kind: Deployment, initContainers: [{image: 'kedacore/keda:2.1.0'}]}",
            "deploy: {image: 'kedacore/keda:2.1.0'}",
            "source: {repoURL: 'https://charts.bitnami.com/bitnami', chart: keda, targetRevision: 2.1.0}",
            "releases: [{chart: bitnami/keda, version: 2.1.0}]",
            "[{chart: keda, version: 2.1.0, sourceRef: {name: shop}}, \
              {metadata: {name: shop}, spec: {url: 'oci://example.com/bitnamicharts'}}]",
            "app: {name: keda, version: 2.1.0}",
        ] {
            assert_eq!(found_in(text), [""; 0], "{text}");
        }
    }
}
