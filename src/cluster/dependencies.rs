//! What Flux's objects name: `dependsOn`, `sourceRef` and `chartRef`.

use foldhash::{HashMap, HashSet};

use super::members::Member;
use crate::deploy::sources::BOOTSTRAP;
use crate::deploy::written::WrittenObjects;
use crate::finding::{Finding, Resource, Rule};
use crate::object::TypeMeta;
use crate::text::{code, nearest};
use crate::tree::Node;

/// Past so many findings, no similar name is looked for.
const SUGGESTED: usize = 50;
const SOURCE_REFERENCES: [&[&str]; 3] =
    [&["spec", "sourceRef"], &["spec", "chartRef"], &["spec", "chart", "spec", "sourceRef"]];

/// A kind, a namespace and a name. The namespace is empty where it is not known.
type Name<'a> = (&'a str, &'a str, &'a str);

/// The Flux objects of one cluster.
pub struct Dependencies<'a> {
    members: Vec<Member<'a>>,
    by_name: HashMap<Name<'a>, usize>,
    /// The namespaces that have a kind and a name.
    namespaces: HashMap<(&'a str, &'a str), Vec<&'a str>>,
    /// The `sourceRef` of each root Kustomization.
    of_entry_points: Vec<Node<'a>>,
    /// The names of a kind in a namespace.
    names: HashMap<(&'a str, &'a str), Vec<&'a str>>,
    written: &'a WrittenObjects,
    /// Whether an object that only another cluster has, or that is switched off, is known to be absent.
    is_whole: bool,
    /// Whether a ResourceSet or a variable may give Flux objects whose names are not known.
    has_unknown_objects: bool,
    /// The definitions of the units that are not wholly built, and so may make more.
    partial: Vec<Node<'a>>,
}

fn name_of(object: Node<'_>) -> Option<Name<'_>> {
    let namespace = object.str_at(&["metadata", "namespace"]).unwrap_or_default();
    Some((object.str_at(&["kind"])?, namespace, object.str_at(&["metadata", "name"])?))
}

/// What a reference of `object` names, unless that is not known.
fn target_of<'a>(reference: Node<'a>, object: Node<'a>) -> Option<Name<'a>> {
    let own = object.get("metadata")?.get("namespace");
    let namespace = reference.get("namespace").or(own);
    if reference.holds_opaque() || namespace.is_some_and(Node::is_opaque) {
        return None;
    }
    let kind = reference.str_at(&["kind"]).or(object.str_at(&["kind"]))?;
    Some((kind, namespace.and_then(Node::as_str).unwrap_or_default(), reference.str_at(&["name"])?))
}

fn depends_on(object: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    object.at(&["spec", "dependsOn"]).into_iter().flat_map(Node::items)
}

impl<'a> Dependencies<'a> {
    pub fn new(
        all: &[Member<'a>],
        written: &'a WrittenObjects,
        is_whole: bool,
        partial: Vec<Node<'a>>,
    ) -> Self {
        let is_of_flux =
            |member: &&Member| TypeMeta::of(member.object).group.ends_with(".fluxcd.io");
        let members: Vec<_> = all.iter().filter(is_of_flux).copied().collect();
        let (mut by_name, mut namespaces) = (HashMap::default(), HashMap::<_, Vec<_>>::default());
        let mut names = HashMap::<_, Vec<_>>::default();
        for (position, member) in members.iter().enumerate() {
            let Some(name @ (kind, namespace, own)) = name_of(member.object) else { continue };
            by_name.insert(name, position);
            names.entry((kind, namespace)).or_default().push(own);
            namespaces.entry((kind, own)).or_default().push(namespace);
        }
        let has_unknown_objects =
            all.iter().any(|member| member.object.str_at(&["kind"]) == Some("ResourceSet"))
                || members.iter().any(|member| {
                    member.object.str_at(&["metadata", "name"]).is_some_and(|it| it.contains("${"))
                });
        let roots = members.iter().filter(|member| member.is_entry_point);
        let of_entry_points =
            roots.filter_map(|member| member.object.at(&["spec", "sourceRef"])).collect();
        Self {
            members,
            of_entry_points,
            by_name,
            namespaces,
            names,
            written,
            is_whole,
            has_unknown_objects,
            partial,
        }
    }

    pub fn findings(&self) -> Vec<(Member<'a>, Finding)> {
        let mut findings = self.cycles();
        for member in &self.members {
            let sources = SOURCE_REFERENCES.iter().filter_map(|path| member.object.at(path));
            for reference in depends_on(member.object).chain(sources) {
                findings.extend(
                    self.dangling(reference, member.object, findings.len() < SUGGESTED)
                        .map(|finding| (*member, finding)),
                );
            }
        }
        findings
    }

    fn dangling(&self, reference: Node, object: Node, suggests: bool) -> Option<Finding> {
        let (kind, namespace, name) = target_of(reference, object)?;
        let is_made_by_flux = name == BOOTSTRAP
            || kind == "ExternalArtifact" && self.written.artifact(name).is_some();
        if self.by_name.contains_key(&(kind, namespace, name)) {
            return None;
        }
        let elsewhere = self.namespaces.get(&(kind, name)).map(Vec::as_slice).unwrap_or_default();
        let is_there = |own: &&str| {
            *own == namespace || own.is_empty() || namespace.is_empty() || own.contains("${")
        };
        if is_made_by_flux || elsewhere.iter().any(is_there) {
            return None;
        }
        let unapplied = self.written.nearest(
            kind,
            Some(namespace).filter(|it| !it.is_empty()),
            name,
            &object.source().path,
        );
        let is_other = |other: &&str| name_of(object) != Some((kind, namespace, other));
        let mut neighbours = Vec::new();
        if suggests {
            neighbours.extend(
                self.names.get(&(kind, namespace)).into_iter().flatten().copied().filter(is_other),
            );
            neighbours.extend(self.written.artifact_names().filter(|_| kind == "ExternalArtifact"));
            neighbours.sort_unstable();
        }
        let help = match (elsewhere.first(), unapplied, nearest(name, neighbours)) {
            (Some(other), ..) => {
                format!("one of that name is in {}; set `namespace` to that", code(other))
            }
            (_, Some(_), _) if !self.is_whole || self.is_bootstrapped(unapplied) => return None,
            (_, Some(unapplied), _) => format!(
                "{} has one, but no unit of this cluster lists it",
                unapplied.source().path.display()
            ),
            (.., Some(near)) => format!("did you mean {}?", code(near.word)),
            // A unit cannot supply its own source.
            _ if self.has_unknown_objects
                || self.partial.iter().any(|unit| name_of(*unit) != name_of(object)) =>
            {
                return None;
            }
            _ => "add it, or correct the name; Flux waits until it exists".into(),
        };
        let target = Resource {
            kind: kind.into(),
            namespace: (!namespace.is_empty()).then(|| namespace.into()),
            name: Some(name.into()),
            ..Resource::default()
        };
        let message = format!("the cluster has no {target}");
        Some(Finding::warning(Rule::BrokenReference, reference.get("name")?, message).help(help))
    }

    /// A source that starts Flux off is applied by hand.
    fn is_bootstrapped(&self, source: Option<Node>) -> bool {
        let mut references = self.of_entry_points.iter();
        source.and_then(name_of).is_some_and(|(kind, _, name)| {
            references
                .any(|it| it.str_at(&["kind"]) == Some(kind) && it.str_at(&["name"]) == Some(name))
        })
    }

    /// One finding for each entry of `dependsOn` that closes a cycle, by a depth-first search.
    fn cycles(&self) -> Vec<(Member<'a>, Finding)> {
        let (mut findings, mut seen) = (Vec::new(), HashSet::default());
        for start in 0..self.members.len() {
            if !seen.insert(start) {
                continue;
            }
            let mut chain = vec![(start, depends_on(self.members[start].object))];
            let mut depths = HashMap::from_iter([(start, 0)]);
            while let Some((position, references)) = chain.last_mut() {
                let member = self.members[*position];
                let Some(reference) = references.next() else {
                    depths.remove(position);
                    chain.pop();
                    continue;
                };
                let Some(&next) =
                    target_of(reference, member.object).and_then(|name| self.by_name.get(&name))
                else {
                    continue;
                };
                if let Some(depth) = depths.get(&next) {
                    let ring: Vec<_> = chain[*depth..]
                        .iter()
                        .map(|(position, _)| self.members[*position])
                        .collect();
                    findings.push((member, cycle(reference, &ring)));
                } else if seen.insert(next) {
                    depths.insert(next, chain.len());
                    chain.push((next, depends_on(self.members[next].object)));
                }
            }
        }
        findings
    }
}

/// `reference` leads from the last of `ring` to the first.
fn cycle(reference: Node, ring: &[Member]) -> Finding {
    const SHOWN: usize = 8;
    let round = ring.last().into_iter().chain(ring).take(SHOWN);
    let names: Vec<_> =
        round.filter_map(|member| member.object.str_at(&["metadata", "name"])).map(code).collect();
    let rest = if ring.len() >= SHOWN { " → …" } else { "" };
    let message = format!("`dependsOn` makes a cycle: {}{rest}", names.join(" → "));
    let mut finding = Finding::error(
        Rule::DependencyCycle,
        reference.get("name").unwrap_or(reference),
        message,
    )
    .help("remove one of these dependencies; each waits for the next, so none is ever applied");
    for pair in ring.windows(2).take(SHOWN) {
        let (object, next) = (pair[0].object, name_of(pair[1].object));
        if let Some(step) = depends_on(object).find(|it| target_of(*it, object) == next) {
            finding = finding.related(step.get("name").unwrap_or(step), "this is part of it");
        }
    }
    if ring.iter().any(|member| member.is_uncertain) {
        finding.downgrade("a step of the build that is left out may change this");
    }
    finding
}
