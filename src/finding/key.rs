//! What makes two findings the same. No wording is part of it, so rewording changes no verdict.

use super::{Finding, Location, Rule};

/// A check, named by the line of code that raises its finding. A function that takes part of its
/// message from its caller has `#[track_caller]`, so that each call is a check of its own.
pub type Check = &'static std::panic::Location<'static>;

/// It names neither the object nor the whole path: a line that aliases or overlays repeat is one mistake.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct FindingKey<'a> {
    pub rule: Rule,
    pub check: Check,
    pub location: &'a Location,
    /// The path's last step, since all fields that a map lacks are reported on the map.
    field: &'a str,
    /// The line of a schema or a pack, since one check runs all of their rules.
    constraint: Option<&'a Location>,
    /// The same for an embedded pack, which has no line to cite.
    pack_entry: u32,
}

impl Finding {
    pub(crate) fn key(&self) -> FindingKey<'_> {
        let constraint = self.related.iter().find(|related| related.is_constraint);
        FindingKey {
            rule: self.rule,
            check: self.check,
            location: &self.location,
            field: last_step(self.path.as_deref().unwrap_or_default()),
            constraint: constraint.map(|related| &related.location),
            pack_entry: self.pack_entry,
        }
    }
}

fn last_step(path: &str) -> &str {
    let start = if path.ends_with(']') { path.rfind('[') } else { path.rfind('.') };
    path[start.unwrap_or(0)..].trim_start_matches('.')
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::finding::Place;
    use crate::yaml::document;

    #[test]
    fn wording_plays_no_part_and_the_check_and_the_field_do() {
        let object = document("spec: {a: 1}");
        let spec = object.root().get("spec").unwrap();
        let lacks =
            |key, words| Finding::error(Rule::MissingField, Place::missing(spec, key), words);
        let by_another_check = Finding::error(Rule::MissingField, Place::missing(spec, "b"), "one");
        assert_eq!(lacks("b", "one").key(), lacks("b", "another").key());
        assert_ne!(lacks("b", "one").key(), lacks("c", "one").key());
        assert_ne!(lacks("b", "one").key(), by_another_check.key());
    }
}
