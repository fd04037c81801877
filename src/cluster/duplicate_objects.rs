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
    /// The parts of its [`Identity`] and then its `apiVersion`, in one allocation with NULs between them.
    text: Box<str>,
    identity_end: usize,
    /// Of its identity. It is taken while that is at hand, and on all threads.
    hash: u64,
    name: Location,
}

impl ObjectRef {
    pub fn of(object: Node) -> Option<Self> {
        let name = object.at(&["metadata", "name"])?;
        let [group, kind, namespace, own] = Identity::parts_of(object)?;
        let api_version = object.str_at(&["apiVersion"])?;
        let text = [group, kind, namespace, own, api_version].join("\0");
        let identity_end = text.len() - api_version.len() - 1;
        Some(Self {
            hash: FixedState::default().hash_one(&text[..identity_end]),
            identity_end,
            text: text.into(),
            name: Location::new(name.source(), name.span()),
        })
    }

    fn identity(&self) -> &str {
        &self.text[..self.identity_end]
    }

    fn repeats(&self, first: &Self) -> Finding {
        let mut parts = self.identity().splitn(4, '\0');
        let [_, kind, namespace, name] = std::array::from_fn(|_| parts.next().unwrap_or_default());
        let resource = Resource {
            api_version: self.text[self.identity_end + 1..].into(),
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
            // All are in one file, so a span tells a name from the others.
            (first.name.span != object.name.span && first.identity() == object.identity())
                .then(|| object.repeats(first).help(HELP))
        });
        findings.extend(repeats.take(MAX_HELD_FINDINGS));
    }
    findings
}
