//! What all packs together say of one kind.

use std::ops::Range;

use super::format::{Pack, RuleSet};
use super::path::FieldPath;
use super::{Packs, embedded};
use crate::finding::{Finding, Severity};
use crate::schema::KindSchema;
use crate::tree::Node;

#[derive(Clone, Copy)]
pub struct KindRules<'a> {
    pub packs: &'a Packs,
    pub kind: &'a KindSchema,
}

/// How surely an operator's webhook supplies a field that is missing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Filling {
    Sometimes,
    Always,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mutability {
    Immutable,
    /// It may be added or removed, but not changed.
    OnceSet,
    /// It may change, whatever the CRD's text says.
    Mutable,
}

/// What one pack says about changes to one field.
#[derive(Clone, Copy)]
pub struct Statement<'a> {
    pub path: &'a FieldPath,
    pub mutability: Mutability,
    /// Whether it describes an operator that writes to the spec, and is not a team's own rule.
    pub is_the_operators: bool,
    entry: &'a toml::Spanned<FieldPath>,
    pub author: RuleSource<'a>,
}

/// A rule set, and the pack that holds it.
#[derive(Clone, Copy)]
pub struct RuleSource<'a> {
    pub pack: &'a Pack,
    pub set: &'a RuleSet,
}

impl<'a> KindRules<'a> {
    /// The rule sets that cover the kind, from the weakest to the one that has the last word.
    pub fn sources(self) -> impl Iterator<Item = RuleSource<'a>> {
        let kind = self.kind;
        let own = self.packs.own.iter().filter(|pack| covers_group(&pack.groups, &kind.group));
        let of_own = own.flat_map(move |pack| {
            pack.sets_for(kind)
                .filter(move |set| set.covers(kind))
                .map(move |set| RuleSource { pack, set })
        });
        embedded::covering(kind).chain(of_own)
    }

    fn sets(self) -> impl Iterator<Item = &'a RuleSet> {
        self.sources().map(|author| author.set)
    }

    pub fn mutabilities(self) -> Vec<Statement<'a>> {
        let statements = self.sources().flat_map(|author| {
            let lists = [
                (&author.set.immutable, Mutability::Immutable),
                (&author.set.immutable_once_set, Mutability::OnceSet),
                (&author.set.mutable, Mutability::Mutable),
            ];
            let is_the_operators = author.pack.writes_back_unless.is_some();
            lists.into_iter().flat_map(move |(entries, mutability)| {
                entries.iter().map(move |entry| Statement {
                    path: entry.get_ref(),
                    mutability,
                    is_the_operators,
                    entry,
                    author,
                })
            })
        });
        statements.collect()
    }

    pub fn enforces_markers(self) -> bool {
        self.sets().any(|set| set.enforces_markers)
    }

    pub fn has_shallow_markers(self) -> bool {
        self.sets().any(|set| set.shallow_markers)
    }

    pub fn references_inherit_markers(self) -> bool {
        self.sets().any(|set| set.references_inherit_markers)
    }

    pub fn defaults_to_name(self, keys: &[&str]) -> bool {
        self.sets().flat_map(|set| &set.defaults_to_name).any(|path| path.is(keys))
    }

    /// Whether the live object may hold a field that its manifest, `object`, leaves out.
    pub fn may_write_back(self, object: Node, keys: &[&str]) -> bool {
        let is_annotated = |(key, value): (&String, &String)| {
            object.str_at(&["metadata", "annotations", key]) == Some(value)
        };
        let mut filled =
            self.sets().flat_map(|set| set.filled_in.iter().chain(&set.sometimes_filled_in));
        let mut exceptions =
            self.sources().filter_map(|author| author.pack.writes_back_unless.as_ref());
        filled.any(|path| path.is(keys))
            || exceptions.any(|unless| !unless.iter().any(is_annotated))
    }

    pub fn filling(self, map: Node, key: &str) -> Option<Filling> {
        let names = |paths: &[FieldPath]| paths.iter().any(|path| path.leads_to_field(map, key));
        let filling = |set: &RuleSet| match names(&set.filled_in) {
            true => Some(Filling::Always),
            false => names(&set.sometimes_filled_in).then_some(Filling::Sometimes),
        };
        self.sets().filter_map(filling).max()
    }

    pub fn filled_in_on_create(self) -> impl Iterator<Item = &'a FieldPath> {
        self.sets().flat_map(|set| &set.filled_in_on_create)
    }

    /// Whether an object within another is completed before it is applied.
    pub fn is_partial_object(self, nested: Node) -> bool {
        self.sets().flat_map(|set| &set.partial_objects).any(|path| path.leads_to(nested))
    }

    pub fn ignores_prose(self, field: Node) -> bool {
        self.sets().flat_map(|set| &set.ignore_prose).any(|path| path.leads_to(field))
    }

    pub fn also_allows(self, field: Node, value: &str) -> bool {
        let mut entries = self.sets().flat_map(|set| &set.also_allows);
        entries.any(|(path, values)| path.leads_to(field) && values.iter().any(|own| own == value))
    }

    pub fn reference_target(self, reference: Node) -> Option<&'a str> {
        let entries = self.sets().flat_map(|set| &set.reference_targets);
        entries.filter(|(path, _)| path.leads_to(reference)).last().map(|(_, kind)| kind.as_str())
    }
}

impl Statement<'_> {
    pub fn reason(self) -> String {
        match &self.author.set.reason {
            Some(reason) => reason.clone(),
            None => format!("{} forbids the change", self.author.title()),
        }
    }

    /// Gives a finding the pack's severity, and cites the pack's line.
    pub fn cite(self, finding: Finding) -> Finding {
        self.author.cite(finding, self.entry.span())
    }
}

impl<'a> RuleSource<'a> {
    pub fn title(self) -> String {
        if self.pack.name.is_empty() { "a rule pack".into() } else { self.pack.name.clone() }
    }

    pub fn severity(self) -> Severity {
        self.set.severity.or(self.pack.severity).unwrap_or(Severity::Error)
    }

    pub fn reason(self) -> Option<&'a str> {
        self.set.reason.as_deref().or(self.pack.reason.as_deref())
    }

    pub fn cite(self, mut finding: Finding, entry: Range<usize>) -> Finding {
        finding.severity = self.severity();
        finding.pack_entry = entry.start as u32;
        finding.constraint(self.pack.location(entry), "the pack sets the rule")
    }
}

impl Pack {
    /// Its rule sets for any kind, and then the one that has this kind's name.
    pub(super) fn sets_for<'a>(
        &'a self,
        kind: &KindSchema,
    ) -> impl Iterator<Item = &'a RuleSet> + use<'a> {
        self.rules.iter().chain(self.kinds.get(&kind.kind))
    }
}

impl RuleSet {
    pub(super) fn covers(&self, kind: &KindSchema) -> bool {
        let has_label =
            |wanted| kind.crd_labels.iter().any(|(key, value)| key == wanted && value != "false");
        (self.kinds.is_empty() || self.kinds.contains(&kind.kind))
            && (self.versions.is_empty() || self.versions.contains(&kind.version))
            && !self.except_kinds.contains(&kind.kind)
            && (self.crd_labels.is_empty() || self.crd_labels.iter().any(has_label))
            && covers_group(&self.groups, &kind.group)
    }
}

/// `*.example.com` covers every group below that domain, and no pattern at all covers any.
pub fn covers_group(patterns: &[impl AsRef<str>], group: &str) -> bool {
    let matches = |pattern: &str| {
        pattern.strip_prefix('*').map_or(pattern == group, |end| group.ends_with(end))
    };
    patterns.is_empty() || patterns.iter().any(|pattern| matches(pattern.as_ref()))
}
