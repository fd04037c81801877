//! kubeconform's path templates, and the layouts that a plain folder may have.

use std::path::PathBuf;

use crate::object::Release;
use crate::schema::openapi::KindId;

/// Tried in order below a folder that is given without a template.
const LAYOUTS: [&str; 9] = [
    "{{.Group}}/{{.ResourceKind}}_{{.ResourceAPIVersion}}.json",
    "{{.NormalizedKubernetesVersion}}-standalone{{.StrictSuffix}}/{{.ResourceKind}}{{.KindSuffix}}.json",
    "{{.NormalizedKubernetesVersion}}-local{{.StrictSuffix}}/{{.ResourceKind}}{{.KindSuffix}}.json",
    "{{.NormalizedKubernetesVersion}}/{{.ResourceKind}}{{.KindSuffix}}.json",
    "{{.ResourceKind}}_{{.Group}}_{{.ResourceAPIVersion}}.json",
    "{{.ResourceKind}}-{{.Group}}-{{.ResourceAPIVersion}}.json",
    "{{.Group}}_{{.ResourceKind}}_{{.ResourceAPIVersion}}.json",
    "{{.ResourceKind}}{{.KindSuffix}}.json",
    "{{.ResourceKind}}_{{.ResourceAPIVersion}}.json",
];
/// A target has no patch level, so the highest that is there is taken.
const HIGHEST_PATCH: u8 = 30;

pub struct Template(Vec<Part>);

enum Part {
    Text(String),
    Release,
    StrictSuffix,
    Kind,
    Version,
    Group,
    KindSuffix,
}

impl Template {
    pub fn parse(text: &str) -> Result<Self, String> {
        let (mut parts, mut rest) = (Vec::new(), text);
        while let Some((before, after)) = rest.split_once("{{") {
            let (name, after) = after.split_once("}}").ok_or("a `{{` is never closed")?;
            parts.extend([Part::Text(before.into()), Part::variable(name.trim())?]);
            rest = after;
        }
        parts.push(Part::Text(rest.into()));
        Ok(Self(parts))
    }

    /// The layouts below a folder, whose own name may be a template.
    pub fn below(folder: &str) -> Result<Vec<Self>, String> {
        let join = |layout: &&str| {
            let mut template = Self::parse(&format!("{}/", folder.trim_end_matches('/')))?;
            template.0.extend(Self::parse(layout)?.0);
            Ok(template)
        };
        LAYOUTS.iter().map(join).collect()
    }

    /// The paths that a kind's schema may have, the best first.
    pub fn paths(&self, id: &KindId, release: Release) -> Vec<PathBuf> {
        // These come from a manifest, which must not steer a read out of the folder.
        let is_name = |text: &str| {
            !text.starts_with('.')
                && text.bytes().all(|b| b.is_ascii_alphanumeric() || b"-.".contains(&b))
        };
        if ![&id.group, &id.version, &id.kind].into_iter().all(|text| is_name(text)) {
            return Vec::new();
        }
        let expand = |paths: Vec<String>, part: &Part| {
            let values = part.values(id, release);
            paths
                .iter()
                .flat_map(|path| values.iter().map(move |value| format!("{path}{value}")))
                .collect()
        };
        self.0.iter().fold(vec![String::new()], expand).into_iter().map(PathBuf::from).collect()
    }
}

impl Part {
    fn variable(name: &str) -> Result<Self, String> {
        Ok(match name {
            ".NormalizedKubernetesVersion" => Self::Release,
            ".StrictSuffix" => Self::StrictSuffix,
            ".ResourceKind" => Self::Kind,
            ".ResourceAPIVersion" => Self::Version,
            ".Group" => Self::Group,
            ".KindSuffix" => Self::KindSuffix,
            _ => {
                return Err(format!(
                    "`{name}` is not a variable; use .Group, .ResourceKind, .ResourceAPIVersion, \
                     .KindSuffix, .NormalizedKubernetesVersion or .StrictSuffix"
                ));
            }
        })
    }

    fn values(&self, id: &KindId, release: Release) -> Vec<String> {
        let KindId { group, version, kind } = id;
        match self {
            Self::Text(text) => vec![text.clone()],
            Self::Release => {
                let patches = (0..=HIGHEST_PATCH).rev().map(|patch| format!("v{release}.{patch}"));
                patches.chain(["master".into()]).collect()
            }
            Self::StrictSuffix => vec!["-strict".into(), String::new()],
            Self::Kind => vec![kind.to_lowercase()],
            Self::Version => vec![version.clone()],
            // kubeconform takes what comes before the slash, even where there is none.
            Self::Group if group.is_empty() => vec![version.clone(), "core".into()],
            Self::Group => vec![group.clone()],
            Self::KindSuffix => vec![match group.split('.').next().unwrap_or_default() {
                "" => format!("-{version}").to_lowercase(),
                label => format!("-{label}-{version}").to_lowercase(),
            }],
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn paths(template: &str, group: &str, kind: &str) -> Vec<PathBuf> {
        let id = KindId { group: group.into(), version: "v1".into(), kind: kind.into() };
        Template::parse(template).unwrap().paths(&id, Release(34))
    }

    #[test]
    fn variables_have_kubeconforms_values() {
        let template = "{{ .Group }}/{{.ResourceKind}}{{.KindSuffix}}_{{.ResourceAPIVersion}}.json";
        assert_eq!(paths(template, "", "Pod")[0], PathBuf::from("v1/pod-v1_v1.json"));
        assert_eq!(
            paths(template, "networking.k8s.io", "Ingress"),
            [PathBuf::from("networking.k8s.io/ingress-networking-v1_v1.json")]
        );
    }

    #[test]
    fn the_targets_strict_schemas_come_first() {
        let found = paths("{{.NormalizedKubernetesVersion}}{{.StrictSuffix}}", "", "Pod");
        let position =
            |path: &str| found.iter().position(|found| found.as_os_str() == path).unwrap();
        assert!(
            ["v1.34.3-strict", "v1.34.3", "v1.34.0-strict", "master"].map(position).is_sorted()
        );
    }

    #[test]
    fn a_manifest_cannot_leave_the_folder() {
        assert!(paths("s/{{.Group}}/x.json", "..", "Pod").is_empty());
        assert!(paths("s/{{.ResourceKind}}.json", "a.io", "a/../../b").is_empty());
    }
}
