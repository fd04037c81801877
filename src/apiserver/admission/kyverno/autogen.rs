//! Autogen: a rule for Pods is repeated for the workloads that make them, with its paths rewritten.
//!
//! Upstream: pkg/autogen/v1 and pkg/cel/autogen.

use super::matching::{Filter, Match};
use crate::apiserver::kind::Kind;
use crate::apiserver::stored::Changes;
use crate::object::Field;
use crate::tree::{Document, Node};

const ANNOTATION: &str = "pod-policies.kyverno.io/autogen-controllers";

/// The workloads whose templates lie at one path, each with its group and its resource.
pub struct Workloads {
    pub path: &'static [&'static str],
    pub kinds: &'static [(&'static str, &'static str, &'static str)],
    /// What goes before the name of a rule that is made for them.
    pub prefix: &'static str,
}

pub const WORKLOADS: [Workloads; 2] = [
    Workloads {
        path: &["spec", "template"],
        kinds: &[
            ("DaemonSet", "apps", "daemonsets"),
            ("Deployment", "apps", "deployments"),
            ("Job", "batch", "jobs"),
            ("ReplicaSet", "apps", "replicasets"),
            ("ReplicationController", "", "replicationcontrollers"),
            ("StatefulSet", "apps", "statefulsets"),
        ],
        prefix: "autogen-",
    },
    Workloads {
        path: &["spec", "jobTemplate", "spec", "template"],
        kinds: &[("CronJob", "batch", "cronjobs")],
        prefix: "autogen-cronjob-",
    },
];

impl Workloads {
    pub fn includes(&self, kind: &Kind) -> bool {
        kind.template_path() == Some(self.path)
    }

    /// A copy in which each expression reads the template where it read the Pod. It is done to the
    /// text, as in Kyverno. `prefix` is what the variables `object` and `oldObject` are found under.
    pub fn rewrite(&self, original: Node, prefix: &str) -> Document {
        let mut replacements = Vec::new();
        for (part, variable) in ["spec", "metadata"]
            .into_iter()
            .flat_map(|part| [(part, "object"), (part, "oldObject")])
        {
            replacements.push((
                format!("{prefix}{variable}.{part}"),
                format!("{prefix}{variable}.{}.{part}", self.path.join(".")),
            ));
        }
        let mut copy = original.to_document();
        Changes::make(&mut copy, |root, changes| replace_below(root, &replacements, changes));
        copy
    }
}

fn replace_below(node: Node, replacements: &[(String, String)], changes: &mut Changes) {
    if let Some(text) = node.as_str().filter(|text| text.contains("bject.")) {
        let replaced =
            replacements.iter().fold(text.to_owned(), |text, (old, new)| text.replace(old, new));
        changes.set(node, &[], replaced);
    }
    node.children().for_each(|child| replace_below(child, replacements, changes));
}

/// The kinds that a ClusterPolicy's rules are repeated for. One rule that names objects, or other
/// kinds beside Pod, turns autogen off for all.
pub fn controllers(policy: Node) -> Vec<&'static str> {
    let is_particular = |filter: &Filter| {
        let is_mixed = filter.kinds.len() > 1 && filter.kinds.iter().any(|kind| kind.name == "Pod");
        is_mixed
            || !filter.names.is_empty()
            || filter.selector.is_some()
            || !filter.annotations.is_empty()
    };
    let turns_it_off = |rule: Field| {
        let mutations =
            std::iter::once(rule.get("mutate")).chain(rule.at(&["mutate", "foreach"]).items());
        rule.get("generate").len() > 0
            || mutations.into_iter().any(|mutation| mutation.get("patchesJson6902").is_filled())
            || rule
                .fields(["match", "exclude"])
                .into_iter()
                .any(|it| Match::read(it).filters.iter().any(is_particular))
    };
    if Field::from(policy).at(&["spec", "rules"]).items().any(turns_it_off) {
        return Vec::new();
    }
    let wanted = policy.str_at(&["metadata", "annotations", ANNOTATION]).filter(|it| *it != "all");
    let kinds = WORKLOADS.iter().flat_map(|workloads| workloads.kinds).map(|(kind, ..)| *kind);
    kinds
        .filter(|kind| wanted.is_none_or(|wanted| wanted.split(',').any(|it| it == *kind)))
        .collect()
}
