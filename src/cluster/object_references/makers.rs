//! The objects for which an operator or a chart may make others.
//!
//! What is made is nearly always named after its maker, as `db-app` is after the database `db`,
//! or has its name written somewhere in the maker.

use foldhash::HashMap;

use super::inventory::ordered_secrets;
use super::reference::{Reference, items, known, namespace_of};
use crate::object::TypeMeta;
use crate::tree::Node;

const MAX_NAME_BYTES: usize = 253;
/// Annotations that have a Secret or a ConfigMap copied to other namespaces hold one of these.
const COPYING: [&str; 3] = ["reflect", "replicat", "kubed"];
/// Custom kinds that bear an application's name and make nothing.
const IDLE: [&str; 5] = [
    "ServiceMonitor",
    "PodMonitor",
    "PrometheusRule",
    "CiliumNetworkPolicy",
    "VerticalPodAutoscaler",
];

/// By a namespace, where `None` stands for any, and a name.
type Index<'a> = HashMap<(Option<&'a str>, String), Vec<Node<'a>>>;

#[derive(Default)]
pub struct Makers<'a> {
    /// By what the names of their products start or end with.
    stems: Index<'a>,
    /// By each name that they hold.
    mentions: Index<'a>,
    /// As those two, for references whose namespace is unknown.
    anywhere: HashMap<String, Vec<Node<'a>>>,
}

impl<'a> Makers<'a> {
    pub fn of(objects: &[Node<'a>]) -> Self {
        let mut makers = Self::default();
        objects.iter().for_each(|object| makers.add(*object));
        for ((_, name), objects) in makers.stems.iter().chain(&makers.mentions) {
            makers.anywhere.entry(name.clone()).or_default().extend(objects);
        }
        makers
    }

    fn add(&mut self, object: Node<'a>) {
        let name = known(object.at(&["metadata", "name"])).unwrap_or_default();
        let own = namespace_of(object);
        for claim in items(object, &["spec", "volumeClaimTemplates"]) {
            let claim = claim.str_at(&["metadata", "name"]).unwrap_or_default();
            note(&mut self.stems, own, &format!("{claim}-{name}"), object);
        }
        if is_copied(object) {
            let ordered = ordered_secrets(object).unwrap_or_default();
            for name in ordered.into_iter().filter_map(Node::as_str).chain([name]) {
                note(&mut self.mentions, None, name, object);
            }
        }
        if !may_make_others(object) {
            return;
        }
        let elsewhere =
            object.at(&["spec", "targetNamespace"]).or(object.at(&["spec", "destination"]));
        let namespace = elsewhere.map_or(own, |it| known(it.get("namespace").or(Some(it))));
        let stems = [
            &["releaseName"][..],
            &["values", "fullnameOverride"],
            &["source", "helm", "releaseName"],
        ];
        let stems = stems.into_iter().filter_map(|keys| known(object.get("spec")?.at(keys)));
        stems.chain([name]).for_each(|stem| note(&mut self.stems, namespace, stem, object));
        let mut pending: Vec<_> = object.fields().filter(|it| it.key() != "metadata").collect();
        while let Some(node) = pending.pop() {
            pending.extend(node.children());
            if let Some(text) = node.as_str().filter(|text| text.len() <= MAX_NAME_BYTES) {
                note(&mut self.mentions, namespace, text, object);
            }
        }
    }

    pub fn of_target(&self, reference: &Reference<'a>) -> impl Iterator<Item = Node<'a>> {
        let name = reference.name;
        let cuts = name.match_indices('-').take(MAX_NAME_BYTES);
        let stems = cuts.flat_map(|(dash, _)| [&name[..dash], &name[dash + 1..]]).chain([name]);
        let keys = stems.map(|stem| (&self.stems, stem)).chain([(&self.mentions, name)]);
        let mut found = Vec::new();
        for (index, key) in keys {
            match reference.namespace {
                None => found.extend(self.anywhere.get(key)),
                own => found
                    .extend([own, None].into_iter().filter_map(|it| index.get(&(it, key.into())))),
            }
        }
        found.into_iter().flatten().copied()
    }
}

fn note<'a>(index: &mut Index<'a>, namespace: Option<&'a str>, name: &str, maker: Node<'a>) {
    let makers = index.entry((namespace, name.into())).or_default();
    if makers.last().is_none_or(|last| !super::is_same(*last, maker)) {
        makers.push(maker);
    }
}

fn is_copied(object: Node) -> bool {
    let places: [&[&str]; 4] = [
        &["metadata", "annotations"],
        &["spec", "secretTemplate", "annotations"],
        &["spec", "template", "metadata", "annotations"],
        &["spec", "target", "template", "metadata", "annotations"],
    ];
    let mut annotations =
        places.into_iter().filter_map(|keys| object.at(keys)).flat_map(Node::fields);
    annotations.any(|it| COPYING.iter().any(|word| it.key().contains(word)))
}

fn may_make_others(object: Node) -> bool {
    let TypeMeta { group, kind, .. } = TypeMeta::of(object);
    match (group, kind) {
        ("helm.toolkit.fluxcd.io", _) | (_, "Gateway") => true,
        // What any other Application builds is among the objects.
        ("argoproj.io", "Application") => {
            let mut sources = object
                .at(&["spec", "source"])
                .into_iter()
                .chain(items(object, &["spec", "sources"]));
            sources.any(|it| ["chart", "helm", "plugin"].iter().any(|key| it.get(key).is_some()))
        }
        _ if !group.contains('.')
            || group.ends_with(".k8s.io")
            || group.ends_with(".fluxcd.io") =>
        {
            false
        }
        // The inventory knows exactly what those that order a Secret make.
        _ => !IDLE.contains(&kind) && ordered_secrets(object).is_none(),
    }
}
