//! The table of well-known projects, in `rules/sources.toml`.

use std::sync::LazyLock;

use serde::Deserialize;

static TABLE: LazyLock<Table> = LazyLock::new(|| {
    toml::from_str(include_str!("../../rules/sources.toml"))
        .expect("a test reads the embedded table")
});

#[derive(Deserialize)]
struct Table {
    project: Vec<Project>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Project {
    pub name: String,
    family: Option<String>,
    groups: Vec<String>,
    pub git: String,
    pub paths: Vec<String>,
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
    fn a_group_stands_for_its_subgroups() {
        assert_eq!(definers("compute.cnrm.cloud.google.com"), ["config-connector"]);
        assert_eq!(
            definers("image.toolkit.fluxcd.io"),
            ["flux-image-reflector", "flux-image-automation"]
        );
        assert!(definers("notcilium.io").is_empty());
    }
}
