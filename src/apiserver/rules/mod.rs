//! The vocabulary in which the server's rules are written.
//!
//! A rule passes a field that is left out, unless its name says `required`. Most also pass `""`,
//! which Go cannot tell from that; those named `_if_set` are for pointers and items, where it can.

mod addresses;
mod names;
mod pair;
mod relations;

pub use pair::Pair;

use std::fmt::Display;
use std::hash::Hash;
use std::ops::RangeInclusive;

use foldhash::{HashMap, HashSet};

use super::Cluster;
use crate::finding::{Finding, Findings, Place, Rule, Severity, replace_value};
use crate::object::{Field, Release};
use crate::text::{code, listed, nearest, quoted};
use crate::tree::Node;

/// Above this many items, an index finds repeats sooner than a search.
const SEARCHED_ITEMS: usize = 8;

/// Applies rules to fields, and keeps what they find.
pub struct Rules<'r> {
    pub release: Release,
    pub(super) cluster: Cluster<'r>,
    pub(super) findings: &'r mut Findings,
}

impl<'r> Rules<'r> {
    pub fn new(cluster: Cluster<'r>, findings: &'r mut Findings) -> Self {
        Self { release: cluster.release, cluster, findings }
    }

    /// Whether the target is 1.`minor` or later.
    pub fn since(&self, minor: u8) -> bool {
        self.release.since(minor)
    }

    /// Keeps a finding. Rules under one absent parent all name that parent, which is kept once.
    #[cold]
    pub fn push(&mut self, finding: Finding) {
        let is_same = |last: &Finding| last.key() == finding.key() && last.path == finding.path;
        if !self.findings.last().is_some_and(is_same) {
            self.findings.push(finding);
        }
    }

    /// Applies rules, and says whether they found nothing. What depends on a faulty value is then
    /// left unjudged, so that one mistake gives one finding.
    pub fn passes(&mut self, apply: impl FnOnce(&mut Self)) -> bool {
        let before = self.findings.error_count();
        apply(self);
        self.findings.error_count() == before
    }

    /// Applies rules that not every cluster enforces.
    pub fn as_warnings(&mut self, apply: impl FnOnce(&mut Rules)) {
        for mut finding in self.apart(apply) {
            finding.severity = finding.severity.min(Severity::Warning);
            self.push(finding);
        }
    }

    /// Applies rules that the server enforces from 1.`minor`, and that give warnings before it.
    pub fn refused_since(&mut self, minor: u8, apply: impl FnOnce(&mut Rules)) {
        let (release, earlier) = (self.release, Release(minor - 1));
        for mut finding in self.apart(apply) {
            let is_error = finding.severity == Severity::Error;
            if is_error && !release.since(minor) {
                finding.downgrade(format!("Kubernetes refuses this from 1.{minor}"));
            } else if is_error && !self.cluster.release_is_explicit {
                finding.notes.push(format!(
                    "checked against {release}; {earlier} accepts this, so pass \
                     --kubernetes-version for an older cluster"
                ));
            }
            self.push(finding);
        }
    }

    /// Applies rules, of which those that forbid one of these fields or its value give only a warning.
    pub fn tolerating(&mut self, fields: &[Field], reason: &str, apply: impl FnOnce(&mut Rules)) {
        let places: HashSet<_> = fields.iter().map(|field| Place::from(*field).location).collect();
        for mut finding in self.apart(apply) {
            let forbidding = [
                Rule::ForbiddenField,
                Rule::ConflictingFields,
                Rule::InvalidFormat,
                Rule::InvalidValue,
            ];
            if forbidding.contains(&finding.rule) && places.contains(&finding.location) {
                finding.downgrade(reason);
            }
            self.push(finding);
        }
    }

    /// What some rules find, for the caller to grade.
    fn apart(&self, apply: impl FnOnce(&mut Rules)) -> Findings {
        let mut findings = Findings::default();
        apply(&mut Rules { findings: &mut findings, ..*self });
        findings
    }

    /// "`key` {demand}, but is {value}", where `demand` starts with "must".
    #[cold]
    #[track_caller]
    pub fn invalid(&mut self, field: Field, demand: impl Display) {
        self.push(Self::unmet(Rule::InvalidValue, field, demand));
    }

    /// The finding of [`Self::invalid`], for the caller to add to.
    #[track_caller]
    pub fn unmet(rule: Rule, field: Field, demand: impl Display) -> Finding {
        let message = match field.node() {
            Some(node) if !node.is_map() && !node.is_list() && !node.is_secret() => {
                format!("{} {demand}, but is {}", field.name(), field.show())
            }
            _ => format!("{} {demand}", field.name()),
        };
        Finding::error(rule, field, message)
    }

    /// Reports a field that is left out, `""` or `[]`, and says whether it is there.
    #[inline]
    pub fn required(&mut self, field: Field) -> bool {
        let is_filled = field.is_filled();
        if !is_filled {
            self.push(Self::missing(field));
        }
        is_filled
    }

    pub fn all_required(&mut self, parent: Field, keys: &[&'static str]) {
        for key in keys {
            self.required(parent.get(key));
        }
    }

    /// The finding of [`Self::required`], for the caller to add to.
    #[cold]
    pub fn missing(field: Field) -> Finding {
        let name = field.name();
        if let Some(parent) = field.parent().filter(|parent| parent.is_null()) {
            let message = format!("{} must not be empty", parent.name());
            return Finding::error(Rule::MissingField, parent, message)
                .help(format!("it needs at least {name}"));
        }
        let (message, help) = match field.parent() {
            Some(parent) if !field.is_written() => (
                format!("{} lacks the required field {name}", parent.name()),
                format!("add {name}"),
            ),
            _ => (format!("{name} must not be empty"), format!("give {name} a value")),
        };
        Finding::error(Rule::MissingField, field, message).help(help)
    }

    /// Reports `field` as missing because of what `cause` holds.
    pub fn required_by(&mut self, field: Field, cause: Field) {
        if !field.is_filled() && !cause.is_unknown() {
            let mut finding = Self::missing(field);
            finding.message = format!("{} is required when {}", field.name(), state_of(cause));
            self.push(with_cause(finding, cause, "this requires it"));
        }
    }

    /// Reports a filled field. `reason` ends the sentence "`key` cannot be set …".
    #[track_caller]
    pub fn forbidden(&mut self, field: Field, reason: impl Display) {
        if field.is_filled() {
            self.push(Self::refused(field, reason));
        }
    }

    /// Reports a filled `field` that what `cause` holds rules out.
    pub fn forbidden_by(&mut self, field: Field, cause: Field) {
        if field.is_filled() && !cause.is_unknown() {
            let mut finding = Self::refused(field, format_args!("when {}", state_of(cause)));
            let verb = if cause.is_set() { "change" } else { "set" };
            finding.help = Some(format!("remove {}, or {verb} {}", field.name(), cause.name()));
            self.push(with_cause(finding, cause, "this rules it out"));
        }
    }

    /// The finding of [`Self::forbidden`], for the caller to add to.
    #[cold]
    #[track_caller]
    pub fn refused(field: Field, reason: impl Display) -> Finding {
        let message = format!("{} cannot be set {reason}", field.name());
        Finding::error(Rule::ForbiddenField, field, message)
            .help(format!("remove {}", field.name()))
    }

    #[inline]
    pub fn one_of(&mut self, field: Field, allowed: &[&str]) {
        if !field.str().is_empty() {
            self.one_of_if_set(field, allowed);
        }
    }

    pub fn one_of_if_set(&mut self, field: Field, allowed: &[&str]) {
        if let Some(node) = field.node()
            && !allowed.contains(&field.str())
        {
            self.push(unlisted(node, allowed));
        }
    }

    pub fn required_one_of(&mut self, field: Field, allowed: &[&str]) {
        if field.is_filled() || allowed.contains(&"") {
            self.one_of(field, allowed);
        } else if field.is_written() || !field.lacks_parent() {
            self.push(Self::missing(field).help(format!(
                "set {} to {}",
                field.name(),
                choices(allowed)
            )));
        } else {
            self.push(Self::missing(field));
        }
    }

    /// Judges each item of a list as [`Self::one_of_if_set`] does.
    pub fn each_one_of(&mut self, list: Field, allowed: &[&str]) {
        list.items().for_each(|item| self.required_one_of(item, allowed));
    }

    /// Judges an integer that is set, be it zero.
    #[inline]
    pub fn range(&mut self, field: Field, range: RangeInclusive<i64>) {
        if field.int().is_some_and(|value| !range.contains(&value)) {
            let demand = match range.into_inner() {
                (0, i64::MAX) => "must not be negative".into(),
                (least, i64::MAX) => format!("must be at least {least}"),
                (least, most) => format!("must be from {least} to {most}"),
            };
            self.push(Self::unmet(Rule::OutOfRange, field, demand));
        }
    }

    pub fn non_negative(&mut self, field: Field) {
        self.range(field, 0..=i64::MAX);
    }

    pub fn positive(&mut self, field: Field) {
        self.range(field, 1..=i64::MAX);
    }

    /// A port's number. Zero is refused.
    pub fn port(&mut self, field: Field) {
        self.range(field, 1..=65535);
    }

    pub fn required_port(&mut self, field: Field) {
        self.required(field);
        self.port(field);
    }

    /// A count that is not negative, or a percentage up to 100. Gives the number of either.
    pub fn count_or_percent(&mut self, field: Field) -> Option<i64> {
        let Some(text) = field.node()?.as_str() else {
            self.non_negative(field);
            return field.int();
        };
        let digits = text.strip_suffix('%').filter(|digits| {
            !digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit())
        });
        let percent = digits.map(|digits| digits.parse().unwrap_or(i64::MAX));
        if digits.is_none() {
            self.invalid(field, "must be a number without quotes, or a percentage such as \"25%\"");
        } else if percent.is_some_and(|percent| percent > 100) {
            self.push(Self::unmet(Rule::OutOfRange, field, "must be at most 100%"));
        }
        percent
    }

    /// Limits a list's items or a map's entries.
    pub fn max_items(&mut self, field: Field, limit: usize) {
        if field.len() > limit {
            let message =
                format!("{} has {} entries, and the limit is {limit}", field.name(), field.len());
            self.push(Finding::error(Rule::LimitExceeded, field, message));
        }
    }

    pub fn max_bytes(&mut self, field: Field, limit: usize) {
        self.total_bytes(field, field.str().len(), limit);
    }

    /// Limits a size that the caller has added up.
    pub fn total_bytes(&mut self, field: Field, bytes: usize, limit: usize) {
        if bytes > limit {
            let message = format!("{} holds {bytes} bytes, and the limit is {limit}", field.name());
            self.push(Finding::error(Rule::LimitExceeded, field, message));
        }
    }

    /// Reports each of `keys` that is filled beside an earlier one, and gives the first.
    pub fn at_most_one<'a>(&mut self, parent: Field<'a>, keys: &[&str]) -> Option<Field<'a>> {
        let mut set =
            parent.entries().filter(|(key, field)| field.is_filled() && keys.contains(key));
        let (_, first) = set.next()?;
        for (_, other) in set {
            let message =
                format!("{} sets both {} and {}", parent.name(), first.name(), other.name());
            self.push(
                Finding::error(Rule::ConflictingFields, other, message)
                    .related(first, "the other is set here")
                    .help("keep one of the two"),
            );
        }
        Some(first)
    }

    pub fn exactly_one<'a>(&mut self, parent: Field<'a>, keys: &[&str]) -> Option<Field<'a>> {
        let first = self.at_most_one(parent, keys);
        if first.is_none() {
            self.at_least_one(parent, keys);
        }
        first
    }

    pub fn at_least_one(&mut self, parent: Field, keys: &[&str]) {
        if !parent.is_written() {
            self.push(Self::missing(parent));
        } else if !parent
            .entries()
            .any(|(key, field)| (field.is_filled() || field.is_unknown()) && keys.contains(&key))
        {
            let message = format!(
                "{} needs {}",
                parent.name(),
                listed(keys.iter().map(|key| code(key)), "or")
            );
            self.push(Finding::error(Rule::MissingField, parent, message));
        }
    }

    /// Reports each field whose text an earlier one has. Empty ones are passed over.
    pub fn unique<'a>(&mut self, fields: impl Iterator<Item = Field<'a>> + Clone) {
        let keyed =
            fields.filter(|field| !field.str().is_empty()).map(|field| (field.str(), field));
        for_each_repeat(keyed, |again, first| {
            let message = format!("{} repeats {}", again.name(), again.show());
            self.push(repeat(again, first, message));
        });
    }

    /// [`Self::unique`] for one field of each item in a list.
    pub fn unique_field(&mut self, list: Field, key: &'static str) {
        if list.len() > 1 {
            self.unique(list.items().map(|item| item.get(key)));
        }
    }

    /// Reports each field whose key an earlier one has. `what` names the key: "port and protocol".
    pub fn unique_by<'a, K: Hash + Eq>(
        &mut self,
        keyed: impl Iterator<Item = (K, Field<'a>)> + Clone,
        what: &str,
    ) {
        for_each_repeat(keyed, |again, first| {
            if !again.is_unknown() && !first.is_unknown() {
                let message = format!("{} repeats the {what} of an earlier item", again.name());
                self.push(repeat(again, first, message));
            }
        });
    }
}

/// Calls `report` with each repeat and the first of its kind.
pub fn for_each_repeat<'a, K: Hash + Eq>(
    keyed: impl Iterator<Item = (K, Field<'a>)> + Clone,
    mut report: impl FnMut(Field<'a>, Field<'a>),
) {
    if keyed.size_hint().1.is_some_and(|most| most <= SEARCHED_ITEMS) {
        for (index, (key, field)) in keyed.clone().enumerate().skip(1) {
            if let Some((_, first)) = keyed.clone().take(index).find(|(other, _)| *other == key) {
                report(field, first);
            }
        }
    } else {
        let mut seen = HashMap::default();
        for (index, (key, field)) in keyed.enumerate() {
            let (first_index, first) = *seen.entry(key).or_insert((index, field));
            if first_index != index {
                report(field, first);
            }
        }
    }
}

#[track_caller]
fn repeat(again: Field, first: Field, message: String) -> Finding {
    Finding::error(Rule::DuplicateItem, again, message)
        .related(first, "first used here")
        .help("change or remove one of the two")
}

fn state_of(cause: Field) -> String {
    match cause.node() {
        Some(node) if node.is_map() || node.is_list() => format!("{} is set", cause.name()),
        _ => format!("{} is {}", cause.name(), cause.show()),
    }
}

fn with_cause(finding: Finding, cause: Field, label: &str) -> Finding {
    if cause.is_set() { finding.related(cause, label) } else { finding }
}

fn choices(allowed: &[&str]) -> String {
    listed(allowed.iter().filter(|word| !word.is_empty()).map(|word| quoted(word)), "or")
}

#[cold]
fn unlisted(node: Node, allowed: &[&str]) -> Finding {
    let message = format!("{} must be {}, but is {}", node.name(), choices(allowed), node.show());
    let finding = Finding::error(Rule::InvalidEnumValue, node, message);
    let text = node.as_str().unwrap_or_default();
    let words = allowed.iter().copied().filter(|word| word.starts_with(char::is_alphabetic));
    let Some(meant) = nearest(text, words) else { return finding };
    let fix = replace_value(node, meant.word.into(), meant.is_only);
    finding.help(format!("did you mean {}?", quoted(meant.word))).fix(fix)
}
