//! Which release of each known project a repository deploys, by its charts, images and addresses.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use rayon::prelude::*;

use crate::catalog::projects::{self, Project};
use crate::finding::Findings;
use crate::source::{self, Files, Ignored, paths};
use crate::tree::Node;
use crate::yaml;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Deployed {
    numbers: [u64; 3],
    /// As it is written, which may lack the `v` of its tag.
    pub version: String,
    pub file: PathBuf,
}

/// By project. Of several releases the newest counts, since it knows the most fields.
pub fn releases(files: &dyn Files, root: &Path) -> BTreeMap<&'static str, Deployed> {
    let mut listed = files.walk(&paths::relative(root), Ignored::Skip).files;
    listed.retain(|path| source::is_manifest_name(path));
    let of_file = |path: &PathBuf| {
        let mut found = Vec::new();
        let Ok(source) = files.text(path) else { return found };
        for document in yaml::documents(&source, &mut Findings::default()) {
            collect(document.root(), path, &mut found);
        }
        found
    };
    let mut found: Vec<_> = listed.par_iter().flat_map_iter(of_file).collect();
    found.sort();
    found.into_iter().collect()
}

fn collect(node: Node, file: &Path, found: &mut Vec<(&'static str, Deployed)>) {
    let mut note = |version: &str, is_it: &dyn Fn(&Project) -> bool| {
        let Some(("", numbers)) = super::git::release(version) else { return };
        for project in projects::all().filter(|project| is_it(project)) {
            let deployed = Deployed { numbers, version: version.into(), file: file.to_owned() };
            found.push((&project.name, deployed));
        }
    };
    if let Some((chart, version)) = chart(node) {
        note(version, &|project| project.charts.iter().any(|own| own == chart));
    }
    if let Some((image, tag)) = image(node) {
        note(tag, &|project| project.images.iter().any(|own| ends_in(image, own)));
    }
    if let Some((repository, tag)) = address(node) {
        note(tag, &|project| ends_in(&project.git, &repository));
    }
    node.children().for_each(|child| collect(child, file, found));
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

/// A container's image, or an entry of a kustomization's `images`.
fn image(node: Node<'_>) -> Option<(&str, &str)> {
    if let Some(tag) = node.str_at(&["newTag"]) {
        return Some((node.str_at(&["name"])?, tag));
    }
    let image = node.as_str().filter(|_| node.key() == "image")?;
    image.split('@').next()?.rsplit_once(':')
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
        let mut found = Vec::new();
        collect(yaml::document(text).root(), Path::new("a.yaml"), &mut found);
        found.iter().map(|(name, deployed)| format!("{name} {}", deployed.version)).collect()
    }

    #[test]
    fn each_way_of_deploying_shows_its_release() {
        for text in [
            "spec: {chart: {spec: {chart: keda, version: 2.1.0}}}",
            "spec: {url: 'oci://example.com/charts/keda', ref: {tag: 2.1.0}}",
            "source: {chart: keda, targetRevision: 2.1.0}",
            "helmCharts: [{name: keda, version: 2.1.0}]",
            "image: example.com/kedacore/keda:2.1.0@sha256:00",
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
            "image: example.com/notkedacore/keda:2.1.0",
            "app: {name: keda, version: 2.1.0}",
        ] {
            assert_eq!(found_in(text), [""; 0], "{text}");
        }
    }
}
