//! Rules for amounts, and for fields that depend on each other.

use super::Rules;
use crate::finding::{Finding, Rule};
use crate::object::{Field, Grammar};

impl Rules<'_> {
    /// Judges a quantity or an integer.
    pub fn above_zero(&mut self, field: Field) {
        if field.quantity().is_some_and(|amount| amount.sign() <= 0) {
            self.push(Self::unmet(Rule::OutOfRange, field, "must be more than zero"));
        }
    }

    pub fn not_below_zero(&mut self, field: Field) {
        if field.quantity().is_some_and(|amount| amount.sign() < 0) {
            self.push(Self::unmet(Rule::OutOfRange, field, "must not be negative"));
        }
    }

    /// Judges two integers, where both are set.
    pub fn not_below(&mut self, upper: Field, lower: Field) {
        if upper.int().is_some() && upper.int() < lower.int() {
            let message = format!(
                "{} is {}, which is less than {}",
                upper.name(),
                upper.show(),
                lower.name()
            );
            let label = format!("this is {}", lower.show());
            self.push(Finding::error(Rule::OutOfRange, upper, message).related(lower, label));
        }
    }

    /// Judges two fields that say the same thing.
    pub fn must_agree(&mut self, field: Field, other: Field) {
        if field.str() != other.str() {
            let message = format!(
                "{} is {}, but {} is {}",
                field.name(),
                field.show(),
                other.name(),
                other.show()
            );
            self.push(
                Finding::error(Rule::ConflictingFields, field, message)
                    .related(other, "the two must be the same")
                    .help("make them the same, or remove one"),
            );
        }
    }

    /// Judges the length of a list, and the `name` that tells its items apart.
    pub fn named_items(&mut self, list: Field, limit: usize) {
        self.max_items(list, limit);
        self.unique_field(list, "name");
        list.items().for_each(|item| self.required_name(item.get("name"), Grammar::DnsLabel));
    }

    /// Judges a map whose field `tag` says which one of its other fields is set, and gives that one.
    /// Each variant is a value of the tag, and its field.
    pub fn tagged<'a, const N: usize>(
        &mut self,
        parent: Field<'a>,
        tag: &'a str,
        variants: &[(&str, &'a str); N],
    ) -> Option<Field<'a>> {
        let tag = parent.get(tag);
        self.required_one_of(tag, &variants.map(|(name, _)| name));
        let (_, chosen) = variants.iter().find(|(name, _)| *name == tag.str())?;
        let mut others =
            variants.iter().filter(|(_, key)| key != chosen).map(|(_, key)| parent.get(key));
        // A field of the wrong variant explains why the right one is missing.
        match others.find(|other| other.is_set()) {
            Some(other) => self.forbidden_by(other, tag),
            None => self.required_by(parent.get(chosen), tag),
        }
        parent.get(chosen).present()
    }
}
