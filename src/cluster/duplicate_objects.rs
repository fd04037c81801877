//! The same object twice in one file, where the later silently replaces the earlier.

use std::hash::BuildHasher;
use std::sync::Arc;

use foldhash::HashMap;
use foldhash::quality::FixedState;

use crate::finding::{Finding, Location, MAX_HELD_FINDINGS, Resource, Rule};
use crate::object::Identity;
use crate::tree::Node;

/// An object, and where its name is written.
#[derive(Clone)]
pub struct ObjectRef {
    identity: Identity,
    /// Of `identity`. It is taken while that is at hand, and on all threads.
    hash: u64,
    api_version: Box<str>,
    name: Location,
}

impl ObjectRef {
    pub fn of(object: Node) -> Option<Self> {
        let name = object.at(&["metadata", "name"])?;
        let identity = Identity::of(object)?;
        Some(Self {
            hash: FixedState::default().hash_one(&identity),
            identity,
            api_version: object.str_at(&["apiVersion"])?.into(),
            name: Location::new(name.source(), name.span()),
        })
    }

    fn repeats(&self, first: &Self) -> Finding {
        let [_, kind, namespace, name] = self.identity.parts();
        let resource = Resource {
            api_version: self.api_version.to_string(),
            kind: kind.into(),
            namespace: (!namespace.is_empty()).then(|| namespace.into()),
            name: Some(name.into()),
        };
        let message = format!("{resource} is defined twice in this file");
        let mut finding = Finding::warning(Rule::DuplicateObject, self.name.clone(), message)
            .related(first.name.clone(), "first defined here");
        finding.path = Some("metadata.name".into());
        finding.resource = Some(resource);
        finding
    }
}

fn by_file(objects: &[ObjectRef]) -> impl Iterator<Item = &[ObjectRef]> {
    objects.chunk_by(|one, other| Arc::ptr_eq(&one.name.source, &other.name.source))
}

pub fn in_files(objects: &[ObjectRef]) -> Vec<Finding> {
    const HELP: &str = "the later one replaces the earlier; rename or remove one of them";
    let mut findings = Vec::new();
    for file in by_file(objects).filter(|file| file.len() > 1) {
        let mut first_seen = HashMap::with_capacity_and_hasher(file.len(), Default::default());
        let repeats = file.iter().filter_map(|object| {
            let first = *first_seen.entry(object.hash).or_insert(object);
            (first.name != object.name && first.identity == object.identity)
                .then(|| object.repeats(first).help(HELP))
        });
        findings.extend(repeats.take(MAX_HELD_FINDINGS));
    }
    findings
}
