//! The same object twice: in one file, where the later silently replaces the earlier, or in one
//! kustomization, which then does not build.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use crate::deploy::kustomize::Graph;
use crate::finding::{Finding, Location, MAX_HELD_FINDINGS, Resource, Rule};
use crate::object::Identity;
use crate::source::{self, Files, Source, Span, paths};
use crate::tree::Node;

/// An object, and where its name is written.
pub struct ObjectRef {
    identity: Identity,
    api_version: Box<str>,
    name: Span,
}

impl ObjectRef {
    pub fn of(object: Node) -> Option<Self> {
        let name = object.at(&["metadata", "name"])?.span();
        Some(Self {
            identity: Identity::of(object)?,
            api_version: object.str_at(&["apiVersion"])?.into(),
            name,
        })
    }

    fn twin(&self, source: &Arc<Source>, first: Location, place: &str) -> Finding {
        let [_, kind, namespace, name] = self.identity.parts();
        let resource = Resource {
            api_version: self.api_version.to_string(),
            kind: kind.into(),
            namespace: (!namespace.is_empty()).then(|| namespace.into()),
            name: Some(name.into()),
        };
        let message = format!("{resource} is defined twice in {place}");
        let mut finding =
            Finding::warning(Rule::DuplicateObject, Location::new(source, self.name), message)
                .related(first, "first defined here");
        (finding.path, finding.resource) = (Some("metadata.name".into()), Some(resource));
        finding
    }
}

pub fn in_file(source: &Arc<Source>, sightings: &[ObjectRef]) -> Vec<Finding> {
    if sightings.len() < 2 {
        return Vec::new();
    }
    let mut first_seen = HashMap::with_capacity_and_hasher(sightings.len(), Default::default());
    let twins = sightings.iter().filter_map(|sighting| {
        let first = *first_seen.entry(&sighting.identity).or_insert(sighting.name);
        (first != sighting.name)
            .then(|| sighting.twin(source, Location::new(source, first), "this file"))
    });
    twins
        .take(MAX_HELD_FINDINGS)
        .map(|twin| twin.help("the later one replaces the earlier; rename or remove one of them"))
        .collect()
}

/// `listed` has the objects of each checked file that a kustomization lists.
pub fn in_kustomizations(
    graph: &Graph,
    listed: &[(PathBuf, Vec<ObjectRef>)],
    files: &dyn Files,
) -> Vec<Finding> {
    let by_path: HashMap<_, _> =
        listed.iter().map(|file| (paths::absolute(&file.0), file)).collect();
    let mut sources: HashMap<&Path, Option<Arc<Source>>> = HashMap::default();
    let mut reported = HashSet::default();
    let mut findings = Vec::new();
    for kustomization in graph.iter() {
        let mut first_seen = HashMap::default();
        for (path, sightings) in graph
            .unrenamed_resources(kustomization)
            .into_iter()
            .filter_map(|path| by_path.get(path))
        {
            for sighting in sightings {
                let (first_path, first) =
                    *first_seen.entry(&sighting.identity).or_insert((path, sighting.name));
                if first_path == path || !reported.insert((path, sighting.name)) {
                    continue;
                }
                let [source, first_source] = [path, first_path].map(|path| {
                    sources.entry(path).or_insert_with(|| source::read(files, path).ok()).clone()
                });
                findings.extend(source.zip(first_source).map(|(source, first_source)| {
                    let place = kustomization.source.path.display().to_string();
                    let twin = sighting.twin(&source, Location::new(&first_source, first), &place);
                    twin.help("Kustomize refuses that; rename one of them, or make it a patch")
                }));
            }
        }
    }
    findings
}
