//! The table of well-known projects, in `rules/sources.toml`.

use std::collections::BTreeMap;
use std::sync::{Arc, LazyLock};

use serde::Deserialize;

use crate::finding::Findings;
use crate::source::Source;
use crate::tree::{Document, Edit, Node};
use crate::yaml;

static TABLE: LazyLock<Table> = LazyLock::new(|| {
    toml::from_str(include_str!("../../rules/sources.toml"))
        .expect("a test reads the embedded table")
});

#[derive(Deserialize)]
struct Table {
    project: Vec<Project>,
}

/// The head of `rules/sources.toml` describes each key.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Project {
    pub name: String,
    pub family: Option<String>,
    groups: Vec<String>,
    kinds: BTreeMap<String, Vec<String>>,
    pub shares_groups: bool,
    pub replaces: Option<String>,
    pub git: String,
    pub branch: Option<String>,
    pub ref_prefix: String,
    pub charts: Vec<String>,
    pub images: Vec<String>,
    pub paths: Vec<String>,
    before: Option<Earlier>,
    pub skip: Vec<String>,
    pub kustomize: bool,
    pub openapi: Option<String>,
    pub aggregated: Vec<Aggregated>,
    widen: Vec<Widening>,
}

/// Where the releases before some release keep the CRDs that they install.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Earlier {
    release: [u64; 3],
    paths: Vec<String>,
}

/// The kinds of one API group that are no CRDs.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Aggregated {
    pub group: String,
    /// What their definitions' names start with. It ends in the version.
    pub package: String,
    pub namespaced: Vec<String>,
    pub cluster: Vec<String>,
}

/// Values that an installer adds to a field's `enum`, on top of the project's own.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Widening {
    kind: String,
    field: String,
    values: Vec<String>,
}

impl Project {
    pub fn paths_in(&self, release: Option<[u64; 3]>) -> &[String] {
        match self.before.as_ref().zip(release) {
            Some((earlier, release)) if release < earlier.release => &earlier.paths,
            _ => &self.paths,
        }
    }

    /// A CRD's text with the values that installers add, if there are any.
    pub fn widened(&self, kind: &str, text: &str) -> Option<String> {
        let widening = self.widen.iter().find(|widening| widening.kind == kind)?;
        let source = Arc::new(Source::new("", text));
        let mut crd = yaml::parse(&source, source.whole(), &mut Findings::default())?;
        let versions = crd.root().at(&["spec", "versions"])?.items();
        let lists = versions.filter_map(|version| widening.list_in(version));
        let edits = lists.flat_map(|list| {
            let is_new =
                move |value: &&String| list.items().all(|item| item.as_str() != Some(value));
            let added = widening.values.iter().filter(is_new);
            added.map(move |value| {
                let item = Document::supplied(&value.as_str().into());
                Edit::InsertAt(list.id(), usize::MAX, item.root().to_subtree())
            })
        });
        let edits = edits.collect();
        crd.apply(edits);
        Some(crd.root().to_yaml())
    }
}

impl Widening {
    fn list_in<'a>(&self, version: Node<'a>) -> Option<Node<'a>> {
        let root = version.at(&["schema", "openAPIV3Schema"])?;
        let field = self.field.split('.').try_fold(root, |schema, key| {
            schema.get("items").unwrap_or(schema).at(&["properties", key])
        });
        field?.get("enum")
    }
}

pub fn all() -> impl Iterator<Item = &'static Project> {
    TABLE.project.iter()
}

/// Every kind of a group, where the table lists them.
pub fn kinds_in(group: &str) -> impl Iterator<Item = &'static str> {
    all().filter_map(move |project| project.kinds.get(group)).flatten().map(String::as_str)
}

pub fn knows_group(group: &str) -> bool {
    !defining(group).is_empty()
}

/// The project of this name, or the members of this family.
pub fn named(name: &str) -> Vec<&'static Project> {
    TABLE
        .project
        .iter()
        .filter(|project| project.name == name || project.family.as_deref() == Some(name))
        .collect()
}

pub fn names() -> impl Iterator<Item = &'static str> {
    TABLE
        .project
        .iter()
        .flat_map(|project| project.family.as_deref().into_iter().chain([project.name.as_str()]))
}

/// The projects that define kinds in an API group.
pub fn defining(group: &str) -> Vec<&'static Project> {
    let closeness = |project: &Project| {
        let covers = |known: &&String| {
            group
                .strip_suffix(known.as_str())
                .is_some_and(|rest| rest.is_empty() || rest.ends_with('.'))
        };
        project.groups.iter().filter(covers).map(String::len).max()
    };
    let closest = TABLE.project.iter().filter_map(closeness).max();
    TABLE
        .project
        .iter()
        .filter(|project| closest.is_some() && closeness(project) == closest)
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn definers(group: &str) -> Vec<&'static str> {
        defining(group).iter().map(|project| project.name.as_str()).collect()
    }

    #[test]
    fn an_installer_s_values_are_added_once() {
        let crd = "spec: {versions: [{schema: {openAPIV3Schema: {properties: {spec: {properties: \
            {eventSources: {items: {properties: {kind: {enum: [Bucket, ResourceSet]}}}}}}}}}}]}";
        let project = named("flux-notification")[0];
        let widened = project.widened("Alert", crd).unwrap();
        let values = widened.lines().filter_map(|line| line.trim().strip_prefix("- "));
        assert_eq!(
            values.skip(1).collect::<Vec<_>>(),
            ["Bucket", "ResourceSet", "FluxInstance", "ResourceSetInputProvider"]
        );
        assert_eq!(project.widened("Provider", crd), None);
    }

    #[test]
    fn each_project_can_be_fetched() {
        for project in all() {
            assert!(project.git.starts_with("https://"), "{}", project.name);
            assert!(!project.groups.is_empty() && !project.paths.is_empty(), "{}", project.name);
            assert!(project.openapi.iter().all(|file| project.paths.contains(file)));
        }
    }

    #[test]
    fn a_group_stands_for_its_subgroups() {
        assert_eq!(definers("compute.cnrm.cloud.google.com"), ["config-connector"]);
        assert_eq!(
            definers("image.toolkit.fluxcd.io"),
            ["flux-image-reflector", "flux-image-automation"]
        );
        assert!(definers("notcilium.io").is_empty());
    }
}
