//! The packs under `rules/`. Each is parsed only once one of its kinds is met.

use std::sync::OnceLock;

use memchr::memmem;

use super::format::{Pack, RuleSet};
use super::kind_rules::{RuleSource, covers_group};
use crate::schema::KindSchema;

/// A pack with many kinds ends in this table, with rows such as `Kind.immutable = […]`. A run needs
/// few of them, so each kind's rows are parsed apart.
const TABLE_OF_KINDS: &str = "\n[kinds]\n";

struct Embedded {
    groups: &'static [&'static str],
    /// The one kind that it covers, in a group that it shares with others.
    kind: Option<&'static str>,
    text: &'static str,
    /// The pack without its table of kinds, and that table.
    pack: OnceLock<Option<(Pack, &'static str)>>,
}

/// The rule sets that cover a kind.
#[derive(Default)]
struct Covering {
    shared: Vec<RuleSource<'static>>,
    of_table: Vec<(&'static Pack, RuleSet)>,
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
    let found = kind.embedded_rules.get_or_init(|| Box::new(Covering::of(kind)));
    let Covering { shared, of_table } = found.downcast_ref().expect("nothing else is put there");
    shared.iter().copied().chain(of_table.iter().map(|(pack, set)| RuleSource { pack, set }))
}

impl Covering {
    fn of(kind: &KindSchema) -> Self {
        let mut found = Self::default();
        for embedded in &PACKS {
            if covers_group(embedded.groups, &kind.group)
                && embedded.kind.is_none_or(|own| own == kind.kind)
                && let Some((pack, table)) = embedded.parsed()
            {
                let sets = pack.sets_for(kind).filter(|set| set.covers(kind));
                found.shared.extend(sets.map(|set| RuleSource { pack, set }));
                let own = set_in_table(table, &kind.kind).filter(|set| set.covers(kind));
                found.of_table.extend(own.map(|set| (pack, set)));
            }
        }
        found
    }
}

impl Embedded {
    fn parsed(&self) -> Option<&(Pack, &'static str)> {
        let parse = || {
            let start = memmem::find(self.text.as_bytes(), TABLE_OF_KINDS.as_bytes());
            let (rules, table) = self.text.split_at(start.unwrap_or(self.text.len()));
            Some((Pack::embedded(rules)?, table))
        };
        self.pack.get_or_init(parse).as_ref()
    }
}

fn set_in_table(table: &str, kind: &str) -> Option<RuleSet> {
    let mut rows = Vec::new();
    for start in memmem::find_iter(table.as_bytes(), &format!("\n{kind}.")) {
        let mut lines = table[start + 1..].lines();
        rows.extend(lines.next());
        rows.extend(lines.take_while(|line| line.starts_with([' ', ']'])));
    }
    rows.first()?;
    Pack::embedded(&format!("{TABLE_OF_KINDS}{}", rows.join("\n")))?.kinds.remove(kind)
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use super::*;
    use crate::cel::engine::Program;
    use crate::source::Source;

    #[test]
    fn the_rows_of_a_kind_say_what_the_whole_pack_says_of_it() {
        let spans = regex::Regex::new(r"\d+\.\.\d+").unwrap();
        let shown = |set: &RuleSet| spans.replace_all(&format!("{set:?}"), "").into_owned();
        for embedded in &PACKS {
            let whole = Pack::embedded(embedded.text).unwrap();
            let (pack, table) = embedded.parsed().unwrap();
            assert_eq!(pack.rules.len(), whole.rules.len());
            for (kind, set) in &whole.kinds {
                let apart = set_in_table(table, kind);
                assert_eq!(pack.kinds.get(kind).xor(apart.as_ref()).map(shown), Some(shown(set)));
            }
        }
    }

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
