//! The same object twice in one file, where the later silently replaces the earlier.

use std::sync::Arc;

use foldhash::HashMap;

use crate::change::Identity;
use crate::finding::{Finding, Location, Resource, Rule};
use crate::source::{Source, Span};
use crate::yaml::Node;

/// An object, and where its name is written.
pub struct Sighting {
    identity: Identity,
    api_version: Box<str>,
    name: Span,
}

impl Sighting {
    pub fn of(object: Node) -> Option<Self> {
        let name = object.at(&["metadata", "name"]).filter(|name| !name.is_opaque())?.span();
        Some(Self {
            identity: Identity::of(object)?,
            api_version: object.str_at(&["apiVersion"])?.into(),
            name,
        })
    }

    fn resource(&self) -> Resource {
        let [_, kind, namespace, name] = self.identity.parts();
        Resource {
            api_version: self.api_version.to_string(),
            kind: kind.into(),
            namespace: Some(namespace.into()).filter(|namespace: &String| !namespace.is_empty()),
            name: Some(name.into()),
        }
    }
}

pub fn in_file(source: &Arc<Source>, sightings: Vec<Sighting>) -> Vec<Finding> {
    if sightings.len() < 2 {
        return Vec::new();
    }
    let mut first_seen = HashMap::with_capacity_and_hasher(sightings.len(), Default::default());
    let mut findings = Vec::new();
    for sighting in &sightings {
        let first = *first_seen.entry(&sighting.identity).or_insert(sighting.name);
        if first != sighting.name {
            let resource = sighting.resource();
            let message = format!("{resource} is defined twice in this file");
            let mut finding = Finding::warning(
                Rule::DuplicateObject,
                Location::new(source, sighting.name),
                message,
            )
            .related(Location::new(source, first), "first defined here")
            .help("the later one replaces the earlier; rename or remove one of them");
            (finding.path, finding.resource) = (Some("metadata.name".into()), Some(resource));
            findings.push(finding);
        }
    }
    findings
}
