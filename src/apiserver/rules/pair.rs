//! A field in the new object and in the old one.

use super::Rules;
use crate::apiserver::diff::{difference, immutable, with_defaults};
use crate::object::Field;

#[derive(Clone, Copy)]
pub struct Pair<'a> {
    pub new: Field<'a>,
    pub old: Field<'a>,
}

impl<'a> Pair<'a> {
    pub fn get(self, key: &'a str) -> Self {
        Self { new: self.new.get(key), old: self.old.get(key) }
    }

    /// Where the two differ, once `defaults` are filled in.
    pub fn change(self, defaults: &[(&str, &str)]) -> Option<Self> {
        if self.new.is_unknown() && self.new.len() == 0
            || self.old.is_unknown() && self.old.len() == 0
        {
            return None;
        }
        let (new, old) = difference(self.new, self.old, &with_defaults(defaults))?;
        Some(Self { new, old })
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
