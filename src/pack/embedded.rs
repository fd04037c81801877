//! The packs under `rules/`. Each is parsed only once one of its kinds is met.

use std::sync::OnceLock;

use super::format::Pack;
use super::kind_rules::{RuleSource, covers_group};
use crate::schema::KindSchema;

struct Embedded {
    groups: &'static [&'static str],
    /// The one kind that it covers, in a group that it shares with others.
    kind: Option<&'static str>,
    text: &'static str,
    pack: OnceLock<Option<Pack>>,
}

macro_rules! pack {
    ($name:literal, $groups:expr, $kind:expr) => {
        Embedded {
            groups: &$groups,
            kind: $kind,
            text: include_str!(concat!("../../rules/", $name, ".toml")),
            pack: OnceLock::new(),
        }
    };
}

static PACKS: [Embedded; 11] = [
    pack!("cert-manager", ["cert-manager.io"], None),
    pack!("cloudnative-pg", ["postgresql.cnpg.io"], None),
    pack!("config-connector", ["*.cnrm.cloud.google.com"], None),
    pack!("crossplane", ["apiextensions.crossplane.io"], None),
    pack!("external-secrets", ["external-secrets.io"], None),
    pack!("gatekeeper", ["constraints.gatekeeper.sh"], None),
    pack!("ingress-nginx", ["networking.k8s.io"], Some("Ingress")),
    pack!("istio", ["networking.istio.io", "security.istio.io"], None),
    pack!("kyverno", ["kyverno.io"], None),
    pack!(
        "openshift",
        [
            "authorization.openshift.io",
            "image.openshift.io",
            "oauth.openshift.io",
            "route.openshift.io",
            "user.openshift.io"
        ],
        None
    ),
    pack!("prometheus-operator", ["monitoring.coreos.com"], None),
];

/// The rule sets that cover a kind, in order. Every object asks, so the kind remembers them.
pub fn covering(kind: &KindSchema) -> impl Iterator<Item = RuleSource<'_>> {
    let places = kind.embedded_rules.get_or_init(|| places_of_rules(kind));
    places.iter().filter_map(|(pack, set)| {
        let pack = PACKS[*pack].parsed()?;
        Some(RuleSource { pack, set: pack.rules.get(*set).or_else(|| pack.kinds.get(&kind.kind))? })
    })
}

fn places_of_rules(kind: &KindSchema) -> Vec<(usize, usize)> {
    let mut places = Vec::new();
    for (position, embedded) in PACKS.iter().enumerate() {
        if covers_group(embedded.groups, &kind.group)
            && embedded.kind.is_none_or(|own| own == kind.kind)
            && let Some(pack) = embedded.parsed()
        {
            let sets = pack.sets_for(kind).enumerate().filter(|(_, set)| set.covers(kind));
            places.extend(sets.map(|(set, _)| (position, set)));
        }
    }
    places
}

impl Embedded {
    fn parsed(&self) -> Option<&Pack> {
        self.pack.get_or_init(|| Pack::embedded(self.text)).as_ref()
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use super::*;
    use crate::cel::engine::Program;
    use crate::source::Source;

    #[test]
    fn each_is_valid_and_covers_its_groups() {
        for embedded in &PACKS {
            let pack = Pack::read(&Arc::new(Source::new("pack.toml", embedded.text))).unwrap();
            assert_eq!(pack.groups, embedded.groups);
            for expression in pack.expressions() {
                let rule = &expression.validation;
                assert!(Program::of_rule(rule).is_ok(), "{}", rule.rule);
            }
        }
    }
}
