//! The strategic merge of lists whose items have keys. The patch's items come first.
//!
//! Kustomize's way with items that lack a key, or have two, loses some of them. That is kept here,
//! because it is what the cluster gets.
//!
//! Upstream: kyaml/yaml/walk/associative_sequence.go.

use foldhash::{HashMap, HashSet};

use super::merge::{DIRECTIVE, Directive, Merger};
use crate::deploy::kustomize::build::limits::{MAX_SEARCHED_ITEMS, exceeded};
use crate::deploy::kustomize::build::model::openapi::MergeSchema;
use crate::deploy::kustomize::build::read::scalars::{is_empty, plain, text, text_at};
use crate::finding::{Finding, Location, Rule};
use crate::tree::{New, Node, NodeId, Spot};

/// Keys, each with the value that an item has under it. An empty value is none.
type Identity<'k> = Vec<(&'k str, String)>;

impl Merger<'_> {
    pub fn merge_list(
        &mut self,
        own: Option<NodeId>,
        patch: Option<NodeId>,
        schema: MergeSchema,
        keys: &[&str],
    ) -> Option<NodeId> {
        let list = match own {
            None => patch?,
            Some(own) => match self.take_list_directive(patch) {
                Directive::Delete => return None,
                Directive::Replace => patch?,
                Directive::Merge => own,
            },
        };
        let own = self.document.child_ids(list);
        let patched = patch.map(|patch| self.document.child_ids(patch)).unwrap_or_default();
        let all = || patched.iter().chain(&own).map(|id| self.document.node(*id));
        // Among maps, a patch's item that is none counts as one with no key.
        let stray = all()
            .skip(if keys.is_empty() { 0 } else { patched.len() })
            .find(|item| !item.is_null() && (item.is_list() || item.is_map() == keys.is_empty()));
        let items = if let Some(item) = stray {
            let wanted = if keys.is_empty() { "a single value" } else { "a map" };
            let message = format!("{} must be {wanted}, but is {}", item.name(), item.type_name());
            let finding = Finding::error(Rule::TypeMismatch, item, message);
            self.failures.push(finding.help("correct it; Kustomize merges this list item by item"));
            return Some(list);
        } else if keys.is_empty() {
            let mut seen = HashSet::default();
            all().filter(|item| !item.is_null() && seen.insert(text(*item))).map(Node::id).collect()
        } else if keys.len() == 1 && all().all(|item| !text_at(item, keys).is_empty()) {
            self.merge_by_index(&own, &patched, schema, keys)
        } else if own.len() + patched.len() <= MAX_SEARCHED_ITEMS {
            self.merge_by_search(own.clone(), &patched, schema, keys)
        } else {
            let message = format!(
                "a patch meets a list of more than {MAX_SEARCHED_ITEMS} items that one key does not tell apart"
            );
            self.failures.push(exceeded(Location::of_key(self.document.node(list)), message));
            return Some(list);
        };
        if items != own {
            self.document.set_children(list, &items);
        }
        Some(list)
    }

    /// An item that holds nothing but `$patch` speaks for the list.
    fn take_list_directive(&mut self, patch: Option<NodeId>) -> Directive {
        let first = patch.and_then(|patch| {
            self.document.node(patch).items().find_map(|it| Some((it, it.get(DIRECTIVE)?)))
        });
        let Some((item, field)) = first.filter(|(item, _)| item.fields().len() == 1) else {
            return Directive::Merge;
        };
        let directive = Directive::of(field);
        if let Some(list) = item.parent() {
            // Any other item with the same directive goes with it.
            let kept = list.items().filter(|it| !is_empty(*it) && it.get(DIRECTIVE) != Some(field));
            let (list, kept): (_, Vec<_>) = (list.id(), kept.map(Node::id).collect());
            self.document.set_children(list, &kept);
        }
        directive.unwrap_or_else(|finding| {
            self.failures.push(*finding);
            Directive::Merge
        })
    }

    /// Where the object has an item, the last with its key stays, even past a `$patch: replace`.
    fn merge_by_index(
        &mut self,
        own: &[NodeId],
        patched: &[NodeId],
        schema: MergeSchema,
        keys: &[&str],
    ) -> Vec<NodeId> {
        #[derive(Default)]
        struct Group {
            patch: Option<NodeId>,
            first: Option<NodeId>,
            last: Option<NodeId>,
        }
        let (mut groups, mut positions) = (Vec::<Group>::new(), HashMap::default());
        for (index, id) in patched.iter().chain(own).enumerate() {
            let position =
                *positions.entry(text_at(self.document.node(*id), keys)).or_insert(groups.len());
            groups.resize_with(groups.len().max(position + 1), Group::default);
            let group = &mut groups[position];
            if index < patched.len() {
                group.patch.get_or_insert(*id);
            } else {
                group.first.get_or_insert(*id);
                group.last = Some(*id);
            }
        }
        drop(positions);
        let merge = |group: Group| {
            let merged = self.merge(group.first, group.patch, schema, keys)?;
            Some(group.last.unwrap_or(merged))
        };
        groups.into_iter().filter_map(merge).collect()
    }

    fn merge_by_search(
        &mut self,
        mut own: Vec<NodeId>,
        patched: &[NodeId],
        schema: MergeSchema,
        keys: &[&str],
    ) -> Vec<NodeId> {
        let identities = self.identities(patched.iter().chain(&own), keys);
        let is_own_patch = own == patched;
        let mut merged_items = Vec::new();
        for identity in &identities {
            let mut stated: Identity =
                identity.iter().filter(|(_, value)| !value.is_empty()).cloned().collect();
            if stated.is_empty() {
                stated = identity.clone();
            }
            let first = |items: &[NodeId]| {
                let has = |item: Node, (key, value): &(&str, String)| {
                    item.get(key).is_some_and(|it| text(it) == *value)
                };
                items
                    .iter()
                    .copied()
                    .find(|id| stated.iter().all(|pair| has(self.document.node(*id), pair)))
            };
            let (item, patch) = (first(&own), first(if is_own_patch { &own } else { patched }));
            match self
                .merge(item, patch, schema, keys)
                .filter(|id| !is_empty(self.document.node(*id)))
            {
                None => self.set_item(&mut own, identity, None),
                Some(merged) => {
                    self.add_missing_keys(merged, &stated);
                    self.set_item(&mut merged_items, identity, Some(merged));
                }
            }
        }
        let Some(used) = identities.last() else { return own };
        for id in own {
            let item = self.document.node(id);
            let values: Vec<_> = used
                .iter()
                .filter_map(|(key, _)| item.get(key))
                .map(|it| text(it).into_owned())
                .collect();
            merged_items.extend(std::iter::repeat_n(id, used.len() - values.len()));
            let identity: Identity = used.iter().map(|(key, _)| *key).zip(values).collect();
            if used.len() > 1 {
                self.set_item(&mut merged_items, &identity, None);
            }
            self.set_item(&mut merged_items, &identity, Some(id));
        }
        self.unshared(merged_items)
    }

    /// Each distinct identity, under the keys that any item has. One that lacks a key takes it from
    /// another that agrees with it in the rest.
    fn identities<'i, 'k>(
        &self,
        items: impl Iterator<Item = &'i NodeId>,
        keys: &[&'k str],
    ) -> Vec<Identity<'k>> {
        let mut seen = HashSet::default();
        let values = |id: &NodeId| {
            keys.iter().map(|key| text_at(self.document.node(*id), &[key]).into_owned()).collect()
        };
        let mut rows: Vec<Vec<String>> =
            items.map(values).filter(|row: &Vec<_>| seen.insert(row.clone())).collect();
        for one in 0..rows.len() {
            let own = rows[one].clone();
            for other in 0..rows.len() {
                let pairs = || own.iter().zip(&rows[other]);
                if pairs().any(|(a, b)| a == b)
                    && pairs().all(|(a, b)| a == b || a.is_empty() || b.is_empty())
                {
                    let joined: Vec<_> = pairs().map(|(a, b)| a.max(b).clone()).collect();
                    (rows[one], rows[other]) = (joined.clone(), joined);
                }
            }
        }
        let mut is_used: Vec<_> =
            (0..keys.len()).map(|at| rows.iter().any(|row| !row[at].is_empty())).collect();
        if !is_used.contains(&true) {
            is_used.fill(true);
        }
        let identity = |row: Vec<String>| {
            keys.iter()
                .copied()
                .zip(row)
                .zip(&is_used)
                .filter(|(_, is_used)| **is_used)
                .map(|(pair, _)| pair)
                .collect()
        };
        rows.into_iter().map(identity).collect()
    }

    fn add_missing_keys(&mut self, item: NodeId, stated: &Identity) {
        for (key, value) in stated {
            let node = self.document.node(item);
            if node.get(key).is_none() && !value.is_empty() {
                let Location { source, span } = Location::of_key(node);
                let spot = Spot { source: &source, span };
                self.document.set_field(item, key, New::Supplied(plain(value), spot));
            }
        }
    }

    /// Puts `new` in the place of each item with the identity, or else at the end. An empty value
    /// asks only for the key, and with no key at all nothing else stays.
    fn set_item(&self, items: &mut Vec<NodeId>, identity: &Identity, new: Option<NodeId>) {
        let mut is_placed = false;
        let kept = items.iter().filter_map(|id| {
            let item = self.document.node(*id);
            let has = |(key, value): &(&str, String)| {
                item.get(key).is_some_and(|it| value.is_empty() || text(it) == *value)
            };
            if is_empty(item) || identity.is_empty() {
                None
            } else if identity.iter().all(has) {
                is_placed = true;
                new
            } else {
                Some(*id)
            }
        });
        *items = kept.collect();
        if !is_placed {
            items.extend(new.filter(|id| !self.document.node(*id).is_null()));
        }
    }

    /// A node has one parent, so an item that is there twice is copied.
    fn unshared(&mut self, mut items: Vec<NodeId>) -> Vec<NodeId> {
        let mut seen = HashSet::default();
        for id in items.iter_mut().filter(|id| !seen.insert(**id)) {
            let copy = self.document.node(*id).to_document();
            *id = self.document.add(New::Copy(copy.root()));
        }
        items
    }
}
