//! The generators that combine the rows of others.
//!
//! Upstream: applicationset/generators/matrix.go and merge.go in Argo CD.

use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use super::Expander;
use super::generators::Nesting;
use super::render::Target;
use super::row::{Certainty, MAY_NOT_EXIST, Row, flat_parameter};
use crate::deploy::Reason;
use crate::deploy::argocd::setting::items;
use crate::finding::{Finding, Location, Rule};
use crate::go::template::{Map, Value};
use crate::text::{code, listed};
use crate::tree::Node;

/// A row's values for the merge keys. `None` is unknown.
type Key = Vec<Option<String>>;

impl Expander<'_> {
    fn child_rows(&mut self, entry: Node, nesting: Nesting) -> Vec<Row> {
        match self.generators_of(entry)[..] {
            [] => Vec::new(),
            [only] => {
                self.selected_rows(entry, only, Nesting { depth: nesting.depth + 1, ..nesting })
            }
            [_, second, ..] => {
                let message = "this item sets more than one generator";
                let finding =
                    Finding::error(Rule::ConflictingFields, Location::of_key(second), message);
                self.report(finding.help("start each generator with `- `"));
                Vec::new()
            }
        }
    }

    #[track_caller]
    fn refuse(&mut self, generator: Node, key: &str, message: String, help: &str) -> Vec<Row> {
        let written = generator.get(key).unwrap_or(generator);
        if written.is_opaque() {
            return self.unknown_rows(generator, Reason::Placeholder);
        }
        self.report(
            Finding::error(Rule::InvalidValue, Location::of_key(written), message).help(help),
        );
        Vec::new()
    }

    pub(super) fn matrix_rows(&mut self, matrix: Node, nesting: Nesting) -> Vec<Row> {
        let children: Vec<_> = items(matrix, "generators").collect();
        let [first, second] = children[..] else {
            let message = format!("a matrix takes two generators, but this has {}", children.len());
            return self.refuse(
                matrix,
                "generators",
                message,
                "list two; for more, nest a second `matrix` in it",
            );
        };
        let (mut rows, second_bytes) = (Vec::new(), second.to_document().footprint());
        for outer in self.child_rows(first, nesting) {
            if !self.has_room(rows.len(), second_bytes, matrix) {
                break;
            }
            let before = self.expansion.findings.len();
            let filled = self.render_all(second, &outer, Target::Generator);
            for inner in self.child_rows(filled.root(), Nesting { is_filled_in: true, ..nesting }) {
                if !self.has_room(rows.len(), outer.bytes() + inner.bytes(), matrix) {
                    break;
                }
                self.report_clash(matrix, &outer.parameters, &inner.parameters);
                let mut row = Row { certainty: outer.certainty.max(inner.certainty), ..inner };
                overlay(Arc::make_mut(&mut row.parameters), &outer.parameters);
                rows.push(row);
            }
            match outer.certainty {
                Certainty::Sure => {}
                Certainty::Possible => {
                    self.expansion.findings[before..]
                        .iter_mut()
                        .for_each(|it| it.downgrade(MAY_NOT_EXIST));
                }
                Certainty::Remainder => self.expansion.findings.truncate(before),
            }
        }
        rows
    }

    /// With Go templates the first generator's value wins instead.
    fn report_clash(&mut self, matrix: Node, first: &Map, second: &Map) {
        let clashes = |(key, value): &(&String, &Value)| {
            let both = value.as_str().zip(second.entries.get(*key).and_then(Value::as_str));
            both.is_some_and(|(one, other)| one != other)
        };
        if !self.renderer.is_go
            && let Some((key, _)) = first.entries.iter().find(clashes)
        {
            let message = format!("the matrix's generators give {} different values", code(key));
            let finding =
                Finding::error(Rule::ConflictingFields, Location::of_key(matrix), message);
            self.report(
                finding.help("rename one of the two; a git generator takes `pathParamPrefix`"),
            );
        }
    }

    pub(super) fn merge_rows(&mut self, merge: Node, nesting: Nesting) -> Vec<Row> {
        let children: Vec<_> = items(merge, "generators").collect();
        let names: Vec<_> = items(merge, "mergeKeys").filter_map(Node::as_str).collect();
        if merge.get("mergeKeys").is_some_and(Node::holds_opaque) {
            return self.unknown_rows(merge, Reason::Placeholder);
        }
        if children.len() < 2 {
            let message =
                format!("a merge takes two or more generators, but this has {}", children.len());
            return self.refuse(
                merge,
                "generators",
                message,
                "add one, or use the generator without `merge`",
            );
        }
        if names.is_empty() {
            let help = "list the parameters by which the generators' results are paired";
            return self.refuse(merge, "mergeKeys", "the merge has no `mergeKeys`".into(), help);
        }
        let mut rows = self.unique_rows(children[0], merge, &names, nesting);
        let mut named = HashSet::default();
        for child in &children[1..] {
            let overrides = self.unique_rows(*child, merge, &names, nesting);
            rows = self.merged(rows, &overrides, merge, &names, &mut named);
        }
        rows
    }

    fn unique_rows(
        &mut self,
        child: Node,
        merge: Node,
        names: &[&str],
        nesting: Nesting,
    ) -> Vec<Row> {
        let rows = self.child_rows(child, nesting);
        let sure = rows.iter().filter(|row| row.certainty == Certainty::Sure);
        let mut keys = sure.map(|row| key_of(row, names)).filter(is_known);
        let mut seen = HashSet::default();
        if keys.any(|key| !seen.insert(key)) {
            let names = listed(names.iter().map(|name| code(name)), "and");
            let message = format!("two of this generator's results have the same {names}");
            let keys = Location::of_key(merge.get("mergeKeys").unwrap_or(merge));
            self.report(
                Finding::error(Rule::DuplicateItem, Location::of_key(child), message)
                    .related(keys, "these must tell them apart")
                    .help("remove one of the two, or add a merge key"),
            );
        }
        rows
    }

    /// A row that may or may not meet an override becomes two. `named` holds the keys that have
    /// been split off the unknown rows, which no longer stand for them.
    fn merged(
        &mut self,
        base: Vec<Row>,
        overrides: &[Row],
        merge: Node,
        names: &[&str],
        named: &mut HashSet<Key>,
    ) -> Vec<Row> {
        let keyed: Vec<_> = overrides.iter().map(|row| (key_of(row, names), row)).collect();
        let mut by_key = HashMap::<_, Vec<_>>::default();
        keyed.iter().for_each(|pair| by_key.entry(&pair.0).or_default().push(pair));
        let unknown: Vec<_> = keyed.iter().filter(|(key, _)| !is_known(key)).collect();
        let (mut rows, mut split_off) = (Vec::new(), Vec::new());
        for row in base {
            let own = key_of(&row, names);
            let candidates: Vec<_> = if is_known(&own) {
                by_key.get(&own).into_iter().flatten().chain(&unknown).copied().collect()
            } else {
                keyed.iter().filter(|(key, _)| !named.contains(key)).collect()
            };
            // How sure it is that the row also stays as it is.
            let mut unmerged = Some(row.certainty);
            for (key, other) in candidates {
                if !self.has_room(rows.len(), row.bytes() + other.bytes(), merge) {
                    return rows;
                }
                if own
                    .iter()
                    .zip(key)
                    .any(|pair| matches!(pair, (Some(one), Some(other)) if one != other))
                {
                    continue;
                }
                let mut merged = with_override(&row, other, names);
                if is_known(&own) && is_known(key) && other.certainty == Certainty::Sure {
                    unmerged = None;
                } else {
                    merged.certainty = if is_known(key) {
                        Certainty::Possible
                    } else {
                        row.certainty.max(Certainty::Possible)
                    };
                    unmerged = unmerged.map(|_| Certainty::Remainder);
                }
                if !is_known(&own) && is_known(key) {
                    split_off.push(key.clone());
                }
                rows.push(merged);
            }
            rows.extend(unmerged.map(|certainty| Row { certainty, ..row }));
        }
        named.extend(split_off);
        rows
    }
}

fn key_of(row: &Row, names: &[&str]) -> Key {
    let part = |name: &&str| match flat_parameter(&row.parameters, name) {
        Some(value) if value.holds_unknown() => None,
        Some(Value::Str(text, _)) => Some(format!("{text:?}")),
        other => Some(other.unwrap_or(&Value::Nil).to_string()),
    };
    names.iter().map(part).collect()
}

fn is_known(key: &Key) -> bool {
    key.iter().all(Option::is_some)
}

fn with_override(base: &Row, other: &Row, names: &[&str]) -> Row {
    let mut parameters = Map::clone(&base.parameters);
    overlay(&mut parameters, &other.parameters);
    // The rows have met, so a merge key that one of them knows is known.
    for name in names {
        if let Some(known) = base.parameters.entries.get(*name).filter(|it| !it.holds_unknown()) {
            parameters.insert(*name, known.clone());
        }
    }
    Row { parameters: Arc::new(parameters), certainty: base.certainty }
}

/// Maps are merged, and otherwise `over` wins.
fn overlay(under: &mut Map, over: &Map) {
    under.is_open |= over.is_open;
    for (key, value) in &over.entries {
        match (under.entries.get_mut(key), value) {
            (Some(Value::Map(under)), Value::Map(over)) => overlay(Arc::make_mut(under), over),
            (Some(Value::Unknown), Value::Map(over)) => {
                under.insert(key, Map { is_open: true, ..Map::clone(over) });
            }
            _ => under.insert(key, value.clone()),
        }
    }
}
