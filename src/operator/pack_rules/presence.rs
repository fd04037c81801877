//! Which fields must be set, and which must not.

use super::Scope;
use crate::finding::{Finding, Place, Rule};
use crate::pack::format::split_at_last_list;
use crate::pack::path::{FieldPath, Step, select, spelled};
use crate::text::{code, listed};
use crate::tree::Node;

impl<'a> Scope<'a> {
    pub(super) fn check_presence(&mut self) {
        let set = self.source.set;
        for path in &set.required {
            let (list, keys) = split_at_last_list(path.get_ref());
            // A list that is absent has no items to ask anything of.
            for item in select(list, self.node) {
                if let Some(finding) = self.missing(item, keys) {
                    self.report(finding, path.span());
                }
            }
        }
        for path in &set.forbidden {
            for node in self.values(path.get_ref().steps(), self.node) {
                let message =
                    format!("{} does not allow {} here", self.source.title(), node.name());
                let finding = Finding::error(Rule::ForbiddenField, Place::key(node), message);
                self.report(finding.help("remove it"), path.span());
            }
        }
        for group in set.exclusive.iter().chain(&set.exactly_one) {
            for item in self.items_of(group.get_ref()) {
                if let Some(finding) = conflict(self.members(group.get_ref(), item)) {
                    self.report(finding, group.span());
                }
            }
        }
        for group in set.at_least_one.iter().chain(&set.exactly_one) {
            for item in self.items_of(group.get_ref()) {
                if self.members(group.get_ref(), item).is_empty() {
                    self.report(none_of(group.get_ref(), item), group.span());
                }
            }
        }
    }

    fn missing(&self, mut map: Node, keys: &[Step]) -> Option<Finding> {
        for (depth, step) in keys.iter().enumerate() {
            let Step::Key(key) = step else { return None };
            let Some(next) = map.get(key).filter(|next| self.is_set(*next)) else {
                let rest = code(&spelled(&keys[depth..]));
                let message =
                    format!("{} lacks {rest}, which {} requires", map.name(), self.source.title());
                let finding = Finding::error(Rule::MissingField, Place::missing(map, key), message);
                return Some(finding.help(format!("add {rest}")));
            };
            map = next;
        }
        None
    }

    /// The maps in each of which a group is judged by itself.
    fn items_of(&self, group: &[FieldPath]) -> Vec<Node<'a>> {
        select(group.first().map_or(&[][..], |path| split_at_last_list(path).0), self.node)
    }

    fn members(&self, group: &[FieldPath], item: Node<'a>) -> Vec<Node<'a>> {
        group.iter().flat_map(|path| self.values(split_at_last_list(path).1, item)).collect()
    }
}

fn conflict(mut set: Vec<Node>) -> Option<Finding> {
    set.retain(|node| node.key_span().is_some());
    set.sort_by_key(|node| node.key_span());
    let (first, second) = (*set.first()?, *set.get(1)?);
    let message = format!("{} cannot be set together with {}", second.name(), first.name());
    let finding = Finding::error(Rule::ConflictingFields, Place::key(second), message);
    Some(finding.related(Place::key(first), "also set here").help("keep one of the two"))
}

fn none_of(group: &[FieldPath], item: Node) -> Finding {
    let paths = || group.iter().map(|path| split_at_last_list(path).1);
    let names = listed(paths().map(|keys| code(&spelled(keys))), "or");
    let message = format!("{} needs one of {names}", item.name());
    let finding = Finding::error(Rule::MissingField, Place::key(item), message);
    // What is unknown on the way to a member may hold it.
    let on_the_way = paths().flat_map(|keys| select(&keys[..keys.len().min(1)], item));
    let finding =
        on_the_way.chain([item]).filter(|node| node.is_opaque()).fold(finding, Finding::rests_on);
    finding.help("add one of them")
}
