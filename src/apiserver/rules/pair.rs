//! A field in the new object and in the old one.

use super::Rules;
use crate::apiserver::diff::{Equality, StoredAs, difference, immutable, with_defaults};
use crate::catalog::Resolution;
use crate::object::Field;
use crate::tree::Node;

#[derive(Clone, Copy)]
pub struct Pair<'a> {
    pub new: Field<'a>,
    pub old: Field<'a>,
    pub equality: Equality<'a>,
}

impl<'a> Pair<'a> {
    pub fn of_objects(new: Node<'a>, old: Node<'a>, schema: &'a Resolution) -> Self {
        let schema = schema.kind().map(|kind| &*kind.root);
        let equality = Equality { schema, stored_as: StoredAs::GoTypes };
        Self { new: new.into(), old: old.into(), equality }
    }

    /// Two other fields of the same objects.
    pub fn with(self, new: Field<'a>, old: Field<'a>) -> Self {
        Self { new, old, ..self }
    }

    pub fn get(self, key: &'a str) -> Self {
        self.with(self.new.get(key), self.old.get(key))
    }

    /// Where the two differ, once `defaults` are filled in.
    pub fn change(self, defaults: &[(&str, &str)]) -> Option<Self> {
        if self.new.is_unknown() && self.new.len() == 0
            || self.old.is_unknown() && self.old.len() == 0
        {
            return None;
        }
        let (new, old) = difference(self.new, self.old, self.equality, &with_defaults(defaults))?;
        Some(self.with(new, old))
    }

    /// Reports any change. `reason` is a clause that says what forbids it.
    pub fn fixed(self, reason: &str, rules: &mut Rules) {
        self.fixed_with(&[], reason, rules);
    }

    pub fn fixed_with(self, defaults: &[(&str, &str)], reason: &str, rules: &mut Rules) {
        if let Some(change) = self.change(defaults) {
            change.report(reason, rules);
        }
    }

    /// Reports a change to each of `keys`.
    pub fn fixed_fields(
        self,
        keys: &[&'a str],
        defaults: &[(&str, &str)],
        reason: &str,
        rules: &mut Rules,
    ) {
        keys.iter().for_each(|key| self.get(key).fixed_with(defaults, reason, rules));
    }

    /// For a field that the cluster fills in where it is left out.
    pub fn fixed_if_both_set(self, reason: &str, rules: &mut Rules) {
        if self.new.is_filled() && self.old.is_filled() {
            self.fixed(reason, rules);
        }
    }

    pub fn report(self, reason: &str, rules: &mut Rules) {
        rules.push(immutable(self.new, self.old, reason));
    }
}
